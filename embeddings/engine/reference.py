"""The reference engine: gensim in its fastest mode, `corpus_file`.

gensim has no bias, so it becomes one more dimension, whose product is reset to it between epochs.
"""

from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from gensim.models import Doc2Vec, Word2Vec
from gensim.models.callbacks import CallbackAny2Vec

from embeddings.engine.tables import Architecture, Hyperparameters, TokenIds, WordVectors, training_chunks
from study.io.terminal import StepProgress

_LONGEST_TEXT = 10_000  # gensim drops any further tokens of a line


def gensim_model(
    counts: np.ndarray, hyper: Hyperparameters, start: WordVectors, texts: int, threads: int
) -> Word2Vec:
    """An untrained model whose word i is the string of i."""
    shared = {
        "vector_size": hyper.dimensions + bool(hyper.bias),
        "window": hyper.window,
        "negative": hyper.negatives,
        "sample": hyper.subsampling,
        "alpha": hyper.learning_rate,
        "min_alpha": hyper.final_learning_rate,
        "cbow_mean": int(hyper.mean),  # Doc2Vec overwrites its own dm_mean with this
        "seed": hyper.seed,
        "workers": threads,
        "min_count": 0,
        "sorted_vocab": False,
    }
    kind = hyper.architecture
    if kind.has_text_vectors:
        model = Doc2Vec(dm=int(kind is Architecture.DM), dbow_words=1, **shared)
        model.dv.index_to_key = range(texts)
    else:
        model = Word2Vec(sg=int(kind is Architecture.SKIPGRAM), **shared)
    # gensim divides by each count, so a word that never occurs gets one too small to be drawn.
    model.raw_vocab = {str(row): count or 1e-9 for row, count in enumerate(counts.tolist())}
    model.prepare_vocab()
    model.prepare_weights()
    model.wv.vectors[:, : hyper.dimensions] = start.words
    model.syn1neg[:, : hyper.dimensions] = start.outputs
    _set_bias(model, hyper)
    return model


def _set_bias(model: Word2Vec, hyper: Hyperparameters) -> None:
    if hyper.bias:
        size = abs(hyper.bias) ** 0.5
        model.wv.vectors[:, -1], model.syn1neg[:, -1] = size, hyper.bias / size
        if hyper.architecture.has_text_vectors:
            model.dv.vectors[:, -1] = size


def write_corpus_file(texts: TokenIds, words: int, path: Path, seed: int) -> int:
    """Write one text a line, and return the number of tokens.

    Chunks are shuffled as in the native engine, or the files given last would be learnt best. gensim would
    drop an empty line and then miscount the texts, so a text without known words gets an unknown one.
    """
    names = np.array([*map(str, range(words)), ""], dtype=object)[texts.validated_rows(words)]
    tokens = 0
    with path.open("w", encoding="ascii", newline="\n") as file:
        for first, last in np.random.default_rng(seed).permutation(training_chunks(texts)).tolist():
            offsets = texts.offsets[first : last + 1]
            flat = names[texts.ids[offsets[0] : offsets[-1]]].tolist()
            ends = (offsets - offsets[0]).tolist()
            for start, stop in pairwise(ends):
                line = [name for name in flat[start:stop] if name] or ["-"]
                file.write(" ".join(line) + "\n")
                tokens += len(line)
    return tokens


class GensimTrainer(CallbackAny2Vec):
    def __init__(
        self, texts: TokenIds, counts: np.ndarray, hyper: Hyperparameters, start: WordVectors, threads: int
    ) -> None:
        self._texts, self._hyper = texts.cut(_LONGEST_TEXT), hyper
        self._model = gensim_model(counts, hyper, start, len(self._texts), threads)
        named = slice(hyper.dimensions)
        self.vectors = WordVectors(self._model.wv.vectors[:, named], self._model.syn1neg[:, named])
        self.text_vectors = (
            self._model.dv.vectors if hyper.architecture.has_text_vectors else np.empty((0, 0))
        )

    def run(self, done: int, progress: StepProgress, after_epoch: Callable[[int], None]) -> None:
        self._done, self._progress, self._after_epoch = done, progress, after_epoch
        with TemporaryDirectory(prefix="legivec-") as folder:
            path = Path(folder) / "corpus.txt"
            tokens = write_corpus_file(self._texts, len(self.vectors.words), path, self._hyper.seed)
            self._model.train(
                corpus_file=str(path),
                total_examples=len(self._texts),
                total_words=tokens,
                epochs=self._hyper.epochs - done,
                start_alpha=self._hyper.rate_at(done / self._hyper.epochs),
                end_alpha=self._hyper.final_learning_rate,
                callbacks=[self],
            )

    def on_epoch_begin(self, model: Word2Vec) -> None:
        # Random numbers that depend on the epoch alone let a resumed run go on like an unbroken one.
        model.random = np.random.RandomState([self._hyper.seed, self._done])
        self._progress(self._done / self._hyper.epochs)

    def on_epoch_end(self, model: Word2Vec) -> None:
        self._done += 1
        _set_bias(model, self._hyper)
        self._after_epoch(self._done)
