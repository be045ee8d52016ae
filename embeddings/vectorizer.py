"""legivec's models as a scikit-learn transformer."""

from collections.abc import Iterable, Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import ValidationError
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from embeddings.arguments import validate_texts
from embeddings.dictionary.dictionary import bundled_dictionary
from embeddings.dictionary.of_study import read_dictionary
from embeddings.engine.runs import usable_threads
from embeddings.models.files import load_model
from embeddings.models.model import Model
from embeddings.models.training_set import TrainingSet
from embeddings.readouts.reader import Reader, reader_name
from embeddings.training import with_readouts
from study.errors import UserError
from study.folder import Study
from study.methods.model_names import ModelName
from study.settings.text import TextSettings
from study.settings.train import TrainSettings
from study.text.language import Language


class FeatureWordVectorizer(TransformerMixin, BaseEstimator):
    """A scikit-learn transformer from texts to vectors whose dimensions are feature words.

    After `fit`, `model_` is the model. A text with no known word gets a vector of zeros.

    Args:
        language: The code of the texts' language, such as "en" or "ja".
        model: "seeded-dbow", "seeded-dm", "random-dbow" or "random-dm".
        readout: As for `open_reader`, whose weights it gives. "paper" gives the raw paragraph vectors.
        study: A trained study's folder. `fit` then loads its model, and learns nothing from the texts.
        dictionary: A dictionary file, in place of the bundled one.
        settings: Values of study.toml's [train] table, such as {"epochs": 5, "seed": 2, "threads": 1}.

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
        language: str = "en",
        *,
        model: str = "seeded-dbow",
        readout: str | None = None,
        study: str | PathLike[str] | None = None,
        dictionary: str | PathLike[str] | None = None,
        settings: Mapping[str, Any] | None = None,
    ) -> None:
        self.language = language
        self.model = model
        self.readout = readout
        self.study = study
        self.dictionary = dictionary
        self.settings = settings

    @classmethod
    def from_study(
        cls, study: Study | str | PathLike[str], model: str = "seeded-dbow", readout: str | None = None
    ) -> Self:
        """A vectorizer that is ready to transform, with a study's trained model.

        Args:
            study: The study, or its folder.
            model: As for the constructor.
            readout: As for the constructor.

        Example:
            >>> legivec.FeatureWordVectorizer.from_study("my-study").transform(["Great pizza"]).shape
            (1, 264)
        """
        folder = study.path if isinstance(study, Study) else study
        return cls(str(Study(folder).language), model=model, readout=readout, study=folder).fit([])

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
        name = reader_name(self.model, self.readout)
        model = self._trained(texts) if self.study is None else load_model(Study.of(self.study), name.base)
        self.reader_ = Reader(model, name.variant, usable_threads(self._settings().threads))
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

    def _trained(self, texts: Iterable[str]) -> Model:
        name = ModelName.parse(reader_name(self.model, self.readout).base)
        settings, language = self._settings(), Language(self.language)
        own = self.dictionary
        dictionary = bundled_dictionary(language) if own is None else read_dictionary(Path(own), language)
        training = TrainingSet.from_texts(
            validate_texts(texts), dictionary, TextSettings.model_validate({}), settings
        )
        # Threads race, so they are used only when asked for: fitting twice then gives the same model.
        return with_readouts(training, training.fit_named(name, threads=settings.threads or 1))

    def _settings(self) -> TrainSettings:
        try:
            return TrainSettings(**(self.settings or {}))
        except ValidationError as error:
            problems = "; ".join(f"{problem['loc'][0]}: {problem['msg']}" for problem in error.errors())
            raise UserError(f"settings: {problems}. They are those of [train] in study.toml.") from error
