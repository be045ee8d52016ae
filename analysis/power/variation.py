"""Where the variation in a list's Top-5 score comes from, estimated from a pilot or assumed."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from analysis.statistics.simulation import Simulator, crossed
from analysis.statistics.tallies import PRIMARY_TOP
from study.errors import UserError

MIN_PILOT_TEXTS = 5


@dataclass(frozen=True)
class Variation:
    """Variances of the share of a list's top words that one worker ticks."""

    worker: float
    text: float
    worker_by_condition: float
    text_by_condition: float
    worker_by_text: float
    rest: float


@cache
def assumed_variation() -> Variation:
    """That of the simulator's default effects at rates near a half, where judgments vary most."""
    study = Simulator({"a": 0.5, "b": 0.45}, words=PRIMARY_TOP).run(
        crossed(workers=300, texts=1500, conditions=2, screens=30), np.random.default_rng(0)
    )
    return estimate_variation(study.judgments)


def estimate_variation(judgments: pd.DataFrame) -> Variation:
    """By the method of moments: two scores covary by the variances of the effects that they share."""
    top = judgments[judgments["rank"] <= PRIMARY_TOP]
    scores = top.groupby(["worker", "text_id", "condition"], observed=True)["related"].mean().reset_index()
    residuals = scores["related"] - scores.groupby("condition", observed=True)["related"].transform("mean")
    total = float(np.square(residuals).mean())
    if scores["text_id"].nunique() < MIN_PILOT_TEXTS or not total > 1e-12:
        raise UserError(
            f"A pilot needs varied answers on at least {MIN_PILOT_TEXTS} texts. Leave it out for now."
        )

    def pairs(*shared: str) -> np.ndarray:
        """The sum of products, and the number, of the pairs of scores that share these."""
        groups = residuals.groupby([scores[name] for name in shared], observed=True)
        return np.array(
            [
                np.square(groups.sum()).sum() - total * len(scores),
                np.square(groups.size()).sum() - len(scores),
            ]
        )

    def effect(among: np.ndarray, explained: float = 0) -> float:
        return max(0.0, among[0] / among[1] - explained) if among[1] else 0.0

    same_list, same_habit = pairs("text_id", "condition"), pairs("worker", "condition")
    same_meeting = pairs("worker", "text_id")
    worker = effect(pairs("worker") - same_habit - same_meeting)
    text = effect(pairs("text_id") - same_list - same_meeting)
    by_worker, by_meeting = effect(same_habit, worker), effect(same_meeting, worker + text)
    rest = max(total - worker - text - by_worker - by_meeting, 0.05 * total)
    if same_list[1]:
        by_text = min(rest, effect(same_list, text))
    else:
        # With one judge per item, a list's own quality cannot be told from the judge's noise.
        assumed = assumed_variation()
        by_text = rest * assumed.text_by_condition / (assumed.text_by_condition + assumed.rest)
    return Variation(worker, text, by_worker, by_text, by_meeting, rest - by_text)
