"""Does a dimension mean what it is called? Detection, after Paulo et al. (2024).

A screen is a held-out text with the name of a dimension that is active there, among names of dimensions
that are not. In the judgment table, `word` is the dimension's name, and `rank` is the `Range` of the text.
"""

from __future__ import annotations

from dataclasses import replace
from enum import IntEnum
from random import Random
from typing import TYPE_CHECKING

from study.tasks.relatedness import Relatedness
from study.tasks.task import DimensionSample, ExampleWord, KnownAnswer, Translate, Wording

if TYPE_CHECKING:
    import pandas as pd

TEXTS_PER_RANGE = 3  # for each dimension, from the top and from the middle
INACTIVE_NAMES = 3  # beside each active one


class Range(IntEnum):
    """Where a text stands among a dimension's weights."""

    TOP = 1
    MIDDLE = 2
    INACTIVE = 3

    def stored_rank(self, place: int) -> int:
        """A screen's stored ranks must all differ, so each also tells its name's place, from 0."""
        return place * len(Range) + self

    @staticmethod
    def of(stored_ranks: pd.Series) -> pd.Series:
        return (stored_ranks - 1) % len(Range) + 1


class Fit(Relatedness):
    """Its attention checks are those of relatedness."""

    name = "fit"
    tops = ()
    options = frozenset()
    # People's ticks on X-Topic give 0.03 for both variances (`reference_figures.py fit`). Its names are
    # all sound, whereas a method's are of mixed quality, so twice that is assumed between dimensions.
    dimension_sample = DimensionSample(2 * TEXTS_PER_RANGE, 1 + INACTIVE_NAMES, 0, 0.06, 0.03)

    def wording(self, _: Translate) -> Wording:
        return replace(
            super().wording(_),
            summary=_("You will read short texts and pick the labels that apply to each one."),
            guide=(
                _(
                    "Read each text and tick every label that applies to it: its topic, its feeling or a "
                    "close association. The text need not use the label’s words."
                ),
                _(
                    "A label may be a group of words. Go by the theme that they share, and not by one word "
                    "alone."
                ),
                _("Several labels may apply, or none at all. Judge each one by itself."),
            ),
            example_words=(
                ExampleWord(_("food"), True, _("Tick: curry is food.")),
                ExampleWord(_("mother, son, parents"), True, _("Tick: the theme is family.")),
                ExampleWord(_("tonight, concert, tickets"), False, _("Leave: only one word fits.")),
            ),
            question=_("Which labels apply to this text?"),
            reminder=_("Please tick the labels that apply, or else “None of these”."),
        )

    def practice(self, _: Translate, rng: Random) -> list[KnownAnswer]:
        """The first teaches that a group of words stands for its theme."""
        right, wrong = [_("goal, match, players"), _("joy")], [_("cup, coffee, tea"), _("illness")]
        text = _("Our team scored in the last minute and won the cup. Best day ever!")
        return [KnownAnswer.of("1", text, right + wrong, right).shuffled(rng), *super().practice(_, rng)[1:]]

    def rows(self, answers: pd.DataFrame, listed: pd.DataFrame) -> pd.DataFrame:
        if "rank" in listed:
            listed = listed.assign(rank=Range.of(listed["rank"]))
        return super().rows(answers, listed)

    def dimension_scores(self, judgments: pd.DataFrame) -> pd.DataFrame:
        """A dimension's texts go to different workers, so here the n-th answers to them count as one's."""
        turns = judgments.groupby(["condition", "word", "design_id", "text_id"], observed=True).cumcount()
        table = judgments.assign(worker=turns, text_id=judgments["word"].astype(str))
        table = table.assign(text_id=table["condition"].astype(str) + "/" + table["text_id"])
        active, inactive = (
            rows.groupby(["worker", "text_id", "condition"], observed=True)["related"].mean()
            for rows in (table[table["rank"] < Range.INACTIVE], table[table["rank"] == Range.INACTIVE])
        )
        return (active - inactive).dropna().reset_index().assign(rank=1)


FIT = Fit()
