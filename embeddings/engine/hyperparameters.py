"""Everything that decides what one training run learns."""

from dataclasses import dataclass
from operator import index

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
    anchor: float = 0.0  # share of the way back to its start that a seeded word is moved after each epoch
    seed: int = 1
    bias: float = 0.0  # added to every dot product
    non_negative: bool = False
    decay: float = 0.0  # like anchor, but for every word, and falling with the learning rate
    count_repeats: bool = True  # otherwise PV-DBOW infers a text's vector from its distinct words
    share_negatives: bool = False  # one set of negatives serves a run of words, not a single word

    def __post_init__(self) -> None:
        object.__setattr__(self, "architecture", Architecture(self.architecture))
        for name in ("dimensions", "window", "negatives", "text_epochs"):
            if not 1 <= index(getattr(self, name)) <= 10_000:
                raise ValueError(f"{name} must be from 1 to 10,000, not {getattr(self, name)}.")

    def rate_at(self, done: float) -> float:
        """The learning rate once a share of the run is done."""
        return self.learning_rate + done * (self.final_learning_rate - self.learning_rate)
