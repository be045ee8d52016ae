"""What a designer is given, and what it gives back."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import TYPE_CHECKING

import pandas as pd

from study.design.wordlists import check_condition_names
from study.design.workload import RoundShape, Workload, shared_workload, workload
from study.errors import UserError, listed, plural
from study.folder import Study
from study.methods.conditions import Condition, ConditionName, FScore, Pair, default_contrasts
from study.methods.method import Method
from study.records import Design, Item, Layout
from study.settings.sections import DesignSettings
from study.tasks import TASKS
from study.tasks.relatedness import RELATEDNESS
from study.tasks.task import Task
from study.wording import own_messages

if TYPE_CHECKING:
    from study.design.dimensions.words import Dimensions, Tokenizer


@dataclass(frozen=True)
class RoundRequest:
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
    compare: Sequence[Sequence[str]] = ()  # groups of conditions, every pair within which is a planned test
    pilot: bool = False

    def __post_init__(self) -> None:
        given = {
            "layout": self.layout is not Layout.LIST,
            "model_texts": self.model_texts,
            "same_texts": self.same_texts,
            "topics": self.topics,
        }
        for option in filter(given.get, sorted(given.keys() - self.task.options)):
            takers = " or ".join(name for name, task in TASKS.items() if option in task.options)
            flag = f"--{option.replace('_', '-')}"
            raise UserError(f"{flag} is for --task {takers}. Leave out {flag} for --task {self.task}.")

    def advice(self, option: str, sentence: str) -> str:
        """The sentence, unless the task would refuse the option that it advises."""
        return f" {sentence}" if option in self.task.options else ""

    @property
    def brought(self) -> list[str]:
        """The names of the user's own methods."""
        return [table.condition.name for table in self.topics] + [one.condition.name for one in self.supplied]

    def condition_names(self, defaults: Sequence[str]) -> list[str]:
        """What the user brought is in the round, unless --conditions chooses among it."""
        asked = list(dict.fromkeys(self.conditions or defaults))
        names = asked if set(asked) & set(self.brought) else [*self.brought, *asked]
        check_condition_names(names)
        return names

    def method_names(self, defaults: Sequence[str]) -> list[str]:
        """For a task without controls."""
        check_condition_names(self.brought)
        names = self.condition_names(self.brought or defaults)
        if controls := [n for n in names if n not in self.brought and ConditionName.parse(n).is_control]:
            raise UserError(
                f"--task {self.task} needs no control, since the report tests each method against chance. "
                f"Leave {listed(controls)} out of --conditions."
            )
        return names

    def require_texts(self, found: int, which: str, advice: str = "") -> None:
        if not found:
            raise UserError(f"The study has no text {which}, so there is nothing to judge.{advice}")
        if found < (self.texts or 1):
            raise UserError(
                f"Only {plural(found, 'text')} {which} can be sampled. Pass --texts {found} or fewer.{advice}"
            )

    def require_dimensions(self, most: int) -> None:
        if most < (self.texts or 1):
            raise UserError(
                f"No method has over {plural(most, 'usable dimension')}. Pass --dimensions {most}."
            )

    def contrasts(self, conditions: Sequence[Condition]) -> tuple[Pair, ...]:
        """The tests that a round with these conditions plans."""
        names = [condition.name for condition in conditions]
        for group in self.compare:
            if len(set(group)) < 2 or not set(group) <= set(names):
                raise UserError(
                    f"--compare takes two or more of the round's conditions ({listed(names, 20) or 'none'}), "
                    f"as in A,B, and not {','.join(group)}."
                )
        named = [pair for pair in combinations(names, 2) if any(set(pair) <= set(g) for g in self.compare)]
        return tuple(named) or default_contrasts(conditions)

    def shape(self, conditions: Sequence[Condition], settings: DesignSettings) -> RoundShape:
        shape = RoundShape.of(conditions, self.contrasts(conditions))
        return replace(shape, layout=self.layout, control_share=settings.control_share)


@dataclass(frozen=True)
class DesignContext:
    """A request, with what a design needs from the stages that `study` may not import."""

    study: Study
    request: RoundRequest
    open_method: Callable[[str], Method]
    advise: Callable[[RoundShape], tuple[int, Workload]]  # the texts and people that `power` advises
    f_score: Callable[[Method, pd.DataFrame], FScore | None]  # on the corpus
    tokenizer: Callable[[], Tokenizer]
    require_finished_training: Callable[[], None]
    definitions: Mapping[str, str]  # of feature words, for judges to read

    def shared_workload(self, items: int, judges: int) -> Workload:
        """For items of one text each. Without --people, enough workers to speak of others share them."""
        size = items, 1, judges, self.study.settings.design.screens_per_worker
        return workload(*size, self.request.people) if self.request.people else shared_workload(*size)

    def method(self, name: str) -> Method:
        """The one that the user brought under this name, or else the study's."""
        supplied = {method.condition.name: method for method in self.request.supplied}
        return supplied.get(name) or self.open_method(name)

    def design(self, load: Workload, conditions: Sequence[Condition] = ()) -> Design:
        """It records the settings that shaped its items. Each condition records what shaped its lists."""
        request, settings = self.request, self.study.settings.design
        shared = {"language": str(self.study.language), "own_wording": bool(own_messages(self.study))}
        return Design(
            request.task,
            request.layout,
            load.judges,
            load.screens_per_worker,
            settings.checks_per_worker,
            load.repeat_texts,
            tuple(conditions),
            pilot=request.pilot,
            contrasts=request.contrasts(conditions),
            settings=settings.model_dump() | shared,
        )


@dataclass(frozen=True)
class Draft:
    """A round, ready to be frozen."""

    design: Design
    workload: Workload
    items: Sequence[Item]
    notes: Sequence[str] = ()
