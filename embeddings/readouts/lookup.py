"""The `lookup` condition: feature words from the dictionary alone, with no training."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from embeddings.dictionary import Dictionary
from embeddings.dictionary.seeds import named_links, seed_vectors, weighted_words
from embeddings.engine import TokenIds
from embeddings.languages.tokenizer import Tokenizer
from embeddings.models.terms import word_bag
from embeddings.models.token_ids import EncodedTexts, encode_texts

Texts = Iterable[str] | EncodedTexts


class Lookup:
    """Combines the links of a text's lemmas, weighted by how rare each word is in `corpus`.

    They combine as a root sum of squares, so that one strong link outweighs several weak ones. Texts may
    come already tokenised.
    """

    def __init__(self, dictionary: Dictionary, tokenizer: Tokenizer, corpus: Texts) -> None:
        self.feature_words = dictionary.feature_words
        self._dictionary, self._tokenizer = dictionary, tokenizer
        lemmas, texts = self._as_lemmas(corpus)
        counts = np.bincount(texts.known()[1], minlength=len(lemmas))
        self._counts = Counter(dict(zip(lemmas, counts.tolist(), strict=True)))
        usual = counts @ dictionary.link_matrix(lemmas)
        self._usual = usual / max(1, usual.max())

    def weights(self, texts: Texts) -> np.ndarray:
        """Float32 (texts, feature words), all zero for a text with no core word."""
        lemmas, ids = self._as_lemmas(texts)
        # Where a text has few links, the links of those links fill its list, and then the corpus's commonest.
        table = named_links(self._dictionary, lemmas) + 0.01 * seed_vectors(self._dictionary, lemmas)
        counts = np.array([self._counts[lemma] for lemma in lemmas])
        table = weighted_words(table, counts, self._counts.total())
        weights: np.ndarray = np.sqrt(word_bag(ids, len(lemmas)) @ table**2)
        return weights + np.float32(1e-7 * self._usual) * weights.any(axis=1, keepdims=True)

    def _as_lemmas(self, texts: Texts) -> tuple[list[str], TokenIds]:
        """The texts' lemmas in order of spelling, and the texts as places among them."""
        encoded = texts if isinstance(texts, EncodedTexts) else encode_texts(texts, self._tokenizer)
        used, rows = np.flatnonzero(np.bincount(encoded.texts.ids)), np.zeros(len(encoded.types), np.int32)
        lemmas, rows[used] = np.unique(np.array(encoded.lemmas, object)[used], return_inverse=True)
        return lemmas.tolist(), replace(encoded.texts, rows=rows)
