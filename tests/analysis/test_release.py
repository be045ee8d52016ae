import json

import pandas as pd
import pytest

from study.folder.scored_labels import record_scored_labels
from study.records import ItemKind, Source, Status
from study.store.answers import add_answers
from study.store.designs import load_items
from study.tasks.sentiment import SENTIMENT

TEXTS = ['@user =1+1, and "more"\non two lines', "NA", "An offensive post", *(f"Post {n}" for n in range(5))]


@pytest.fixture
def study(designed_study, answer_all, predictions):
    """Twelve people in a round after a pilot, with one of each kind that does not count, and then votes."""
    study = designed_study(
        TEXTS[:3],
        conditions=("old", "control"),
        words=5,
        report={"exclude_workers": ["web:secret-3"]},
        text={"mecab_dictionary": "/home/secret/neologd"},
        evaluate={"similarity_files": [r"C:\Users\secret\nouns.csv"]},
    )
    answer_all(study, "secret-0")
    designed_study([*TEXTS, TEXTS[2]], conditions=("new", "control"), words=5, study=study)
    for number in range(1, 13):
        answer_all(study, f"secret-{number}", round_=2, passes=number != 5)
    answer_all(study, "secret-rejected", round_=2, status=Status.REJECTED)
    answer_all(study, "secret-sheet", round_=2, source=Source.MODEL)
    offensive = next(item for item in load_items(study.database, 2) if item.text == TEXTS[2])
    add_answers(study.database, "web", Source.HUMAN, [("secret-upset", offensive.id, "", Status.REPORTED)])
    designed_study(TEXTS[:1], task=SENTIMENT, study=study)
    (ballot,) = (item for item in load_items(study.database, 3) if item.kind is ItemKind.TASK)
    add_answers(study.database, "web", Source.HUMAN, [(f"secret-{n}", ballot.id, "10000") for n in (1, 2)])
    study.write_result("predictions", predictions({"seeded-dbow": 0.8, "random-dbow": 0.6}))
    record_scored_labels(study, study.corpus())
    return study


def everything_in(folder):
    return b"".join(file.read_bytes() for file in folder.rglob("*.*")).decode("utf-8", "replace")


@pytest.mark.usefixtures("without_figures")
def test_a_release_names_nobody_and_gives_the_same_figures(study, legivec, tmp_path):
    out = tmp_path / "release"
    outcome = legivec("release", study.path, "--out", out)
    assert outcome.code == 0, outcome.err
    assert "Left out 2 texts that judges reported" in outcome.err
    published = everything_in(out)
    item_ids = [item.id for item in load_items(study.database)]
    assert not [secret for secret in ("secret", "web:", TEXTS[2], *item_ids) if secret in published]
    texts = pd.read_csv(out / "texts.csv", dtype=str, keep_default_na=False)
    assert {"'" + TEXTS[0], "NA"} < set(texts["text"])

    assert legivec("report", study.path).code == legivec("report", out).code == 0
    assert not [
        secret for secret in ("/home", "Users", TEXTS[2]) if secret in everything_in(study.report_path)
    ]
    original, again = (
        json.loads((folder / "report.json").read_bytes())
        for folder in (study.report_path, tmp_path / "release-report")
    )
    assert all(original[key] for key in ("bootstrap", "examples", "sensitivity", "votes", "f_contrasts"))
    for found in (original, again):
        found["models_against_people"][0].pop("judge")
    assert again == original


def test_ids_only_and_withdrawn_workers(study, answer_all, legivec, tmp_path):
    out = tmp_path / "release"
    legivec("release", study.path, "--out", out)
    before = (out / "judgments.csv").read_bytes()
    answer_all(study, "secret-gone", round_=2, status=Status.RETURNED)
    outcome = legivec("release", study.path, "--out", out, "--ids-only", "--lang", "ja")
    assert "Left out 90 judgments by workers who withdrew" in outcome.err
    assert (out / "judgments.csv").read_bytes() == before
    assert "Post " not in everything_in(out)
    assert list(pd.read_csv(out / "texts.csv").columns) == ["text_id", "rounds"]
    assert "データシート" in (out / "README.md").read_text("utf-8")

    (out / "release.json").write_text('{"format": 1, "rounds": [3]}', "utf-8")
    refused = legivec("report", out)
    assert (refused.code, "damaged, or from a newer legivec" in refused.err) == (2, True)


def test_a_release_overwrites_nothing_else(designed_study, answer_all, legivec, tmp_path):
    study = designed_study()
    assert "nothing to release" in legivec("release", study.path, "--out", tmp_path).err
    answer_all(study, "ann")
    (tmp_path / "README.md").write_text("Mine", "utf-8")
    assert legivec("release", study.path, "--out", tmp_path).code == 2
    assert (tmp_path / "README.md").read_text("utf-8") == "Mine"
