"""The arrays that go into the engine and come out of it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np

CACHE_LINE = 64


@dataclass(frozen=True)
class TokenIds:
    """Texts as one flat array: text i is ids[offsets[i]:offsets[i + 1]].

    `rows` turns an id into a row of the vocabulary, or -1 to skip the token, so that one id array on disk
    serves every vocabulary. Without it the ids are the rows.
    """

    ids: np.ndarray  # int32
    offsets: np.ndarray  # int64
    rows: np.ndarray | None = None  # int32

    @classmethod
    def of(cls, texts: Iterable[Sequence[int]]) -> "TokenIds":
        texts = list(texts)
        offsets = np.cumsum([0, *map(len, texts)], dtype=np.int64)
        return cls(np.fromiter(chain.from_iterable(texts), np.int32, int(offsets[-1])), offsets)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, text: int) -> np.ndarray:
        """The vocabulary rows of one text."""
        ids = self.ids[self.offsets[text] : self.offsets[text + 1]]
        rows = ids if self.rows is None else self.rows[ids]
        return rows[rows >= 0]

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.offsets)

    def span(self, first: int, last: int) -> "TokenIds":
        """Texts first to last - 1, without a copy."""
        return TokenIds(self.ids, self.offsets[first : last + 1], self.rows)

    def take(self, texts: np.ndarray) -> "TokenIds":
        """A copy of the texts with these numbers."""
        starts = self.offsets[texts]
        lengths = self.offsets[texts + 1] - starts
        offsets = np.concatenate([[0], np.cumsum(lengths)])
        positions = np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])
        return TokenIds(self.ids[positions], offsets, self.rows)

    def sample(self, texts: int, tokens: int, first: int = 0) -> "TokenIds":
        """Random texts, always the same ones, up to either limit. The `first` texts are preferred."""
        order = np.random.default_rng(0).permutation(len(self))
        chosen = np.append(order[order < first], order[order >= first])[:texts]
        return self.take(chosen[: np.searchsorted(self.lengths[chosen].cumsum(), tokens) + 1])

    def known(self) -> tuple[np.ndarray, np.ndarray]:
        """For each token that has a row, the number of its text and that row."""
        ids = self.ids[self.offsets[0] : self.offsets[-1]]
        rows = ids if self.rows is None else self.rows[ids]
        return np.repeat(np.arange(len(self)), self.lengths)[rows >= 0], rows[rows >= 0]

    def distinct(self) -> "TokenIds":
        """A copy with only the first occurrence of each known word in each text."""
        owners, rows = self.known()
        firsts = np.sort(np.unique(owners << 32 | rows, return_index=True)[1])
        return TokenIds(rows[firsts], np.searchsorted(owners[firsts], np.arange(len(self) + 1)))

    def cut(self, longest: int) -> "TokenIds":
        """The same tokens, with any text longer than `longest` split into several."""
        long = np.flatnonzero(self.lengths > longest).tolist()
        cuts = [np.arange(self.offsets[text] + longest, self.offsets[text + 1], longest) for text in long]
        return TokenIds(self.ids, np.sort(np.concatenate([self.offsets, *cuts])), self.rows)

    def chunks(self, tokens: int) -> list[tuple[int, int]]:
        """(first, last) text numbers of runs of about this many tokens."""
        cuts = np.searchsorted(self.offsets, np.arange(self.offsets[0], self.offsets[-1], tokens))
        return list(pairwise(sorted({0, *cuts.tolist(), len(self)})))

    def validated_rows(self, words: int) -> np.ndarray:
        """`rows`, once it is certain that a kernel, which checks no index, stays inside its tables."""
        rows = np.arange(words, dtype=np.int32) if self.rows is None else self.rows
        ids = self.ids[self.offsets[0] : self.offsets[-1]]
        if self.offsets[0] < 0 or self.offsets[-1] > len(self.ids) or self.lengths.min(initial=0) < 0:
            raise ValueError("The offsets do not lie in order inside the ids.")
        if ids.min(initial=0) < 0 or ids.max(initial=-1) >= len(rows) or rows.max(initial=-1) >= words:
            raise ValueError("A token id lies outside the vocabulary.")
        return rows


@dataclass(frozen=True)
class WordVectors:
    """Two float32 tables of shape (words, dimensions)."""

    words: np.ndarray  # what a word contributes as context
    outputs: np.ndarray  # what predicts the word


def random_start(words: int, dimensions: int, seed: int) -> WordVectors:
    """gensim's start: word vectors uniform within ±1 / dimensions, output vectors zero."""
    vectors = np.random.default_rng(seed).random((words, dimensions), np.float32)
    vectors -= 0.5
    vectors *= 2 / dimensions
    return WordVectors(vectors, np.broadcast_to(np.float32(0), vectors.shape))


def padded_width(dimensions: int) -> int:
    """Floats in a row that fills whole cache lines."""
    return dimensions + -dimensions % (CACHE_LINE // 4)


def aligned_zeros(rows: int, dimensions: int) -> np.ndarray:
    """A padded float32 table whose every row starts on a cache line. Padding stays zero in training."""
    width = padded_width(dimensions)
    memory = np.zeros(rows * width + CACHE_LINE // 4, np.float32)
    skip = -memory.ctypes.data % CACHE_LINE // 4
    return memory[skip : skip + rows * width].reshape(rows, width)


def padded(*tables: np.ndarray) -> np.ndarray:
    """A padded copy of the tables, one below the other."""
    dimensions = tables[0].shape[1]
    copy = aligned_zeros(sum(map(len, tables)), dimensions)
    np.concatenate(tables, out=copy[:, :dimensions])
    return copy


def training_chunks(texts: TokenIds) -> np.ndarray:
    """(first, last) of the runs of texts that are shuffled whole, each enough work for one kernel call."""
    tokens = int(texts.offsets[-1] - texts.offsets[0])
    return np.array(texts.chunks(int(np.clip(tokens // 64, 2_000, 50_000))))
