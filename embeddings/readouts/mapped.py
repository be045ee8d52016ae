"""The readout `mapped`: the text vector, centred and mapped onto a direction for each feature word."""

import numpy as np

from embeddings.engine import TokenIds
from embeddings.readouts.centred import centre_vectors
from embeddings.readouts.readout import FittedReadout


class Mapped(FittedReadout):
    name = "mapped"
    description = (
        "The text's vector in {model}, turned into feature words by a mapping fitted to the dictionary"
    )

    def weights(self, texts: TokenIds, vectors: np.ndarray) -> np.ndarray:
        return map_vectors(vectors, self.fit.centre, self.fit.mapping)


def map_vectors(vectors: np.ndarray, centre: np.ndarray, mapping: np.ndarray) -> np.ndarray:
    return (centre_vectors(vectors, centre) @ mapping).astype(np.float32)
