"""Reading a user's word lists (`text_id,condition,rank,word`), as topic and keyword tools print them."""

import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from study.design.list_cells import words_of_cells
from study.design.wordlists import LIST_COLUMNS, MAX_WORD_CHARACTERS
from study.errors import UserError, listed
from study.io.spreadsheet import is_rounded, unescape_formulas
from study.tables import describe_reading, find_column, read_table
from study.text.language import Language

MAX_WORDS = 100
_RANK = re.compile(r"^(\d{1,6})(?:[.,]0+)?$", re.ASCII)
_NAMES = {"text_id": ["text_id"], "condition": ["condition"], "rank": ["rank"], "word": ["word", "words"]}


def read_word_lists(
    path: Path, language: Language | None = None, encoding: str | None = None
) -> tuple[pd.DataFrame, dict[str, str]]:
    """The lists, with ranks from 1 (the file's may start at 0), and how each condition's cells were read."""
    table = read_table(path, language=language, encoding=encoding, wanted=LIST_COLUMNS)
    lists = _columns(table, path)
    if lists.empty:
        raise UserError(f"{path} has a header but no rows.")
    lists = lists.apply(lambda column: unescape_formulas(column).str.strip())

    def refuse(faulty: pd.Series | Sequence[bool], problem: str) -> None:
        if len(rows := lists[faulty]):
            raise UserError(f"{path}, line {rows.index[0]} ({listed(rows.iloc[0])}): {problem}.")

    for column in ("text_id", "condition", "rank"):
        refuse(lists[column].eq(""), f"{column} is empty")
    rounded = lists["text_id"].isin(list(filter(is_rounded, lists["text_id"].unique())))
    refuse(
        rounded & lists.duplicated(["text_id", "condition", "rank"]),
        "a spreadsheet has rounded the long ids, so that texts share one. Use the file as it was written",
    )
    ranks = lists["rank"].str.normalize("NFKC").str.extract(_RANK)[0]
    refuse(ranks.isna(), "rank is not a whole number")
    lists["rank"] = ranks.astype(int)
    lists = lists.drop_duplicates()
    refuse(lists.duplicated(["text_id", "condition", "rank"]), "this list has another word at that rank")
    lists["rank"] += lists.groupby("condition")["rank"].transform("min").eq(0)

    lists, remarks = _one_word_a_row(lists, path)
    refuse(
        lists["word"].str.len() > MAX_WORD_CHARACTERS, f"a word has at most {MAX_WORD_CHARACTERS} characters"
    )
    refuse(lists.duplicated(["text_id", "condition", "word"]), "this list has that word twice")
    place = lists.groupby(["text_id", "condition"])["rank"].rank().astype(int)
    refuse(lists["rank"] != place, "an earlier rank is missing or empty, or the condition is spelt two ways")
    refuse(lists["rank"] > MAX_WORDS, f"a list has at most {MAX_WORDS} words")
    form = describe_reading(table)
    readings = {name: f"{form}; {remark}" if remark else form for name, remark in remarks.items()}
    return lists.sort_values(LIST_COLUMNS).reset_index(drop=True), readings


def _columns(table: pd.DataFrame, path: Path) -> pd.DataFrame:
    found = {name: find_column(table, spellings) for name, spellings in _NAMES.items()}
    if missing := [name for name, column in found.items() if column is None and name != "rank"]:
        raise UserError(
            f"{path} has no column {listed(missing)} (found: {listed(table.columns)}). --lists takes "
            "text_id,condition,rank,word. The recipes in docs/recipes.md turn the output of BERTopic, "
            "KeyBERT, gensim and MALLET into that; a matrix of scores goes to --scores."
        )
    lists = pd.DataFrame({name: table[column] if column else "1" for name, column in found.items()})
    if found["rank"] is None and lists.duplicated(["text_id", "condition"]).any():
        raise UserError(f"{path} has no column rank. Add one, or put each whole list in one cell.")
    return lists


def _one_word_a_row(lists: pd.DataFrame, path: Path) -> tuple[pd.DataFrame, dict[str, str]]:
    """Scores go, a list in one cell is spread over its ranks, and blank padding is dropped."""
    parts, readings = [], {}
    for name, own in lists.groupby("condition", sort=False):
        words, readings[name] = words_of_cells(own["word"].unique().tolist(), own["rank"].max() == 1)
        spread = own.assign(word=[words[cell] for cell in own["word"].tolist()]).explode("word")
        spread = spread[spread["word"].notna()]
        if spread.empty:
            raise UserError(f"{path}: every word of the condition {name} is empty.")
        if own["rank"].max() > 1 and spread.index.has_duplicates:
            line = spread.index[spread.index.duplicated()][0]
            raise UserError(
                f"{path}, line {line}: the cell holds several words, but {name} also has ranks above 1. "
                "Give either one word a row, or each whole list in one row."
            )
        parts.append(spread.assign(rank=spread["rank"] + spread.groupby(level=0).cumcount().to_numpy()))
    return pd.concat(parts).astype({"word": str}), readings
