"""The seeded encoder: the paper's idea on a sentence encoder. It reads no label and no test text.

A text's *score* on a concept is how far its centred encoding lies in the concept's direction, plus the
dictionary's links from its words. With a ready dictionary, that score is its weight.

A user's own concepts come with little more than names, so the study's texts teach the rest (self-training).
A softmax of their scores serves as labels, a ridge regression from encodings and character n-grams learns
them, and its prediction is added. A last softmax over the concepts makes near neighbours compete.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.special import softmax

from embeddings.dictionary import bundled_dictionary, is_bundled
from embeddings.dictionary.concepts import study_concepts
from embeddings.dictionary.of_study import find_dictionary, study_tokenizer, training_sample
from embeddings.dictionary.seeds import unit_rows
from embeddings.encoder import SentenceEncoder, centred_rows, text_digest
from embeddings.encoder.directions import bundled_vectors, kinship, word_directions
from embeddings.readouts.lookup import Lookup
from study.corpus.cleaning import HANDLE, URL
from study.errors import UserError
from study.folder import Study
from study.io.array_cache import cache_key, cached_arrays
from study.text.folding import fold_width
from study.text.language import Language

METHOD_VERSION = 3  # raise it when the weights change, so that rounds are not pooled across the change
_LEAST_TEXTS, _SAMPLE, _SELF_TRAINING_SAMPLE, _POOL = 10, 500, 3000, 50_000
_POST_BYTES = 130  # a sample of longer texts is smaller

# docs/evaluation.md says how these were chosen. The parts of a score, where the encoding counts 1:
_LINKS = 0.2  # of the study's dictionary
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
        self.sample = texts[: max(_SAMPLE, int(count * _POST_BYTES / max(1, self.text_bytes)))]
        # How far what is learnt from the sample can be relied on.
        self.trust = len(self.sample) / (len(self.sample) + _HALF_TRUST_TEXTS)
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
                vectorizer = self._ngram_vectorizer(vocabulary=fit.ngrams.tolist())
                vectorizer.idf_ = fit.idf
                scores += vectorizer.transform(strings) @ fit.by_ngram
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
        count = len(self.feature_words)
        share = _LINKS * (self.trust if self.self_trains else 1)  # those links too were learnt from it
        by_link = share * np.eye(links.shape[1], count) / _typical_largest(links[:, :count])
        if links.shape[1] > count:
            by_link[count:] = _BUNDLED_LINKS * self._kinship.T / _typical_largest(links[:, count:])
        # Not each to length 1: an encoding near the centre says little, and should weigh little.
        centre = vectors.mean(axis=0)
        length = max(float(np.linalg.norm(vectors - centre, axis=1).mean()), 1e-6)
        fit = LinearFit(centre, self._named_directions.T, by_link, -links.mean(axis=0) @ by_link)
        if self.self_trains:
            fit = self._self_trained(fit, (vectors - centre) / length, links)
        return fit._replace(by_encoding=fit.by_encoding / length)

    def _self_trained(self, fit: LinearFit, encodings: np.ndarray, links: np.ndarray) -> LinearFit:
        vectorizer = self._ngram_vectorizer(max_features=_MOST_NGRAMS)
        rows = vectorizer.fit_transform([*self.sample, *map(" ".join, self._descriptions)])
        terms, by_ngram = rows[: len(encodings)], _SHARED_NGRAMS * rows[len(encodings) :].T.toarray()
        scores = encodings @ fit.by_encoding + links @ fit.by_link + terms @ by_ngram

        similarities = (terms @ terms.T).toarray() + encodings @ encodings.T
        labels = softmax(_LABEL_SHARPNESS * (scores - scores.mean(axis=0)) / spread(scores), axis=1)
        duals = dual_ridge(similarities, labels, _RIDGE)
        duals *= _STUDENT_WEIGHT * self.trust * spread(scores) / spread(similarities @ duals)
        scores += similarities @ duals

        scale = _FINAL_SHARPNESS * np.log(len(self.feature_words)) / spread(scores)
        by_encoding, offset = scale * (fit.by_encoding + encodings.T @ duals), -scale * scores.mean(axis=0)
        by_ngram = (scale * (by_ngram + terms.T @ duals)).astype(np.float32)
        ngrams = vectorizer.get_feature_names_out().astype(str), vectorizer.idf_
        return LinearFit(fit.centre, by_encoding, scale * fit.by_link, offset, by_ngram, *ngrams)

    @cached_property
    def _described(self) -> np.ndarray:
        """For each concept, the mean of its strings: its name, and any definition and examples."""
        vectors = self.encoder.encode([one for strings in self._descriptions for one in strings], "concepts")
        return unit_rows(np.add.reduceat(vectors, np.cumsum([0, *map(len, self._descriptions[:-1])])))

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

    def _ngram_vectorizer(self, **options: Any) -> Any:
        sizes = (3, 5) if self._study.language.spaced else (2, 4)
        return tf_idf(analyzer="char_wb", ngram_range=sizes, preprocessor=_folded, **options)


def _folded(text: str) -> str:
    return fold_width(text).casefold().replace("\0", " ")  # NumPy drops a NUL that ends a string


def tf_idf(**options: Any) -> Any:
    """A term counts once in a text. Only a user's own concepts pay for this slow import."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    return TfidfVectorizer(binary=True, dtype=np.float32, **options)


def dual_ridge(similarities: np.ndarray, targets: np.ndarray, penalty: float) -> np.ndarray:
    """A ridge regression as a weight for each text, which is quicker when terms outnumber texts."""
    from scipy.linalg import solve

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
