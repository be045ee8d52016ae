"""How much of its seeds a model keeps (Keshi et al. 2018): the closed, open and control correlations, and
their trade-off with the F-score as training goes on."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from embeddings.engine import WordVectors, train
from embeddings.evaluation.classifier import ClassTask
from embeddings.experiments.context import ExperimentContext, ExperimentSkipped, f_score, titled
from embeddings.models.model import Model
from embeddings.models.training_set import TrainingSet
from study.corpus.splits import DEV
from study.folder.results import Result
from study.io.terminal import StepProgress
from study.methods.model_names import STUDY_ARCHITECTURES, Architecture, ModelName, Start

_SIDES = {"input": "words", "output": "outputs"}
_COLUMNS = ["architecture", "vectors", "test", "correlation", "after_texts", "words", "weights"]
_MEASURED_EPOCHS = {0, *(step * 10**power for step in (1, 2, 5) for power in range(4))}
TOP_SHARE = 0.02
FEWEST_WORDS = 30
SMALLEST_WEIGHT = 0.013

Learned = tuple[WordVectors, WordVectors]
"""The measured words' vectors after the bulk pass, and after the paper's second pass."""


def correlations(context: ExperimentContext) -> str:
    context.require_repeatable()
    models, training = context.models, context.training
    words = measured_words(training)
    if not len(words):
        raise ExperimentSkipped("no core word occurs often enough. Add texts.")
    runs = {}
    for architecture in STUDY_ARCHITECTURES:
        seeded, random = (models[ModelName.of(start, architecture)] for start in Start)
        runs[f"Open test: {architecture}"] = partial(_open_test, training, words, architecture)
        runs[f"Closed test: {architecture}"] = partial(_learned, training, words, seeded)
        runs[f"Control: {architecture}"] = partial(_learned, training, words, random)
    results = iter(context.run_all(runs).values())

    seeds, rows, word_tables = training.seeds[words], [], []
    sizes = len(words), np.count_nonzero(seeds >= SMALLEST_WEIGHT)
    for architecture in STUDY_ARCHITECTURES:
        withheld, closed, control = next(results), next(results), next(results)
        start = training.start(training.hyperparameters(architecture), seeded=False)
        tests = {"closed": closed, "open": withheld, "control-start": control, "control-seeds": control}
        for side, field in _SIDES.items():
            for test, learned in tests.items():
                against = getattr(start, field)[words] if test == "control-start" else None
                found = [seed_correlation(seeds, getattr(stage, field), against) for stage in learned]
                rows.append((architecture, side, test, *found, *sizes))
        by_word = {
            "architecture": architecture,
            "word": [training.vocabulary.words[row] for row in words],
            "count": training.vocabulary.counts[words],
            "weights": np.count_nonzero(seeds >= SMALLEST_WEIGHT, axis=1),
            "closed": list(map(seed_correlation, seeds, closed[0].words)),
            "open": list(map(seed_correlation, seeds, withheld[0].words)),
        }
        word_tables.append(pd.DataFrame(by_word))
    # A random model's output vectors start at zero, so nothing correlates with their start.
    table = pd.DataFrame(rows, columns=_COLUMNS).dropna(subset="correlation")
    if table.empty:
        raise ExperimentSkipped("the seeds of the frequent core words do not vary. Add texts or core words.")
    context.study.write_result(Result.CORRELATION_WORDS, pd.concat(word_tables))
    context.study.write_result(Result.CORRELATIONS, table)
    return titled("Correlation of seed and learned weights", table)


def measured_words(training: TrainingSet) -> np.ndarray:
    return frequent_core_words(training.vocabulary.counts, training.seeds, training.values["min_count"])


def _open_test(
    training: TrainingSet, words: np.ndarray, architecture: Architecture, report: StepProgress
) -> Learned:
    name = ModelName.of(Start.SEEDED, architecture)
    model = training.fit_named(name, lambda share: report(share / 2), withheld=words)
    return _learned(training, words, model, lambda share: report((1 + share) / 2))


def _learned(training: TrainingSet, words: np.ndarray, model: Model, report: StepProgress) -> Learned:
    """Keshi et al. go on updating word vectors while they learn the labelled texts' vectors.

    Our models never do, so that second pass is run on a copy, over the corpus's training texts.
    """
    hyper, named = model.hyperparameters, slice(len(model.feature_words))
    bulk = WordVectors(model.trained.words[:, named], model.trained.outputs[:, named])
    after = train(
        training.texts.span(0, int(training.trained_on.sum())),
        training.vocabulary.counts,
        replace(hyper, epochs=hyper.text_epochs),
        bulk,
        engine=training.settings.engine,
        progress=report,
    )
    first, second = (WordVectors(stage.words[words], stage.outputs[words]) for stage in (bulk, after))
    return first, second


def tradeoff(context: ExperimentContext) -> str:
    """F is on the dev split, since people choose the number of epochs by it. Without labels it is empty."""
    context.require_repeatable()
    task = None
    with suppress(ExperimentSkipped):
        task = context.task(DEV)
    names = [name for name in context.models if name in context.settings.tradeoff_models]
    runs = {f"Trade-off: {name}": partial(_follow, context.training, task, name) for name in names}
    rows = [row for own in context.run_all(runs).values() for row in own]
    table = pd.DataFrame(rows, columns=["model", "epoch", "f_score", "correlation"])
    context.study.write_result(Result.TRADEOFF, table)
    return titled("F-score on the dev split and correlation, by epoch", table)


def _follow(
    training: TrainingSet, task: ClassTask | None, name: ModelName, report: StepProgress
) -> list[tuple]:
    words, rows = measured_words(training), []

    def measure(epoch: int, model: Model) -> None:
        if epoch in _MEASURED_EPOCHS or epoch == model.hyperparameters.epochs:
            score = f_score(training, model, task) if task else None
            correlation = seed_correlation(training.seeds[words], model.word_vectors[words])
            rows.append((name, epoch, score, correlation))

    training.fit_named(name, report, on_epoch=measure)
    return rows


def frequent_core_words(counts: np.ndarray, seeds: np.ndarray, min_count: int = 1) -> np.ndarray:
    """Rows of the seeded words among the top 2% by frequency, of the words seen `min_count` times.

    In a small corpus that share is all function words, so it is widened until it holds 30 core words.
    """
    ranked = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= max(1, min_count))]
    places = np.flatnonzero(seeds[ranked].any(axis=1))
    return ranked[places[: max(FEWEST_WORDS, np.count_nonzero(places < TOP_SHARE * len(ranked)))]]


def seed_correlation(seeds: np.ndarray, learned: np.ndarray, start: np.ndarray | None = None) -> float | None:
    """Pearson's r of seed and learned weights, pooled over the cells whose seed weight is at least 0.013.

    With `start`, the same cells of `start` stand in for the seed weights.
    """
    cells = seeds >= SMALLEST_WEIGHT
    return pearson((seeds if start is None else start)[cells], learned[cells])


def pearson(first: np.ndarray, second: np.ndarray) -> float | None:
    """None where it is not defined or cannot be other than ±1."""
    if len(first) < 3 or np.ptp(first) == 0 or np.ptp(second) == 0:
        return None
    return float(np.corrcoef(first, second)[0, 1])
