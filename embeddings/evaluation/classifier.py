"""The one classifier that every method and baseline is scored with.

It is a linear SVM on rows scaled to length 1, one class against the rest, with weighted classes and C chosen
by cross-validation. With signs y_i and weights c_i, each SVM minimises

    ½‖w‖² + C Σ_i c_i · max(0, 1 − y_i w·x_i)²

Sparse features go to scikit-learn's `LinearSVC`. On dense ones it is several times slower than `DenseSvm`.
"""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse

from embeddings.dictionary.seeds import unit_rows
from study.corpus.splits import DEV, TEST, TRAIN
from study.records import NEGATIVE, NEUTRAL, POSITIVE

Matrix: TypeAlias = np.ndarray | sparse.csr_array

COSTS = (0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0)
FOLDS = 5

_FIRST_COST = COSTS.index(0.3)
_ENOUGH_HELD_OUT = 2000
_SCALES = np.geomspace(0.5, 8, 41)
_MOST_DENSE_COLUMNS = 1024
_MAX_STEPS = 50
_TOLERANCE = 0.01  # in decision values; Newton's next step would be far smaller
SENTIMENTS = (POSITIVE, NEGATIVE, NEUTRAL)


def scale_rows(matrix: Matrix, known: np.ndarray | slice) -> Matrix:
    """Centre the rows on the `known` ones, and scale each to length 1.

    A wide matrix is not centred, so that it can stay sparse. Only the width decides that, so the same
    values get the same score however they were stored.
    """
    if matrix.shape[1] <= _MOST_DENSE_COLUMNS:
        dense = np.asarray(matrix if isinstance(matrix, np.ndarray) else matrix.toarray(), np.float32)
        return unit_rows(dense - dense[known].mean(axis=0))
    from sklearn.preprocessing import normalize

    return normalize(sparse.csr_array(matrix, dtype=np.float64))


class Classifier:
    """Learns from the first rows of `features`. `classes` numbers their classes from 0, with none empty."""

    def __init__(self, features: Matrix, classes: np.ndarray) -> None:
        sizes = np.bincount(classes)
        # With two classes, fully balanced weights predict the rare one too often, which lowers the F-score.
        weights = sizes[classes] ** (-0.5 if len(sizes) == 2 else -1.0)
        self._features, self._classes, self._weights = features, classes, weights / weights.mean()
        self._own = np.arange(len(sizes)) if len(sizes) > 2 else np.array([1])
        # A row for each class that is set against the rest.
        self._signs = np.where(classes == self._own[:, None], 1.0, -1.0)
        svm = DenseSvm if isinstance(features, np.ndarray) else SparseSvm
        self._svms = [svm(features[: len(classes)], signs, self._weights) for signs in self._signs]

    def predict(self, cost: float, rows: np.ndarray | slice, fitted: np.ndarray | None = None) -> np.ndarray:
        """The classes of these rows, after learning from the labelled rows where `fitted` is true."""
        scores = self._scores(cost, rows, np.ones(len(self._classes), bool) if fitted is None else fitted)
        return scores.argmax(axis=0) if len(scores) > 1 else (scores[0] > 0).astype(np.intp)

    def best_cost(self) -> float:
        """The C with the least cross-validated loss, which is steadier than an F-score.

        The loss has one minimum, so the search walks downhill from a typical value.
        """
        best, least = _FIRST_COST, self._held_out_loss(COSTS[_FIRST_COST])
        for step in (-1, 1):
            while 0 <= best + step < len(COSTS) and (loss := self._held_out_loss(COSTS[best + step])) < least:
                best, least = best + step, loss
            if best != _FIRST_COST:
                break
        return COSTS[best]

    def _held_out_loss(self, cost: float) -> float:
        """The squared hinge loss at the best scale of the scores.

        A small C shrinks the scores without changing a prediction, so their scale must not count.
        """
        folds, margins, weights = np.arange(len(self._classes)) % FOLDS, [], []
        # In a large corpus the first folds already settle it.
        for fold in range(min(FOLDS, -(-_ENOUGH_HELD_OUT * FOLDS // len(folds)))):
            held_out = np.flatnonzero(folds == fold)
            margins.append(self._signs[:, held_out] * self._scores(cost, held_out, folds != fold))
            weights.append(self._weights[held_out])
        margin, weight = np.hstack(margins), np.hstack(weights)
        return min(float((np.maximum(0, 1 - scale * margin) ** 2 @ weight).sum()) for scale in _SCALES)

    def _scores(self, cost: float, rows: np.ndarray | slice, fitted: np.ndarray) -> np.ndarray:
        solutions = np.array([svm.fit(cost, fitted) for svm in self._svms], np.float32)
        return (self._features[rows] @ solutions[:, :-1].T + solutions[:, -1]).T


class SparseSvm:
    def __init__(self, features: sparse.csr_array, signs: np.ndarray, weights: np.ndarray) -> None:
        # liblinear takes only 32-bit indices.
        indices = features.indices.astype(np.int32, copy=False), features.indptr.astype(np.int32, copy=False)
        self._features = sparse.csr_array((features.data, *indices), features.shape)
        self._signs, self._weights = signs, weights

    def fit(self, cost: float, fitted: np.ndarray) -> np.ndarray:
        """The weights and then the intercept, learnt from the rows where `fitted` is true."""
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.svm import LinearSVC

        signs = self._signs[fitted]
        if len(np.unique(signs)) < 2:  # a fold of a tiny corpus
            return np.append(np.zeros(self._features.shape[1]), np.sign(signs.sum()))
        svm = LinearSVC(C=cost, dual=True, tol=0.01, random_state=0)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            svm.fit(self._features[fitted], signs, sample_weight=self._weights[fitted])
        return np.append(svm.coef_, svm.intercept_)


class DenseSvm:
    """Newton's method (Keerthi and DeCoste 2005), with each fit starting from the one before.

    Few texts enter or leave the margin from one step or fit to the next, so the Hessian is updated and never
    rebuilt. That makes a search over C and cross-validation cost little more than one fit.
    """

    def __init__(self, features: np.ndarray, signs: np.ndarray, weights: np.ndarray) -> None:
        self._features, self._signs, self._weights = features, signs, weights
        self._solution = np.zeros(features.shape[1] + 1)
        self._scores = np.zeros(len(features))
        self._inside = np.zeros(len(features), bool)
        self._gram = np.zeros((len(self._solution),) * 2)

    def fit(self, cost: float, fitted: np.ndarray) -> np.ndarray:
        """The weights and then the intercept, learnt from the rows where `fitted` is true."""
        costs = 2 * cost * self._weights * fitted
        for _ in range(_MAX_STEPS):
            slack = self._slack(self._scores)
            self._move_margin((slack > 0) & fitted)
            pulls = (costs * slack * self._signs).astype(np.float32)
            gradient = self._solution - np.append(pulls @ self._features, pulls.sum())
            step = -np.linalg.solve(np.eye(len(gradient)) + 2 * cost * self._gram, gradient)
            change = self._features @ step[:-1].astype(np.float32) + step[-1]
            share = self._line_search(step, change, costs)
            self._solution += share * step
            self._scores += share * change
            if np.abs(change).max() < _TOLERANCE or not share:
                break
        return self._solution.copy()

    def _slack(self, scores: np.ndarray) -> np.ndarray:
        return np.maximum(0, 1 - self._signs * scores)

    def _move_margin(self, inside: np.ndarray) -> None:
        for sign, rows in ((1, inside & ~self._inside), (-1, self._inside & ~inside)):
            weighted = np.ones((np.count_nonzero(rows), len(self._solution)), np.float32)
            weighted[:, :-1] = self._features[rows]
            weighted *= np.sqrt(self._weights[rows, None], dtype=np.float32)
            self._gram += sign * (weighted.T @ weighted)
        self._inside = inside

    def _line_search(self, step: np.ndarray, change: np.ndarray, costs: np.ndarray) -> float:
        def objective(share: float) -> float:
            solution = self._solution + share * step
            return solution @ solution + costs @ self._slack(self._scores + share * change) ** 2

        before = objective(0)
        return next((share for share in 0.5 ** np.arange(12) if objective(share) < before), 0.0)


@dataclass(frozen=True)
class ClassTask:
    """Rows of the corpus, without copies: those to learn from, then those to score."""

    rows: np.ndarray
    names: np.ndarray  # of the classes that are learnt
    known_classes: np.ndarray  # of the rows that are learnt from, as places in `names`
    scored_labels: np.ndarray

    @property
    def known(self) -> int:
        """How many rows are learnt from."""
        return len(self.known_classes)

    @property
    def scored_rows(self) -> np.ndarray:
        return self.rows[self.known :]

    @property
    def is_scorable(self) -> bool:
        """An F-score needs texts of two classes to score, which for sentiment are the two poles."""
        return len(set(self.scored_labels.tolist()) - {NEUTRAL}) >= 2

    def predict(self, features: Matrix) -> np.ndarray:
        """Labels for the scored texts, from scaled features with a row for each of `rows`."""
        classifier = Classifier(features, self.known_classes)
        return self.names[classifier.predict(classifier.best_cost(), slice(self.known, None))]


def sentiment_task(corpus: pd.DataFrame, size: int = 2, scored: str = TEST) -> ClassTask | None:
    """Score on `test` after learning from train and dev, or on `dev` after learning from train.

    None if one of the `size` classes has no text to learn from.
    """
    task = _task(corpus, SENTIMENTS[:size], scored)
    return task if len(task.names) == size else None


def any_class_task(corpus: pd.DataFrame) -> ClassTask | None:
    """Every label is a class. One that only test texts have is scored, and never predicted."""
    task = _task(corpus, sorted(set(corpus["label"]) - {""}), TEST)
    return task if len(task.names) >= 2 and len(task.scored_rows) else None


def scorable_tasks(corpus: pd.DataFrame, scored: str = TEST) -> list[ClassTask]:
    """The two-class and the three-class sentiment task on a split, as far as the labels allow them."""
    tasks = (sentiment_task(corpus, size, scored) for size in (2, 3))
    return [task for task in tasks if task and task.is_scorable]


def polarity_task(corpus: pd.DataFrame) -> ClassTask | None:
    """The task that predicts a sentiment for every text: with three classes if there are neutral texts."""
    return sentiment_task(corpus, 3) or sentiment_task(corpus, 2)


def _task(corpus: pd.DataFrame, labels: Sequence[str], scored: str) -> ClassTask:
    classes = pd.Index(labels).get_indexer(corpus["label"])
    usable = (classes >= 0) & corpus["copy_of"].eq("").to_numpy()
    known = np.flatnonzero(usable & corpus["split"].isin([TRAIN, DEV] if scored == TEST else [TRAIN]))
    tested = np.flatnonzero(usable & corpus["split"].eq(scored))
    learnt, known_classes = np.unique(classes[known], return_inverse=True)
    names = np.array(labels, str)
    return ClassTask(np.concatenate([known, tested]), names[learnt], known_classes, names[classes[tested]])
