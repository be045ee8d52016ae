"""Numbers as spreadsheets write them: with a decimal comma, grouped thousands or a percent sign."""

import re
from collections.abc import Iterable

from study.text.folding import fold_width

# By decimal mark: a number whose thousands are grouped with the other sign.
_GROUPED = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?%?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d+)?%?"),
}
_EITHER_WAY = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}%?")
_FRACTION = re.compile(r"[-+]?\d*([.,])\d+(e[-+]?\d+)?%?")


class UnclearComma(ValueError):
    """A number such as 1,250, in a file that does not show what its commas mean."""

    advice = "which may have a decimal comma or grouped thousands. Save the numbers in the form 1250.5"


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The point or comma that these cells use, or None if they show neither or both.

    >>> [decimal_mark(cells) for cells in (["1,250", "0,5"], ["1,250", "0.5"], ["1,250", "7"])]
    [',', '.', None]
    """
    marks = {_mark_of(_plain(cell)) for cell in set(cells)} - {None}
    return marks.pop() if len(marks) == 1 else None


def read_number(cell: str, mark: str | None) -> float:
    """Raises ValueError if it is none. `mark` is the file's decimal mark.

    >>> read_number("1,250", "."), read_number("1,250", ","), read_number("12,5%", None)
    (1250.0, 1.25, 0.125)
    """
    cell = _plain(cell)
    mark = _mark_of(cell) or mark
    if mark is None and "," in cell and _EITHER_WAY.fullmatch(cell):
        raise UnclearComma
    if mark and _GROUPED[mark].fullmatch(cell):
        cell = cell.replace("," if mark == "." else ".", "")
    cell = cell.replace(",", ".")
    return float(cell[:-1]) / 100 if cell.endswith("%") else float(cell)


def _mark_of(cell: str) -> str | None:
    if _EITHER_WAY.fullmatch(cell):
        return None
    if fraction := _FRACTION.fullmatch(cell):
        return fraction[1]
    return next((mark for mark, pattern in _GROUPED.items() if pattern.fullmatch(cell)), None)


def _plain(cell: str) -> str:
    return fold_width(cell).strip().lower().replace("−", "-")
