"""Running a study's experiments in turn."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from embeddings.experiments.context import ExperimentContext, ExperimentSkipped
from embeddings.experiments.correlations import correlations
from embeddings.experiments.repeats import sentiment
from embeddings.experiments.similarity import similarity
from embeddings.experiments.tradeoff import tradeoff
from embeddings.experiments.word_pairs import pair_sets
from embeddings.training import renew_scores, training_lock
from study.folder.scored_labels import record_scored_labels
from study.settings.evaluate import Experiment


@dataclass(frozen=True)
class Outcome:
    experiment: Experiment
    table: pd.DataFrame | None
    why_skipped: str = ""


def evaluate(
    context: ExperimentContext, similarity_files: Sequence[Path] = (), encoding: str | None = None
) -> Iterator[Outcome]:
    """Each experiment's figures, once they are stored. Meanwhile `train` cannot replace the models."""
    study = context.study
    renew_scores(study, context.progress)
    with training_lock(study):
        record_scored_labels(study, context.corpus)
        for experiment in (name for name in Experiment if name in context.settings.experiments):
            try:
                if experiment is Experiment.SIMILARITY:
                    files = [
                        *(study.path / file for file in context.settings.similarity_files),
                        *similarity_files,
                    ]
                    table = similarity(context, pair_sets(files, study.language, encoding))
                else:
                    table = _run(context, experiment)
            except ExperimentSkipped as reason:
                yield Outcome(experiment, None, str(reason))
            else:
                yield Outcome(experiment, table)


def _run(context: ExperimentContext, experiment: Experiment) -> pd.DataFrame:
    # Optuna and scikit-learn's networks take seconds to import.
    if experiment is Experiment.TUNING:
        from embeddings.experiments.tuning import tuning

        return tuning(context)
    if experiment is Experiment.SUMMED:
        from embeddings.experiments.summed import summed

        return summed(context)
    quick = {
        Experiment.CORRELATIONS: correlations,
        Experiment.TRADEOFF: tradeoff,
        Experiment.SENTIMENT: sentiment,
    }
    return quick[experiment](context)
