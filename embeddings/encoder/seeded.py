"""The seeded encoder: the paper's idea on a sentence encoder. It reads no label and no test text.

A text's *score* on a concept is how far its centred encoding lies in the concept's direction, plus the
dictionary's links from its words. With a ready dictionary, that score is its weight.

A user's own concepts come with little more than names, so the study's texts teach the rest (self-training).
A softmax of their scores serves as labels, a ridge regression from encodings and character n-grams learns
them, and its prediction is added. A last softmax over the concepts makes near neighbours compete.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy.linalg import solve
from scipy.sparse import csr_array
from scipy.special import softmax

from embeddings.dictionary import bundled_dictionary, is_bundled
from embeddings.dictionary.concepts import study_concepts
from embeddings.dictionary.of_study import find_dictionary, study_tokenizer, training_sample
from embeddings.dictionary.seeds import unit_rows
from embeddings.encoder import SentenceEncoder, centred_rows, text_digest
from embeddings.encoder.directions import (
    bundled_vectors,
    encode_descriptions,
    kinship,
    regression_directions,
    word_directions,
)
from embeddings.readouts.lookup import Lookup
from study.corpus.cleaning import HANDLE, URL
from study.errors import UserError
from study.folder import Study
from study.io.array_cache import cache_key, cached_arrays
from study.text.folding import fold_width
from study.text.language import Language

METHOD_VERSION = 2  # raise it when the weights change, so that rounds are not pooled across the change
_LEAST_TEXTS, _SAMPLE, _SELF_TRAINING_SAMPLE, _POOL = 10, 1500, 3000, 50_000
_POST_BYTES, _LEAST_LONG_TEXTS = 130, 500  # a sample of longer texts is smaller

# docs/evaluation.md says how these were chosen. The parts of a score, where the encoding counts 1:
_LINKS, _REGRESSION = 0.1, 0.7  # the study's dictionary: directly, and through a regression if it came ready
_BUNDLED_LINKS, _SHARED_NGRAMS = 0.45, 0.5  # for a user's own concepts
_LABEL_SHARPNESS = 2  # per standard deviation of the scores
_FINAL_SHARPNESS = 0.17  # the same, times the log of the number of concepts: finer ones compete more
_STUDENT_WEIGHT, _HALF_TRUST_TEXTS, _RIDGE, _MOST_NGRAMS = 0.9, 1500, 4, 30_000


class LinearFit(NamedTuple):
    """A text's score is `offset` plus each of its three descriptions times a table."""

    centre: np.ndarray  # of the encodings
    by_encoding: np.ndarray
    by_link: np.ndarray
    offset: np.ndarray
    by_ngram: np.ndarray = np.empty(0)
    ngrams: np.ndarray = np.empty(0)
    idf: np.ndarray = np.empty(0)  # of the n-grams


class SeededEncoder:
    def __init__(self, study: Study) -> None:
        self._study, self.encoder = study, SentenceEncoder(study)
        self._bundled = bundled_dictionary(study.language if is_bundled(study.language) else Language.EN)
        self._own_dictionary = find_dictionary(study)
        self._dictionary = self._own_dictionary or self._bundled
        self.feature_words = self._dictionary.feature_words
        described = {concept.name: concept.description for concept in study_concepts(study)}
        self._descriptions = [described.get(name, [name]) for name in self.feature_words]
        self.self_trains = bool(described)
        count = _SELF_TRAINING_SAMPLE if self.self_trains else _SAMPLE
        # Unlabelled texts may be of another kind, so they only fill up a corpus.
        self.pool = training_sample(study, min(max(count, len(study.corpus())), _POOL))
        # In the order of their digests: a random one, which an edit of the corpus hardly changes.
        texts = sorted(set(map(without_addresses, self.pool)) - {""}, key=text_digest)[:count]
        self.text_bytes = sum(len(text.encode(errors="replace")) for text in texts) / max(1, len(texts))
        self.sample = texts[: max(_LEAST_LONG_TEXTS, int(count * _POST_BYTES / max(1, self.text_bytes)))]
        sources = self.encoder.fingerprint, self._dictionary.fingerprint, self._descriptions, self.sample
        self.fingerprint = cache_key([METHOD_VERSION, study.settings.text.model_dump(), *sources])

    def weights(self, texts: Sequence[str]) -> np.ndarray:
        """Float32 (texts, feature words), all zero for a text that is empty without its links and handles."""
        weights = np.zeros((len(texts), len(self.feature_words)), np.float32)
        if wordy := {row: words for row, text in enumerate(texts) if (words := without_addresses(text))}:
            fit, strings = self._fit, list(wordy.values())
            # In double precision, so that the way BLAS splits a batch cannot change a rounded weight.
            scores = (self.encoder.encode(strings).astype(float) - fit.centre) @ fit.by_encoding
            scores += self._links(strings).astype(float) @ fit.by_link + fit.offset
            if self.self_trains:
                scores += (
                    tf_idf(list(map(self._ngrams, strings)), fit.ngrams.tolist(), fit.idf) @ fit.by_ngram
                )
                # One rival is "none of these", so that a text about something else gains nothing.
                scores -= np.log((np.exp(scores).mean(axis=1, keepdims=True) + 1) / 2)
            weights[list(wordy)] = scores
        return weights

    def word_scores(self, words: Sequence[str]) -> np.ndarray:
        """How far each lemma stands out on each concept, in standard deviations among `words`."""
        vectors = self.encoder.encode([word.replace("_", " ") for word in words], "words of the corpus")
        scores = centred_rows(vectors) @ self._named_directions.T
        if self.self_trains and is_bundled(self._study.language):
            # Our own links know names and slang of which an encoder makes little.
            scores += _BUNDLED_LINKS * self._bundled.link_matrix(words) ** 2 @ self._kinship.T
        return (scores - scores.mean(axis=0)) / np.maximum(scores.std(axis=0), 1e-9)

    @cached_property
    def _fit(self) -> LinearFit:
        folder = self._study.cache_path / "seeded-encoder"
        return LinearFit(*cached_arrays(folder, self.fingerprint, LinearFit._fields, self._fitted))

    def _fitted(self) -> LinearFit:
        if len(self.sample) < _LEAST_TEXTS:
            raise UserError(f"The encoder needs {_LEAST_TEXTS} different texts outside the test split.")
        vectors, links = self.encoder.encode(self.sample), self._links(self.sample)
        directions, count = self._named_directions, len(self.feature_words)
        by_link = _LINKS * np.eye(links.shape[1], count) / _typical_largest(links[:, :count])
        if links.shape[1] > count:
            by_link[count:] = _BUNDLED_LINKS * self._kinship.T / _typical_largest(links[:, count:])
        if self._own_dictionary and not self.self_trains:
            by_texts = regression_directions(vectors, unit_rows(links**2))
            directions = unit_rows(directions + _REGRESSION * by_texts)
        # Not each to length 1: an encoding near the centre says little, and should weigh little.
        centre = vectors.mean(axis=0)
        length = max(float(np.linalg.norm(vectors - centre, axis=1).mean()), 1e-6)
        fit = LinearFit(centre, directions.T, by_link, -links.mean(axis=0) @ by_link)
        if self.self_trains:
            fit = self._self_trained(fit, (vectors - centre) / length, links)
        return fit._replace(by_encoding=fit.by_encoding / length)

    def _self_trained(self, fit: LinearFit, encodings: np.ndarray, links: np.ndarray) -> LinearFit:
        texts = [self._ngrams(text) for text in self.sample]
        descriptions = [self._ngrams(" ".join(strings)) for strings in self._descriptions]
        counts = Counter(chain(*texts, *descriptions))
        ngrams = [ngram for ngram, count in counts.most_common(_MOST_NGRAMS) if count > 1]
        idf = inverse_frequencies(texts, ngrams)
        terms = tf_idf(texts, ngrams, idf)
        by_ngram = _SHARED_NGRAMS * tf_idf(descriptions, ngrams, idf).T.toarray()
        scores = encodings @ fit.by_encoding + links @ fit.by_link + terms @ by_ngram

        similarities = (terms @ terms.T).toarray() + encodings @ encodings.T
        labels = softmax(_LABEL_SHARPNESS * (scores - scores.mean(axis=0)) / spread(scores), axis=1)
        duals = dual_ridge(similarities, labels, _RIDGE)
        trust = _STUDENT_WEIGHT * len(texts) / (len(texts) + _HALF_TRUST_TEXTS)
        duals *= trust * spread(scores) / spread(similarities @ duals)
        scores += similarities @ duals

        scale = _FINAL_SHARPNESS * np.log(len(descriptions)) / spread(scores)
        by_encoding, offset = scale * (fit.by_encoding + encodings.T @ duals), -scale * scores.mean(axis=0)
        by_ngram = (scale * (by_ngram + terms.T @ duals)).astype(np.float32)
        return LinearFit(
            fit.centre, by_encoding, scale * fit.by_link, offset, by_ngram, np.array(ngrams), idf
        )

    @cached_property
    def _described(self) -> np.ndarray:
        return encode_descriptions(self.encoder, self._descriptions)

    @cached_property
    def _kinship(self) -> np.ndarray:
        return kinship(self._described, bundled_vectors(self.encoder))

    @cached_property
    def _named_directions(self) -> np.ndarray:
        """From the concepts' descriptions and core words, before any text is read."""
        by_words = bundled_vectors(self.encoder)[1]
        if self.self_trains:
            by_words = 1.5 * self._kinship @ by_words  # a mixture of directions is shorter than they are
        elif self.feature_words != self._bundled.feature_words:
            by_words = self._kinship @ by_words + word_directions(self.encoder, self._dictionary)
        return unit_rows(centred_rows(self._described) + 2 * by_words)

    @cached_property
    def _lookups(self) -> list[Lookup]:
        """In the study's dictionary, and for a user's concepts in the bundled one as well."""
        dictionaries = [self._own_dictionary] if self._own_dictionary else []
        dictionaries += [self._bundled] * (self.self_trains and is_bundled(self._study.language))
        return [Lookup(one, study_tokenizer(self._study, one), self.sample) for one in dictionaries]

    def _links(self, texts: Sequence[str]) -> np.ndarray:
        nothing = np.empty((len(texts), 0), np.float32)
        return np.hstack([nothing, *(lookup.weights(texts) for lookup in self._lookups)])

    def _ngrams(self, text: str) -> list[str]:
        sizes = (3, 4, 5) if self._study.language.spaced else (2, 3, 4)
        words = [f" {word} " for word in fold_width(text).casefold().split()]
        found = (word[at : at + n] for word in words for n in sizes for at in range(len(word) - n + 1))
        return list(dict.fromkeys(found))


def inverse_frequencies(texts: Sequence[Collection[str]], terms: Sequence[str]) -> np.ndarray:
    """Each text is its distinct terms."""
    counts = Counter(chain(*texts))
    return np.log((1 + len(texts)) / np.array([1 + counts[term] for term in terms])) + 1


def tf_idf(texts: Sequence[Collection[str]], terms: Sequence[str], idf: np.ndarray) -> csr_array:
    """A row of length 1 for each text."""
    index = {term: column for column, term in enumerate(terms)}
    rows = [sorted(index[term] for term in text if term in index) for text in texts]
    columns, sizes = np.array([column for row in rows for column in row], int), list(map(len, rows))
    matrix = csr_array((idf[columns], columns, np.cumsum([0, *sizes])), (len(rows), len(terms)), np.float32)
    matrix.data /= np.sqrt(matrix.power(2).sum(axis=1)).repeat(sizes)
    return matrix


def dual_ridge(similarities: np.ndarray, targets: np.ndarray, penalty: float) -> np.ndarray:
    """A ridge regression as a weight for each text, which is quicker when terms outnumber texts."""
    centred = (targets - targets.mean(axis=0)).astype(np.float32)
    return solve(similarities + penalty * np.eye(len(targets), dtype=np.float32), centred, assume_a="pos")


def without_addresses(text: str) -> str:
    return " ".join(HANDLE.sub(" ", URL.sub(" ", text)).split())


def _typical_largest(links: np.ndarray) -> float:
    """Dictionaries differ in how many links a word has, and so in the size of their sums."""
    linked = links[links.any(axis=1)]
    return float(linked.max(axis=1).mean()) if len(linked) else 1


def spread(scores: np.ndarray) -> float:
    """The standard deviation within a column."""
    return max(float(np.sqrt(scores.var(axis=0).mean())), 1e-9)
