"""A method's matrix for the whole corpus, kept by column so that a query reads only the concepts it names."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from study.folder import Study
from study.io.array_cache import cache_key, cached_arrays, file_stamp
from study.io.terminal import Progress
from study.methods.method import NO_COLUMN, Method, top_columns

if TYPE_CHECKING:
    import pandas as pd

LIST_LENGTH = 10
_CHUNK = 4096
_PARTS = ("values", "rows", "starts", "lists", "list_weights")


@dataclass(frozen=True, eq=False)
class IndexedWeights:
    """Column c is `values[starts[c]:starts[c + 1]]`. A sparse matrix also says which `rows` those are in."""

    values: np.ndarray
    rows: np.ndarray
    starts: np.ndarray
    lists: np.ndarray  # by text: its largest columns, padded with NO_COLUMN
    list_weights: np.ndarray

    def column(self, number: int) -> np.ndarray:
        span = slice(*self.starts[number : number + 2])
        if not len(self.rows) and len(self.values):
            return self.values[span]
        column = np.zeros(len(self.lists), np.float32)
        column[self.rows[span]] = self.values[span]
        return column


def indexed_weights(study: Study, method: Method, progress: Progress) -> IndexedWeights:
    # A user's name for a method may hold anything, so it does not become a folder's.
    root = study.cache_path / "explorer" / f"method-{cache_key(method.condition.name)}"
    sources = method.condition.fingerprint, file_stamp(study.corpus_path), study.settings.text.model_dump()
    return IndexedWeights(
        *cached_arrays(root, sources, _PARTS, lambda: _build(study.corpus(), method, progress))
    )


def _build(corpus: pd.DataFrame, method: Method, progress: Progress) -> list[np.ndarray]:
    from scipy import sparse

    count, width = len(corpus), len(method.feature_words)
    lists, list_weights = (
        np.full((count, LIST_LENGTH), NO_COLUMN, np.int32),
        np.zeros((count, LIST_LENGTH), np.float32),
    )
    dense, sparse_chunks = None, []
    for first in range(0, count, _CHUNK):
        span = slice(first, min(first + _CHUNK, count))
        chunk = method.corpus_weights(corpus.iloc[span])
        lists[span] = top_columns(chunk, LIST_LENGTH)
        rows, ranks = np.nonzero(lists[span] != NO_COLUMN)
        if len(rows):
            list_weights[span][rows, ranks] = chunk[rows, lists[span][rows, ranks]]
        if isinstance(chunk, np.ndarray):
            dense = np.empty((width, count), np.float32) if dense is None else dense
            dense[:, span] = chunk.T
        else:
            sparse_chunks.append(chunk)
        progress("Indexing the texts", span.stop / count)
    if dense is not None:
        return [dense.ravel(), np.empty(0, np.int32), np.arange(width + 1) * count, lists, list_weights]
    matrix = sparse.vstack(sparse_chunks, format="csr").tocsc()
    return [matrix.data, matrix.indices, matrix.indptr, lists, list_weights]
