"""Words that a corpus uses in another sense than the bundled dictionary's.

In tweets to airlines "bag" is not about fashion. Three signs must agree before a word is read anew: it alone
supplies much of its feature words' weight, its texts do not otherwise speak of them, and neither do the words
that are used as it is ("luggage", "baggage"). It then takes the links on which those words agree. With
none, it learns from its texts like a word outside the dictionary.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from embeddings.dictionary import Dictionary, bundled_dictionary
from embeddings.dictionary.seeds import named_links, unit_rows
from embeddings.engine import TokenIds
from embeddings.languages import language_rules
from embeddings.models.terms import inverse_frequencies, word_bag

_MOST_WORDS, _LEAST_COUNT = 2000, 5  # of those that are compared
_LEAST_TEXTS = 25  # of a word that is read anew
_LEAST_OWN_SHARE, _MOST_CONTEXT_SHARE, _MOST_AGREEMENT = 0.15, 0.012, 0.1  # the three signs
_WINDOW, _NEIGHBOURS, _LEAST_VOTE = 2, 12, 0.2


@dataclass(frozen=True, eq=False)
class Senses:
    sense_entries: np.ndarray  # places among the dictionary's core words
    sense_weights: np.ndarray  # their new links, as (entries, feature words)

    def applied_to(self, dictionary: Dictionary) -> Dictionary:
        owners = np.repeat(np.arange(len(dictionary.core_words)), np.diff(dictionary.starts))
        kept = ~np.isin(owners, self.sense_entries)
        rows, features = np.nonzero(self.sense_weights)
        owners = np.append(owners[kept], self.sense_entries[rows])
        order = np.argsort(owners, kind="stable")
        return replace(
            dictionary,
            starts=np.searchsorted(owners[order], np.arange(len(dictionary.starts))),
            features=np.append(dictionary.features[kept], features.astype(np.int16))[order],
            weights=np.append(dictionary.weights[kept], self.sense_weights[rows, features])[order],
        )


def choose_senses(dictionary: Dictionary, lemmas: Sequence[str], texts: TokenIds) -> Senses | None:
    """The commonest word first. `lemmas` has the lemma of each vocabulary row of `texts`."""
    if not dictionary.name.startswith("bundled"):
        return None
    words, texts = _frequent_lemmas(lemmas, texts)
    bag, links = word_bag(texts, len(words)), named_links(dictionary, words)
    if np.count_nonzero(links.any(axis=1)) <= _NEIGHBOURS:
        return None
    bundled = bundled_dictionary(dictionary.language)
    doubted = [
        row
        for row in np.flatnonzero(_stands_alone(bag, links)).tolist()
        # A feature word keeps its own meaning, and a word that the user linked keeps the user's.
        if words[row] not in dictionary.feature_forms
        and dictionary.links(words[row]) == bundled.links(words[row])
    ]
    if not doubted:
        return None
    rules = language_rules(dictionary.language)
    # "lose" is no witness for "lost".
    own_forms = [np.isin(words, [words[row], *rules.base_forms(words[row])]) for row in doubted]
    votes = _votes(texts, links, doubted, np.array(own_forms))
    changes = (votes * unit_rows(links[doubted])).sum(axis=1) < _MOST_AGREEMENT
    votes *= votes >= _LEAST_VOTE
    entries = np.array([dictionary.index[words[row]] for row in doubted], np.int64)
    # Seeds square the weights.
    return Senses(entries[changes], np.sqrt(np.minimum(1, 2 * votes[changes])))


def _frequent_lemmas(lemmas: Sequence[str], texts: TokenIds) -> tuple[list[str], TokenIds]:
    """The lemmas by falling frequency, and the texts as their places. All rarer lemmas share the last."""
    names, kinds = np.unique(np.array(lemmas, object), return_inverse=True)
    owners, rows = texts.known()
    counts = np.bincount(kinds[rows], minlength=len(names))
    top = np.argsort(-counts, kind="stable")[: min(_MOST_WORDS, np.count_nonzero(counts >= _LEAST_COUNT))]
    places = np.full(len(names), len(top), np.int32)
    places[top] = np.arange(len(top))
    offsets = np.searchsorted(owners, np.arange(len(texts) + 1))
    return [*names[top], ""], TokenIds(places[kinds[rows]], offsets)


def _stands_alone(bag: csr_array, links: np.ndarray) -> np.ndarray:
    """For each word, whether it has the first two signs. Each text is a distribution over feature words."""
    weighted = links * inverse_frequencies(bag)[:, None]
    scales = 1 / np.maximum(bag @ weighted.sum(axis=1), np.float32(1e-9))
    together = (bag.T @ (bag * scales[:, None])).toarray()
    own = together.diagonal()[:, None] * weighted
    np.fill_diagonal(together, 0)
    contexts = together @ weighted
    own_shares = (own / np.maximum(own.sum(axis=0), 1e-9) * unit_rows(links) ** 2).sum(axis=1)
    return (
        (bag.sum(axis=0) >= _LEAST_TEXTS)
        & (own_shares > _LEAST_OWN_SHARE)
        & ((contexts * (links > 0)).max(axis=1) < _MOST_CONTEXT_SHARE * contexts.sum(axis=1))
    )


def _votes(texts: TokenIds, links: np.ndarray, rows: list[int], barred: np.ndarray) -> np.ndarray:
    """For each of `rows`, the mean links of the core words that have the most similar words around them."""
    (owners, words), size = texts.known(), len(links)
    counts = np.zeros((size, size), np.float32)
    for gap in range(1, _WINDOW + 1):
        cells = (words[gap:] * size + words[:-gap])[owners[gap:] == owners[:-gap]]
        counts += np.bincount(cells, minlength=size**2).reshape(size, size)
    core = np.flatnonzero(links.any(axis=1))
    counts = np.hstack([counts[:, :-1], counts.T[:, :-1]])  # the words before, then those after
    usual = counts.sum(axis=0) ** 0.75
    counts = counts[core]
    # Mutual information, smoothed, and trusted less for a pair that was seldom seen.
    expected = np.outer(counts.sum(axis=1), usual / max(usual.sum(), 1))
    uses = unit_rows(np.log1p(counts / np.maximum(expected, 1e-9)) * np.sqrt(counts / (counts + 2)))
    uses = unit_rows(uses - uses.mean(axis=0))
    cosines = np.maximum(0, uses[np.searchsorted(core, rows)] @ uses.T) * ~barred[:, core]
    weights = cosines**2 * (cosines >= np.sort(cosines, axis=1)[:, -_NEIGHBOURS, None])
    return weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-9) @ unit_rows(links[core])
