"""Rows of a text file whose cells are separated by commas, tabs, semicolons or bars."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

from study.errors import UserError
from study.tables.header import TOP_ROWS, Row, filled, header_position, known_names

MAX_CELL_CHARACTERS = 1_000_000
_ONE_COLUMN = "\x1f"
_SEPARATORS = (_ONE_COLUMN, ",", "\t", ";", "|")
_PIECE = re.compile(r"(?s:.{1,100000})[^\n]*\n?")

csv.field_size_limit(MAX_CELL_CHARACTERS)


def rows(text: str, path: Path, keys: set[str]) -> Iterator[Row]:
    separator = max(_SEPARATORS, key=lambda separator: _fit(_top(text, separator), keys))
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


def opens_with_header(text: str, keys: set[str]) -> bool:
    """Whether a file that may be one text per line is a table after all."""
    for separator in _SEPARATORS:
        top = _top(text, separator)
        known, steady, width = _fit(top, keys)
        # One known name further down may just be a very short text.
        named = known > 1 or (known == 1 and header_position(top, keys) == 0)
        if (named and steady > 0.5) or (separator == "\t" and width > 1 and steady == 1):
            return True
    return False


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


def _fit(top: list[Row], keys: set[str]) -> tuple[int, float, int]:
    """How well a separator explains the first rows: known names, rows as wide as the header, width."""
    if not top:
        return 0, 0, 0
    header, *body = (cells for _, cells in top[header_position(top, keys) :])
    known = known_names(header, keys)
    steady = sum(len(cells) == len(header) for cells in body) / len(body) if body else 1
    # Any file looks steady as one column, so that alone proves little.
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
