"""A trained model: everything needed to turn a text into a vector."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from embeddings.arguments import validate_texts
from embeddings.dictionary import Dictionary
from embeddings.dictionary.seeds import Seeds
from embeddings.engine import Hyperparameters, TokenIds, WordVectors
from embeddings.engine.tables import padded
from embeddings.languages.signs import is_word
from embeddings.languages.tokenizer import Tokenizer
from embeddings.models.senses import Senses
from embeddings.models.terms import TermVectors
from study.errors import UserError
from study.io.terminal import StepProgress
from study.methods.model_names import Architecture, Start
from study.settings.sections import TextSettings
from study.settings.train import RecordedSettings

if TYPE_CHECKING:
    from gensim.models import KeyedVectors

    from embeddings.engine.native import Inference

_TOKENS_AT_ONCE = 300_000


@dataclass(frozen=True, eq=False)
class BlendFit:
    """What the readouts `mapped` and `blended` fitted. readouts/blended.py makes and reads it."""

    mapping: np.ndarray  # (dimensions, feature words)
    text_weight: np.ndarray  # one number: the mapped text vector's part in the blend
    # By trained word: the feature words to which its vector points most, and how strongly.
    learnt_features: np.ndarray
    learnt_weights: np.ndarray
    damping: np.ndarray  # by feature word: 1, or less for one that would be in too many lists
    word_drift: np.ndarray  # the way that training moved all words
    word_scales: np.ndarray  # by word
    sum_centre: np.ndarray  # the training texts' mean sum of word vectors
    sum_weight: np.ndarray  # one number: that sum's part in the blend


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """The vocabulary is in order of frequency. A seeded model's ends with the core words that its corpus
    lacks: they have count 0 and keep their seeds, so that they still explain a new text."""

    hyperparameters: Hyperparameters
    seeded: bool
    dictionary: Dictionary
    text_settings: TextSettings
    settings: RecordedSettings  # as it was trained, with the values of the preset filled in
    vocabulary: list[str]
    lemmas: Mapping[str, str]  # of the words that are seeded through another form
    counts: np.ndarray
    trained: WordVectors  # of the words with a count, padded as the engine reads them
    # Of the words after the trained ones. Stored, they would be nine tenths of a small model.
    unseen_seeds: Seeds
    senses: Senses | None = None
    terms: TermVectors | None = None  # without them, a text's vector is inferred as in the paper
    word_shares: np.ndarray | None = None  # by which format 2 thinned words out in inference
    # One row for each text of the corpus, and whether that text was trained on.
    text_vectors: np.ndarray = field(default_factory=lambda: np.empty((0, 0), np.float32))
    trained_on: np.ndarray = field(default_factory=lambda: np.empty(0, bool))
    centre: np.ndarray | None = None  # the training texts' mean vector
    blend: BlendFit | None = None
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
        return self._all_words[:, : self.hyperparameters.dimensions]

    @property
    def output_vectors(self) -> np.ndarray:
        return self._all_outputs[:, : self.hyperparameters.dimensions]

    @property
    def links(self) -> Dictionary:
        """The dictionary as this model reads it."""
        return self.unseen_seeds.dictionary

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
        for array in (self.trained.words, self.trained.outputs, *self.fitted_arrays().values()):
            digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()[:12]

    def fitted_arrays(self) -> dict[str, np.ndarray]:
        """What was fitted besides the bulk pass, by the name under which it is stored."""
        arrays = {} if self.centre is None else {"centre": self.centre}
        for part in filter(None, (self.senses, self.terms, self.blend)):
            arrays |= vars(part)
        return arrays

    def row(self, token: str) -> int:
        """The vocabulary row of a token, else that of its lemma, else -1."""
        row = self.index.get(token)
        return self.index.get(self.tokenizer.lemma(token), -1) if row is None else row

    def infer(
        self,
        texts: TokenIds | Iterable[Sequence[str]],
        threads: int = 1,
        progress: StepProgress = lambda share: None,
    ) -> np.ndarray:
        """Compute the vectors of texts that are already split into tokens.

        Args:
            texts: A list of tokens for each text, as `model.tokenizer.tokens` gives it.
            threads: Cores to use. The result does not depend on it.
            progress: Called with the fraction completed, from 0 to 1.

        Returns:
            A float32 row for each text. It is all zero for a text with no known word.

        Example:
            >>> model = legivec.load_model("my-study", "seeded-dbow")
            >>> model.infer([["battery", "died"], ["zzqx"]]).any(axis=1).tolist()
            [True, False]
        """
        if not isinstance(texts, TokenIds):
            texts = list(texts)
            if any(isinstance(tokens, str) for tokens in texts):
                raise UserError("Give a list of tokens for each text. For whole texts, use `embed`.")
            texts = TokenIds.of_tokens(texts, self.row)
        if self.terms:
            vectors = np.empty((len(texts), self.hyperparameters.dimensions), np.float32)
            for first, last in texts.chunks(_TOKENS_AT_ONCE):
                vectors[first:last] = self.terms.vectors(texts.span(first, last), self.unseen_seeds)
                progress(last / len(texts))
        else:
            is_dbow = self.hyperparameters.architecture is Architecture.DBOW
            once = is_dbow and self.settings.count_repeats is False
            vectors = self._inference.infer(texts.distinct() if once else texts, threads, progress)
        vectors[~self._has_word(texts)] = 0
        return vectors

    def embed(self, texts: Iterable[str], threads: int = 1) -> np.ndarray:
        """Compute the vectors of texts as people wrote them.

        Args:
            texts: A list of texts.
            threads: Cores to use. The result does not depend on it.

        Returns:
            A float32 row for each text. It is all zero for a text with no known word.

        Example:
            >>> model = legivec.load_model("my-study", "seeded-dbow")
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
            >>> model = legivec.load_model("my-study", "seeded-dbow")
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
        from embeddings.engine.native import Inference  # loads Numba

        # PV-DBOW infers from the output vectors alone, which saves building the other table.
        words = self._all_words if self.hyperparameters.architecture.pools_context else self._all_outputs
        return Inference(
            WordVectors(words, self._all_outputs), self.counts, self.hyperparameters, self.word_shares
        )

    @cached_property
    def _all_words(self) -> np.ndarray:
        return self._with_seeds(self.trained.words)

    @cached_property
    def _all_outputs(self) -> np.ndarray:
        return self._with_seeds(self.trained.outputs)

    def _with_seeds(self, trained: np.ndarray) -> np.ndarray:
        if len(trained) == len(self.vocabulary):
            return trained
        return padded(trained[:, : len(self.feature_words)], self.unseen_seeds[:])

    def _has_word(self, texts: TokenIds) -> np.ndarray:
        """Whether each text has a known token that is not just a mark."""
        owners, rows = texts.known()
        used = np.flatnonzero(np.bincount(rows)).tolist()
        words = np.zeros(len(self.vocabulary), bool)
        words[used] = [is_word(self.vocabulary[row]) for row in used]
        return np.bincount(owners[words[rows]], minlength=len(texts)) > 0


def mean_vector(vectors: np.ndarray) -> np.ndarray:
    """Of the texts with a known word. A lone text keeps half of its vector, and so its feature words."""
    known = np.count_nonzero(vectors.any(axis=1))
    return (vectors.sum(axis=0, dtype=np.float64) / max(known, 2)).astype(np.float32)
