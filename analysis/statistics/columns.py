"""Columns of a user's table, as typed or saved by a spreadsheet, turned into checked values."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np
import pandas as pd

from study.errors import UserError
from study.io.spreadsheet import unescape_formula
from study.text.folding import match_key

Value = TypeVar("Value")

_YES = {"1", "1.0", "1.00", "1,0", "1,00", "true", "yes", "y", "はい"}
_NO = {"0", "0.0", "0.00", "0,0", "0,00", "false", "no", "n", "いいえ"}


def name(cell: str) -> str:
    if not cell:
        raise ValueError(cell)
    return cell


def yes_or_no(cell: str) -> int:
    if (answer := match_key(cell)) not in _YES | _NO:
        raise ValueError(cell)
    return int(answer in _YES)


def parsed(
    column: pd.Series, parse: Callable[[str], Value], expected: str, origin: str
) -> tuple[np.ndarray, list[Value]]:
    """Each row's position among the distinct cells, and their values. `parse` refuses by ValueError."""
    codes, cells = pd.factorize(column, use_na_sentinel=False)
    values = []
    for code, cell in enumerate(cells.tolist()):
        text = "" if pd.isna(cell) else unescape_formula(str(cell).strip())
        try:
            values.append(parse(text))
        except ValueError as error:
            row, found = column.index[np.argmax(codes == code)], repr(text[:40]) if text else "empty"
            raise UserError(
                f"{origin}, row {row}: {column.name} is {found}; it must be {expected}."
            ) from error
    return codes, values


def numbers(
    column: pd.Series, parse: Callable[[str], float], expected: str, origin: str, kind: type
) -> np.ndarray:
    codes, values = parsed(column, parse, expected, origin)
    return np.array(values, dtype=kind)[codes]


def names(column: pd.Series, parse: Callable[[str], str], expected: str, origin: str) -> pd.Categorical:
    """Sorted categories, so that nothing computed from their codes depends on the order of the rows."""
    codes, values = parsed(column, parse, expected, origin)
    distinct = pd.Categorical(pd.array(values, dtype=str))
    return pd.Categorical.from_codes(distinct.codes[codes], dtype=distinct.dtype)


def used_codes(column: pd.Series) -> np.ndarray:
    """Each row's category as a number from 0, among those that occur."""
    every = column.cat.codes.to_numpy(np.int64)
    return (np.bincount(every) > 0).cumsum()[every] - 1


def combined(table: pd.DataFrame, columns: list[str]) -> np.ndarray:
    """A number from 0 for each distinct combination of these columns, in their sorted order."""
    return table.groupby(columns, observed=True).ngroup().to_numpy()
