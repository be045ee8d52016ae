"""The [train] table."""

from collections.abc import Iterator, Mapping

from pydantic import Field, ValidationError

from study.errors import UserError
from study.methods.model_names import EngineName, Preset
from study.settings.sections import Section


class TrainSettings(Section):
    """How all four models are trained. The preset fills in every setting that is left empty."""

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
    text_epochs: int = Field(
        20, ge=1, le=10_000, description="Passes over a text to infer its vector, if term_vectors is false."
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
    window: int = Field(5, ge=1, le=100, description="Most context words on either side of a word.")
    negatives: int = Field(15, ge=1, le=100, description="Negative samples for each predicted word.")
    learning_rate: float = Field(0.025, gt=0, description="Learning rate at the start.")
    final_learning_rate: float = Field(0.0001, ge=0, description="Learning rate at the end.")
    dm_mean: bool | None = Field(None, description="PV-DM averages its inputs, not sums them. Paper: false.")
    seed_outputs: bool = Field(False, description="Output vectors also start at the seeds, not at zero.")
    bias: float | None = Field(
        None,
        ge=-5,
        le=0,
        description="Added to every dot product, so that unrelated words need no offset. Paper: 0.",
    )
    share_negatives: bool | None = Field(
        None, description="Up to 16 words of a text share their negatives, which is faster. Paper: false."
    )
    sharp_seeds: bool | None = Field(
        None, description="Seeds favour a word's main links, and are longer for strong words. Paper: false."
    )
    choose_senses: bool | None = Field(
        None, description="A word used in a sense that the dictionary lacks is linked anew. Paper: false."
    )
    term_vectors: bool | None = Field(
        None, description="A text's vector is summed from its words and word pairs. Paper: false."
    )

    def changed(self, changes: Mapping[str, object]) -> "TrainSettings":
        """These settings with some values replaced, which are checked."""
        try:
            return TrainSettings.model_validate({**self.model_dump(exclude=set(RETIRED_SETTINGS)), **changes})
        except ValidationError as error:
            problem = error.errors()[0]
            raise UserError(f"The [train] setting {problem['loc'][0]}: {problem['msg']}.") from error


class RecordedSettings(TrainSettings):
    """The settings that a stored model was trained with. Those below exist only in formats 1 and 2."""

    seed_length: float = 1.0
    anchor: float | None = None
    decay: float | None = None
    non_negative: bool | None = None
    weigh_words: bool | None = None
    count_repeats: bool | None = None

    def departures(self) -> Iterator[str]:
        """Sentences for a methods text on how training left the paper's. `{bias}` is left to fill in."""
        seeded_only = self.term_vectors is None and (self.decay or self.non_negative or self.weigh_words)
        sentences = {
            "Seeds favoured each word's main links, and their length grew with the links' strength.": (
                self.sharp_seeds
            ),
            "Frequent words whose bundled links the training texts did not bear out took those of words that "
            "were used alike.": (self.choose_senses),
            "A text's vector was not inferred but summed from its words' seeds (for a random model, their "
            "trained vectors) and from vectors that words and word pairs took from their training texts.": (
                self.term_vectors
            ),
            "Random models shared these settings, and the following applied to the seeded models alone.": (
                seeded_only
            ),
            "Word and output vectors were kept non-negative.": self.non_negative,
            "A bias of {bias} was added to every dot product.": self.bias,
            "After each epoch, vectors were pulled back toward their start.": self.decay or self.anchor,
            "Words with weak dictionary links or none were subsampled further.": self.weigh_words,
            "Neighbouring words shared their negative samples.": self.share_negatives,
            "PV-DBOW inferred a text's vector from its distinct words.": self.count_repeats is False,
        }
        return (sentence for sentence, applies in sentences.items() if applies)


RETIRED_SETTINGS = sorted(RecordedSettings.model_fields.keys() - TrainSettings.model_fields.keys())
