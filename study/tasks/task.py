"""What every task provides. The app, the exports and the model judges know tasks only through this."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, NamedTuple, Protocol, Self

if TYPE_CHECKING:
    from random import Random

    import pandas as pd

# The marks of a screen whose answer is known, one for each word. Any other mark allows both answers.
MUST_TICK, MUST_LEAVE = "1", "0"
INSTRUCTED = "!"  # must be ticked, and the screen's text says so. The oldest rounds' checks have none.


class Translate(Protocol):
    """Gives an English message in the workers' language, with each `%(name)s` filled in."""

    def __call__(self, message: str, /, **values: object) -> str: ...


class DimensionSample(NamedTuple):
    """What `power` assumes about one sampled dimension. The variances are of one judge's score for it."""

    screens: int  # for each judge
    words: int  # on a screen
    worker_variance: float
    dimension_variance: float
    other_variance: float


class ExampleWord(NamedTuple):
    word: str
    ticked: bool
    reason: str


class Feedback(NamedTuple):
    """What practice says."""

    hint: str  # after a first wrong answer
    lesson: str  # above the right answer
    right: str  # beside a word that should be ticked
    wrong: str  # beside one that was ticked, and should not be


@dataclass(frozen=True)
class Wording:
    """What a worker reads about a task, in their language."""

    summary: str  # one sentence, before consent
    guide: tuple[str, ...]  # paragraphs
    example_text: str
    example_words: tuple[ExampleWord, ...]
    question: str  # above the words of every screen
    reminder: str  # after an empty or contradictory answer
    feedback: Feedback
    none: str = ""  # the label for "no word fits", where that is an answer
    shows_texts: bool = True  # otherwise the pages speak of questions

    @property
    def guide_with_example(self) -> tuple[str, ...]:
        """Plain paragraphs, for a page or a prompt that cannot lay the example out."""
        lines = [f"{word}: {reason}" for word, _ticked, reason in self.example_words]
        return (*self.guide, "\n".join([f"“{self.example_text}”", *lines]))


class KnownAnswer(NamedTuple):
    """An attention check or a practice screen."""

    key: str  # screens that share a key are too alike for one worker to meet both
    text: str
    words: tuple[str, ...]
    expected: str

    @classmethod
    def of(
        cls, key: str, text: str, words: Sequence[str], right: Sequence[str] = (), named: str = ""
    ) -> Self:
        """Of `words`, only those in `right` are to be ticked, and the one that the text has `named`."""
        marks = dict.fromkeys(right, MUST_TICK) | {named: INSTRUCTED}
        return cls(key, text, tuple(words), "".join(marks.get(word, MUST_LEAVE) for word in words))

    def shuffled(self, rng: Random) -> Self:
        marks = dict(zip(self.words, self.expected, strict=True))
        words = tuple(rng.sample(list(marks), len(marks)))
        return self._replace(words=words, expected="".join(marks[word] for word in words))


class Task(ABC):
    """A screen is a text above some words. An answer, `ticks`, is "1" or "0" for each of the words."""

    name: ClassVar[str]  # as stored, and as given to --task
    one_choice: ClassVar[bool]  # exactly one word is ticked; otherwise any number, or "None of these"
    chance: ClassVar[float | None] = None  # the rate of a judge who guesses, where the task fixes it
    judges_methods: ClassVar[bool] = True  # its rows belong in the judgment table; otherwise they are votes
    shows_texts: ClassVar[bool] = True  # an item's `text_id` is a text of the corpus; otherwise a dimension
    shows_feature_words: ClassVar[bool] = False  # so definitions apply, and an encoder can judge it
    # The ranks down to which the plain share of ticks is a result of the task.
    tops: ClassVar[tuple[int, ...]] = ()
    # Of the options of `design` that only some tasks take (layout, model_texts, same_texts, topics), its own.
    options: ClassVar[frozenset[str]] = frozenset()
    dimension_sample: ClassVar[DimensionSample | None] = None  # if a round's size is counted in dimensions

    def __str__(self) -> str:
        return self.name

    @property
    def unit(self) -> str:
        """What an item's `text_id` stands for."""
        return "text" if self.shows_texts else "dimension"

    @abstractmethod
    def wording(self, _: Translate) -> Wording: ...

    @abstractmethod
    def practice(self, _: Translate, rng: Random) -> list[KnownAnswer]:
        """The practice screens, the most instructive first."""

    @abstractmethod
    def checks(
        self, _: Translate, vocabulary: Sequence[str], size: int, rng: Random
    ) -> Iterator[KnownAnswer]:
        """Attention checks without end, in turn by key. Each one's text names a word to tick.

        `vocabulary` holds the words of the round's real screens, and `size` is how many a screen has.
        A check has at least five distinct words, and a guesser passes two less than one time in twenty.
        """

    def choices(self, _: Translate) -> tuple[str, ...]:
        """The words of every screen, if they are the task's own."""
        return ()

    def prompt(self, _: Translate) -> str:
        """The text of every screen, if it shows none from the corpus."""
        return ""

    def accepts(self, ticks: str) -> bool:
        return not self.one_choice or ticks.count("1") == 1

    def dimension_scores(self, judgments: pd.DataFrame) -> pd.DataFrame:
        """For `power`: a row per judge and dimension, named in `text_id` and scored in `related`."""
        return judgments

    def rows(self, answers: pd.DataFrame, listed: pd.DataFrame) -> pd.DataFrame:
        """The task's table of judgments: by default, a row per listed word, `related` if it was ticked.

        `answers` has `item_id` and `ticks`; its other columns are passed on. `listed` has the fields of
        `ListedWord`, and `item_id`.
        """
        import numpy as np

        # All ticks as one byte array, in which each answer knows its start.
        ticks = np.frombuffer("".join(answers["ticks"].tolist()).encode(), np.uint8)
        lengths = answers["ticks"].str.len().to_numpy(dtype=np.int64)
        table = answers.drop(columns="ticks").assign(start=lengths.cumsum() - lengths)
        table = table.merge(listed, on="item_id")
        places = (table.pop("start") + table.pop("position")).to_numpy(np.int64)
        return table.assign(related=(ticks[places] == ord("1")).astype(int))


def right_answer(expected: str) -> str:
    return "".join("1" if mark in (MUST_TICK, INSTRUCTED) else "0" for mark in expected)


def meets(expected: str, ticks: str) -> bool:
    """Whether an answer has every word that it must have, and at most half of the unrelated ones.

    Where no word is right, only "None of these" is.
    """
    wanted = right_answer(expected)
    wrong = list(zip(expected, ticks, strict=True)).count((MUST_LEAVE, "1"))
    allowed = expected.count(MUST_LEAVE) // 2 if "1" in wanted else 0
    return wrong <= allowed and ("1", "0") not in zip(wanted, ticks, strict=True)


def passes(expected: str, ticks: str) -> bool | None:
    """The result of a check. Empty `ticks` are a skip, which the consent allows, and which has no result."""
    return meets(expected, ticks) if ticks else None


def ignores_instruction(expected: str, ticks: str) -> bool:
    """Whether an answer lacks the word that its screen asked for: the one failure Prolific recognises."""
    return (INSTRUCTED, "0") in zip(expected, ticks, strict=False)
