"""Another tool's output as a table, with its numbers read as spreadsheets write them.

Scores, lists and topics all start here. score_files.py and word_tables.py then find the layout by its shape.
"""

import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pandas as pd

from study.errors import UserError, plural
from study.io.spreadsheet import unescape_formula
from study.tables import column_key, delimited, jsonrecords, read_table, reading_of
from study.tables.decoding import decode
from study.tables.formats import WORKBOOK_SIGNATURES, workbook_rows
from study.tables.header import TOP_ROWS, Row, aligned, filled, known_names
from study.tables.request import check_shape
from study.tables.unpacking import read_bytes
from study.text.folding import match_key
from study.text.language import Language

ID_COLUMN = "text_id"
CELLS_PER_BLOCK = 2_000_000
WIDEST_LONG_TABLE = 10
_KNOWN = (ID_COLUMN, "condition", "topic", "rank", "word", "words", "term", "weight")
_IN_WORDS = dict.fromkeys(["", "na", "n/a", "#n/a", "null", "none"], np.nan) | {"true": 1.0, "false": 0.0}
_ROW_NUMBERS = re.compile(r"|unnamed:? ?\d+|\.\.\.\d+|index|__index_level_\d+__")
# By decimal mark: a number whose thousands are grouped with the other sign.
_GROUPED = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?%?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d+)?%?"),
}
_EITHER_WAY = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}%?")
_FRACTION = re.compile(r"[-+]?\d*([.,])\d+(e[-+]?\d+)?%?")
_UNCLEAR = "which may have a decimal comma or grouped thousands. Save the numbers in the form 1250.5"


@dataclass
class OutputTable:
    """It comes in blocks of rows, so that a large sparse matrix is never whole in dense form.

    A block's index holds the file's lines. Columns go by their place, since two may share a name.
    """

    source: str  # the file, or what Python passed
    form: str  # such as "CSV, UTF-8"
    names: list[str]  # all empty if the file has no header
    first: pd.DataFrame
    rest: Iterable[pd.DataFrame] = ()

    def whole(self) -> pd.DataFrame:
        return pd.concat([self.first, *self.rest]).set_axis(range(len(self.names)), axis=1)

    def find(self, *names: str) -> int | None:
        """The column with the earliest of these names."""
        return next((self.keys.index(key) for key in map(column_key, names) if key in self.keys), None)

    @cached_property
    def keys(self) -> list[str]:
        return list(map(column_key, self.names))

    def is_index(self, place: int) -> bool:
        """Whether it is headed as pandas and R head their row names."""
        return any(self.names) and _ROW_NUMBERS.fullmatch(match_key(self.names[place])) is not None

    @cached_property
    def numeric(self) -> list[bool]:
        """By column, whether most of its first cells are numbers. A rare word's may all be blank."""
        return [
            2 * sum(map(is_number, cells)) >= len(cells) if cells is not None else True
            for cells in self._first_cells
        ]

    def is_blank(self, place: int) -> bool:
        return self._first_cells[place] == []

    def has_fractions(self, place: int) -> bool:
        """Among its numbers. A column of numbered topics may have a named one too."""
        rows = self.first
        if self._first_cells[place] is not None:
            rows = rows.loc[rows.iloc[:, place].map(cell_text).map(is_number).to_numpy(bool)]
        return self.numeric[place] and bool((np.nan_to_num(self.numbers(rows, [place])) % 1).any())

    def numbers(self, block: pd.DataFrame, places: list[int]) -> np.ndarray:
        """These columns of a block, with NaN for an empty cell."""
        is_run = places[-1] - places[0] == len(places) - 1  # which a slice takes without a copy
        part = block.iloc[:, places[0] : places[-1] + 1] if is_run else block.iloc[:, places]
        if all(self._first_cells[place] is None for place in places):
            if not any(isinstance(kind, pd.SparseDtype) for kind in part.dtypes):
                return part.to_numpy(float, na_value=np.nan)
            # One at a time, or a sparse column's gaps may become NaN.
            return np.column_stack([own.array.to_numpy(float, na_value=np.nan) for _, own in part.items()])
        cells = part.to_numpy(object)
        if self._decimal_mark != ",":  # beside decimal commas, a point may group thousands
            with suppress(ValueError, TypeError):
                return np.fromiter(map(float, cells.ravel().tolist()), float).reshape(cells.shape)
        codes, distinct = pd.factorize(cells.ravel())
        numbers = np.full(len(distinct) + 1, np.nan)
        for code, cell in enumerate(map(str, distinct)):
            try:
                numbers[code] = read_number(cell, self._decimal_mark)
            except ValueError as error:
                row, column = divmod(int(np.argmax(codes == code)), len(places))
                raise UserError(
                    f"{self.source}, line {block.index[row]}: the column {self.names[places[column]][:40]} "
                    f'holds "{cell[:40]}", {_UNCLEAR if _UNCLEAR in error.args else "which is not a number"}.'
                ) from None
        return numbers[codes].reshape(cells.shape)

    @cached_property
    def _first_cells(self) -> list[list[str] | None]:
        """The filled ones. None for a column that is stored as numbers."""
        typed = list(map(pd.api.types.is_numeric_dtype, self.first.dtypes))
        top = iter(self.first.iloc[:, np.flatnonzero(np.logical_not(typed))].head(TOP_ROWS).to_numpy().T)
        return [None if is_typed else list(filter(None, map(cell_text, next(top)))) for is_typed in typed]

    @cached_property
    def _decimal_mark(self) -> str | None:
        """The point or comma that the first rows use, or None if they show neither or both."""
        # Only a number's shape matters, and most cells share theirs.
        cells = "\0".join(cell for cells in self._first_cells for cell in cells or ())
        shapes = set(cells.translate(str.maketrans("23456789", "1" * 8)).split("\0"))
        marks = {_mark_of(match_key(shape)) for shape in shapes} - {None}
        return marks.pop() if len(marks) == 1 else None


def read_output(
    given: Path | pd.DataFrame, language: Language | None, encoding: str | None, *, ragged: bool = False
) -> OutputTable:
    """With `ragged`, a row may be short. Otherwise that shows a file which was cut off."""
    if isinstance(given, pd.DataFrame):
        return _typed_table("the DataFrame", "a DataFrame", iter([given]))
    data, keys = read_bytes(given), set(map(column_key, _KNOWN))
    if data.startswith(b"PAR1"):
        return _typed_table(str(given), "Parquet", _parquet_blocks(data, given))
    if data.startswith(WORKBOOK_SIGNATURES):
        return _table_of_rows(given, "a workbook", workbook_rows(data, given, keys), keys, ragged)
    text, name, notes = decode(data, given, language, encoding)
    if jsonrecords.opens_like(text):
        table = read_table(given, language=language, encoding=encoding, wanted=_KNOWN)
        return OutputTable(str(given), str(reading_of(table)), list(table), table)
    rows = delimited.rows(text, given, keys)
    return _table_of_rows(given, ", ".join(["CSV", name, *notes]), rows, keys, ragged)


def _table_of_rows(path: Path, form: str, rows: Iterator[Row], keys: set[str], ragged: bool) -> OutputTable:
    rows = filled(rows)
    if not (top := list(islice(rows, TOP_ROWS))):
        raise UserError(f"{path} is empty.")
    widths = [sum(map(bool, cells)) for _, cells in top]
    # Titles are narrower than the table. One known name proves nothing, since a topic may hold that word.
    least = max(min(2, max(widths)), Counter(widths).most_common(1)[0][0] - 1)
    named = (at for at, (_, cells) in enumerate(top) if known_names(cells, keys) > 1 or ID_COLUMN in cells)
    start = next(chain(named, (at for at, width in enumerate(widths) if width >= least)))
    header, below = top[start][1], top[start + 1 :]
    if _is_data(header, below):
        header, below = [""] * max(len(cells) for _, cells in top), top[start:]  # as MALLET writes

    def whole_rows() -> Iterator[Row]:
        for line, cells in chain(below, rows):
            if len(cells) < len(header) and not ragged:
                raise UserError(
                    f"{path}, line {line}: {plural(len(cells), 'cell')} under a header of {len(header):,}."
                )
            yield line, cells

    def blocks(body: Iterator[Row]) -> Iterator[pd.DataFrame]:
        # A narrow table may be in long form, which only many rows show. A wide one is faster in small blocks.
        cells = CELLS_PER_BLOCK if len(header) <= WIDEST_LONG_TABLE else CELLS_PER_BLOCK // 40
        while block := dict(islice(body, max(TOP_ROWS, cells // len(header)))):
            yield pd.DataFrame(np.array(list(block.values()), object), list(block), dtype=object, copy=False)

    body = blocks(aligned(whole_rows(), header, path))
    if (first := next(body, None)) is None:
        raise UserError(f"{path} has a header but no rows.")
    return OutputTable(str(path), form, [unescape_formula(cell.strip()) for cell in header], first, body)


def _is_data(first: list[str], below: list[Row]) -> bool:
    """Whether a first row is numbered like those below it, and mostly has numbers where the next one has."""
    if column_key(ID_COLUMN) in map(column_key, first):  # as after the numbered columns of a DataFrame
        return False
    is_numbered = is_number(first[0]) and 2 * sum(is_number(cells[0]) for _, cells in below) >= len(below)
    pairs = zip(first, below[0][1] if below else first, strict=False)
    above_numbers = [is_number(cell) for cell, under in pairs if is_number(under)]
    return is_numbered and 2 * sum(above_numbers) > len(above_numbers)


def _parquet_blocks(data: bytes, path: Path) -> Iterator[pd.DataFrame]:
    import pyarrow as pa
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(io.BytesIO(data))
        check_shape(path, file.metadata.num_rows)
        for batch in file.iter_batches(
            1 + 10 * CELLS_PER_BLOCK // max(1, len(file.schema)), use_threads=False
        ):
            yield batch.to_pandas(use_threads=False)
    except (pa.ArrowException, OSError) as error:
        raise UserError(f"{path} is not a whole Parquet file ({error}).") from error


def _typed_table(source: str, form: str, blocks: Iterator[pd.DataFrame]) -> OutputTable:
    def with_index(block: pd.DataFrame) -> pd.DataFrame:
        """An index is a column if it has a name. Strings without one are taken for ids."""
        names = [name or ID_COLUMN for name in block.index.names]
        is_column = any(block.index.names) or block.index.inferred_type == "string"
        return block.reset_index(names=names) if is_column and set(names).isdisjoint(block) else block

    blocks = map(with_index, blocks)
    if (first := next(blocks, None)) is None or first.empty:
        raise UserError(f"{source} is empty.")
    # Columns in several levels have tuples for names.
    names = [" ".join(map(str, name)).strip() if isinstance(name, tuple) else str(name) for name in first]
    return OutputTable(source, form, names, first, blocks)


def cell_text(cell: object) -> str:
    if isinstance(cell, str):
        return unescape_formula(cell.strip()).strip()
    if isinstance(cell, np.ndarray | list | tuple):
        return str(np.asarray(cell, object).tolist())
    return "" if pd.isna(cell) else str(cell)


def is_number(cell: str) -> bool:
    if cell.replace(".", "", 1).isdecimal():  # the usual case, for speed
        return True
    with suppress(ValueError):
        read_number(cell, ".")
        return bool(cell.strip())
    return False


@lru_cache(maxsize=4096)
def read_number(cell: str, mark: str | None) -> float:
    """Raises ValueError if it is none. `mark` is the file's decimal mark.

    >>> read_number("1,250", "."), read_number("1,250", ","), read_number("12,5%", None)
    (1250.0, 1.25, 0.125)
    """
    cell = match_key(cell).replace("−", "-")
    if cell in _IN_WORDS:
        return _IN_WORDS[cell]
    mark = _mark_of(cell) or mark
    if mark is None and "," in cell and _EITHER_WAY.fullmatch(cell):
        raise ValueError(_UNCLEAR)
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
