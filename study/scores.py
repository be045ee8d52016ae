"""The paper's sentiment score."""

import numpy as np
from numpy.typing import ArrayLike

from study.records import NEGATIVE, POSITIVE


def class_f(labels: ArrayLike, predicted: ArrayLike, name: str) -> float:
    """F = 2·TP / (labelled + predicted), and 0 for a class that is neither."""
    is_labelled, is_predicted = np.asarray(labels) == name, np.asarray(predicted) == name
    return float(2 * np.sum(is_labelled & is_predicted) / max(1, is_labelled.sum() + is_predicted.sum()))


def polarity_f(labels: ArrayLike, predicted: ArrayLike) -> float:
    """(F_positive + F_negative) / 2, from 0 to 1, with two classes or three."""
    return (class_f(labels, predicted, POSITIVE) + class_f(labels, predicted, NEGATIVE)) / 2
