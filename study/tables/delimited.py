"""Rows of a text file whose cells are separated by commas, tabs, semicolons or bars."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

import pandas as pd

from study.errors import UserError, listed
from study.tables.header import TOP_ROWS, Extras, Row, filled, header_position, known_names, to_table
from study.tables.request import MAX_CELL_CHARACTERS, TableRequest, reading_of

EXTRA_CELLS = "extra cells"
_RARE = 0.05
_ONE_COLUMN = "\x1f"
_FORMATS = {_ONE_COLUMN: "CSV", "\t": "TSV", ";": "CSV with semicolons", ",": "CSV", "|": "CSV with bars"}
_QUOTED_CELL = re.compile(r'(?:^|[,;|])"')
_PIECE = re.compile(r"(?s:.{1,100000})[^\n]*\n?")

csv.field_size_limit(MAX_CELL_CHARACTERS)


def table(text: str, path: Path, request: TableRequest) -> pd.DataFrame:
    separator, extras = _separator(text, request.keys), Extras()
    form = _FORMATS[separator]
    found = to_table(_rows(text, path, separator), path, request, form, extras if request.posts else None)
    if not extras:
        return found
    # Texts seldom hold a tab, but an unquoted comma may have cut one in two.
    unquoted = (number for number, line in enumerate(_lines(text), 1) if not _QUOTED_CELL.search(line))
    reading, lines = reading_of(found), listed(extras, 3)
    if separator == "\t" or extras.keys().isdisjoint(unquoted):
        reading.notes.append(f'cells beyond the last column are kept as "{EXTRA_CELLS}": line {lines}')
        return found.assign(**{EXTRA_CELLS: pd.Series(extras, dtype=str)}).fillna("")
    if len(extras) > _RARE * len(found):
        return to_table(_rows(text, path, separator), path, request, form)  # which refuses the first of them
    reading.notes.append(f"left out for an extra cell, which may be a text's second half: line {lines}")
    reading.dropped["too many cells"] = len(extras)
    return found.drop(index=list(extras), errors="ignore")


def rows(text: str, path: Path, keys: set[str]) -> Iterator[Row]:
    # A list of words in a cell has commas, and may have a known name between them.
    has_tabs = all(any(cells[1:]) and not cells[0].endswith(",") for _, cells in _top(text, "\t"))
    return _rows(text, path, "\t" if has_tabs else _separator(text, keys))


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
