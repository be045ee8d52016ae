"""The seeded encoder: the paper's idea on a sentence encoder. It needs no labels.

A text's weight on a concept is the cosine of its centred encoding with the concept's direction, the sum of

- the concept's name, with any definition and examples,
- its core words in the dictionary,
- twice a ridge regression from the study's texts to their look-up weights, and
- for a dictionary other than ours, the bundled concepts that are nearest to the name.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import islice

import numpy as np

from embeddings.dictionary.concepts import Concept, study_concepts
from embeddings.dictionary.dictionary import bundled_dictionary, is_bundled
from embeddings.dictionary.of_study import find_dictionary, study_tokenizer
from embeddings.encoder.directions import (
    BundledConcepts,
    encode_descriptions,
    regression_directions,
    word_directions,
)
from embeddings.encoder.sentences import SentenceEncoder, centred_rows, unit_rows
from embeddings.readouts.lookup import Lookup
from study.corpus.cleaning import HANDLE, URL
from study.errors import UserError
from study.folder import Study
from study.io.array_cache import cache_key, cached_arrays
from study.text.language import Language

METHOD_VERSION = 1  # raise it when the directions change, so that rounds are not pooled across the change
_SAMPLE = 3000
_UNLABELLED_READ = 200_000
_LEAST_TEXTS = 10


class SeededEncoder:
    def __init__(self, study: Study) -> None:
        self._study, self.encoder = study, SentenceEncoder(study)
        self._own_dictionary = find_dictionary(study)
        self._dictionary = self._own_dictionary or bundled_dictionary(Language.EN)
        self.feature_words = self._dictionary.feature_words
        described = {concept.name: concept for concept in study_concepts(study)}
        self._descriptions = [described.get(name, Concept(name)).description for name in self.feature_words]
        self.sample = sample_texts(study, _SAMPLE)
        sources = self.encoder.fingerprint, self._dictionary.fingerprint, self._descriptions, self.sample
        self.fingerprint = cache_key([METHOD_VERSION, study.settings.text.model_dump(), *sources])

    def weights(self, texts: Sequence[str]) -> np.ndarray:
        """Float32 (texts, feature words), all zero for a text that is empty without its links and handles."""
        weights = np.zeros((len(texts), len(self.feature_words)), np.float32)
        if wordy := {row: words for row, text in enumerate(texts) if (words := without_addresses(text))}:
            centre, directions = self._fit
            weights[list(wordy)] = (
                unit_rows(self.encoder.encode(list(wordy.values())) - centre) @ directions.T
            )
        return weights

    @property
    def directions(self) -> np.ndarray:
        return self._fit[1]

    @cached_property
    def _fit(self) -> list[np.ndarray]:
        folder = self._study.cache_path / "seeded-encoder"
        return cached_arrays(folder, self.fingerprint, ["centre", "directions"], self._fitted)

    def _fitted(self) -> list[np.ndarray]:
        if len(self.sample) < _LEAST_TEXTS:
            raise UserError(f"The encoder needs {_LEAST_TEXTS} different texts outside the test split.")
        names = encode_descriptions(self.encoder, self._descriptions)
        texts = self.encoder.encode(self.sample)
        parts, counts = [centred_rows(names)], Counter[str]()
        if self._own_dictionary:
            tokenizer = study_tokenizer(self._study, self._dictionary)
            counts.update(tokenizer.lemma(token) for text in self.sample for token in tokenizer.tokens(text))
            looked_up = Lookup(self._dictionary, tokenizer, self.sample).weights(self.sample)
            parts.append(2 * regression_directions(texts, unit_rows(looked_up**2)))
        parts.append(1.5 * word_directions(self.encoder, self._dictionary, counts))
        if not set(self.feature_words) >= set(self._bundled_names):
            parts.append(4 * centred_rows(BundledConcepts(self.encoder).directions(names)))
        return [texts.mean(axis=0), unit_rows(np.sum(parts, axis=0))]

    @property
    def _bundled_names(self) -> Sequence[str]:
        language = self._dictionary.language
        return bundled_dictionary(language if is_bundled(language) else Language.EN).feature_words


def sample_texts(study: Study, count: int) -> list[str]:
    """An even sample of the training texts and the unlabelled ones: half each, where both have enough."""
    corpus = study.corpus()
    training = corpus.loc[corpus["split"].ne("test") & corpus["copy_of"].eq(""), "text"].tolist()
    unlabelled = list(islice(study.unlabelled(), _UNLABELLED_READ))
    sample = _evenly(training, max(count // 2, count - len(unlabelled)))
    sample += _evenly(unlabelled, count - len(sample))
    return [text for text in dict.fromkeys(map(without_addresses, sample)) if text]


def without_addresses(text: str) -> str:
    return " ".join(HANDLE.sub(" ", URL.sub(" ", text)).split())


def _evenly(texts: list[str], count: int) -> list[str]:
    count = min(count, len(texts))
    return [texts[place * len(texts) // count] for place in range(count)]
