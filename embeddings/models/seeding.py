"""The vectors from which a seeded model starts.

The paper scales every seed to length 1, which makes "thing" as telling as "pizza". A word's *strength* is
the sum of its squared link weights, relative to that of the dictionary's average core word.
"""

from collections.abc import Sequence

import numpy as np

from embeddings.dictionary import Dictionary
from embeddings.dictionary.seeds import named_links, seed_vectors, unit_rows
from study.settings.train import RecordedSettings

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

    def __getitem__(self, rows: np.ndarray | list[int] | slice) -> np.ndarray:
        for block in set((np.arange(len(self._table))[rows] // _WORDS_AT_ONCE).tolist()) - self._made:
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
