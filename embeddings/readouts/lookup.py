"""The `lookup` condition: feature words from the dictionary alone, with no training."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from embeddings.dictionary import Dictionary
from embeddings.dictionary.seeds import named_links, seed_vectors, weighted_words
from embeddings.engine import TokenIds
from embeddings.languages.tokenizer import Tokenizer
from embeddings.models.terms import sum_rows, word_bag
from embeddings.models.token_ids import EncodedTexts, encode_texts

Texts = Iterable[str] | EncodedTexts


class Lookup:
    """Combines the links of a text's lemmas, weighted by how rare each word is in `corpus`.

    They combine as a root sum of squares, so that one strong link outweighs several weak ones. Texts may
    come already tokenised.
    """

    def __init__(self, dictionary: Dictionary, tokenizer: Tokenizer, corpus: Texts) -> None:
        self._dictionary, self._tokenizer = dictionary, tokenizer
        self._index = {word: row for row, word in enumerate(sorted(dictionary.words))}
        self._words = np.array(list(self._index), object)
        texts = self._as_core_words(corpus)
        self._counts = np.bincount(texts.known()[1], minlength=len(self._words))
        self._tokens, used = int(texts.lengths.sum()), np.flatnonzero(self._counts)
        usual = self._counts[used] @ dictionary.link_matrix(self._words[used].tolist())
        self._usual = np.float32(1e-7 * (usual / max(1, usual.max())))

    def weights(self, texts: Texts) -> np.ndarray:
        """Float32 (texts, feature words), all zero for a text with no core word."""
        weights = sum_rows(word_bag(self._as_core_words(texts), len(self._words)), self._squared_links)
        np.sqrt(weights, out=weights)
        # Where a text has few links, the links of those links fill its list, and then the corpus's commonest.
        return np.add(weights, self._usual, out=weights, where=weights.any(axis=1, keepdims=True))

    def _squared_links(self, rows: np.ndarray) -> np.ndarray:
        words = self._words[rows].tolist()
        table = named_links(self._dictionary, words) + 0.01 * seed_vectors(self._dictionary, words)
        return weighted_words(table, self._counts[rows], self._tokens) ** 2

    def _as_core_words(self, texts: Texts) -> TokenIds:
        encoded = texts if isinstance(texts, EncodedTexts) else encode_texts(texts, self._tokenizer)
        used, rows = np.flatnonzero(np.bincount(encoded.texts.ids)), np.zeros(len(encoded.types), np.int32)
        rows[used] = [self._index.get(encoded.lemmas[token], -1) for token in used.tolist()]
        return replace(encoded.texts, rows=rows)
