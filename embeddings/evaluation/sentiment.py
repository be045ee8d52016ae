"""Sentiment from any matrix: predictions for F-scores, and a predicted polarity for every text."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np
import pandas as pd

from embeddings.engine import TokenIds
from embeddings.evaluation.bag_of_words import tfidf_matrix
from embeddings.evaluation.classifier import FOLDS, Classifier, Matrix, scale_rows
from embeddings.evaluation.sentiment_tasks import CLASSES, SentimentTask, scorable, sentiment_task
from embeddings.models.model import Model
from embeddings.models.training_set import TrainingSet
from study.corpus.scores import polarity_f
from study.folder import original_ids
from study.methods.model_names import ModelName

BASELINE = "tfidf"

# Fixed, since a C chosen by cross-validation would have seen every label.
_POLARITY_COST = 0.3


def matrix_predictions(corpus: pd.DataFrame, weights: Matrix) -> pd.DataFrame | None:
    """The two-class predictions for the test texts, from a dense or sparse row for each text of the corpus.

    Returns the columns text_id, label and predicted, or None if the labels allow no F-score.
    """
    task = sentiment_task(corpus)
    if task is None or not scorable(task):
        return None
    predicted = _predict(task, scale_rows(weights[task.rows], slice(task.known)))
    return _scored_texts(corpus, task, predicted).reset_index(drop=True)


def model_predictions(
    corpus: pd.DataFrame, tasks: Sequence[SentimentTask], vectors: Mapping[ModelName, np.ndarray], seed: int
) -> pd.DataFrame:
    """Predictions of a PV-DBOW and a PV-DM model, each alone and joined, from their vectors of the corpus."""
    tables = defaultdict(list)
    for task in tasks:
        scaled = {name.value: scale_rows(own[task.rows], slice(task.known)) for name, own in vectors.items()}
        scaled[f"{next(iter(vectors)).start}-both"] = np.hstack(list(scaled.values()))
        for name, features in scaled.items():
            tables[name].append(_table(corpus, task, name, seed, features))
    return pd.concat(chain.from_iterable(tables.values()))


def baseline_predictions(
    corpus: pd.DataFrame, tasks: Sequence[SentimentTask], training: TrainingSet, seed: int
) -> pd.DataFrame:
    """Predictions from tf-idf, with the classifier and the tuning that the models get."""
    return pd.concat(
        _table(corpus, task, BASELINE, seed, tfidf_matrix(task_tokens(training, task), task.known))
        for task in tasks
    )


def f_score(training: TrainingSet, model: Model, task: SentimentTask) -> float:
    """The F-score of a model that has no text vectors yet."""
    vectors = model.infer(training.corpus_ids(model).take(task.rows))
    return polarity_f(task.scored_labels, _predict(task, scale_rows(vectors, slice(task.known))))


def polarity_table(corpus: pd.DataFrame, task: SentimentTask, vectors: np.ndarray) -> pd.DataFrame:
    """A text whose label is learnt from is predicted from the other folds; a copy, as its original."""
    known = task.rows[: task.known]
    order = np.concatenate([known, np.setdiff1d(np.arange(len(corpus)), known)])
    classifier = Classifier(scale_rows(vectors[order], slice(task.known)), task.known_classes)
    predicted = np.empty(len(corpus), np.intp)
    predicted[order[task.known :]] = classifier.predict(_POLARITY_COST, slice(task.known, None))
    folds = np.arange(task.known) % FOLDS
    for fold in range(FOLDS):
        held_out = np.flatnonzero(folds == fold)
        predicted[known[held_out]] = classifier.predict(_POLARITY_COST, held_out, folds != fold)
    places = pd.Index(corpus["text_id"]).get_indexer(original_ids(corpus))
    return corpus[["text_id"]].assign(polarity=CLASSES[predicted[places]])


def task_tokens(training: TrainingSet, task: SentimentTask) -> TokenIds:
    """Every token of the task's texts, rare ones included."""
    return training.encoded.texts.take(training.corpus_places[task.rows])


def _table(
    corpus: pd.DataFrame, task: SentimentTask, model: str, seed: int, features: Matrix
) -> pd.DataFrame:
    table = _scored_texts(corpus, task, _predict(task, features))
    table = table.assign(model=model, classes=task.size, seed=seed)
    return table[["model", "classes", "seed", "text_id", "label", "predicted"]]


def _predict(task: SentimentTask, features: Matrix) -> np.ndarray:
    """Labels for the scored texts, from features in the task's order."""
    classifier = Classifier(features, task.known_classes)
    return CLASSES[classifier.predict(classifier.best_cost(), slice(task.known, None))]


def _scored_texts(corpus: pd.DataFrame, task: SentimentTask, predicted: np.ndarray) -> pd.DataFrame:
    return corpus[["text_id", "label"]].iloc[task.scored_rows].assign(predicted=predicted)
