"""Finding the header among a file's first rows, and lining the other rows up under it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

import pandas as pd
import pyarrow as pa

from study.errors import UserError
from study.tables.numbers import is_number
from study.tables.request import MAX_COLUMNS, Reading, TableRequest, check_shape, column_key, with_reading
from study.tables.typed import TEXT, row_table

Row = tuple[int, list[str]]
"""A row's line in the file, and its cells."""
Extras = dict[int, str]  # by line, what stands beyond the last column

TOP_ROWS = 40
_MOST_FULL_TITLES = 2


def known_names(cells: Sequence[str], keys: set[str]) -> int:
    words = (cell for cell in cells[:MAX_COLUMNS] if not cell.replace(".", "", 1).isdecimal())
    return len(set(map(column_key, words)) & keys)


def filled(rows: Iterable[Row]) -> Iterator[Row]:
    return (row for row in rows if any(map(str.strip, row[1])))


def header_position(top: Sequence[Row], keys: set[str]) -> int:
    """The first row with the most known names or, without any, the first that is no narrower than usual."""
    known = [known_names(cells, keys) for _, cells in top]
    widths = [sum(map(bool, cells)) for _, cells in top]
    if any(known):
        best = known.index(max(known))
        # Under several rows that are just as full, one known name is a short text and not a header.
        if known[best] > 1 or widths[best] == 1 or widths[:best].count(widths[best]) <= _MOST_FULL_TITLES:
            return best
    usual = Counter(widths).most_common(1)[0][0]
    # A header may leave the row names unheaded.
    least = max(min(2, usual), usual - 1)
    return next(position for position, width in enumerate(widths) if width >= least)


def to_table(
    rows: Iterator[Row], path: Path, request: TableRequest, form: str, extras: Extras | None = None
) -> pd.DataFrame:
    """The rows under their header.

    If columns go by number, a file that has no header gets the column names 1, 2, 3 and so on. A row
    with more cells than the header is an error, unless `extras` is there to take what does not fit.
    """
    keys, by_number = request.keys, request.by_number
    top = list(islice(filled(rows), TOP_ROWS))
    if not top:
        raise UserError(f"{path} is empty.")
    start = header_position(top, keys)
    if by_number and known_names(top[start][1], keys) < 2:
        start = 0
    if by_number and not _is_header(top[start:], keys):
        width = Counter(len(cells) for _, cells in top).most_common(1)[0][0]
        top, start = [(0, [str(number) for number in range(1, width + 1)]), *top], 0
    header = top[start][1]
    names = _column_names(header, path, keys)

    def columns(batch: list[list[str]]) -> Iterator[tuple[str, pa.Array]]:
        return zip(names, (pa.array(cells, TEXT) for cells in zip(*batch, strict=True)), strict=True)

    table = row_table(aligned(chain(top[start + 1 :], rows), header, path, extras), columns, path)
    table = table if len(table) else pd.DataFrame(columns=names, dtype=str)
    unnamed = (name for name, cell in zip(names, header, strict=True) if not cell.strip())
    reading = Reading(form, dropped=Counter({"above the header": start}), may_lack_header=True)
    return with_reading(table.drop(columns=[name for name in unnamed if table[name].eq("").all()]), reading)


def _is_header(top: Sequence[Row], keys: set[str]) -> bool:
    """It holds known names, or counts from 0 as pandas does, or has words above a column of numbers."""
    header, *body = (cells for _, cells in top)
    if known_names(header, keys) or header == list(map(str, range(len(header)))):
        return True
    numeric = [all(map(is_number, cells)) for cells in zip(*body, strict=False)]
    above_numbers = [name for name, is_numeric in zip(header, numeric, strict=False) if is_numeric]
    return any(above_numbers) and not any(map(is_number, header))


def _column_names(header: list[str], path: Path, keys: set[str]) -> list[str]:
    check_shape(path, 1, len(header))
    names: list[str] = []
    seen: set[str] = set()
    for number, cell in enumerate(header, 1):
        name, key = cell.strip(), column_key(cell)
        if key in seen and key in keys:
            raise UserError(f"{path} has two columns named {name}. Rename or remove one.")
        names.append(name if name and name not in names else f"{name or 'column'} {number}")
        seen.add(key)
    return names


def aligned(
    rows: Iterable[Row], header: list[str], path: Path, extras: Extras | None = None
) -> Iterator[Row]:
    width, header_keys = len(header), list(map(column_key, header))
    for line, cells in rows:
        if len(cells) != width:
            if any(map(str.strip, cells[width:])):
                if extras is None:
                    raise UserError(
                        f"{path}, line {line}: {len(cells)} cells under a header of {width}. "
                        "Put quotes around a cell that holds the separator."
                    )
                extras[line] = " ".join(cells[width:])
            cells = cells[:width] + [""] * (width - len(cells))
        # Blank rows are left out, and so is the header that files repeat when joined end to end.
        if width > 1 and cells[1] == header[1] and list(map(column_key, cells)) == header_keys:
            continue
        if cells[0].strip() or any(map(str.strip, cells)):
            yield line, cells
