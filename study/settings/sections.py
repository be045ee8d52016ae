"""The tables of study.toml, apart from [train]."""

from enum import StrEnum
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from study.methods.model_names import ModelName

DEFAULT_ENCODER = "sentence-transformers/paraphrase-multilingual-mpnet-base-v2"


class Section(BaseModel):
    """A field's description becomes its comment in study.toml. A misspelt key is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class TextSettings(Section):
    """How texts become tokens. Changes apply to the next `legivec train`."""

    mecab_dictionary: str = Field(
        default="", description="Folder of another UTF-8 MeCab dictionary, such as NEologd. Empty: ipadic."
    )
    pretokenised: bool = Field(
        default=False,
        description="The texts are already split by spaces. Each piece is then one token, in lower case.",
    )


class EncoderSettings(Section):
    """The sentence encoder behind the condition `encoder`, `init --concepts` and `suggest`."""

    model: str = Field(
        default=DEFAULT_ENCODER,
        min_length=1,
        description="Any sentence-transformers model, by its folder or its name on the hub, which may end "
        "in @REVISION. The default is a download of 1.1 GB. "
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2 is quicker and less accurate.",
    )
    exact: bool = Field(
        default=False, description="Run the model as it comes, not in 8-bit integers. A GPU always does."
    )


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


class DesignSettings(Section):
    """What `legivec design` freezes. Changes apply to the next design."""

    words: int = Field(default=10, ge=1, le=50, description="Words in each list made from a model.")
    screens_per_worker: int = Field(
        default=60, ge=1, description="Most items for one worker, checks aside, unless --people needs more."
    )
    checks_per_worker: int = Field(
        default=2, ge=0, le=20, description="Attention checks that each worker meets."
    )
    practice_items: int = Field(
        default=2, ge=0, le=10, description="Practice items, with feedback, before the task."
    )
    control_share: float = Field(
        default=0.25,
        gt=0,
        le=1,
        description="Least share of the texts on which each control is judged. More sharpens the lifts.",
    )
    mask: bool = Field(default=True, description="Hide handles, URLs and e-mail addresses from judges.")
    seed: int = Field(default=1, ge=0, description="Seed for sampling texts and control words.")


class Entry(StrEnum):
    OPEN = "open"
    PROLIFIC = "prolific"
    LINKS = "links"


class ServeSettings(Section):
    """The judge app. Changes apply at once, also while `legivec serve` runs."""

    title: str = Field("", description="Heading of the first page. Empty: a built-in one.")
    consent: str = Field(
        "",
        description="What workers agree to, as plain text; a blank line starts a paragraph. Empty: built in.",
    )
    instructions: str = Field("", description="Above the worked example, in every task. Empty: built in.")
    thanks: str = Field("", description="Message above the completion code. Empty: built in.")
    contact: str = Field("", description="Whom workers can write to. Shown on the first and last page.")
    entry: Entry = Field(
        Entry.OPEN,
        description='Who may start: "open" (anyone with the link), "prolific" (only with Prolific\'s URL '
        'parameters) or "links" (nobody else). Links made by `legivec links` always work.',
    )
    public_url: str = Field(
        "",
        pattern=r"^(https?://[^\s?#/][^\s?#]*)?$",
        description="The address of a reverse proxy that workers use, such as https://example.org/study/.",
    )
    prolific_code: str = Field(
        "",
        pattern=r"^[A-Za-z0-9_-]{0,64}$",
        description="The completion code of your Prolific study. Empty: a random one, on the dashboard. "
        "A worker keeps the code that was set when they started.",
    )
    lease_minutes: float = Field(
        15, gt=0, description="A worker who is silent for this long gives up their items to others."
    )
    signups_per_minute: int = Field(600, ge=1, description="Most workers who may start within one minute.")

    @property
    def lease_seconds(self) -> float:
        return self.lease_minutes * 60


class ReportSettings(Section):
    """Exclusions and the report. Rejected and surplus answers never count; flagged workers do, by default."""

    failed_checks: float = Field(
        default=0.5,
        gt=0,
        le=1,
        description="Flag a worker who fails at least this share of their attention checks.",
    )
    min_seconds: float = Field(
        default=2.0,
        ge=0,
        description="Flag a worker whose median time on an item is under this many seconds.",
    )
    exclude_failed_checks: bool = Field(
        default=False, description="Leave out workers flagged for failed checks."
    )
    exclude_too_fast: bool = Field(default=False, description="Leave out workers flagged as too fast.")
    exclude_workers: list[str] = Field(
        default=[], description="Workers to leave out, named as in the worker column of `legivec judgments`."
    )
    pilot_rounds: list[int] = Field(
        default=[], description="Rounds to leave out of the main result, as if designed with --pilot."
    )
    names: dict[str, str] = Field(
        default={},
        description='Display names of conditions and models, such as {"seeded-dbow" = "Ours"}. CSV and JSON '
        "files keep the names of the design.",
    )
    pay: str = Field(
        default="", description='What workers were paid, for the methods text, such as "£1.50 a sitting".'
    )
    resamples: int = Field(default=2000, ge=200, le=100_000, description="Resamples in each bootstrap.")
    seed: int = Field(default=1, ge=0, description="Seed for the bootstraps.")
