"""Writing tables that a spreadsheet shows as text and never runs."""

from __future__ import annotations

import re
from pathlib import Path
from typing import IO, TYPE_CHECKING

from study.io.files import replacing

if TYPE_CHECKING:
    import pandas as pd

# Apostrophes before such a cell count too, so that the escape can always be undone.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@＝＋－＠])")
_ROUNDED = re.compile(r"\d(?:[.,]\d+)?E\+\d+", re.IGNORECASE)


def is_rounded(cell: str) -> bool:
    """Whether this is what a spreadsheet makes of a long id, such as 1.29403E+18."""
    return _ROUNDED.fullmatch(cell.strip()) is not None


def escape_formula(cell: str) -> str:
    return "'" + cell if _FORMULA.match(cell) else cell


def unescape_formula(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def unescape_formulas(column: pd.Series) -> pd.Series:
    changes = {cell: unescape_formula(cell) for cell in column.unique() if cell.startswith("'")}
    return column.map(lambda cell: changes.get(cell, cell)) if changes else column


def write_csv(table: pd.DataFrame, target: Path | IO[str]) -> None:
    """A file gets a byte-order mark, without which Excel garbles Japanese; a stream gets none."""
    safe = table.rename(columns=lambda name: escape_formula(str(name)))
    for name in safe.select_dtypes(exclude=["number", "bool"]):
        texts = (cell for cell in safe[name].unique() if isinstance(cell, str))
        if changes := {cell: escape_formula(cell) for cell in texts if _FORMULA.match(cell)}:
            safe[name] = [changes.get(cell, cell) for cell in safe[name].tolist()]
    if isinstance(target, Path):
        with replacing(target) as draft:
            safe.to_csv(draft, index=False, encoding="utf-8-sig", lineterminator="\r\n")
    else:
        safe.to_csv(target, index=False, lineterminator="\n")
