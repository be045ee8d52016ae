"""What a model takes from the dictionary: the senses that its corpus bears out, and its seeds.

The paper scales every seed to length 1, which makes "thing" as telling as "pizza". A word's *strength* is
the sum of its squared link weights, relative to that of the dictionary's average core word.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from embeddings.dictionary.dictionary import Dictionary
from embeddings.dictionary.seeds import named_links, seed_vectors, unit_rows
from embeddings.engine import TokenIds
from embeddings.models.terms import inverse_frequencies, word_bag
from study.settings.train import RecordedSettings

_RETROFITTED_SHARE = 0.5
_BORNE_OUT = 0.85  # the quantile of a word's context weights from which a link keeps all of its own
_HALF_TRUST_TEXTS = 20
_WORDS_AT_ONCE = 1024


def choose_senses(dictionary: Dictionary, lemmas: Sequence[str], texts: TokenIds) -> np.ndarray:
    """The dictionary's link weights, each lowered as far as the word's contexts lack its feature word.

    In tweets to airlines, the words around "bag" do not speak of fashion, so that link fades. `lemmas` has
    the lemma of each vocabulary row of `texts`. Words that the texts lack keep their weights.
    """
    entries = np.array([*(dictionary.index.get(lemma, -1) for lemma in lemmas), -1], np.int32)
    bag = word_bag(replace(texts, rows=entries[texts.rows]), len(dictionary.core_words))
    seen = np.flatnonzero(np.bincount(bag.indices))
    bag = bag[:, seen]
    links = named_links(dictionary, [dictionary.core_words[entry] for entry in seen])
    links *= inverse_frequencies(bag)[:, None]
    # Each text is a distribution over the feature words. A word's context is its texts, less its own part.
    weights = bag @ links
    scales = 1 / np.maximum(weights.sum(axis=1), np.float32(1e-9))
    contexts = np.maximum(0, bag.T @ (weights * scales[:, None]) - (bag.T @ scales)[:, None] * links)
    evidence = contexts.sum(axis=1, keepdims=True)
    support = contexts / np.maximum(np.quantile(contexts, _BORNE_OUT, axis=1, keepdims=True), 1e-3)
    kept = 1 - evidence / (evidence + _HALF_TRUST_TEXTS) * np.maximum(0, 1 - support)

    places = csr_array((np.arange(len(dictionary.weights)), dictionary.features, dictionary.starts))[
        seen
    ].tocoo()
    chosen = dictionary.weights.copy()
    chosen[places.data] *= np.sqrt(kept[places.coords])  # seeds square the weights
    return chosen


class Seeds:
    """The seeds of some words, all zero outside the dictionary. `seeds[rows]` makes them as they are needed.

    They are made in fixed blocks, so that rounding does not depend on which words were asked for.
    """

    def __init__(self, dictionary: Dictionary, lemmas: Sequence[str], settings: RecordedSettings) -> None:
        self._dictionary, self._lemmas, self._settings = dictionary, lemmas, settings
        self._table = np.zeros((len(lemmas), len(dictionary.feature_words)), np.float32)
        self._made: set[int] = set()

    def __getitem__(self, rows: np.ndarray | slice) -> np.ndarray:
        for block in set((np.arange(len(self._table))[rows] // _WORDS_AT_ONCE).tolist()) - self._made:
            some = slice(block * _WORDS_AT_ONCE, (block + 1) * _WORDS_AT_ONCE)
            self._table[some] = self._seeds(self._lemmas[some]) * np.float32(self._settings.seed_length)
            self._made.add(block)
        return self._table[rows]

    def _seeds(self, lemmas: Sequence[str]) -> np.ndarray:
        dictionary = self._dictionary
        retrofitted = seed_vectors(dictionary, lemmas)
        if not self._settings.sharp_seeds:
            return retrofitted
        links = named_links(dictionary, lemmas)
        average = np.square(dictionary.weights).sum() / max(1, len(dictionary.core_words))
        strengths = links.sum(axis=1, keepdims=True) / np.float32(average or 1)
        return unit_rows(unit_rows(links) + np.float32(_RETROFITTED_SHARE) * retrofitted) * np.sqrt(strengths)
