"""The posts in a user's file: each one's full text as its readers saw it, and what else the file says."""

import re
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from study.corpus.cleaning import all_as_displayed
from study.corpus.columns import Columns, read_text_table, role_column, text_column
from study.errors import UserError
from study.tables import find_column
from study.tables.request import MAX_CELL_CHARACTERS, Reading, reading_of
from study.text.language import Language

# Where a record holds a fuller text than its own, the fullest first.
_FULLER_TEXTS = (
    *("retweeted_status.extended_tweet.full_text", "retweeted_status.full_text", "retweeted_status.text"),
    *("note_tweet.text", "extended_tweet.full_text", "full_text", "reblog.content"),
)
_FASTTEXT_LINE = r"^__label__(\S+?)(?: ,)?\s+(.*)$"
_CODE = r'"?(?:-?\d+|pos(?:itive)?|neg(?:ative)?|neutral)"?'
_ROW_OF_CELLS = re.compile(rf"^{_CODE}[,;|](?!\d{{3}}\b(?![,;|]))\S|\D[,;|]{_CODE}$", re.IGNORECASE)
_SAMPLE = 200


@dataclass(frozen=True)
class Posts:
    table: pd.DataFrame  # the file's columns
    column: str  # of the text
    texts: pd.Series
    fuller_columns: list[str]  # those that some texts were taken from instead
    reading: Reading

    def ids(self, column: str | None) -> pd.Series:
        numbers = pd.Series(range(1, len(self.table) + 1), self.table.index).astype(str)
        ids = numbers if column is None else self.table[column].str.strip()
        return ids.where(ids != "", "row-" + numbers)

    def id_column(self, path: Path, chosen: str | None = None) -> str | None:
        if column := role_column(self.table, path, "id", chosen, self.column):
            return column
        # Bluesky calls it uri.
        uris = (name for name in self.table if name.rpartition(".")[2] == "uri" and name.count(".") < 2)
        return next((name for name in uris if self.table[name].str.startswith("at://").all()), None)

    def private(self) -> pd.Series:
        """Mastodon's exports also hold direct messages, and posts for followers only."""
        prefix = self.column[: self.column.rfind(".") + 1]
        if {f"{prefix}content", f"{prefix}visibility"} <= set(self.table):
            return self.table[f"{prefix}visibility"].isin(["direct", "private"])
        if {"object.content", "object.to"} <= set(self.table):
            audience = self.table["object.to"] + " " + self.table.get("object.cc", "")
            return ~audience.str.contains(r"\bPublic\b")
        return pd.Series(False, self.table.index)


def source_name(source: Path | pd.DataFrame) -> Path:
    """What messages call it."""
    return source if isinstance(source, Path) else Path("the DataFrame")


def read_posts(
    source: Path | pd.DataFrame, language: Language | None, encoding: str | None, chosen: Columns
) -> Posts:
    path = source_name(source)
    table = read_text_table(source, language, encoding, chosen)
    reading = reading_of(table)
    table.attrs.clear()  # pandas would copy it at every step
    column = text_column(table, path, chosen.text, reading)
    if reading.bare_lines:
        table = _with_fasttext_labels(table, column)
    texts, fuller = (table[column], []) if chosen.text else _fullest(table, column)
    _refuse_other_data(texts, path, column, reading)
    texts = all_as_displayed(texts.str.replace(r"\r\n?", "\n", regex=True))
    return Posts(table, column, texts, fuller, reading)


def sample_of(texts: pd.Series, size: int) -> list[str]:
    """Spread evenly over the file."""
    filled = texts[texts != ""]
    return filled.iloc[:: -(-len(filled) // size) or 1].tolist()


def _with_fasttext_labels(table: pd.DataFrame, column: str) -> pd.DataFrame:
    if table.empty or not table[column].str.startswith("__label__").all():
        return table
    parts = table[column].str.extract(_FASTTEXT_LINE).fillna("")
    return table.assign(**{"label": parts[0], column: parts[1]})


def _fullest(table: pd.DataFrame, column: str) -> tuple[pd.Series, list[str]]:
    prefix = column[: column.rfind(".") + 1]
    texts, used = table[column], []
    for name in reversed(_FULLER_TEXTS):
        if (found := find_column(table, [prefix + name])) and found != column:
            texts = table[found].where(table[found] != "", texts)
            used.append(found)
    return texts, used


def _refuse_other_data(texts: pd.Series, path: Path, column: str, reading: Reading) -> None:
    if (too_long := texts.str.len() > MAX_CELL_CHARACTERS).any():
        raise UserError(
            f"{path}, line {too_long.idxmax()}: a text is longer than {MAX_CELL_CHARACTERS:,} characters."
        )
    sample = sample_of(texts, _SAMPLE)
    if 2 * sum(map(_is_json_object, sample)) > len(sample):
        raise UserError(
            f"{path}: the column {column} holds JSON objects, not texts. Pass another --text-column, or save "
            "the objects as a .jsonl file and name the field, as in --text-column data.text."
        )
    if reading.bare_lines and sum(bool(_ROW_OF_CELLS.search(text)) for text in sample) > max(
        1, 0.9 * len(sample)
    ):
        raise UserError(
            f"{path} looks like a table without a header, not like one text per line: {sample[0][:80]}\n"
            "Pass the columns by number, as in --text-column 3 --label-column 2."
        )


def _is_json_object(text: str) -> bool:
    # Also as Python prints them, and also when cut short.
    return re.match(r"""\s*(?:\[\s*)?\{\s*(["'])[^"'\n]+\1\s*:""", text) is not None
