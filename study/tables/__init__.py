"""The one reader for users' tables: CSV, TSV, JSON, Parquet and workbooks, packed or not."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

import pandas as pd

from study.errors import UserError, listed
from study.tables.bundles import LONG_POSTS_IN_ARCHIVE, bundle_table, with_long_posts
from study.tables.formats import parse_table
from study.tables.networks import POSTS_IN_ARCHIVE
from study.tables.request import Reading, Request, column_key, describe_reading, with_reading
from study.tables.typed import frame_table
from study.tables.unpacking import Bundle, open_source, read_bytes
from study.text.language import Language

__all__ = ["column_key", "describe_reading", "find_column", "read_requested", "read_table", "require_columns"]


def read_table(
    path: str | PathLike[str],
    *,
    language: Language | None = None,
    encoding: str | None = None,
    wanted: Iterable[str] = (),
    lines_as: str | None = None,
) -> pd.DataFrame:
    """Every cell as a string, "" when empty, indexed by its row's line in the file.

    `wanted` holds the column names that the caller knows; they mark the header among any title rows.
    With `lines_as`, a plain text file without such a header gives one row per line, in that column.
    """
    return read_requested(Path(path), Request(language, encoding, tuple(wanted), lines_as=lines_as))


def read_requested(path: Path | pd.DataFrame, request: Request) -> pd.DataFrame:
    if isinstance(path, pd.DataFrame):
        return with_reading(frame_table(path, request), Reading("given"))
    source = open_source(path)
    if isinstance(source, Bundle):
        return bundle_table(source, path, request)
    table = parse_table(source, path, request)
    beside = sorted(path.parent.glob("*.js")) if POSTS_IN_ARCHIVE.search(path.name) else []
    return with_long_posts(
        table, {file: read_bytes(file) for file in beside if LONG_POSTS_IN_ARCHIVE.search(file.name)}
    )


def find_column(table: pd.DataFrame, names: Iterable[str]) -> str | None:
    """The column with the earliest of these names, whatever its case, width and spacing."""
    columns = {column_key(column): column for column in reversed(table.columns)}
    return next((columns[key] for key in map(column_key, names) if key in columns), None)


def require_columns(table: pd.DataFrame, names: Iterable[str], path: Path) -> pd.DataFrame:
    """The table with these columns spelt as given."""
    found = {name: find_column(table, [name]) for name in names}
    if missing := [name for name, column in found.items() if column is None]:
        raise UserError(f"{path} has no column {listed(missing)} (found: {listed(table.columns)}).")
    return table.rename(columns={column: name for name, column in found.items()})
