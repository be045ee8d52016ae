import random

import numpy as np
import pandas as pd
import pytest

from analysis.simulation import Simulator, latin_square
from study.records import ItemKind, Source, Status
from study.store.answers import add_answers
from study.store.designs import load_items

RATES = {"dbow": 0.5, "dm": 0.42, "control": 0.15}


@pytest.fixture(scope="session")
def simulated():
    """A judgment table as a user would hold it: plain strings and numbers, and no source."""

    def simulate(assignment=None, seed=0, rates=RATES):
        assignment = assignment or latin_square(12, 18, len(rates))
        table = Simulator(rates).run(assignment, np.random.default_rng(seed)).judgments.drop(columns="source")
        return table.astype(dict.fromkeys(["worker", "text_id", "condition", "word", "group"], str))

    return simulate


@pytest.fixture(scope="session")
def answer_all():
    """One worker answers every item of a round at random, and passes or fails its checks."""

    def answer(
        study, worker, *, passes=True, seconds=9.0, status=Status.COUNTED, source=Source.HUMAN, round_=None
    ):
        rng, rows = random.Random(worker), []
        for item in sorted(
            load_items(study.database, round_), key=lambda item: (item.text_id, item.condition)
        ):
            if item.kind is ItemKind.TASK:
                chance = 0.1 if item.condition == "control" else 0.5
                ticked = {word for word in sorted(item.words) if rng.random() < chance}
                rows.append(
                    (worker, item.id, "".join("01"[word in ticked] for word in item.words), status, seconds)
                )
            elif item.kind is ItemKind.CHECK:
                rows.append(
                    (worker, item.id, item.expected if passes else "0" * len(item.words), status, seconds)
                )
        add_answers(study.database, "web", source, rows)

    return answer


@pytest.fixture(scope="session")
def predictions():
    """Stored predictions of models that know the label of a share of the texts and guess the rest."""

    def predict(skills, classes=2, seeds=1, texts=300):
        rng, names = np.random.default_rng(0), np.array(["positive", "negative", "neutral"][:classes])
        labels = rng.choice(names, texts)
        return pd.concat(
            pd.DataFrame({"model": model, "classes": classes, "seed": seed, "label": labels}).assign(
                text_id=[f"t{number}" for number in range(texts)],
                predicted=np.where(rng.random(texts) < skill, labels, rng.choice(names, texts)),
            )
            for model, skill in skills.items()
            for seed in range(1, seeds + 1)
        )

    return predict
