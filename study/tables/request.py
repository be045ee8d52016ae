"""What a caller asks of a table's file, how large the file may be, and the account of how it was read."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import pandas as pd

from study.errors import UserError
from study.text.folding import fold_width_and_case
from study.text.language import Language

# Each limit is checked before the memory is spent.
MAX_BYTES = 1 << 30
MAX_ROWS = 20_000_000
MAX_COLUMNS = 5_000
MAX_CELLS = 300_000_000
MAX_CELL_CHARACTERS = 1_000_000


def column_key(name: str) -> str:
    return re.sub(r"[\s_\-\ufeff\u200b\"]+", "", fold_width_and_case(name[:200]))


@dataclass(frozen=True)
class TableRequest:
    language: Language | None = None
    encoding: str | None = None
    wanted: tuple[str, ...] = ()  # names that mark the header among title rows, and the records in JSON
    # For a file of posts: what their text may be called. Bare texts get the first of these names.
    text_names: tuple[str, ...] = ()
    by_number: bool = False  # the user counts columns, so there may be no header

    @cached_property
    def keys(self) -> set[str]:
        return set(map(column_key, self.wanted))

    @property
    def posts(self) -> bool:
        return bool(self.text_names)


@dataclass
class Reading:
    """Each step of reading a file adds to it."""

    format: str
    encoding: str = ""
    notes: list[str] = field(default_factory=list)  # what was lost or passed over, in sentences
    dropped: Counter[str] = field(default_factory=Counter)  # rows, by reason
    bare_texts: bool = False  # from plain text, not from a table
    bare_lines: bool = False  # one on each line
    may_lack_header: bool = False

    def __str__(self) -> str:
        form = ", ".join(filter(None, [self.format, self.encoding]))
        return form + "".join(f" ({note})" for note in self.notes)


def with_reading(table: pd.DataFrame, reading: Reading) -> pd.DataFrame:
    table.attrs["reading"] = reading
    return table


def reading_of(table: pd.DataFrame) -> Reading:
    """How a table from `read_table` was read. It prints as "CSV, UTF-8", for example."""
    return table.attrs["reading"]


def check_size(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise UserError(f"{path} holds more than {MAX_BYTES >> 20:,} MB. Split it into several files.")


def check_shape(path: Path, rows: int, columns: int = 1) -> None:
    if columns > MAX_COLUMNS:
        raise UserError(f"{path} has {columns:,} columns; the limit is {MAX_COLUMNS:,}.")
    if rows > MAX_ROWS or rows * columns > MAX_CELLS:
        raise UserError(
            f"{path} has more than {MAX_ROWS:,} rows or {MAX_CELLS:,} cells. Split it into several files."
        )
