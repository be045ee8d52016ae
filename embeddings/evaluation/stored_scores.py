"""The sentiment results that a study stores for its four models."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import pandas as pd
from joblib import Parallel, delayed

from embeddings.engine.runs import usable_threads
from embeddings.evaluation.sentiment import baseline_predictions, model_predictions, polarity_table
from embeddings.evaluation.sentiment_tasks import SentimentTask, polarity_task, scorable_tasks
from embeddings.models.files import current_folders, load_model
from embeddings.models.model import Model
from embeddings.models.training_set import TrainingSet, prepare_training
from study.folder import Study
from study.folder.results import Result
from study.folder.scored_labels import FROM_THE_LABELS, record_scored_labels, scores_are_stale
from study.io.terminal import Progress, no_progress
from study.methods.model_names import ModelName, Start

_STEP = "Sentiment"


def store_scores(study: Study, progress: Progress = no_progress, training: TrainingSet | None = None) -> None:
    """Write the test predictions and every text's polarity, as far as today's labels allow them.

    Results that were made from other labels are deleted.
    """
    corpus = study.corpus()
    if scores_are_stale(study, corpus):
        for result in FROM_THE_LABELS:
            study.drop_result(result)
    if current_folders(study.models_path) and (task := polarity_task(corpus)):
        progress(_STEP, 0)
        models = {name: load_model(study, name) for name in ModelName}
        if tasks := scorable_tasks(corpus):
            table = stored_model_predictions(
                corpus, tasks, models, training or prepare_training(study), progress
            )
            study.write_result(Result.PREDICTIONS, table)
        vectors = models[ModelName.SEEDED_DBOW].text_vectors
        study.write_result(Result.POLARITY, polarity_table(corpus, task, vectors))
        progress(_STEP, 1)
    record_scored_labels(study, corpus)


def stored_model_predictions(
    corpus: pd.DataFrame,
    tasks: Sequence[SentimentTask],
    models: Mapping[ModelName, Model],
    training: TrainingSet,
    progress: Progress = no_progress,
) -> pd.DataFrame:
    """The predictions of the four stored models, and the baseline's."""
    seed = models[ModelName.SEEDED_DBOW].hyperparameters.seed
    # The baseline takes as long as all the models together, so it starts first.
    jobs: list[Callable[[], pd.DataFrame]] = [partial(baseline_predictions, corpus, tasks, training, seed)]
    for start in Start:
        vectors = {name: model.text_vectors for name, model in models.items() if name.start is start}
        jobs.append(partial(model_predictions, corpus, tasks, vectors, seed))
    parallel = Parallel(usable_threads(training.settings.threads), backend="threading", return_as="generator")
    tables = []
    for table in parallel(delayed(job)() for job in jobs):
        tables.append(table)
        progress(_STEP, len(tables) / (len(jobs) + 1))
    return pd.concat([*tables[1:], tables[0]])
