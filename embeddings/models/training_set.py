"""Tokenised texts with a dictionary and settings, from which any number of models can be fitted."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property, partial
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from embeddings.dictionary import Dictionary
from embeddings.dictionary.of_study import load_dictionary, study_tokenizer
from embeddings.dictionary.seeds import Seeds
from embeddings.engine import Hyperparameters, TokenIds, WordVectors, random_start, train
from embeddings.engine.runs import usable_threads
from embeddings.engine.tables import padded
from embeddings.languages.tokenizer import Tokenizer
from embeddings.models.model import Model, mean_vector
from embeddings.models.senses import Senses, choose_senses
from embeddings.models.terms import TermCounts
from embeddings.models.token_ids import EncodedTexts, encode_study, encode_texts
from study.errors import UserError, choice
from study.folder import Study, StudyOrPath, original_ids
from study.io.terminal import Progress, StepProgress, no_progress
from study.methods.model_names import Architecture, ModelName, Preset
from study.settings.sections import TextSettings
from study.settings.train import RecordedSettings, TrainSettings

_PAPER = {"epochs": 20, "min_count": 5, "subsampling": 1e-5, "bias": 0.0}
_DEPARTURES = ("dm_mean", "share_negatives", "sharp_seeds", "choose_senses", "term_vectors")
# Senses and term vectors are learnt from at most this much, which bounds their time and memory.
_MOST_TEXTS, _MOST_TOKENS = 100_000, 5_000_000
_READOUT_TEXTS, _READOUT_TOKENS = 4000, 200_000


def fill_in_preset(settings: TrainSettings, tokens: int) -> dict[str, Any]:
    """Every setting, for a corpus with this many training tokens."""
    tokens, is_auto = max(1, tokens), settings.preset is Preset.AUTO
    scaled = {
        "epochs": min(30, max(3, round(5 * (2.5e6 / tokens) ** (1 / 3)))),
        "min_count": 2 if tokens < 1e6 else 3 if tokens < 1e7 else 5,
        # Thinning starts at about 400 occurrences, so a small corpus loses only its function words.
        "subsampling": float(f"{min(1e-3, max(1e-5, 150 / tokens)):.1g}"),
        "bias": -3.2,
    }
    preset = (scaled if is_auto else _PAPER) | dict.fromkeys(_DEPARTURES, is_auto)
    return settings.model_dump(mode="json") | preset | settings.model_dump(mode="json", exclude_none=True)


@dataclass(frozen=True)
class Vocabulary:
    """The words that are trained, most frequent first."""

    words: list[str]
    counts: np.ndarray
    lemmas: dict[str, str]  # of the words that are seeded through another form
    rows: np.ndarray  # of each token id, or -1
    absent: list[str]  # words of the dictionary that no training text has


@dataclass(frozen=True, eq=False)
class TrainingSet:
    encoded: EncodedTexts  # the held-out texts come first
    held_out: int
    corpus_places: np.ndarray  # where each text of the corpus is among the encoded ones
    dictionary: Dictionary
    text_settings: TextSettings
    settings: TrainSettings

    @classmethod
    def from_texts(
        cls,
        texts: Iterable[str],
        dictionary: Dictionary,
        text_settings: TextSettings,
        settings: TrainSettings,
    ) -> TrainingSet:
        tokenizer = Tokenizer(dictionary.language, text_settings, dictionary.words)
        encoded = encode_texts(texts, tokenizer, usable_threads(settings.threads))
        return cls(encoded, 0, np.arange(len(encoded.texts)), dictionary, text_settings, settings)

    def with_settings(self, changes: Mapping[str, Any]) -> TrainingSet:
        """Return the same tokens under other settings.

        Args:
            changes: Values of study.toml's [train] table, such as {"epochs": 5}.
        """
        return replace(self, settings=self.settings.changed(changes))

    @cached_property
    def texts(self) -> TokenIds:
        """The training texts, as vocabulary rows."""
        return replace(self._training_ids, rows=self.vocabulary.rows)

    @property
    def tokens(self) -> int:
        return int(self.encoded.texts.offsets[-1] - self.encoded.texts.offsets[self.held_out])

    @cached_property
    def values(self) -> dict[str, Any]:
        """The [train] settings, with the preset's values filled in."""
        return fill_in_preset(self.settings, self.tokens)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        types, lemmas, seeded = self.encoded.types, self.encoded.lemmas, set(self.dictionary.words)
        counts = np.zeros(len(types), np.int64)
        texts = self._training_ids
        for first, last in texts.chunks(1 << 22):
            counts += np.bincount(texts.ids[texts.offsets[first] : texts.offsets[last]], minlength=len(types))
        least = np.where([lemma in seeded for lemma in lemmas], 1, self.values["min_count"])
        # Ties go by spelling, since the ids depend on the held-out texts.
        spelt = np.array(sorted(np.flatnonzero(counts >= least).tolist(), key=types.__getitem__), np.int64)
        kept = spelt[np.argsort(-counts[spelt], kind="stable")].tolist()
        rows = np.full(len(types), -1, np.int32)
        rows[kept] = np.arange(len(kept))
        words = [types[i] for i in kept]
        inflected = {types[i]: lemmas[i] for i in kept if lemmas[i] != types[i] and lemmas[i] in seeded}
        return Vocabulary(words, counts[kept], inflected, rows, sorted(seeded.difference(words)))

    @cached_property
    def senses(self) -> Senses | None:
        chooses = self.values["choose_senses"]
        return choose_senses(self.dictionary, self._lemmas, self._sample) if chooses else None

    @cached_property
    def seeds(self) -> np.ndarray:
        """Of the trained words."""
        return Seeds(self._unseen_seeds.dictionary, self._lemmas, self.filled_settings)[:]

    @cached_property
    def filled_settings(self) -> RecordedSettings:
        return RecordedSettings(**self.values)

    def hyperparameters(self, architecture: Architecture | str, **changes: Any) -> Hyperparameters:
        """Return what `fit` needs to train one architecture under these settings.

        Args:
            architecture: "dbow", "dm", "cbow" or "skipgram".
            changes: Hyperparameters to override, such as `dimensions=400` for a random model.
        """
        shared = {f.name: self.values[f.name] for f in fields(Hyperparameters) if f.name in self.values}
        own = {"dimensions": len(self.dictionary.feature_words), "mean": self.values["dm_mean"]}
        return Hyperparameters(choice(Architecture, "architecture", architecture), **shared | own | changes)

    def start(self, hyper: Hyperparameters, seeded: bool, withheld: Collection[int] = ()) -> WordVectors:
        """The trained words' first vectors. The `withheld` rows start without their seeds."""
        if not seeded:
            return random_start(len(self.vocabulary.words), hyper.dimensions, hyper.seed)
        if hyper.dimensions != len(self.dictionary.feature_words):
            raise UserError("A seeded model has one dimension per feature word. Leave `dimensions` out.")
        words = self.seeds.copy()
        words[list(withheld)] = 0
        if not words.any() and not len(withheld):
            raise UserError(
                f"No training text has a word of the dictionary ({self.dictionary.name}). Check the study's "
                "language and text column."
            )
        zeros = np.broadcast_to(np.float32(0), words.shape)
        return WordVectors(words, words if self.values["seed_outputs"] else zeros)

    def fit(
        self,
        hyper: Hyperparameters,
        progress: StepProgress = lambda share: None,
        *,
        seeded: bool,
        withheld: Collection[int] = (),
        on_epoch: Callable[[int, Model], None] | None = None,
        threads: int = 1,
        checkpoint: Path | None = None,
    ) -> Model:
        """Train a model in memory. It has no stored text vectors, and no readout but its own dimensions.

        Args:
            hyper: The result of `hyperparameters`.
            progress: Called with the fraction completed, from 0 to 1.
            seeded: Start from the dictionary's seeds. Otherwise the start is random.
            withheld: Vocabulary rows that start without their seeds.
            on_epoch: Called with the epochs done and the model so far, from epoch 0 on.
            threads: Cores to use. With one, training repeats bit for bit.
            checkpoint: A file from which an interrupted run goes on.
        """
        vectors = train(
            self.texts,
            self.vocabulary.counts,
            hyper,
            self.start(hyper, seeded, withheld),
            engine=self.settings.engine,
            threads=threads,
            progress=progress,
            on_epoch=on_epoch and (lambda done, now: on_epoch(done, self._model(hyper, seeded, now))),
            checkpoint=checkpoint,
        )
        return self._model(hyper, seeded, vectors)

    def fit_named(
        self, name: ModelName, progress: StepProgress = lambda share: None, **options: Any
    ) -> Model:
        """Train one of a study's four models. The options are those of `fit`."""
        return self.fit(self.hyperparameters(name.architecture), progress, seeded=name.seeded, **options)

    def corpus_ids(self, model: Model) -> TokenIds:
        """Every text of the corpus, in its order, ready for `model.infer`."""
        return self._corpus_ids[model.seeded]

    def readout_samples(self, model: Model) -> list[TokenIds]:
        """The texts that readouts are fitted on: some of the corpus's training texts, and some of all."""
        sources = self.corpus_ids(model).take(np.flatnonzero(self.trained_on)), self.texts
        return [texts.sample(_READOUT_TEXTS, _READOUT_TOKENS) for texts in sources if len(texts)]

    @property
    def trained_on(self) -> np.ndarray:
        """For each text of the corpus, whether it is a training text."""
        return self.corpus_places >= self.held_out

    @cached_property
    def _corpus_ids(self) -> tuple[TokenIds, TokenIds]:
        """For a random and for a seeded model. As in `Model.row`, a token falls back on its lemma."""
        texts = self.encoded.texts.take(self.corpus_places)
        types, lemmas, known = self.encoded.types, self.encoded.lemmas, self.vocabulary
        used = np.flatnonzero(np.bincount(texts.ids)).tolist()

        def under(words: list[str]) -> TokenIds:
            index, rows = dict(zip(words, count())), np.full(len(types), -1, np.int32)
            rows[used] = [index.get(types[i], index.get(lemmas[i], -1)) for i in used]
            return replace(texts, rows=rows)

        return under(known.words), under(known.words + known.absent)

    @cached_property
    def _unseen_seeds(self) -> Seeds:
        links = self.senses.applied_to(self.dictionary) if self.senses else self.dictionary
        return Seeds(links, self.vocabulary.absent, self.filled_settings)

    @cached_property
    def _lemmas(self) -> list[str]:
        """Of the trained words."""
        return [self.vocabulary.lemmas.get(word, word) for word in self.vocabulary.words]

    @cached_property
    def _sample(self) -> TokenIds:
        """The corpus's own training texts come before any unlabelled one."""
        return self.texts.sample(_MOST_TEXTS, _MOST_TOKENS, first=int(self.trained_on.sum()))

    @cached_property
    def _term_counts(self) -> TermCounts:
        return TermCounts(self._sample, len(self.vocabulary.words))

    @property
    def _training_ids(self) -> TokenIds:
        return self.encoded.texts.span(self.held_out, len(self.encoded.texts))

    def _model(self, hyper: Hyperparameters, seeded: bool, vectors: WordVectors) -> Model:
        known = self.vocabulary
        absent = known.absent if seeded else []
        terms = None
        if self.values["term_vectors"] and hyper.architecture.has_text_vectors:
            terms = self._term_counts.learn(vectors.words + vectors.outputs, self.seeds if seeded else None)
        model = Model(
            hyper,
            seeded,
            self.dictionary,
            self.text_settings,
            self.filled_settings,
            known.words + absent,
            known.lemmas,
            np.pad(known.counts, (0, len(absent))),
            WordVectors(padded(vectors.words), padded(vectors.outputs)),
            self._unseen_seeds if seeded else Seeds(self._unseen_seeds.dictionary, [], self.filled_settings),
            self.senses,
            terms,
            trained_on=self.trained_on,
        )
        if not hyper.architecture.has_text_vectors:
            return model
        return replace(model, centre=mean_vector(model.infer(self.readout_samples(model)[0])))


def prepare_training(
    study: StudyOrPath, settings: TrainSettings | None = None, progress: Progress = no_progress
) -> TrainingSet:
    """Tokenise a study, or find its tokens in the cache, to train models in memory.

    Test texts and copies are held out of training. The study's stored models are left as they are.

    Args:
        study: The study whose texts and dictionary are used, or its folder.
        settings: The [train] settings. By default, those of study.toml.
        progress: Called with the name of a step and the fraction completed, from 0 to 1.

    Returns:
        A training set. `with_settings` changes its settings, `hyperparameters` gives those of one
        architecture, and `fit` trains a model with them.

    Example:
        >>> training = legivec.prepare_training("my-study").with_settings({"epochs": 2})
        >>> model = training.fit(training.hyperparameters("cbow", dimensions=50), seeded=False)
        >>> model.word_vectors.shape[1]
        50
    """
    study = Study.of(study)
    settings = settings or study.settings.train
    corpus, dictionary = study.corpus(), load_dictionary(study)
    originals = original_ids(corpus)
    trains = (corpus["copy_of"].eq("") & ~originals.isin(originals[corpus["split"].eq("test")])).to_numpy()
    order = np.argsort(trains, kind="stable")
    encoded = encode_study(
        study,
        corpus["text"].iloc[order].tolist(),
        study_tokenizer(study, dictionary),
        usable_threads(settings.threads),
        partial(progress, "Tokenising"),
    )
    held_out = int(np.count_nonzero(~trains))
    return TrainingSet(encoded, held_out, np.argsort(order), dictionary, study.settings.text, settings)
