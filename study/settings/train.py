"""The [train] table."""

from typing import Any, Self

from pydantic import Field

from study.methods.model_names import EngineName, Preset
from study.settings.section import Section

# These keep seeded dimensions on their feature words, and cost a random model about 3 points of F-score.
# Shared negatives belong with them, since they diverge without the bias.
PLAIN_TRAINING: dict[str, Any] = {
    "anchor": 0.0,
    "decay": 0.0,
    "bias": 0.0,
    "non_negative": False,
    "weigh_words": False,
    "count_repeats": True,
    "share_negatives": False,
}


class TrainSettings(Section):
    """How the models are trained. The preset fills in every setting that is left empty. Random models
    share all of them but anchor, decay, bias, non_negative, weigh_words, count_repeats and share_negatives,
    where they always have the paper's value."""

    preset: Preset = Field(
        Preset.AUTO,
        description='"auto" fits the settings to the size of the corpus; "paper" has the paper\'s.',
    )
    engine: EngineName = Field(EngineName.NATIVE, description='"native", or "gensim" as a slower reference.')
    threads: int | None = Field(
        None, ge=1, le=1024, description="Cores to use; all if empty. With 1, training repeats bit for bit."
    )
    seed: int = Field(1, ge=0, lt=2**32, description="Seed of the random numbers.")
    epochs: int | None = Field(
        None, ge=0, le=10_000, description="Passes over all training texts. Paper: 20."
    )
    text_epochs: int | None = Field(
        None, ge=1, le=10_000, description="Passes over a text to find its vector, with word vectors frozen."
    )
    min_count: int | None = Field(
        None, ge=1, description="Words that occur less often are ignored, unless they have a seed. Paper: 5."
    )
    subsampling: float | None = Field(
        None,
        ge=0,
        lt=1,
        description="Words above this share of all tokens are thinned out; 0 keeps all. Paper: 1e-5.",
    )
    window: int | None = Field(
        None, ge=1, le=100, description="Most context words on either side of a word. Paper: 5."
    )
    negatives: int = Field(15, ge=1, le=100, description="Negative samples for each predicted word.")
    learning_rate: float | None = Field(None, gt=0, description="Learning rate at the start. Paper: 0.025.")
    final_learning_rate: float = Field(0.0001, ge=0, description="Learning rate at the end.")
    dm_mean: bool | None = Field(None, description="PV-DM averages its inputs, not sums them. Paper: false.")
    seed_outputs: bool | None = Field(
        None, description="Output vectors also start at the seeds, not at zero. Paper: false."
    )
    seed_length: float = Field(1.0, gt=0, le=10, description="Length of a typical seed vector at the start.")
    anchor: float | None = Field(
        None,
        ge=0,
        le=1,
        description="Share of the way back to its seed that a word is moved after each epoch. Paper: 0.",
    )
    decay: float | None = Field(
        None,
        ge=0,
        le=1,
        description="Like anchor, but for every word, and falling with the learning rate. Paper: 0.",
    )
    bias: float | None = Field(
        None,
        ge=-5,
        le=0,
        description="Added to every dot product, so that unrelated words need no offset. Paper: 0.",
    )
    non_negative: bool | None = Field(
        None, description="Word and output vectors never go below zero. Paper: false."
    )
    sharp_seeds: bool | None = Field(
        None, description="Seeds favour a word's main links, and are longer for strong words. Paper: false."
    )
    weigh_words: bool | None = Field(
        None, description="Words with weak links or none are thinned out further. Paper: false."
    )
    count_repeats: bool | None = Field(
        None, description="A word that a text repeats counts each time in its PV-DBOW vector. Paper: true."
    )
    share_negatives: bool | None = Field(
        None, description="Up to 16 words of a text share their negatives, which is faster. Paper: false."
    )

    @property
    def is_plain(self) -> bool:
        """Whether seeded models are trained just like random ones."""
        return all(getattr(self, name) in (None, value) for name, value in PLAIN_TRAINING.items())

    def for_model(self, seeded: bool) -> Self:
        return self if seeded else self.model_copy(update=PLAIN_TRAINING)
