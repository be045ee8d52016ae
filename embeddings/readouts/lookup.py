"""The `lookup` condition: feature words from the dictionary alone, with no training."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache
from itertools import chain

import numpy as np

from embeddings.dictionary import Dictionary
from embeddings.dictionary.seeds import named_links, seed_vectors
from embeddings.languages.tokenizer import Tokenizer


def rarity(counts: np.ndarray, tokens: int) -> np.ndarray:
    """The log of inverse frequency, which reaches 1 at about 1 token in 60,000."""
    return np.minimum(np.log((tokens + 1000) / (counts + 1)) / 11, 1)


def weighted_words(table: np.ndarray, counts: np.ndarray, tokens: int) -> np.ndarray:
    """Each word's row, scaled by how much the word tells.

    A rare word tells more than a common one, and one that points to many feature words (pizza) more than
    one that points to few (thing).
    """
    return table * (rarity(counts, tokens) * table.sum(axis=1) / 3).astype(np.float32)[:, None]


class Lookup:
    """Combines the links of a text's lemmas, weighted by how rare each word is in `corpus`.

    They combine as a root sum of squares, so that one strong link outweighs several weak ones.
    """

    def __init__(
        self,
        dictionary: Dictionary,
        tokenizer: Tokenizer,
        corpus: Iterable[str],
        stored: Callable[[str], list[str]] = lambda _text: [],
    ) -> None:
        """`stored` gives a text's lemmas where they are at hand, which is faster than tokenising."""
        self.feature_words = dictionary.feature_words
        self._dictionary, lemma = dictionary, cache(tokenizer.lemma)
        self._lemmas = lambda text: stored(text) or map(lemma, tokenizer.tokens(text))
        self._counts = Counter(chain.from_iterable(map(self._lemmas, corpus)))
        usual = np.array(list(self._counts.values())) @ dictionary.link_matrix(list(self._counts))
        self._usual = usual / max(1, usual.max())

    def weights(self, texts: Iterable[str]) -> np.ndarray:
        """Float32 (texts, feature words), all zero for a text with no core word."""
        lemma_sets = [sorted(set(self._lemmas(text))) for text in texts]
        rows = {lemma: row for row, lemma in enumerate(sorted(set().union(*lemma_sets)))}
        # Where a text has few links, the links of those links fill its list, and then the corpus's commonest.
        table = named_links(self._dictionary, list(rows)) + 0.01 * seed_vectors(self._dictionary, list(rows))
        counts = np.array([self._counts[lemma] for lemma in rows])
        table = weighted_words(table, counts, self._counts.total())
        weights = np.zeros((len(lemma_sets), len(self.feature_words)), np.float32)
        for text, lemmas in enumerate(lemma_sets):
            weights[text] = np.linalg.norm(table[[rows[lemma] for lemma in lemmas]], axis=0)
        return weights + np.float32(1e-7 * self._usual) * weights.any(axis=1, keepdims=True)
