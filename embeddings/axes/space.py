"""Every text's weight on every feature word, and the queries over them."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from embeddings.axes.columns import ColumnFilters, Where
from embeddings.axes.expression import FeatureWords, Term, axis_weights
from embeddings.axes.texts import SENTIMENTS, Texts
from embeddings.axes.weights import IndexedWeights
from embeddings.languages.tokenizer import entry_form
from embeddings.readouts.reader import Reader
from study.errors import UserError, listed
from study.folder import Study
from study.methods.method import NO_COLUMN, Method

if TYPE_CHECKING:
    import pandas as pd


class Space:
    def __init__(self, study: Study, method: Method, weights: IndexedWeights) -> None:
        self.study, self.method, self.weights = study, method, weights
        self.feature_words = FeatureWords(method.feature_words, self._linked)
        self.columns = ColumnFilters(study)

    @property
    def reader(self) -> Reader | None:
        """Of a method that has a model behind it, and so can name the words behind a weight."""
        return getattr(self.method, "reader", None)

    @cached_property
    def texts(self) -> Texts:
        return Texts(self.study)

    @cached_property
    def usable(self) -> np.ndarray:
        """By text: it is not a copy, and the method gives it some weight."""
        return self.texts.original & (self.weights.lists[:, 0] != NO_COLUMN)

    def commonest(self, count: int) -> list[str]:
        """The feature words that come first in most texts."""
        names = self.feature_words.names
        firsts = np.bincount(self.weights.lists[self.usable, 0], minlength=len(names))
        return [names[column] for column in np.argsort(-firsts, kind="stable")[:count]]

    def scores(self, terms: Iterable[Term]) -> np.ndarray:
        """By row of the corpus, in standard deviations from the mean of the usable texts.

        Each feature word is standardised before it is weighted, so that equal weights count equally.
        """
        total = np.zeros(len(self.usable), np.float32)
        for column, weight in axis_weights(terms).items():
            total += weight * self._standardised(self.weights.column(column))
        return self._standardised(total)

    def matching(
        self, sentiments: Collection[str] = SENTIMENTS, containing: str = "", where: Where | None = None
    ) -> np.ndarray:
        """The rows that pass the filters, in the corpus's order."""
        if unknown := set(sentiments) - set(SENTIMENTS):
            raise UserError(f"There is no sentiment {listed(unknown)}. Choose among: {listed(SENTIMENTS)}.")
        allowed = np.array([name in sentiments for name in SENTIMENTS])
        passing = self.usable & allowed[self.texts.sentiments] & self.texts.containing(containing)
        for column, values in (where or {}).items():
            passing &= self.columns.passing(column, values)
        return np.flatnonzero(passing)

    def _standardised(self, values: np.ndarray) -> np.ndarray:
        counted = values[self.usable]
        return (values - counted.mean()) / (counted.std() or 1) if len(counted) else values

    def _linked(self, word: str) -> Iterable[str]:
        if not self.reader:
            return ()
        dictionary = self.reader.model.dictionary
        return dictionary.links(entry_form(word, dictionary.language))

    def table(self, rows: np.ndarray, **scores: np.ndarray) -> pd.DataFrame:
        """These rows, ranked as they come, with a column for each of `scores`."""
        import pandas as pd

        records = pd.DataFrame(self.texts.records(rows), columns=["text_id", "text"], dtype=str)
        return pd.DataFrame(
            {
                "rank": np.arange(1, len(rows) + 1),
                "text_id": records["text_id"],
                **{name: values[rows].astype(float).round(3) for name, values in scores.items()},
                "sentiment": np.array(SENTIMENTS, object)[self.texts.sentiments[rows]],
                "predicted": self.texts.predicted[rows].astype(int),
                "text": records["text"],
            }
        )


def highest(scores: np.ndarray, rows: np.ndarray, count: int | None = None) -> np.ndarray:
    """The `count` rows of highest score, in order. Ties keep the order of `rows`, so pages never overlap."""
    values = -scores[rows]
    if count is not None and 0 < count < len(rows):
        near = values <= np.partition(values, count - 1)[count - 1]
        rows, values = rows[near], values[near]
    return rows[np.argsort(values, kind="stable")[:count]]
