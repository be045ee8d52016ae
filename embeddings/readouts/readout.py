"""What every readout does."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from embeddings.engine import TokenIds
from embeddings.models.model import Model
from embeddings.models.readout_fit import ReadoutFit
from study.errors import UserError


class Readout(ABC):
    """One way from a model's vectors to a weight for each feature word."""

    name: ClassVar[str]
    description: ClassVar[str]  # for the report, which fills in {model} and translates it
    reads_words: ClassVar[bool] = False  # besides the text's vector
    extra_words: Sequence[str] = ()  # that it reads although the model lacks them, in rows after the model's

    def __init__(self, model: Model) -> None:
        self.model = model

    @abstractmethod
    def weights(self, texts: TokenIds, vectors: np.ndarray) -> np.ndarray:
        """Float32 (texts, feature words). A row depends on its text alone; zeros if no word is known."""

    def word_weights(self, words: TokenIds) -> np.ndarray:
        """How strongly each of these one-word texts drives each feature word."""
        return self.weights(words, self.model.infer(words))


class FittedReadout(Readout):
    """A readout that needs what was fitted to the dictionary at the end of training."""

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        if model.readout_fit is None:
            raise UserError(
                f"{model.name} was not fitted for the readout {self.name}. Run `legivec train` again."
            )
        self.fit: ReadoutFit = model.readout_fit
