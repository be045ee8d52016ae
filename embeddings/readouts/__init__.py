"""From a model's vectors to feature words: what every readout does, and the two that need no dictionary."""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np

from embeddings.dictionary.seeds import unit_rows
from embeddings.engine import TokenIds
from embeddings.models.model import Model
from study.methods.model_names import Preset


class Readout(ABC):
    """One way from a model's vectors to a weight for each feature word. `reader.READOUTS` lists them."""

    name: ClassVar[str]
    description: ClassVar[str]  # for the report, which fills in {model} and translates it
    reads_words: ClassVar[bool] = False  # besides the text's vector

    def __init__(self, model: Model) -> None:
        self.model = model

    def row(self, token: str) -> int:
        """The model's row of a token, or -1. Any word that only the readout reads comes after the model's."""
        return self.model.row(token)

    @abstractmethod
    def weights(self, texts: TokenIds, vectors: np.ndarray) -> np.ndarray:
        """Float32 (texts, feature words). A row depends on its text alone; zeros if no word is known."""

    def word_weights(self, words: TokenIds) -> np.ndarray:
        """How strongly each of these one-word texts drives each feature word."""
        return self.weights(words, self.model.infer(words))


class Paper(Readout):
    """The text vector's raw dimensions, as in Keshi et al. (2018)."""

    name = "paper"
    description = "The largest of the text's own dimensions in {model}, raw, as published"

    def weights(self, texts: TokenIds, vectors: np.ndarray) -> np.ndarray:
        return np.array(vectors, np.float32)


class Centred(Readout):
    """The same, less the training texts' mean, and of length 1 so that long and short texts compare."""

    name = "centred"
    description = "The largest of the text's own dimensions in {model}, less their training mean"

    def weights(self, texts: TokenIds, vectors: np.ndarray) -> np.ndarray:
        return centre_vectors(self.model, vectors)


def own_readout(model: Model) -> type[Readout]:
    """The one place that says what a bare model name means."""
    return Paper if model.settings.preset is Preset.PAPER else Centred


def centre_vectors(model: Model, vectors: np.ndarray) -> np.ndarray:
    return unit_rows(vectors - model.centre) * vectors.any(axis=1, keepdims=True)
