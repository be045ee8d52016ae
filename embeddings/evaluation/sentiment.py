"""Sentiment from any matrix: predictions for F-scores, the tf-idf baseline, and every text's polarity."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from embeddings.engine import TokenIds
from embeddings.evaluation.classifier import FOLDS, Classifier, ClassTask, scale_rows
from embeddings.models.training_set import TrainingSet
from study.folder import original_ids
from study.methods.model_names import ModelName

BASELINE = "tfidf"

# Fixed, since a C chosen by cross-validation would have seen every label.
_POLARITY_COST = 0.3


def prediction_table(
    corpus: pd.DataFrame, task: ClassTask, model: str, seed: int, predicted: np.ndarray
) -> pd.DataFrame:
    """As `Result.PREDICTIONS` holds it."""
    table = corpus.iloc[task.scored_rows].assign(
        model=model, classes=len(task.names), seed=seed, predicted=predicted
    )
    return table[["model", "classes", "seed", "text_id", "label", "predicted"]]


def model_predictions(
    corpus: pd.DataFrame, tasks: Sequence[ClassTask], matrices: Mapping[ModelName, np.ndarray], seed: int
) -> pd.DataFrame:
    """Predictions of a PV-DBOW and a PV-DM model, each alone and joined, from their rows for the corpus."""
    tables = []
    for task in tasks:
        scaled = {name.value: scale_rows(own[task.rows], slice(task.known)) for name, own in matrices.items()}
        scaled[f"{next(iter(matrices)).start}-both"] = np.hstack(list(scaled.values()))
        tables += [
            prediction_table(corpus, task, name, seed, task.predict(own)) for name, own in scaled.items()
        ]
    return pd.concat(tables)


def baseline_predictions(
    corpus: pd.DataFrame, task: ClassTask, training: TrainingSet, seed: int
) -> pd.DataFrame:
    """Predictions from tf-idf, with the classifier and the tuning that the models get."""
    predicted = task.predict(tfidf_matrix(task_tokens(training, task), task.known))
    return prediction_table(corpus, task, BASELINE, seed, predicted)


def polarity_table(corpus: pd.DataFrame, task: ClassTask, vectors: np.ndarray) -> pd.DataFrame:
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
    return corpus[["text_id"]].assign(polarity=task.names[predicted[places]])


def task_tokens(training: TrainingSet, task: ClassTask) -> TokenIds:
    """Every token of the task's texts, rare ones included."""
    return training.encoded.texts.take(training.corpus_places[task.rows])


def count_matrix(texts: TokenIds, bigrams: bool = False) -> sparse.csr_array:
    """A row per text and a column per token id; with `bigrams`, then one per pair of neighbours."""
    ids = texts.ids[texts.offsets[0] : texts.offsets[-1]]
    rows = np.repeat(np.arange(len(texts), dtype=np.int32), texts.lengths)
    width = int(ids.max(initial=0)) + 1
    if bigrams:
        joined = rows[1:] == rows[:-1]
        kinds, pairs = np.unique((ids[:-1] * np.int64(width) + ids[1:])[joined], return_inverse=True)
        ids = np.concatenate([ids, width + pairs], dtype=np.int32)
        rows, width = np.concatenate([rows, rows[1:][joined]]), width + len(kinds)
    return sparse.csr_array((np.ones(len(ids), np.float32), (rows, ids)), shape=(len(texts), width))


def tfidf_matrix(texts: TokenIds, known: int) -> sparse.csr_array:
    """Word 1–2-grams with sublinear tf, in rows of length 1. The first `known` texts give terms and idf."""
    from sklearn.feature_extraction.text import TfidfTransformer

    counts = count_matrix(texts, bigrams=True)
    seen = np.flatnonzero(np.bincount(counts[:known].indices))
    counts = counts[:, seen if len(seen) else [0]]
    return sparse.csr_array(TfidfTransformer(sublinear_tf=True).fit(counts[:known]).transform(counts))
