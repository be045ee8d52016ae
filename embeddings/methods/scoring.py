"""A method's F-scores, from the same matrix as its lists. `train` and `design` share each prediction."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from threadpoolctl import threadpool_limits

from embeddings.evaluation.classifier import ClassTask, any_class_task, scale_rows, scorable_tasks
from study.corpus.scores import class_f, macro_f
from study.folder import Study
from study.folder.scored_labels import labels_digest
from study.io.array_cache import cache_key, cached_arrays
from study.io.terminal import Progress, no_progress
from study.methods.conditions import FScore
from study.methods.method import NO_COLUMN, Method, Weights, top_columns
from study.records import NEGATIVE, POSITIVE


class Scorer:
    """Scores methods on a study's test texts: positive against negative, or on all of its own classes."""

    def __init__(self, study: Study, corpus: pd.DataFrame) -> None:
        self._study, self._corpus, self._labels = study, corpus, labels_digest(corpus)
        self.task = (
            any_class_task(corpus) if study.settings.classes else next(iter(scorable_tasks(corpus)), None)
        )

    def f_score(self, method: Method) -> FScore | None:
        """None if the labels allow no score, or the method has no row for many labelled texts."""
        task, listed = self.task, method.list_length or self._study.settings.design.words
        if task is None or not method.can_be_scored(self._corpus.iloc[task.rows]):
            return None
        task = self._affordable(task, method)
        weights = cache(partial(method.corpus_weights, self._corpus.iloc[task.rows]))
        whole = self._predicted(task, method, "whole", weights)
        shown = self._predicted(task, method, f"top-{listed}", lambda: listed_weights(weights(), listed))
        sampled = None if task is self.task else task.known
        return replace(self._score(task, whole), shown=self._score(task, shown).mean, sampled=sampled)

    def predicted(self, task: ClassTask, method: Method) -> np.ndarray:
        """The labels behind the method's F."""
        return self._predicted(
            task, method, "whole", partial(method.corpus_weights, self._corpus.iloc[task.rows])
        )

    def _affordable(self, task: ClassTask, method: Method) -> ClassTask:
        """A slow method spends up to half of its texts on the test split, and learns from the rest."""
        if method.most_texts is None or len(task.rows) <= method.most_texts:
            return task
        texts = self._corpus.iloc[task.rows].reset_index(drop=True)
        scored = method.affordable(texts[task.known :], 0.5).index.to_numpy()
        known = method.affordable(texts[: task.known], 1 - len(scored) / method.most_texts).index.to_numpy()
        learnt, classes = np.unique(task.known_classes[known], return_inverse=True)
        labels = task.scored_labels[scored - task.known]
        return ClassTask(task.rows[[*known, *scored]], task.names[learnt], classes, labels)

    def _predicted(
        self, task: ClassTask, method: Method, part: str, weights: Callable[[], Weights]
    ) -> np.ndarray:
        condition, classes = method.condition, self._study.settings.classes
        (predicted,) = cached_arrays(
            self._study.cache_path / "predictions" / cache_key([condition.name, part]),
            [condition.fingerprint, self._labels, task.names.tolist(), len(task.rows), classes],
            ["labels"],
            lambda: [task.predict(scale_rows(weights(), slice(task.known)))],
        )
        return predicted

    def _score(self, task: ClassTask, predicted: np.ndarray) -> FScore:
        labels = task.scored_labels
        score = FScore(None, None, len(labels), len({*task.names, *labels}), self._labels)
        if self._study.settings.classes:
            return replace(score, macro=macro_f(labels, predicted))
        positive, negative = (class_f(labels, predicted, name) for name in (POSITIVE, NEGATIVE))
        return replace(score, positive=positive, negative=negative)


def method_f_score(
    study: Study, method: Method, corpus: pd.DataFrame, progress: Progress = no_progress
) -> FScore | None:
    step = f"F-score of {method.condition.name}"
    progress(step, 0)
    # As in `train`: the number of threads changes how sums are rounded.
    with threadpool_limits(1, "blas"):
        score = Scorer(study, corpus).f_score(method)
    progress(step, 1)
    return score


def listed_weights(weights: Weights, count: int) -> csr_array:
    """The matrix with zeros in place of all but each row's list."""
    columns = top_columns(weights, count)
    rows, ranks = np.nonzero(columns != NO_COLUMN)
    places = rows, columns[rows, ranks]
    return csr_array((weights[places], places), shape=weights.shape)
