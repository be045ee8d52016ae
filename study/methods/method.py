"""What every method provides. Designs, `weights` and the explorer know methods only through this."""

from __future__ import annotations

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Self, TypeAlias

import numpy as np

from study.methods.conditions import Condition, ConditionName

if TYPE_CHECKING:
    import pandas as pd
    from scipy.sparse import csr_array

    from study.folder import Study

# Float32, a row per text and a column per feature word. A row of zeros means that the text has no list.
Weights: TypeAlias = "np.ndarray | csr_array"
NO_COLUMN = -1


class Method(ABC):
    """Gives each text a weight for each feature word. The heaviest words are the text's list."""

    condition: Condition
    feature_words: Sequence[str]
    list_length: int | None = None  # if the method comes with lists of its own length
    notes: Sequence[str] = ()  # what `design` should tell the user about it
    most_texts: int | None = None  # of a slow method: how many texts a figure about the corpus may cost

    @classmethod
    def names(cls, study: Study) -> Sequence[str]:
        """The names of this kind that a study offers."""
        return ()

    @classmethod
    def open(cls, study: Study, name: ConditionName) -> Self | None:
        """The method of that name, or None if the name is not of this kind."""
        return None

    @abstractmethod
    def weights(self, texts: Sequence[str]) -> Weights:
        """The rows of any texts. A text's row does not depend on the other texts of a call."""

    def corpus_weights(self, rows: pd.DataFrame) -> Weights:
        """The rows of the study's own texts. `rows` is part of `study.corpus()`, with its index."""
        return self.weights(rows["text"].tolist())

    def affordable(self, rows: pd.DataFrame, share: float = 1) -> pd.DataFrame:
        """`rows` in their order: all of them, or a random sample as large as `share` of `most_texts`.

        A text's id decides its turn, so every command draws much the same texts, and finds them cached.
        """
        if self.most_texts is None or len(rows) <= (count := round(share * self.most_texts)):
            return rows
        turns = np.argsort([digest([text_id]) for text_id in rows["text_id"]], kind="stable")
        return rows.iloc[np.sort(turns[:count])]

    def can_be_scored(self, rows: pd.DataFrame) -> bool:
        """Whether an F-score on these labelled rows of the corpus would be fair to the method."""
        return True

    def keep(self, study: Study) -> None:  # noqa: B027
        """Store what `open` will need, for a method that the user supplied."""

    def word_vectors(self) -> tuple[Sequence[str], np.ndarray] | None:
        """The corpus's words by falling frequency and their vectors, if the method learnt any."""
        return None


def top_columns(weights: Weights, count: int) -> np.ndarray:
    """Each row's `count` largest columns, the largest first; ties go to the earlier column.

    Zero usually means "absent", so a list holds only positive weights and is padded with NO_COLUMN. The
    exception is a signed row, as an embedding has, in which zero is a weight like any other.

    >>> top_columns(np.array([[0.2, 0.0, 0.7], [-1.0, 0.0, -2.0]]), 3).tolist()
    [[2, 0, -1], [1, 0, 2]]
    """
    top, signed = np.full((weights.shape[0], count), NO_COLUMN), _is_signed(weights)
    if isinstance(weights, np.ndarray):
        columns = largest_columns(weights, count)
        listed = (np.take_along_axis(weights, columns, axis=1) > 0) | signed[:, None]
        top[:, : columns.shape[1]] = np.where(listed, columns, NO_COLUMN)
        return top
    rows = np.repeat(np.arange(len(top)), np.diff(weights.indptr))
    order = np.lexsort((weights.indices, -weights.data, rows))
    ranks = np.arange(len(rows)) - weights.indptr[rows]
    listed = (ranks < count) & (weights.data[order] > 0)
    top[rows[listed], ranks[listed]] = weights.indices[order[listed]]
    top[signed] = top_columns(weights[signed].toarray(), count)
    return top


def largest_columns(weights: np.ndarray, count: int) -> np.ndarray:
    """Each row's `count` largest columns, whatever their sign; ties go to the earlier column."""
    count = min(count, weights.shape[1])
    # Selecting is several times faster than sorting, which only the rows with a tie for last place need.
    chosen = weights >= np.partition(weights, -count, axis=1)[:, -count, None]
    tied = np.count_nonzero(chosen, axis=1) != count
    chosen[tied] = False
    columns = np.empty((len(weights), count), np.int64)
    columns[tied] = np.argsort(-weights[tied], axis=1, kind="stable")[:, :count]
    order = np.argsort(-weights[chosen].reshape(-1, count), axis=1, kind="stable")
    columns[~tied] = np.take_along_axis(
        np.flatnonzero(chosen).reshape(-1, count) % weights.shape[1], order, 1
    )
    return columns


def has_list(weights: Weights) -> np.ndarray:
    """For each row, whether `top_columns` finds a word in it."""
    return ((weights > 0).sum(axis=1) > 0) | _is_signed(weights)


def _is_signed(weights: Weights) -> np.ndarray:
    """The rows that have a negative weight and are mostly not zero."""
    return ((weights < 0).sum(axis=1) > 0) & (2 * (weights != 0).sum(axis=1) > weights.shape[1])


def digest(parts: Iterable[str]) -> str:
    """A fingerprint for a condition."""
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:16]
