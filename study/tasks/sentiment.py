"""What feeling does this text express? Five-way votes, from which a corpus gets its labels."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import cycle
from random import Random
from typing import TYPE_CHECKING

from study.tasks.task import ExampleWord, Feedback, KnownAnswer, Task, Translate, Wording

if TYPE_CHECKING:
    import pandas as pd

# In the order of `Sentiment.choices`, which stored ticks depend on.
VOTE_CHOICES = ("positive", "negative", "neutral", "both", "unrelated")


class Sentiment(Task):
    name = "sentiment"
    one_choice = True
    judges_methods = False
    options = frozenset({"same_texts"})

    def choices(self, _: Translate) -> tuple[str, ...]:
        return _("positive"), _("negative"), _("neutral"), _("both"), _("unrelated")

    def wording(self, _: Translate) -> Wording:
        positive, negative, neutral, both, unrelated = self.choices(_)
        return Wording(
            summary=_("You will read short texts and say what feeling each one expresses."),
            guide=(
                _(
                    "Read each text and choose the one answer that best describes the writer’s feeling. "
                    "Go by what the text says, not by your own view of its topic."
                ),
            ),
            example_text=_("Made curry with the kids tonight. So good!"),
            example_words=(
                ExampleWord(positive, True, _("Choose this: the writer is pleased.")),
                ExampleWord(negative, False, _("For a complaint, sadness or anger.")),
                ExampleWord(neutral, False, _("For facts, with no feeling either way.")),
                ExampleWord(both, False, _("For praise and complaint in one text.")),
                ExampleWord(
                    unrelated, False, _("For spam, or a text that is off the topic or makes no sense.")
                ),
            ),
            question=_("What feeling does this text express?"),
            reminder=_("Please choose one answer."),
            feedback=Feedback(
                hint=_("Not quite. Read the whole text, and go by the writer’s feeling. Try once more."),
                lesson=_("Go by the feeling that the whole text expresses, not by its topic."),
                right=_("right answer"),
                wrong=_("your answer"),
            ),
        )

    def practice(self, _: Translate, rng: Random) -> list[KnownAnswer]:
        lessons = [
            ("both", _("I love the camera on this phone, but I hate the battery."), _("both")),
            ("neutral", _("The tax office opens at nine on weekdays."), _("neutral")),
        ]
        return [KnownAnswer.of(vote, text, self.choices(_), [right]) for vote, text, right in lessons]

    def checks(
        self, _: Translate, vocabulary: Sequence[str], size: int, rng: Random
    ) -> Iterator[KnownAnswer]:
        """The instruction agrees with the passage. Keys are answers, so no one answer passes two checks."""
        passages = (
            _("What a wonderful day. I could not be happier!"),
            _("Terrible service. I am furious, and I will never go back."),
            _("The train leaves from platform four."),
            _("The room was lovely, but the food was awful."),
            _("Click here win prizes free free free xkqz"),
        )
        choices = self.choices(_)
        screens = list(zip(VOTE_CHOICES, passages, choices, strict=True))
        for vote, passage, word in cycle(rng.sample(screens, len(screens))):
            instruction = _("Attention check: choose “%(word)s”.", word=word)
            yield KnownAnswer.of(vote, f"{passage}\n{instruction}", choices, named=word)

    def rows(self, answers: pd.DataFrame, listed: pd.DataFrame) -> pd.DataFrame:
        """A row per answer, with its `vote`."""
        votes = [VOTE_CHOICES[ticks.index("1")] for ticks in answers["ticks"]]
        return answers.drop(columns="ticks").assign(vote=votes)


SENTIMENT = Sentiment()
