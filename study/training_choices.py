"""The choices of `legivec train`, apart from the settings so that --help need not load pydantic."""

from enum import StrEnum


class Preset(StrEnum):
    AUTO = "auto"
    PAPER = "paper"


class EngineName(StrEnum):
    NATIVE = "native"
    GENSIM = "gensim"
