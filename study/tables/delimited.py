"""Rows of a text file whose cells are separated by commas, tabs, semicolons or bars."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import pandas as pd

from study.errors import UserError, listed
from study.tables.header import TOP_ROWS, LongRow, Row, filled, header_position, known_names, to_table
from study.tables.request import MAX_CELL_CHARACTERS, Reading, TableRequest

EXTRA_CELLS = "extra cells"
_RARE = 0.05
_ONE_COLUMN = "\x1f"
_FORMATS = {_ONE_COLUMN: "CSV", "\t": "TSV", ";": "CSV with semicolons", ",": "CSV", "|": "CSV with bars"}
_QUOTED_CELL = re.compile(r'(?:^|[,;|])"')
_PIECE = re.compile(r"(?s:.{1,100000})[^\n]*\n?")

csv.field_size_limit(MAX_CELL_CHARACTERS)


def table(text: str, path: Path, request: TableRequest) -> tuple[pd.DataFrame, Reading]:
    separator = _separator(text, request.keys)
    long_rows: list[LongRow] | None = [] if request.posts else None
    found, above = to_table(_rows(text, path, separator), path, request, long_rows)
    reading = Reading(_FORMATS[separator], rows_above=above, may_lack_header=True)
    if not long_rows:
        return found, reading
    # Texts seldom hold a tab, but an unquoted comma may have cut one in two.
    lines = [row.line for row in long_rows]
    unquoted = (number for number, line in enumerate(_lines(text), 1) if not _QUOTED_CELL.search(line))
    if separator == "\t" or set(lines).isdisjoint(unquoted):
        extra = pd.Series([" ".join(row.extra) for row in long_rows], lines, dtype=str)
        found[EXTRA_CELLS] = extra.reindex(found.index, fill_value="")
        note = f'cells beyond the last column are kept as "{EXTRA_CELLS}": line {listed(lines, 3)}'
        return found, replace(reading, notes=(note,))
    if len(lines) > _RARE * len(found):
        raise long_rows[0].error(path)
    note = f"left out for an extra cell, which may be a text's second half: line {listed(lines, 3)}"
    return found.drop(index=lines, errors="ignore"), replace(reading, notes=(note,), uneven_rows=len(lines))


def rows(text: str, path: Path, keys: set[str]) -> Iterator[Row]:
    return _rows(text, path, _separator(text, keys))


def _separator(text: str, keys: set[str]) -> str:
    def merit(separator: str) -> tuple[float, ...]:
        top = _top(text, separator)
        known, steady, width = _fit(top, keys, separator)
        # Texts hold commas, and seldom a tab. Rows passed over as titles count against a separator.
        titles = header_position(top, keys) if top else 0
        return known, steady, -titles, separator == "\t" and width > 1, width

    return max(_FORMATS, key=merit)


def _rows(text: str, path: Path, separator: str) -> Iterator[Row]:
    quoted = separator not in ("\t", _ONE_COLUMN) or _uses_quoting(text, separator)
    try:
        yield from _parse(text, separator, quoted=quoted, strict=True)
    except csv.Error as error:
        problem = (
            f"a cell is longer than {MAX_CELL_CHARACTERS:,} characters, or a quote is never closed"
            if "field limit" in str(error)
            else 'a quote is out of place. Inside a quoted cell, write " as ""'
        )
        raise UserError(f"{path}, line {error.args[1]}: {problem}.") from error


def looks_like_table(text: str, request: TableRequest) -> bool:
    """Whether a file that may be one text per line is a table after all."""
    keys = request.keys
    for separator in _FORMATS:
        top = _top(text, separator)
        known, steady, width = _fit(top, keys, separator)
        # One known name further down may just be a very short text.
        named = known > 1 or (known == 1 and header_position(top, keys) == 0)
        if (named and steady > 0.5) or (request.by_number and width > 1 and steady > 0.9):
            return True
    lines = [line.strip() for line in islice(filter(str.strip, _lines(text)), TOP_ROWS)]
    return 2 * sum("\t" in line or '","' in line for line in lines) > len(lines)


def _parse(text: str, separator: str, *, quoted: bool = True, strict: bool = False) -> Iterator[Row]:
    reader = csv.reader(
        _lines(text),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        strict=strict,
        skipinitialspace=separator in ",;",
    )
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise csv.Error(str(error), line) from error


def _lines(text: str) -> Iterator[str]:
    """A piece at a time, since StringIO holds four bytes for each character."""
    return chain.from_iterable(io.StringIO(piece.group(), newline="") for piece in _PIECE.finditer(text))


def _top(text: str, separator: str) -> list[Row]:
    top: list[Row] = []
    # A fault is reported, with its line, when the whole file is read.
    with suppress(csv.Error):
        top.extend(islice(filled(_parse(text, separator)), TOP_ROWS))
    return top


def _fit(top: list[Row], keys: set[str], separator: str) -> tuple[int, float, int]:
    """How well a separator explains the first rows: known names, rows as wide as the header, width."""
    if not top:
        return 0, 0, 0
    header, *body = (cells for _, cells in top[header_position(top, keys) :])
    known = known_names(header, keys)
    if separator == "\t" and len(header) > 1:
        fitting = sum(len(cells) > 1 for cells in body)
    else:
        fitting = sum(len(cells) == len(header) for cells in body)
    steady = fitting / len(body) if body else 1
    # Read as one column, every row is as wide as the header, so that counts for less.
    return known, steady if known or len(header) > 1 else min(steady, 0.6), len(header)


def _uses_quoting(text: str, separator: str) -> bool:
    """Scripts often write tab-separated files with no quoting; a quote in them belongs to the text."""
    if '"' not in text:
        return True
    try:
        records = sum(1 for _ in filled(_parse(text, separator, strict=True)))
    except csv.Error:
        return False
    widths = [line.count(separator) for line in _lines(text) if line.strip()]
    every_line_is_a_row = len(set(widths)) == 1 and widths[0] > 0
    return records == len(widths) or not every_line_is_a_row
