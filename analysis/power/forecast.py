"""A plan's power and precision, from simulated studies that are tested as the report tests them."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.power.advice import JUDGES, SizePlan
from analysis.report.document import Figure, Lines
from analysis.report.render.charts import as_svg
from analysis.statistics.assisted import AssistedTally, tuned
from analysis.statistics.clustering import clustered_variance
from analysis.statistics.tallies import Margin, Tally
from study.records import Layout

_SIMULATED_LISTS, _MOST_STUDIES = 2_000_000, 1000
_POINTS = 12


class Forecast(NamedTuple):
    power: float
    half_width: float  # of the difference's interval


class Assignment(NamedTuple):
    """One entry per list judged: numbers, from 0, of its worker, text and condition."""

    worker: np.ndarray
    text: np.ndarray
    condition: np.ndarray


def latin_square(workers: int, texts: int, conditions: int, screens: int | None = None) -> Assignment:
    """Each worker sees `screens` texts (default: all) once each, and the conditions in turn."""
    screens = min(screens or texts, texts)
    turn = np.arange(workers * screens)
    text = turn % texts
    return Assignment(turn // screens, text, (text + turn // texts) % conditions)


def crossed(workers: int, texts: int, conditions: int, screens: int | None = None) -> Assignment:
    """Each worker judges every list of each of their texts, as in the pooled layout or a small lab."""
    worker, text, _ = (np.repeat(column, conditions) for column in latin_square(workers, texts, 1, screens))
    return Assignment(worker, text, np.arange(len(text)) % conditions)


def assignment(plan: SizePlan) -> Assignment:
    """Who judges what. The conditions are numbered with the methods first."""
    shape, per_text, size = plan.question.shape, plan.items_per_text, (plan.load.people, plan.texts)
    screens = math.ceil(plan.load.screens_per_worker / plan.question.screens_per_item)
    if shape.layout is Layout.POOLED:
        return crossed(*size, shape.methods + shape.controls, screens)
    worker, text, place = latin_square(*size, per_text, screens)
    turn = text // per_text * (per_text - shape.methods) + place
    control = shape.methods + turn % max(1, shape.controls)
    return Assignment(worker, text, np.where(place < shape.methods, place, control))


def forecast(plan: SizePlan, seed: int = 0) -> Forecast:
    """Simulate the scores of two conditions' lists, in up to 1,000 studies."""
    everything, question = assignment(plan), plan.question
    other = question.shape.methods if question.shape.against_controls else 1
    worker, text, condition = (column[np.isin(everything.condition, (0, other))] for column in everything)
    condition = condition // other
    if question.dimensions:
        text = 2 * text + condition
    texts = question.model_texts if plan.model_only_share else text.max() + 1
    pairs, meeting = np.unique(worker * texts + text, return_inverse=True)
    parts, foresight = question.variation, question.model_foresight
    effects = (
        (worker, parts.worker),
        (text, parts.text),
        (2 * worker + condition, parts.worker_by_condition),
        (meeting, parts.worker_by_text),
        (np.arange(len(text)), parts.rest),
    )
    means = 0.5 + question.effect * (0.5 - condition)
    shown = [1.0 * (condition == side) for side in (0, 1)]
    rng = np.random.default_rng(seed)
    p_values, half_widths = [], []
    for _ in range(int(np.clip(_SIMULATED_LISTS // max(len(text), texts), 100, _MOST_STUDIES))):
        quality = rng.normal(size=(2, texts))
        scores = means + parts.text_by_condition**0.5 * quality[condition, text]
        scores += sum(rng.normal(0, size**0.5, level.max() + 1)[level] for level, size in effects)
        a, b = (Tally.summed(scores * own, own, [worker, text, meeting], texts) for own in shown)
        results = [(a.rate - b.rate, clustered_variance(a, b))]
        if plan.model_only_share:
            guesses = foresight**0.5 * quality + (1 - foresight) ** 0.5 * rng.normal(size=quality.shape)
            said = [Margin(0.5 + parts.text_by_condition**0.5 * row, np.ones(texts)) for row in guesses]
            sides = (AssistedTally(own, said[n], *np.divmod(pairs, texts)) for n, own in enumerate((a, b)))
            if assisted := tuned(*sides):
                results.append((assisted.estimate, assisted.spread))
        difference, spread = min(results, key=lambda result: result[1].half_width)
        p_values.append(spread.p(difference) if difference > 0 else 1)
        half_widths.append(spread.half_width)
    # A weak plan misses the other close contrasts too, which leaves it less of Holm's level.
    for _ in range(3):
        question = replace(question, power=float(np.mean(np.array(p_values) < question.alpha)))
    return Forecast(question.power, float(np.mean(half_widths)))


def plan_table(plans: Mapping[SizePlan, str]) -> pd.DataFrame:
    """One simulated row per plan, with its remark."""
    rows = []
    for plan, remark in plans.items():
        expected = forecast(plan)
        rows.append(
            {
                plan.question.unit: plan.texts,
                "judges": plan.judges,
                "layout": plan.question.shape.layout,
                "people": plan.load.people,
                "word_judgments": plan.word_judgments,
                "minutes": round(plan.minutes),
                "cost": round(plan.cost, 2),
                "power": round(expected.power, 2),
                "interval_points": round(100 * expected.half_width, 1),
                "lift_points": plan.lift_half_width and round(100 * plan.lift_half_width, 1),
                "note": remark,
            }
        )
    return pd.DataFrame(rows).dropna(axis="columns", how="all")


def power_chart(advised: SizePlan) -> str:
    """Power against cost, by the formula, up to about twice the advised plan's cost."""
    question, series = advised.question, {}
    for judges in JUDGES:
        most = min(max(20, 2 * advised.texts * advised.judges // judges), question.sizes[-1])
        sizes = np.linspace(question.sizes[0], most, _POINTS)
        plans = [SizePlan(question, int(texts), judges) for texts in sizes]
        series[f"{judges} judges per item"] = [(plan.cost, 100 * plan.rough_power) for plan in plans]
    label = f"Advised: {advised.texts:,} {question.unit} × {advised.judges}"
    series[label] = [(advised.cost, 100 * advised.rough_power)]
    axis = f"Chance of finding {100 * question.effect:g} points (%)"
    cost = f"Cost, at a pay of {question.hourly_pay:,g} an hour"
    lines = Lines(cost, axis, series, highlight=label, from_zero=True)
    return as_svg(Figure("power", "", [lines], mark="Predicted, not observed"))
