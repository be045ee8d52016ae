"""Scores from a file: CSV or a workbook, Parquet, or a sparse .npz with names."""

import io
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from study.design.score_frames import CELLS_PER_BLOCK, typed_column_scores
from study.design.score_tables import (
    ID_COLUMN,
    MAX_STORED_SCORES,
    ScoreTable,
    check_stored_size,
    compact,
    id_strings,
    is_corpus_column,
    is_id_column,
    joined,
)
from study.errors import UserError, listed, plural
from study.io.spreadsheet import unescape_formula
from study.methods.method import Weights
from study.tables import column_key, delimited
from study.tables.decoding import decode
from study.tables.formats import WORKBOOK_SIGNATURES, workbook_rows
from study.tables.header import TOP_ROWS, Row, filled
from study.tables.numbers import UnclearComma, decimal_mark, read_number
from study.tables.request import MAX_ROWS
from study.tables.unpacking import read_bytes
from study.text.folding import fold_width
from study.text.language import Language

_SCORES_IN_WORDS = dict.fromkeys(["", "na", "n/a", "#n/a", "null", "none"], np.nan) | {"true": 1, "false": 0}
_NOT_A_NUMBER = (
    f"which is not a number. Every column but {ID_COLUMN} must hold scores; "
    "a row for each word goes to --lists"
)
_NPZ_IDS = ("text_id", "text_ids", "ids")
_NPZ_NAMES = ("names", "columns", "feature_names", "feature_words", "features", "labels")
_NPZ_DENSE = ("scores", "weights", "matrix")
_NPZ_RECIPE = (
    "From a CSR matrix m, write it with numpy.savez(FILE, data=m.data, indices=m.indices, indptr=m.indptr, "
    "shape=m.shape, text_id=list(ids), names=list(names))."
)


def read_scores(path: Path, language: Language | None = None, encoding: str | None = None) -> ScoreTable:
    if path.suffix.lower() == ".npz":
        return _npz_scores(path)
    data, keys = read_bytes(path), {column_key(ID_COLUMN)}
    if data.startswith(b"PAR1"):
        return _parquet_scores(data, path)
    if data.startswith(WORKBOOK_SIGNATURES):
        return _cell_scores(workbook_rows(data, path, keys), path, "a workbook")
    text, encoding, notes = decode(data, path, language, encoding)
    del data
    table = _cell_scores(delimited.rows(text, path, keys), path, f"CSV, {encoding}")
    return table.with_remark(" ".join(notes)) if notes else table


def _cell_scores(rows: Iterator[Row], path: Path, form: str) -> ScoreTable:
    rows = filled(rows)
    top = list(islice(rows, TOP_ROWS))
    start = next((place for place, (_, cells) in enumerate(top) if any(map(is_id_column, cells))), None)
    if start is None:
        raise UserError(
            f"{path} has no column {ID_COLUMN} (found: {listed(top[0][1]) if top else 'nothing'}). "
            f"--scores takes {ID_COLUMN} and a column for each dimension; see docs/recipes.md."
        )
    header = [unescape_formula(cell.strip()) for cell in top[start][1]]
    id_place = next(place for place, name in enumerate(header) if is_id_column(name))
    body = [_full_row(row, len(header), path) for row in top[start + 1 :]]
    unused = [
        place
        for place, name in enumerate(header)
        if place != id_place and _holds_no_scores(name, [cells[place] for _, cells in body])
    ]
    skipped = sorted([id_place, *unused], reverse=True)
    names = [name for place, name in enumerate(header) if place not in skipped]
    mark = decimal_mark(cell for _, cells in body for place, cell in enumerate(cells) if place not in skipped)
    text_ids: list[str] = []

    def scores() -> Iterator[np.ndarray]:
        for line, cells in chain(body, (_full_row(row, len(header), path) for row in rows)):
            text_ids.append(unescape_formula(cells[id_place].strip()))
            for place in skipped:
                del cells[place]
            yield _row_scores(cells, names, mark, f"{path}, line {line}")

    def blocks(each: Iterator[np.ndarray]) -> Iterator[Weights]:
        while block := list(islice(each, 1 + CELLS_PER_BLOCK // len(header))):
            yield compact(np.array(block))

    weights = joined(blocks(scores()), 0, str(path)) if body else np.empty((0, len(names)))
    table = ScoreTable(text_ids, names, weights, str(path), form)
    return table.with_remark(f"{listed(header[place] for place in unused)} left out") if unused else table


def _holds_no_scores(name: str, first_cells: Sequence[str]) -> bool:
    """A feature word may be "text" or "label" too, and a rare one's column may begin with blanks."""
    if any(map(_is_number, first_cells)):
        return False
    return is_corpus_column(name) or not all(map(_is_readable, first_cells))


def _full_row(row: Row, width: int, path: Path) -> Row:
    line, cells = row
    # A workbook pads its rows, so a short one is a file that was cut off.
    if len(cells) < width or any(map(str.strip, cells[width:])):
        raise UserError(f"{path}, line {line}: {plural(len(cells), 'cell')} under a header of {width:,}.")
    return line, cells[:width]


def _row_scores(cells: Sequence[str], names: Sequence[str], mark: str | None, where: str) -> np.ndarray:
    # Beside decimal commas, a point may group thousands.
    if mark != ",":
        with suppress(ValueError):
            return np.fromiter(map(float, cells), np.float64, len(cells))
    scores = []
    for name, cell in zip(names, cells, strict=True):
        try:
            scores.append(_score(cell, mark))
        except ValueError as error:
            problem = UnclearComma.advice if isinstance(error, UnclearComma) else _NOT_A_NUMBER
            raise UserError(f'{where}: the column {name[:40]} holds "{cell[:40]}", {problem}.') from None
    return np.array(scores)


@lru_cache(maxsize=4096)
def _score(cell: str, mark: str | None) -> float:
    word = fold_width(cell).strip().lower()
    return _SCORES_IN_WORDS[word] if word in _SCORES_IN_WORDS else read_number(cell, mark)


def _is_readable(cell: str) -> bool:
    try:
        _score(cell, ".")
    except ValueError:
        return False
    return True


def _is_number(cell: str) -> bool:
    return _is_readable(cell) and not np.isnan(_score(cell, "."))


def _parquet_scores(data: bytes, path: Path) -> ScoreTable:
    import pyarrow as pa
    from pyarrow import parquet, types

    try:
        file = parquet.ParquetFile(io.BytesIO(data))
        # pandas stores an index without a name under one of its own.
        fields = [field for field in file.schema_arrow if not field.name.startswith("__index_level_")]
        names = [field.name for field in fields]
        if (id_name := next(filter(is_id_column, names), None)) is None:
            raise UserError(f"{path} has no column {ID_COLUMN} (found: {listed(names)}).")
        if file.metadata.num_rows * len(names) > 10 * MAX_STORED_SCORES or file.metadata.num_rows > MAX_ROWS:
            raise UserError(f"{path} is too large for Parquet's dense layout. Use a sparse .npz file.")
        if len(set(names)) < len(names):
            raise UserError(f"{path} has two columns of one name. Rename one, or use a CSV file.")

        def read(columns: Sequence[int]) -> np.ndarray:
            block = file.read([names[column] for column in columns], use_threads=False)
            return np.array([np.asarray(own.cast(pa.float32(), safe=False)) for own in block.columns]).T

        tests = (types.is_floating, types.is_integer, types.is_boolean, types.is_decimal)
        numeric = [any(test(field.type) for test in tests) for field in fields]
        text_ids = id_strings(file.read([id_name]).column(0).to_pandas(), str(path))
        return typed_column_scores(text_ids, names, numeric, read, str(path), "Parquet")
    except (pa.ArrowException, OSError) as error:
        raise UserError(f"{path} is not a whole Parquet file ({error}).") from error


def _npz_scores(path: Path) -> ScoreTable:
    try:
        with zipfile.ZipFile(path) as archive:
            # A stored score takes up to 16 bytes with its position.
            check_stored_size(sum(entry.file_size for entry in archive.infolist()) // 16, str(path))
        with np.load(path, allow_pickle=False) as arrays:
            text_ids, names = (_npz_strings(arrays, keys, path) for keys in (_NPZ_IDS, _NPZ_NAMES))
            weights = _npz_weights(arrays, path)
    except UserError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, TypeError, KeyError, MemoryError) as error:
        cause = "its names or ids are Python objects" if "pickle" in str(error) else str(error)[:200]
        raise UserError(f"{path} cannot be read as a matrix ({cause}). {_NPZ_RECIPE}") from error
    form = "a sparse .npz" if sparse.issparse(weights) else "a dense .npz"
    return ScoreTable(id_strings(text_ids, str(path)), list(map(str, names)), weights, str(path), form)


def _npz_strings(arrays: Mapping[str, np.ndarray], keys: Sequence[str], path: Path) -> pd.Series:
    if (key := next((key for key in keys if key in arrays), None)) is None:
        raise UserError(f"{path} has no array {keys[0]} (found: {listed(arrays)}). {_NPZ_RECIPE}")
    values = arrays[key].ravel()
    return pd.Series(np.strings.decode(values, "utf-8") if values.dtype.kind == "S" else values)


def _npz_weights(arrays: Mapping[str, np.ndarray], path: Path) -> Weights:
    """A dense array, or the arrays of scipy.sparse.save_npz, whose `format` may be left out for CSR."""
    if key := next((key for key in _NPZ_DENSE if key in arrays), None):
        weights = arrays[key]
    elif "format" in arrays:
        weights = sparse.load_npz(path)
    else:
        parts = arrays["data"], arrays["indices"], arrays["indptr"]
        weights = sparse.csr_array(parts, shape=tuple(arrays["shape"]))
    if hasattr(weights, "check_format"):
        # SciPy would otherwise follow a damaged file's positions outside its arrays.
        weights.check_format(full_check=True)
    if weights.ndim != 2 or weights.dtype.kind not in "biuf":
        raise ValueError("the scores are not a table of numbers")
    return weights
