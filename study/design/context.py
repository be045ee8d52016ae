"""What a designer is given, and what it gives back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from study.design.dimensions.words import Dimensions, Tokenizer
from study.design.workload import Workload
from study.errors import UserError, plural
from study.folder import Study
from study.methods.conditions import Condition, FScore
from study.methods.method import Method
from study.records import Design, Item, Layout
from study.store.ledger import Ledger
from study.tasks.relatedness import RELATEDNESS
from study.tasks.task import Subject, Task


@dataclass(frozen=True)
class Request:
    """What the user asked for; None leaves the choice to us."""

    task: Task = RELATEDNESS
    texts: int | None = None
    judges: int | None = None
    people: int | None = None
    layout: Layout = Layout.LIST
    conditions: Sequence[str] = ()
    supplied: Sequence[Method] = ()  # the methods that the user brought with this request
    topics: Sequence[Dimensions] = ()  # likewise, those that came as their dimensions' words
    same_texts: bool = False  # as in the latest round of the task
    model_texts: int | None = None  # in the whole round, of which people judge only `texts`

    def __post_init__(self) -> None:
        if self.model_texts and self.task.subject is not Subject.WORD_LISTS:
            raise UserError(f"--model-texts is for word lists. Leave it out for --task {self.task}.")

    def require_texts(self, found: int, which: str, advice: str = "") -> None:
        if not found:
            raise UserError(f"The study has no text {which}, so there is nothing to judge.{advice}")
        if found < (self.texts or 1):
            raise UserError(
                f"Only {plural(found, 'text')} {which} can be sampled. Pass --texts {found} or fewer.{advice}"
            )

    def design(self, load: Workload, conditions: Sequence[Condition] = ()) -> Design:
        return Design(
            self.task,
            self.layout,
            load.judges,
            load.screens_per_worker,
            0,  # checks are added once the round is drafted
            load.repeat_texts,
            tuple(conditions),
        )


@dataclass(frozen=True)
class Advice:
    """The size that `legivec power` advises, and the least that its statistics need."""

    texts: int
    load: Workload
    least_judges: int
    least_workers: int


@dataclass(frozen=True)
class DesignContext:
    """A request, with what a design needs from the stages that `study` may not import."""

    study: Study
    request: Request
    open_method: Callable[[str], Method]
    advise: Callable[[int], Advice]  # for that many conditions
    f_score: Callable[[Method, pd.DataFrame], FScore | None]  # on the corpus
    tokenizer: Callable[[], Tokenizer]
    require_finished_training: Callable[[], None]
    definitions: Mapping[str, str] = field(default_factory=dict)  # of feature words, for judges to read

    @cached_property
    def ledger(self) -> Ledger:
        return self.study.ledger()


@dataclass(frozen=True)
class Draft:
    """A round, ready to be frozen."""

    design: Design
    workload: Workload
    items: Sequence[Item]
    notes: Sequence[str] = ()
