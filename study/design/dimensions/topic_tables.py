"""A user's topics as dimensions for word intrusion, from `design --topics`."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path

import pandas as pd

from study.design.dimensions.words import Dimension, Dimensions
from study.design.list_cells import words_of_cells
from study.design.word_tables import read_topic_words, require_words
from study.errors import UserError, listed, plural
from study.methods.conditions import TOPICS, Condition
from study.methods.method import digest
from study.tasks.intrusion import TOP_WORDS
from study.text.folding import match_key
from study.text.language import Language

_OUTLIERS = "-1"  # BERTopic's number for the texts that have no topic


def read_topic_files(
    files: Mapping[str, str | PathLike[str]], language: Language | None = None, encoding: str | None = None
) -> list[Dimensions]:
    """A method for each file or, if its column `condition` has several values, for each of those."""
    methods = []
    for name, file in files.items():
        rows, reading = read_topic_words(Path(file), language, encoding)
        if (rows := rows[rows["key"] != _OUTLIERS]).empty:
            raise UserError(f"{file} has no topic with words.")
        if "condition" not in rows or rows["condition"].nunique() == 1:
            rows = rows.assign(condition=name)
        methods += [_method(own, Path(file), reading) for _, own in rows.groupby("condition", sort=False)]
    return methods


def _method(rows: pd.DataFrame, path: Path, reading: str) -> Dimensions:
    name, rows = rows["condition"].iloc[0], rows.drop_duplicates(["key", "word"])
    whole_lists = not rows["key"].duplicated().any()
    words_of, _remark = words_of_cells(rows["word"].unique().tolist(), whole_lists)
    if whole_lists and all(len(words) < 2 for words in words_of.values()):
        words_of = {cell: cell.split() for cell in words_of}
    # Each topic's words, by their keys, so that Food and food are one.
    topics: dict[str, dict[str, str]] = {topic: {} for topic in sorted(set(rows["key"]))}
    for topic, cell in zip(rows["key"].tolist(), rows["word"].tolist(), strict=True):
        for word in words_of[cell]:
            topics[topic].setdefault(match_key(word), word)
    vocabulary = len(set().union(*topics.values()))
    lists = [list(words.values()) for words in topics.values()]
    require_words([word for words in lists for word in words[:TOP_WORDS]], path)
    fingerprint = digest("\t".join([topic, *words.values()]) for topic, words in topics.items())
    condition = Condition(name, fingerprint=fingerprint, kind=TOPICS, origin=path.name)
    note = (
        f"Read {name} from {path} ({reading}): {plural(len(topics), 'topic')}. "
        f"The first, {min(topics)[:40]}, begins with {listed(lists[0][:TOP_WORDS])}."
    )
    if max(map(len, lists)) < TOP_WORDS:
        raise UserError(f"{note} Intrusion needs {TOP_WORDS} words a topic; docs/recipes.md has the layouts.")
    return Dimensions(condition, list(topics), lambda place: _dimension(lists[place], vocabulary), [note])


def _dimension(words: Sequence[str], vocabulary: int) -> Dimension | None:
    """A word ranks low if the topic does not list it or, listing every word, has it in its lower half."""
    if len(words) < TOP_WORDS:
        return None
    high = set(map(match_key, words[: (vocabulary + 1) // 2] if len(words) == vocabulary else words))
    return Dimension(words[:TOP_WORDS], lambda word: match_key(word) not in high)
