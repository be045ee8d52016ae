"""People's rates, estimated with a model's help (prediction-powered inference with a tuned weight).

People judge a random part of the lists, and a model all of them. The model then shows by how much that
part is easier or harder than the whole:

    estimate = people's rate - weight * (model's rate on people's lists - model's rate on all lists)

The bracket is zero on average whatever the model says, so a biased or useless model cannot shift the
estimate. The weight is the one that makes the variance over texts smallest (Angelopoulos, Duchi and
Zrnic 2023, "PPI++"). Where the model does not narrow the interval, people's own figure stands.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from analysis.statistics.clustering import ROUNDING_ERROR, ClusteredVariance, clustered_variance, signed_sum
from analysis.statistics.contrasts import Contrast, Undefined, holm
from analysis.statistics.rates import interval, wilson
from analysis.statistics.rounds import planned_pairs
from analysis.statistics.tallies import Margin, Tallies, Tally
from study.design.workload import MIN_ASSISTED_TEXTS
from study.records import Source

_LARGEST_WEIGHT = 2
_MODEL = "as the model judged "


@dataclass(frozen=True)
class AssistedEstimate:
    """Of people's rate for `a`, or of that less their rate for `b`. People's own figure is beside it."""

    a: str
    b: str | None
    top: int
    estimate: float
    low: float
    high: float
    weight: float  # 0 where the model did not help
    people_estimate: float
    people_low: float
    people_high: float
    people_texts: int
    model_texts: int
    p: float | None = None
    p_adjusted: float | None = None


@dataclass(frozen=True)
class _CorrectedMargin(Margin):
    correction: np.ndarray

    @cached_property
    def influence(self) -> np.ndarray:
        return Margin(self.ticked, self.shown).influence - self.correction


class AssistedTally:
    """One condition's judgments by people, with what the model says of the same lists.

    `gap` is the bracket in the module's formula, and each array is a cluster's part of it.
    """

    def __init__(self, people: Tally, model: Margin, worker: np.ndarray, text: np.ndarray) -> None:
        """`model` is by text. `worker` and `text` say whose each of people's meetings is."""
        answered = model.shown > 0
        self.people, self.model_texts = people, model.clusters
        self.shared_texts = np.count_nonzero(people.texts.shown[answered])
        # A list that the model left unanswered counts as one of its average lists, and so corrects nothing.
        deviation = np.divide(model.influence, model.share, out=np.zeros(len(answered)), where=answered)
        self.gap = float(people.texts.share @ deviation)
        self.by_meeting = people.meetings.share * (deviation[text] - self.gap)
        in_whole = model.influence * people.texts.share[answered].sum()
        self.by_text = np.bincount(text, self.by_meeting, len(answered)) - in_whole
        self.by_worker = np.bincount(worker, self.by_meeting, len(people.workers.shown))

    def corrected(self, weight: float) -> Tally:
        margins = self.people.workers, self.people.texts, self.people.meetings
        parts = zip(margins, (self.by_worker, self.by_text, self.by_meeting), strict=True)
        return Tally(*(_CorrectedMargin(own.ticked, own.shown, weight * part) for own, part in parts))


@dataclass(frozen=True)
class Tuned:
    estimate: float
    weight: float
    spread: ClusteredVariance


def tuned(*sides: AssistedTally) -> Tuned | None:
    """One side's rate, or the first of two minus the second. None where there is nothing to go by."""
    own = signed_sum([side.people.texts.influence for side in sides])
    predicted = signed_sum([side.by_text for side in sides])
    shared_texts = min(side.shared_texts for side in sides)
    if shared_texts < MIN_ASSISTED_TEXTS or predicted @ predicted < ROUNDING_ERROR:
        return None
    weight = float(np.clip(own @ predicted / (predicted @ predicted), 0, _LARGEST_WEIGHT))
    spread = clustered_variance(*(side.corrected(weight) for side in sides))
    # Fitting the weight uses up one text, and the weight's own error adds about as much again.
    spread = replace(spread, variance=spread.variance * (spread.texts - 1) / (spread.texts - 3))
    estimate = float(signed_sum([side.people.rate - weight * side.gap for side in sides]))
    return Tuned(estimate, weight, spread) if weight and spread.variance > 0 else None


def why_unassisted(people: pd.DataFrame, model: pd.DataFrame) -> Undefined | None:
    """Why a model's judgments cannot sharpen people's rates, or None if they can."""
    own, others = set(model["text_id"].unique()), set(people["text_id"].unique())
    if not own - others:
        return Undefined.NO_FURTHER_TEXTS
    return Undefined.FEW_SHARED_TEXTS if len(own & others) < MIN_ASSISTED_TEXTS else None


def assisted_estimates(
    people: pd.DataFrame, model: pd.DataFrame, top: int, conditions: Sequence[str]
) -> list[AssistedEstimate]:
    """Each condition's rate, then each planned difference, from the counted rows of people and one model."""
    # Under a person's name, so that the model adds its texts to the tallies but is not counted as a worker.
    said = model.assign(
        worker=min(people["worker"].unique()), condition=_MODEL + model["condition"].astype(str)
    )
    both = Tallies(
        pd.concat([people, said]).astype(dict.fromkeys(["worker", "text_id", "condition"], "category"))
    )
    tallies = {name: tally for name in both.conditions if (tally := both.of(name, top)).judgments}
    meetings = both.meeting_worker, both.meeting_text
    sides = {
        name: AssistedTally(tallies[name], tallies[_MODEL + name].texts, *meetings)
        for name in conditions
        if {name, _MODEL + name} <= tallies.keys()
    }
    pairs = planned_pairs(people, list(sides))
    contrasts = [_contrast(a, b, top, sides[a], sides[b]) for a, b in pairs]
    adjusted = holm([contrast.p if contrast else None for contrast in contrasts])
    return [
        *(_rate(name, top, side) for name, side in sides.items()),
        *(replace(found, p_adjusted=p) for found, p in zip(contrasts, adjusted, strict=True) if found),
    ]


def _rate(name: str, top: int, side: AssistedTally) -> AssistedEstimate:
    own = side.people.rate, *interval(side.people)
    alone = AssistedEstimate(name, None, top, *own, 0, *own, side.people.texts.clusters, side.model_texts)
    if not (found := tuned(side)) or not 0 < (rate := found.estimate) < 1:
        return alone
    size = min(rate * (1 - rate) / found.spread.variance, side.people.judgments + side.model_texts * top)
    low, high = wilson(rate, size, found.spread.critical_t)
    return _narrower(alone, replace(alone, estimate=rate, low=low, high=high, weight=found.weight))


def _contrast(
    a: str, b: str, top: int, first: AssistedTally, second: AssistedTally
) -> AssistedEstimate | None:
    test = Contrast(a, b, top, Source.HUMAN).tested(first.people, second.people)
    if test.difference is None or test.low is None or test.high is None:
        return None
    own, model_texts = (test.difference, test.low, test.high), max(first.model_texts, second.model_texts)
    alone = AssistedEstimate(a, b, top, *own, 0, *own, test.texts, model_texts, test.p)
    if not (found := tuned(first, second)) or abs(difference := found.estimate) > 1:
        return alone
    half = found.spread.half_width
    low, high, p = max(-1, difference - half), min(1, difference + half), found.spread.p(difference)
    return _narrower(alone, replace(alone, estimate=difference, low=low, high=high, weight=found.weight, p=p))


def _narrower(*estimates: AssistedEstimate) -> AssistedEstimate:
    return min(estimates, key=lambda estimate: estimate.high - estimate.low)
