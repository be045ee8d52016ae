"""Running a study's experiments in turn."""

from collections.abc import Callable, Iterator, Sequence
from importlib import import_module
from pathlib import Path

from embeddings.experiments.context import ExperimentContext, ExperimentSkipped
from embeddings.experiments.correlations import correlations, tradeoff
from embeddings.experiments.repeats import sentiment
from embeddings.experiments.similarity import pair_sets, similarity
from embeddings.training import renew_scores, training_lock
from study.folder.scored_labels import record_scored_labels
from study.settings.sections import Experiment


def evaluate(
    context: ExperimentContext, similarity_files: Sequence[Path] = (), encoding: str | None = None
) -> Iterator[tuple[Experiment, str | ExperimentSkipped]]:
    """Each experiment's figures as text, once stored. Meanwhile `train` cannot replace the models."""
    study, settings = context.study, context.settings
    files = [*(study.path / file for file in settings.similarity_files), *similarity_files]
    experiments: dict[Experiment, Callable[[ExperimentContext], str]] = {
        Experiment.SIMILARITY: lambda _: similarity(context, pair_sets(files, study.language, encoding)),
        Experiment.CORRELATIONS: correlations,
        Experiment.TRADEOFF: tradeoff,
        Experiment.SENTIMENT: sentiment,
        # Optuna and scikit-learn's networks take seconds to import.
        Experiment.TUNING: lambda _: import_module("embeddings.experiments.tuning").tuning(context),
        Experiment.SUMMED: lambda _: import_module("embeddings.experiments.summed").summed(context),
    }
    renew_scores(study, context.progress)
    with training_lock(study):
        record_scored_labels(study, context.corpus)
        for experiment in (name for name in Experiment if name in settings.experiments):
            try:
                yield experiment, experiments[experiment](context)
            except ExperimentSkipped as reason:
                yield experiment, reason
