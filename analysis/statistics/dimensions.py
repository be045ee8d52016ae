"""Word intrusion: precision against chance, and precision per dimension (Chang et al. 2009)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd
from scipy.special import bdtrc, stdtr

from analysis.statistics.clustering import SMALLEST_P
from analysis.statistics.contrasts import ALPHA, holm
from analysis.statistics.rates import effective_size, wilson
from analysis.statistics.tallies import Tallies


@dataclass(frozen=True)
class ChanceTest:
    condition: str
    chance: float
    p: float
    p_adjusted: float | None


@dataclass(frozen=True)
class DimensionRate:
    condition: str
    dimension: str
    rate: float
    low: float
    high: float
    judgments: int
    words: str  # empty if only the judgment table is at hand
    intruder: str

    def is_above(self, chance: float) -> bool:
        """By the exact binomial test. Wilson's interval would clear chance after one lucky guess."""
        return bool(bdtrc(round(self.rate * self.judgments) - 1, self.judgments, chance) < ALPHA)


def chance_tests(tallies: Tallies, chance: float) -> list[ChanceTest]:
    """The two-sided score test that a rate's interval inverts, so that the two always agree."""
    p_values = {}
    for condition in tallies.conditions:
        if (tally := tallies.of(condition, 1)).judgments:
            size, df = effective_size(tally)
            score = (tally.rate - chance) / (chance * (1 - chance) / size) ** 0.5
            p_values[condition] = max(float(2 * stdtr(df, -abs(score))), SMALLEST_P)
    adjusted = holm(list(p_values.values()))
    return [
        ChanceTest(condition, chance, p, p_adjusted)
        for (condition, p), p_adjusted in zip(p_values.items(), adjusted, strict=True)
    ]


def dimension_rates(
    table: pd.DataFrame, screens: Mapping[tuple[str, str], Sequence[str]]
) -> list[DimensionRate]:
    """From the least readable up. `screens` has the words that were shown, by round and dimension.

    A dimension's judgments come from different workers, so its interval is a plain Wilson's.
    """
    screen = ["design_id", "word"]
    ordered = table.sort_values(screen).astype(dict.fromkeys(["condition", "text_id", *screen], str))
    dimensions = ordered.groupby(["condition", "text_id"]).agg(
        rate=("related", "mean"), size=("related", "size"), round=("design_id", "last"), word=("word", "last")
    )
    rates = []
    for (condition, dimension), rate, size, round_, intruder in dimensions.itertuples():
        words = " / ".join(sorted(set(screens.get((round_, dimension), ())) - {intruder}))
        rates.append(DimensionRate(condition, dimension, rate, *wilson(rate, size), size, words, intruder))
    return sorted(rates, key=lambda row: (row.rate, row.high, row.condition, row.dimension))
