"""A method's F-score, from the same matrix as its lists."""

from dataclasses import astuple

import numpy as np
import pandas as pd

from embeddings.evaluation.sentiment import matrix_predictions
from embeddings.evaluation.sentiment_tasks import scorable, sentiment_task
from study.design.frozen import f_score_of
from study.folder import Study
from study.folder.scored_labels import labels_digest
from study.io.array_cache import cache_key, cached_arrays
from study.io.terminal import Progress, no_progress
from study.methods.conditions import FScore
from study.methods.method import Method


def method_f_score(
    study: Study, method: Method, corpus: pd.DataFrame, progress: Progress = no_progress
) -> FScore | None:
    """None if the labels allow no score, or the method has no row for many labelled texts."""
    task = sentiment_task(corpus)
    if task is None or not scorable(task):
        return None
    labelled = corpus.iloc[np.sort(task.rows)]
    if not method.can_be_scored(labelled):
        return None

    def score() -> list[np.ndarray]:
        step = f"F-score of {method.condition.name}"
        progress(step, 0)
        weights = method.corpus_weights(labelled)
        progress(step, 0.5)
        predictions = matrix_predictions(labelled.reset_index(drop=True), weights)
        progress(step, 1)
        return [np.array(astuple(f_score_of(predictions))[:3])]

    labels, condition = labels_digest(corpus), method.condition
    folder = study.cache_path / "f-scores" / cache_key(condition.name)
    positive, negative, texts = cached_arrays(folder, [condition.fingerprint, labels], ["f"], score)[
        0
    ].tolist()
    return FScore(positive, negative, int(texts), labels=labels)
