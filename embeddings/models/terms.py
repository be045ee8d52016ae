"""Text vectors summed from *terms*, the words and word pairs of a text, in place of inferring them.

    vector = unit(Σ_words idf · own vector)  +  Σ_terms tf-idf · learnt vector

A word's own vector is its seed, or in a random model what the bulk pass made of it. A term's learnt vector is
the mean of the training texts that have it, less the mean of all, where a text is the sum of its words'
trained vectors. So "sent back" earns weight on complaint although the dictionary lacks it. No label is read.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, hstack

from embeddings.dictionary.seeds import Seeds, unit_rows
from embeddings.engine import TokenIds

# docs/evaluation.md says how these were chosen.
LEARNT_LENGTH, _AT_WORDS, _LENGTH_POWER = 0.55, 12, 0.9  # of the second sum, where texts have 12 words
_MOST_LEARNT_LENGTH = 5
_MOST_PAIRS = 30_000
_LEAST_TEXTS = 2  # that have a term
_SHRINKAGE = 0.15  # added to each term's sum of squared tf-idf, so that a rare term's mean is trusted less
_WHITENING = 0.4  # 0 leaves the learnt vectors' covariance as it is, and 1 would remove it
_LARGEST_IDF = 7  # of a word in the first sum, so that one rare word does not drown the rest
_LEAST_WEIGHT, _WEIGHT_PER_STRENGTH = 0.25, 0.4
_HALF_TRUST_TEXTS = 200
_SAMPLE_TEXTS = 4000


@dataclass(frozen=True, eq=False)
class TermVectors:
    """Terms are the trained words, and then the pairs. The tables are float16, which halves a model."""

    pairs: np.ndarray  # first row << 32 | second row, in order
    idf: np.ndarray  # by term; 0 for one that is too rare to learn
    learnt: np.ndarray  # by term
    own: np.ndarray  # by trained word, already weighted
    unseen_idf: np.ndarray  # one number, for the core words that no training text has

    def fits(self, words: int, dimensions: int) -> bool:
        """Whether the arrays, as read from files, have the shapes that belong together."""
        terms = words + len(self.pairs)
        shapes = self.own.shape, self.learnt.shape, self.idf.shape
        return shapes == ((words, dimensions), (terms, dimensions), (terms,))

    def vectors(self, texts: TokenIds, unseen: Seeds) -> np.ndarray:
        """`unseen` has the seeds of the vocabulary's words that follow the trained ones."""
        trained = len(self.own)
        bag = word_bag(texts, trained + len(unseen))
        seen = bag[:, :trained]
        own = sum_rows(seen, self.own.__getitem__)
        own += self.unseen_idf * sum_rows(bag[:, trained:], lambda rows: _by_strength(unseen[rows]))
        terms = _tf_idf(hstack([seen, _pair_bag(texts, self.pairs)], "csr"), self.idf)
        return unit_rows(own) + sum_rows(terms, self.learnt.__getitem__)


class TermCounts:
    """The terms of the training texts, which all models of a study share."""

    def __init__(self, texts: TokenIds, words: int) -> None:
        pairs, counts = np.unique(_neighbours(texts)[1], return_counts=True)
        # All pairs that tie for the last place are left out, so that spelling does not decide.
        too_few = np.sort(counts)[-_MOST_PAIRS - 1] if len(counts) > _MOST_PAIRS else 0
        self._pairs = pairs[counts > max(too_few, _LEAST_TEXTS - 1)]
        self._words = word_bag(texts, words)
        bag = hstack([self._words, _pair_bag(texts, self._pairs)], "csr")
        idf = inverse_frequencies(bag)
        self._word_idf = np.minimum(idf[:words, None], _LARGEST_IDF)
        self._idf = idf * (np.bincount(bag.indices, minlength=len(idf)) >= _LEAST_TEXTS)
        self._terms = _tf_idf(bag, self._idf)
        self._masses = np.bincount(self._terms.indices, self._terms.data**2, len(idf)).astype(np.float32)

    def learn(self, trained: np.ndarray, seeds: np.ndarray | None) -> TermVectors:
        """`trained` has each word's word vector plus its output vector."""
        texts = unit_rows(self._words @ (trained * self._word_idf))
        texts -= texts.mean(axis=0)
        learnt = self._terms.T @ texts
        learnt /= self._masses[:, None] + np.float32(_SHRINKAGE)
        sums = self._terms[:_SAMPLE_TEXTS] @ learnt
        learnt = learnt @ _whitening(sums - sums.mean(axis=0), self._learnt_length())
        own = (trained if seeds is None else _by_strength(seeds)) * self._word_idf
        unseen_idf = np.array([min(np.log1p(len(texts)) + 1, _LARGEST_IDF)], np.float32)
        return TermVectors(
            self._pairs, self._idf, learnt.astype(np.float16), own.astype(np.float16), unseen_idf
        )

    def _learnt_length(self) -> float:
        """Long texts teach more, and the many seeds of one blur together. A few dozen texts teach nothing."""
        texts = self._words.shape[0]
        length = LEARNT_LENGTH * (self._words.nnz / texts / _AT_WORDS) ** _LENGTH_POWER
        return float(min(length, _MOST_LEARNT_LENGTH) * texts / (texts + _HALF_TRUST_TEXTS))


def word_bag(texts: TokenIds, words: int) -> csr_array:
    """A row per text, with a 1 for each of its distinct words."""
    return _bag(*texts.known(), (len(texts), words))


def sum_rows(bag: csr_array, table: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """`bag @ table` in float32, asking `table` for only the rows that are needed."""
    is_used = np.bincount(bag.indices, minlength=bag.shape[1]) > 0
    rows = table(np.flatnonzero(is_used)).astype(np.float32, copy=False)
    places = (np.cumsum(is_used, dtype=np.int32) - 1)[bag.indices]
    return csr_array((bag.data, places, bag.indptr), (bag.shape[0], len(rows))) @ rows


def inverse_frequencies(bag: csr_array) -> np.ndarray:
    """scikit-learn's smoothed idf of each column."""
    texts = np.bincount(bag.indices, minlength=bag.shape[1])
    return (np.log((1 + bag.shape[0]) / (1 + texts)) + 1).astype(np.float32)


def _by_strength(seeds: np.ndarray) -> np.ndarray:
    """A sharp seed's squared length is its word's strength. Weak words count less."""
    strengths = np.square(seeds).sum(axis=1, keepdims=True)
    return seeds * np.minimum(1, _LEAST_WEIGHT + _WEIGHT_PER_STRENGTH * strengths)


def _whitening(rows: np.ndarray, length: float) -> np.ndarray:
    """The matrix that partly whitens these centred rows, and gives them this mean length.

    A corpus's few largest themes would otherwise fill every dimension. Of all whitenings the symmetric one
    (ZCA) moves each axis least, so dimensions keep their names.
    """
    variances, axes = np.linalg.eigh(rows.T @ rows)
    least = max(variances.mean() / 100, 1e-9)
    matrix = axes * (np.maximum(variances, least) / least) ** (-_WHITENING / 2) @ axes.T
    return (matrix * length / max(np.linalg.norm(rows @ matrix, axis=1).mean(), 1e-4)).astype(np.float32)


def _tf_idf(bag: csr_array, idf: np.ndarray) -> csr_array:
    """In rows of length 1."""
    lengths = np.maximum(np.sqrt(bag @ idf**2), 1).repeat(np.diff(bag.indptr))
    return csr_array((idf[bag.indices] / lengths, bag.indices, bag.indptr), bag.shape)


def _neighbours(texts: TokenIds) -> tuple[np.ndarray, np.ndarray]:
    """For each two known words in a row, the number of their text and their pair."""
    owners, rows = texts.known()
    joined = owners[1:] == owners[:-1]
    return owners[1:][joined], (rows[:-1].astype(np.int64) << 32 | rows[1:])[joined]


def _pair_bag(texts: TokenIds, pairs: np.ndarray) -> csr_array:
    owners, found = _neighbours(texts)
    places = np.searchsorted(pairs, found)
    is_listed = np.append(pairs, -1)[places] == found
    return _bag(owners[is_listed], places[is_listed], (len(texts), len(pairs)))


def _bag(owners: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> csr_array:
    cells = np.sort(owners << 32 | columns)
    cells = cells[np.diff(cells, prepend=-1) > 0]
    starts = np.searchsorted(cells >> 32, np.arange(shape[0] + 1))
    return csr_array(
        (np.ones(len(cells), np.float32), cells.astype(np.int32), starts.astype(np.int32)), shape
    )
