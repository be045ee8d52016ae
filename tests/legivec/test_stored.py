"""Studies as earlier versions stored them, with what those versions printed. Never rewrite one.

Their texts are model-written and their answers simulated.
"""

import io
import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from annotate.app import create_app
from study.corpus.storage import load_other_columns
from study.folder import Study
from study.folder.links import study_links
from study.folder.scored_labels import scores_are_stale
from study.store.designs import all_designs
from study.store.model_judges import judge_records

STORED = Path(__file__).parent / "stored"
UNFINISHED_SESSION = "b" * 32


def table(text):
    return pd.read_csv(io.StringIO(text), dtype={"text_id": str})


@pytest.mark.parametrize(("name", "rounds"), [("format-1", 1), ("format-2", 2), ("format-3", 3)])
def test_a_stored_study_opens_whole(legivec, tmp_path, name, rounds):
    stored = STORED / name
    study = shutil.copytree(stored / "study", tmp_path / "study")
    printed = {
        "judgments.csv": legivec("judgments", study),
        "explained.csv": legivec("explain", study, "Great pizza on the train", "--top", 3, "--format", "csv"),
    }
    for file, done in printed.items():
        then = table((stored / file).read_text(encoding="utf-8"))
        assert not then.empty
        # Processors round differently.
        pd.testing.assert_frame_equal(table(done.out)[then.columns], then, atol=0.01)

    assert legivec("report", study).code == 0
    findings = json.loads((study / "report" / "report.json").read_bytes())
    assert findings["readability"] and findings["f_scores"] and findings["correlations"]
    assert "Text 3 of" in create_app(Study(study)).test_client().get(f"/judge/{UNFINISHED_SESSION}").text
    assert f"Round {rounds + 1}" in legivec("design", study, "--texts", 2).err


def test_an_older_report_is_kept_beside_the_new_one(legivec, tmp_path):
    study = shutil.copytree(STORED / "format-2" / "study", tmp_path / "study")
    (study / "report").mkdir()
    (study / "report" / "methods.md").write_text("As I edited it")
    assert [legivec("report", study).code for _ in range(2)] == [0, 0]
    assert (study / "report-before-0.3" / "methods.md").read_text() == "As I edited it"


@pytest.mark.parametrize("label", [None, "neutral"])
def test_format_1_is_converted_once_when_opened(tmp_path, label):
    folder = shutil.copytree(STORED / "format-1" / "study", tmp_path / "study")
    rows = [json.loads(line) for line in (folder / "corpus.jsonl").read_text(encoding="utf-8").splitlines()]
    rows[0][1] = "fish &amp;amp; chips"
    tested = next(row for row in rows if row[2:4] == ["positive", "test"])
    tested[2] = label or tested[2]
    (folder / "corpus.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    votes = {"format": 1, "columns": {"text_id": [tested[0]], "label": [""]}}
    (folder / "results" / "labels-before-votes.json").write_text(json.dumps(votes))
    typed = (folder / "study.toml").read_bytes()

    for _ in range(2):
        (folder / "study.toml").write_bytes(typed)  # as after an interruption
        study = Study(folder)
        assert study.corpus()["text"][0] == "fish &amp; chips"
        assert study.corpus()["label"].tolist() == [row[2] for row in rows]
        assert scores_are_stale(study) == bool(label)
    assert Study(folder).settings.format == 3


def test_format_2_keeps_its_sittings_pay_imports_matrix_and_columns(legivec, tmp_path):
    stored = STORED / "format-2"
    study = Study(shutil.copytree(stored / "study", tmp_path / "study"))
    workers = create_app(study).test_client().get(study_links(study).owner + "workers.csv")
    printed = {
        "workers.csv": workers.data.decode("utf-8-sig"),
        "weights.csv": legivec("weights", study.path, "--condition", "topics").out,
    }
    for file, now in printed.items():
        then = table((stored / file).read_text(encoding="utf-8"))
        if file == "workers.csv":
            # Format 2 pooled times and flags over a worker's sittings, and took a skipped check as failed.
            then = then.drop(columns=["median_seconds", "flags"])
            then[["checks", "checks_failed"]] -= then[["checks_skipped"]].to_numpy()
        pd.testing.assert_frame_equal(table(now)[then.columns], then)
    columns = load_other_columns(study.corpus_path, study.corpus()["text_id"])
    assert columns["region"].tolist() == ["north", "south", "east"] * 30
    assert [(judge.design_id, judge.model) for judge in judge_records(study.database)] == [(2, "stand-in")]

    lists = tmp_path / "lists"
    paying = legivec("export", study.path, "--platform", "prolific", "--out", lists, "--bonus", 0.5)
    assert "nothing is owed" in paying.err
    assert (lists / "approve-1.txt").read_text(encoding="utf-8").split() == ["approved"]

    before = len(study.ledger().answers)
    assert legivec("import", study.path, 2, "--undo").code == 0
    assert len(study.ledger().answers) == before - 12


def test_format_3_keeps_its_pilot_planned_tests_names_and_exclusion(legivec, tmp_path):
    stored = STORED / "format-3"
    study = Study(shutil.copytree(stored / "study", tmp_path / "study"))
    pilot, fit, main = all_designs(study.database)
    assert (pilot.pilot, fit.task.name, main.pilot, main.settings["words"]) == (True, "fit", False, 5)
    assert main.contrasts == (("seeded-dbow", "shuffled:seeded-dbow"),)
    assert list(study.ledger().excluded_workers) == ["csv:3-0-0"]
    now = legivec("weights", study.path, "--condition", "named:topics").out
    pd.testing.assert_frame_equal(table(now), table((stored / "weights.csv").read_text(encoding="utf-8")))
