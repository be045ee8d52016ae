"""Top-k rates with their intervals. Word intrusion's precision is a Top-1 rate, tested against chance."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from numbers import Integral
from typing import Any

from scipy.special import ndtri, stdtr, stdtrit

from analysis.statistics.clustering import LEVEL, SMALLEST_P, clustered_variance, has_few_workers
from analysis.statistics.contrasts import holm
from analysis.statistics.judgments import Judgments, rated_groups
from analysis.statistics.tallies import TOPS, Tallies, Tally
from study.errors import UserError
from study.records import Source


@dataclass(frozen=True)
class Rate:
    condition: str
    group: str
    top: int
    rate: float
    low: float
    high: float
    judgments: int
    workers: int
    texts: int
    few_workers: bool  # too few workers to speak of others
    source: Source
    rounds: tuple[str, ...] = ()  # those that it rests on, if the table numbers them

    @property
    def in_percent(self) -> str:
        """For a terminal, with the interval."""
        return f"{self.rate:.1%} ({self.low:.0%}-{self.high:.0%})"


def readability(
    judgments: Judgments,
    tops: Sequence[int] = TOPS,
    source: str | None = None,
    round: int | str | None = None,
) -> list[Rate]:
    """The share of each condition's top words that were judged related.

    Args:
        judgments: A judgment table, or the path of one. Excluded rows are left out.
        tops: The values of k in Top-k. A list that is shorter than k counts the words that it has.
        source: "human", "model" or "simulated". By default, people's judgments if there are any.
        round: The round to use, with the earlier ones that match it in task, layout and conditions. By
            default, the latest that was judged.

    Returns:
        A rate with its 95% interval for each condition, group of texts and k. `pandas.DataFrame` makes a
        table of them.

    >>> import pandas as pd
    >>> rows = [("ann", text, "lda", 1, "food", text % 4 > 0) for text in range(20)]
    >>> table = pd.DataFrame(rows, columns=["worker", "text_id", "condition", "rank", "word", "related"])
    >>> pd.DataFrame(legivec.readability(table, tops=[1]))[["condition", "top", "rate"]]
      condition  top  rate
    0       lda    1  0.75
    """
    if not isinstance(tops, Sequence) or not all(isinstance(top, Integral) and top >= 1 for top in tops):
        raise UserError(f"tops is a list of whole numbers from 1, such as [1, 5], and not {tops!r}.")
    return rates_of(Tallies(rated_groups(judgments, source, round)[0]), tops)


def rates_of(tallies: Tallies, tops: Sequence[int] = TOPS, groups: Sequence[str] = ()) -> list[Rate]:
    rates = []
    for condition, group, top in product(tallies.conditions, groups or tallies.groups, tops):
        if (tally := tallies.of(condition, top, group)).judgments:
            low, high = interval(tally)
            sizes = tally.judgments, tally.workers.clusters, tally.texts.clusters
            basis = has_few_workers(tally), tallies.source, tallies.rounds
            rates.append(Rate(condition, group, top, tally.rate, low, high, *sizes, *basis))
    return rates


def chance_tests(tallies: Tallies, chance: float) -> list[dict[str, Any]]:
    """The two-sided score test that a rate's interval inverts, so that the two always agree."""
    p_values = {}
    for condition in tallies.conditions:
        if (tally := tallies.of(condition, 1)).judgments:
            size, df = effective_size(tally)
            score = (tally.rate - chance) / (chance * (1 - chance) / size) ** 0.5
            p_values[condition] = max(float(2 * stdtr(df, -abs(score))), SMALLEST_P)
    adjusted = holm(list(p_values.values()))
    return [
        {"condition": condition, "chance": chance, "p": p, "p_adjusted": p_adjusted}
        for (condition, p), p_adjusted in zip(p_values.items(), adjusted, strict=True)
    ]


def interval(tally: Tally) -> tuple[float, float]:
    """Wilson's interval on the effective size, with t in place of z."""
    size, df = effective_size(tally)
    return wilson(tally.rate, size, float(stdtrit(df, (1 + LEVEL) / 2)))


def effective_size(tally: Tally) -> tuple[float, float]:
    """p(1-p)/V, the number of independent judgments that these are worth, and its degrees of freedom.

    Without a variance to go by (one text, or one answer throughout) each text counts as one judgment.
    """
    rate, texts = tally.rate, tally.texts.clusters
    if texts == 1 or rate in (0, 1):
        return texts, math.inf
    clustered = clustered_variance(tally)
    independent = rate * (1 - rate) / tally.judgments
    return rate * (1 - rate) / max(clustered.variance, independent), clustered.df


def wilson(rate: float, size: float, critical: float = float(ndtri((1 + LEVEL) / 2))) -> tuple[float, float]:
    pull = critical**2 / size
    centre = (rate + pull / 2) / (1 + pull)
    half = (pull * rate * (1 - rate) + pull**2 / 4) ** 0.5 / (1 + pull)
    return min(rate, max(0.0, centre - half)), max(rate, min(1.0, centre + half))
