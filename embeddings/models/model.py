"""A trained model: everything needed to turn a text into a vector."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from embeddings.arguments import validate_texts
from embeddings.dictionary.dictionary import Dictionary
from embeddings.engine import Hyperparameters, Inference, TokenIds, WordVectors
from embeddings.languages.signs import is_word
from embeddings.languages.tokenizer import Tokenizer
from embeddings.models.readout_fit import ReadoutFit
from embeddings.models.seeding import WordTables, word_seeds
from study.errors import UserError
from study.methods.model_names import Start
from study.settings.text import TextSettings
from study.settings.train import TrainSettings

if TYPE_CHECKING:
    from gensim.models import KeyedVectors


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """The vocabulary is in order of frequency. A seeded model's ends with the core words that its corpus
    lacks: they have count 0 and keep their seeds, so that they still explain a new text."""

    hyperparameters: Hyperparameters
    seeded: bool
    dictionary: Dictionary
    text_settings: TextSettings
    settings: TrainSettings  # as it was trained, with the values of the preset filled in
    vocabulary: list[str]
    lemmas: Mapping[str, str]  # of the words that are seeded through another form
    counts: np.ndarray
    tables: WordTables
    weights: np.ndarray | None  # how much each word counts, under the setting weigh_words
    # One row for each text of the corpus, and whether that text was trained on.
    text_vectors: np.ndarray = field(default_factory=lambda: np.empty((0, 0), np.float32))
    trained_on: np.ndarray = field(default_factory=lambda: np.empty(0, bool))
    readout_fit: ReadoutFit | None = None
    stored_fingerprint: str = ""

    def __repr__(self) -> str:
        return f"<Model {self.name}: {len(self.vocabulary):,} words>"

    @property
    def name(self) -> str:
        return f"{Start.SEEDED if self.seeded else Start.RANDOM}-{self.hyperparameters.architecture}"

    @property
    def feature_words(self) -> tuple[str, ...]:
        return self.dictionary.feature_words

    @property
    def word_vectors(self) -> np.ndarray:
        return self.tables.words[:, : self.hyperparameters.dimensions]

    @property
    def output_vectors(self) -> np.ndarray:
        return self.tables.outputs[:, : self.hyperparameters.dimensions]

    @cached_property
    def seeds(self) -> np.ndarray | None:
        """Each word's seed vector, zero if it has none; None for a random model."""
        if not self.seeded:
            return None
        return word_seeds(
            self.dictionary, [self.lemmas.get(word, word) for word in self.vocabulary], self.settings
        )

    @cached_property
    def index(self) -> dict[str, int]:
        return dict(zip(self.vocabulary, range(len(self.vocabulary)), strict=True))

    @cached_property
    def tokenizer(self) -> Tokenizer:
        return Tokenizer(self.dictionary.language, self.text_settings, self.dictionary.words)

    @cached_property
    def fingerprint(self) -> str:
        """Equal for models that give the same vectors and the same feature words."""
        if self.stored_fingerprint:
            return self.stored_fingerprint
        described = [asdict(self.hyperparameters), self.dictionary.fingerprint, self.vocabulary]
        digest = hashlib.sha256(json.dumps(described).encode())
        digest.update(self.tables.trained.words.data)
        digest.update(self.tables.trained.outputs.data)
        for array in self.readout_fit.arrays().values() if self.readout_fit else ():
            digest.update(array.tobytes())
        return digest.hexdigest()[:12]

    def row(self, token: str, lemma: str | None = None) -> int:
        """The vocabulary row of a token, else that of its lemma, else -1."""
        row = self.index.get(token)
        return self.index.get(lemma or self.tokenizer.lemma(token), -1) if row is None else row

    def encode(self, token_lists: Iterable[Sequence[str]]) -> TokenIds:
        """The vocabulary rows of each text's known tokens."""
        token_lists = list(token_lists)
        if any(isinstance(tokens, str) for tokens in token_lists):
            raise UserError("Give a list of tokens for each text. For whole texts, use `embed`.")
        rows = {token: self.row(token) for token in set().union(*token_lists)}
        return TokenIds.of([row for token in tokens if (row := rows[token]) >= 0] for tokens in token_lists)

    def infer(
        self,
        texts: TokenIds | Iterable[Sequence[str]],
        threads: int = 1,
        progress: Callable[[float], None] = lambda share: None,
    ) -> np.ndarray:
        """Infer the vectors of texts that are already split into tokens.

        Args:
            texts: A list of tokens for each text, as `model.tokenizer.tokens` gives it.
            threads: Cores to use. The result does not depend on it.
            progress: Called with the fraction completed, from 0 to 1.

        Returns:
            A float32 row for each text. It is all zero for a text with no known word.

        Example:
            >>> model = legivec.load_model(legivec.Study("my-study"), "seeded-dbow")
            >>> model.infer([["battery", "died"], ["zzqx"]]).any(axis=1).tolist()
            [True, False]
        """
        texts = texts if isinstance(texts, TokenIds) else self.encode(texts)
        vectors = self._inference.infer(texts, threads, progress)
        vectors[~self._has_word(texts)] = 0
        return vectors

    def embed(self, texts: Iterable[str], threads: int = 1) -> np.ndarray:
        """Infer the vectors of texts as people wrote them.

        Args:
            texts: A list of texts.
            threads: Cores to use. The result does not depend on it.

        Returns:
            A float32 row for each text. It is all zero for a text with no known word.

        Example:
            >>> model = legivec.load_model(legivec.Study("my-study"), "seeded-dbow")
            >>> len(model.embed(["My battery died again", "Lovely weather"]))
            2
        """
        return self.infer(map(self.tokenizer.tokens, validate_texts(texts)), threads)

    def keyed_vectors(self, outputs: bool = False) -> KeyedVectors:
        """Copy the word vectors for gensim.

        Args:
            outputs: Give the output vectors in their place.

        Returns:
            gensim's `KeyedVectors`, with a column for each feature word.

        Example:
            >>> model = legivec.load_model(legivec.Study("my-study"), "seeded-dbow")
            >>> len(model.keyed_vectors().most_similar("battery", topn=3))
            3
        """
        from gensim.models import KeyedVectors

        keyed = KeyedVectors(self.hyperparameters.dimensions)
        keyed.index_to_key, keyed.key_to_index = list(self.vocabulary), dict(self.index)
        keyed.vectors = np.array(self.output_vectors if outputs else self.word_vectors)
        # A word such as "the" can end with a vector of zeros, whose length gensim would divide by.
        keyed.norms = np.maximum(np.linalg.norm(keyed.vectors, axis=1), np.float32(1e-12))
        keyed.expandos["count"] = np.array(self.counts)
        return keyed

    @cached_property
    def _inference(self) -> Inference:
        outputs = self.tables.outputs
        # PV-DBOW infers from the output vectors alone, which saves building the other table.
        words = self.tables.words if self.hyperparameters.architecture.pools_context else outputs
        return Inference(WordVectors(words, outputs), self.counts, self.hyperparameters, self.weights)

    @cached_property
    def _is_word(self) -> np.ndarray:
        """By row; the extra last place answers for row -1."""
        return np.array([*map(is_word, self.vocabulary), False])

    def _has_word(self, texts: TokenIds) -> np.ndarray:
        by_id = self._is_word if texts.rows is None else self._is_word[texts.rows]
        places = np.flatnonzero(by_id[texts.ids[texts.offsets[0] : texts.offsets[-1]]])
        return np.diff(np.searchsorted(places, texts.offsets - texts.offsets[0])) > 0
