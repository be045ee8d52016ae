"""A user's table of topics and their words, from `design --topics`."""

import re
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path

import pandas as pd

from study.design.dimensions.words import Dimension, Dimensions
from study.design.list_cells import words_of_cells
from study.design.wordlists import MAX_WORD_CHARACTERS
from study.errors import UserError, listed
from study.io.spreadsheet import unescape_formulas
from study.methods.conditions import TOPICS, Condition
from study.methods.method import digest
from study.tables import find_column, read_table
from study.tables.numbers import UnclearComma, decimal_mark, read_number
from study.tasks.intrusion import TOP_WORDS
from study.text.folding import match_key
from study.text.language import Language

_NAMES = {
    "condition": ("condition", "method", "model"),
    "topic": ("topic", "topic_id", "dimension", "トピック"),
    "word": ("word", "words", "term", "terms", "top_words", "keywords", "representation", "単語"),
    "rank": ("rank",),
    "weight": ("weight", "score", "probability", "prob", "beta"),
}
_NUMBERED_WORD = re.compile(r"(?:word|term|w)?[ _]?\d+")
_OUTLIERS = "-1"  # BERTopic's number for the texts that have no topic


def read_topic_files(
    files: Mapping[str, str | PathLike[str]], language: Language, encoding: str | None = None
) -> list[Dimensions]:
    return [
        method for name, path in files.items() for method in read_topics(Path(path), name, language, encoding)
    ]


def read_topics(
    path: Path, name: str, language: Language | None = None, encoding: str | None = None
) -> list[Dimensions]:
    """One method of that name or, if the column `condition` has several values, one for each."""
    wanted = [spelling for spellings in _NAMES.values() for spelling in spellings]
    table = _columns(read_table(path, language=language, encoding=encoding, wanted=wanted), path)
    table = table.apply(lambda column: unescape_formulas(column).str.strip())
    if "condition" not in table or table["condition"].nunique() == 1:
        table["condition"] = name
    for column in ("condition", "topic"):
        if (empty := table[column].eq("")).any():
            raise UserError(f"{path}, line {empty.idxmax()}: {column} is empty.")
    table = _in_rank_order(table[table["topic"].ne(_OUTLIERS) & table["word"].ne("")], path)
    if table.empty:
        raise UserError(f"{path} has a header but no topic with words.")
    return [_method(str(condition), rows, path) for condition, rows in table.groupby("condition", sort=False)]


def _columns(table: pd.DataFrame, path: Path) -> pd.DataFrame:
    """The known columns under their own names, with a topic's words in one of them."""
    if table.shape[1] == 3 and table.columns[0] == "0":
        # MALLET's keys have no header: topic, its share of the corpus, words.
        rows = [list(table.columns), *table.to_numpy().tolist()]
        return pd.DataFrame(rows, range(1, len(rows) + 1), ["topic", "share", "word"])[["topic", "word"]]
    found = {column: name for name, spellings in _NAMES.items() if (column := find_column(table, spellings))}
    known = table[list(found)].rename(columns=found)
    numbered = [column for column in table if _NUMBERED_WORD.fullmatch(match_key(column))]
    if "word" not in known and len(numbered) >= TOP_WORDS:
        known = known.assign(word=table[numbered].to_numpy().tolist()).explode("word").astype(str)
    if "topic" not in known or "word" not in known:
        raise UserError(
            f"{path} needs the columns topic and word (found: {listed(table.columns)}). Give a row per word, "
            "a topic's words in one cell, or the columns word1, word2 and so on."
        )
    return known


def _in_rank_order(table: pd.DataFrame, path: Path) -> pd.DataFrame:
    """By `rank`, else by falling `weight`, else as in the file."""
    column = next((column for column in ("rank", "weight") if column in table), None)
    if column is None:
        return table
    mark, numbers = decimal_mark(table[column]), []
    for line, cell in table[column].items():
        try:
            numbers.append(read_number(cell, mark))
        except ValueError as error:
            problem = UnclearComma.advice if isinstance(error, UnclearComma) else "which is not a number"
            raise UserError(f'{path}, line {line}: {column} is "{cell[:40]}", {problem}.') from None
    return table.assign(place=numbers).sort_values("place", ascending=column == "rank", kind="stable")


def _method(name: str, rows: pd.DataFrame, path: Path) -> Dimensions:
    rows = rows.drop_duplicates(["topic", "word"])
    whole_lists = not rows["topic"].duplicated().any()
    words_of, _reading = words_of_cells(rows["word"].unique().tolist(), whole_lists)
    if whole_lists and all(len(words) < 2 for words in words_of.values()):
        words_of = {cell: cell.split() for cell in words_of}
    # Each topic's words, by their keys, so that Food and food are one.
    topics: dict[str, dict[str, str]] = {topic: {} for topic in sorted(set(rows["topic"]))}
    for line, topic, cell in rows[["topic", "word"]].itertuples():
        for word in words_of[cell]:
            if len(word) > MAX_WORD_CHARACTERS:
                raise UserError(f"{path}, line {line}: a word has at most {MAX_WORD_CHARACTERS} characters.")
            topics[topic].setdefault(match_key(word), word)
    vocabulary = len(set().union(*topics.values()))
    lists = [list(words.values()) for words in topics.values()]
    fingerprint = digest("\t".join([topic, *words.values()]) for topic, words in topics.items())
    condition = Condition(name, fingerprint=fingerprint, kind=TOPICS, origin=path.name)
    return Dimensions(condition, list(topics), lambda place: _dimension(lists[place], vocabulary))


def _dimension(words: Sequence[str], vocabulary: int) -> Dimension | None:
    """A word ranks low if the topic does not list it or, listing every word, has it in its lower half."""
    if len(words) < TOP_WORDS:
        return None
    high = set(map(match_key, words[: (vocabulary + 1) // 2] if len(words) == vocabulary else words))
    return Dimension(words[:TOP_WORDS], lambda word: match_key(word) not in high)
