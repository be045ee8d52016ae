"""One training run, on either engine."""

from collections.abc import Callable
from pathlib import Path
from typing import Protocol

import numpy as np

from embeddings.engine.checkpoint import Checkpoint
from embeddings.engine.hyperparameters import Hyperparameters
from embeddings.engine.sampling import keep_probabilities
from embeddings.engine.tables import TokenIds, WordVectors, random_start
from study.errors import UserError
from study.methods.model_names import EngineName

EpochCallback = Callable[[int, WordVectors], None]
"""Called with 0 before training and with the number of epochs done after each. Copy what you keep."""

_ROWS_IN_CACHE = 256
_LARGEST_WEIGHT = 100  # healthy weights stay under about 10


class DivergenceError(UserError):
    """The weights grew without bound."""


class Trainer(Protocol):
    """What an engine provides. Its arrays may be changed between epochs."""

    vectors: WordVectors
    text_vectors: np.ndarray

    def run(self, done: int, progress: Callable[[float], None], after_epoch: Callable[[int], None]) -> None:
        """Train the epochs that remain after `done`."""


def train(
    texts: TokenIds,
    counts: np.ndarray,
    hyper: Hyperparameters,
    start: WordVectors | None = None,
    *,
    weights: np.ndarray | None = None,
    engine: EngineName = EngineName.NATIVE,
    threads: int = 1,
    progress: Callable[[float], None] = lambda share: None,
    on_epoch: EpochCallback | None = None,
    checkpoint: Path | None = None,
) -> WordVectors:
    """Learn word and output vectors from `start` (default: random), which is left unchanged.

    `counts` has each vocabulary word's frequency in `texts`, and `weights` the share of its occurrences to
    learn from, before subsampling. With one thread the result repeats bit for
    bit. With a `checkpoint` file, which must belong to these very arguments, a broken run goes on from it.
    """
    shape = len(counts), hyper.dimensions
    if not counts.any():
        raise UserError("No text has a word of the vocabulary. Add texts, or lower min_count.")
    if start and not start.words.shape == start.outputs.shape == shape:
        raise ValueError(f"The start vectors must have shape {shape}.")
    first = start or random_start(*shape, hyper.seed)
    keep = keep_probabilities(counts, hyper.subsampling, weights)
    trainer = _trainer(engine)(texts, counts, hyper, first, keep, threads)
    vectors = trainer.vectors
    saved = Checkpoint(checkpoint, vectors.words, vectors.outputs, trainer.text_vectors)

    def after_epoch(done: int) -> None:
        _check_bounded(vectors, hyper, done)
        if start and hyper.anchor:
            _pull(vectors.words, start.words, hyper.anchor)
            _pull(vectors.outputs, start.outputs, hyper.anchor)
        if hyper.decay:
            share = hyper.decay * hyper.rate_at((done - 0.5) / hyper.epochs) / hyper.learning_rate
            _decay(vectors.words, first.words, share)
            _decay(vectors.outputs, first.outputs, share)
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
    # NaN fails both comparisons.
    if not all(
        t.min() > -_LARGEST_WEIGHT and t.max() < _LARGEST_WEIGHT for t in (vectors.words, vectors.outputs)
    ):
        raise DivergenceError(
            f"Training ({hyper.architecture}) diverged in epoch {epoch}: its weights became huge or NaN. "
            f"Lower learning_rate (now {hyper.learning_rate:g}) under [train] in study.toml."
        )


def _decay(table: np.ndarray, start: np.ndarray, share: float) -> None:
    for first in range(0, len(table), _ROWS_IN_CACHE):
        some = slice(first, first + _ROWS_IN_CACHE)
        table[some] += np.float32(share) * (start[some] - table[some])


def _pull(table: np.ndarray, start: np.ndarray, share: float) -> None:
    seeded = np.flatnonzero(start.any(axis=1))
    table[seeded] += np.float32(share) * (start[seeded] - table[seeded])
