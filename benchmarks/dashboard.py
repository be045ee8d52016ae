"""The owner's dashboard while answers arrive: python benchmarks/dashboard.py [--judgments 90000]

Simulated workers fill a round of three conditions and three judges, with ten words a screen. One more answer
is stored before each view, so that no view can reuse the one before it.
"""

import argparse
import random
import statistics
import tempfile
import time
from pathlib import Path

import pandas as pd

from annotate.app import create_app
from study.corpus.storage import CORPUS_COLUMNS
from study.design.items import new_item_id
from study.folder import Study
from study.folder.links import study_links
from study.methods.conditions import Condition
from study.records import Design, Item, ItemKind, Layout, ListedWord
from study.settings import Settings
from study.store.collection import new_token
from study.store.designs import freeze
from study.store.service import Reply, SessionService
from study.tasks.relatedness import RELATEDNESS

CONDITIONS, JUDGES, WORDS, SCREENS, VIEWS = ("a", "b", "control"), 3, 10, 50, 20


def designed_study(folder, texts):
    settings = Settings(language="en", serve={"signups_per_minute": 100_000})
    study = Study.create(folder, settings, pd.DataFrame(columns=CORPUS_COLUMNS))
    items = []
    for text in range(texts):
        for condition in CONDITIONS:
            words = tuple(f"word{n}" for n in random.sample(range(264), WORDS))
            listed = tuple(ListedWord(condition, n + 1, n, word) for n, word in enumerate(words))
            shown = f"t{text}", f"Post {text}", words, condition, ("positive", "negative")[text % 2]
            items.append(Item(new_item_id(), ItemKind.TASK, *shown, listed=listed))
    named = tuple(map(Condition, CONDITIONS))
    freeze(
        study.database, Design(RELATEDNESS, Layout.LIST, JUDGES, min(SCREENS, texts), 0, False, named), items
    )
    return study


def answering(study):
    """Stores one answer at each step."""
    service = SessionService(study.database, study.settings.serve)
    while True:
        session = service.sign_up(new_token())
        service.finish_instructions(session.token)
        for item_id in session.sitting.plan:
            service.answer(
                session.token, Reply(service.item(item_id), "".join(random.choices("01", k=WORDS)))
            )
            yield


def main(judgments):
    with tempfile.TemporaryDirectory() as folder:
        texts = judgments // (len(CONDITIONS) * JUDGES * WORDS)
        study = designed_study(Path(folder), texts)
        steps = answering(study)
        for _ in range(texts * len(CONDITIONS) * JUDGES - VIEWS):
            next(steps)
        client, address, clock, cpu = create_app(study).test_client(), study_links(study).owner, [], []
        for _ in range(VIEWS):
            next(steps)
            started = time.perf_counter(), time.process_time()
            assert "Top-5" in client.get(address).text
            clock.append(1000 * (time.perf_counter() - started[0]))
            cpu.append(1000 * (time.process_time() - started[1]))
        print(
            f"{len(study.ledger().judgments):,} judgments: median {statistics.median(clock):.0f} ms "
            f"({statistics.median(cpu):.0f} ms of CPU); first view, with its imports, {clock[0]:.0f} ms"
        )
        study.database.dispose()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--judgments", type=int, default=90_000)
    main(parser.parse_args().judgments)
