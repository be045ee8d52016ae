"""Which words relate to this text? The readability test of Keshi et al. (2018)."""

from collections.abc import Iterator, Sequence
from itertools import cycle
from random import Random
from typing import ClassVar

from study.tasks.task import ExampleWord, Feedback, KnownAnswer, Task, Translate, Wording
from study.text.folding import match_key

# With fewer words, one or two that happen to fit the passage would fail a careful judge.
_LEAST_CHECK_WORDS = 6


class Relatedness(Task):
    name = "relatedness"
    one_choice = False
    shows_feature_words = True
    tops: ClassVar[tuple[int, ...]] = (1, 5, 10)
    options = frozenset({"layout", "model_texts", "same_texts"})

    def wording(self, _: Translate) -> Wording:
        return Wording(
            summary=_("You will read short texts and pick the words that relate to each one."),
            guide=(
                _(
                    "Read each text and tick every word that relates to it. A word need not appear in the "
                    "text: a topic, a feeling or a close association counts."
                ),
                _("Many words may fit, or none at all. “None of these” is often the right answer."),
            ),
            example_text=_("Made curry with the kids tonight. So good!"),
            example_words=(
                ExampleWord(_("food"), True, _("Tick: curry is food.")),
                ExampleWord(_("family"), True, _("Tick: the kids suggest it.")),
                ExampleWord(_("joy"), True, _("Tick: the writer is pleased.")),
                ExampleWord(_("weather"), False, _("Leave: nothing points to it.")),
            ),
            question=_("Which words relate to this text?"),
            reminder=_("Please tick the related words, or else “None of these”."),
            feedback=Feedback(
                hint=_(
                    "Not quite. Think of what the text is about and how the writer feels, whether or not it "
                    "uses the word. There may be several answers, or none. Try once more."
                ),
                lesson=_("A word can relate to a text without appearing in it."),
                right=_("related"),
                wrong=_("not related"),
            ),
            none=_("None of these"),
        )

    def practice(self, _: Translate, rng: Random) -> list[KnownAnswer]:
        lessons = [
            (
                _("Our team scored in the last minute and won the cup. Best day ever!"),
                [_("sport"), _("joy")],
                [_("illness"), _("plant"), _("furniture"), _("religion")],
            ),
            (
                _("My laptop froze again, so I restarted it."),
                [],
                [_("animal"), _("food"), _("sport"), _("clothing"), _("plant"), _("religion")],
            ),
            (
                _("Our cat has run away, and I cannot stop crying."),
                [_("animal"), _("sadness")],
                [_("music"), _("money"), _("vehicle"), _("school")],
            ),
            (
                _("This coat cost me half a month’s pay."),
                [_("clothing"), _("money")],
                [_("weather"), _("plant"), _("illness"), _("religion")],
            ),
        ]
        return [
            KnownAnswer.of(str(number), text, related + unrelated, related).shuffled(rng)
            for number, (text, related, unrelated) in enumerate(lessons, 1)
        ]

    def checks(
        self, _: Translate, vocabulary: Sequence[str], size: int, rng: Random
    ) -> Iterator[KnownAnswer]:
        """A passage, its topic, which it does not name, and words from the round's own screens.

        The instruction names one of the latter. It catches a worker who does not read, and the topic
        catches one who ticks only words that stand in the text.
        """
        passages = _passages(_)
        needed = max(size, _LEAST_CHECK_WORDS) - 1
        for number, (passage, topic) in cycle(rng.sample(list(enumerate(passages, 1)), len(passages))):
            drawn = rng.sample(vocabulary, min(len(vocabulary), 3 * needed))
            # The other passages' topics make up for a small vocabulary.
            spare = [other for _text, other in rng.sample(passages, len(passages))]
            others = _unrelated([*drawn, *spare], passage, topic)[:needed]
            named = min(others, key=len)
            instruction = _(
                "Attention check: tick the words that relate to this text, as usual, "
                "and also tick “%(word)s”.",
                word=named,
            )
            check = KnownAnswer.of(str(number), f"{passage}\n{instruction}", [*others, topic], [topic], named)
            yield check.shuffled(rng)


def _passages(_: Translate) -> list[tuple[str, str]]:
    """Each is plainly about its own topic, and about none of the others."""
    return [
        (_("The puppy chased the kitten, and the kitten chased a mouse."), _("animal")),
        (_("She plays the piano and the violin, and sings in a choir."), _("music")),
        (_("Rain all morning, thunder at noon, and snow is forecast."), _("weather")),
        (_("I had pizza for lunch and noodles for dinner."), _("food")),
        (_("We played football, then tennis, and won both matches."), _("sport")),
        (_("I took cash out of the bank to pay off the loan."), _("money")),
        (_("My mother, my father and my two sisters all came."), _("family")),
        (_("I have a fever and a cough, and the doctor says it is flu."), _("illness")),
        (_("I am wearing a shirt, jeans, a scarf and a coat."), _("clothing")),
        (_("The teacher gave the class homework before the exam."), _("school")),
    ]


def _unrelated(words: Sequence[str], passage: str, topic: str) -> list[str]:
    """Each word once, but for those that are in the passage or are another spelling of its topic."""
    passage, topic = match_key(passage), match_key(topic)
    distinct = {match_key(word): word for word in words}
    return [word for key, word in distinct.items() if key not in passage + topic and topic not in key]


RELATEDNESS = Relatedness()
