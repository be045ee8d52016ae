"""Where a concept lies among an encoder's vectors. Each function gives a unit row per concept."""

from collections.abc import Mapping, Sequence

import numpy as np

from embeddings.dictionary.dictionary import Dictionary, bundled_dictionary
from embeddings.encoder.sentences import SentenceEncoder, centred_rows, unit_rows
from study.text.language import Language

_WORDS_PER_CONCEPT = 24  # all of the bundled words did no better, and take five times as long to encode
_RIDGE = 2  # relative to a dimension's mean variance
_SHARPNESS = 8  # of the softmax that relates a name to the bundled concepts


def regression_directions(vectors: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """The coefficients of a ridge regression from the vectors to each column of `targets`."""
    centred = centred_rows(vectors)
    gram = centred.T @ centred
    # Fewer vectors than dimensions can be fitted exactly, and need a firmer hand.
    penalty = _RIDGE * max(1, len(vectors) / len(gram))
    products = centred.T @ (targets - targets.mean(axis=0))
    return unit_rows(np.linalg.solve(gram + penalty * np.eye(len(gram), dtype=gram.dtype), products).T)


def word_directions(
    encoder: SentenceEncoder, dictionary: Dictionary, counts: Mapping[str, int]
) -> np.ndarray:
    """Towards the mean of a concept's core words, and towards what sets them apart from other concepts'.

    Each concept is given its most strongly linked words, and of those the commonest in `counts`.
    """
    rows = np.repeat(np.arange(len(dictionary.core_words)), np.diff(dictionary.starts))
    commonness = np.array(
        [np.log(2 + counts.get(word, 0)) - len(word) / 100 for word in dictionary.core_words]
    )
    order = np.lexsort((-(dictionary.weights**2) * commonness[rows], dictionary.features))
    concepts = dictionary.features[order]
    place = np.arange(len(order)) - np.searchsorted(concepts, concepts)
    words = [dictionary.core_words[row] for row in np.unique(rows[order[place < _WORDS_PER_CONCEPT]])]
    vectors = encoder.encode([word.replace("_", " ") for word in words], "dictionary words")
    links = dictionary.link_matrix(words) ** 2
    means = centred_rows(unit_rows(links.T @ centred_rows(vectors))) * links.any(axis=0)[:, None]
    return unit_rows(means + regression_directions(vectors, links))


class BundledConcepts:
    """What the bundled English dictionary knows of other concepts. A multilingual encoder carries it over."""

    def __init__(self, encoder: SentenceEncoder) -> None:
        dictionary = bundled_dictionary(Language.EN)
        self._names = encoder.encode(dictionary.feature_words, "concepts")
        self._directions = word_directions(encoder, dictionary, {})

    def kinship(self, names: np.ndarray) -> np.ndarray:
        """For each encoded name, the share of it that each bundled concept stands for."""
        bundled = unit_rows(centred_rows(self._names) + self._directions / 2)
        nearness = np.exp(_SHARPNESS * unit_rows(names - self._names.mean(axis=0)) @ bundled.T)
        return nearness / nearness.sum(axis=1, keepdims=True)

    def directions(self, names: np.ndarray) -> np.ndarray:
        return unit_rows(self.kinship(names) @ self._directions)


def encode_descriptions(encoder: SentenceEncoder, descriptions: Sequence[Sequence[str]]) -> np.ndarray:
    """For each concept, the mean of its strings: its name, and any definition and examples."""
    vectors = encoder.encode([string for strings in descriptions for string in strings], "concepts")
    return unit_rows(np.add.reduceat(vectors, np.cumsum([0, *map(len, descriptions[:-1])])))
