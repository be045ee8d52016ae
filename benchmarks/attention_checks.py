"""How often the attention checks of a study's latest round flag simulated workers who do not read.

python benchmarks/attention_checks.py STUDY [STUDY ...]
"""

import argparse
import random
from collections.abc import Callable

import pandas as pd

from study.folder import Study
from study.records import Item, ItemKind
from study.store.designs import current_design, load_items
from study.store.quality import sitting_quality
from study.tasks.task import meets
from study.text.folding import match_key

Habit = Callable[[Item], list[bool]]


def habits(one_choice: bool, rng: random.Random) -> dict[str, Habit]:
    """Where one answer is needed, nobody can tick several or none."""

    def only(place: int, item: Item) -> list[bool]:
        return [position == place for position in range(len(item.words))]

    def coin(chance: float) -> Habit:
        return lambda item: [rng.random() < chance for _word in item.words]

    shared: dict[str, Habit] = {
        "one at random": lambda item: only(rng.randrange(len(item.words)), item),
        "always the first": lambda item: only(0, item),
    }
    several: dict[str, Habit] = {
        "nothing": coin(0),
        **{f"each word at {chance:.0%}": coin(chance) for chance in (0.3, 0.5, 0.7)},
        "all": coin(1),
        "literal words": lambda item: [match_key(word) in match_key(item.text) for word in item.words],
    }
    return shared if one_choice else shared | several


def flagged_shares(study: Study, workers: int) -> dict[str, float]:
    design, rng = current_design(study.database), random.Random(0)
    pool = [item for item in load_items(study.database, design.id) if item.kind is ItemKind.CHECK]
    shares = {}
    for name, habit in habits(design.task.one_choice, rng).items():
        rows = []
        for worker in range(workers):
            distinct = {item.text_id: item for item in rng.sample(pool, len(pool))}
            for item in list(distinct.values())[: design.checks_per_worker]:
                ticks = "".join("01"[ticked] for ticked in habit(item))
                rows.append((str(worker), ticks, meets(item.expected, ticks) if ticks else None))
        answers = pd.DataFrame(rows, columns=["worker", "ticks", "passed"])
        answers = answers.assign(kind=ItemKind.CHECK, source="simulated", seconds=10.0, design_id=design.id)
        answers = answers.assign(sitting_id=0, ignored_instruction=False)
        shares[name] = sitting_quality(answers, study.settings.report)["failed_checks"].mean()
    return shares


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="+")
    parser.add_argument("--workers", type=int, default=5_000)
    arguments = parser.parse_args()
    table = pd.DataFrame({path: flagged_shares(Study(path), arguments.workers) for path in arguments.studies})
    print("Workers flagged (%)")
    print((100 * table).round(1).to_string(na_rep="–"))
