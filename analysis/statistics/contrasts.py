"""Tests of the difference between two conditions' Top-k rates, with Holm's correction."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, TypeVar

import numpy as np

from analysis.statistics.clustering import ROUNDING_ERROR, clustered_variance, signed_sum
from analysis.statistics.judgments import Judgments, rated_groups
from analysis.statistics.tallies import PRIMARY_TOP, Tallies, Tally
from study.errors import UserError, listed
from study.records import Source

ALPHA = 0.05
Test = TypeVar("Test", bound=Any)  # a dataclass with `p` and `p_adjusted`


class Undefined(StrEnum):
    """Why a statistic has no value. A result carries one of these in place of a NaN."""

    NO_JUDGMENTS = "a condition has no judgments at these ranks"
    ONE_TEXT = "a condition was judged on only one text"
    SAME_ANSWER = "every answer is the same"
    NO_VARIATION = "the difference is exactly the same on every text"
    SEPARATE_WORKERS = "no worker judged both conditions, and there are too few workers to compare groups"
    LONE_WORKER = "only one worker judged a condition, so their leniency cannot be told from its effect"
    NO_OVERLAP = "nothing was judged by two workers"
    NO_FURTHER_TEXTS = "the model judged no text beyond those that people judged"
    FEW_SHARED_TEXTS = "the model and people judged under 20 of the same texts"
    SAME_PREDICTIONS = "the two models score exactly alike"


@dataclass(frozen=True)
class Contrast:
    """The rate of `a` minus that of `b`. What is not defined is None, and `undefined` says why."""

    a: str
    b: str
    top: int
    source: Source
    difference: float | None = None
    se: float | None = None
    p: float | None = None
    p_adjusted: float | None = None
    low: float | None = None
    high: float | None = None
    df: float | None = None
    workers: int = 0
    texts: int = 0
    shared_texts: int = 0
    few_workers: bool = False  # too few workers to speak of others
    undefined: Undefined | None = None
    rounds: tuple[str, ...] = ()  # those that it rests on, if the table numbers them
    planned: bool = False

    def tested(self, *sides: Tally) -> "Contrast":
        """With the figures of the first tally less the second or, of four, of (a - b) - (c - d)."""
        if not all(side.judgments for side in sides):
            return replace(self, undefined=Undefined.NO_JUDGMENTS)
        difference, clustered = float(signed_sum([side.rate for side in sides])), clustered_variance(*sides)
        contrast = replace(
            self,
            difference=difference,
            workers=clustered.workers,
            texts=clustered.texts,
            shared_texts=int(np.all([side.texts.shown for side in sides], axis=0).sum()),
            few_workers=clustered.few_workers,
        )
        shared_workers = np.all([side.workers.shown for side in sides], axis=0).any()
        fewest_workers = min(side.workers.clusters for side in sides)
        obstacles = {
            Undefined.SAME_ANSWER: {side.rate for side in sides} in ({0}, {1}),
            Undefined.ONE_TEXT: min(side.texts.clusters for side in sides) == 1,
            Undefined.SEPARATE_WORKERS: clustered.few_workers and not shared_workers,
            Undefined.LONE_WORKER: not clustered.few_workers and fewest_workers == 1,
            Undefined.NO_VARIATION: clustered.variance < ROUNDING_ERROR,
        }
        if reason := next((reason for reason, holds in obstacles.items() if holds), None):
            return replace(contrast, undefined=reason)
        se, half, limit = clustered.variance**0.5, clustered.half_width, len(sides) / 2
        low, high = np.clip([difference - half, difference + half], -limit, limit).tolist()
        return replace(contrast, se=se, p=clustered.p(difference), low=low, high=high, df=clustered.df)


def compare(
    judgments: Judgments,
    a: str,
    b: str,
    top: int = PRIMARY_TOP,
    source: str | None = None,
    round: int | str | None = None,
) -> Contrast:
    """Test one condition's Top-k rate against another's, as the report does.

    Args:
        judgments: A judgment table, or the path of one. Excluded rows are left out.
        a, b: The names of two conditions.
        top: The k of Top-k.
        source: "human", "model" or "simulated". By default, people's judgments if there are any.
        round: The round to use, with the earlier ones that match it in task, layout and conditions. By
            default, the latest in which both conditions were judged.

    Returns:
        The rate of `a` minus that of `b`. `p_adjusted` is Holm's, across the planned contrasts of the
        same rounds, which `rounds` names. It is None for a pair that was not `planned`. With `b` as
        "shuffled:" and the name of `a`, the difference is the method's lift. `pandas.DataFrame` makes a
        table of a list of results.

    >>> import pandas as pd
    >>> rows = [("ann", text, "lda", 1, "food", text % 4 > 0) for text in range(20)]
    >>> rows += [("ann", text, "control", 1, "moon", text < 5) for text in range(20)]
    >>> table = pd.DataFrame(rows, columns=["worker", "text_id", "condition", "rank", "word", "related"])
    >>> contrast = legivec.compare(table, "lda", "control", top=1)
    >>> contrast.difference, contrast.p < 0.05
    (0.5, True)
    """
    a, b = str(a), str(b)
    if a == b or top < 1:
        raise UserError("Compare two different conditions, at a top of 1 or more.")
    found: dict[str, None] = {}
    for rows in rated_groups(judgments, source, round):
        tallies = Tallies(rows)
        if a in tallies.conditions and b in tallies.conditions:
            planned = (test for test in contrasts_of(tallies, top, [a, b]) if (test.a, test.b) == (a, b))
            return next(planned, None) or contrast_of(tallies, a, b, top)
        found |= dict.fromkeys(tallies.conditions)
    if missing := [name for name in (a, b) if name not in found]:
        where = "" if round is None else f" in round {round}"
        raise UserError(f"No counted judgments of {listed(missing)}{where} (found: {listed(found)}).")
    raise UserError(
        f"{a} and {b} were never judged in rounds that match in task, layout and conditions, so their "
        "difference would also be one between rounds. Design a round that has both."
    )


def contrasts_of(tallies: Tallies, top: int, conditions: Sequence[str] = ()) -> list[Contrast]:
    """The planned contrasts at one k, with Holm's correction. `a` is the one that `conditions` has first."""
    order = [*conditions, *tallies.conditions]
    pairs = sorted(sorted(map(order.index, pair)) for pair in tallies.planned)
    return with_holm([replace(contrast_of(tallies, order[a], order[b], top), planned=True) for a, b in pairs])


def contrast_of(tallies: Tallies, a: str, b: str, top: int) -> Contrast:
    """Any two conditions' test, with no correction."""
    blank = Contrast(a, b, top, tallies.source, rounds=tallies.rounds)
    return blank.tested(tallies.of(a, top), tallies.of(b, top))


def with_holm(tests: Sequence[Test]) -> list[Test]:
    adjusted = holm([test.p for test in tests])
    return [replace(test, p_adjusted=p) for test, p in zip(tests, adjusted, strict=True)]


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Holm's step-down adjusted p-values. A test that is not defined still counts in the family."""
    # statsmodels has this, but collects garbage on every call, which takes 0.1 s.
    given = np.array([1 if p is None else p for p in p_values], float)
    order = given.argsort(kind="stable")
    adjusted = np.maximum.accumulate(given[order] * np.arange(len(given), 0, -1)).clip(max=1)[order.argsort()]
    return [None if p is None else float(value) for p, value in zip(p_values, adjusted, strict=True)]
