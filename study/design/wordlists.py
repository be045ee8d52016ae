"""Word lists (`text_id,condition,rank,word`): from a method's matrix, and for the controls."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pandas as pd

from study.errors import UserError, listed
from study.methods.conditions import ConditionName
from study.methods.method import NO_COLUMN, Method, top_columns
from study.records import grouped
from study.text.folding import match_key

LIST_COLUMNS = ["text_id", "condition", "rank", "word"]
MAX_CONDITIONS = 20
MAX_WORD_CHARACTERS = 500  # a label may be a whole sentence


def check_condition_names(names: Sequence[str]) -> None:
    """Refuse, before anyone is paid, names that the report could not keep apart."""
    if (count := sum(not ConditionName.parse(name).is_control for name in names)) > MAX_CONDITIONS:
        raise UserError(f"A design has at most {MAX_CONDITIONS} methods, not {count:,} ({listed(names, 5)}).")
    keys = [match_key(name) for name in names]
    if alike := [name for name, key in zip(names, keys, strict=True) if keys.count(key) > 1]:
        raise UserError(f"The conditions {listed(alike)} differ only in case or width. Spell each one way.")


def method_lists(method: Method, texts: pd.DataFrame, length: int) -> pd.DataFrame:
    """The largest weights of some rows of the corpus, as lists. A text without a weight gets none."""
    top = top_columns(method.corpus_weights(texts), length)
    rows, places = np.nonzero(top != NO_COLUMN)
    words = np.array(method.feature_words, object)[top[rows, places]]
    columns = texts["text_id"].to_numpy(object)[rows], method.condition.name, places + 1, words
    return pd.DataFrame(dict(zip(LIST_COLUMNS, columns, strict=True)))


def random_lists(lengths: Mapping[str, int], words: Sequence[str], rng: np.random.Generator) -> pd.DataFrame:
    """Random words for each text, with no condition yet."""
    rows = []
    for text_id, length in lengths.items():
        drawn = rng.choice(len(words), min(length, len(words)), replace=False)
        rows += [(text_id, "", rank, words[index]) for rank, index in enumerate(drawn, 1)]
    return pd.DataFrame(rows, columns=LIST_COLUMNS)


def donor_ring(lengths: pd.Series, judged: Collection[str], rng: np.random.Generator) -> list[str]:
    """The texts in an order in which each can get the next one's lists as `shuffled`.

    `lengths` has the length of each text's lists, by id, for the judged texts and for spare ones. Spare
    texts are the donors as far as they go, so that no list is seen twice. A donor's lists are about as long
    as its taker's, so that cutting them to one length changes neither.
    """
    if len(lengths) < 2:
        raise UserError("Shuffled lists need at least two texts. Name the --conditions without them.")
    ordered = lengths.iloc[rng.permutation(len(lengths))].sort_values(kind="stable").index
    parts = ordered[ordered.isin(judged)], ordered[~ordered.isin(judged)]
    places = np.concatenate(
        [(np.arange(len(part)) + n / 2) / max(1, len(part)) for n, part in enumerate(parts)]
    )
    return parts[0].append(parts[1])[places.argsort(kind="stable")].tolist()


def choose_donors(ring: list[str], lengths: Mapping[str, int]) -> dict[str, str]:
    """For each text, the next one that has the same of any `lengths`, or else simply the next.

    A rate weighs a text by its words. With lists of other lengths, a method would get a lift just by giving
    more words to texts that attract any tick.
    """
    rings = [ring, *(own for own in grouped((lengths.get(text), text) for text in ring).values() if own[1:])]
    return {text: donor for own in rings for text, donor in zip(own, own[1:] + own[:1], strict=True)}


def distinct_share(lists: pd.DataFrame) -> float:
    """Of the words in each text's lists, the share that is left once equal ones are merged."""
    return float(1 - lists.duplicated(["text_id", "word"]).mean())


def equal_lengths(lists: pd.DataFrame) -> pd.DataFrame:
    """Each text's lists cut to its shortest, since a list's length would give its condition away."""
    lengths = lists.groupby(["text_id", "condition"])["rank"].transform("max")
    return lists[lists["rank"] <= lengths.groupby(lists["text_id"]).transform("min")]
