"""What goes into the engine and comes out of it: a run's settings, texts, negatives and vectors."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, count, pairwise
from operator import index

import numpy as np

from study.methods.model_names import Architecture

CACHE_LINE = 64


@dataclass(frozen=True)
class Hyperparameters:
    """The defaults are the paper's small benchmark."""

    architecture: Architecture
    dimensions: int
    epochs: int = 20
    window: int = 5
    negatives: int = 15
    subsampling: float = 1e-5  # 0 keeps every token
    learning_rate: float = 0.025
    final_learning_rate: float = 0.0001
    mean: bool = False  # pool the context by its mean, not its sum
    text_epochs: int = 20  # passes over a text when its vector is inferred
    seed: int = 1
    bias: float = 0.0  # added to every dot product
    share_negatives: bool = False  # one set of negatives serves a run of words, not a single word

    def __post_init__(self) -> None:
        object.__setattr__(self, "architecture", Architecture(self.architecture))
        for name in ("dimensions", "window", "negatives", "text_epochs"):
            if not 1 <= index(getattr(self, name)) <= 10_000:
                raise ValueError(f"{name} must be from 1 to 10,000, not {getattr(self, name)}.")

    def rate_at(self, done: float) -> float:
        """The learning rate once a share of the run is done."""
        return self.learning_rate + done * (self.final_learning_rate - self.learning_rate)


_GOLDEN = (5**0.5 - 1) / 2


def keep_probabilities(
    counts: np.ndarray, subsampling: float, weights: np.ndarray | None = None
) -> np.ndarray:
    """word2vec's min(1, √(t/f) + t/f) for a word of relative frequency f, with threshold t.

    `weights`, from above 0 to 1, thin each word out further.
    """
    ratio = subsampling * counts.sum() / np.maximum(counts, 1e-9)
    keep = np.minimum(1, np.sqrt(ratio) + ratio) if subsampling else np.ones(len(counts))
    return (keep if weights is None else keep * weights).astype(np.float32)


def noise_table(counts: np.ndarray, negatives: int) -> np.ndarray:
    """Sets of negatives, one a row, distributed as count^0.75. The number of rows is a power of two.

    A row is a systematic sample, with one word from each of `negatives` equal slices of the distribution,
    and successive rows step through the slices by the golden ratio. Reading rows in order therefore needs
    no random number, is known in advance for prefetching, and is less noisy than independent draws.
    """
    rows = max(1 << 12, 1 << int(np.count_nonzero(counts)).bit_length())
    # √ is rounded exactly on every platform, which a power is not.
    mass = np.cumsum(np.sqrt(counts * np.sqrt(counts)))
    slots = np.rint(mass / mass[-1] * rows * negatives).astype(np.int64)
    in_order = np.repeat(np.arange(len(counts), dtype=np.int32), np.diff(slots, prepend=0))
    steps = np.arange(rows) * (int(rows * _GOLDEN) | 1) % rows
    return np.ascontiguousarray(in_order.reshape(negatives, rows).T[steps])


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

    @classmethod
    def numbered(cls, texts: Iterable[Iterable[str]]) -> tuple[list[str], "TokenIds"]:
        """The distinct tokens in the order of their first use, and the texts as places among them."""
        ids: dict[str, int] = defaultdict(count().__next__)
        encoded = cls.of(list(map(ids.__getitem__, tokens)) for tokens in texts)
        return list(ids), encoded

    @classmethod
    def of_tokens(cls, texts: Sequence[Sequence[str]], row: Callable[[str], int]) -> "TokenIds":
        """The row of each token, without the tokens for which that is -1."""
        rows = {token: row(token) for token in set().union(*texts)}
        ends = np.cumsum([0, *map(len, texts)])
        ids = np.fromiter(map(rows.__getitem__, chain.from_iterable(texts)), np.int32, ends[-1])
        known = np.flatnonzero(ids >= 0)
        return cls(ids[known], np.searchsorted(known, ends))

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
