"""Layouts, and the files that must be refused."""

import json

import pandas as pd
import pytest

from analysis.exclusions import judgments
from analysis.statistics.judgments import repeat_sightings
from benchmarks.answering import add_answers
from study.records import ItemKind, Source
from study.store.designs import load_items
from study.store.judgments import answer_table
from tests.exports.crowd import (
    annotation,
    stored,
    task_items,
    toloka_row,
    turkle_row,
    write_annotations,
    write_rows,
)


@pytest.mark.parametrize(
    "answer",
    [
        {"Answer.rel": "1|3"},
        {"Answer.rel.1": "true", "Answer.rel.2": "false", "Answer.rel.3": "TRUE"},
        {"Answer.rel.1.on": "true", "Answer.rel.2.on": "false", "Answer.rel.3.on": "true"},
        {"Answer.taskAnswers": json.dumps([{"rel": {"1": True, "2": False, "3": True}}])},
        {
            "Answer.taskAnswers": json.dumps(
                [{"rel.1": {"on": True}, "rel.2": {"on": False}, "rel.3": {"on": True}}]
            )
        },
        {"Answer.taskAnswers": json.dumps([{"ticks": ["1", "3"], "comment": "hello"}])},
    ],
)
def test_mechanical_turk_with_its_short_rows(answer, study, ids, load, tmp_path):
    row = {"AssignmentId": "3A", "WorkerId": "A1", "AssignmentStatus": "Submitted", "Input.item": ids[0]}
    path = write_rows(tmp_path / "batch.csv", [row | answer])
    path.write_bytes(path.read_bytes().replace(b"\r\n", b",Approve,Reject\r\n", 1))
    assert load(path).code == 0
    assert stored(study) == {("mturk:A1", ids[0]): ("101", "counted")}


def test_none_ticked_and_skipped_stay_apart(study, ids, load, tmp_path):
    given = [annotation(1, []), annotation(2, ["none"]), annotation(3, [], was_cancelled=True)]
    given.append(annotation(4, ["2"], last_action="rejected"))
    done = load(write_annotations(tmp_path / "export.json", zip(ids, given, strict=False)))
    assert "4 added" in done.err and "1 skipped" in done.err and "1 rejected" in done.err
    assert [stored(study)["labelstudio:1", item_id] for item_id in ids[:4]] == [
        ("000", "counted"),
        ("000", "counted"),
        ("", "skipped"),
        ("010", "rejected"),
    ]


def test_toloka_shares_out_a_pages_time(study, ids, load):
    times = {"started": "2023-11-28T17:47:08.5", "submitted": "2023-11-28T17:47:28.5"}
    load([toloka_row(item_id, ["2"], 3, **times) for item_id in ids[:2]])
    assert answer_table(study.database)["seconds"].tolist() == [10, 10]


@pytest.mark.parametrize(
    ("delimiter", "encoding"), [(";", "utf-8-sig"), ("\t", "utf-16"), (",", "cp1252"), ("", "")]
)
def test_a_file_that_went_through_excel(write_xlsx, delimiter, encoding, study, ids, load, tmp_path):
    rows = [toloka_row(ids[0], ["1", "3"], 3, worker="zoé"), toloka_row(ids[1], ["none"], 3, worker="zoé")]
    load(rows)
    saved = [
        {name: {"true": "TRUE", "false": "FALSE"}.get(cell, cell) for name, cell in row.items()}
        for row in rows
    ]
    if delimiter:
        write_rows(tmp_path / "saved", saved, delimiter, encoding)
    else:
        write_xlsx(pd.DataFrame(saved).replace({"TRUE": True, "FALSE": False}), tmp_path / "saved")
    assert "0 added, 0 updated, 2 already known" in load(tmp_path / "saved").err


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ({"Input.item_id": "zzzzzzzzzzzz"}, "from another study or design"),
        ({"Input.item_id": ""}, "id is missing"),
        ({"Input.item_id": "1.29403E+18"}, "a spreadsheet rounded the item's id"),
        ({"Turkle.Username": "1.29403E+18"}, "a spreadsheet rounded the worker's id"),
        ({"Answer.ticks": "4"}, "not among the item's choices"),
        ({"Answer.ticks": "guitar"}, "not among the item's choices"),
        ({"Answer.ticks": "['1', 'none']"}, "--skip-unclear"),
        ({"Status": "maybe"}, "the status “maybe”"),
    ],
)
def test_one_bad_row_refuses_the_file(fault, reason, study, ids, load):
    refused = load([turkle_row(ids[0], "1"), turkle_row(ids[1], "1", serial=2) | fault])
    assert refused.code == 2 and "row 3: " in refused.err and reason in refused.err
    assert stored(study) == {}


def test_a_refused_file_does_not_hold_up_the_others(study, ids, load, tmp_path):
    good = write_rows(tmp_path / "good.csv", [turkle_row(ids[0], "1")])
    done = load([turkle_row("unknown", "1")], tmp_path / "missing.csv", good)
    assert done.code == 2 and "Refused 2 of 3 files" in done.err and "good.csv: 1 added" in done.err


def test_contradictions_can_be_skipped(study, ids, load):
    load([turkle_row(ids[0], "1|none")], "--skip-unclear")
    assert stored(study) == {("turkle:ann", ids[0]): ("", "skipped")}


def test_a_practice_item_was_never_sent(study, load):
    practice = next(item for item in load_items(study.database) if item.kind is ItemKind.PRACTICE)
    assert load([turkle_row(practice.id, "1")]).code == 2


def test_a_mapping_reads_any_layout(study, load):
    item = task_items(study)[0]
    rows = [{"Q": f"ID: {item.id} Which words?", "Who": "007", "Chosen": item.words[1], "OK": "承認"}]
    assert "--item-column" in load(rows).err
    assert "no worker column (found: Q, Who" in load(rows, "--platform", "other", "--item-column", "q").err
    mapping = [
        "--item-column",
        "q",
        "--worker-column",
        "2",
        "--answer-column",
        "Chosen",
        "--status-column",
        "OK",
    ]
    assert load(rows, "--platform", "lancers", *mapping).code == 0
    assert stored(study) == {("lancers:007", item.id): ("010", "counted")}


def test_an_empty_cell_of_an_unknown_layout_needs_a_meaning(study, ids, load):
    rows = [{"設問ID": ids[0], "回答者ID": "a", "回答": ""}]
    assert "--blank none or --blank skipped" in load(rows).err
    load(rows, "--blank", "none")
    assert stored(study) == {("yahoo:a", ids[0]): ("000", "counted")}


def test_a_first_answer_is_not_taken_for_the_header(ids, load, tmp_path):
    (tmp_path / "bare.tsv").write_text(f"{ids[0]}\ta\t1\n{ids[1]}\ta\t2\n", encoding="utf-8")
    mapping = ["--item-column", "1", "--worker-column", "2", "--answer-column", "3"]
    assert "Add a header row" in load(tmp_path / "bare.tsv", "--platform", "yahoo", *mapping).err


def test_a_file_cannot_pass_for_another_platforms(ids, load):
    assert "columns of turkle results" in load([turkle_row(ids[0], "1")], "--platform", "other").err


@pytest.mark.parametrize(
    "content",
    ["", "[", "{}", "[1]", '[{"annotations": 1}]', '[{"data": {}, "annotations": [{}]}]', "[" * 99_999],
    ids=lambda content: content[:20],
)
def test_broken_json_gets_a_message(content, load, tmp_path):
    (tmp_path / "export.json").write_text(content, encoding="utf-8")
    assert load(tmp_path / "export.json").code == 2


def test_an_export_with_no_answers_yet(load, tmp_path):
    assert "0 added" in load(write_annotations(tmp_path / "export.json", [])).err


def test_an_earlier_round_still_imports(study, ids, load, legivec, designed_study, tmp_path):
    legivec("export", study.path, "--platform", "turkle", "--out", tmp_path / "out")
    designed_study(study=study)
    assert load([turkle_row(ids[0], "1")]).code == 0
    assert answer_table(study.database)["design_id"].tolist() == [1]


def test_platforms_and_the_app_meet_in_one_table(study, ids, load):
    add_answers(study.database, "lab", Source.HUMAN, [("ann", ids[0], "100")])
    load([turkle_row(item_id, "1", serial=n) for n, item_id in enumerate(ids)])
    load([toloka_row(ids[0], ["1"], 3), toloka_row(ids[0], ["1"], 3, "bob", status="REJECTED")])
    table = judgments(study)
    counted = table[(table["excluded"] == 0) & (table["item_id"] == ids[0])]
    assert set(counted["worker"]) == {"lab:ann", "turkle:ann", "toloka:ann"}  # one more than the item's slots
    assert repeat_sightings(table) == 4


def test_a_lost_or_renamed_answer_is_not_read_as_none(study, ids, load, tmp_path):
    row = toloka_row(ids[0], ["2"], 3)
    del row["OUTPUT:ticks_2"]
    assert "lost its column OUTPUT:ticks_2" in load([row]).err
    renamed = annotation(1, ["2"])
    renamed["result"][0]["from_name"] = "rel"
    export = write_annotations(tmp_path / "export.json", [(ids[0], renamed)])
    assert "--answer-column" in load(export).err
    assert "no answer column" in load([{"annotation_id": 1, "annotator": 1, "item_id": ids[0]}]).err
    load(export, "--answer-column", "rel")
    assert stored(study) == {("labelstudio:1", ids[0]): ("010", "counted")}


def test_a_download_that_was_cut_short_says_so(ids, load, tmp_path):
    export = write_annotations(tmp_path / "export.json", [(ids[0], annotation(1, ["1"]))])
    export.write_bytes(export.read_bytes()[:-9])
    assert "damaged JSON" in load(export).err


@pytest.mark.parametrize(
    ("options", "message"),
    [(["--tick", "x"], "Leave out --tick"), (["--worker", "ann", "--anonymous"], "not both")],
)
def test_an_option_that_would_be_ignored_is_refused(options, message, ids, load, tmp_path):
    row = {"item_id": ids[0], "worker": "ann", "answer": "none"}
    done = load(write_rows(tmp_path / "a.csv", [row]), "--platform", "other", *options)
    assert (done.code, message in done.err) == (2, True), done.err


def test_prolifics_reviews_take_no_option_about_answers(load, tmp_path):
    row = {"Submission id": "s", "Participant id": "p", "Status": "APPROVED"}
    done = load(write_rows(tmp_path / "a.csv", [row]), "--blank", "none", "--answer-column", "Status")
    assert "no use for --answer-column, --blank" in done.err
