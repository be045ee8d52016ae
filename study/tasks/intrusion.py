"""Which word does not belong? Word intrusion (Chang et al. 2009) needs no names for the dimensions.

An item lists only its intruder, so an answer gives one row of the judgment table: `text_id` is the
dimension, `word` the intruder, and `related` is 1 if the judge found it. `picked` is their answer.
"""

from collections.abc import Iterator, Sequence
from itertools import cycle
from random import Random
from typing import ClassVar

from study.tasks.task import DimensionSample, ExampleWord, Feedback, KnownAnswer, Task, Translate, Wording

TOP_WORDS = 5


def dimension_id(condition: str, name: str) -> str:
    """The `text_id` of a dimension. Two methods' dimensions are different ones, whatever their names."""
    return f"{condition}/{name}"


class Intrusion(Task):
    name = "intrusion"
    one_choice = True
    shows_texts = False
    tops = (1,)
    options = frozenset({"same_texts", "topics"})
    # The variances are those of the two crowd studies of Hoyle et al. (2021).
    dimension_sample = DimensionSample(1, TOP_WORDS + 1, 0.006, 0.045, 0.15)
    chance: ClassVar[float] = 1 / (TOP_WORDS + 1)

    def prompt(self, _: Translate) -> str:
        return _("Five of these words were chosen to go together. One was added.")

    def wording(self, _: Translate) -> Wording:
        return Wording(
            summary=_("You will read groups of words and pick the one that does not belong."),
            guide=(
                _(
                    "Each group has six words. Choose the one that does not belong with the others. "
                    "Go by meaning, not by spelling or grammar."
                ),
                _("Some groups have no clear theme. Then choose your best guess, and do not skip."),
            ),
            example_text=" / ".join([_("red"), _("blue"), _("horse"), _("green"), _("yellow"), _("purple")]),
            example_words=(ExampleWord(_("horse"), True, _("Choose this: the others are colours.")),),
            question=_("Which word does not belong?"),
            reminder=_("Please choose one answer."),
            feedback=Feedback(
                hint=_("Not quite. Look for a theme that five of the words share. Try once more."),
                lesson=_("The other five words share a theme, though they are different kinds of thing."),
                right=_("right answer"),
                wrong=_("your answer"),
            ),
            shows_texts=False,
        )

    def practice(self, _: Translate, rng: Random) -> list[KnownAnswer]:
        lessons = [
            ([_("doctor"), _("nurse"), _("fever"), _("medicine"), _("hospital")], _("guitar")),
            ([_("ticket"), _("airport"), _("suitcase"), _("hotel"), _("passport")], _("cow")),
        ]
        return [
            KnownAnswer.of(str(number), self.prompt(_), [*group, intruder], [intruder]).shuffled(rng)
            for number, (group, intruder) in enumerate(lessons, 1)
        ]

    def checks(
        self, _: Translate, vocabulary: Sequence[str], size: int, rng: Random
    ) -> Iterator[KnownAnswer]:
        """The instruction names an obvious intruder, so a judge who reads only the words passes too."""
        groups = [
            [_("dog"), _("cat"), _("horse"), _("cow"), _("pig")],
            [_("apple"), _("banana"), _("grape"), _("peach"), _("lemon")],
            [_("piano"), _("guitar"), _("violin"), _("trumpet"), _("flute")],
            [_("Monday"), _("Tuesday"), _("Wednesday"), _("Thursday"), _("Friday")],
        ]
        for number, group in cycle(rng.sample(list(enumerate(groups, 1)), len(groups))):
            intruder = rng.choice([word for other in groups if other is not group for word in other])
            instruction = _("Attention check: choose “%(word)s”.", word=intruder)
            yield KnownAnswer.of(str(number), instruction, [*group, intruder], named=intruder).shuffled(rng)


INTRUSION = Intrusion()
