"""Scores from Python: a DataFrame, or a fitted scikit-learn transformer."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from study.design.score_tables import (
    ID_COLUMN,
    ScoreTable,
    compact,
    id_strings,
    is_corpus_column,
    is_id_column,
    joined,
)
from study.errors import UserError, listed
from study.methods.method import Weights

CELLS_PER_BLOCK = 10_000_000
_WORDS_IN_A_TOPIC_NAME = 3


def frame_scores(frame: pd.DataFrame, source: str = "the DataFrame") -> ScoreTable:
    """The ids are in a column `text_id`, or in an index that has that name or holds strings."""
    # Columns in several levels have tuples for names.
    names = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in frame.columns]
    if ids := [place for place, name in enumerate(names) if is_id_column(name)]:
        text_ids = frame.iloc[:, ids[0]]
    elif is_id_column(frame.index.name) or frame.index.inferred_type == "string":
        text_ids = frame.index
    else:
        raise UserError(f"There is no column or index {ID_COLUMN} in {source} (found: {listed(names)}).")

    def read(columns: Sequence[int]) -> np.ndarray:
        # A sparse column's gaps may be NaN, which would be counted as empty cells.
        arrays = (frame.iloc[:, column].array for column in columns)
        return np.column_stack([array.to_numpy(np.float32, na_value=np.nan) for array in arrays])

    numeric = [pd.api.types.is_numeric_dtype(dtype) for dtype in frame.dtypes]
    return typed_column_scores(id_strings(text_ids, source), names, numeric, read, source, "a DataFrame")


def typed_column_scores(
    text_ids: Sequence[str],
    names: Sequence[str],
    numeric: Sequence[bool],
    read: Callable[[Sequence[int]], np.ndarray],
    source: str,
    form: str,
) -> ScoreTable:
    """From a table that knows its columns' types, and can `read` a few columns at a time."""
    others = [name for name, is_number in zip(names, numeric, strict=True) if not is_number]
    if wordy := [name for name in others if not is_corpus_column(name)]:
        raise UserError(f"In {source}, the column {listed(wordy, 5)} does not hold numbers. Remove it.")
    columns = [place for place, name in enumerate(names) if numeric[place] and not is_id_column(name)]
    step = max(1, CELLS_PER_BLOCK // max(1, len(text_ids)))

    def blocks() -> Iterator[Weights]:
        for first in range(0, len(columns), step):
            yield compact(read(columns[first : first + step]))

    weights = joined(blocks(), 1, source) if columns else np.empty((len(text_ids), 0))
    table = ScoreTable(text_ids, [names[column] for column in columns], weights, source, form)
    unused = [name for name in others if not is_id_column(name)]
    return table.with_remark(f"{listed(unused)} left out") if unused else table


def transformer_scores(transformer: Any, corpus: pd.DataFrame) -> ScoreTable:
    """What a fitted transformer makes of every text of the corpus."""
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
    weights = sparse.csr_array(weights) if sparse.issparse(weights) else np.asarray(weights)
    return ScoreTable(corpus["text_id"].tolist(), names, weights, source, "a transformer")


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
