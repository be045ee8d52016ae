"""The languages that a study can be in."""

from enum import StrEnum


class Language(StrEnum):
    EN = "en"
    JA = "ja"
