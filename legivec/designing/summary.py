"""What `design` tells the user about a round."""

import statistics
from collections import Counter

from legivec.designing import Round
from study.records import ItemKind, Layout
from study.workload import screen_seconds


def describe_round(frozen: Round) -> str:
    design, load = frozen.design, frozen.workload
    tasks = [item for item in frozen.items if item.kind is ItemKind.TASK]
    practice = sum(item.kind is ItemKind.PRACTICE for item in frozen.items)
    polarity = {item.text_id: item.polarity for item in tasks}
    predicted = ", ".join(
        f"{count} {name}" for name, count in sorted(Counter(polarity.values()).items()) if name
    )
    words = statistics.fmean(len(item.words) for item in tasks)
    minutes = load.minutes_each(screen_seconds(words), design.checks_per_worker + practice)

    lines = [
        f"Round {design.id}: {len(polarity):,} texts" + (f" (predicted {predicted})." if predicted else ".")
    ]
    if design.conditions:
        pooled = f", pooled into screens of about {words:.0f} words" if design.layout is Layout.POOLED else ""
        lines.append(f"Conditions: {', '.join(condition.name for condition in design.conditions)}{pooled}.")
    lines += [
        f"{len(tasks):,} items × {_counted(load.judges, 'judge')} = {len(tasks) * load.judges:,} screens.",
        f"It needs {_counted(load.people, 'worker')}, with up to {load.screens_per_worker} screens and "
        f"{_counted(design.checks_per_worker, 'attention check')} each: about {minutes:.0f} minutes each, "
        f"{minutes * load.people:,.0f} minutes in all.",
    ]
    per_text = len(tasks) // len(polarity)
    if load.repeat_texts:
        lines.append("With so few people, a worker meets a text again under another condition.")
    elif per_text > 1:
        lines.append(
            f"Nobody sees a text twice, so {_counted(load.judges, 'judge')} under {per_text} conditions take at "
            f"least {load.judges * per_text} people. For a smaller lab, pass --people."
        )
    if design.id > 1:
        lines.append("Earlier rounds and their judgments are kept.")
    return "\n".join([*lines, *frozen.notes])


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
