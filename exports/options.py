"""What a user can choose when exporting and importing."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from study.records import Source


class UploadEncoding(StrEnum):
    UTF8 = "utf-8"
    CP932 = "cp932"


class Blank(StrEnum):
    """What an empty answer means."""

    NONE = "none"
    SKIPPED = "skipped"


@dataclass(frozen=True)
class ExportOptions:
    template: Path | None = None
    encoding: UploadEncoding = UploadEncoding.UTF8
    bonus: float | None = None
    pay_per_screen: float | None = None
    cancel_bonus: int | None = None
    paid: tuple[Path, ...] = ()


@dataclass(frozen=True)
class ImportOptions:
    platform: str | None = None
    item_column: str | None = None
    worker_column: str | None = None
    answer_column: str | None = None
    status_column: str | None = None
    seconds_column: str | None = None
    worker: str | None = None
    anonymous: bool = False
    server: str | None = None
    blank: Blank | None = None
    skip_unclear: bool = False
    corrected: bool = False
    encoding: str | None = None
    source: Source | None = None
    tick: tuple[str, ...] = ()
    another_person: bool = False
