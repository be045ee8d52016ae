"""What a caller asks of a table's file, and the account of how it was read."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from study.tables.header import column_key
from study.text.language import Language


@dataclass(frozen=True)
class Request:
    language: Language | None = None
    encoding: str | None = None
    wanted: tuple[str, ...] = ()  # names that mark the header among title rows, and the records in JSON
    text_names: tuple[str, ...] = ()  # for a file of posts: what their text may be called
    lines_as: str | None = None  # the column for a file, or a folder, of bare texts
    by_number: bool = False  # the user counts columns, so there may be no header

    @cached_property
    def keys(self) -> set[str]:
        return set(map(column_key, self.wanted))

    @property
    def posts(self) -> bool:
        return bool(self.text_names)


@dataclass(frozen=True)
class Reading:
    format: str
    encoding: str = ""
    notes: tuple[str, ...] = ()  # what was lost or passed over, in sentences
    rows_above: int = 0  # filled rows that were taken for titles
    uneven_rows: int = 0  # rows that were left out for having more cells than the header
    bare_lines: bool = False
    may_lack_header: bool = False

    def __str__(self) -> str:
        form = ", ".join(filter(None, [self.format, self.encoding]))
        return form + "".join(f" ({note})" for note in self.notes)


def with_reading(table: pd.DataFrame, reading: Reading) -> pd.DataFrame:
    table.attrs["reading"] = reading
    return table


def reading_of(table: pd.DataFrame) -> Reading:
    return table.attrs["reading"]


def describe_reading(table: pd.DataFrame) -> str:
    """For a table from `read_table`, such as "CSV, UTF-8"."""
    return str(reading_of(table))
