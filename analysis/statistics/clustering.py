"""The variance of a rate, or of a difference of two, when judgments share workers and texts.

Cameron, Gelbach and Miller's estimator for a linear probability model, V = V_workers + V_texts - V_both,
floored at the larger one-way variance. It is computed from tallies, since fitting the same model with
statsmodels takes seconds on a large study; the tests hold the two equal in balanced designs. Unbalanced
ones need `_one_way`, `_leniency_error` and `_unseen_variance`, without which false positives are too many.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtr, stdtrit

from analysis.statistics.tallies import Margin, Tally
from study.design.workload import MIN_WORKERS

LEVEL = 0.95
SMALLEST_P = 1e-300
ROUNDING_ERROR = 1e-20  # what rounding leaves of a variance of 0


@dataclass(frozen=True)
class ClusteredVariance:
    variance: float
    df: float
    workers: int
    texts: int
    few_workers: bool = False

    @property
    def critical_t(self) -> float:
        return float(stdtrit(self.df, (1 + LEVEL) / 2))

    @property
    def half_width(self) -> float:
        return self.critical_t * self.variance**0.5

    def p(self, difference: float) -> float:
        """Two-sided, and never rounded down to 0."""
        return max(float(2 * stdtr(self.df, -abs(difference) / self.variance**0.5)), SMALLEST_P)


def signed_sum(parts: Sequence[ArrayLike]) -> np.ndarray:
    """A rate, a difference or a difference of differences: a, a - b, or (a - b) - (c - d)."""
    return np.dot((1, -1, -1, 1)[: len(parts)], np.array(parts))


def clustered_variance(*tallies: Tally) -> ClusteredVariance:
    """Of the `signed_sum` of these tallies' rates."""
    workers, texts = [tally.workers for tally in tallies], [tally.texts for tally in tallies]
    worker_count, text_count = _count(workers), _count(texts)
    judgments = sum(tally.judgments for tally in tallies)
    scale = (judgments - 1) / max(1, judgments - len(tallies))
    pairs = list(zip(tallies[::2], tallies[1::2], strict=False))
    by_text, text_df = _one_way(texts)
    unseen = sum(_unseen_variance(a.texts, b.texts) for a, b in pairs)
    if has_few_workers(*tallies):
        leniency = sum(_leniency_error(a, b) ** 0.5 for a, b in pairs) ** 2
        return ClusteredVariance(
            scale * by_text + unseen + leniency, text_df, worker_count, text_count, few_workers=True
        )

    by_worker, worker_df = _one_way(workers)
    meetings = [tally.meetings for tally in tallies]
    by_meeting = _squared_gap([margin.influence for margin in meetings]) / (1 - 1 / _count(meetings))
    variance, df = max(by_worker + by_text - by_meeting, by_worker, by_text), min(text_df, worker_df)
    if pairs and variance > ROUNDING_ERROR and all(_mostly_shared(a.workers, b.workers) for a, b in pairs):
        # Leniency mostly cancels in a difference, so busy workers cost only their part of it (Welch).
        df = max(df, 1 / ((by_text / variance) ** 2 / text_df + (1 - by_text / variance) ** 2 / worker_df))
    return ClusteredVariance(
        scale * variance + unseen, max(1, min(df, worker_count - 1, text_count - 1)), worker_count, text_count
    )


def has_few_workers(*tallies: Tally) -> bool:
    """Whether there are too few workers to speak of others.

    A study with enough does not change its claim because some of them missed a condition.
    """
    taking_part, in_study = _count([tally.workers for tally in tallies]), len(tallies[0].workers.shown)
    return taking_part < MIN_WORKERS and (in_study < MIN_WORKERS or 2 * taking_part < in_study)


def _count(margins: list[Margin]) -> int:
    return int(np.count_nonzero(sum(margin.shown for margin in margins)))


def _mostly_shared(a: Margin, b: Margin) -> bool:
    """Whether half or more of each side comes from clusters that are on the other side too."""
    return min(a.share[b.shown > 0].sum(), b.share[a.shown > 0].sum()) >= 0.5


def _squared_gap(influences: list[np.ndarray]) -> float:
    return float(np.square(signed_sum(influences)).sum())


def _one_way(margins: list[Margin]) -> tuple[float, float]:
    """The jackknife variance, leaving out a cluster at a time, and Satterthwaite's degrees of freedom.

    A large cluster draws the rate towards itself and so hides part of its own deviation. With G equal
    clusters this comes to the usual factor G/(G-1), and to G-1 degrees of freedom.
    """
    visible = [np.where(margin.share < 1, 1 - margin.share, 1) for margin in margins]
    variance = _squared_gap(
        [m.influence / part * (1 - 1 / m.clusters) ** 0.5 for m, part in zip(margins, visible, strict=True)]
    )
    # A cluster moves a rate in proportion to its share and to p(1-p), kept off zero as by Laplace.
    rates = [(margin.ticked.sum() + 1) / (margin.shown.sum() + 2) for margin in margins]
    weights = np.sum([(m.share * p * (1 - p)) ** 2 for m, p in zip(margins, rates, strict=True)], axis=0)
    df = weights.sum() ** 2 / np.sum(weights**2 / np.min(visible, axis=0))
    return variance, max(1.0, round(float(df), 6))


def _leniency_error(a: Tally, b: Tally) -> float:
    """The squared part of a difference that may come from who judged what.

    That part is the difference less the difference within workers. The second can rest on a few screens
    and hide the gap by chance, so its noise is added. Both are 0 when each worker has the same share of
    both conditions.
    """
    both = (a.workers.shown > 0) & (b.workers.shown > 0)
    if not both.any():
        return 0
    within = np.zeros(len(both))
    within[both] = 1 / (1 / a.workers.shown[both] + 1 / b.workers.shown[both])
    gap = noise = 0.0
    for sign, tally in ((1, a), (-1, b)):
        judged = tally.workers.shown > 0
        excess = (tally.workers.share - within / within.sum())[judged] / tally.workers.shown[judged]
        gap += sign * excess @ tally.workers.ticked[judged]
        # The variance of one tick, with those of a list counted as the cluster that they are.
        per_tick = np.square(tally.meetings.influence).sum() * tally.judgments
        noise += per_tick * excess**2 @ tally.workers.shown[judged]
    return float(gap**2 + noise)


def _unseen_variance(a: Margin, b: Margin) -> float:
    """What the side with fewer texts may hide where ticks, or blanks, are rare.

    A control that gets no tick on its few texts seems to have no variance, and makes any method look better.
    Its variance is therefore taken at Agresti and Coull's rate, on an effective size that the other side
    gives. The addition fades to nothing as the sides become equal.
    """
    few, many = sorted((a, b), key=lambda margin: margin.clusters)
    rate, other = (margin.ticked.sum() / margin.shown.sum() for margin in (few, many))
    share, spread = few.clusters / many.clusters, np.square(many.influence).sum()
    if share == 1 or spread < ROUNDING_ERROR or not 0 < other < 1:
        return 0
    size = min(share * other * (1 - other) / spread, few.shown.sum())
    adjusted = (rate * size + 2) / (size + 4)
    return float((1 - share) * (adjusted * (1 - adjusted) - rate * (1 - rate)) / size)
