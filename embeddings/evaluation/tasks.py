"""Which texts a classifier learns from, and which it is scored on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from embeddings.evaluation.classifier import Classifier, Matrix
from study.corpus.splits import DEV, TEST, TRAIN
from study.records import NEGATIVE, NEUTRAL, POSITIVE

SENTIMENTS = (POSITIVE, NEGATIVE, NEUTRAL)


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
