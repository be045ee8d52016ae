"""How much there is to judge in a round, how many people that takes, and for how long."""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from study.errors import UserError
from study.methods.conditions import Condition, Pair
from study.records import Layout

MAX_ITEMS = 1_000_000
MIN_WORKERS = 10
"""With fewer, clustering on workers has almost no power, so they are taken as fixed."""
MIN_JUDGES = 2
"""Per item, unless the user asks for fewer. One would be cheaper, but agreement could not be reported."""
MIN_CONTROL_TEXTS = 15
MIN_ASSISTED_TEXTS = 20
"""Judged by both people and a model. On fewer, the model-assisted estimate would mostly fit noise."""

# Planning figures, not measurements: a pilot's own times are better.
SECONDS_TO_READ = 4.0
SECONDS_PER_WORD = 0.8
SECONDS_TO_START = 60.0
_BYTES_READ_AS_ONE_WORD = 24  # about four English words, or eight Japanese characters


def screen_seconds(words: float) -> float:
    return SECONDS_TO_READ + SECONDS_PER_WORD * words


def reading_load(labels: Iterable[str]) -> float:
    """A screen's labels, counted in words for `screen_seconds`: a phrase or a sentence counts as several."""
    return sum(max(1, len(label.encode()) / _BYTES_READ_AS_ONE_WORD) for label in labels)


@dataclass(frozen=True)
class RoundShape:
    """What a round's size depends on. By default, that of three methods with their controls."""

    methods: int = 3
    controls: int = 4
    close_contrasts: int = 2  # planned ones that may be as small as the effect sought
    against_controls: bool = False  # those are against a control, for lack of a pair of methods
    layout: Layout = Layout.LIST
    distinct_share: float = 1.0  # of a text's words, those left once the lists that share them are merged
    control_share: float = 0.25

    @classmethod
    def of(cls, conditions: Sequence[Condition], contrasts: Collection[Pair]) -> "RoundShape":
        """If methods differ by the effect or more, only neighbours in their ranking can be that close."""
        methods = {condition.name for condition in conditions if not condition.is_control}
        between = sum(methods.issuperset(pair) for pair in contrasts)
        tested = len(methods.intersection(name for pair in contrasts for name in pair))
        close = min(between, tested - 1) or max(1, tested)
        controls = len(conditions) - len(methods)
        return cls(len(methods), controls, close, against_controls=controls > 0 and not between)

    def controls_per_text(self, texts: int) -> int:
        """The controls take turns, so that every text has as many lists as any other.

        Pooled screens hold them all, since a word is ticked more readily on a shorter screen.
        """
        share = 1 if self.layout is Layout.POOLED else max(self.control_share, MIN_CONTROL_TEXTS / texts)
        return min(self.controls, math.ceil(self.controls * share))

    def items_per_text(self, texts: int) -> int:
        return self.methods + self.controls_per_text(texts) if self.layout is Layout.LIST else 1

    @property
    def lists_per_screen(self) -> float:
        return 1 if self.layout is Layout.LIST else (self.methods + self.controls) * self.distinct_share


@dataclass(frozen=True)
class Workload:
    judges: int
    people: int
    screens_per_worker: int
    repeat_texts: bool

    def minutes_each(self, words_per_screen: float, extra_screens: int, pace: float = 1) -> float:
        seconds = pace * screen_seconds(words_per_screen)
        return (SECONDS_TO_START + (self.screens_per_worker + extra_screens) * seconds) / 60


def workload(
    texts: int, items_per_text: int, judges: int, most_screens: int, people: int | None = None
) -> Workload:
    """Nobody sees a text twice, which takes items_per_text × judges people, unless there are fewer."""
    if texts * items_per_text > MAX_ITEMS:
        raise UserError(f"That is {texts * items_per_text:,} items; a design has at most {MAX_ITEMS:,}.")
    answers = texts * items_per_text * judges
    unrepeated = items_per_text * judges
    if people is None:
        # Equal blocks of texts, so that the last workers are not left with a stub.
        blocks = math.ceil(texts / most_screens)
        return Workload(judges, unrepeated * blocks, math.ceil(texts / blocks), False)
    if judges > people:
        raise UserError(f"{judges} judges per item need at least {judges} people. Lower --judges.")
    if people < unrepeated:
        return Workload(judges, people, math.ceil(answers / people), True)
    blocks = min(people // unrepeated, texts)
    return Workload(judges, unrepeated * blocks, math.ceil(texts / blocks), False)


def shared_workload(texts: int, items_per_text: int, judges: int, most_screens: int) -> Workload:
    """Shared among enough workers for the result to hold for other judges too."""
    size, team = (texts, items_per_text, judges, most_screens), items_per_text * judges
    return workload(*size, people=max(workload(*size).people, team * math.ceil(MIN_WORKERS / team)))
