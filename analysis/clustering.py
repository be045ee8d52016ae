"""The variance of a rate, or of a difference of two, when judgments share workers and texts.

Cameron, Gelbach and Miller's estimator for a linear probability model, V = V_workers + V_texts - V_both,
floored at the larger one-way variance. It is computed from tallies, since fitting the same model with
statsmodels takes seconds on a large study; the tests hold the two equal in balanced designs. Unbalanced
ones need two refinements, in `_one_way` and `_leniency_bias`; docs/statistics.md has the reasons.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr, stdtrit

from analysis.tallies import Margin, Tally

MIN_WORKERS = 10
"""With fewer, clustering on workers has almost no power, so they are taken as fixed."""

LEVEL = 0.95


@dataclass(frozen=True)
class Spread:
    variance: float
    df: float
    workers: int
    texts: int

    @property
    def these_judges(self) -> bool:
        """Whether the result holds only for the workers who took part."""
        return self.workers < MIN_WORKERS

    @property
    def critical_t(self) -> float:
        return float(stdtrit(self.df, (1 + LEVEL) / 2))

    def p(self, difference: float) -> float:
        """Two-sided, and never rounded down to 0."""
        return max(float(2 * stdtr(self.df, -abs(difference) / self.variance**0.5)), 1e-300)


def spread(*tallies: Tally) -> Spread:
    """Of one tally's rate, or of the first of two minus the second."""
    workers, texts = [tally.workers for tally in tallies], [tally.texts for tally in tallies]
    worker_count, text_count = _count(workers), _count(texts)
    by_text, text_df = _one_way(texts)
    if worker_count < MIN_WORKERS:
        bias = _leniency_bias(*workers) if len(tallies) == 2 else 0
        return Spread(by_text + bias**2, text_df, worker_count, text_count)
    by_worker, worker_df = _one_way(workers)
    by_meeting, _ = _one_way([tally.meetings for tally in tallies])
    variance = max(by_worker + by_text - by_meeting, by_worker, by_text)
    df = min(text_df, worker_df)
    if len(tallies) == 2 and variance > 0:
        # Leniency mostly cancels in a difference, so busy workers cost only their part of it (Welch).
        df = max(df, 1 / ((by_text / variance) ** 2 / text_df + (1 - by_text / variance) ** 2 / worker_df))
    return Spread(variance, min(df, max(1, min(worker_count, text_count) - 1)), worker_count, text_count)


def _count(margins: list[Margin]) -> int:
    return int(np.count_nonzero(sum(margin.shown for margin in margins)))


def _one_way(margins: list[Margin]) -> tuple[float, float]:
    """The sum of squared influences times G/(G-1) · (N-1)/(N-K), and its G-1 degrees of freedom.

    G is the number of equal clusters that would give as precise a variance (Satterthwaite).
    """
    influence = margins[0].influence - sum(margin.influence for margin in margins[1:])
    # A cluster moves a rate in proportion to its share and to p(1-p), kept off zero as by Laplace.
    rates = [(margin.ticked.sum() + 1) / (margin.shown.sum() + 2) for margin in margins]
    weights = np.sum(
        [(margin.share * p * (1 - p)) ** 2 for margin, p in zip(margins, rates, strict=True)], axis=0
    )
    df = max(1.0, round(float(weights.sum() ** 2 / np.square(weights).sum()) - 1, 6))
    judgments = sum(margin.shown.sum() for margin in margins)
    correction = (df + 1) / df * (judgments - 1) / max(1, judgments - len(margins))
    return float(correction * np.square(influence).sum()), df


def _leniency_bias(a: Margin, b: Margin) -> float:
    """The part of a difference that comes from who judged what: it less the difference within workers.

    It is 0 when each worker has the same share of both conditions.
    """
    both = (a.shown > 0) & (b.shown > 0)
    if not both.any():
        return 0
    within = a.ticked[both] / a.shown[both] - b.ticked[both] / b.shown[both]
    weights = 1 / (1 / a.shown[both] + 1 / b.shown[both])
    overall = a.ticked.sum() / a.shown.sum() - b.ticked.sum() / b.shown.sum()
    return float(overall - np.average(within, weights=weights))
