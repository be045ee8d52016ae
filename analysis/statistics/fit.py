"""Fit: how much more often a dimension's name is ticked for texts where it is active than for others.

A method's fit is the mean over its dimensions, so a name that is ticked for any text adds nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd

from analysis.statistics.clustering import clustered_variance
from analysis.statistics.contrasts import Undefined, with_holm
from analysis.statistics.judgments import combined
from analysis.statistics.rates import wilson
from analysis.statistics.tallies import Tally
from study.tasks.fit import Range

_DIMENSION = ["condition", "word"]


@dataclass(frozen=True)
class FitTest:
    """The fit of `condition`, less that of `against` if there is one, tested against zero."""

    condition: str
    against: str
    fit: float
    dimensions: int
    workers: int
    few_workers: bool = False  # too few workers to speak of others
    low: float | None = None
    high: float | None = None
    p: float | None = None
    p_adjusted: float | None = None
    undefined: Undefined | None = None


def fit_tests(judgments: pd.DataFrame, pairs: Sequence[tuple[str, str]] | None = None) -> list[FitTest]:
    """Each method's fit, the best first, and then the differences of `pairs`, by default of all.

    `judgments` are rows that count. The tests are one family for Holm's correction.
    """
    table = _scored(judgments)
    # Two methods' dimensions of the same name are one cluster.
    clusters = [combined(table, columns) for columns in (["worker"], ["word"], ["worker", "word"])]
    tallies, floors = {}, {}
    for condition, rows in table.groupby("condition"):
        # Every dimension weighs the same, and so do its active and its inactive texts.
        weight = np.where(table["condition"] == condition, table["weight"], 0)
        weight *= len(rows) / weight.sum()
        tallies[str(condition)] = Tally.summed(weight * table["score"], weight, clusters)
        floors[condition] = sum(_independent_variance(side) for _, side in rows.groupby("active")["related"])

    def test(*names: str) -> FitTest:
        a, *b = (tallies[name] for name in names)
        spread, fit = clustered_variance(a, *b), round(2 * (a.rate - (b[0].rate if b else 0.5)), 12)
        result = FitTest(names[0], "".join(names[1:]), fit, spread.texts, spread.workers, spread.few_workers)
        if table.loc[table["condition"].isin(names), "related"].nunique() == 1:
            return replace(result, undefined=Undefined.SAME_ANSWER)
        if min(tally.texts.clusters for tally in (a, *b)) == 1:
            return replace(result, undefined=Undefined.ONE_TEXT)
        variance = max(4 * spread.variance, sum(floors[name] for name in names))
        # Rounded, so that neither the order of the rows nor the workers' names change a digit.
        spread = replace(spread, variance=round(float(variance), 12), df=round(spread.df, 6))
        # A small sample may miss the few dimensions that fit well, so the upper limit allows for one more.
        unseen = 0 if b else (1 - fit) / spread.texts
        below, above = (spread.critical_t * (spread.variance + gap**2) ** 0.5 for gap in (0, unseen))
        limit = len(names)
        return replace(result, low=max(-limit, fit - below), high=min(limit, fit + above), p=spread.p(fit))

    names = sorted(tallies, key=lambda name: -round(tallies[name].rate, 12))
    planned = combinations(names, 2) if pairs is None else [pair for pair in pairs if {*pair} <= {*names}]
    return with_holm([*map(test, names), *(test(*pair) for pair in planned)])


def dimension_fits(judgments: pd.DataFrame) -> pd.DataFrame:
    """A row per dimension, the worst first: its `fit`, from `low` to `high`, and each range's tick rate.

    A text's judges tend to agree, so the interval (Newcombe's) counts each text as one observation.
    """
    rows = []
    for (condition, name), own in _scored(judgments).groupby(_DIMENSION):
        related, rank, sides = own["related"].to_numpy(), own["rank"].to_numpy(), []
        for side in (own["active"].to_numpy(), ~own["active"].to_numpy()):
            rate = related[side].mean()
            sides.append((rate, *wilson(rate, len(set(own["text_id"].to_numpy()[side])))))
        (a, a_low, a_high), (b, b_low, b_high) = sides
        low, high = a - b - np.hypot(a - a_low, b_high - b), a - b + np.hypot(a_high - a, b - b_low)
        rates = [related[rank == one].mean() if one in rank else np.nan for one in Range]
        rows.append((condition, name, a - b, low, high, *rates, len(own)))
    ranges = [one.name.lower() for one in Range]
    table = pd.DataFrame(rows, columns=["condition", "dimension", "fit", "low", "high", *ranges, "judgments"])
    return table.sort_values(["fit", "top"], kind="stable", ignore_index=True)


def _scored(judgments: pd.DataFrame) -> pd.DataFrame:
    """The rows of the dimensions that were judged on both sides, with each one's `weight` and `score`.

    A dimension's weighted mean score is (1 + fit) / 2: a rate, so the variance of rates applies. Scores are
    centred on the dimension's own level, or a name that is always ticked would look like noise.
    """
    table = judgments[["worker", "text_id", *_DIMENSION]].astype(str)
    table = table.assign(rank=judgments["rank"], related=judgments["related"].astype(float))
    table["active"] = table["rank"] < Range.INACTIVE
    table = table[table.groupby(_DIMENSION)["active"].transform("nunique") == 2]
    weight = 0.5 / table.groupby([*_DIMENSION, "active"])["related"].transform("size")
    level = (weight * table["related"]).groupby([table[name] for name in _DIMENSION]).transform("sum")
    return table.assign(
        weight=weight, score=0.5 + np.where(table["active"], 1, -1) * (table["related"] - level)
    )


def _independent_variance(ticks: pd.Series) -> float:
    """The least that a rate can vary (Agresti and Caffo), even where every dimension does equally well."""
    rate = (ticks.sum() + 1) / (len(ticks) + 2)
    return rate * (1 - rate) / (len(ticks) + 2)
