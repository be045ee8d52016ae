"""Training and inference for paragraph vectors (Le and Mikolov 2014) and word2vec (Mikolov et al. 2013).

    texts = TokenIds.of([[0, 1, 2], [2, 1]])
    hyper = Hyperparameters(Architecture.DBOW, dimensions=16)
    vectors = train(texts, counts, hyper)
    native.Inference(vectors, counts, hyper).infer(texts)

Importing this package loads neither Numba nor gensim.
"""

from embeddings.engine.run import DivergenceError, EpochCallback, train
from embeddings.engine.tables import Architecture, Hyperparameters, TokenIds, WordVectors, random_start

__all__ = [
    "Architecture",
    "DivergenceError",
    "EpochCallback",
    "Hyperparameters",
    "TokenIds",
    "WordVectors",
    "random_start",
    "train",
]
