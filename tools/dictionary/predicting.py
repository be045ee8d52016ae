"""Predicts links for unlisted words from the listed ones.

Kernel ridge regression scores every concept for a word, once from the word's own language and once from
the other through WordNet. A boosted classifier then turns each of the best (word, concept) pairs into the
probability that a list would hold it. It learns from leave-one-out scores, which look like a new word's.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import linalg
from sklearn.ensemble import HistGradientBoostingClassifier

from tools.dictionary.features import Views

OWN_LANGUAGE = {"usage": 1.0, "encoding": 0.7, "definition": 1.0, "relations": 0.5, "form": 0.3}
OTHER_LANGUAGE = {"definition": 1.0, "relations": 0.5}
RIDGE = 0.6
SHORTLIST = 10
CHUNK = 4000
HELD_OUT_EVERY = 5
PRECISION = 0.82


@dataclass(frozen=True)
class Examples:
    """Listed words: their views, their weight for each concept, and the row of each concept's name."""

    views: Views
    weights: np.ndarray
    names: np.ndarray


@dataclass(frozen=True)
class Prediction:
    concepts: np.ndarray  # words x SHORTLIST
    probabilities: np.ndarray
    threshold: float
    recall: float  # of the held-out words' links, at the threshold


def predict_links(unlisted: Views, own: Examples, other: Examples) -> Prediction:
    scorer = _Scorer(own, other)
    concepts, pairs = scorer.describe_listed()
    linked = np.take_along_axis(own.weights, concepts, axis=1) > 0
    held_out = np.arange(len(linked)) % HELD_OUT_EVERY == 0
    classifier = HistGradientBoostingClassifier(
        max_iter=150, learning_rate=0.06, min_samples_leaf=50, early_stopping=False, random_state=0
    ).fit(np.concatenate(pairs[~held_out]), linked[~held_out].ravel())

    def probabilities(pairs: np.ndarray) -> np.ndarray:
        return classifier.predict_proba(np.concatenate(pairs))[:, 1].reshape(-1, SHORTLIST)

    trial = probabilities(pairs[held_out])
    threshold = lowest_threshold(trial.ravel(), linked[held_out].ravel(), PRECISION)
    recall = linked[held_out][trial >= threshold].sum() / np.count_nonzero(own.weights[held_out])
    concepts, pairs = map(np.concatenate, zip(*map(scorer.describe, _chunks(unlisted)), strict=True))
    return Prediction(concepts, probabilities(pairs), threshold, recall)


def lowest_threshold(probabilities: np.ndarray, linked: np.ndarray, precision: float) -> float:
    """The lowest probability at and above which the pairs reach the given precision."""
    order = np.argsort(-probabilities, kind="stable")
    reached = np.cumsum(linked[order]) / np.arange(1, len(order) + 1) >= precision
    return float(probabilities[order][reached][-1])


class _Scorer:
    def __init__(self, own: Examples, other: Examples) -> None:
        self.own, self.other = own, other
        self.inverse = linalg.inv(_regularised(own.views, OWN_LANGUAGE))
        self.own_coefficients = self.inverse @ own.weights
        self.other_coefficients = linalg.solve(
            _regularised(other.views, OTHER_LANGUAGE), other.weights, assume_a="pos"
        )

    def describe_listed(self) -> tuple[np.ndarray, np.ndarray]:
        left_out = self.own.weights - self.own_coefficients / np.diag(self.inverse)[:, None]
        kernel = _kernel(self.own.views, self.own.views, OWN_LANGUAGE)
        np.fill_diagonal(kernel, 0)
        return self._pairs(self.own.views, left_out, kernel)

    def describe(self, views: Views) -> tuple[np.ndarray, np.ndarray]:
        kernel = _kernel(views, self.own.views, OWN_LANGUAGE)
        return self._pairs(views, kernel @ self.own_coefficients, kernel)

    def _pairs(self, views: Views, own: np.ndarray, kernel: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each word's shortlist of concepts, and the evidence for each (words x SHORTLIST x features)."""
        other = _kernel(views, self.other.views, OTHER_LANGUAGE) @ self.other_coefficients
        both = own + 0.4 * other
        concepts = np.argsort(-both, axis=1, kind="stable")[:, :SHORTLIST]
        names = self.own.views.take(self.own.names)
        by_pair = [
            own,
            other,
            both,
            both - both.max(axis=1, keepdims=True),
            self.own.weights[kernel.argmax(axis=1)],
            views.usage @ names.usage.T,
            views.encoding @ names.encoding.T,
            views.definition @ names.definition.T,
            np.broadcast_to(self.own.weights.mean(axis=0), own.shape),
        ]
        by_word: list[np.ndarray] = [
            kernel.max(axis=1),
            np.any(views.definition, axis=1),
            np.any(views.usage, axis=1),
        ]
        columns = [np.take_along_axis(scores, concepts, axis=1) for scores in by_pair]
        columns += [np.broadcast_to(values[:, None], concepts.shape) for values in by_word]
        return concepts, np.stack(columns, axis=2)


def _kernel(left: Views, right: Views, shares: dict[str, float]) -> np.ndarray:
    """A weighted sum of the views' cosines, plus its square, which favours near neighbours."""
    total = np.zeros((len(left.usage), len(right.usage)), np.float32)
    for name, share in shares.items():
        cosines = getattr(left, name) @ getattr(right, name).T
        total += share * (cosines if isinstance(cosines, np.ndarray) else cosines.toarray())
    total /= sum(shares.values())
    return total * (0.3 + 2 * total)


def _regularised(views: Views, shares: dict[str, float]) -> np.ndarray:
    return _kernel(views, views, shares) + RIDGE * np.eye(len(views.usage), dtype=np.float32)


def _chunks(views: Views) -> Iterator[Views]:
    for start in range(0, len(views.usage), CHUNK):
        yield views.take(slice(start, start + CHUNK))
