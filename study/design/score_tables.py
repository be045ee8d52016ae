"""A user's matrix of scores: a row per text, and a named column per dimension."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse

from study.corpus.storage import CORPUS_COLUMNS
from study.design.wordlists import MAX_WORD_CHARACTERS
from study.errors import UserError, listed, plural
from study.io.spreadsheet import is_rounded
from study.methods.method import Weights
from study.tables import column_key
from study.text.folding import match_key

ID_COLUMN = "text_id"
# About 2 GB as float32.
MAX_STORED_SCORES = 500_000_000
# Below this share of filled cells, a sparse matrix is the smaller and the faster one.
_SPARSE_BELOW = 0.1
# What often stands beside scores as a number: a label, a split, a row's number or its cluster.
_CODE_COLUMNS = re.compile(
    r"labels?|sentiment|polarity|class|target|y|stars|rating|split|fold|id|index|unnamed:? ?\d+"
    r"|(dominant[ _]?)?topic|cluster|ラベル|極性|番号"
)
# A word's counts fill fewer of the rows than this.
_LEAST_SHARE_OF_CODES = 0.1


@dataclass(frozen=True)
class ScoreTable:
    text_ids: Sequence[str]
    names: Sequence[str]
    weights: Weights
    source: str  # the file, or what Python passed
    form: str  # such as "Parquet"
    remarks: tuple[str, ...] = ()  # on what was left out or changed while reading

    def with_remark(self, remark: str) -> ScoreTable:
        return replace(self, remarks=(*self.remarks, remark))


def is_id_column(name: object) -> bool:
    return column_key(str(name)) == column_key(ID_COLUMN)


def is_corpus_column(name: str) -> bool:
    """What `legivec texts` prints may still stand beside the scores."""
    return column_key(name) in map(column_key, CORPUS_COLUMNS)


def id_strings(ids: pd.Series | pd.Index, source: str) -> list[str]:
    if pd.api.types.is_float_dtype(ids.dtype):
        # A float cannot hold a tweet's id, and would be taken for a neighbouring one.
        if not (np.abs(ids) < 2**53).all() or (ids % 1 != 0).any():
            raise UserError(f"The ids of {source} are floats, which round long ids. Keep them as strings.")
        ids = ids.astype(np.int64)
    return [str(text_id).strip() for text_id in ids.tolist()]


def compact(block: np.ndarray) -> Weights:
    return sparse.csr_array(block) if np.count_nonzero(block) < _SPARSE_BELOW * block.size else block


def joined(blocks: Iterable[Weights], axis: int, source: str) -> Weights:
    """Blocks of rows or of columns as one matrix, so that a sparse one is never whole in dense form."""
    kept, stored = [], 0
    for block in blocks:
        kept.append(block)
        check_stored_size(stored := stored + block.size, source)
    if all(isinstance(block, np.ndarray) for block in kept):
        return np.concatenate(kept, axis)
    return (sparse.hstack if axis else sparse.vstack)(list(map(sparse.csr_array, kept)), format="csr")


def check_stored_size(scores: int, source: str) -> None:
    if scores > MAX_STORED_SCORES:
        raise UserError(
            f"{source} holds more than {MAX_STORED_SCORES:,} scores. Keep each text's largest few hundred, "
            "in a sparse matrix."
        )


def validate_scores(table: ScoreTable) -> ScoreTable:
    """The table with float32 scores, no gaps, and one column for each name."""
    source, (rows, columns) = table.source, table.weights.shape
    if not rows or columns < 2:
        raise UserError(
            f"{source} has no scores to rank. It needs {ID_COLUMN} and a column for each of two or more "
            "dimensions; a row for each word goes to --lists."
        )
    if (rows, columns) != (len(table.text_ids), len(table.names)):
        raise UserError(
            f"{source} has {plural(rows, 'row')} and {plural(columns, 'column')} of scores, but "
            f"{plural(len(table.text_ids), 'id')} and {plural(len(table.names), 'name')}."
        )
    ids = pd.Index(table.text_ids)
    if ids.has_duplicates:
        twice = ids[ids.duplicated()].unique()
        cause = " A spreadsheet has rounded the long ids." if any(map(is_rounded, twice)) else ""
        raise UserError(
            f"{source} has several rows for the text {listed(twice, 5)}.{cause} Give each text one row, "
            "with a column for each dimension; a row for each word goes to --lists."
        )
    return _with_distinct_names(_without_code_columns(_with_finite_scores(table)))


def _with_finite_scores(table: ScoreTable) -> ScoreTable:
    with np.errstate(over="ignore"):
        weights = table.weights.astype(np.float32)
    if sparse.issparse(weights):
        weights = sparse.csr_array(weights)
        # Half the memory of the 64-bit positions that files often hold.
        weights.indices, weights.indptr = sparse.safely_cast_index_arrays(weights)
        weights.sum_duplicates()
    values = weights if isinstance(weights, np.ndarray) else weights.data
    if np.isinf(values).any():
        raise UserError(f"{table.source} holds an infinite score, which no classifier can use. Clip it.")
    if (gaps := np.isnan(values)).any():
        values[gaps] = 0
        if values.max() == 0 > values.min():
            raise UserError(
                f"{table.source} has empty cells among scores that are all negative, as logarithms are. "
                "Taken as 0, they would lead every list. Fill them with a very low score."
            )
        table = table.with_remark(f"{plural(int(gaps.sum()), 'empty cell')} taken as 0")
    if isinstance(weights, np.ndarray):
        return replace(table, weights=compact(weights))
    weights.eliminate_zeros()
    is_sparse = weights.nnz < _SPARSE_BELOW * weights.shape[0] * weights.shape[1]
    return replace(table, weights=weights if is_sparse else weights.toarray())


def _without_code_columns(table: ScoreTable) -> ScoreTable:
    """Taken for a dimension, a label would top the lists and hand the classifier its answer.

    A feature word may have such a name too, so the column must also look like codes: whole numbers,
    either among fractions or in many of the rows.
    """
    weights = table.weights
    values = weights if isinstance(weights, np.ndarray) else weights.data

    def holds_codes(column: int) -> bool:
        own = weights[:, [column]]
        filled = own[own != 0]
        if not filled.size or (filled % 1).any():
            return False
        return filled.size >= _LEAST_SHARE_OF_CODES * weights.shape[0] or bool((values % 1).any())

    named = (column for column, name in enumerate(table.names) if _CODE_COLUMNS.fullmatch(match_key(name)))
    if not (codes := list(filter(holds_codes, named))):
        return table
    kept = [column for column in range(len(table.names)) if column not in codes]
    left_out = listed(table.names[column] for column in codes)
    table = replace(table, names=[table.names[column] for column in kept], weights=weights[:, kept])
    return table.with_remark(f"{left_out} left out as codes, not scores (to keep one, rename it)")


def _with_distinct_names(table: ScoreTable) -> ScoreTable:
    """Dimensions that share a label are one word to a judge, so they become one column."""
    names = [" ".join(name.split()) for name in table.names]
    if too_long := [name for name in names if len(name) > MAX_WORD_CHARACTERS]:
        raise UserError(
            f"{table.source}: a column's name has at most {MAX_WORD_CHARACTERS} characters, "
            f"unlike {listed(too_long, 1)}…"
        )
    groups: dict[str, list[int]] = defaultdict(list)
    for column, name in enumerate(names):
        groups[match_key(name)].append(column)
    if unnamed := groups.pop("", None):
        table = table.with_remark(f"{plural(len(unnamed), 'column')} without a name left out")
    if len(groups) < 2:
        raise UserError(f"{table.source} needs two or more columns of scores, each with a name of its own.")
    if len(groups) == len(names):
        return replace(table, names=names)
    if merged := sum(len(group) for group in groups.values() if len(group) > 1):
        table = table.with_remark(f"{merged:,} columns that share a name merged by their largest score")
    weights = _largest_in_groups(table.weights, list(groups.values()))
    return replace(table, names=[names[group[0]] for group in groups.values()], weights=weights)


def _largest_in_groups(weights: Weights, groups: Sequence[Sequence[int]]) -> Weights:
    order, sizes = np.concatenate(groups), list(map(len, groups))
    if isinstance(weights, np.ndarray):
        return np.maximum.reduceat(weights[:, order], np.cumsum([0, *sizes[:-1]]), axis=1)
    ordered = weights[:, order].sorted_indices().tocoo()
    rows, columns = ordered.row, np.repeat(np.arange(len(groups)), sizes)[ordered.col]
    starts = np.flatnonzero(np.diff(rows, prepend=-1) | np.diff(columns, prepend=-1))
    largest = np.maximum.reduceat(ordered.data, starts)
    return sparse.csr_array((largest, (rows[starts], columns[starts])), shape=(weights.shape[0], len(groups)))
