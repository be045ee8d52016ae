"""Rates in detail: by rank, word, list and dimension, from the counted rows of a checked table."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd
from scipy.special import bdtrc

from analysis.statistics.contrasts import ALPHA
from analysis.statistics.rates import wilson
from study.methods.conditions import ConditionName


@dataclass(frozen=True)
class RatedWord:
    rank: int
    word: str
    rate: float
    judgments: int


@dataclass(frozen=True)
class ExampleList:
    condition: str
    kind: str  # best or worst
    text_id: str
    design_id: str
    rate: float
    top: int
    words: list[RatedWord]
    text: str | None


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


def by_rank(table: pd.DataFrame) -> pd.DataFrame:
    """condition, rank, rate, judgments"""
    return _rates(table, ["condition", "rank"])


def by_word(table: pd.DataFrame) -> pd.DataFrame:
    """condition, word, rate, judgments, texts, share (of the condition's texts that list the word)"""
    words = _rates(table[table["word"] != ""], ["condition", "word"], texts=("text_id", "nunique"))
    texts = table.groupby("condition", observed=True)["text_id"].nunique().to_dict()
    return words.assign(share=words["texts"] / words["condition"].map(texts).astype(float))


def notable_words(
    words: pd.DataFrame, count: int = 10, min_texts: int = 3
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The most and the least recognised words of `by_word`, over the lists that were meant to fit."""
    controls = [name for name in words["condition"].unique() if ConditionName.parse(name).is_control]
    chosen = words[~words["condition"].isin(controls)]
    totals = chosen.assign(ticked=(chosen["rate"] * chosen["judgments"]).round())
    totals = totals.groupby("word")[["ticked", "judgments", "texts"]].sum().reset_index()
    totals = totals.assign(rate=totals.pop("ticked") / totals["judgments"]).rename(columns={"texts": "lists"})
    totals = totals[totals["lists"] >= min_texts]
    best = totals.sort_values(["rate", "lists", "word"], ascending=[False, False, True])
    best = best.head(min(count, len(totals) // 2))
    worst = totals.drop(best.index).sort_values(["rate", "lists", "word"], ascending=[True, False, True])
    return best, worst.head(len(best))


def extreme_lists(
    table: pd.DataFrame, condition: str, top: int, texts: Mapping[tuple[str, str], str], count: int = 3
) -> list[ExampleList]:
    """A condition's best and worst lists by their Top-k rate. `texts` is keyed by round and text id."""
    rows = table[table["condition"] == condition]
    lists = _rates(rows[rows["rank"] <= top], ["text_id", "design_id"])
    lists = lists.sort_values(["rate", "text_id", "design_id"], ascending=[False, True, True])
    count = min(count, len(lists) // 2)
    best, worst = lists.head(count).assign(kind="best"), lists.iloc[::-1].head(count).assign(kind="worst")
    chosen = pd.concat([best, worst])[["kind", "text_id", "design_id", "rate"]]
    rates = _rates(rows[rows["text_id"].isin(chosen["text_id"])], ["design_id", "text_id", "rank", "word"])
    words: dict[tuple[str, str], list[RatedWord]] = defaultdict(list)
    for word in rates.to_dict("records"):
        key = word.pop("design_id"), word.pop("text_id")
        words[key].append(RatedWord(**word))
    return [
        ExampleList(
            condition, kind, text_id, round_, rate, top, words[round_, text_id], texts.get((round_, text_id))
        )
        for kind, text_id, round_, rate in chosen.itertuples(index=False)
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


def _rates(table: pd.DataFrame, keys: list[str], **more: tuple[str, str]) -> pd.DataFrame:
    rates = table.groupby(keys, observed=True).agg(
        rate=("related", "mean"), judgments=("related", "size"), **more
    )
    return rates.reset_index().astype({key: str for key in keys if key != "rank"})
