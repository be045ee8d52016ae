"""legivec's models as a scikit-learn transformer."""

from collections.abc import Iterable, Iterator, Mapping
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
from joblib import effective_n_jobs
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from embeddings.arguments import validate_texts
from embeddings.dictionary import bundled_dictionary
from embeddings.dictionary.of_study import read_dictionary
from embeddings.models.files import load_model
from embeddings.models.model import Model
from embeddings.models.training_set import TrainingSet
from embeddings.readouts.blended import with_readouts
from embeddings.readouts.reader import Reader, reader_name
from study.errors import UserError, listed
from study.folder import Study, StudyOrPath
from study.methods.model_names import ModelName
from study.settings.sections import TextSettings
from study.settings.train import TrainSettings
from study.text.language import Language

_OF_A_TRAINING = ("language", "dictionary", "epochs", "random_state", "settings")


class FeatureWordVectorizer(TransformerMixin, BaseEstimator):
    """A scikit-learn transformer from texts to vectors whose dimensions are feature words.

    After `fit`, `model_` is the model. A text with no known word gets a vector of zeros.

    Args:
        language: The code of the texts' language, such as "ja". The default is "en".
        model: "seeded-dbow", "seeded-dm", "random-dbow" or "random-dm".
        readout: As for `open_reader`, whose weights it gives. "paper" gives the raw paragraph vectors.
        study: A trained study's folder. `fit` then loads its model, and learns nothing from the texts, so
            the arguments that shape a training are refused.
        dictionary: A dictionary file, in place of the bundled one.
        epochs: Passes over the texts. By default, that follows their size.
        random_state: The seed, a whole number. The default is 1.
        n_jobs: Cores to use, with -1 for all. With the default of one, fitting repeats bit for bit.
        settings: Other values of study.toml's [train] table, such as {"window": 3}.

    Example:
        >>> from sklearn.pipeline import make_pipeline
        >>> from sklearn.svm import LinearSVC
        >>> texts = ["Great pizza", "I love this song", "Awful pasta", "I hate this album"]
        >>> pipeline = make_pipeline(legivec.FeatureWordVectorizer("en"), LinearSVC())
        >>> pipeline.fit(texts, ["good", "good", "bad", "bad"]).predict(["Great song"]).tolist()
        ['good']
    """

    def __init__(
        self,
        language: str | None = None,
        *,
        model: str = "seeded-dbow",
        readout: str | None = None,
        study: StudyOrPath | None = None,
        dictionary: str | PathLike[str] | None = None,
        epochs: int | None = None,
        random_state: int | None = None,
        n_jobs: int | None = None,
        settings: Mapping[str, Any] | None = None,
    ) -> None:
        self.language = language
        self.model = model
        self.readout = readout
        self.study = study
        self.dictionary = dictionary
        self.epochs = epochs
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.settings = settings

    @classmethod
    def from_study(cls, study: StudyOrPath, model: str = "seeded-dbow", readout: str | None = None) -> Self:
        """A vectorizer that is ready to transform, with a study's trained model.

        Args:
            study: The study, or its folder.
            model: As for the constructor.
            readout: As for the constructor.

        Example:
            >>> legivec.FeatureWordVectorizer.from_study("my-study").transform(["Great pizza"]).shape
            (1, 264)
        """
        return cls(model=model, readout=readout, study=Study.of(study).path).fit([])

    def fit(self, texts: Iterable[str], y: object = None) -> Self:
        """Train the model, or load the study's.

        Args:
            texts: A list or a column of texts.
            y: Ignored: training needs no labels.

        Returns:
            This vectorizer.

        Example:
            >>> legivec.FeatureWordVectorizer("en").fit(["Great pizza", "Awful pasta"]).model_.name
            'seeded-dbow'
        """
        name, settings = reader_name(self.model, self.readout), self._settings()
        if self.study is None:
            model = self._trained(texts, ModelName.parse(name.base), settings)
        elif ignored := [one for one in _OF_A_TRAINING if getattr(self, one) is not None]:
            raise UserError(f"A study's model is already trained, so leave out {listed(ignored)}, or study.")
        else:
            model = load_model(Study.of(self.study), name.base)
        self.reader_ = Reader(model, name.variant, settings.threads or 1)
        self.model_ = self.reader_.model
        return self

    def transform(self, texts: Iterable[str]) -> np.ndarray:
        """Weigh the feature words in each text.

        Args:
            texts: A list or a column of texts.

        Returns:
            A float32 array with a row per text and a column per feature word.

        Example:
            >>> vectorizer = legivec.FeatureWordVectorizer.from_study("my-study")
            >>> vectorizer.get_feature_names_out()[vectorizer.transform(["A guitar"]).argmax()]
            'music'
        """
        check_is_fitted(self)
        return self.reader_.weights(texts)

    def fit_transform(self, texts: Iterable[str], y: object = None) -> np.ndarray:
        """`fit` and then `transform`, on the same `texts`. `y` is ignored.

        Example:
            >>> legivec.FeatureWordVectorizer("en").fit_transform(["Great pizza", "Awful pasta"]).shape
            (2, 264)
        """
        # An iterator can be read only once. A column stays as it is, so that its index reaches the result.
        texts = list(texts) if isinstance(texts, Iterator) else texts
        return self.fit(texts).transform(texts)

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        """The feature words, in the order of the columns. `input_features` is ignored.

        They describe a seeded model's dimensions; a random model's merely bear them.

        Example:
            >>> legivec.FeatureWordVectorizer.from_study("my-study").get_feature_names_out()[:3].tolist()
            ['people', 'man', 'woman']
        """
        check_is_fitted(self)
        return np.array(self.model_.feature_words, dtype=object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    def _trained(self, texts: Iterable[str], name: ModelName, settings: TrainSettings) -> Model:
        language = Language(self.language or "en")
        own, threads = self.dictionary, settings.threads or 1
        dictionary = bundled_dictionary(language) if own is None else read_dictionary(Path(own), language)
        training = TrainingSet.from_texts(
            validate_texts(texts),
            dictionary,
            TextSettings.model_validate({}),
            settings.changed({"threads": threads}),
        )
        model = training.fit_named(name, threads=threads)
        return with_readouts(model, training.readout_samples(model))

    def _settings(self) -> TrainSettings:
        if self.n_jobs is not None and not (isinstance(self.n_jobs, Integral) and self.n_jobs):
            raise UserError(f"n_jobs must be a number of cores, or -1 for all, not {self.n_jobs!r:.40}.")
        if not isinstance(self.settings or {}, Mapping):
            raise UserError(f'settings must be a dict, such as {{"window": 3}}, not {self.settings!r:.40}.')
        threads = self.n_jobs and effective_n_jobs(self.n_jobs)
        flat = {"epochs": self.epochs, "seed": self.random_state, "threads": threads}
        given = {name: value for name, value in flat.items() if value is not None}
        if twice := sorted(given.keys() & (self.settings or {})):
            raise UserError(f"settings repeats {listed(twice)}, which an argument already gives.")
        return TrainSettings.model_validate({}).changed({**(self.settings or {}), **given})
