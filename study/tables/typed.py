"""Typed columns, from Parquet, a DataFrame or JSON, as columns of text."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from study.errors import UserError
from study.tables.request import TableRequest, check_shape, check_size

TEXT = pa.large_string()
BATCH_ROWS = 4000


def parquet_table(data: bytes, path: Path, request: TableRequest) -> pd.DataFrame:
    try:
        groups = _batches_within_limits(data, path)
        table = _joined([(len(group), dict(_text_columns(group, request))) for group in groups])
    except (pa.ArrowException, OSError) as error:
        raise UserError(f"{path} is not a readable Parquet file ({error}).") from error
    pa.default_memory_pool().release_unused()
    if not len(table):
        raise UserError(f"{path} is empty.")
    return table


def frame_table(frame: pd.DataFrame, request: TableRequest) -> pd.DataFrame:
    """An index with a name is a column too."""
    frame = frame.reset_index([name for name in frame.index.names if name and name not in frame])
    columns = {}
    for name, cells in frame.rename(columns=str).items():
        if name in columns:
            raise UserError(f"The DataFrame has two columns named {name}. Rename or remove one.")
        try:
            columns[name] = pa.array(cells)
        except (pa.ArrowException, TypeError, OverflowError, UnicodeError):  # a mixture of types
            columns[name] = pa.array(map(json_cell, cells.astype(object).where(cells.notna(), None)), TEXT)
    return _joined([(len(frame), dict(_text_columns(pa.table(columns), request)))])


def row_table(
    rows: Iterator[tuple[int, Any]], columns_of: Callable[[list], Iterable[tuple[str, pa.Array]]], path: Path
) -> pd.DataFrame:
    """From rows with their lines, a batch at a time, since Python's strings take several times the memory."""
    lines, names, batches = list[int](), set(), list[tuple[int, dict[str, pa.Array]]]()
    while batch := list(islice(rows, BATCH_ROWS)):
        lines += [line for line, _ in batch]
        batches.append((len(batch), columns := {}))
        for name, cells in columns_of([row for _, row in batch]):
            names.add(name)
            check_shape(path, len(lines), len(names))
            columns[name] = cells
    # Where rows share a line, their place in the file tells them apart.
    return _joined(batches).set_axis(lines) if pd.Index(lines).is_unique else _joined(batches)


def _batches_within_limits(data: bytes, path: Path) -> Iterator[pa.Table]:
    """Parquet stores a repeated string once, so the size is checked before strings are expanded."""
    metadata = pq.read_metadata(pa.BufferReader(data))
    check_shape(path, metadata.num_rows, metadata.num_columns)
    groups = [metadata.row_group(number) for number in range(metadata.num_row_groups)]
    chunks = [group.column(number) for group in groups for number in range(group.num_columns)]
    check_size(path, sum(max(chunk.total_uncompressed_size, 4 * chunk.num_values) for chunk in chunks))
    shared = {chunk.path_in_schema for chunk in chunks if chunk.has_dictionary_page}
    file = pq.ParquetFile(pa.BufferReader(data), read_dictionary=list(shared))
    size = 0
    for number in range(len(groups)):
        # Whole, since every smaller batch would carry a copy of the strings of all before it.
        group = file.read_row_group(number, use_threads=False)
        size += sum(_expanded_size(chunk) for column in group.columns for chunk in column.chunks)
        check_size(path, size)
        yield group


def _expanded_size(column: pa.Array) -> int:
    if pa.types.is_struct(column.type):
        return sum(map(_expanded_size, column.flatten()))
    if pa.types.is_nested(column.type):
        return _expanded_size(column.values)
    if pa.types.is_dictionary(column.type):
        return pc.sum(pc.binary_length(column.dictionary).take(column.indices)).as_py() or 0
    return column.nbytes


def _class_names(schema: pa.Schema) -> dict[str, list[str]]:
    """A Hugging Face data set stores its labels as numbers, and their names beside the table."""
    with suppress(ValueError, KeyError, TypeError, AttributeError):
        features = json.loads(schema.metadata[b"huggingface"])["info"]["features"]
        return {
            column: list(map(str, about["names"])) for column, about in features.items() if "names" in about
        }
    return {}


def _text_columns(flat: pa.Table, request: TableRequest) -> Iterator[tuple[str, pa.Array]]:
    class_names = _class_names(flat.schema)
    while any(map(pa.types.is_struct, flat.schema.types)):
        flat = flat.flatten()
    for name, chunks in zip(flat.column_names, flat.columns, strict=True):
        column = chunks.combine_chunks()
        if name.startswith("__index_level_"):
            continue
        if name in class_names:
            names = dict(enumerate(class_names[name]))
            yield name, pa.array(map(names.get, column.to_pylist()), TEXT)
        elif pa.types.is_nested(column.type) and not request.posts:
            yield name, pa.array(map(json_cell, column.to_pylist()), TEXT)
        else:
            # Pictures, maps and lists of objects have no form as text.
            with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError, pa.ArrowTypeError):
                yield name, joined_lists(column) if pa.types.is_nested(column.type) else column.cast(TEXT)


def json_cell(value: object) -> str:
    if value is None:
        return ""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    # A tweet cut off in the middle of an emoji ends in half a surrogate pair.
    return text.encode(errors="ignore").decode()


def joined_lists(lists: pa.Array) -> pa.Array:
    """A post's list of tags, or of tokens, as words with spaces between."""
    return pc.binary_join(lists.cast(pa.large_list(TEXT)), pa.scalar(" ", TEXT))


def _joined(batches: list[tuple[int, dict[str, pa.Array]]]) -> pd.DataFrame:
    """One table from batches, each a number of rows and the columns that it has."""
    names = dict.fromkeys(name for _, columns in batches for name in columns)
    table = {}
    for name in names:
        chunks = [columns[name] if name in columns else pa.nulls(rows, TEXT) for rows, columns in batches]
        table[name] = pd.array(pa.chunked_array(map(_without_nul, chunks), TEXT).fill_null(""), dtype="str")
    return pd.DataFrame(table, index=range(1, sum(rows for rows, _ in batches) + 1), copy=False)


def _without_nul(cells: pa.Array) -> pa.Array:
    # Looking through the bytes is many times faster than replacing in each cell.
    characters = cells.buffers()[-1]
    return pc.replace_substring(cells, "\0", "") if characters and b"\0" in bytes(characters) else cells
