"""Everything that decides what one run learns: its settings, the tokens that it keeps and its negatives."""

from dataclasses import dataclass
from operator import index

import numpy as np

from study.methods.model_names import Architecture


@dataclass(frozen=True)
class Hyperparameters:
    """The defaults are the paper's small benchmark."""

    architecture: Architecture
    dimensions: int
    epochs: int = 20
    window: int = 5
    negatives: int = 15
    subsampling: float = 1e-5  # 0 keeps every token
    learning_rate: float = 0.025
    final_learning_rate: float = 0.0001
    mean: bool = False  # pool the context by its mean, not its sum
    text_epochs: int = 20  # passes over a text when its vector is inferred
    seed: int = 1
    bias: float = 0.0  # added to every dot product
    share_negatives: bool = False  # one set of negatives serves a run of words, not a single word

    def __post_init__(self) -> None:
        object.__setattr__(self, "architecture", Architecture(self.architecture))
        for name in ("dimensions", "window", "negatives", "text_epochs"):
            if not 1 <= index(getattr(self, name)) <= 10_000:
                raise ValueError(f"{name} must be from 1 to 10,000, not {getattr(self, name)}.")

    def rate_at(self, done: float) -> float:
        """The learning rate once a share of the run is done."""
        return self.learning_rate + done * (self.final_learning_rate - self.learning_rate)


_GOLDEN = (5**0.5 - 1) / 2


def keep_probabilities(
    counts: np.ndarray, subsampling: float, weights: np.ndarray | None = None
) -> np.ndarray:
    """word2vec's min(1, √(t/f) + t/f) for a word of relative frequency f, with threshold t.

    `weights`, from above 0 to 1, thin each word out further.
    """
    ratio = subsampling * counts.sum() / np.maximum(counts, 1e-9)
    keep = np.minimum(1, np.sqrt(ratio) + ratio) if subsampling else np.ones(len(counts))
    return (keep if weights is None else keep * weights).astype(np.float32)


def noise_table(counts: np.ndarray, negatives: int) -> np.ndarray:
    """Sets of negatives, one a row, distributed as count^0.75. The number of rows is a power of two.

    A row is a systematic sample, with one word from each of `negatives` equal slices of the distribution,
    and successive rows step through the slices by the golden ratio. Reading rows in order therefore needs
    no random number, is known in advance for prefetching, and is less noisy than independent draws.
    """
    rows = max(1 << 12, 1 << int(np.count_nonzero(counts)).bit_length())
    # √ is rounded exactly on every platform, which a power is not.
    mass = np.cumsum(np.sqrt(counts * np.sqrt(counts)))
    slots = np.rint(mass / mass[-1] * rows * negatives).astype(np.int64)
    in_order = np.repeat(np.arange(len(counts), dtype=np.int32), np.diff(slots, prepend=0))
    steps = np.arange(rows) * (int(rows * _GOLDEN) | 1) % rows
    return np.ascontiguousarray(in_order.reshape(negatives, rows).T[steps])
