"""Sentiment predictions under several training seeds."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from embeddings.experiments.bench import Bench, fit_named
from embeddings.sentiment import STARTS, prediction_table, store_predictions
from embeddings.sentiment_tasks import SentimentTask, final_tasks
from embeddings.training_set import TrainingSet
from study.scores import polarity_f


def sentiment(bench: Bench) -> pd.DataFrame:
    """Add the seeds that "predictions" lacks, storing each as it finishes. Returns the mean F-scores."""
    bench.task()
    first = bench.models["seeded-dbow"].hyperparameters.seed
    tasks = final_tasks(bench.corpus)
    table = _stored_predictions(bench, tasks)
    for seed in ((first + number) % 2**32 for number in range(bench.settings.seeds)):
        if not table["seed"].eq(seed).any():
            training = bench.training.with_settings({"seed": seed})
            runs = {
                f"Seed {seed}: {start}": partial(_predictions, training, bench.corpus, tasks, start)
                for start in STARTS
            }
            table = pd.concat([table, *bench.run_all(runs).values()])
            bench.study.write_result("predictions", table)
    by_seed = table.groupby(["classes", "model", "seed"])[["label", "predicted"]]
    scores = by_seed.apply(lambda run: polarity_f(run["label"], run["predicted"]))
    return scores.groupby(["classes", "model"]).agg(f_score="mean", sd="std", seeds="size").reset_index()


def _stored_predictions(bench: Bench, tasks: list[SentimentTask]) -> pd.DataFrame:
    """Made again if `train` was stopped before it wrote them, or the test labels are no longer theirs."""
    table = bench.study.read_result("predictions")
    scored = bench.corpus.iloc[tasks[-1].scored_rows]
    if table is None or _labelled(table) != _labelled(scored):
        store_predictions(bench.study, bench.progress, bench.training)
        table = bench.study.read_result("predictions")
    return table


def _labelled(table: pd.DataFrame) -> set[tuple[str, str]]:
    return set(zip(table["text_id"].tolist(), table["label"].tolist(), strict=True))


def _predictions(
    training: TrainingSet,
    corpus: pd.DataFrame,
    tasks: list[SentimentTask],
    start: str,
    report: Callable[[float], None],
) -> pd.DataFrame:
    labelled = tasks[-1].rows
    vectors: dict[str, np.ndarray] = {}

    def report_half(share: float) -> None:
        report((len(vectors) + share) / 2)

    for name in (f"{start}-dbow", f"{start}-dm"):
        model = fit_named(training, name, report_half)
        vectors[name] = np.zeros((len(corpus), model.hyperparameters.dimensions), np.float32)
        vectors[name][labelled] = model.infer(training.corpus_ids(model).take(labelled))
    return prediction_table(corpus, tasks, vectors, training.values["seed"])
