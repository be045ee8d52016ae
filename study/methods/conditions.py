"""Conditions: what a name says, and what is frozen with a round about each."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from study.methods.model_names import ModelName

# Kinds of condition. The last four are also names in --conditions.
MODEL, MATRIX, LISTS, TOPICS = "model", "matrix", "lists", "topics"
ENCODER, LOOKUP, CONTROL, SHUFFLED = "encoder", "lookup", "control", "shuffled"
DICTIONARY_KINDS = (MODEL, LOOKUP, ENCODER)  # these choose among the dictionary's feature words
NAMED = "named"  # a kind, and the base of its names: named:random-dbow

Pair = tuple[str, str]
"""The names of two conditions that are tested against each other."""


@dataclass(frozen=True)
class ConditionName:
    """`base[:variant]`. The variant is a model's readout, or the method that a control is for.

    >>> ConditionName.parse("control:seeded-dbow:mapped")
    ConditionName(base='control', variant='seeded-dbow:mapped')
    """

    base: str
    variant: str = ""

    @classmethod
    def parse(cls, name: str) -> ConditionName:
        base, _, variant = str(name).partition(":")  # a ModelName would stay one
        return cls(base, variant)

    def __str__(self) -> str:
        return f"{self.base}:{self.variant}" if self.variant else self.base

    @property
    def is_control(self) -> bool:
        """Whether its words are chosen without reading the text."""
        return self.base.casefold() in (CONTROL, SHUFFLED)


@dataclass(frozen=True)
class FScore:
    """On the test texts, each F from 0 to 1: positive against negative, or macro F of any classes."""

    positive: float | None
    negative: float | None
    texts: int
    classes: int = 2
    labels: str = ""  # a digest of the labels that it rests on, by which a later change shows
    same_matrix: bool = True  # format 1 scored a model's text vectors, whatever readout made its lists
    macro: float | None = None  # in place of `positive` and `negative`
    shown: float | None = None  # `mean` from the listed weights alone; None in rounds of formats 1 and 2
    sampled: int | None = None  # how many texts it learnt from, if a slow method read only a sample

    @property
    def mean(self) -> float:
        if self.positive is None or self.negative is None:
            return self.macro or 0.0
        return (self.positive + self.negative) / 2


@dataclass(frozen=True)
class Condition:
    """A way to choose words, as it stood when a design was frozen."""

    name: str
    model: str = ""
    readout: str = ""
    fingerprint: str = ""  # differs between rounds when the same name stands for something else
    kind: str = ""  # one of the kinds above, or that of another file in embeddings/methods
    origin: str = ""  # the dictionary, file or encoder behind it
    preset: str = ""  # that a model was trained with
    serves: tuple[str, ...] = ()  # of a control: the methods whose vocabulary or lists it draws on
    vocabulary: int = 0  # how many feature words it chooses from
    texts: int = 0  # on how many it was judged; controls may have fewer than methods
    passed_over: int = 0  # dimensions that were drawn for a round of fit, but are active in too few texts
    unlisted: float = 0  # the share of a sample of the corpus that it gives no word
    shortest: int = 0  # of its lists, as judges saw them
    longest: int = 0
    f_score: FScore | None = None
    description: str = ""  # where its lists come from, as an English phrase

    @classmethod
    def named(cls, name: str) -> Condition:
        """As much as a name in a judgment table says.

        >>> condition = Condition.named("control:lda")
        >>> condition.kind, condition.serves
        ('control', ('lda',))
        """
        parsed = ConditionName.parse(name)
        if (kind := parsed.base.casefold()) in (CONTROL, SHUFFLED, LOOKUP):
            return cls(name, kind=kind, serves=(parsed.variant,) if parsed.variant else ())
        if parsed.base in tuple(ModelName):
            return cls(name, parsed.base, parsed.variant, kind=MODEL)
        return cls(name, kind=ENCODER if parsed.base == ENCODER else LISTS)

    def capped_top(self, top: int) -> int:
        """`top`, but at most half of a small vocabulary: any five of six words are nearly the same five."""
        return min(top, max(1, self.vocabulary // 2)) if self.vocabulary else top

    @property
    def is_control(self) -> bool:
        return self.kind in (CONTROL, SHUFFLED)


def own_control(method: Condition, conditions: Sequence[Condition], kind: str = CONTROL) -> Condition | None:
    """The control of this kind that was made for the method, and never one made for other methods only."""
    candidates = [condition for condition in conditions if condition.kind == kind]
    served = {control.name: {name.casefold() for name in control.serves} for control in candidates}
    if serving := [control for control in candidates if method.name.casefold() in served[control.name]]:
        return min(serving, key=lambda control: len(control.serves))
    # In a bare table, a control is named after one of the methods that share its vocabulary, or after none.
    unnamed = [control for control in candidates if not control.serves]
    if kind == SHUFFLED:
        return next(iter(unnamed), None) if sum(not other.is_control for other in conditions) == 1 else None
    alike = {other.name.casefold() for other in conditions if other.kind in DICTIONARY_KINDS}
    shares_vocabulary = method.kind in DICTIONARY_KINDS and not method.fingerprint
    shared = [control for control in candidates if shares_vocabulary and alike & served[control.name]]
    return next(iter(shared + unnamed), None)


def default_contrasts(conditions: Sequence[Condition]) -> tuple[Pair, ...]:
    """The planned tests, unless the user names others: each method against its controls and the others.

    >>> default_contrasts([Condition.named(name) for name in ("lda", "nmf", "shuffled:lda", "control")])
    (('lda', 'shuffled:lda'), ('lda', 'control'), ('nmf', 'control'), ('lda', 'nmf'))
    """
    methods = [condition for condition in conditions if not condition.is_control]
    against_controls = (
        (method.name, control.name)
        for kind in (SHUFFLED, CONTROL)
        for method in methods
        if (control := own_control(method, conditions, kind))
    )
    return *against_controls, *combinations((method.name for method in methods), 2)
