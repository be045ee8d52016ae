"""The [report] table."""

from pydantic import Field

from study.settings.section import Section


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
