"""What `design` shows of a round's lists, so that a poor method is noticed before anyone is paid."""

import math
import textwrap
from collections.abc import Iterator, Sequence

from rich.cells import cell_len

from study.design.diagnostics import LEAST_TEXTS_FOR_A_WARNING, describe_collapse
from study.methods.conditions import Condition
from study.records import DIAGNOSED_TOP, RoundFacts

_MOST_OVERLAPS = 6
_EXAMPLE_CHARACTERS = 200
# Above this, two conditions differ too little for a study of usual size to tell them apart.
_NEARLY_THE_SAME = 0.8


def describe_lists(conditions: Sequence[Condition], facts: RoundFacts) -> Iterator[str]:
    top = f"top {min(DIAGNOSED_TOP, max(condition.longest for condition in conditions))}"
    pairs = list(zip(conditions, facts.lists, strict=True))
    text = " ".join(facts.example_text.split())
    yield f"\nThe {top} for “{text[:_EXAMPLE_CHARACTERS]}{'…' * (len(text) > _EXAMPLE_CHARACTERS)}”:"
    yield from _aligned([[_label(condition), " | ".join(own.example)] for condition, own in pairs])

    yield f"\nOver the {top} of all {facts.texts:,} texts:"
    rows = [
        [
            condition.name,
            f"{100 * condition.f_score.mean:.1f}" if condition.f_score else "-",
            f"{own.repeats_text:.0%}",
            f"{own.distinct_lists:,}",
            f"{textwrap.shorten(own.commonest_word, 40, placeholder='…')} (in {own.commonest_share:.0%})",
        ]
        for condition, own in pairs
    ]
    yield from _aligned([["Condition", "F", "Repeat the text", "Different lists", "Commonest word"], *rows])
    overlaps = sorted(facts.overlaps, key=lambda overlap: -overlap.share)[:_MOST_OVERLAPS]
    for overlap in overlaps:
        too_alike = overlap.share >= _NEARLY_THE_SAME and facts.texts >= LEAST_TEXTS_FOR_A_WARNING
        verdict = ": too alike to be worth comparing" if too_alike else ""
        yield f"  {overlap.first} and {overlap.second} share {overlap.share:.0%} of their words{verdict}."
    yield ""
    smallest = min(conditions, key=lambda condition: condition.vocabulary or math.inf)
    if (telling := smallest.telling_top(DIAGNOSED_TOP)) < min(DIAGNOSED_TOP, smallest.longest):
        yield (
            f"{smallest.name} has only {smallest.vocabulary} feature words, so its whole lists are much like "
            f"random ones. The report will lead with Top-{telling}."
        )
    yield from (describe_collapse(condition, own.collapse) for condition, own in pairs if own.collapse)


def _label(condition: Condition) -> str:
    hides_readout = condition.model and condition.name == condition.model
    return f"{condition.name} ({condition.readout})" if hides_readout else condition.name


def _aligned(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
        yield f"  {'  '.join(cells)}".rstrip()
