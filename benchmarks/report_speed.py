"""Time and peak memory of `report` and `release`, start-up and figures included, on simulated judgments.

python benchmarks/report_speed.py [--size WORKERS TEXTS SCREENS] [--runs 3] [--keep DIR]
"""

import argparse
import statistics
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from answering import add_answers
from measuring import measure
from simulation import Simulator, latin_square

from study.corpus.storage import CORPUS_COLUMNS
from study.design.items import ShownText, task_items
from study.folder import Study
from study.methods.conditions import Condition
from study.records import Design, Layout, Source
from study.settings import Settings
from study.store.designs import freeze
from study.tasks.relatedness import RELATEDNESS

RATES = {"seeded-dbow": np.linspace(0.62, 0.3, 10), "seeded-dm": np.linspace(0.55, 0.25, 10), "control": 0.15}
SIZES = [(90, 30, 30), (1000, 1100, 100)]  # workers, texts, screens a worker


def simulated(workers, texts, screens):
    """Every twentieth worker is too fast, so that the results without them are computed too."""
    rng = np.random.default_rng(1)
    table = Simulator(RATES).run(latin_square(workers, texts, len(RATES), screens), rng).judgments
    pace = np.where(table["worker"].cat.codes % 20 == 0, 0.1, 1)
    seconds = pace * rng.lognormal(2.3, 0.4, len(table) // 10).repeat(10)
    return table.assign(seconds=seconds.round(2), source="human")


def as_study(table, path):
    study = Study.create(path, Settings(language="en"), pd.DataFrame(columns=CORPUS_COLUMNS))
    lists = table.drop_duplicates(["text_id", "condition", "rank"])
    texts = {
        text_id: ShownText(f"Text {text_id}", group) for text_id, group in lists[["text_id", "group"]].values
    }
    items = task_items(lists, texts, Layout.LIST)
    conditions = tuple(map(Condition, RATES))
    freeze(study.database, Design(RELATEDNESS, Layout.LIST, 30, 100, 0, False, conditions), items)
    by_list = {(item.text_id, item.condition): item for item in items}
    screens = table.iloc[::10][["worker", "text_id", "condition", "seconds"]].itertuples(index=False)
    rows = []
    for (worker, *key, seconds), related in zip(
        screens, table["related"].to_numpy().reshape(-1, 10), strict=True
    ):
        item = by_list[tuple(key)]
        ticks = "".join(
            str(related[word.rank - 1]) for word in sorted(item.listed, key=lambda word: word.position)
        )
        rows.append((worker, item.id, ticks, "counted", seconds))
    add_answers(study.database, "web", Source.HUMAN, rows)
    study.database.dispose()
    return path


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, nargs=3, help="workers, texts and screens a worker")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the inputs and reports")
    options = parser.parse_args()
    print("| Judgments | Command | Seconds | CPU seconds | Peak MB |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        for size in [options.size] if options.size else SIZES:
            table = simulated(*size)
            count, study = len(table), as_study(table, folder / f"study{len(table)}")
            commands = {
                "report": ("report", study),
                "release": ("release", study, "--out", folder / f"release{count}"),
            }
            for name, command in commands.items():
                runs = [measure("-m", "legivec", *command) for _ in range(options.runs)]
                seconds, cpu, peak = map(statistics.median, zip(*runs, strict=True))
                print(f"| {count:,} | {name} | {seconds:.1f} | {cpu:.1f} | {peak:.0f} |", flush=True)


if __name__ == "__main__":
    main()
