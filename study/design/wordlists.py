"""Word lists (`text_id,condition,rank,word`): from a method's matrix, and for the controls."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from study.errors import UserError, listed
from study.methods.conditions import ROUND_MARK
from study.methods.method import NO_COLUMN, Method, Weights, top_columns
from study.text.folding import match_key

LIST_COLUMNS = ["text_id", "condition", "rank", "word"]
MAX_CONDITIONS = 20
MAX_WORD_CHARACTERS = 500  # a label may be a whole sentence


def check_condition_names(names: Sequence[str]) -> None:
    """Refuse, before anyone is paid, names that the report could not keep apart."""
    if len(names) > MAX_CONDITIONS:
        raise UserError(
            f"A design has at most {MAX_CONDITIONS} conditions, not {len(names):,} ({listed(names, 5)})."
        )
    keys = [match_key(name) for name in names]
    if alike := [name for name, key in zip(names, keys, strict=True) if keys.count(key) > 1]:
        raise UserError(f"The conditions {listed(alike)} differ only in case or width. Spell each one way.")
    if marked := [name for name in names if ROUND_MARK in name]:
        raise UserError(f"Rename the condition {listed(marked)}: the report uses @ to mark rounds.")


def ranked_lists(
    name: str, text_ids: Sequence[str], weights: Weights, words: Sequence[str], length: int
) -> pd.DataFrame:
    """Each text's largest weights as a list. A text without a weight gets none."""
    top = top_columns(weights, length)
    rows, places = np.nonzero(top != NO_COLUMN)
    columns = np.asarray(text_ids, object)[rows], name, places + 1, np.array(words, object)[top[rows, places]]
    return pd.DataFrame(dict(zip(LIST_COLUMNS, columns, strict=True)))


def method_lists(method: Method, rows: pd.DataFrame, length: int) -> pd.DataFrame:
    """A method's lists for some rows of the corpus."""
    weights = method.corpus_weights(rows)
    return ranked_lists(method.condition.name, rows["text_id"], weights, method.feature_words, length)


def control_lists(
    name: str, lengths: Mapping[str, int], words: Sequence[str], rng: np.random.Generator
) -> pd.DataFrame:
    """Random words for each text."""
    rows = []
    for text_id, length in lengths.items():
        drawn = rng.choice(len(words), min(length, len(words)), replace=False)
        rows += [(text_id, name, rank, words[index]) for rank, index in enumerate(drawn, 1)]
    return pd.DataFrame(rows, columns=LIST_COLUMNS)


def shuffled_lists(name: str, lists: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """One condition's lists, each moved to another text."""
    text_ids = rng.permutation(sorted(set(lists["text_id"]))).tolist()
    if len(text_ids) < 2:
        raise UserError(f"The condition {name} needs at least two texts.")
    moved = dict(zip(text_ids, text_ids[1:] + text_ids[:1], strict=True))
    return lists.assign(text_id=lists["text_id"].map(moved), condition=name)


def equal_lengths(lists: pd.DataFrame) -> pd.DataFrame:
    """Each text's lists cut to its shortest, since a list's length would give its condition away."""
    lengths = lists.groupby(["text_id", "condition"])["rank"].transform("max")
    return lists[lists["rank"] <= lengths.groupby(lists["text_id"]).transform("min")]
