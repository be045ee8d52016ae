"""Sentiment scores and their significance, from stored predictions.

The table has one row per model, number of classes, training seed and test text: model, classes, seed,
text_id, label, predicted. A model's score is the mean over its seeds.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import bdtr

from analysis.statistics.clustering import LEVEL, SMALLEST_P
from analysis.statistics.contrasts import Undefined, with_holm
from study.corpus.scores import class_f, polarity_f
from study.records import NEGATIVE, NEUTRAL, POSITIVE

BASELINE = "tfidf"
_BATCH_CELLS = 2_000_000


@dataclass(frozen=True)
class Score:
    model: str
    classes: int
    f_score: float
    low: float | None
    high: float | None
    sd: float | None  # over training seeds, if there are several
    seeds: list[int]
    texts: int
    accuracy: float
    per_class: dict[str, dict[str, float]]  # precision, recall and f_score
    confusion: dict[str, dict[str, float]]  # by label, then prediction; the mean over seeds


@dataclass(frozen=True)
class Comparison:
    a: str
    b: str
    classes: int
    difference: float
    low: float | None
    high: float | None
    p: float | None  # paired bootstrap
    p_adjusted: float | None
    only_a_right: int  # on each model's first seed, as is McNemar's test
    only_b_right: int
    p_mcnemar: float | None
    texts: int
    undefined: Undefined | None


class _Run(NamedTuple):
    texts: np.ndarray  # codes, in order
    seeds: list[int]
    labels: np.ndarray
    predicted: np.ndarray  # a row per seed


def scores(predictions: pd.DataFrame, resamples: int = 2000, seed: int = 1) -> list[Score]:
    return [
        _score(model, classes, run, resamples, seed)
        for classes, runs in _runs(predictions)
        for model, run in runs.items()
    ]


def comparisons(predictions: pd.DataFrame, resamples: int = 2000, seed: int = 1) -> list[Comparison]:
    """Each seeded model against its random twin, then against tf-idf; Holm within each of the two kinds."""
    found = []
    for classes, runs in _runs(predictions):
        seeded = [model for model in runs if model.startswith("seeded-")]
        twins = [(model, model.replace("seeded-", "random-", 1)) for model in seeded]
        for pairs in (twins, [(model, BASELINE) for model in seeded]):
            tests = [
                _paired(a, b, classes, runs, resamples, seed)
                for a, b in pairs
                if b in runs and np.isin(runs[a].texts, runs[b].texts).any()
            ]
            found += with_holm(tests)
    return found


def mcnemar(only_a_right: int, only_b_right: int) -> float | None:
    """The exact two-sided p-value."""
    if not only_a_right + only_b_right:
        return None
    tail = bdtr(min(only_a_right, only_b_right), only_a_right + only_b_right, 0.5)
    return float(np.clip(2 * tail, SMALLEST_P, 1))


def _score(model: str, classes: int, run: _Run, resamples: int, seed: int) -> Score:
    labels, predicted = run.labels, run.predicted
    by_seed = [polarity_f(labels, row) for row in predicted]
    low, high = _interval(*_resampled(labels, [predicted], resamples, seed))
    found = np.union1d(labels, predicted).tolist()
    names = sorted(found, key=lambda name: (name != POSITIVE, name != NEGATIVE, name != NEUTRAL))
    confusion = {
        label: {name: float((predicted[:, labels == label] == name).sum(axis=1).mean()) for name in names}
        for label in names
    }
    per_class = {
        name: {
            "precision": confusion[name][name] / (sum(row[name] for row in confusion.values()) or 1),
            "recall": confusion[name][name] / (sum(confusion[name].values()) or 1),
            "f_score": float(np.mean([class_f(labels, row, name) for row in predicted])),
        }
        for name in names
    }
    return Score(
        model=model,
        classes=classes,
        f_score=float(np.mean(by_seed)),
        low=low,
        high=high,
        sd=float(np.std(by_seed, ddof=1)) if len(by_seed) > 1 else None,
        seeds=run.seeds,
        texts=len(labels),
        accuracy=float(np.mean(predicted == labels)),
        per_class=per_class,
        confusion=confusion,
    )


def _paired(a: str, b: str, classes: int, runs: dict[str, _Run], resamples: int, seed: int) -> Comparison:
    texts, in_a, in_b = np.intersect1d(runs[a].texts, runs[b].texts, assume_unique=True, return_indices=True)
    labels, by_a, by_b = runs[a].labels[in_a], runs[a].predicted[:, in_a], runs[b].predicted[:, in_b]
    differences = np.subtract(*_resampled(labels, [by_a, by_b], resamples, seed))
    score_a, score_b = (float(np.mean([polarity_f(labels, row) for row in side])) for side in (by_a, by_b))
    right_a, right_b = by_a[0] == labels, by_b[0] == labels
    only_a, only_b = int(np.sum(right_a & ~right_b)), int(np.sum(right_b & ~right_a))
    undefined = None if differences.any() else Undefined.SAME_PREDICTIONS
    undefined = Undefined.ONE_TEXT if len(texts) == 1 else undefined
    tail = min(np.sum(differences <= 0), np.sum(differences >= 0))
    # The bootstrap is overconfident on a few texts: n that differ all favour one model by chance 2 in 2^n.
    differing = np.count_nonzero((by_a[:, None] != by_b).any(axis=(0, 1)))
    p = max(2 * (tail + 1) / (resamples + 1), 2 * 0.5**differing)
    low, high = _interval(differences)
    return Comparison(
        a=a,
        b=b,
        classes=classes,
        difference=score_a - score_b,
        low=low,
        high=high,
        p=None if undefined else min(1.0, float(p)),
        p_adjusted=None,
        only_a_right=only_a,
        only_b_right=only_b,
        p_mcnemar=mcnemar(only_a, only_b),
        texts=len(texts),
        undefined=undefined,
    )


def _runs(predictions: pd.DataFrame) -> Iterator[tuple[int, dict[str, _Run]]]:
    """For each number of classes, each model's predictions of the texts that all its seeds have."""
    text, ids = pd.factorize(predictions["text_id"], sort=True)
    codes, names = pd.factorize(pd.concat([predictions["label"], predictions["predicted"]]))
    label, predicted = names.to_numpy(str)[codes].reshape(2, -1)
    runs: dict[int, dict[str, _Run]] = {}
    for (classes, model), rows in predictions.groupby(["classes", "model"]).indices.items():
        seeds, seed = np.unique(predictions["seed"].to_numpy()[rows], return_inverse=True)
        places = np.full((len(seeds), len(ids)), -1)
        places[seed, text[rows]] = rows
        places = places[:, (places >= 0).all(axis=0)]
        run = _Run(text[places[0]], seeds.tolist(), label[places[0]], predicted[places])
        runs.setdefault(int(classes), {})[model] = run
    for classes, own in sorted(runs.items()):
        yield classes, {model: own[model] for model in sorted(own, key=_model_place)}


def _resampled(labels: np.ndarray, models: list[np.ndarray], resamples: int, seed: int) -> list[np.ndarray]:
    """Each model's mean F on the same resamples of the texts. A model's seeds are resampled too.

    Texts on which every run did the same are alike, so the draw is over kinds of text, which are few.
    """
    answers = np.vstack([labels, *models]).T
    polarity = (answers == POSITIVE).astype(np.int8) - (answers == NEGATIVE)
    counts = pd.DataFrame(polarity).value_counts().sort_index()
    kinds, sizes = counts.index.to_frame().to_numpy(), counts.to_numpy()
    rng, batch = np.random.default_rng(seed), max(1, _BATCH_CELLS // len(kinds))
    hits = [(kinds[:, :1] == sign, kinds[:, 1:] == sign) for sign in (1, -1)]
    batches = []
    for done in range(0, resamples, batch):
        weights = 1.0 * rng.multinomial(len(labels), sizes / len(labels), min(batch, resamples - done))
        batches.append(
            sum(weights @ (is_ & said) / np.maximum(1, weights @ (1.0 * is_ + said)) for is_, said in hits)
        )
    by_run = np.split(np.vstack(batches), np.cumsum([len(model) for model in models])[:-1], axis=1)
    return [
        np.take_along_axis(runs, rng.integers(runs.shape[1], size=runs.shape), 1).mean(1) for runs in by_run
    ]


def _interval(drawn: np.ndarray) -> tuple[float, float] | tuple[None, None]:
    """None where the resamples do not vary, as an interval of no width would claim certainty."""
    low, high = np.quantile(drawn, [(1 - LEVEL) / 2, (1 + LEVEL) / 2])
    return (float(low), float(high)) if low < high else (None, None)


def _model_place(model: str) -> tuple[bool, bool, str, bool]:
    start, _, architecture = model.partition("-")
    return model == BASELINE, architecture == "both", architecture, start != "seeded"
