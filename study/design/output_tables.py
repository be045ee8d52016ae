"""Another tool's output as columns of words or numbers.

Scores, lists and topics all start here, and their readers find the layout from what the columns hold.
"""

import io
import re
import weakref
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from study.errors import UserError, plural
from study.io.spreadsheet import unescape_formula
from study.tables import column_key, delimited, jsonrecords, read_table, reading_of
from study.tables.decoding import decode
from study.tables.formats import WORKBOOK_SIGNATURES, workbook_rows
from study.tables.header import TOP_ROWS, Row, aligned, filled, header_position, known_names
from study.tables.numbers import UnclearNumber, decimal_mark, is_number, read_number
from study.tables.request import check_shape
from study.tables.unpacking import read_bytes
from study.text.language import Language

ID_COLUMN = "text_id"
CELLS_PER_BLOCK = 2_000_000
_KEYS = {column_key(ID_COLUMN), "condition", "topic", "rank", "word", "words", "term", "weight"}
# How pandas and R head their row names.
_INDEX = re.compile(r"|unnamed:?\d+|\.\.\.\d+|index(?:level\d+)?")
_LEAST_WORDS = 5  # of a topic
_LONG_HEADING = r"(?i)(?:\S+ ){0,4}\w*(?:words|terms)(?: \S+){0,4}$"


class Column:
    """`sample` has its first filled cells, or is None if it is stored as numbers."""

    def __init__(self, table: "OutputTable", place: int, name: str, sample: list[str] | None) -> None:
        self.table = weakref.proxy(table)  # `design` collects no cycles, and a table is large
        self.place, self.name, self.sample = place, name, sample
        self.key = column_key(name)
        self.is_index = table.has_header and bool(_INDEX.fullmatch(self.key))
        self.is_blank = sample == []
        # A rare word's first cells may all be blank.
        self.is_numeric = sample is None or 2 * sum(map(is_number, sample)) >= len(sample)

    def __str__(self) -> str:
        return self.name or f"column {self.place + 1}"

    @cached_property
    def cells(self) -> pd.Series:
        return self.table.whole.iloc[:, self.place]

    @cached_property
    def texts(self) -> pd.Series:
        return self.cells.map(cell_text).astype(str)

    @cached_property
    def numbers(self) -> np.ndarray:
        return self.table.numbers(self.table.whole, [self])[:, 0]

    @cached_property
    def has_fractions(self) -> bool:
        """In the first block. A column of numbered topics may have a named one too."""
        cells = map(cell_text, self.table.first.iloc[:, self.place].unique()) if self.is_numeric else ()
        return any(read_number(cell, self.table.mark or ".") % 1 > 0 for cell in cells if is_number(cell))


class OutputTable:
    """Its rows come in `blocks`, indexed by line, so that a large sparse matrix is never whole and dense."""

    def __init__(self, source: object, form: str, names: list[str], blocks: Iterator[pd.DataFrame]) -> None:
        if (first := next(blocks, None)) is None or first.empty:
            raise UserError(f"{source} has no rows.")
        self.source, self.form, self.has_header = str(source), form, any(names)
        self.first, self.blocks = first, chain([first], blocks)
        untyped = np.flatnonzero([not pd.api.types.is_numeric_dtype(kind) for kind in first.dtypes])
        tops = zip(untyped, first.iloc[:TOP_ROWS, untyped].to_numpy().T, strict=True)
        samples = {int(place): list(filter(None, map(cell_text, top))) for place, top in tops}
        self.mark = decimal_mark(chain.from_iterable(samples.values()))
        self.columns = [Column(self, place, name, samples.get(place)) for place, name in enumerate(names)]

    @cached_property
    def whole(self) -> pd.DataFrame:
        self.blocks = chain([whole := pd.concat(self.blocks)])
        return whole if whole.index.is_unique else whole.reset_index(drop=True)

    def find(self, *names: str) -> Column | None:
        """The column with the earliest of these names."""
        return next((one for key in map(column_key, names) for one in self.columns if one.key == key), None)

    def numbers(self, block: pd.DataFrame, columns: Sequence[Column]) -> np.ndarray:
        """These columns of a block, with NaN for an empty cell."""
        part = block.iloc[:, [column.place for column in columns]]
        if all(column.sample is None for column in columns):
            if not any(isinstance(kind, pd.SparseDtype) for kind in part.dtypes):
                return part.to_numpy(float, na_value=np.nan)
            # One at a time, or a sparse column's gaps may become NaN.
            return np.column_stack([own.array.to_numpy(float, na_value=np.nan) for _, own in part.items()])
        cells = part.to_numpy(object)
        if self.mark != ",":  # beside decimal commas, a point may group thousands
            with suppress(ValueError, TypeError):
                return cells.astype(float)
        codes, distinct = pd.factorize(cells.ravel())
        numbers = np.full(len(distinct) + 1, np.nan)
        for code, cell in enumerate(map(str, distinct)):
            try:
                numbers[code] = read_number(cell, self.mark)
            except ValueError as error:
                row, place = divmod(int(np.argmax(codes == code)), len(columns))
                fault = error if isinstance(error, UnclearNumber) else "is not a number"
                raise UserError(
                    f"{self.source}, line {block.index[row]}: the column {str(columns[place])[:40]} holds "
                    f'"{cell[:40]}", which {fault}.'
                ) from None
        return numbers[codes].reshape(cells.shape)


def read_output(
    given: Path | pd.DataFrame, language: Language | None, encoding: str | None, *, ragged: bool = False
) -> OutputTable:
    """With `ragged`, a row may be short. Otherwise that shows a file which was cut off."""
    if isinstance(given, pd.DataFrame):
        return _typed_table("the DataFrame", "a DataFrame", iter([given]))
    if (data := read_bytes(given)).startswith(b"PAR1"):
        return _typed_table(given, "Parquet", _parquet_blocks(data, given))
    if data.startswith(WORKBOOK_SIGNATURES):
        return _table_of_rows(given, "a workbook", workbook_rows(data, given, _KEYS), ragged)
    text, name, notes = decode(data, given, language, encoding)
    if jsonrecords.opens_like(text):
        table = read_table(given, language=language, encoding=encoding, wanted=_KEYS)
        return OutputTable(given, str(reading_of(table)), list(table), iter([table]))
    form = ", ".join(["CSV", name, *notes])
    return _table_of_rows(given, form, filled(delimited.rows(text, given, _KEYS)), ragged)


def _table_of_rows(path: Path, form: str, rows: Iterator[Row], ragged: bool) -> OutputTable:
    if not (top := list(islice(rows, TOP_ROWS))):
        raise UserError(f"{path} is empty.")
    # One known name proves nothing, since a topic may hold that word. A numbered topic may hold two.
    is_named = any(known_names(cells, _KEYS) > 1 for _, cells in top if not is_number(cells[0]))
    top = top[header_position(top, _KEYS if is_named else {column_key(ID_COLUMN)}) :]
    header = [""] * max(len(cells) for _, cells in top) if _lacks_header(top) else top.pop(0)[1]

    def whole_rows() -> Iterator[Row]:
        for line, cells in chain(top, rows):
            if len(cells) < len(header) and not ragged:
                raise UserError(
                    f"{path}, line {line}: {plural(len(cells), 'cell')} under a header of {len(header):,}."
                )
            yield line, cells

    def blocks(body: Iterator[Row]) -> Iterator[pd.DataFrame]:
        # Python's strings are read faster in small blocks.
        while block := dict(islice(body, max(TOP_ROWS, CELLS_PER_BLOCK // 40 // len(header)))):
            yield pd.DataFrame(np.array(list(block.values()), object), list(block), dtype=object, copy=False)

    names = [unescape_formula(cell.strip()) for cell in header]
    return OutputTable(path, form, names, blocks(aligned(whole_rows(), header, path)))


def _lacks_header(top: list[Row]) -> bool:
    """Like the others, the first row is numbered or has weights, a list, or a name that recurs."""
    first, *below = (cells for _, cells in top)
    # pandas numbers the columns that have no names, and ids may follow them.
    if column_key(ID_COLUMN) in map(column_key, first) or first == list(map(str, range(len(first)))):
        return False
    is_numbered = is_number(first[0]) and 2 * sum(is_number(cells[0]) for cells in below) >= len(below)
    pairs = list(zip(first, next(iter(below), first), strict=False))
    above = [cell for cell, under in pairs if is_number(under)]
    numbers = [read_number(cell, ".") for cell in above if is_number(cell)]
    has_weights = len(first) - len(above) <= 2 and not _may_number_columns(numbers)
    if (is_numbered or has_weights) and 2 * len(numbers) > len(above):
        return True
    recurs = any(
        cells.count(cells[0]) >= _LEAST_WORDS and cells[0].strip() and not is_number(cells[0])
        for cells in zip(first, *below, strict=False)
    )
    has_list = any(all(map(_is_list, pair)) for pair in pairs)
    return known_names(first, _KEYS) < 2 and len(numbers) == len(above) and (recurs or has_list)


def _may_number_columns(numbers: list[float]) -> bool:
    """Distinct whole numbers that rise or, as when sorted like words, lie close together."""
    if any(number % 1 for number in numbers) or len(set(numbers)) < len(numbers):
        return False
    return numbers == sorted(numbers) or max(numbers) - min(numbers) < 2 * len(numbers)


def _is_list(cell: str) -> bool:
    """Unlike the heading "Top 10 words by weight"."""
    return len(re.findall(r"\w+", cell)) >= _LEAST_WORDS and not re.match(_LONG_HEADING, cell)


def _parquet_blocks(data: bytes, path: Path) -> Iterator[pd.DataFrame]:
    try:
        file = pq.ParquetFile(io.BytesIO(data))
        check_shape(path, file.metadata.num_rows)
        for batch in file.iter_batches(1 + 10 * CELLS_PER_BLOCK // (len(file.schema) + 1), use_threads=False):
            yield batch.to_pandas(use_threads=False)
    except (pa.ArrowException, OSError) as error:
        raise UserError(f"{path} is not a whole Parquet file ({error}).") from error


def _typed_table(source: object, form: str, blocks: Iterator[pd.DataFrame]) -> OutputTable:
    def with_index(block: pd.DataFrame) -> pd.DataFrame:
        """An index is a column if it has a name. Strings without one are taken for ids."""
        names = [name or ID_COLUMN for name in block.index.names]
        is_column = any(block.index.names) or block.index.inferred_type == "string"
        return block.reset_index(names=names) if is_column and set(names).isdisjoint(block) else block

    first = with_index(next(blocks, pd.DataFrame()))
    # Columns in several levels have tuples for names.
    names = [" ".join(map(str, name)).strip() if isinstance(name, tuple) else str(name) for name in first]
    return OutputTable(source, form, names, chain([first], map(with_index, blocks)))


def cell_text(cell: object) -> str:
    if isinstance(cell, str):
        return unescape_formula(cell.strip()).strip()
    if isinstance(cell, np.ndarray | list | tuple):
        return str(np.asarray(cell, object).tolist())
    return "" if pd.isna(cell) else str(cell)
