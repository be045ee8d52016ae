"""The readout `blended`: the words' dictionary links, with the word vectors and the text vector mapped."""

import numpy as np

from embeddings.engine import TokenIds
from embeddings.models.model import Model
from embeddings.readouts.centred import centre_vectors
from embeddings.readouts.readout import FittedReadout
from embeddings.readouts.word_links import WordLinks
from embeddings.readouts.word_sums import distinct_words, word_sums


class Blended(FittedReadout):
    name = "blended"
    description = "The dictionary's links from the words in the text, blended with vectors from {model}"
    reads_words = True

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        if not model.seeded:
            # A seeded model has every core word. A random one must read the same links, as its baseline.
            self.extra_words = [word for word in model.dictionary.words if word not in model.index]
        self._links = WordLinks(model, self.extra_words)

    def weights(self, texts: TokenIds, vectors: np.ndarray) -> np.ndarray:
        fit = self.fit
        linked, learnt = self._word_terms(texts)
        # The root brings the weaker links close enough for the trained terms to choose among them.
        shares = np.sqrt(linked / (linked.max(axis=1, keepdims=True) + np.float32(0.5)))
        trained = fit.text_weight * centre_vectors(vectors, fit.centre) + self._sum_term(texts)
        blend = (shares + learnt + (trained @ fit.mapping).astype(np.float32)) * fit.damping
        return blend * (vectors.any(axis=1, keepdims=True) | linked.any(axis=1, keepdims=True))

    def word_weights(self, words: TokenIds) -> np.ndarray:
        linked, learnt = self._word_terms(words)
        return linked + learnt

    def _sum_term(self, texts: TokenIds) -> np.ndarray | float:
        fit = self.fit
        if fit.word_scales is None or fit.word_drift is None or fit.sum_weight is None:
            return 0.0
        sums = word_sums(self.model, texts, fit.word_scales, fit.word_drift)
        return fit.sum_weight * (sums - fit.sum_centre)

    def _word_terms(self, texts: TokenIds) -> tuple[np.ndarray, np.ndarray]:
        """What each text's distinct words give by their links, as in `lookup`, and by their vectors."""
        fit, (owners, rows) = self.fit, distinct_words(texts)
        shape = len(texts), len(fit.centre)
        starts = owners[:, None] * shape[1]
        squares, strongest = np.zeros((2, shape[0] * shape[1]), np.float32)
        features, weights = self._links.take(rows)
        np.add.at(squares, (starts + features).ravel(), weights.ravel() ** 2)
        trained = rows < len(fit.learnt_features)
        features, weights = fit.learnt_features[rows[trained]], fit.learnt_weights[rows[trained]]
        # Words of one topic all lean the same way, so a sum alone would bury what the text says only once.
        np.maximum.at(strongest, (starts[trained] + features).ravel(), weights.ravel())
        return np.sqrt(squares).reshape(shape), strongest.reshape(shape)
