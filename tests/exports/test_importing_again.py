"""Corrections, reviews, double imports and undoing: what `import` prints is what counts."""

import csv
import io
import random
import re
from collections import Counter

import pytest

from exports.importing import import_file, undo_import
from exports.options import ImportOptions
from study.records import ItemKind
from study.store.designs import load_items
from study.store.workers import erase_worker, find_worker
from tests.exports.crowd import stored, task_items, ticks_of, toloka_row, turkle_row, write_rows

OTHER = ("--platform", "other")


def answers(ids, *given, worker="ann", **more):
    return [
        {"item": item_id, "worker": worker, "answer": one, **more}
        for item_id, one in zip(ids, given, strict=False)
    ]


def with_status(rows, status):
    return [row | {"status": status} for row in rows]


@pytest.mark.parametrize(("status", "stands"), [("approved", "counted"), ("rejected", "rejected")])
def test_a_correction_keeps_the_review(status, stands, study, sheet, load):
    load(with_status(sheet("ann", "tick_1"), status))
    assert "1 updated" in load(sheet("ann", "tick_2"), "--corrected").err
    assert next(iter(stored(study).values())) == ("010", stands)


@pytest.mark.parametrize("platform", ["other", "lancers"])
def test_edited_ticks_without_receipts_are_a_correction(platform, study, ids, load):
    load(answers(ids, "1", "2"), "--platform", platform)
    edited = answers(ids, "1", "3")
    assert "--corrected" in load(edited, "--platform", platform).err
    assert "1 updated, 1 already known" in load(edited, "--platform", platform, "--corrected").err
    assert [ticks for ticks, _ in stored(study).values()] == ["100", "001"]


def test_two_answers_to_one_item_keep_their_places_in_any_order(study, ids, load):
    rows = answers([ids[0]] * 2, "1", "2")
    load(rows, *OTHER)
    assert "0 updated, 2 already known" in load(rows[::-1], *OTHER).err


def test_a_check_may_come_again_only_with_another_batch(study, ids, load):
    check = next(item.id for item in load_items(study.database) if item.kind is ItemKind.CHECK)
    load(answers([check, ids[0]], "1", "1"), *OTHER)
    assert "--corrected" in load(answers([check, ids[0]], "2", "1"), *OTHER).err
    assert "1 by a worker who had answered" in load(answers([check, ids[1]], "2", "1"), *OTHER).err


def test_another_meaning_for_empty_answers(study, ids, load):
    for rows, options in [(answers(ids, "", "2"), OTHER), ([turkle_row(ids[0], "")], ())]:
        for blank, ticks in [("none", "000"), ("skipped", ""), ("none", "000"), ("skipped", "")]:
            assert load(rows, *options, "--blank", blank).code == 0
            assert stored(study)[f"{options[1] if options else 'turkle'}:ann", ids[0]][0] == ticks


def test_the_owners_latest_review_stands_and_is_what_is_printed(study, ids, load):
    for rows, options in [(answers(ids, "1"), ("--platform", "csv")), ([turkle_row(ids[0], "1")], ())]:
        for status, counts in [("rejected", 0), ("approved", 1), ("rejected", 0), ("", 0)]:
            printed = load(with_status(rows, status), *options).err
            assert f"{counts} counted in the figures" in printed and ("1 rejected" in printed) != counts
            assert (study.ledger().answers["excluded"] == 0).sum() == counts


def test_an_excluded_worker_is_not_said_to_count(designed_study, legivec, tmp_path):
    study = designed_study(texts=1, words=3, rows=10, report={"exclude_workers": ["turkle:ann"]})
    results = write_rows(tmp_path / "results.csv", [turkle_row(task_items(study)[0].id, "1")])
    printed = legivec("import", study.path, results).err
    assert "0 counted" in printed and "1 left out of the figures: listed in exclude_workers" in printed


@pytest.mark.parametrize(
    "review",
    [
        {"review_status": "Rejected"},
        {"判定": "非承認"},
        {"rejected": "TRUE"},
        {"status": "", "Decision": "reject"},
    ],
)
def test_a_review_is_read_under_any_name(review, study, ids, load):
    printed = load(answers(ids, "1", note="slow", **review), *OTHER).err
    assert stored(study) == {("other:ann", ids[0]): ("100", "rejected")}
    assert "status from" in printed and "Not read: note." in printed


def test_equal_ticks_in_anonymous_files_are_different_people(study, ids, load):
    rng = random.Random(0)
    files = [answers(ids, "1", *rng.choices("123", k=5), worker="") for _ in range(5)]
    for rows in files * 2:
        assert load(rows, *OTHER, "--anonymous").code == 0
    assert len(stored(study)) == 30
    assert "6 added" in load(files[0], *OTHER, "--anonymous", "--another-person").err


def test_an_anonymous_file_read_differently_does_not_count_twice(study, ids, load):
    rows = answers(ids, "1", "", worker="")
    load(rows, *OTHER, "--anonymous", "--blank", "none")
    assert "--undo 1" in load(rows, *OTHER, "--anonymous", "--blank", "skipped").err
    assert len(stored(study)) == 2


def test_one_file_under_two_platform_names(study, ids, load):
    load(answers(ids, "1", "2"), *OTHER)
    for rows in (answers(ids, "1", "2"), answers(ids, "1", "2", "3")):
        assert "with --platform other" in load(rows, "--platform", "lancers").err
    assert len(stored(study)) == 2


def test_one_sheet_under_two_names(study, sheet, load, tmp_path):
    rows = sheet("", "tick_1", "tick_2", "tick_3", "none")
    load(rows, "--worker", "ann")
    saved_again = write_rows(tmp_path / "saved.csv", rows, ";")
    assert all("would count twice" in load(copy, "--worker", "bob").err for copy in (rows, saved_again))
    assert len(stored(study)) == 4
    assert "4 added" in load(rows, "--worker", "bob", "--another-person").err


def test_a_long_sheet_signed_otherwise_is_a_copy(designed_study, legivec, tmp_path):
    study = designed_study(texts=20, conditions=["own"], rows=10)
    ids = [item.id for item in task_items(study)]
    for name, code in [("Ann", 0), ("Ann Lee", 2)]:
        results = write_rows(tmp_path / "sheet.csv", answers(ids, *[*range(1, 11)] * 2, worker=name))
        assert legivec("import", study.path, results, *OTHER).code == code


@pytest.mark.parametrize(("erased", "signed"), [("Ann", "ann"), ("ann", "ＡＮＮ"), ("007", "7")])
def test_an_erased_name_stays_out_in_any_spelling(erased, signed, study, sheet, load, legivec, tmp_path):
    load(write_rows(tmp_path / f"from {erased}.csv", sheet(erased, "tick_1")))
    erase_worker(study.database, find_worker(study.database, erased))
    assert "4 left out, because the worker was erased" in load(sheet(signed, "tick_1")).err
    assert stored(study) == {} and f"from {erased}" not in legivec("import", study.path, "--list").out


def test_a_models_answers_stay_apart_from_peoples(study, ids, load):
    assert (
        "1 counted as model answers" in load(answers(ids, "1", worker="a"), *OTHER, "--source", "model").err
    )
    load(
        answers(ids, "1", worker="b", source="model") + answers(ids, "2", worker="c", source="human"), *OTHER
    )
    assert load(answers(ids, "3", worker="d", source="model"), *OTHER, "--source", "human").code == 2
    assert "Pass --source" in load(answers(ids, "3", worker="d", source="gpt"), *OTHER).err
    assert "with the source model" in load(answers(ids[1:], "1", worker="a"), *OTHER).err
    table = study.ledger().answers
    assert dict(table[["worker", "source"]].values) == {
        "other:a": "model",
        "other:b": "model",
        "other:c": "human",
    }


def test_a_file_can_be_undone_and_read_differently(study, ids, load, legivec, tmp_path):
    results = write_rows(tmp_path / "gpt.csv", answers(ids, "1", "2"))
    load(results, *OTHER)
    undone = load(results, "--undo")
    assert "2 answers taken out" in undone.err and "has 0 of" in undone.err and stored(study) == {}
    assert "undone already" in load(results, "--undo").err
    assert "2 added" in load(results, *OTHER, "--source", "model").err
    listing = list(csv.DictReader(io.StringIO(legivec("import", study.path, "--list").out)))
    assert [(row["file"], row["source"], bool(row["undone"])) for row in listing] == [
        ("gpt.csv", "human", True),
        ("gpt.csv", "model", False),
    ]
    write_rows(results, answers(ids, "3"))
    assert "Import 2 had that name" in load(results, "--undo").err
    assert load(2, "--undo").code == 0 and stored(study) == {}


def test_undoing_a_correction_brings_the_original_back(study, sheet, load):
    load(sheet("ann", "tick_1"))
    load(with_status(sheet("ann", "tick_2"), "rejected"), "--corrected")
    assert "1 changed back" in load(2, "--undo").err
    assert ticks_of(study, "ann")[0] == "100" and "rejected" not in dict(stored(study).values()).values()


def test_undoing_is_like_never_having_imported(designed_study, database_url, tmp_path):
    """Each trial's worker `a` has one file undone, and `b` never had it."""
    study = designed_study(texts=1, words=3, rows=10, database_url=database_url)
    ids, rng = [item.id for item in task_items(study)], random.Random(1)
    for trial in range(6):
        files = [
            [
                (
                    item_id,
                    rng.choice("12"),
                    rng.choice("pq"),
                    rng.choice(["SUBMITTED", "APPROVED", "REJECTED"]),
                )
                for item_id in rng.sample(ids, 2)
            ]
            for _ in range(3)
        ]
        undone = trial % 3
        for worker in "ab":
            for number, file in enumerate(files):
                rows = [
                    toloka_row(i, [tick], 3, f"{worker}{trial}", page, status, n=number)
                    for i, tick, page, status in file
                ]
                if (worker, number) != ("b", undone):
                    path = write_rows(tmp_path / f"{worker}{number}.csv", rows)
                    import_file(study, path, ImportOptions(corrected=number == 1))
        undo_import(study, tmp_path / f"a{undone}.csv")
    states = Counter(
        (re.sub("[ab](?=[0-9])", "", worker), *rest, one) for (worker, *rest), one in stored(study).items()
    )
    assert set(states.values()) == {2}


def test_one_mistyped_review_does_not_make_the_rejections_count(ids, load):
    reviews = zip(ids, ["declined", "approved", "rejectd"], strict=False)
    rows = [{"item": item, "worker": "Ann", "answer": "1", "QC": review} for item, review in reviews]
    assert "“rejectd” is none of" in load(rows, "--platform", "other").err
    assert "1 rejected" in load(rows[:2], "--platform", "other").err
