"""The [serve] table."""

from enum import StrEnum

from pydantic import Field

from study.settings.section import Section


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
    instructions: str = Field("", description="Instructions above the worked example. Empty: built in.")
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
