"""The readout `centred`: the text vector's own dimensions, less the training texts' mean.

It never consults the dictionary. Rows are scaled to length 1, which leaves a text's list as it is and lets
texts of different lengths be compared.
"""

import numpy as np

from embeddings.dictionary.seeds import unit_rows
from embeddings.engine import TokenIds
from embeddings.models.model import Model
from embeddings.readouts.readout import Readout
from study.errors import UserError


class Centred(Readout):
    name = "centred"
    description = "The largest of the text's own dimensions in {model}, less their training mean"

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        if model.readout_fit:
            self._centre = model.readout_fit.centre
        elif len(model.text_vectors):  # a random model of format 1
            self._centre = mean_vector(model.text_vectors[model.trained_on])
        else:
            raise UserError(f"{model.name} has no training texts' vectors to take the mean of.")

    def weights(self, texts: TokenIds, vectors: np.ndarray) -> np.ndarray:
        return centre_vectors(vectors, self._centre).astype(np.float32)


def mean_vector(vectors: np.ndarray) -> np.ndarray:
    """Of the texts with a known word. A lone text keeps half of its vector, and so its feature words."""
    known = np.count_nonzero(vectors.any(axis=1))
    return (vectors.sum(axis=0, dtype=np.float64) / max(known, 2)).astype(np.float32)


def centre_vectors(vectors: np.ndarray, centre: np.ndarray) -> np.ndarray:
    # In double precision, so that the way BLAS splits a batch cannot change a rounded weight.
    return unit_rows(vectors.astype(np.float64) - centre) * vectors.any(axis=1, keepdims=True)
