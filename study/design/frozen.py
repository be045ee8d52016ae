"""Reading back the F-scores that were frozen with a round."""

import pandas as pd

from study.corpus.scores import class_f
from study.methods.conditions import FScore
from study.records import NEGATIVE, POSITIVE


def f_score_of(predictions: pd.DataFrame, labels: str = "", same_matrix: bool = True) -> FScore:
    """From a table of test texts with `label` and `predicted`."""
    positive, negative = (
        class_f(predictions["label"], predictions["predicted"], name) for name in (POSITIVE, NEGATIVE)
    )
    return FScore(positive, negative, len(predictions), predictions["label"].nunique(), labels, same_matrix)
