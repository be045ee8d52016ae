"""Rates in detail: by rank, word, list and dimension, from the counted rows of a checked table."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
from scipy.special import bdtrc

from analysis.statistics.contrasts import ALPHA
from analysis.statistics.rates import wilson
from study.methods.conditions import ConditionName


def by_word(table: pd.DataFrame) -> pd.DataFrame:
    """condition, word, rate, judgments, texts, share (of the condition's texts that list the word)"""
    words = rates_by(table[table["word"] != ""], ["condition", "word"], texts=("text_id", "nunique"))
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
) -> list[dict[str, Any]]:
    """A condition's best and worst lists by their Top-k rate. `texts` is keyed by round and text id."""
    rows = table[table["condition"] == condition]
    lists = rates_by(rows[rows["rank"] <= top], ["text_id", "design_id"])
    lists = lists.sort_values(["rate", "text_id", "design_id"], ascending=[False, True, True])
    count = min(count, len(lists) // 2)
    best, worst = lists.head(count).assign(kind="best"), lists.iloc[::-1].head(count).assign(kind="worst")
    examples = pd.concat([best, worst]).drop(columns="judgments").to_dict("records")
    shown = rows[rows["text_id"].isin([example["text_id"] for example in examples])]
    words = defaultdict(list)
    for word in rates_by(shown, ["design_id", "text_id", "rank", "word"]).to_dict("records"):
        words[word.pop("design_id"), word.pop("text_id")].append(word)
    for example in examples:
        key = example["design_id"], example["text_id"]
        example.update(condition=condition, top=top, words=words[key], text=texts.get(key))
    return examples


def dimension_rates(
    table: pd.DataFrame, screens: Mapping[tuple[str, str], Sequence[str]], chance: float
) -> pd.DataFrame:
    """A row per dimension, the least readable first. `screens` has the words shown, by round and dimension.

    A dimension's judgments come from different workers, so its interval is a plain Wilson's. That would clear
    chance after one lucky guess, so `above_chance` is by the exact binomial test.
    """
    last = {"round": ("design_id", "last"), "intruder": ("word", "last")}
    ordered = table.sort_values(["design_id", "word"]).astype({"design_id": str, "word": str})
    rows = rates_by(ordered.rename(columns={"text_id": "dimension"}), ["condition", "dimension"], **last)
    rows[["low", "high"]] = list(map(wilson, rows["rate"], rows["judgments"]))
    shown = (screens.get(key, ()) for key in zip(rows.pop("round"), rows["dimension"], strict=True))
    pairs = zip(shown, rows["intruder"], strict=True)
    rows["words"] = [" / ".join(sorted(set(words) - {intruder})) for words, intruder in pairs]
    found = (rows["rate"] * rows["judgments"]).round()
    rows["above_chance"] = bdtrc(found - 1, rows["judgments"], chance) < ALPHA
    return rows.sort_values(["rate", "high", "condition", "dimension"])


def rates_by(table: pd.DataFrame, keys: list[str], **more: tuple[str, str]) -> pd.DataFrame:
    """The `keys`, rate, judgments, and any `more` aggregates."""
    rates = table.groupby(keys, observed=True).agg(
        rate=("related", "mean"), judgments=("related", "size"), **more
    )
    return rates.reset_index().astype({key: str for key in keys if key != "rank"})
