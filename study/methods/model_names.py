"""The names of a study's four models and of the ways to train them. Nothing else takes one apart."""

from enum import StrEnum

from study.errors import choice


class Start(StrEnum):
    """Where a model's word vectors start."""

    SEEDED = "seeded"
    RANDOM = "random"


class Architecture(StrEnum):
    DBOW = "dbow"  # PV-DBOW, interleaved with skip-gram
    DM = "dm"  # PV-DM
    CBOW = "cbow"
    SKIPGRAM = "skipgram"

    @property
    def has_text_vectors(self) -> bool:
        return self in (Architecture.DBOW, Architecture.DM)

    @property
    def pools_context(self) -> bool:
        """Whether the context predicts a word as one pooled vector, or word by word."""
        return self in (Architecture.DM, Architecture.CBOW)


class ModelName(StrEnum):
    SEEDED_DBOW = "seeded-dbow"
    SEEDED_DM = "seeded-dm"
    RANDOM_DBOW = "random-dbow"
    RANDOM_DM = "random-dm"

    def __init__(self, name: str) -> None:
        start, architecture = name.split("-")
        self.start, self.architecture = Start(start), Architecture(architecture)

    @classmethod
    def parse(cls, name: str) -> "ModelName":
        """The model that a user named."""
        return choice(cls, "model", name)

    @classmethod
    def of(cls, start: Start, architecture: Architecture) -> "ModelName":
        return cls(f"{start}-{architecture}")

    @property
    def seeded(self) -> bool:
        return self.start is Start.SEEDED


# What commands that show words read unless told otherwise. A bare model name is the model's own dimensions.
SHOWN = f"{ModelName.SEEDED_DBOW}:blended"
STUDY_ARCHITECTURES = (Architecture.DBOW, Architecture.DM)


class Preset(StrEnum):
    AUTO = "auto"
    PAPER = "paper"


class EngineName(StrEnum):
    NATIVE = "native"
    GENSIM = "gensim"
