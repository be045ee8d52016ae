"""Letting a pilot's judgments replace the planning assumptions."""

from dataclasses import replace

import numpy as np
import pandas as pd

from analysis.power.advice import Question, Variation
from analysis.statistics.judgments import combined, counted, screen_columns, sources
from analysis.statistics.tallies import PRIMARY_TOP, Tallies
from study.design.workload import MIN_ASSISTED_TEXTS, MIN_JUDGES, screen_seconds
from study.errors import UserError
from study.methods.conditions import ConditionName, Pair
from study.records import Source
from study.tasks.task import Task

MIN_PILOT_TEXTS = 5


def pilot_rows(judgments: pd.DataFrame, task: str | None, with_simulated: bool) -> pd.DataFrame | None:
    """The rows to learn from: those of the task's leading rounds, by people or else by a model."""
    table = judgments[judgments["task"] == task] if task else judgments
    wanted = [source for source in sources(table) if with_simulated or source != Source.SIMULATED]
    return next((rows for source in wanted if len(rows := counted(table, source))), None)


def informed_by(question: Question, pilot: pd.DataFrame, task: Task) -> tuple[Question, Pair]:
    """The question with the pilot's variation and pace, and the two conditions that gave them.

    Those are the planned pair whose difference varies most, since methods with nearly the same lists would
    flatter the others. The effect stays the user's: one estimated from a small pilot would mostly be noise.
    """
    tallies = Tallies(pilot)
    if len(tallies.conditions) < 2:
        raise UserError("A pilot needs judgments under two conditions.")
    of_controls = question.shape.against_controls
    pairs = [(a, b) for a, b in tallies.planned if ConditionName.parse(b).is_control == of_controls]
    each = {
        pair: estimate_variation(task.dimension_scores(pilot[pilot["condition"].isin(pair)]))
        for pair in pairs or [(tallies.conditions[0], tallies.conditions[1])]
    }
    compared, found = max(each.items(), key=lambda one: one[1].text_by_condition + one[1].rest / MIN_JUDGES)
    if pilot["source"].iloc[0] == Source.MODEL:
        # A model shows how far texts and lists differ, but neither how people differ nor how fast they are.
        by_list = found.text_by_condition + found.rest
        variation = replace(question.variation, text=found.text, text_by_condition=by_list)
        return replace(question, variation=variation), compared
    question, timed = replace(question, variation=found), named_words(pilot[pilot["seconds"] > 0])
    if not timed.empty:
        screens = timed.groupby(screen_columns(timed), observed=True).agg(
            seconds=("seconds", "first"), words=("word", "nunique")
        )
        if question.dimensions:
            # Not every word on such a screen has a row.
            screens["words"] = question.words_per_screen
        paces = screens["seconds"] / screens["words"].map(screen_seconds)
        question = replace(question, pace=float(paces.median()))
    return question, compared


def estimate_variation(judgments: pd.DataFrame) -> Variation:
    """By the method of moments: two scores covary by the variances of the effects that they share."""
    top = judgments[judgments["rank"] <= PRIMARY_TOP]
    scores = top.groupby(["worker", "text_id", "condition"], observed=True)["related"].mean().reset_index()
    residuals = scores["related"] - scores.groupby("condition", observed=True)["related"].transform("mean")
    total = float(np.square(residuals).mean())
    if scores["text_id"].nunique() < MIN_PILOT_TEXTS or not total > 1e-12:
        raise UserError(
            f"A pilot needs varied answers on at least {MIN_PILOT_TEXTS} texts. Collect more, or run power "
            "without it."
        )

    def pairs(*shared: str) -> np.ndarray:
        """The sum of products, and the number, of the pairs of scores that share these."""
        groups = residuals.groupby([scores[name] for name in shared], observed=True)
        with_themselves = np.array([total * len(scores), len(scores)])
        return np.array([np.square(groups.sum()).sum(), np.square(groups.size()).sum()]) - with_themselves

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
        assumed = Variation()
        by_text = rest * assumed.text_by_condition / (assumed.text_by_condition + assumed.rest)
    return Variation(worker, text, by_worker, by_text, by_meeting, rest - by_text)


def named_words(pilot: pd.DataFrame) -> pd.DataFrame:
    """Words that the table does not name are taken to be all different."""
    return pilot.assign(word=combined(pilot, ["condition", "rank"])) if (pilot["word"] == "").any() else pilot


def with_best_model(question: Question, people: pd.DataFrame, models: pd.DataFrame) -> tuple[Question, str]:
    """The question for the model that foresees most, and its name. The report never averages models."""
    measured = [
        (found, str(judge))
        for judge, model in models.groupby("worker", observed=True)
        if (found := with_model_foresight(question, people, model))
    ]
    return max(measured, key=lambda one: one[0].model_foresight, default=(question, ""))


def with_model_foresight(question: Question, people: pd.DataFrame, model: pd.DataFrame) -> Question | None:
    """The question with what a model explained of the difference between the two conditions of `people`.

    None if the model judged too few of their texts.
    """

    def differences(table: pd.DataFrame) -> pd.Series:
        top = table[(table["rank"] <= PRIMARY_TOP) & table["condition"].isin(people["condition"].unique())]
        scores = top.pivot_table("related", "text_id", "condition", observed=True)
        return scores.diff(axis=1).iloc[:, -1] if len(scores.columns) else pd.Series(dtype=float)

    both = pd.concat([differences(people), differences(model)], axis=1, keys=["people", "model"]).dropna()
    if len(both) < MIN_ASSISTED_TEXTS:
        return None
    (own, shared), (_, models) = both.cov().to_numpy()
    # Less what a model that answers at random would seem to explain.
    explained = max(0, shared) ** 2 / max(models, 1e-12) - own / len(both)
    foresight = explained / max(2 * question.variation.text_by_condition, 1e-12)
    return replace(question, model_foresight=min(1, max(0, foresight)))
