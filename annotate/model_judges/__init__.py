"""What a model judge provides. Each kind is a file that defines `JUDGE`, and is listed here.

A file is loaded only when it is needed, since each brings a heavy library.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from study.folder import Study
    from study.io.terminal import Progress
    from study.records import Design


class Screen(NamedTuple):
    """All that a judge sees of an item."""

    text: str
    words: tuple[str, ...]


class Answer(NamedTuple):
    key: str  # of the screen or question
    # For a screen, "1" or "0" for each word. Empty if the model gave no answer, None if it could not.
    value: str | None
    problem: str = ""  # why there is no answer


@dataclass(frozen=True)
class JudgeOptions:
    model: str
    url: str = ""
    temperature: float = 0.0
    max_tokens: int = 1024
    parallel: int = 24
    timeout: float = 60.0

    @property
    def public_model_name(self) -> str:
        """It is published with the judgments, and a folder's path may name its user."""
        path = Path(self.model)
        return path.resolve().name if path.is_absolute() or path.is_dir() else self.model


class Judge(ABC):
    # Both are stored with the answers. All of a judge's answers in a round must share them.
    prompt: str = ""
    settings: Mapping[str, object]

    @abstractmethod
    def __init__(self, study: Study, design: Design, options: JudgeOptions) -> None:
        """Raises UserError if it cannot do this round with these options."""

    @abstractmethod
    def answer(self, screens: Mapping[str, Screen], progress: Progress) -> Generator[Sequence[Answer]]:
        """Answers in any order, as they come. Each lot is stored before the next is asked for."""

    def describe_cost(self, screens: Mapping[str, Screen]) -> str:
        """What the user should know before these screens are answered."""
        return ""

    def describe_caveat(self) -> str:
        """What the user should know after they were."""
        return ""

    def observations(self) -> Mapping[str, object]:
        """What turned out while answering and belongs in the record, such as the model's exact version."""
        return {}


class JudgeKind(StrEnum):
    """A member's name, in lower case, is its file's."""

    LANGUAGE_MODEL = "language-model"
    ENCODER = "encoder"


def judge_class(kind: JudgeKind) -> type[Judge]:
    return import_module(f"{__name__}.{kind.name.lower()}").JUDGE
