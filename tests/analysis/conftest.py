import random

import numpy as np
import pandas as pd
import pytest
from sqlalchemy import update

from benchmarks.answering import add_answers
from benchmarks.simulation import Simulator, latin_square
from study.records import ItemKind, Source, Status
from study.store.database import writing
from study.store.designs import load_items
from study.store.schema import designs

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


@pytest.fixture(scope="session")
def store_conditions():
    def store(study, round_, *conditions):
        with writing(study.database) as connection:
            connection.execute(update(designs).where(designs.c.id == round_).values(conditions=conditions))

    return store


@pytest.fixture(scope="session")
def store_experiments():
    """Made-up measurements in the layout that `evaluate` stores."""
    results = {
        "correlations": (
            "architecture vectors test correlation words",
            [("dm", "input", "closed", 0.6, 90), ("dm", "input", "open", None, 0)],
        ),
        "tradeoff": (
            "model epoch f_score correlation",
            [("seeded-dm", n, 0.8 + n / 99, 1 - n / 9) for n in range(4)],
        ),
        "similarity": ("model dataset spearman pairs covered", [("seeded-dm", "nouns", 0.3, 900, 400)]),
        "tuning": ("architecture trial dev_f_score settings", [("dm", 0, 0.8, '{"window": 5}')]),
        "summed": (
            "features dimensions classifier hidden_layers split accuracy",
            [("summed", size, "network", 1, "dev", 0.8 + size / 9999) for size in (100, 200)]
            + [("1-of-K", None, "logistic", None, "test", 0.87)],
        ),
    }

    def store(study):
        for name, (columns, rows) in results.items():
            study.write_result(name, pd.DataFrame(rows, columns=columns.split()))

    return store
