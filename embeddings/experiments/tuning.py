"""Bayesian optimisation of the [train] settings on the dev split, with Optuna's TPE sampler.

The stored table of trials is the whole state: Optuna is shown it anew for each suggestion. A search that was
stopped therefore goes on exactly as an unbroken one.
"""

import json
from functools import partial
from statistics import fmean
from typing import Any

import optuna
import pandas as pd
from optuna.distributions import FloatDistribution, IntDistribution

from embeddings.engine import DivergenceError
from embeddings.evaluation.classifier import ClassTask
from embeddings.experiments.context import ExperimentContext, f_score
from embeddings.models.training_set import TrainingSet
from study.corpus.splits import DEV
from study.folder.results import Result
from study.io.array_cache import cache_key
from study.io.terminal import StepProgress
from study.methods.model_names import Architecture, ModelName, Start

SPACE: dict[str, Any] = {
    "epochs": IntDistribution(3, 60, log=True),
    "text_epochs": IntDistribution(5, 60, log=True),
    "min_count": IntDistribution(1, 10, log=True),
    "subsampling": FloatDistribution(1e-6, 1e-2, log=True),
    "window": IntDistribution(1, 20, log=True),
    "learning_rate": FloatDistribution(0.005, 0.15, log=True),
}
_COLUMNS = ["architecture", "trial", "dev_f_score", "settings"]
_RANDOM_TRIALS = 6


def tuning(context: ExperimentContext) -> str:
    """Run trials up to the number asked for, the first with the present settings. Returns TOML to paste.

    A trial scores the mean of seeded and random models, so that the settings favour neither.
    """
    task, training = context.task(DEV), context.training
    architectures = sorted(set(map(Architecture, context.settings.tuned_architectures)))
    search = _search_name(training, task, architectures)
    stored = context.study.read_result(Result.TUNING, search)
    table = pd.DataFrame(columns=_COLUMNS) if stored is None else stored
    # With term vectors no text's vector is inferred, so text_epochs would change nothing.
    space = {k: v for k, v in SPACE.items() if k != "text_epochs" or not training.values["term_vectors"]}
    present = {name: training.values[name] for name in space}
    # Shown under one bar: a bar for each model of each trial would fill the screen.
    quiet = ExperimentContext(context.study, context.settings, context.threads)
    for trial in range(table["trial"].nunique(), context.settings.trials):
        context.progress("Tuning", trial / context.settings.trials)
        values = _suggestion(table, space, training.values["seed"]) if trial else present
        tried = training.with_settings(values)
        names = [ModelName.of(start, architecture) for architecture in architectures for start in Start]
        scores = quiet.run_all({name: partial(_score, tried, task, name) for name in names})
        rows = [
            (name, trial, fmean(scores[ModelName.of(start, name)] for start in Start), json.dumps(values))
            for name in architectures
        ]
        table = pd.DataFrame([*table.itertuples(index=False, name=None), *rows], columns=_COLUMNS)
        context.study.write_result(Result.TUNING, table, search)
        context.study.write_result(Result.TUNING, table)
    context.study.write_result(Result.TUNING, table)
    context.progress("Tuning", 1)
    trials = _ranked(table)
    best, first = trials.iloc[0], trials[trials["trial"] == 0].iloc[0]
    lines = [
        f"# Best of {len(trials)} trials: dev F {best['dev_f_score']:.3f} in trial {best['trial']}, "
        f"against {first['dev_f_score']:.3f} at the start.",
        "# To use it, put these lines under [train] in study.toml and train again.",
    ]
    return "\n".join(lines + [f"{name} = {value}" for name, value in json.loads(best["settings"]).items()])


def _ranked(table: pd.DataFrame) -> pd.DataFrame:
    """A row per trial with its mean over the architectures: the best first, and of equals the earliest."""
    trials = table.groupby(["trial", "settings"], as_index=False)["dev_f_score"].mean()
    return trials.sort_values("dev_f_score", ascending=False, kind="stable")


def _search_name(training: TrainingSet, task: ClassTask, architectures: list[Architecture]) -> str:
    """Trials are comparable while the texts, the labels and the settings outside the search stay the same."""
    fixed = {key: value for key, value in training.values.items() if key not in {*SPACE, "threads", "preset"}}
    labels = task.rows.tolist(), task.known_classes.tolist(), task.scored_labels.tolist()
    return cache_key([training.encoded.key, training.dictionary.fingerprint, fixed, architectures, labels])


def _suggestion(table: pd.DataFrame, space: dict[str, Any], seed: int) -> dict[str, Any]:
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    trials = _ranked(table).sort_values("trial")
    sampler = optuna.samplers.TPESampler(n_startup_trials=_RANDOM_TRIALS, seed=(seed + len(trials)) % 2**32)
    search = optuna.create_study(direction="maximize", sampler=sampler)
    for settings, score in zip(trials["settings"], trials["dev_f_score"], strict=True):
        # The user's own settings, in trial 0, may lie outside the ranges.
        values = {k: min(max(v, SPACE[k].low), SPACE[k].high) for k, v in json.loads(settings).items()}
        search.add_trial(optuna.trial.create_trial(params=values, distributions=space, value=score))
    suggested = search.ask(space).params
    return {key: float(f"{v:.2g}") if isinstance(v, float) else v for key, v in suggested.items()}


def _score(training: TrainingSet, task: ClassTask, name: ModelName, report: StepProgress) -> float:
    """0 for settings that cannot be trained with: they diverge, or leave no word."""
    if not training.vocabulary.words:
        return 0.0
    try:
        return f_score(training, training.fit_named(name, report), task)
    except DivergenceError:
        return 0.0
