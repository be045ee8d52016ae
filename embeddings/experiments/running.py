"""Running a study's experiments in turn, and their figures as text for a terminal."""

import json
from collections.abc import Callable, Iterator, Sequence
from importlib import import_module
from pathlib import Path

import pandas as pd

from embeddings.experiments.context import ExperimentContext, ExperimentSkipped
from embeddings.experiments.correlations import correlations, tradeoff
from embeddings.experiments.repeats import sentiment
from embeddings.experiments.similarity import pair_sets, similarity
from embeddings.training import renew_scores, training_lock
from study.folder.scored_labels import record_scored_labels
from study.settings.sections import Experiment

_TITLES = {
    Experiment.SIMILARITY: "Word similarity (Spearman)",
    Experiment.CORRELATIONS: "Correlation of seed and learned weights",
    Experiment.TRADEOFF: "F-score on the dev split and correlation, by epoch",
    Experiment.SENTIMENT: "Sentiment on the dev and the test split, (F_pos + F_neg) / 2",
    Experiment.SUMMED: "Accuracy of summed word vectors and 1-of-K",
}


def evaluate(
    context: ExperimentContext, similarity_files: Sequence[Path] = (), encoding: str | None = None
) -> Iterator[tuple[Experiment, str | ExperimentSkipped]]:
    """Each experiment's figures as text, once stored. Meanwhile `train` cannot replace the models."""
    study, settings = context.study, context.settings
    files = [*(study.path / file for file in settings.similarity_files), *similarity_files]
    experiments: dict[Experiment, Callable[[ExperimentContext], pd.DataFrame]] = {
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
                yield experiment, _summary(experiment, experiments[experiment](context))
            except ExperimentSkipped as reason:
                yield experiment, reason


def _summary(experiment: Experiment, table: pd.DataFrame) -> str:
    if experiment is Experiment.TUNING:
        return _best_settings(table)
    if experiment is Experiment.SIMILARITY and table["dataset"].nunique() > 1:
        means = table.groupby("model", sort=False, as_index=False)["spearman"].mean(skipna=False)
        counts = dict.fromkeys(["pairs", "covered"], "")
        table = pd.concat([table, means.assign(dataset="macro average", **counts)])
    if experiment is Experiment.SUMMED:
        keys = [name for name in table if name not in ("split", "accuracy")]
        table = table.pivot_table("accuracy", keys, "split", sort=False).reset_index()
    cells = table.map(
        lambda cell: "-" if pd.isna(cell) else f"{cell:.3f}" if isinstance(cell, float) else cell
    )
    return f"{_TITLES[experiment]}\n{cells.to_string(index=False)}"


def _best_settings(trials: pd.DataFrame) -> str:
    """Valid TOML, to paste."""
    best, first = trials.iloc[0], trials[trials["trial"] == 0].iloc[0]
    lines = [
        f"# Best of {len(trials)} trials: dev F {best['dev_f_score']:.3f} in trial {best['trial']}, "
        f"against {first['dev_f_score']:.3f} at the start.",
        "# To use it, put these lines under [train] in study.toml and train again.",
    ]
    return "\n".join(lines + [f"{name} = {value}" for name, value in json.loads(best["settings"]).items()])
