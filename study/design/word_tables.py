"""Ranked words: a row for each word, a whole list in one cell, or a column for each rank.

Each text's lists (`design --lists`) are read here. Topics share these layouts, and have more of their own.
"""

import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from study.corpus.storage import CORPUS_COLUMNS
from study.design.list_cells import words_of_cells
from study.design.output_tables import ID_COLUMN, Column, OutputTable, read_output
from study.design.wordlists import LIST_COLUMNS, MAX_WORD_CHARACTERS
from study.errors import UserError, listed
from study.io.spreadsheet import is_rounded
from study.tables.numbers import is_number
from study.text.language import Language

MAX_WORDS = 100
# These match a column's key.
ABOUT_WORDS = re.compile("word|term|token|phrase|representation$|単語|キーワード")
_ONE_RANK = re.compile(r"|(?:top|key)?(?:word|term|rank|w|単語)?\W?\d+")
_SMALLEST_FIRST = re.compile(r".*dist(?:ance)?|[pq]\.?val(?:ue)?|yake.*|position|order|順位")


def read_word_lists(
    path: Path, language: Language | None = None, encoding: str | None = None
) -> tuple[pd.DataFrame, dict[str, str]]:
    """The lists, with ranks from 1 (the file's may start at 0), and how each condition was read."""
    table = read_output(path, language, encoding, ragged=True)
    if not (ids := table.find(ID_COLUMN)) or all(one.is_numeric for one in table.columns if one is not ids):
        raise UserError(
            f"{path} needs {ID_COLUMN} and a column of words (found: {listed(table.columns)}). See "
            "docs/recipes.md for BERTopic, KeyBERT, gensim and MALLET; a matrix of scores goes to --scores."
        )
    rows, layout = ranked_words(table, ids)
    rows = rows.assign(text_id=rows["key"], condition=rows.get("condition", path.name.partition(".")[0]))
    if "rank" not in rows and rows.duplicated([ID_COLUMN, "condition"]).any():
        raise UserError(f"{path} has no column rank. Add one, or put each whole list in one cell.")
    lists = rows.assign(rank=rows.get("rank", 1))[LIST_COLUMNS]

    def refuse(faulty: pd.Series, problem: str) -> None:
        if len(rows := lists[faulty.to_numpy()]):
            raise UserError(f"{path}, line {rows.index[0]} ({listed(rows.iloc[0])}): {problem}.")

    refuse(~((lists["rank"] % 1 == 0) & lists["rank"].between(0, 10**6)), "rank is not a whole number")
    lists["rank"] = lists["rank"].astype(int)
    rounded = lists[ID_COLUMN].isin(list(filter(is_rounded, lists[ID_COLUMN].unique())))
    refuse(
        rounded & lists.duplicated(LIST_COLUMNS[:3]),
        "a spreadsheet has rounded the long ids, so that texts share one. Use the file as it was written",
    )
    lists = lists.drop_duplicates()
    refuse(lists.duplicated(LIST_COLUMNS[:3]), "this list has another word at that rank")
    lists["rank"] += lists.groupby("condition")["rank"].transform("min").eq(0)
    lists, remarks = _one_word_a_row(lists, path)
    refuse(lists.duplicated([ID_COLUMN, "condition", "word"]), "this list has that word twice")
    place = lists.groupby([ID_COLUMN, "condition"])["rank"].rank().astype(int)
    refuse(lists["rank"] != place, "an earlier rank is missing or empty, or the condition is spelt two ways")
    refuse(lists["rank"] > MAX_WORDS, f"a list has at most {MAX_WORDS} words")
    readings = {name: "; ".join(filter(None, [table.form, layout, own])) for name, own in remarks.items()}
    return lists.sort_values(LIST_COLUMNS).reset_index(drop=True), readings


def ranked_words(table: OutputTable, key: Column) -> tuple[pd.DataFrame, str]:
    """`key`, `word` and, where the table has them, `condition` and `rank`. A cell may still hold a list."""
    condition = table.find("condition", "method", "model")
    owners = {"key": key} | ({"condition": condition} if condition else {})
    for column in owners.values():
        if (empty := column.texts.eq("")).any():
            raise UserError(f"{table.source}, line {empty.idxmax()}: {column} is empty.")
    rows = pd.DataFrame({role: column.texts for role, column in owners.items()})
    others = [one for one in table.columns if one not in (key, condition) and one.name not in CORPUS_COLUMNS]
    wordy = [one for one in others if not one.is_numeric and not one.is_index]
    ranks = wordy if are_numbered(wordy) else [one for one in wordy if _ONE_RANK.fullmatch(one.key)]
    if len(ranks) > 1:
        # Columns that were sorted by name have word10 before word2.
        ranks = sorted(ranks, key=lambda one: list(map(int, re.findall(r"\d+", one.name))))
        # Only lists further down may reach the last ranks.
        ranks += [one for one in others if one.place > ranks[-1].place and one.is_blank]
        spread = (rows.assign(word=column.texts, rank=rank) for rank, column in enumerate(ranks, 1))
        return pd.concat(spread).sort_index(kind="stable"), "a column for each rank"
    named = table.find("word", "words", "representation")
    likely = [named] if named else [one for one in wordy if ABOUT_WORDS.search(one.key)] or wordy
    if len(likely) != 1:
        raise UserError(
            f"{table.source} needs one column of words (found: {listed(likely) or 'none'}). "
            "Head the one that is meant with word."
        )
    lists = rows.groupby(list(rows), sort=False).ngroup()
    rows["word"], layout = likely[0].texts, f"words in {likely[0]}"
    if rank := table.find("rank"):
        return rows.assign(rank=rank.numbers), layout
    numeric = [one for one in others if one.is_numeric and one is not named and not one.is_index]
    if ordering := _ordering(table, lists[rows["word"] != ""], numeric):
        return rows.assign(rank=ordering[1]).dropna(), f"{layout}, ordered by {ordering[0]}"
    return rows, layout


def are_numbered(columns: Sequence[Column]) -> bool:
    """Headed alike but for a number, as word1 and word2 are."""
    names = [re.sub(r"\d+", "#", column.name) for column in columns if not column.is_index]
    return len(names) > 1 and len(set(names)) == 1 and names[0] != ""


def require_words(words: Sequence[str], source: object) -> None:
    """Judges must get words, and not the weights or the words' numbers in a vocabulary."""
    if too_long := [word for word in words if len(word) > MAX_WORD_CHARACTERS]:
        raise UserError(f"{source}: {listed(too_long, 1)}… is over {MAX_WORD_CHARACTERS} characters long.")
    numbers = list(filter(is_number, words))
    weighted = [word for word in words if re.search(r"\b0\.\d+\*", word)]  # as gensim prints them
    if weighted or 2 * len(numbers) > len(words):
        raise UserError(
            f"{source} gives numbers where words should be ({listed(weighted or numbers, 3)}). "
            "Put the words themselves in a column named word."
        )


def _ordering(table: OutputTable, lists: pd.Series, numeric: list[Column]) -> tuple[str, pd.Series] | None:
    """Which column of numbers orders each list and which way, and the ranks that it gives."""
    orders, weight = {}, table.find("weight", "score", "probability", "prob", "beta")
    for column in [weight] if weight in numeric else numeric:
        numbers = pd.Series(table.numbers(table.whole.loc[lists.index], [column])[:, 0], lists.index)
        by_list = numbers.groupby(lists)
        if by_list.nunique().max() > 1 and not column.key.endswith(("id", "index")):
            is_rank = column is not weight and (by_list.rank() - numbers).isin([0, 1]).all()
            is_rising = bool(
                _SMALLEST_FIRST.fullmatch(column.key) or (is_rank and by_list.diff().gt(0).any())
            )
            how = f"{column}, {'lowest' if is_rising else 'highest'} first"
            orders[how] = by_list.rank("first", is_rising, na_option="bottom")
    # Among several, only the one by which the file is sorted is surely meant.
    sorted_by = [how for how, order in orders.items() if order.eq(lists.groupby(lists).cumcount() + 1).all()]
    if len(orders) > 1 and not sorted_by:
        raise UserError(
            f"{table.source} has several columns that could order its words "
            f"({listed(how.rpartition(',')[0] for how in orders)}). Head one with weight or rank."
        )
    return next(((how, orders[how]) for how in sorted_by or orders), None)


def _one_word_a_row(lists: pd.DataFrame, path: Path) -> tuple[pd.DataFrame, dict[str, str]]:
    """Scores go, a list in one cell is spread over its ranks, and blank padding is dropped."""
    parts, readings = [], {}
    for name, own in lists.groupby("condition", sort=False):
        words, readings[name] = words_of_cells(own["word"].unique().tolist(), own["rank"].max() == 1)
        spread = own.assign(word=[words[cell] for cell in own["word"].tolist()], line=own.index)
        spread = spread.reset_index(drop=True).explode("word").dropna()
        if spread.empty:
            raise UserError(f"{path}: every word of the condition {name} is empty.")
        require_words(spread["word"].unique().tolist(), path)
        if own["rank"].max() > 1 and spread.index.has_duplicates:
            raise UserError(
                f"{path}, line {spread['line'][spread.index.duplicated()].iloc[0]}: the cell holds several "
                f"words, but {name} also has ranks above 1. Give one word a row, or one list a row."
            )
        spread["rank"] += spread.groupby(level=0).cumcount().to_numpy()
        parts.append(spread.set_index("line"))
    return pd.concat(parts).astype({"word": str}), readings
