"""Sentiment from text vectors: test predictions for F-scores, and a predicted polarity for every text."""

import numpy as np
import pandas as pd

from embeddings.model import MODEL_NAMES, load_model
from embeddings.seeds import unit_rows
from embeddings.svm import MarginSolver
from study.folder import Study
from study.records import NEGATIVE, NEUTRAL, POSITIVE
from study.terminal import Progress, no_progress

_COST = 0.3
_FOLDS = 5


def store_predictions(study: Study, progress: Progress = no_progress) -> None:
    """Write the results "predictions" and "polarity"; nothing unless both polarities have training texts."""
    corpus = study.corpus()
    labels, first = corpus["label"].to_numpy(str), corpus["copy_of"].eq("").to_numpy()
    fitted = first & corpus["split"].ne("test").to_numpy() & np.isin(labels, [POSITIVE, NEGATIVE, NEUTRAL])
    if not {POSITIVE, NEGATIVE} <= set(labels[fitted]):
        return
    tested = first & corpus["split"].eq("test").to_numpy()
    tasks = [[POSITIVE, NEGATIVE]] + ([[POSITIVE, NEGATIVE, NEUTRAL]] if NEUTRAL in labels[fitted] else [])
    tables = []
    for done, name in enumerate(MODEL_NAMES):
        progress("Sentiment", done / len(MODEL_NAMES))
        model = load_model(study, name)
        features = _features(model.text_vectors, fitted)
        for classes in tasks:
            predict, known = _Classifier(features, labels, classes), np.isin(labels, classes)
            predicted = predict(fitted & known)
            table = corpus[["text_id", "label"]].assign(predicted=predicted)[tested & known]
            tables.append(table.assign(model=name, classes=len(classes), seed=model.hyperparameters.seed))
        if name == "seeded-dbow":
            folds = np.where(fitted, np.cumsum(fitted) % _FOLDS, -1)
            for fold in range(_FOLDS):
                predicted[folds == fold] = predict(fitted & (folds != fold))[folds == fold]
            polarity = pd.Series(predicted, corpus["text_id"])
            originals = corpus["text_id"].where(first, corpus["copy_of"])
            study.write_result(
                "polarity", corpus[["text_id"]].assign(polarity=polarity[originals].to_numpy())
            )
    study.write_result("predictions", pd.concat(tables))
    progress("Sentiment", 1)


def _features(vectors: np.ndarray, fitted: np.ndarray) -> np.ndarray:
    centred = unit_rows(vectors - vectors[fitted].mean(axis=0))
    return np.hstack([centred, np.ones((len(vectors), 1), np.float32)])


class _Classifier:
    def __init__(self, features: np.ndarray, labels: np.ndarray, classes: list[str]) -> None:
        self._classes, self._features, self._labels = np.array(classes), features, labels

    def __call__(self, fitted: np.ndarray) -> np.ndarray:
        members = [self._labels == name for name in self._classes]
        weights = sum(own * fitted.sum() / len(members) / max(1, (own & fitted).sum()) for own in members)
        solvers = (MarginSolver(self._features, np.where(own, 1.0, -1.0), weights) for own in members)
        return self._classes[np.argmax([solver.scores(_COST, fitted) for solver in solvers], axis=0)]
