"""Sentiment predictions on the dev and the test split, under several training seeds."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import pandas as pd

from embeddings.evaluation.classifier import ClassTask, scorable_tasks
from embeddings.evaluation.sentiment import BASELINE, baseline_predictions, model_predictions
from embeddings.experiments.context import ExperimentContext, own_weights, titled
from embeddings.methods import open_method
from embeddings.models.training_set import TrainingSet
from study.corpus.scores import polarity_f_by_seed
from study.corpus.splits import DEV, TEST
from study.folder.results import Result
from study.io.terminal import StepProgress
from study.methods.model_names import ModelName, Start

_SPLITS = {Result.DEV_PREDICTIONS: DEV, Result.PREDICTIONS: TEST}


def sentiment(context: ExperimentContext) -> str:
    """Add the seeds that the stored predictions lack, storing each as it finishes."""
    context.task()
    first = context.models[ModelName.SEEDED_DBOW].hyperparameters.seed
    tasks = {
        result: own for result, split in _SPLITS.items() if (own := scorable_tasks(context.corpus, split))
    }
    tables = {result: _stored_predictions(context, result, own) for result, own in tasks.items()}
    for seed in ((first + number) % 2**32 for number in range(context.settings.seeds)):
        lacking = {result: own for result, own in tasks.items() if not tables[result]["seed"].eq(seed).any()}
        if not lacking:
            continue
        context.require_repeatable()
        training = context.training.with_settings({"seed": seed})
        runs = {
            f"Seed {seed}: {start}": partial(_predictions, training, context.corpus, lacking, start)
            for start in Start
        }
        found = context.run_all(runs).values()
        for result in lacking:
            tables[result] = pd.concat([tables[result], *(own[result] for own in found)])
            context.study.write_result(result, tables[result])
    by_seed = {
        result: polarity_f_by_seed(own).groupby(["classes", "model"]) for result, own in tables.items()
    }
    scores = by_seed[Result.PREDICTIONS].agg(f_score="mean", sd="std", seeds="size")
    if Result.DEV_PREDICTIONS in by_seed:
        scores.insert(0, "dev_f_score", by_seed[Result.DEV_PREDICTIONS].mean())
    return titled("Sentiment on the dev and the test split, (F_pos + F_neg) / 2", scores.reset_index())


def _stored_predictions(context: ExperimentContext, result: Result, tasks: list[ClassTask]) -> pd.DataFrame:
    """The trained models' predictions, with the further seeds unless an earlier release scored otherwise."""
    corpus, seed = context.corpus, context.models[ModelName.SEEDED_DBOW].hyperparameters.seed

    def of_models(start: Start, _: StepProgress) -> pd.DataFrame:
        names = [name for name in ModelName if name.start is start]
        matrices = {name: open_method(context.study, name).corpus_weights(corpus) for name in names}
        return model_predictions(corpus, tasks, matrices, seed)

    def of_baseline(_: StepProgress) -> pd.DataFrame:
        return pd.concat(baseline_predictions(corpus, task, context.training, seed) for task in tasks)

    runs = {f"Sentiment: {start}": partial(of_models, start) for start in Start}
    fresh = pd.concat(context.run_all(runs | {f"Sentiment: {BASELINE}": of_baseline}).values())
    stored = context.study.read_result(result)
    if stored is not None and stored.head(len(fresh)).to_numpy().tolist() == fresh.to_numpy().tolist():
        return stored
    context.study.write_result(result, fresh)
    return fresh


def _predictions(
    training: TrainingSet,
    corpus: pd.DataFrame,
    tasks: Mapping[Result, list[ClassTask]],
    start: Start,
    report: StepProgress,
) -> dict[Result, pd.DataFrame]:
    matrices: dict[ModelName, np.ndarray] = {}
    for name in (name for name in ModelName if name.start is start):
        model = training.fit_named(name, lambda done: report((len(matrices) + done) / 2))
        matrices[name] = own_weights(training, model, np.arange(len(corpus)))
    seed = training.settings.seed
    return {result: model_predictions(corpus, own, matrices, seed) for result, own in tasks.items()}
