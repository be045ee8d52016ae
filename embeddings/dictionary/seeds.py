"""Seed vectors: the dictionary, retrofitted (Faruqui et al. 2015) as in Keshi et al. 2018.

A feature word starts one-hot and any other word at zero; call that q̂. Each round sets

    q_i = (weighted mean of q_j over the feature words j of i  +  q̂_i) / 2

with q̂ held fixed. With equal weights this is the paper's update. Vectors are then scaled to length 1.
"""

from collections.abc import Sequence

import numpy as np

from embeddings.dictionary import Dictionary

ROUNDS = 10
_OWN_NAME_WEIGHT = 1.5


def seed_vectors(dictionary: Dictionary, words: Sequence[str]) -> np.ndarray:
    """Float32 (words, feature words), zeros outside the dictionary. The words are lemmas."""
    one_hot = np.eye(len(dictionary.feature_words), dtype=np.float32)
    feature_links = _shares(dictionary.link_matrix(dictionary.feature_forms))
    has_entry = feature_links.any(axis=1, keepdims=True)

    # Words link to feature words only, so all rounds but the last concern those alone.
    previous = features = one_hot
    for _ in range(ROUNDS):
        previous, features = features, np.where(has_entry, (feature_links @ features + one_hot) / 2, one_hot)
    seeds = _shares(dictionary.link_matrix(words)) @ previous

    dimensions = {form: dimension for dimension, form in enumerate(dictionary.feature_forms)}
    for row, word in enumerate(words):
        if word in dimensions:
            seeds[row] = features[dimensions[word]]
    return unit_rows(seeds)


def named_links(dictionary: Dictionary, lemmas: Sequence[str]) -> np.ndarray:
    """Link weights, squared to favour the main ones, and a feature word's link to itself above them all."""
    links = dictionary.link_matrix(lemmas) ** 2
    dimensions = {form: dimension for dimension, form in enumerate(dictionary.feature_forms)}
    for row, lemma in enumerate(lemmas):
        if lemma in dimensions:
            links[row, dimensions[lemma]] = _OWN_NAME_WEIGHT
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
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), np.float32(1e-12))


def _shares(links: np.ndarray) -> np.ndarray:
    return links / np.maximum(links.sum(axis=1, keepdims=True), np.float32(1e-12))
