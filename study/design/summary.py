"""What `design` tells the user about a round."""

import math
import statistics
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence

from study.design.context import Draft
from study.design.diagnostics import LEAST_TEXTS_FOR_A_WARNING, describe_collapse
from study.design.workload import reading_load
from study.errors import listed, plural
from study.io.terminal import aligned
from study.methods.conditions import SHUFFLED, Condition, default_contrasts
from study.records import DIAGNOSED_TOP, Design, ItemKind, Layout, RoundFacts

_MOST_OVERLAPS = 6
_EXAMPLE_CHARACTERS = 200
# Above this, two conditions differ too little for a study of usual size to tell them apart.
_NEARLY_THE_SAME = 0.8


def describe_lists(conditions: Sequence[Condition], facts: RoundFacts) -> Iterator[str]:
    top = f"top {min(DIAGNOSED_TOP, max(condition.longest for condition in conditions))}"
    pairs = [pair for pair in zip(conditions, facts.lists, strict=True) if pair[0].kind != SHUFFLED]
    text = " ".join(facts.example_text.split())
    yield f"\nThe {top} for “{text[:_EXAMPLE_CHARACTERS]}{'…' * (len(text) > _EXAMPLE_CHARACTERS)}”:"
    yield from aligned(["", one.name, " | ".join(own.example)] for one, own in pairs if own.example)

    yield f"\nOver the {top} of all {facts.texts:,} texts:"
    rows = [["Condition", "F", "F shown", "Repeat the text", "Different lists", "Commonest word"]]
    for condition, own in pairs:
        scores = (score.mean, score.shown) if (score := condition.f_score) else (None, None)
        commonest = textwrap.shorten(own.commonest_word, 40, placeholder="…")
        variety = f"{own.distinct_lists:,}", f"{commonest} (in {own.commonest_share:.0%})"
        f_cells = ("-" if f is None else f"{100 * f:.1f}" for f in scores)
        rows.append([condition.name, *f_cells, f"{own.repeats_text:.0%}", *variety])
    yield from aligned(["", *row] for row in rows)
    overlaps = sorted(facts.overlaps, key=lambda overlap: -overlap.share)[:_MOST_OVERLAPS]
    for overlap in overlaps:
        too_alike = overlap.share >= _NEARLY_THE_SAME and facts.texts >= LEAST_TEXTS_FOR_A_WARNING
        verdict = ": too alike to be worth comparing" if too_alike else ""
        yield f"  {overlap.first} and {overlap.second} share {overlap.share:.0%} of their words{verdict}."
    yield ""
    smallest = min(conditions, key=lambda condition: condition.vocabulary or math.inf)
    if (capped := smallest.capped_top(DIAGNOSED_TOP)) < min(DIAGNOSED_TOP, smallest.longest):
        yield (
            f"{smallest.name} has only {smallest.vocabulary} feature words, so its whole lists are much like "
            f"random ones. The report will lead with Top-{capped}."
        )
    yield from (describe_collapse(condition, own.collapse) for condition, own in pairs if own.collapse)


def _plan(design: Design) -> Iterator[str]:
    controls = [condition.texts for condition in design.conditions if condition.is_control]
    if design.facts and controls and min(controls) < design.facts.texts:
        yield f"The controls take turns: each is judged on about {max(controls):,} of the texts."
    if design.contrasts != default_contrasts(design.conditions):
        yield f"Planned tests: {listed((f'{a} against {b}' for a, b in design.contrasts), 10)}."
    elif design.contrasts:
        against = "its own controls and " if controls else ""
        yield f"Planned tests: {len(design.contrasts)}, of each method against {against}any other method."
    if design.pilot:
        yield "This round is a pilot: it is reported apart, and never pooled with another."


def describe_round(frozen: Draft) -> str:
    design, load = frozen.design, frozen.workload
    tasks = [item for item in frozen.items if item.kind is ItemKind.TASK and not item.model_only]
    practice = sum(item.kind is ItemKind.PRACTICE for item in frozen.items)
    polarity = {item.text_id: item.polarity for item in tasks}
    predicted = [f"{count} {name}" for name, count in sorted(Counter(polarity.values()).items()) if name]
    words = statistics.fmean(len(item.words) for item in tasks)
    reading = statistics.fmean(reading_load(item.words) for item in tasks)
    minutes = load.minutes_each(reading, design.checks_per_worker + practice)

    balance = f" (predicted {', '.join(predicted)})" if predicted else ""
    lines = [f"Round {design.id}: {plural(len(polarity), design.task.unit)}{balance}."]
    if design.conditions:
        pooled = f", pooled into screens of about {words:.0f} words" if design.layout is Layout.POOLED else ""
        lines.append(f"Conditions: {', '.join(condition.name for condition in design.conditions)}{pooled}.")
        lines += _plan(design)
    lines += [
        f"{plural(len(tasks), 'item')} × {plural(load.judges, 'judge')} = "
        f"{plural(len(tasks) * load.judges, 'screen')}.",
        f"It needs {plural(load.people, 'worker')}, with up to {plural(load.screens_per_worker, 'screen')} "
        f"and {plural(design.checks_per_worker, 'attention check')} each: "
        f"about {plural(round(minutes), 'minute')} each, "
        f"{plural(round(minutes * load.people), 'minute')} in all.",
    ]
    per_text = len(tasks) // len(polarity)
    if load.repeat_texts:
        lines.append("With so few people, a worker meets a text again under another condition.")
    elif per_text > 1:
        lines.append(
            f"Nobody sees a text twice, so {plural(load.judges, 'judge')} on its {per_text} lists "
            f"will take at least {load.judges * per_text} people. For a smaller lab, pass --people."
        )
    if model_only := {item.text_id for item in frozen.items if item.model_only}:
        lines.append(
            f"The round has {plural(len(model_only), 'more text')} that people never see. For the "
            "model-assisted estimate, run `legivec judge`, which answers all of them."
        )
    lines += frozen.notes
    if design.facts:
        lines += describe_lists(design.conditions, design.facts)
    return "\n".join(lines)
