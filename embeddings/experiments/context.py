"""What every experiment starts from. An experiment stores its tables, and returns its figures as text."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from embeddings.engine.runs import Result, Run, run_all, usable_threads
from embeddings.evaluation.classifier import ClassTask, scale_rows, sentiment_task
from embeddings.models.files import current_folders, load_model
from embeddings.models.model import Model
from embeddings.models.training_set import TrainingSet, prepare_training
from embeddings.readouts import own_readout
from study.corpus.scores import polarity_f
from study.corpus.splits import DEV, TEST
from study.errors import UserError
from study.folder import Study
from study.io.terminal import Progress, no_progress
from study.methods.model_names import ModelName, Preset
from study.settings.sections import EvaluateSettings


class ExperimentSkipped(UserError):
    """The study lacks what one experiment needs. The others still run."""


@dataclass(frozen=True)
class ExperimentContext:
    study: Study
    settings: EvaluateSettings
    threads: int | None = None
    progress: Progress = no_progress

    @cached_property
    def corpus(self) -> pd.DataFrame:
        return self.study.corpus()

    @cached_property
    def training(self) -> TrainingSet:
        """With the settings that `train` last used, which its options may have changed from study.toml's."""
        settings = self.study.settings.train
        if current_folders(self.study.models_path):
            used = load_model(self.study, ModelName.SEEDED_DBOW).settings
            settings = used.model_copy(update={"threads": settings.threads})
        return prepare_training(self.study, settings, self.progress)

    @cached_property
    def models(self) -> dict[ModelName, Model]:
        """The stored models, once it is certain that new runs are comparable with them."""
        models = {name: load_model(self.study, name) for name in ModelName}
        model, training = models[ModelName.RANDOM_DBOW], self.training
        if (
            model.dictionary.fingerprint != training.dictionary.fingerprint
            or model.vocabulary != training.vocabulary.words
            or model.trained_on.tolist() != training.trained_on.tolist()
        ):
            raise UserError(
                "The texts, their split, the dictionary or the tokenizer changed after training. "
                "Run `legivec train` again."
            )
        return models

    def require_repeatable(self) -> None:
        """For an experiment that sets new runs beside the stored models."""
        used = self.models[ModelName.SEEDED_DBOW].settings
        if used.term_vectors is None and used.preset is Preset.AUTO:
            raise ExperimentSkipped("an earlier release trained these models. Run `legivec train` again.")

    def task(self, scored: str = TEST) -> ClassTask:
        """The two-class task."""
        if self.study.settings.classes or not sentiment_task(self.corpus):
            raise ExperimentSkipped("it needs training texts labelled positive and negative.")
        task = sentiment_task(self.corpus, 2, scored)
        if task is None or not task.is_scorable:
            splits = "train and dev splits each need" if scored == DEV else "test split needs"
            raise ExperimentSkipped(f"the {splits} a positive and a negative text. Add labelled texts.")
        return task

    def run_all(self, runs: Mapping[str, Run[Result]]) -> dict[str, Result]:
        """Side by side, each on one thread, so that each repeats bit for bit."""
        threads = usable_threads(self.threads or self.study.settings.train.threads)
        return run_all(runs, threads, self.progress)


def titled(title: str, table: pd.DataFrame) -> str:
    cells = table.map(
        lambda cell: "-" if pd.isna(cell) else f"{cell:.3f}" if isinstance(cell, float) else cell
    )
    return f"{title}\n{cells.to_string(index=False)}"


def own_weights(training: TrainingSet, model: Model, rows: np.ndarray) -> np.ndarray:
    """Rows of the matrix that the model's bare name means, for a model that has no text vectors yet."""
    texts = training.corpus_ids(model).take(rows)
    return own_readout(model)(model).weights(texts, model.infer(texts))


def f_score(training: TrainingSet, model: Model, task: ClassTask) -> float:
    features = scale_rows(own_weights(training, model, task.rows), slice(task.known))
    return polarity_f(task.scored_labels, task.predict(features))
