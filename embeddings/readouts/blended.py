"""The readouts that are fitted to the dictionary, at the end of training and on training texts alone.

`mapped` turns the centred text vector onto a direction for each feature word. `blended` adds to that the
words' own links, as in `lookup`, the strongest mapped word vector, and the mapped sum of the word vectors.
It then turns down hubs: feature words that would be in the lists of too many texts.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from embeddings.dictionary.seeds import named_links, rarity, unit_rows, weighted_words
from embeddings.engine import TokenIds
from embeddings.models.model import BlendFit, Model, mean_vector
from embeddings.models.terms import sum_rows, word_bag
from embeddings.readouts import Readout, centre_vectors
from study.errors import UserError

# docs/evaluation.md says how these were chosen.
_RIDGE = 10
_NAME_WEIGHT = 0.75
_WORD_WEIGHT, _TEXT_WEIGHT, _SUM_WEIGHT = 0.2, 0.4, 1.0
_HALF_TRUST_TOKENS = 10_000  # in the corpus
_HALF_TRUST_COUNT = 10  # of one word
_SHORT_SUM = 0.7  # a sum of this length, from one or two common words, counts half
_HUB_SHARE = 0.26  # of the lists
_LEAST_DAMPING = 0.25

_KEPT_PER_WORD = 12
_LIST_LENGTH = 10
_LEAST_TEXTS_FOR_HUBS = 100
_NO_SIGNAL = 1e-6


class Mapped(Readout):
    name = "mapped"
    description = (
        "The text's vector in {model}, turned into feature words by a mapping fitted to the dictionary"
    )

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        if model.blend is None:
            raise UserError(
                f"{model.name} was not fitted for the readout {self.name}. Run `legivec train` again."
            )
        self.fit: BlendFit = model.blend

    def weights(self, texts: TokenIds, vectors: np.ndarray) -> np.ndarray:
        return self._mapped(centre_vectors(self.model, vectors))

    def _mapped(self, vectors: np.ndarray) -> np.ndarray:
        # In double precision, so that the way BLAS splits a batch cannot change a rounded weight.
        return (vectors.astype(np.float64) @ self.fit.mapping).astype(np.float32)


class Blended(Mapped):
    name = "blended"
    description = "The dictionary's links from the words in the text, blended with vectors from {model}"
    reads_words = True

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        # A seeded model has every core word. A random one must read the same links, as its baseline.
        lacking = [] if model.seeded else [word for word in model.dictionary.words if word not in model.index]
        self._words = [*model.vocabulary, *lacking]
        self._extra_rows = {word: row for row, word in enumerate(lacking, len(model.vocabulary))}
        self._lemma_counts = Counter(dict(zip(model.vocabulary, model.counts.tolist(), strict=True)))
        for word, lemma in model.lemmas.items():
            self._lemma_counts[lemma] += self._lemma_counts[word]
        shape = len(self._words), min(_KEPT_PER_WORD, len(model.feature_words))
        self._link_features, self._link_weights = np.zeros(shape, np.int16), np.zeros(shape, np.float32)
        self._has_links = np.zeros(len(self._words), bool)

    def row(self, token: str) -> int:
        if (row := self.model.row(token)) >= 0 or not self._extra_rows:
            return row
        return self._extra_rows.get(self.model.tokenizer.lemma(token), -1)

    def weights(self, texts: TokenIds, vectors: np.ndarray) -> np.ndarray:
        fit = self.fit
        linked, learnt = self._word_terms(texts)
        # The root brings the weaker links close enough for the trained terms to choose among them.
        shares = np.sqrt(linked / (linked.max(axis=1, keepdims=True) + np.float32(0.5)))
        sums = _word_sums(self.model, texts, fit.word_scales, fit.word_drift) - fit.sum_centre
        trained = self._mapped(fit.text_weight * centre_vectors(self.model, vectors) + fit.sum_weight * sums)
        is_known = vectors.any(axis=1, keepdims=True) | linked.any(axis=1, keepdims=True)
        return (shares + learnt + trained) * fit.damping * is_known

    def word_weights(self, words: TokenIds) -> np.ndarray:
        linked, learnt = self._word_terms(words)
        return linked + learnt

    def _word_terms(self, texts: TokenIds) -> tuple[np.ndarray, np.ndarray]:
        """What each text's distinct words give by their links, as in `lookup`, and by their vectors."""
        fit, (owners, rows) = self.fit, word_bag(texts, len(self._words)).nonzero()
        shape = len(texts), len(fit.damping)
        starts = owners[:, None].astype(np.int64) * shape[1]
        squares, strongest = np.zeros((2, shape[0] * shape[1]), np.float32)
        self._find_links(np.unique(rows[~self._has_links[rows]]))
        np.add.at(
            squares, (starts + self._link_features[rows]).ravel(), self._link_weights[rows].ravel() ** 2
        )
        trained = rows < len(fit.learnt_features)
        features, weights = fit.learnt_features[rows[trained]], fit.learnt_weights[rows[trained]]
        # Words of one topic all lean the same way, so a sum alone would bury what the text says only once.
        np.maximum.at(strongest, (starts[trained] + features).ravel(), weights.ravel())
        return np.sqrt(squares).reshape(shape), strongest.reshape(shape)

    def _find_links(self, rows: np.ndarray) -> None:
        model = self.model
        lemmas = [model.lemmas.get(self._words[row], self._words[row]) for row in rows.tolist()]
        counts = np.array([self._lemma_counts[lemma] for lemma in lemmas])
        table = weighted_words(named_links(model.links, lemmas), counts, int(model.counts.sum()))
        self._link_features[rows], self._link_weights[rows] = _strongest_entries(table)
        self._has_links[rows] = True


def with_readouts(model: Model, samples: Sequence[TokenIds]) -> Model:
    """`samples` are of training texts. The first sets the scales; hubs are damped in all of them."""
    vectors = [model.infer(texts) for texts in samples]
    trained, dimensions = len(model.trained.words), len(model.feature_words)
    counts, tokens = model.counts[:trained], int(model.counts.sum())
    links = named_links(model.links, [model.lemmas.get(word, word) for word in model.vocabulary[:trained]])
    is_core = links.any(axis=1)
    words = model.trained.words[:, :dimensions] + model.trained.outputs[:, :dimensions]
    # Training moves all words one way, the more so the more often it sees them.
    drift = mean_vector(words[is_core])
    words -= _reliability(counts)[:, None] * drift
    lengths = np.maximum(np.linalg.norm(words, axis=1), np.float32(_NO_SIGNAL))
    words /= lengths[:, None]
    mapping = _mapping(model, words, links)
    mapping /= _typical_peak(centre_vectors(model, vectors[0]) @ mapping)

    has_meaning = is_core | np.array(list(map(model.tokenizer.is_content_word, model.vocabulary[:trained])))
    learnt = (words @ mapping) * (_reliability(counts) * has_meaning)[:, None]
    # Both vectors of an unseen word are its seed.
    unseen_lengths = 2 * np.maximum(np.linalg.norm(model.unseen_seeds[:], axis=1), np.float32(_NO_SIGNAL))
    scales = rarity(model.counts, tokens) ** 2 * np.append(has_meaning / lengths, 1 / unseen_lengths)
    sums = _word_sums(model, samples[0], scales := scales.astype(np.float32), drift)
    sum_peak = _typical_peak((sums[sums.any(axis=1)] - mean_vector(sums)) @ mapping)
    trust = tokens / (tokens + _HALF_TRUST_TOKENS)
    fit = BlendFit(
        mapping,
        np.array([_TEXT_WEIGHT * trust], np.float32),
        *_strongest_entries(_WORD_WEIGHT * trust * learnt),
        damping=np.ones(dimensions, np.float32),
        word_drift=drift,
        word_scales=scales,
        sum_centre=mean_vector(sums),
        sum_weight=np.array([_SUM_WEIGHT * trust / sum_peak], np.float32),
    )
    undamped = Blended(replace(model, blend=fit))
    return replace(model, blend=replace(fit, damping=_damping(list(map(undamped.weights, samples, vectors)))))


def _mapping(model: Model, words: np.ndarray, links: np.ndarray) -> np.ndarray:
    """Each feature word's direction: ridge regression from core words to their links, plus its own vector."""
    core = np.flatnonzero(links.any(axis=1))
    weighted = words[core].T * np.log1p(model.counts[core]).astype(np.float32)
    gram = weighted @ words[core]
    gram += np.eye(len(gram), dtype=np.float32) * max(1e-6, _RIDGE * np.trace(gram) / len(gram))
    targets = np.minimum(links[core], 1)
    directions = np.linalg.solve(gram, weighted @ (targets - targets.sum(axis=0) / max(1, len(core))))
    lengths = np.linalg.norm(directions, axis=0)
    # Evened out, or the feature words with the most core words would lead every list.
    directions /= np.maximum(lengths**0.75 * (lengths**0.25).mean(), 1e-9)
    for dimension, form in enumerate(model.dictionary.feature_forms):
        if (row := model.index.get(form, -1)) >= 0:
            own = words[row] if row < len(words) else unit_rows(model.unseen_seeds[[row - len(words)]][0])
            directions[:, dimension] += _NAME_WEIGHT * own
    return directions


def _word_sums(model: Model, texts: TokenIds, scales: np.ndarray, drift: np.ndarray) -> np.ndarray:
    """Rows of length under 1. A word is its two vectors less its part of `drift`, times its scale."""
    words, outputs, trained = model.trained.words, model.trained.outputs, len(model.trained.words)
    # Rows past the scales are a random model's extra words, which have no vectors.
    bag = word_bag(texts, len(scales) + len(model.dictionary.words))[:, : len(scales)]
    bag.data = scales[bag.indices]
    seen = bag[:, :trained]
    sums = (seen @ words + seen @ outputs)[:, : len(drift)]
    sums += 2 * sum_rows(bag[:, trained:], model.unseen_seeds.__getitem__)
    sums -= np.outer(bag @ _reliability(model.counts), drift)
    return sums / (np.linalg.norm(sums, axis=1, keepdims=True) + np.float32(_SHORT_SUM))


def _damping(samples: Sequence[np.ndarray]) -> np.ndarray:
    """A factor for each feature word, such that none is a hub in any of these samples of weights."""
    damping = np.ones(samples[0].shape[1], np.float32)
    samples = [weights[weights.any(axis=1)] for weights in samples]
    samples = [weights for weights in samples if len(weights) >= _LEAST_TEXTS_FOR_HUBS]
    # With few feature words, each must be in a large share of the lists.
    if not samples or len(damping) * _HUB_SHARE < 2 * _LIST_LENGTH:
        return damping
    for _ in range(40):
        excess = np.max([_list_shares(weights * damping) for weights in samples], axis=0) / _HUB_SHARE
        hubs = (excess > 1) & (damping > _LEAST_DAMPING)
        if not hubs.any():
            break
        damping[hubs] *= 0.985 / excess[hubs] ** 0.2
    return damping


def _list_shares(weights: np.ndarray) -> np.ndarray:
    last = np.partition(weights, -_LIST_LENGTH, axis=1)[:, -_LIST_LENGTH, None]
    return (weights >= last).mean(axis=0)


def _strongest_entries(table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each word's strongest few feature words, and their weights."""
    kept = min(_KEPT_PER_WORD, table.shape[1])
    features = np.argpartition(-table, kept - 1, axis=1)[:, :kept]
    return features.astype(np.int16), np.take_along_axis(table, features, 1).astype(np.float32)


def _reliability(counts: np.ndarray) -> np.ndarray:
    """How far to trust what training made of words that it saw this often, from 0 to 1."""
    return (counts / (counts + _HALF_TRUST_COUNT)).astype(np.float32)


def _typical_peak(weights: np.ndarray) -> float:
    """The mean of the texts' strongest weights. Each term is scaled so that this is 1."""
    peaks = weights.max(axis=1)
    return float(peaks[peaks > 0].mean()) if peaks.max(initial=0) > _NO_SIGNAL else 1.0
