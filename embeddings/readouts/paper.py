"""The readout `paper`: the text vector's raw dimensions, as in Keshi et al. (2018)."""

import numpy as np

from embeddings.engine import TokenIds
from embeddings.readouts.readout import Readout


class Paper(Readout):
    name = "paper"
    description = "The largest of the text's own dimensions in {model}, raw, as published"

    def weights(self, texts: TokenIds, vectors: np.ndarray) -> np.ndarray:
        return np.array(vectors, np.float32)
