"""The arrays behind the `mapped` and `blended` readouts: fitting them, and applying them to texts."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from embeddings.dictionary_coverage import is_content_word
from embeddings.engine import TokenIds
from embeddings.readout_lookup import named_links, weighted_words
from embeddings.seeds import unit_rows

if TYPE_CHECKING:
    from embeddings.model import Model

Fit = Mapping[str, np.ndarray]

# Chosen on model-labelled training and dev texts; see docs/readout.md.
_RIDGE = 10
_NAME_WEIGHT = 0.75
_WORD_FLOOR = 0.3
_SENSE_WEIGHT = 1.4
_TEXT_WEIGHT = 0.2
_HALF_TRUST_COUNT = 10
_HALF_TRUST_TOKENS = 10_000

_KEPT_PER_WORD = 16
_SAMPLE_TEXTS, _SAMPLE_TOKENS = 4000, 200_000
_LIST_LENGTH, _HUB_SHARE, _LEAST_DAMPING = 10, 0.26, 0.25


def fit_readout(model: Model, sources: Sequence[TokenIds]) -> dict[str, np.ndarray]:
    """`sources` are sets of training texts. The first gives the centre; hubs are damped in all of them."""
    if not model.seeded:
        return {}
    samples = [_sample(texts) for texts in sources if len(texts)]
    vectors = [model.infer(texts) for texts in samples]
    typical = vectors[0][vectors[0].any(axis=1)]
    lemmas = [model.lemmas.get(word, word) for word in model.vocabulary]
    links = named_links(model.dictionary, lemmas)
    words = _centred_words(model, links)

    fit = {
        "centre": typical.sum(axis=0) / np.float32(len(typical) + 1),
        "mapping": _mapping(model, words, links),
    }
    # From here on a typical text's strongest feature word weighs 1.
    fit["mapping"] /= max(1e-6, mapped_weights(fit, typical).max(axis=1).mean()) if len(typical) else 1
    tokens = int(model.counts.sum())
    trust = tokens / (tokens + _HALF_TRUST_TOKENS)
    fit["text_weight"] = np.array([_TEXT_WEIGHT * trust], np.float32)
    fit |= _word_table(model, lemmas, links, words @ fit["mapping"], trust)
    fit["damping"] = np.ones(links.shape[1], np.float32)
    fit["damping"] = _damping(
        [blended_weights(fit, *sample) for sample in zip(samples, vectors, strict=True)], fit
    )
    return fit


def mapped_weights(fit: Fit, vectors: np.ndarray) -> np.ndarray:
    # In double precision, so that the way BLAS splits a batch cannot change a rounded weight.
    centred = unit_rows(vectors.astype(np.float64) - fit["centre"])
    return (centred @ fit["mapping"]).astype(np.float32) * vectors.any(axis=1, keepdims=True)


def word_weights(fit: Fit, texts: TokenIds) -> np.ndarray:
    """The sum of the word table's rows over each text's distinct words."""
    size, dimensions = len(fit["word_features"]), len(fit["centre"])
    ids = texts.ids[texts.offsets[0] : texts.offsets[-1]]
    rows = ids if texts.rows is None else texts.rows[ids]
    owners = np.repeat(np.arange(len(texts), dtype=np.int64), texts.lengths)
    owners, rows = np.divmod(np.unique((owners * size + rows)[rows >= 0]), size)
    cells = owners[:, None] * dimensions + fit["word_features"][rows]
    sums = np.bincount(cells.ravel(), fit["word_weights"][rows].ravel(), len(texts) * dimensions)
    return sums.reshape(len(texts), dimensions).astype(np.float32)


def blended_weights(fit: Fit, texts: TokenIds, vectors: np.ndarray) -> np.ndarray:
    evidence = word_weights(fit, texts)
    # The root lets a feature word that one word supports compete with those that many words repeat.
    shares = np.sqrt(evidence / (evidence.max(axis=1, keepdims=True) + np.float32(0.5)))
    weights = (shares + fit["text_weight"] * mapped_weights(fit, vectors)) * fit["damping"]
    return weights * vectors.any(axis=1, keepdims=True)


def _sample(texts: TokenIds) -> TokenIds:
    chosen = np.random.default_rng(0).permutation(len(texts))[:_SAMPLE_TEXTS]
    enough = np.searchsorted(texts.lengths[chosen].cumsum(), _SAMPLE_TOKENS) + 1
    return texts.take(chosen[:enough])


def _centred_words(model: Model, links: np.ndarray) -> np.ndarray:
    """Word plus output vectors. Training moves all words one way, the more so the more often it sees them."""
    words = model.word_vectors + model.output_vectors
    drift = words[links.any(axis=1) & (model.counts > 0)].mean(axis=0)
    words -= _reliability(model.counts) * drift
    return unit_rows(words)


def _reliability(counts: np.ndarray) -> np.ndarray:
    return (counts / (counts + _HALF_TRUST_COUNT)).astype(np.float32)[:, None]


def _mapping(model: Model, words: np.ndarray, links: np.ndarray) -> np.ndarray:
    """Each feature word's direction: ridge regression from core words to their links, plus its own vector."""
    core = np.flatnonzero(links.any(axis=1) & (model.counts > 0))
    weighted = words[core].T * np.log1p(model.counts[core]).astype(np.float32)
    gram = weighted @ words[core]
    gram += np.eye(len(gram), dtype=np.float32) * max(1e-6, _RIDGE * np.trace(gram) / len(gram))
    targets = np.minimum(links[core], 1)
    directions = np.linalg.solve(gram, weighted @ (targets - targets.mean(axis=0)))
    lengths = np.linalg.norm(directions, axis=0)
    # Evened out, or the feature words with the most core words would lead every list.
    directions /= np.maximum(lengths**0.75 * (lengths**0.25).mean(), 1e-9)
    for dimension, form in enumerate(model.dictionary.feature_forms):
        if form in model.index:
            directions[:, dimension] += _NAME_WEIGHT * words[model.index[form]]
    return directions


def _word_table(
    model: Model, lemmas: list[str], links: np.ndarray, mapped: np.ndarray, trust: float
) -> dict[str, np.ndarray]:
    """What each word adds to a text, as its strongest few feature words."""
    has_meaning = links.any(axis=1) | np.array([is_content_word(word) for word in model.vocabulary])
    reliability = trust * _reliability(model.counts) * has_meaning[:, None]
    # The corpus picks the sense: a link grows if the trained vector bears it out, and shrinks if not.
    table = links * (1 + _SENSE_WEIGHT * reliability * (np.clip(mapped, 0, 1) - 0.5))
    table += reliability * np.maximum(mapped - _WORD_FLOOR, 0)
    _, families = np.unique(np.array(lemmas, object), return_inverse=True)
    table = weighted_words(table, np.bincount(families, model.counts)[families], int(model.counts.sum()))
    kept = min(_KEPT_PER_WORD, table.shape[1])
    features = np.argpartition(-table, kept - 1, axis=1)[:, :kept]
    return {
        "word_features": features.astype(np.int16),
        "word_weights": np.take_along_axis(table, features, 1),
    }


def _damping(samples: Sequence[np.ndarray], fit: Fit) -> np.ndarray:
    """Factors that turn down each feature word that is in too many top tens, until it no longer is."""
    damping = fit["damping"].copy()
    # Short of this, every feature word must be in a large share of the lists.
    if len(damping) * _HUB_SHARE < 2 * _LIST_LENGTH:
        return damping
    samples = [weights[weights.any(axis=1)] for weights in samples]
    for _ in range(40):
        shares = [_list_shares(weights * damping) for weights in samples if len(weights) >= 100]
        excess = np.max(shares or [0 * damping], axis=0) / _HUB_SHARE
        hubs = (excess > 1) & (damping > _LEAST_DAMPING)
        if not hubs.any():
            break
        damping[hubs] *= 0.985 / excess[hubs] ** 0.2
    return damping


def _list_shares(weights: np.ndarray) -> np.ndarray:
    last = np.partition(weights, -_LIST_LENGTH, axis=1)[:, -_LIST_LENGTH, None]
    return (weights >= last).mean(axis=0)
