"""F-scores: the paper's for sentiment, and macro F for any classes."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from study.records import NEGATIVE, POSITIVE


def class_f(labels: ArrayLike, predicted: ArrayLike, name: str) -> float:
    """F = 2·TP / (labelled + predicted), and 0 for a class that is neither."""
    is_labelled, is_predicted = np.asarray(labels) == name, np.asarray(predicted) == name
    return float(2 * np.sum(is_labelled & is_predicted) / max(1, is_labelled.sum() + is_predicted.sum()))


def polarity_f(labels: ArrayLike, predicted: ArrayLike) -> float:
    """(F_positive + F_negative) / 2, from 0 to 1, with two classes or three."""
    return (class_f(labels, predicted, POSITIVE) + class_f(labels, predicted, NEGATIVE)) / 2


def macro_f(labels: ArrayLike, predicted: ArrayLike) -> float:
    """The mean F of the classes that are labelled or predicted, as scikit-learn has it.

    >>> round(macro_f(["a", "a", "b"], ["a", "c", "b"]), 3)
    0.556
    """
    return float(np.mean([class_f(labels, predicted, name) for name in np.union1d(labels, predicted)]))


def polarity_f_by_seed(predictions: pd.DataFrame) -> pd.Series:
    """`polarity_f` of a stored table of predictions, by number of classes, model and seed."""
    runs = predictions.groupby(["classes", "model", "seed"])[["label", "predicted"]]
    return runs.apply(lambda run: polarity_f(run["label"], run["predicted"]))
