"""A user's topics as dimensions for word intrusion, from `design --topics`.

Beside the layouts of any ranked words, topics may have a column each, or a weight for every word.
"""

import re
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from study.design.dimensions.words import Dimension, Dimensions
from study.design.list_cells import words_of_cells
from study.design.output_tables import ID_COLUMN, Column, OutputTable, read_output
from study.design.word_tables import ABOUT_WORDS, are_numbered, ranked_words, require_words
from study.errors import UserError, listed, plural
from study.methods.conditions import TOPICS, Condition
from study.methods.method import digest
from study.tables import column_key
from study.tasks.intrusion import TOP_WORDS
from study.text.folding import match_key
from study.text.language import Language

_OUTLIERS = "-1", "-1.0"  # BERTopic's number for the texts that have no topic
_TOPIC = r"(?:topic|dimension|component|cluster|factor|トピック)"
# These match a column's key.
_TOPIC_COLUMN = re.compile(rf"{_TOPIC}s?(?:id|no\.?|num|number|index|#|番号)?")
_ONE_TOPIC = re.compile(rf"(?:{_TOPIC}|t)\W?\d+\D*")
_LEAST_VOCABULARY = 10


def read_topic_files(
    files: Mapping[str, str | PathLike[str]], language: Language | None = None, encoding: str | None = None
) -> list[Dimensions]:
    """A method for each file or, if its column `condition` has several values, for each of those."""
    methods = []
    for name, file in files.items():
        table = read_output(path := Path(file), language, encoding, ragged=True)
        if table.find(ID_COLUMN):
            raise UserError(
                f"{path} has a column {ID_COLUMN}, so it is about texts. Pass --lists or --scores."
            )
        rows, layout = _topic_words(table)
        if (rows := rows[~rows["key"].isin(_OUTLIERS) & rows["word"].ne("")]).empty:
            raise UserError(f"{path} has no topic with words.")
        if "condition" not in rows or rows["condition"].nunique() == 1:
            rows = rows.assign(condition=name)
        for _, own in rows.groupby("condition", sort=False):
            methods.append(_method(own, path, f"{table.form}; {layout}"))
    return methods


def _topic_words(table: OutputTable) -> tuple[pd.DataFrame, str]:
    """`key`, `word` and perhaps `condition`, in rank order, and the layout that they had."""
    named = list(filter(_holds_topics, table.columns))
    wordy = [one for one in table.columns if not one.is_numeric]
    numeric = [one for one in table.columns if one.is_numeric and not one.is_blank]
    across = [one for one in wordy if _ONE_TOPIC.fullmatch(one.key)]
    is_keyed_by_topic = table.form.startswith("JSON") and len(table.first) == 1 and not numeric
    if (
        not named
        and len(wordy) > 1
        and (len(across) > 1 or table.columns[0].key == "rank" or is_keyed_by_topic)
    ):
        rows = pd.concat(pd.DataFrame({"key": one.name, "word": one.texts}) for one in across or wordy)
        return rows, "a column for each topic"
    if _is_matrix(named, wordy, numeric):
        return _heaviest_words(table, [*named, *wordy], numeric), "a weight for each topic and word"
    rows, layout = ranked_words(table, named[0] if named else _unnamed_key(table, wordy))
    return rows.sort_values("rank", kind="stable") if "rank" in rows else rows, layout


def _holds_topics(column: Column) -> bool:
    """In a matrix, "topic" may also be a word. Its weights are then fractions, or counts that skip."""
    if not _TOPIC_COLUMN.fullmatch(column.key) or column.has_fractions:
        return False
    may_be_a_word = column.place > 1 and column.is_numeric and len(column.table.columns) >= _LEAST_VOCABULARY
    return not may_be_a_word or bool((np.diff(column.numbers) == 1).all())


def _is_matrix(named: list[Column], wordy: list[Column], numeric: list[Column]) -> bool:
    if len(wordy) > 1 or (named and any(ABOUT_WORDS.search(one.key) for one in wordy)):
        return False
    weights = [one for one in numeric if not one.is_index]
    is_labelled = all(one.place < other.place for one in wordy for other in weights)
    has_weights = (
        bool(wordy) and is_labelled and len(weights) > 1 and all(one.has_fractions for one in weights)
    )
    return len(numeric) >= _LEAST_VOCABULARY or (not named and (has_weights or are_numbered(numeric)))


def _heaviest_words(table: OutputTable, labels: list[Column], numeric: list[Column]) -> pd.DataFrame:
    """From a matrix, whose words are on the side that is not numbered or else on the longer one."""
    labels += [one for one in table.columns[:1] if one.is_index]
    columns = [one for one in numeric if one not in labels]
    weights, across = table.numbers(table.whole, columns), [one.name or str(one.place) for one in columns]
    down = labels[0].texts.tolist() if labels else list(map(str, range(len(weights))))
    if labels and not labels[0].is_numeric and (are_numbered(columns) or len(down) > len(across)):
        weights, down, across = weights.T, across, down
    order = np.argsort(-weights, axis=1, kind="stable")
    topics, ranks = np.nonzero(np.nan_to_num(np.take_along_axis(weights, order, axis=1)))
    words = np.array(across, object)[order[topics, ranks]]
    return pd.DataFrame({"key": np.array(down, object)[topics], "word": words})


def _unnamed_key(table: OutputTable, wordy: list[Column]) -> Column:
    """The first column that does not hold the words or, in a row for each word, the rows' numbers."""
    about_words = [one for one in table.columns if ABOUT_WORDS.search(one.key)]
    taken = *about_words, *(wordy if len(wordy) == 1 else ()), table.find("condition", "rank")
    keys = [one for one in table.columns if not one.is_blank and one not in taken]
    if len(keys) > 1 and keys[0].is_index and keys[0].texts.nunique() > keys[1].texts.nunique():
        keys = keys[1:] if wordy and keys[1].place < wordy[-1].place else keys
    # A grid of words under bare numbers could have its topics either way.
    is_grid = len(wordy) > 2 and table.has_header and set(wordy).isdisjoint(about_words)
    key = keys[0] if keys and not keys[0].has_fractions else None
    if not key or (is_grid and not _ONE_TOPIC.fullmatch(column_key(key.texts.iloc[0]))):
        raise UserError(
            f"{table.source} does not show where its topics are (found: {listed(table.columns)}). If each "
            "row is a topic or one of its words, add a column topic. If each column is one, head them "
            "Topic 1, Topic 2 and so on."
        )
    return key


def _method(rows: pd.DataFrame, path: Path, reading: str) -> Dimensions:
    name, rows = rows["condition"].iloc[0], rows.drop_duplicates(["key", "word"])
    whole_lists = not rows["key"].duplicated().any()
    words_of, _remark = words_of_cells(rows["word"].unique().tolist(), whole_lists)
    if not whole_lists and any(
        len(words) > 1 for words in words_of_cells([*words_of][:50], True)[0].values()
    ):
        raise UserError(
            f"{path} gives a topic several cells, and some hold whole lists. Give each topic one list, "
            "in a column headed words, or each word its own cell."
        )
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
    if vocabulary < len(topics) and min(map(len, lists)) == vocabulary:
        raise UserError(f"{note} With fewer words than topics, the table seems turned round. Transpose it.")
    if max(map(len, lists)) < TOP_WORDS:
        raise UserError(f"{note} Intrusion needs {TOP_WORDS} words a topic; docs/recipes.md has the layouts.")
    return Dimensions(condition, list(topics), lambda place: _dimension(lists[place], vocabulary), [note])


def _dimension(words: Sequence[str], vocabulary: int) -> Dimension | None:
    """A word ranks low if the topic does not list it or, listing every word, has it in its lower half."""
    if len(words) < TOP_WORDS:
        return None
    high = set(map(match_key, words[: (vocabulary + 1) // 2] if len(words) == vocabulary else words))
    return Dimension(words[:TOP_WORDS], lambda word: match_key(word) not in high)
