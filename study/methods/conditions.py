"""Conditions: what a name says, and what is frozen with a round about each."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from study.methods.model_names import ModelName

# Kinds of condition. The last three are also names in --conditions.
MODEL, MATRIX, LISTS, TOPICS = "model", "matrix", "lists", "topics"
LOOKUP, CONTROL, SHUFFLED = "lookup", "control", "shuffled"
ROUND_MARK = "@"


@dataclass(frozen=True)
class ConditionName:
    """`base[:variant][@round]`. The variant is a model's readout, or the method that a control is for.

    >>> ConditionName.parse("control:seeded-dbow:mapped@2")
    ConditionName(base='control', variant='seeded-dbow:mapped', round='2')
    """

    base: str
    variant: str = ""
    round: str = ""  # only in an analysis, where one name stood for different things in different rounds

    @classmethod
    def parse(cls, name: str) -> ConditionName:
        unmarked, _, round_ = name.partition(ROUND_MARK)
        base, _, variant = unmarked.partition(":")
        return cls(base, variant, round_)

    def __str__(self) -> str:
        variant = f":{self.variant}" if self.variant else ""
        return self.base + variant + (f"{ROUND_MARK}{self.round}" if self.round else "")

    @property
    def is_control(self) -> bool:
        """Whether its words are chosen without reading the text."""
        return self.base.casefold() in (CONTROL, SHUFFLED)

    @property
    def is_baseline(self) -> bool:
        return self.is_control or self.base.casefold() == LOOKUP


@dataclass(frozen=True)
class FScore:
    """Positive against negative on the test texts, each F from 0 to 1."""

    positive: float
    negative: float
    texts: int
    classes: int = 2
    labels: str = ""  # a digest of the labels that it rests on, by which a later change shows
    same_matrix: bool = True  # format 1 scored a model's text vectors, whatever readout made its lists

    @property
    def mean(self) -> float:
        return (self.positive + self.negative) / 2


@dataclass(frozen=True)
class Condition:
    """A way to choose words, as it stood when a design was frozen. Format 1 stored the first four fields."""

    name: str
    model: str = ""
    readout: str = ""
    fingerprint: str = ""  # differs between rounds when the same name stands for something else
    kind: str = ""  # one of the kinds above, or that of another file in embeddings/methods
    origin: str = ""  # the dictionary, file or encoder behind it
    preset: str = ""  # that a model was trained with
    serves: tuple[str, ...] = ()  # of a control: the methods whose vocabulary or lists it draws on
    vocabulary: int = 0  # how many feature words it chooses from
    shortest: int = 0  # of its lists, as judges saw them
    longest: int = 0
    f_score: FScore | None = None

    @classmethod
    def named(cls, name: str) -> Condition:
        """As much as a name in a judgment table says.

        >>> condition = Condition.named("control:lda@2")
        >>> condition.kind, condition.serves
        ('control', ('lda',))
        """
        parsed = ConditionName.parse(name)
        if parsed.is_baseline:
            return cls(name, kind=parsed.base.casefold(), serves=(parsed.variant,) if parsed.variant else ())
        if parsed.base in tuple(ModelName):
            return cls(name, parsed.base, parsed.variant, kind=MODEL)
        return cls(name, kind=LISTS)

    def capped_top(self, top: int) -> int:
        """`top`, but at most half of a small vocabulary: any five of six words are nearly the same five."""
        return min(top, max(1, self.vocabulary // 2)) if self.vocabulary else top

    @property
    def is_control(self) -> bool:
        return self.kind in (CONTROL, SHUFFLED)


def with_kinds(conditions: Sequence[Condition]) -> tuple[Condition, ...]:
    """A round's conditions, with `kind` and `serves` filled in where format 1 did not store them."""
    if all(condition.kind for condition in conditions):
        return tuple(conditions)
    typed = [replace(condition, kind=_format_1_kind(condition)) for condition in conditions]
    methods = tuple(condition.name for condition in typed if not condition.is_control)
    own = tuple(condition.name for condition in typed if condition.kind == LISTS)
    sources = {CONTROL: own or methods, SHUFFLED: methods[:1]}
    return tuple(
        replace(condition, serves=Condition.named(condition.name).serves or sources[condition.kind])
        if condition.is_control
        else condition
        for condition in typed
    )


def _format_1_kind(condition: Condition) -> str:
    if condition.model:
        return MODEL
    if condition.readout == LOOKUP:
        return LOOKUP
    base = ConditionName.parse(condition.name).base
    return base if base in (CONTROL, SHUFFLED) else LISTS
