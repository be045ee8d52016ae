"""The words of a method's dimensions: from its word vectors, or else from each dimension's top texts."""

from collections import Counter
from collections.abc import Sequence
from functools import cache, cached_property
from typing import Protocol

import numpy as np
import pandas as pd
from scipy.sparse import csc_array, csr_array

from study.design.dimensions.dimension import Dimension, Dimensions
from study.methods.conditions import ConditionName
from study.methods.method import Method
from study.methods.model_names import ModelName
from study.tasks.intrusion import TOP_WORDS

# Rarer words would fill the top ranks by chance, and judges might not know them.
VOCABULARY = 5_000
# A dimension's top texts are this share of the corpus, within these limits.
_TOP_SHARE, _TOP_TEXTS = 0.02, (20, 500)
# Many methods give every text a trace of every dimension. A top text has this share of the largest weight.
_LEAST_WEIGHT = 0.05
_LEAST_USES = 2


class Tokenizer(Protocol):
    def tokens(self, text: str) -> list[str]: ...

    def lemma(self, token: str) -> str: ...

    def is_content_word(self, token: str) -> bool: ...


class MethodWords:
    """All methods of a round draw on the same words: the commonest content words, as lemmas."""

    def __init__(self, texts: pd.DataFrame, tokenizer: Tokenizer) -> None:
        """`texts` are rows of the corpus."""
        self._texts, self._tokenizer = texts, tokenizer
        self._shown = cache(self._shown_form)

    def dimensions(self, method: Method) -> Dimensions:
        # A readout makes other dimensions than those of the model's word vectors.
        has_readout = ConditionName.parse(method.condition.name).variant
        learnt = None if has_readout else method.word_vectors()
        return self._from_word_vectors(method, *learnt) if learnt else self._from_top_texts(method)

    def _from_word_vectors(self, method: Method, tokens: Sequence[str], vectors: np.ndarray) -> Dimensions:
        """Words rank by their weight, once vectors are centred and of unit length."""
        rows: dict[str, int] = {}
        for row, token in enumerate(tokens):
            if len(rows) < VOCABULARY and (word := self._shown(token)):
                rows.setdefault(word, row)
        words = pd.Index(rows, dtype=object)
        weights = np.asarray(vectors[list(rows.values())])
        if len(words):
            weights = weights - weights.mean(axis=0)
            weights /= np.maximum(np.linalg.norm(weights, axis=1, keepdims=True), 1e-12)
        # Nothing ties the dimensions of a model that started at random to the dictionary's names.
        is_unnamed = method.condition.model and not ModelName(method.condition.model).seeded
        names = (
            [str(column + 1) for column in range(weights.shape[1])] if is_unnamed else method.feature_words
        )
        return Dimensions(method.condition, names, lambda column: _ranked(words, weights[:, column]))

    def _from_top_texts(self, method: Method) -> Dimensions:
        """Words rank by p log(p / q), where p of the top texts use the word and q of all texts do."""
        words, uses = self._word_uses
        overall = uses.mean(axis=0)
        weights = csc_array(method.corpus_weights(self._texts))
        most = int(np.clip(_TOP_SHARE * len(self._texts), *_TOP_TEXTS))

        def find(column: int) -> Dimension | None:
            stored = slice(*weights.indptr[column : column + 2])
            rows, values = weights.indices[stored], weights.data[stored]
            weighty = np.count_nonzero(values > _LEAST_WEIGHT * values.max(initial=0))
            top = rows[np.argsort(-values, kind="stable")[: min(most, weighty)]]
            counts = uses[top].sum(axis=0)
            share = counts / max(len(top), 1)
            typical = share * np.log(np.maximum(share, 1e-12) / overall)
            # One use is too little to make a word typical, but enough to bar it as an intruder.
            return _ranked(words, typical, eligible=counts >= _LEAST_USES)

        return Dimensions(method.condition, method.feature_words, find)

    @cached_property
    def _word_uses(self) -> tuple[pd.Index, csr_array]:
        """The vocabulary, and a row per text that says which of its words the text uses."""
        tokens = map(self._tokenizer.tokens, self._texts["text"].tolist())
        used = [sorted({word for token in text if (word := self._shown(token))}) for text in tokens]
        commonest = Counter(word for text in used for word in text).most_common(VOCABULARY)
        columns = {word: column for column, (word, count) in enumerate(commonest) if count >= _LEAST_USES}
        places = [[columns[word] for word in text if word in columns] for text in used]
        indices = np.fromiter((column for text in places for column in text), np.int32)
        starts = np.cumsum([0, *map(len, places)])
        uses = csr_array((np.ones(len(indices)), indices, starts), shape=(len(used), len(columns)))
        return pd.Index(columns, dtype=object), uses

    def _shown_form(self, token: str) -> str:
        """Empty for a token that judges are not shown."""
        lemma = self._tokenizer.lemma(token)
        is_content = self._tokenizer.is_content_word(token) and self._tokenizer.is_content_word(lemma)
        return lemma.replace("_", " ") if is_content else ""


def _ranked(words: pd.Index, scores: np.ndarray, eligible: np.ndarray | bool = True) -> Dimension | None:
    """A word ranks low if it is in the lower half."""
    ranked = np.flatnonzero((scores > 0) & eligible)
    if len(ranked) < TOP_WORDS:
        return None
    top = ranked[np.argsort(-scores[ranked], kind="stable")[:TOP_WORDS]]
    is_low = scores <= np.median(scores)
    return Dimension(words[top].tolist(), lambda word: bool(is_low[words.get_loc(word)]))
