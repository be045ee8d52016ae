"""A method's matrix as a table: `text_id`, then a column for each feature word."""

import io
from collections.abc import Sequence
from typing import IO

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv as arrow_csv

from embeddings.readouts.rankings import csv_cell
from study.methods.method import Method, Weights, has_list

_CELLS_PER_BLOCK = 4_000_000


def write_weights(method: Method, texts: pd.DataFrame, in_corpus: bool, target: IO[str]) -> int:
    """Write CSV a block of texts at a time. Returns how many texts got no word."""
    words = method.feature_words
    step, empty = 1 + _CELLS_PER_BLOCK // len(words), 0
    for first in range(0, max(1, len(texts)), step):
        block = texts.iloc[first : first + step]
        weights = method.corpus_weights(block) if in_corpus else method.weights(block["text"].tolist())
        # Only now, so that a method that refuses these texts leaves no half-written table.
        if not first:
            target.write(",".join(["text_id", *map(csv_cell, words)]) + "\n")
        empty += int(np.sum(~has_list(weights)))
        for text_id, numbers in zip(block["text_id"].tolist(), _number_lines(weights), strict=True):
            target.write(f"{csv_cell(text_id)},{numbers}\n")
    return empty


def weights_frame(weights: Weights, index: pd.Index, words: Sequence[str]) -> pd.DataFrame:
    if isinstance(weights, np.ndarray):
        return pd.DataFrame(weights, index, list(words))
    frame = pd.DataFrame.sparse.from_spmatrix(weights, index, list(words))
    return frame if frame.dtypes.iloc[0].fill_value == 0 else frame.fillna(0)


def _number_lines(weights: Weights) -> list[str]:
    """Arrow writes the fewest digits that read back as the same float32, many times faster than Python."""
    columns = np.asfortranarray(weights if isinstance(weights, np.ndarray) else weights.toarray()).T
    lines = io.BytesIO()
    table = pa.table(list(columns), names=list(map(str, range(len(columns)))))
    arrow_csv.write_csv(table, lines, arrow_csv.WriteOptions(include_header=False))
    return lines.getvalue().decode().splitlines()
