"""The crowd platforms. Each is a `Platform` in a file of this package, and is listed here.

A file is loaded only when it is needed, so that the commands' help loads no table library.
"""

from __future__ import annotations

from enum import StrEnum
from pkgutil import resolve_name
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from exports.platforms.platform import Platform

# Where each is, as file:class.
_BOTH_WAYS = {
    "csv": "csv:Sheets",
    "turkle": "turkle:Turkle",
    "labelstudio": "labelstudio:LabelStudio",
    "toloka": "toloka:Toloka",
    "yahoo": "yahoo:Yahoo",
    "lancers": "forms:Lancers",
    "crowdworks": "forms:CrowdWorks",
    "prolific": "prolific:Prolific",
}
_PLATFORMS = _BOTH_WAYS | {"mturk": "turkle:MechanicalTurk", "other": "platform:Other"}

# The same names as the choices of the commands' option --platform.
ImportPlatform = StrEnum("ImportPlatform", list(_PLATFORMS))  # type: ignore[misc]
ExportPlatform = StrEnum("ExportPlatform", list(_BOTH_WAYS))  # type: ignore[misc]


def platform_named(name: str) -> Platform:
    return resolve_name(f"{__name__}.{_PLATFORMS[ImportPlatform(name)]}")()


def all_platforms() -> list[Platform]:
    return list(map(platform_named, _PLATFORMS))
