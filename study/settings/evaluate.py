"""The [evaluate] table."""

from enum import StrEnum
from typing import Annotated, Literal

from pydantic import Field

from study.methods.model_names import ModelName
from study.settings.section import Section


class Experiment(StrEnum):
    """In the order in which they run: the quickest first."""

    SIMILARITY = "similarity"
    CORRELATIONS = "correlations"
    TRADEOFF = "tradeoff"
    SENTIMENT = "sentiment"
    TUNING = "tuning"
    SUMMED = "summed"


class EvaluateSettings(Section):
    """The experiments of `legivec evaluate`. They use the [train] settings of the last training."""

    experiments: tuple[Experiment, ...] = Field(
        (Experiment.SIMILARITY, Experiment.CORRELATIONS, Experiment.TRADEOFF, Experiment.SENTIMENT),
        min_length=1,
        description='Experiments to run. "tuning" and "summed" can be added; both are slow.',
    )
    seeds: int = Field(
        3, ge=1, le=100, description="Training seeds for the sentiment scores. Each further one trains anew."
    )
    similarity_files: tuple[str, ...] = Field(
        (), description="Word similarity sets (word1, word2, score), as paths from the study's folder."
    )
    tradeoff_models: tuple[ModelName, ...] = Field(
        (ModelName.SEEDED_DBOW, ModelName.SEEDED_DM),
        min_length=1,
        description="Models to follow from epoch to epoch.",
    )
    trials: int = Field(30, ge=1, le=10_000, description="Tuning trials in all, those already run included.")
    tuned_architectures: tuple[Literal["dbow", "dm"], ...] = Field(
        ("dbow", "dm"), min_length=1, description="A trial trains the seeded and the random model of each."
    )
    dimensions: tuple[Annotated[int, Field(ge=1, le=4096)], ...] = Field(
        (100, 200, 400), min_length=1, description="Sizes of the summed CBOW vectors. Paper: 100 to 1600."
    )
    cbow_epochs: int = Field(15, ge=1, le=1000, description="Passes over the texts for the CBOW vectors.")
    hidden_layers: tuple[Annotated[int, Field(ge=0, le=20)], ...] = Field(
        (0, 1, 2, 3, 4, 5, 6), description="Depths of the networks on summed vectors and 1-of-K."
    )
    hidden_units: int = Field(500, ge=1, le=4096, description="Units in a hidden layer.")
    network_words: int = Field(
        5000, ge=1, le=1_000_000, description="Networks on 1-of-K see this many words, the most frequent."
    )
