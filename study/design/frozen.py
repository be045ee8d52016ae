"""Reading back the F-scores that were frozen with a round."""

from collections.abc import Iterator

import pandas as pd

from study.corpus.scores import class_f
from study.folder import Study
from study.folder.results import Result, round_part
from study.methods.conditions import Condition, FScore
from study.records import NEGATIVE, POSITIVE, Design

# Of format 1's readouts, only this one listed the very vectors that were scored.
_RAW_READOUT = "paper"


def f_scores(study: Study, design: Design) -> dict[str, FScore]:
    """By condition. Controls, lists alone and studies without labels have none."""
    scores = {condition.name: condition.f_score for condition in design.conditions if condition.f_score}
    # Format 1 stored no list lengths, and kept a copy of the models' predictions beside the round.
    models = [condition for condition in design.conditions if condition.model and not condition.longest]
    if models and (stored := study.read_result(Result.PREDICTIONS, round_part(design.id))) is not None:
        scores.update(_format_1_scores(models, stored))
    return scores


def f_score_of(predictions: pd.DataFrame, labels: str = "", same_matrix: bool = True) -> FScore:
    """From a table of test texts with `label` and `predicted`."""
    positive, negative = (
        class_f(predictions["label"], predictions["predicted"], name) for name in (POSITIVE, NEGATIVE)
    )
    return FScore(positive, negative, len(predictions), predictions["label"].nunique(), labels, same_matrix)


def _format_1_scores(conditions: list[Condition], stored: pd.DataFrame) -> Iterator[tuple[str, FScore]]:
    for condition in conditions:
        own = stored[stored["model"] == condition.model]
        if len(own):
            own = own[own["classes"] == own["classes"].min()]
            # `train` stores its seed first; the others are `evaluate`'s retrainings.
            own = own[own["seed"] == own["seed"].iloc[0]]
            yield condition.name, f_score_of(own, same_matrix=condition.readout == _RAW_READOUT)
