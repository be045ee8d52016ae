"""The default engine: training and inference by Numba kernels over padded tables."""

from collections.abc import Callable
from functools import partial

import numpy as np

from embeddings.engine import kernels
from embeddings.engine.tables import (
    Hyperparameters,
    TokenIds,
    WordVectors,
    keep_probabilities,
    noise_table,
    padded,
    padded_width,
    training_chunks,
)
from embeddings.engine.threads import in_order
from study.io.terminal import StepProgress


class NativeTrainer:
    def __init__(
        self, texts: TokenIds, counts: np.ndarray, hyper: Hyperparameters, start: WordVectors, threads: int
    ) -> None:
        self._hyper, self._threads = hyper, threads
        self._words, self._outputs = padded(start.words), padded(start.outputs)
        self.vectors = WordVectors(self._words[:, : hyper.dimensions], self._outputs[:, : hyper.dimensions])
        # Between epochs only: half precision halves the largest table, and inference replaces these vectors.
        width = hyper.dimensions if hyper.architecture.has_text_vectors else 0
        self.text_vectors = np.zeros((len(texts), width), np.uint16)
        self._ids, self._offsets = read_only(texts.ids, np.int32), read_only(texts.offsets, np.int64)
        self._rows = read_only(texts.validated_rows(len(counts)), np.int32)
        self._keep = keep_probabilities(counts, hyper.subsampling)
        self._noise = noise_table(counts, hyper.negatives)
        self._longest = int(texts.lengths.max())
        self._tokens = int(texts.offsets[-1] - texts.offsets[0])
        self._chunks = training_chunks(texts)

    def run(self, done: int, progress: StepProgress, after_epoch: Callable[[int], None]) -> None:
        for epoch in range(done, self._hyper.epochs):
            # Seeded by the epoch's number, so that a resumed run goes on exactly as an unbroken one.
            random = np.random.default_rng([self._hyper.seed, epoch])
            # Words that were always negatives together would be pushed alike.
            noise = random.permuted(self._noise, axis=0)
            network = kernels.network(self._words, self._outputs, noise, self._hyper, frozen=False)
            tasks = self._tasks(epoch, random)
            for task, _ in enumerate(in_order(partial(self._train_chunk, network), tasks, self._threads), 1):
                progress((epoch + task / len(tasks)) / self._hyper.epochs)
            after_epoch(epoch + 1)

    def _tasks(self, epoch: int, random: np.random.Generator) -> list[tuple[int, int, float, int]]:
        """Chunks in a new order, each with its learning rate and seed."""
        firsts, lasts = random.permutation(self._chunks).T
        sizes = self._offsets[lasts] - self._offsets[firsts]
        shares = (epoch + (np.cumsum(sizes) - sizes) / self._tokens) / self._hyper.epochs
        seeds = random.integers(1 << 62, size=len(sizes))
        return list(zip(firsts, lasts, map(self._hyper.rate_at, shares), seeds, strict=True))

    def _train_chunk(self, network: kernels.Network, task: tuple[int, int, float, int]) -> None:
        first, last, rate, seed = task
        hyper = self._hyper
        work = kernels.workspace(hyper, self._longest)
        work.state[:] = seed
        slope = (hyper.rate_at(1) - hyper.rate_at(0)) / (hyper.epochs * self._tokens)
        texts = self._ids, self._offsets[first : last + 1], self._rows
        kernels.train_texts(network, work, *texts, self._keep, self.text_vectors[first:last], rate, slope)


_CHUNK_VISITS = 250_000  # tokens times epochs in one kernel call, after which a thread waits for the GIL


class Inference:
    """A text's vector depends on the model and the text's known words, and on nothing else."""

    def __init__(
        self,
        vectors: WordVectors,
        counts: np.ndarray,
        hyper: Hyperparameters,
        weights: np.ndarray | None = None,
    ) -> None:
        if not hyper.architecture.has_text_vectors:
            raise ValueError(f"A {hyper.architecture} model has no text vectors: add up its word vectors.")
        self._hyper, self._size, self._arguments = hyper, len(counts), (vectors, counts, hyper, weights)
        self._outputs = self._kernel_table(vectors.outputs)
        self._words = self._kernel_table(vectors.words) if hyper.architecture.pools_context else self._outputs
        noise = noise_table(counts, hyper.negatives)
        self._network = kernels.network(self._words, self._outputs, noise, hyper, frozen=True)
        # Each word gets the total weight that subsampling gives it on average, and at least one visit.
        expected = keep_probabilities(counts, hyper.subsampling, weights) * np.float32(hyper.text_epochs)
        visits = np.ceil(expected)
        self._schedule = (
            visits.astype(np.int32),
            expected / visits,
            np.linspace(hyper.learning_rate, hyper.final_learning_rate, hyper.text_epochs + 1)[:-1].copy(),
        )

    def __reduce__(self) -> tuple:
        # The network holds addresses, which mean nothing in a copy.
        return Inference, self._arguments

    def infer(
        self, texts: TokenIds, threads: int = 1, progress: StepProgress = lambda share: None
    ) -> np.ndarray:
        """One float32 row per text; all zero for a text with no known word."""
        vectors = np.empty((len(texts), self._hyper.dimensions), np.float32)
        ids, offsets = read_only(texts.ids, np.int32), read_only(texts.offsets, np.int64)
        rows = read_only(texts.validated_rows(self._size), np.int32)
        longest = int(texts.lengths.max(initial=0))

        def infer_chunk(chunk: tuple[int, int]) -> None:
            first, last = chunk
            work = kernels.workspace(self._hyper, longest)
            some = ids, offsets[first : last + 1], rows
            kernels.infer_texts(self._network, work, *some, *self._schedule, vectors[first:last])

        chunks = texts.chunks(max(1, _CHUNK_VISITS // self._hyper.text_epochs))
        for done, _ in enumerate(in_order(infer_chunk, chunks, threads), 1):
            progress(done / len(chunks))
        return vectors

    def _kernel_table(self, table: np.ndarray) -> np.ndarray:
        """A table that is already padded, as stored ones are, is used where it lies."""
        dimensions = self._hyper.dimensions
        if table.shape == (self._size, padded_width(dimensions)):
            return np.ascontiguousarray(table, np.float32)
        if table.shape != (self._size, dimensions):
            raise ValueError(f"Expected vectors of shape {(self._size, dimensions)}, not {table.shape}.")
        return padded(table)


def read_only(array: np.ndarray, dtype: type) -> np.ndarray:
    """Numba compiles again for each kind of array, so in-memory and memory-mapped ones are made alike."""
    view: np.ndarray = np.ascontiguousarray(array, dtype).view()
    view.flags.writeable = False
    return view
