"""Reading a user's scores: a table in wide or long form, NumPy's files, or a scikit-learn transformer."""

import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from study.corpus.storage import CORPUS_COLUMNS
from study.design.output_tables import CELLS_PER_BLOCK, ID_COLUMN, Column, OutputTable, cell_text, read_output
from study.design.score_tables import ScoreTable, compact, refuse_gaps_among_logarithms
from study.errors import UserError, listed, plural
from study.methods.method import Weights
from study.tables import column_key
from study.text.language import Language

MAX_STORED_SCORES = 500_000_000  # about 2 GB as float32
_WORDS_IN_A_TOPIC_NAME = 3
_WIDEST_LONG_TABLE = 10
_NPZ_IDS = ("text_id", "text_ids", "ids")
_NPZ_NAMES = ("names", "columns", "feature_names", "feature_words", "features", "labels")
_NPZ_DENSE = ("scores", "weights", "matrix")
_NPZ_RECIPE = (
    "From a CSR matrix m, write it with numpy.savez(FILE, data=m.data, indices=m.indices, indptr=m.indptr, "
    "shape=m.shape, text_id=list(ids), names=list(names))."
)


def read_scores(
    given: Any, corpus: pd.DataFrame, language: Language | None = None, encoding: str | None = None
) -> ScoreTable:
    """From a file's path, a DataFrame, a bare matrix with a row for each text, or a fitted transformer."""
    if isinstance(given, np.ndarray) or sparse.issparse(given):
        return _matrix_scores(given, corpus, "the matrix")
    if isinstance(given, str | PathLike):
        if (given := Path(given)).suffix.lower() in (".npz", ".npy"):
            return _numpy_scores(given, corpus)
    elif not isinstance(given, pd.DataFrame):
        return _transformer_scores(given, corpus)
    table = read_output(given, language, encoding)
    if not (ids := table.find(ID_COLUMN, "doc_id", "document")):  # as quanteda and tidytext call it
        raise UserError(
            f"There is no column {ID_COLUMN} in {table.source} (found: {listed(table.columns)}). "
            f"Scores need {ID_COLUMN} and a column for each dimension; see docs/recipes.md."
        )
    others = [column for column in table.columns if column is not ids]
    scores = _long_scores(table, ids, others) or _wide_scores(table, ids, others)
    return scores if ids is table.find(ID_COLUMN) else scores.with_remark(f"ids in {ids}")


def _wide_scores(table: OutputTable, ids: Column, others: list[Column]) -> ScoreTable:
    # A feature word may be called "label" too, so an empty column goes only under such a name.
    ours = set(map(column_key, CORPUS_COLUMNS))
    unused = [one for one in others if not one.is_numeric or (one.is_blank and one.key in ours)]
    columns, text_ids = [one for one in others if one not in unused], []

    def blocks() -> Iterator[Weights]:
        for block in table.blocks:
            text_ids.extend(_id_strings(block.iloc[:, ids.place], table.source))
            step = 1 + CELLS_PER_BLOCK // len(block)
            parts = (table.numbers(block, columns[at : at + step]) for at in range(0, len(columns), step))
            yield _joined(map(compact, parts), 1, table.source)

    weights = _joined(blocks(), 0, table.source) if columns else np.empty((0, 0))
    scores = ScoreTable(text_ids, [column.name for column in columns], weights, table.source, table.form)
    return scores.with_remark(f"{listed(unused)} left out") if unused else scores


def _long_scores(table: OutputTable, ids: Column, others: list[Column]) -> ScoreTable | None:
    """None unless each text has a row for each of its dimensions."""
    if len(others) > _WIDEST_LONG_TABLE or (fractions := sum(one.has_fractions for one in others)) > 3:
        return None
    # Among whole numbers, a few repeated ids are more likely a mistake.
    if ids.cells.duplicated().mean() <= (0 if fractions else 0.25):
        return None
    others = [one for one in others if not one.is_index and one.key != "rank"]
    rows, text_ids = pd.factorize(pd.Index(_id_strings(ids.cells, table.source)))

    def names_dimensions(column: Column) -> bool:
        if column.has_fractions or (column.is_numeric and 2 * column.texts.nunique() > len(rows)):
            return False
        return not pd.MultiIndex.from_arrays([rows, column.texts]).has_duplicates

    if not (keys := list(filter(names_dimensions, others))):
        return None
    # Words name a dimension better than a number does, and numbers that recur better than counts.
    key = min(keys, key=lambda column: (column.is_numeric, column.texts.nunique()))
    numeric = [one for one in others if one.is_numeric and one is not key]
    if len(found := [one for one in numeric if one.has_fractions] or numeric) != 1:
        raise UserError(
            f"{table.source} has a row for each text and {key}, so it needs one column of scores (found: "
            f"{listed(found) or 'none'}). Remove the others; a table of ranked words goes to --lists."
        )
    columns, names = pd.factorize(key.texts)
    if len(rows) < len(text_ids) * len(names):
        refuse_gaps_among_logarithms(found[0].numbers, table.source)
    weights = sparse.csr_array((found[0].numbers, (rows, columns)))
    scores = ScoreTable(text_ids.tolist(), names.tolist(), weights, table.source, table.form)
    return scores.with_remark(f"a row for each {key}, with its score in {found[0]}")


def _id_strings(ids: pd.Series, source: str) -> list[str]:
    if pd.api.types.is_float_dtype(ids.dtype):
        # A float cannot hold a tweet's id, and would be taken for a neighbouring one.
        if not (np.abs(ids) < 2**53).all() or (ids % 1 != 0).any():
            raise UserError(f"The ids of {source} are floats, which round long ids. Keep them as strings.")
        ids = ids.astype(np.int64)
    return list(map(cell_text, ids.tolist()))


def _joined(blocks: Iterable[Weights], axis: int, source: str) -> Weights:
    kept, stored = [], 0
    for block in blocks:
        kept.append(block)
        _check_stored_size(stored := stored + block.size, source)
    if all(isinstance(block, np.ndarray) for block in kept):
        return np.concatenate(kept, axis)
    return (sparse.hstack if axis else sparse.vstack)(list(map(sparse.csr_array, kept)), format="csr")


def _check_stored_size(scores: int, source: str) -> None:
    if scores > MAX_STORED_SCORES:
        raise UserError(
            f"{source} holds more than {MAX_STORED_SCORES:,} scores. Keep each text's largest few hundred, "
            "in a sparse matrix."
        )


def _matrix_scores(
    weights: Any, corpus: pd.DataFrame, source: str, ids: Any = None, names: Sequence[object] | None = None
) -> ScoreTable:
    """Without ids, the rows are the corpus's. Without names, the columns are numbered for `legivec name`."""
    if weights.ndim != 2 or weights.dtype.kind not in "biuf":
        raise UserError(f"{source} is not a table of numbers, with a row for each text.")
    if ids is None and weights.shape[0] != len(corpus):
        raise UserError(
            f"{source} has {plural(weights.shape[0], 'row')} and no ids, and the study has {len(corpus):,} "
            f"texts. Give a row for each text that `legivec texts` prints, or add {ID_COLUMN}."
        )
    scores = ScoreTable(
        _id_strings(corpus[ID_COLUMN] if ids is None else ids, source),
        list(map(str, range(weights.shape[1]) if names is None else names)),
        sparse.csr_array(weights) if sparse.issparse(weights) else np.asarray(weights),
        source,
        "a sparse matrix" if sparse.issparse(weights) else "a dense matrix",
    )
    return scores.with_remark("rows taken in the order of `legivec texts`") if ids is None else scores


def _numpy_scores(path: Path, corpus: pd.DataFrame) -> ScoreTable:
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                # A stored score takes up to 16 bytes with its position.
                _check_stored_size(sum(entry.file_size for entry in archive.infolist()) // 16, str(path))
        if isinstance(loaded := np.load(path, allow_pickle=False), np.ndarray):
            return _matrix_scores(loaded, corpus, str(path))
        with loaded as arrays:
            ids, names = (_npz_strings(arrays, keys) for keys in (_NPZ_IDS, _NPZ_NAMES))
            # Ids under another name must not be passed over, since they may be in another order.
            known = {*_NPZ_NAMES, *_NPZ_DENSE, "arr_0", "data", "indices", "indptr", "row", "col", "coords"}
            if ids is None and set(arrays) - known - {"shape", "format", "_is_array"}:
                raise UserError(f"{path} has no array {ID_COLUMN} (found: {listed(arrays)}). {_NPZ_RECIPE}")
            return _matrix_scores(_npz_weights(arrays, path), corpus, str(path), ids, names)
    except UserError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, TypeError, KeyError, MemoryError) as error:
        cause = "its names or ids are Python objects" if "pickle" in str(error) else str(error)[:200]
        raise UserError(f"{path} cannot be read as a matrix ({cause}). {_NPZ_RECIPE}") from error


def _npz_strings(arrays: Mapping[str, np.ndarray], keys: Sequence[str]) -> pd.Series | None:
    for values in (arrays[key].ravel() for key in keys if key in arrays):
        return pd.Series(np.strings.decode(values, "utf-8") if values.dtype.kind == "S" else values)
    return None


def _npz_weights(arrays: Mapping[str, np.ndarray], path: Path) -> Weights:
    """A dense array, or the arrays of scipy.sparse.save_npz, whose `format` may be left out for CSR."""
    if key := next((key for key in (*_NPZ_DENSE, "arr_0") if key in arrays), None):
        return arrays[key]
    if "format" in arrays:
        weights = sparse.load_npz(path)
    else:
        parts = arrays["data"], arrays["indices"], arrays["indptr"]
        weights = sparse.csr_array(parts, shape=tuple(arrays["shape"]))
    if hasattr(weights, "check_format"):
        # SciPy would otherwise follow a damaged file's positions outside its arrays.
        weights.check_format(full_check=True)
    return weights


def _transformer_scores(transformer: Any, corpus: pd.DataFrame) -> ScoreTable:
    from sklearn.exceptions import NotFittedError

    source = type(transformer).__name__
    if not (hasattr(transformer, "transform") and hasattr(transformer, "get_feature_names_out")):
        raise UserError(
            f"A {source} cannot be judged. Give a DataFrame, a file, or a fitted transformer that has "
            "transform and get_feature_names_out."
        )
    try:
        weights, names = transformer.transform(corpus["text"].tolist()), _feature_names(transformer)
    except NotFittedError as error:
        raise UserError(f"The {source} is not fitted. Fit it on the training texts first.") from error
    except (ValueError, TypeError, AttributeError) as error:
        raise UserError(
            f"The {source} does not turn a list of texts into named scores ({str(error)[:200]}). "
            "Put it in a Pipeline after its vectorizer, or give a DataFrame."
        ) from error
    weights = weights if sparse.issparse(weights) else np.asarray(weights)
    return _matrix_scores(weights, corpus, source, corpus[ID_COLUMN], names)


def _feature_names(transformer: Any) -> list[str]:
    """scikit-learn calls topics nmf0, nmf1 and so on, which no judge can read: they get their top words."""
    names = list(map(str, transformer.get_feature_names_out()))
    steps = [step for _, step in getattr(transformer, "steps", ())]
    if all(re.fullmatch(r"[a-z]+\d+", name) for name in names):
        for place, step in reversed(list(enumerate(steps))):
            if place and len(getattr(step, "components_", ())) == len(names):
                words = transformer[:place].get_feature_names_out()
                tops = np.argsort(-step.components_, axis=1)[:, :_WORDS_IN_A_TOPIC_NAME]
                return [", ".join(words[top]) for top in tops]
    return names
