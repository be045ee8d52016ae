"""The things that a study is made of, as plain values."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, TypeVar

from study.methods.conditions import Condition, Pair
from study.tasks.task import Task

POSITIVE, NEGATIVE, NEUTRAL = "positive", "negative", "neutral"
_Key = TypeVar("_Key")
_Value = TypeVar("_Value")


class Layout(StrEnum):
    LIST = "list"
    POOLED = "pooled"


class ItemKind(StrEnum):
    TASK = "task"
    CHECK = "check"
    PRACTICE = "practice"


class Source(StrEnum):
    HUMAN = "human"
    MODEL = "model"
    SIMULATED = "simulated"


class Status(StrEnum):
    COUNTED = "counted"
    LATE = "late"  # came after its lease expired, and still found a free slot
    SURPLUS = "surplus"  # came after its lease expired and the item had filled up: kept, not counted
    REJECTED = "rejected"  # by the requester, on a crowd platform
    RETURNED = "returned"  # withdrawn by the worker, on Prolific
    ABSENT = "absent"  # by an id that Prolific's export does not have, such as the owner's preview
    SKIPPED = "skipped"
    REPORTED = "reported"  # skipped as offensive


COUNTING = (Status.COUNTED, Status.LATE)


# The diagnostics look at the words that the primary measure counts.
DIAGNOSED_TOP = 5


@dataclass(frozen=True)
class Collapse:
    """Many texts get the same top words, so the lists say little about any of them."""

    same: int
    texts: int  # the round's or, for a small round, a sample of the corpus
    words: tuple[str, ...]


@dataclass(frozen=True)
class ListFacts:
    """One condition's lists in a round. Shares are from 0 to 1, and all is about the top five."""

    condition: str
    example: tuple[str, ...]  # for the round's example text, the strongest first; a control may have none
    repeats_text: float  # the share of words that the text itself uses, in any inflection
    distinct_lists: int  # whatever the order of their words
    distinct_words: int
    commonest_word: str
    commonest_share: float  # of the lists that hold that word
    collapse: Collapse | None


@dataclass(frozen=True)
class Overlap:
    first: str
    second: str
    share: float  # of a text's top five that both conditions give it, averaged over texts


@dataclass(frozen=True)
class SampledTexts:
    """How many of the round's texts have this split, label and predicted polarity ("" for none)."""

    split: str
    label: str
    polarity: str
    texts: int


@dataclass(frozen=True)
class RoundFacts:
    texts: int
    example_text_id: str
    example_text: str  # as judges see it
    lists: tuple[ListFacts, ...]
    overlaps: tuple[Overlap, ...]  # between methods; controls are left out
    sample: tuple[SampledTexts, ...]
    training: dict[str, Any] | None = None  # the TrainingFacts of the models that it judged, as JSON
    distinct_share: float = 1.0  # of all the words in a text's lists, what a pooled screen would show


@dataclass(frozen=True)
class Design:
    task: Task
    layout: Layout
    judges: int  # slots per task item
    screens_per_worker: int  # task items; checks and practice come on top
    checks_per_worker: int
    repeat_texts: bool  # whether a worker may meet a text again, under another condition
    conditions: tuple[Condition, ...]
    id: int = 0  # the round, given by the store
    facts: RoundFacts | None = None  # of word lists; format 1 has none
    # By word, so that a word reads the same under every condition, controls included.
    definitions: Mapping[str, str] = field(default_factory=dict, hash=False)
    pilot: bool = False  # it never shares a figure with another round
    contrasts: tuple[Pair, ...] = ()  # the planned tests, across which Holm's correction runs
    # [design] in study.toml as it then stood, `language` and `own_wording`. Before format 3, only `mask`.
    settings: Mapping[str, Any] = field(default_factory=dict, hash=False)


@dataclass(frozen=True)
class ListedWord:
    condition: str
    rank: int
    position: int  # index into the item's words
    word: str
    copied: int | None = None  # 1 if the text itself uses the word, in any inflection


@dataclass(frozen=True)
class Item:
    """One screen. Only `id`, `text` and `words` may reach a judge or a platform."""

    id: str  # 12 random lower-case letters and digits, a letter first, which no spreadsheet rewrites
    kind: ItemKind
    text_id: str
    text: str
    words: tuple[str, ...]  # as shown
    condition: str  # "" for pooled and sentiment items
    polarity: str = ""
    expected: str = ""  # checks and practice, per word: "1" tick it, "0" leave it, "-" either
    listed: tuple[ListedWord, ...] = field(default=(), repr=False)  # filled only on the way into the store
    model_only: bool = False  # never shown to people


def grouped(pairs: Iterable[tuple[_Key, _Value]]) -> defaultdict[_Key, list[_Value]]:
    """Each key's values, with both in the order in which they came."""
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return groups
