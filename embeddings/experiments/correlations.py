"""Closed, open and control correlations of seed and learned weights."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from embeddings.engine import WordVectors, train
from embeddings.experiments.context import ExperimentContext, ExperimentSkipped
from embeddings.experiments.measures import SMALLEST_WEIGHT, frequent_core_words, seed_correlation
from embeddings.models.model import Model
from embeddings.models.training_set import TrainingSet
from study.folder.results import Result
from study.methods.model_names import STUDY_ARCHITECTURES, Architecture, ModelName, Start

_SIDES = {"input": "words", "output": "outputs"}
_COLUMNS = ["architecture", "vectors", "test", "correlation", "after_texts", "words", "weights"]


@dataclass(frozen=True)
class _Learned:
    """The measured words' vectors after the bulk pass, and after the paper's second pass."""

    bulk: WordVectors
    after_texts: WordVectors


def correlations(context: ExperimentContext) -> pd.DataFrame:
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
                stages = (getattr(stage, field) for stage in (learned.bulk, learned.after_texts))
                rows.append(
                    (
                        architecture,
                        side,
                        test,
                        *(seed_correlation(seeds, own, against) for own in stages),
                        *sizes,
                    )
                )
        word_tables.append(_word_table(training, words, architecture, closed.bulk, withheld.bulk))
    # A random model's output vectors start at zero, so nothing correlates with their start.
    table = pd.DataFrame(rows, columns=_COLUMNS).dropna(subset="correlation")
    if table.empty:
        raise ExperimentSkipped("the seeds of the frequent core words do not vary. Add texts or core words.")
    context.study.write_result(Result.CORRELATION_WORDS, pd.concat(word_tables))
    context.study.write_result(Result.CORRELATIONS, table)
    return table


def measured_words(training: TrainingSet) -> np.ndarray:
    return frequent_core_words(training.vocabulary.counts, training.seeds, training.values["min_count"])


def _open_test(
    training: TrainingSet, words: np.ndarray, architecture: Architecture, report: Callable[[float], None]
) -> _Learned:
    name = ModelName.of(Start.SEEDED, architecture)
    model = training.fit_named(name, lambda share: report(share / 2), withheld=words)
    return _learned(training, words, model, lambda share: report((1 + share) / 2))


def _learned(
    training: TrainingSet, words: np.ndarray, model: Model, report: Callable[[float], None]
) -> _Learned:
    """Keshi et al. go on updating word vectors while they learn the labelled texts' vectors.

    Our models never do, so that second pass is run on a copy, over the corpus's training texts.
    """
    trained, hyper = len(training.vocabulary.words), model.hyperparameters
    bulk = WordVectors(model.word_vectors[:trained], model.output_vectors[:trained])
    after = train(
        training.texts.span(0, int(training.trained_on.sum())),
        training.vocabulary.counts,
        replace(hyper, epochs=hyper.text_epochs),
        bulk,
        engine=training.settings.engine,
        progress=report,
    )
    return _Learned(*(WordVectors(stage.words[words], stage.outputs[words]) for stage in (bulk, after)))


def _word_table(
    training: TrainingSet,
    words: np.ndarray,
    architecture: Architecture,
    closed: WordVectors,
    withheld: WordVectors,
) -> pd.DataFrame:
    """Each measured word with the correlations of its own word vector."""
    seeds = training.seeds[words]
    return pd.DataFrame(
        {
            "architecture": architecture,
            "word": [training.vocabulary.words[row] for row in words],
            "count": training.vocabulary.counts[words],
            "weights": np.count_nonzero(seeds >= SMALLEST_WEIGHT, axis=1),
            "closed": list(map(seed_correlation, seeds, closed.words)),
            "open": list(map(seed_correlation, seeds, withheld.words)),
        }
    )
