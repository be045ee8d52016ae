"""Training and inference for paragraph vectors (Le and Mikolov 2014) and word2vec (Mikolov et al. 2013).

    texts = TokenIds.of([[0, 1, 2], [2, 1]])
    hyper = Hyperparameters(Architecture.DBOW, dimensions=16)
    vectors = train(texts, counts, hyper)
    native.Inference(vectors, counts, hyper).infer(texts)

`train` saves a run between epochs, so that it can go on after Ctrl-C or a kill.
Importing this package loads neither Numba nor gensim.
"""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Protocol
from zipfile import BadZipFile

import numpy as np

from embeddings.engine.tables import Hyperparameters, TokenIds, WordVectors, random_start
from study.errors import UserError
from study.io.arrays import named_arrays
from study.io.files import replacing
from study.io.terminal import StepProgress
from study.methods.model_names import EngineName

_LARGEST_WEIGHT = 100  # healthy weights stay under about 10
LEAST_SECONDS = 3.0  # between saves
WORK_PER_SAVE = 30  # times as long as a save takes, which keeps the cost near 3%
_GUESSED_BYTES_PER_SECOND = 1e9


class DivergenceError(UserError):
    """The weights grew without bound."""


class Trainer(Protocol):
    """What an engine provides. Its arrays may be changed between epochs."""

    vectors: WordVectors
    text_vectors: np.ndarray

    def run(self, done: int, progress: StepProgress, after_epoch: Callable[[int], None]) -> None:
        """Train the epochs that remain after `done`."""


def train(
    texts: TokenIds,
    counts: np.ndarray,
    hyper: Hyperparameters,
    start: WordVectors | None = None,
    *,
    engine: EngineName = EngineName.NATIVE,
    threads: int = 1,
    progress: StepProgress = lambda share: None,
    on_epoch: Callable[[int, WordVectors], None] | None = None,
    checkpoint: Path | None = None,
) -> WordVectors:
    """Learn word and output vectors from `start` (default: random), which is left unchanged.

    `counts` has each vocabulary word's frequency in `texts`. With one thread the result repeats bit for
    bit. With a `checkpoint` file, which must belong to these very arguments, a broken run goes on from it.
    `on_epoch` is called with 0 before training and with the epochs done after each. Copy what you keep.
    """
    shape = len(counts), hyper.dimensions
    if not counts.any():
        raise UserError("No text has a word of the vocabulary. Add texts, or lower min_count.")
    if start and not start.words.shape == start.outputs.shape == shape:
        raise ValueError(f"The start vectors must have shape {shape}.")
    trainer = _trainer(engine)(texts, counts, hyper, start or random_start(*shape, hyper.seed), threads)
    vectors = trainer.vectors
    saved = Checkpoint(checkpoint, vectors.words, vectors.outputs, trainer.text_vectors)

    def after_epoch(done: int) -> None:
        _check_bounded(vectors, hyper, done)
        if done < hyper.epochs:
            saved.save_if_due(done)
        if on_epoch:
            on_epoch(done, vectors)

    done = saved.restore()
    if on_epoch and not done:
        on_epoch(0, vectors)
    if done < hyper.epochs:
        trainer.run(done, progress, after_epoch)
    progress(1)
    return vectors


def _trainer(engine: EngineName) -> Callable[..., Trainer]:
    if engine == EngineName.GENSIM:
        from embeddings.engine.reference import GensimTrainer

        return GensimTrainer
    from embeddings.engine.native import NativeTrainer

    return NativeTrainer


def _check_bounded(vectors: WordVectors, hyper: Hyperparameters, epoch: int) -> None:
    extremes = [one for table in (vectors.words, vectors.outputs) for one in (table.min(), table.max())]
    if not np.abs(extremes).max() < _LARGEST_WEIGHT:  # NaN fails the comparison
        raise DivergenceError(
            f"Training ({hyper.architecture}) diverged in epoch {epoch}: its weights became huge or NaN. "
            f"Lower learning_rate (now {hyper.learning_rate:g}) under [train] in study.toml."
        )


class Checkpoint:
    """An .npz file of the epochs done and the tables. Without a path it does nothing."""

    def __init__(self, path: Path | None, *tables: np.ndarray) -> None:
        self._path, self._tables = path, tables
        self._schedule(sum(table.nbytes for table in tables) / _GUESSED_BYTES_PER_SECOND)

    def restore(self) -> int:
        """Fill the tables from the file, if there is one. Returns the number of epochs done."""
        if not (self._path and self._path.is_file()):
            return 0
        try:
            with named_arrays(self._path) as saved:
                for number, table in enumerate(self._tables):
                    table[:] = saved[f"arr_{number}"]
                return int(saved["done"])
        except (BadZipFile, EOFError, KeyError, ValueError) as error:
            raise UserError(f"{self._path} is damaged. Delete it to train this model anew.") from error

    def save_if_due(self, done: int) -> None:
        if self._path and (started := time.monotonic()) >= self._due:
            with replacing(self._path) as draft, draft.open("wb") as file:
                np.savez(file, *self._tables, done=done)
            self._schedule(time.monotonic() - started)

    def _schedule(self, seconds_to_save: float) -> None:
        self._due = time.monotonic() + max(LEAST_SECONDS, WORK_PER_SAVE * seconds_to_save)
