"""The strongest feature words of a batch of texts, as arrays, and the words that drive them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from study.methods.method import NO_COLUMN

_LEAST_DRIVER_SHARE = 0.25  # of the strongest driver's weight


@dataclass(frozen=True, slots=True)
class FeatureWord:
    word: str
    weight: float
    drivers: tuple[str, ...] = ()  # words of the text, the strongest first


@dataclass(frozen=True, slots=True)
class Explanation:
    words: tuple[FeatureWord, ...]  # empty if the model knows no word of the text
    unknown: tuple[str, ...]


@dataclass(frozen=True)
class Rankings:
    """The lists of several texts, end to end. Objects for each word would take longer than the inference."""

    lengths: np.ndarray  # by text
    words: list[str]
    weights: list[float]
    drivers: list[tuple[str, ...]]
    unknown: list[tuple[str, ...]]  # by text

    @classmethod
    def of(cls, columns: np.ndarray, weights: np.ndarray, feature_words: Sequence[str]) -> "Rankings":
        """From each text's top columns, padded with NO_COLUMN. It has no drivers and no unknown words."""
        texts, ranks = np.nonzero(columns != NO_COLUMN)
        listed = columns[texts, ranks]
        return cls(
            np.bincount(texts, minlength=len(columns)),
            np.array(feature_words, object)[listed].tolist(),
            weights[texts, listed].tolist(),
            [()] * len(listed),
            [()] * len(columns),
        )

    @property
    def ranks(self) -> np.ndarray:
        """Of each listed word, from 1."""
        return 1 + np.arange(len(self.words)) - np.repeat(self.lengths.cumsum() - self.lengths, self.lengths)

    def spans(self) -> Iterator[slice]:
        """Where each text's list is."""
        ends = self.lengths.cumsum()
        return map(slice, (ends - self.lengths).tolist(), ends.tolist())

    def explanations(self) -> Iterator[Explanation]:
        features = tuple(map(FeatureWord, self.words, self.weights, self.drivers))
        return map(Explanation, map(features.__getitem__, self.spans()), self.unknown)


def strongest_drivers(
    texts: Sequence[Sequence[str]], columns: np.ndarray, pulls: np.ndarray, places: dict[str, int], most: int
) -> list[tuple[str, ...]]:
    """For each listed column of each text, the words that pull hardest toward it; ties go to the earlier.

    Every text has a word. Row `places[word]` of `pulls` is what that word gives each column by itself.
    """
    words = list(chain.from_iterable(texts))
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    starts, owners = lengths.cumsum() - lengths, np.repeat(np.arange(len(texts)), lengths)
    rows = np.fromiter(map(places.__getitem__, words), np.int64, len(words))
    left = pulls[rows[:, None], columns[owners]]
    least = _LEAST_DRIVER_SHARE * np.maximum(np.maximum.reduceat(left, starts), 0)
    left[left <= least[owners]] = 0

    # A word is a tuple of one, and the place after the last an empty one, so that adding them joins them.
    as_tuples = np.fromiter(chain(zip(words), [()]), object, len(words) + 1)
    drivers = np.full(columns.shape, as_tuples[-1:])
    for _ in range(most):
        is_strongest = (left == np.maximum.reduceat(left, starts)[owners]) & (left > 0)
        if not is_strongest.any():
            break
        first = np.minimum.reduceat(
            np.where(is_strongest, np.arange(len(words))[:, None], len(words)), starts
        )
        found = np.nonzero(first < len(words))
        drivers[found] += as_tuples[first[found]]
        left[first[found], found[1]] = 0
    return drivers.ravel().tolist()
