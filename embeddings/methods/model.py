"""A trained model with a readout: `seeded-dbow`, `seeded-dbow:mapped`."""

from collections.abc import Sequence
from typing import Self

import numpy as np
import pandas as pd

from embeddings.models.files import load_model
from embeddings.readouts.reader import Reader
from study.corpus.storage import count_texts
from study.errors import UserError
from study.folder import Study
from study.methods.conditions import MODEL, Condition, ConditionName
from study.methods.method import Method, digest
from study.methods.model_names import ModelName


class ModelMethod(Method):
    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self.feature_words = reader.feature_words
        model = reader.model
        self.condition = Condition(
            reader.name,
            str(model.name),
            reader.readout,
            digest([model.fingerprint, reader.readout, model.tokenizer.fingerprint]),
            kind=MODEL,
            description=reader.description,
            origin=model.dictionary.name,
            preset=str(model.settings.preset),
        )

    @classmethod
    def names(cls, study: Study) -> Sequence[str]:
        return [str(name) for name in ModelName]

    @classmethod
    def open(cls, study: Study, name: ConditionName) -> Self | None:
        if name.base not in cls.names(study):
            return None
        model = load_model(study, name.base)
        if len(model.text_vectors) != count_texts(study.corpus_path):
            raise UserError("The corpus has changed since training. Run `legivec train` again.")
        return cls(Reader(model, name.variant))

    def weights(self, texts: Sequence[str]) -> np.ndarray:
        return self.reader.weights(texts)

    def corpus_weights(self, rows: pd.DataFrame) -> np.ndarray:
        return self.reader.weights(rows["text"].tolist(), self.reader.model.text_vectors[rows.index])

    def word_vectors(self) -> tuple[Sequence[str], np.ndarray]:
        model = self.reader.model
        trained = np.count_nonzero(model.counts)
        return model.vocabulary[:trained], model.word_vectors[:trained]
