"""Sentiment predictions on the dev and the test split, under several training seeds."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
import pandas as pd

from embeddings.evaluation.sentiment import model_predictions
from embeddings.evaluation.sentiment_tasks import SentimentTask, scorable_tasks
from embeddings.evaluation.stored_scores import stored_model_predictions
from embeddings.experiments.context import ExperimentContext
from embeddings.models.training_set import TrainingSet
from study.corpus.scores import polarity_f_by_seed
from study.corpus.splits import DEV, TEST
from study.folder.results import Result
from study.methods.model_names import ModelName, Start

_SPLITS = {Result.DEV_PREDICTIONS: DEV, Result.PREDICTIONS: TEST}


def sentiment(context: ExperimentContext) -> pd.DataFrame:
    """Add the seeds that the stored predictions lack, storing each as it finishes. Returns mean F-scores."""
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
        training = context.training.with_settings({"seed": seed})
        runs = {
            f"Seed {seed}: {start}": partial(_predictions, training, context.corpus, lacking, start)
            for start in Start
        }
        found = context.run_all(runs).values()
        for result in lacking:
            tables[result] = pd.concat([tables[result], *(own[result] for own in found)])
            context.study.write_result(result, tables[result])
    scores = _scores_by_seed(tables[Result.PREDICTIONS]).agg(f_score="mean", sd="std", seeds="size")
    if Result.DEV_PREDICTIONS in tables:
        scores.insert(0, "dev_f_score", _scores_by_seed(tables[Result.DEV_PREDICTIONS]).mean())
    return scores.reset_index()


def _scores_by_seed(table: pd.DataFrame) -> pd.api.typing.SeriesGroupBy:
    return polarity_f_by_seed(table).groupby(["classes", "model"])


def _stored_predictions(
    context: ExperimentContext, result: Result, tasks: list[SentimentTask]
) -> pd.DataFrame:
    """The trained models' predictions, with the further seeds unless an earlier release scored otherwise."""
    stored = context.study.read_result(result)
    fresh = stored_model_predictions(
        context.corpus, tasks, context.models, context.training, context.progress
    )
    context.progress("Sentiment", 1)
    if stored is not None and stored.head(len(fresh)).to_numpy().tolist() == fresh.to_numpy().tolist():
        return stored
    context.study.write_result(result, fresh)
    return fresh


def _predictions(
    training: TrainingSet,
    corpus: pd.DataFrame,
    tasks: Mapping[Result, list[SentimentTask]],
    start: Start,
    report: Callable[[float], None],
) -> dict[Result, pd.DataFrame]:
    labelled = np.unique(np.concatenate([task.rows for own in tasks.values() for task in own]))
    vectors: dict[ModelName, np.ndarray] = {}

    def report_half(share: float) -> None:
        report((len(vectors) + share) / 2)

    for name in (name for name in ModelName if name.start is start):
        model = training.fit_named(name, report_half)
        vectors[name] = np.zeros((len(corpus), model.hyperparameters.dimensions), np.float32)
        vectors[name][labelled] = model.infer(training.corpus_ids(model).take(labelled))
    seed = training.settings.seed
    return {result: model_predictions(corpus, own, vectors, seed) for result, own in tasks.items()}
