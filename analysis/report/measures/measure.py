"""What the report needs to know about a task."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import ClassVar

from analysis.report.document import Block
from analysis.report.judged import Judged
from analysis.report.wording import Wording
from study.methods.conditions import Condition
from study.tasks.task import Task


class Measure(ABC):
    """The words for one task's rate. Rates, tests, workers and sources are the same for every task."""

    task: ClassVar[Task]

    @abstractmethod
    def name(self, top: int, _: Wording) -> str:
        """The rate down to rank `top`, as a heading: Top-5."""

    @abstractmethod
    def unit(self, _: Wording) -> str:
        """What the column `text_id` stands for: text."""

    @abstractmethod
    def units(self, count: int, _: Wording) -> str:
        """A number of those: 30 texts."""

    @abstractmethod
    def statement(self, judged: Judged, condition: str, rate: str, _: Wording) -> str:
        """A clause, without its full stop, that says that a condition's primary rate is `rate` per cent."""

    @abstractmethod
    def describe(self, condition: Condition, judged: Judged, _: Wording) -> str:
        """Where a condition's words came from, as a phrase without a full stop."""

    def without_lookup(self, _: Wording) -> str:
        """What to say of seeded models that were judged without look-up beside them."""
        return ""

    def what_agrees(self, count: int, _: Wording) -> str:
        """The note under a table of agreement on so many rows of the judgment table."""
        return _("Over all pairs of answers to the same {words:,} words.", words=count)

    @abstractmethod
    def rates(self, judged: Judged, _: Wording) -> Iterable[Block]:
        """The figure and the table of the rates."""

    def details(self, judged: Judged, _: Wording) -> Iterable[Block]:
        """Where the rates come from."""
        return ()

    @abstractmethod
    def methods(self, judged: Judged, _: Wording) -> Iterable[str]:
        """Sentences on what a screen showed, and on how the rate is defined."""
