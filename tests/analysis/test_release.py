import json

import pandas as pd
import pytest

from benchmarks.answering import add_answers
from benchmarks.stand_in import says, stand_in
from study.folder import Study
from study.folder.scored_labels import record_scored_labels
from study.records import ItemKind, Source, Status
from study.settings import render_settings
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
        json.loads((folder / "report.json").read_bytes(), parse_float=lambda text: round(float(text), 11))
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


def test_a_voter_who_withdrew_leaves_no_row(designed_study, legivec, tmp_path):
    study = designed_study(1, task=SENTIMENT)
    (ballot,) = load_items(study.database)
    votes = [("ann", ballot.id, "10000", Status.COUNTED, 5), ("gone", ballot.id, "01000", Status.RETURNED, 7)]
    add_answers(study.database, "web", Source.HUMAN, votes)
    assert legivec("release", study.path, "--out", tmp_path).code == 0
    assert json.loads((tmp_path / "release.json").read_bytes())["workers"]["counted"] == [1]


def test_a_release_overwrites_nothing_else(designed_study, answer_all, legivec, tmp_path):
    study = designed_study()
    assert "nothing to release" in legivec("release", study.path, "--out", tmp_path).err
    answer_all(study, "ann")
    (tmp_path / "README.md").write_text("Mine", "utf-8")
    assert legivec("release", study.path, "--out", tmp_path).code == 2
    assert (tmp_path / "README.md").read_text("utf-8") == "Mine"


def test_files_that_the_user_made_or_filled_in_stay(
    designed_study, answer_all, legivec, tmp_path, without_figures
):
    study, paper, release = designed_study(), tmp_path / "paper", tmp_path / "release"
    answer_all(study, "ann")
    paper.mkdir()
    (paper / "references.bib").write_text("Mine", "utf-8")
    refused = legivec("report", study.path, "--out", paper)
    assert (refused.code, "references.bib" in refused.err, everything_in(paper)) == (2, True, "Mine")

    for command, folder, name in (
        ("report", tmp_path / "own", "methods.tex"),
        ("release", release, "README.md"),
    ):
        legivec(command, study.path, "--out", folder)
        (folder / name).write_text("Filled in", "utf-8")
        assert legivec(command, study.path, "--out", folder).code == 0
        answer_all(study, f"after-{command}")
        assert legivec(command, study.path, "--out", folder).code == 2
        assert (folder / name).read_text("utf-8") == "Filled in"


def with_markers(settings):
    """Every setting that takes any text, but for the two that exist to be printed."""
    marked = {}
    for name, field in type(settings).model_fields.items():
        value = getattr(settings, name)
        if hasattr(type(value), "model_fields"):
            marked[name] = with_markers(value)
        elif field.annotation in (str, list[str]) and name not in ("pay", "database_url", "exclude_workers"):
            marker = (
                f"https://example.org/MARKER-{name}"
                if name.endswith("url")
                else f"MARKER{name.replace('_', '')}"
            )
            marked[name] = marker if field.annotation is str else [marker]
    return settings.model_copy(update=marked)


@pytest.mark.usefixtures("without_figures")
def test_no_free_text_is_published(make_study, answer_all, legivec, tmp_path):
    pytest.importorskip("openai")
    study, folder = make_study(), tmp_path / "MARKER-folder"
    folder.mkdir()
    corpus = study.corpus()
    study.write_corpus(corpus.assign(author="MARKER-author"))
    matrix = (
        pd.DataFrame(
            {f"{chr(97 + n)}-topic": range(n, n + len(corpus)) for n in range(12)}, corpus["text_id"]
        )
        % 13
    )
    matrix.to_csv(folder / "nmf.csv")
    marked = with_markers(study.settings)
    file = study.path / "study.toml"
    file.write_text(render_settings(study.settings.model_copy(update={"serve": marked.serve})), "utf-8")
    options = "--scores", f"nmf={folder / 'nmf.csv'}", "--conditions", "nmf,shuffled", "--texts", 4
    assert legivec("design", study.path, *options).code == 0
    answer_all(study, "MARKER-worker", passes=False)
    prompts = []
    with stand_in(lambda request: prompts.append(request) or says({"ticked": []})) as url:
        assert legivec("judge", study.path, "--model", "small", "--url", url).code == 0
    assert "MARKERinstructions" in str(prompts)
    file.write_text(render_settings(marked), "utf-8")
    assert file.read_text("utf-8").count("MARKER") >= 9

    for command in ("report", "release"):
        outcome = legivec(command, study.path, "--out", tmp_path / command)
        assert outcome.code == 0, outcome.err
        assert [
            text for text in ("MARKER", url) if text in everything_in(tmp_path / command) + outcome.out
        ] == []
    study.database.dispose()


def test_a_release_follows_the_rounds_own_masking(make_study, answer_all, legivec, tmp_path):
    study = make_study(design={"mask": False})
    legivec("design", study.path, "--conditions", "lookup,shuffled", "--texts", 4)
    answer_all(study, "ann")
    file = study.path / "study.toml"
    file.write_text(file.read_text("utf-8").replace("mask = false", "mask = true"), "utf-8")
    assert Study(study.path).settings.design.mask
    assert "design.mask off" in legivec("release", study.path, "--out", tmp_path).err
    datasheet = (tmp_path / "README.md").read_text("utf-8")
    assert "were not masked (Round 1)" in datasheet and "were masked" not in datasheet
    study.database.dispose()


@pytest.mark.usefixtures("without_figures")
def test_a_release_of_format_1_is_still_reported(designed_study, answer_all, legivec, tmp_path):
    study, file = designed_study(), tmp_path / "release" / "release.json"
    answer_all(study, "ann", passes=False)
    legivec("release", study.path, "--out", file.parent)
    stored = json.loads(file.read_bytes()) | {"format": 1}
    del stored["workers"]["design_id"], stored["workers"]["counted"]
    file.write_text(json.dumps(stored), "utf-8")
    assert legivec("report", file.parent).code == 0
    (sitting,) = json.loads((tmp_path / "release-report" / "report.json").read_bytes())["workers"]
    assert (sitting["design_id"], sitting["flags"], sitting["counted"]) == ("1", "failed checks", True)
