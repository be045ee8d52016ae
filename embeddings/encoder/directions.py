"""Where a concept lies among an encoder's vectors, by its description or by a dictionary's words."""

import hashlib
from pathlib import Path

import numpy as np
from scipy.special import softmax

from embeddings.dictionary import DATA, Dictionary, bundled_dictionary
from embeddings.dictionary.seeds import unit_rows
from embeddings.encoder import SentenceEncoder, centred_rows
from study.io.array_cache import cached_arrays
from study.io.arrays import mapped_array
from study.text.language import Language

_WORDS_PER_CONCEPT = 24  # all of the bundled words did no better, and take five times as long to encode
_RIDGE = 2  # relative to a dimension's mean variance
_SHARPNESS = 8  # of the softmax that relates a name to the bundled concepts


def word_directions(encoder: SentenceEncoder, dictionary: Dictionary) -> np.ndarray:
    """Towards the mean of a concept's strongest words, and towards what sets them apart from others'."""
    rows = np.repeat(np.arange(len(dictionary.core_words)), np.diff(dictionary.starts))
    shortness = np.array([np.log(2) - len(word) / 100 for word in dictionary.core_words])
    order = np.lexsort((-(dictionary.weights**2) * shortness[rows], dictionary.features))
    concepts = dictionary.features[order]
    place = np.arange(len(order)) - np.searchsorted(concepts, concepts)
    words = [dictionary.core_words[row] for row in np.unique(rows[order[place < _WORDS_PER_CONCEPT]])]
    vectors = centred_rows(encoder.encode([word.replace("_", " ") for word in words], "dictionary words"))
    links = dictionary.link_matrix(words) ** 2
    means = centred_rows(unit_rows(links.T @ vectors)) * links.any(axis=0)[:, None]
    # A ridge regression to the links. Its penalty grows with the words, and has a floor against overfitting.
    penalty = _RIDGE * max(1, len(words) / vectors.shape[1]) * np.eye(vectors.shape[1], dtype=vectors.dtype)
    coefficients = np.linalg.solve(vectors.T @ vectors + penalty, vectors.T @ (links - links.mean(axis=0)))
    return unit_rows(means + unit_rows(coefficients.T))


def bundled_vectors(encoder: SentenceEncoder) -> np.ndarray:
    """The bundled concepts' English names and word directions, which a multilingual encoder carries over.

    They depend on no study, so the default model's come with the package and others' are cached per user.
    """
    if (path := packaged_path(encoder.revision)).is_file():
        return mapped_array(path).astype(np.float32)
    folder = encoder.user_cache / f"concepts-{encoder.fingerprint}"
    return cached_arrays(folder, path.name, ["vectors"], lambda: [encode_bundled(encoder)])[0]


def encode_bundled(encoder: SentenceEncoder) -> np.ndarray:
    dictionary = bundled_dictionary(Language.EN)
    return np.array([encoder.encode(dictionary.feature_words), word_directions(encoder, dictionary)])


def packaged_path(revision: str) -> Path:
    sources = [revision.encode(), *((DATA / name).read_bytes() for name in ("concepts.tsv", "en.tsv.gz"))]
    return DATA / f"directions-{hashlib.sha256(b''.join(sources)).hexdigest()[:12]}.npy"


def kinship(described: np.ndarray, bundled: np.ndarray) -> np.ndarray:
    """For each described concept, its shares of the bundled concepts, less those of the average one.

    So what all of a user's concepts have in common, such as money in a list about banking, drops out.
    """
    names, directions = bundled
    nearness = unit_rows(described - names.mean(axis=0)) @ unit_rows(centred_rows(names) + directions / 2).T
    shares = softmax(_SHARPNESS * nearness, axis=1)
    return shares - shares.mean(axis=0)
