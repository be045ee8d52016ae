"""Seed vectors: the dictionary, retrofitted (Faruqui et al. 2015) as in Keshi et al. 2018.

A feature word starts one-hot and any other word at zero; call that q̂. Each round sets

    q_i = (weighted mean of q_j over the feature words j of i  +  q̂_i) / 2

with q̂ held fixed. With equal weights this is the paper's update. Vectors are then scaled to length 1.

That makes "thing" as telling as "pizza", so a sharp seed's squared length is its word's *strength*: the sum
of its squared link weights, relative to that of the dictionary's average core word.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from embeddings.dictionary import Dictionary
from study.settings.train import RecordedSettings

ROUNDS = 10
_OWN_NAME_WEIGHT = 1.5
_RETROFITTED_SHARE = 0.5
_WORDS_AT_ONCE = 1024


class Seeds:
    """The seeds of some words, all zero outside the dictionary. `seeds[rows]` makes them as they are needed.

    They are made in fixed blocks, so that rounding does not depend on which words were asked for.
    """

    def __init__(self, dictionary: Dictionary, lemmas: Sequence[str], settings: RecordedSettings) -> None:
        self.dictionary, self._lemmas, self._settings = dictionary, lemmas, settings
        self._table = np.zeros((len(lemmas), len(dictionary.feature_words)), np.float32)
        self._made: set[int] = set()

    def __reduce__(self) -> tuple:
        # Without the table, which would be most of a small model that is sent to another process.
        return Seeds, (self.dictionary, self._lemmas, self._settings)

    def __len__(self) -> int:
        return len(self._table)

    def __getitem__(self, rows: np.ndarray | list[int] | slice) -> np.ndarray:
        for block in set((np.arange(len(self))[rows] // _WORDS_AT_ONCE).tolist()) - self._made:
            some = slice(block * _WORDS_AT_ONCE, (block + 1) * _WORDS_AT_ONCE)
            self._table[some] = self._seeds(self._lemmas[some]) * np.float32(self._settings.seed_length)
            self._made.add(block)
        return self._table[rows]

    def _seeds(self, lemmas: Sequence[str]) -> np.ndarray:
        dictionary = self.dictionary
        retrofitted = seed_vectors(dictionary, lemmas)
        if not self._settings.sharp_seeds:
            return retrofitted
        links = named_links(dictionary, lemmas)
        average = np.square(dictionary.weights).sum() / max(1, len(dictionary.core_words))
        strengths = links.sum(axis=1, keepdims=True) / np.float32(average or 1)
        return unit_rows(unit_rows(links) + np.float32(_RETROFITTED_SHARE) * retrofitted) * np.sqrt(strengths)


def seed_vectors(dictionary: Dictionary, words: Sequence[str]) -> np.ndarray:
    """Float32 (words, feature words), zeros outside the dictionary. The words are lemmas."""
    previous, features = _retrofitted_features(dictionary)
    seeds = _shares(dictionary.link_matrix(words)) @ previous
    rows, dimensions = _feature_words_among(dictionary, words)
    seeds[rows] = features[dimensions]
    return unit_rows(seeds)


def named_links(dictionary: Dictionary, lemmas: Sequence[str]) -> np.ndarray:
    """Link weights, squared to favour the main ones, and a feature word's link to itself above them all."""
    links = dictionary.link_matrix(lemmas) ** 2
    links[_feature_words_among(dictionary, lemmas)] = _OWN_NAME_WEIGHT
    return links


def rarity(counts: np.ndarray, tokens: int) -> np.ndarray:
    """The log of inverse frequency, which reaches 1 at about 1 token in 60,000."""
    return np.minimum(np.log((tokens + 1000) / (counts + 1)) / 11, 1)


def weighted_words(table: np.ndarray, counts: np.ndarray, tokens: int) -> np.ndarray:
    """Each word's row, scaled by how much the word tells.

    A rare word tells more than a common one, and one that points to many feature words (pizza) more than
    one that points to few (thing).
    """
    return table * (rarity(counts, tokens) * table.sum(axis=1) / 3).astype(np.float32)[:, None]


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    """Rows scaled to length 1; rows of zeros stay so."""
    squares = np.square(vectors)
    lengths = np.maximum(np.sqrt(squares.sum(axis=-1, keepdims=True)), np.float32(1e-12))
    return np.divide(vectors, lengths, out=squares)  # for a corpus, new memory costs more than the division


@lru_cache(2)
def _retrofitted_features(dictionary: Dictionary) -> tuple[np.ndarray, np.ndarray]:
    """The feature words' vectors before and after the last round. No other word feeds into a round."""
    previous = features = one_hot = np.eye(len(dictionary.feature_words), dtype=np.float32)
    links = _shares(dictionary.link_matrix(dictionary.feature_forms))
    has_entry = links.any(axis=1, keepdims=True)
    for _ in range(ROUNDS):
        previous, features = features, np.where(has_entry, (links @ features + one_hot) / 2, one_hot)
    return previous, features


def _feature_words_among(dictionary: Dictionary, words: Sequence[str]) -> tuple[list[int], list[int]]:
    """Their places among `words`, and their dimensions."""
    dimensions = {form: dimension for dimension, form in enumerate(dictionary.feature_forms)}
    rows = [row for row, word in enumerate(words) if word in dimensions]
    return rows, [dimensions[words[row]] for row in rows]


def _shares(links: np.ndarray) -> np.ndarray:
    return links / np.maximum(links.sum(axis=1, keepdims=True), np.float32(1e-12))
