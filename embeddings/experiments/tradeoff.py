"""F-score against correlation with the seeds, as training goes on."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

import pandas as pd

from embeddings.evaluation.sentiment import f_score
from embeddings.evaluation.tasks import ClassTask
from embeddings.experiments.context import ExperimentContext, ExperimentSkipped
from embeddings.experiments.correlations import measured_words
from embeddings.experiments.measures import seed_correlation
from embeddings.models.model import Model
from embeddings.models.training_set import TrainingSet
from study.corpus.splits import DEV
from study.folder.results import Result
from study.methods.model_names import ModelName

_MEASURED_EPOCHS = {0, *(step * 10**power for step in (1, 2, 5) for power in range(4))}


def tradeoff(context: ExperimentContext) -> pd.DataFrame:
    """F is on the dev split, since people choose the number of epochs by it. Without labels it is empty."""
    task = None
    with suppress(ExperimentSkipped):
        task = context.task(DEV)
    names = [name for name in context.models if name in context.settings.tradeoff_models]
    runs = {f"Trade-off: {name}": partial(_follow, context.training, task, name) for name in names}
    rows = [row for own in context.run_all(runs).values() for row in own]
    table = pd.DataFrame(rows, columns=["model", "epoch", "f_score", "correlation"])
    context.study.write_result(Result.TRADEOFF, table)
    return table


def _follow(
    training: TrainingSet, task: ClassTask | None, name: ModelName, report: Callable[[float], None]
) -> list[tuple]:
    words, rows = measured_words(training), []

    def measure(epoch: int, model: Model) -> None:
        if epoch in _MEASURED_EPOCHS or epoch == model.hyperparameters.epochs:
            score = f_score(training, model, task) if task else None
            rows.append(
                (name, epoch, score, seed_correlation(training.seeds[words], model.word_vectors[words]))
            )

    training.fit_named(name, report, on_epoch=measure)
    return rows
