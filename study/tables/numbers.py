"""Numbers as spreadsheets write them.

>>> read_number("1,250", "."), read_number("1,250", ","), read_number("12,5%", None)
(1250.0, 1.25, 0.125)
"""

import math
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache

from study.text.folding import match_key

_IN_WORDS = dict.fromkeys(["", "na", "n/a", "#n/a", "null", "none"], math.nan) | {"true": 1.0, "false": 0.0}
# By decimal mark: a number whose thousands are grouped with the other sign.
_GROUPED = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?%?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d+)?%?"),
}
_EITHER_WAY = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}%?")
_FRACTION = re.compile(r"[-+]?\d*([.,])\d+(e[-+]?\d+)?%?")


class UnclearNumber(ValueError):
    """Such as 1,250 in a file that shows no decimal mark."""


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The point or comma that these cells use, or None if they show neither or both."""
    # Only a number's shape matters, and most cells share theirs.
    shapes = set("\0".join(cells).translate(str.maketrans("23456789", "1" * 8)).split("\0"))
    marks = {_mark_of(match_key(shape)) for shape in shapes} - {None}
    return marks.pop() if len(marks) == 1 else None


def is_number(cell: str) -> bool:
    if cell.replace(".", "", 1).isdecimal():  # the usual case, for speed
        return True
    with suppress(ValueError):
        read_number(cell, ".")
        return bool(cell.strip())
    return False


@lru_cache(maxsize=4096)
def read_number(cell: str, mark: str | None) -> float:
    """Raises ValueError if it is none. `mark` is the file's decimal mark."""
    cell = match_key(cell).replace("−", "-")
    if cell in _IN_WORDS:
        return _IN_WORDS[cell]
    mark = _mark_of(cell) or mark
    if mark is None and "," in cell and _EITHER_WAY.fullmatch(cell):
        raise UnclearNumber("may have a decimal comma or grouped thousands. Save numbers in the form 1250.5")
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
