"""The one reader for users' tables: CSV, TSV, JSON, Parquet and workbooks, packed or not."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

import pandas as pd

from study.errors import UserError, listed
from study.io.terminal import without_garbage_collection
from study.tables.archives import archive_table, with_long_posts
from study.tables.formats import parse_table
from study.tables.networks import POSTS_IN_ARCHIVE
from study.tables.request import Reading, TableRequest, column_key, reading_of, with_reading
from study.tables.typed import frame_table
from study.tables.unpacking import Archive, open_source, read_bytes
from study.text.language import Language

__all__ = ["column_key", "reading_of"]


def read_table(
    path: str | PathLike[str],
    *,
    language: Language | None = None,
    encoding: str | None = None,
    wanted: Iterable[str] = (),
) -> pd.DataFrame:
    """Every cell as a string, "" when empty, indexed by its row's line in the file.

    `wanted` holds the column names that the caller knows; they mark the header among any title rows.
    """
    return read_requested(Path(path), TableRequest(language, encoding, tuple(wanted)))


@without_garbage_collection()
def read_requested(path: Path | pd.DataFrame, request: TableRequest) -> pd.DataFrame:
    if isinstance(path, pd.DataFrame):
        return with_reading(frame_table(path, request), Reading("given"))
    source = open_source(path)
    if isinstance(source, Archive):
        return archive_table(source, request)
    table = parse_table(source, path, request)
    beside = sorted(path.parent.glob("note-tweet*.js")) if POSTS_IN_ARCHIVE.search(path.name) else []
    return with_long_posts(table, {file: read_bytes(file) for file in beside})


def find_column(table: pd.DataFrame, names: Iterable[str]) -> str | None:
    """The column with the earliest of these names, whatever its case, width and spacing."""
    columns = {column_key(column): column for column in reversed(table.columns)}
    return next((columns[key] for key in map(column_key, names) if key in columns), None)


def chosen_column(table: pd.DataFrame, chosen: str) -> str | None:
    """By its name, by as much of a dotted name as tells it apart, or by its number from 1."""
    if column := chosen if chosen in table else find_column(table, [chosen]):
        return column
    if ends := [name for name in table if column_key(name).endswith(f".{column_key(chosen)}")]:
        return min(ends, key=lambda name: name.count("."))
    numbered = {str(number): name for number, name in enumerate(table, 1)}
    steps = chosen.split(".")
    endings = (".".join(steps[start:]) for start in range(len(steps)))
    return find_column(table, endings) or numbered.get(chosen)


def require_columns(table: pd.DataFrame, names: Iterable[str], path: Path) -> pd.DataFrame:
    """The table with these columns spelt as given."""
    found = {name: find_column(table, [name]) for name in names}
    if missing := [name for name, column in found.items() if column is None]:
        raise UserError(f"{path} has no column {listed(missing)} (found: {listed(table.columns)}).")
    return table.rename(columns={column: name for name, column in found.items()})
