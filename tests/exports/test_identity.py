"""Files in any order, any number of times, from anyone: nothing is lost and nothing doubled."""

import itertools

from openpyxl import load_workbook

from exports.importing import import_file
from exports.options import ImportOptions
from study.store.imports import logged_submissions
from study.store.workers import erase_worker, find_worker
from tests.exports.crowd import (
    annotation,
    stored,
    task_items,
    ticks_of,
    toloka_row,
    turkle_row,
    write_annotations,
    write_rows,
)

DAY = "2027-01-0{}T10:00:00.000"


def test_downloads_in_any_order_end_at_the_latest_review(designed_study, database_url, tmp_path):
    study = designed_study(texts=1, words=3, rows=10, database_url=database_url)
    item_id = task_items(study)[0].id
    reviews = [("SUBMITTED", "", ""), ("APPROVED", DAY.format(1), ""), ("REJECTED", "", DAY.format(2))]
    for number, order in enumerate(itertools.permutations(reviews)):
        for status, accepted, rejected in order * 2:
            row = toloka_row(
                item_id, ["1"], 3, f"w{number}", status=status, accepted=accepted, rejected=rejected
            )
            import_file(study, write_rows(tmp_path / "results.tsv", [row], "\t"), ImportOptions())
    assert list(stored(study).values()) == [("100", "rejected")] * 6


def test_without_dates_an_old_download_cannot_undo_a_rejection(study, ids, load):
    for status, outcome in [
        ("APPROVED", "1 added"),
        ("REJECTED", "1 updated"),
        ("APPROVED", "1 not applied"),
    ]:
        assert outcome in load([toloka_row(ids[0], ["1"], 3, status=status)]).err
    assert stored(study) == {("toloka:ann", ids[0]): ("100", "rejected")}


def test_a_rejection_can_be_overturned(study, ids, load):
    for status in ("REJECTED", "APPROVED", "REJECTED"):
        load([toloka_row(ids[0], ["1"], 3, status=status)])
    assert stored(study) == {("toloka:ann", ids[0]): ("100", "counted")}


def test_a_second_answer_is_kept_and_counts_if_the_first_is_rejected(study, ids, load):
    first, second = toloka_row(ids[0], ["1"], 3), toloka_row(ids[0], ["2"], 3, page="p2")
    assert "1 by a worker who had answered that item before" in load([first, second]).err
    assert stored(study) == {("toloka:ann", ids[0]): ("100", "counted")}
    load([first | {"ASSIGNMENT:status": "REJECTED"}])
    assert stored(study) == {("toloka:ann", ids[0]): ("010", "counted")}


def test_an_edited_annotation_replaces_the_old_one(study, ids, load, tmp_path):
    edited = annotation(1, ["2"], updated_at="2027-01-03T00:00:00Z")
    for version in (edited, annotation(1, ["1"])):
        load(write_annotations(tmp_path / "export.json", [(ids[0], version)]))
    assert stored(study) == {("labelstudio:1", ids[0]): ("010", "counted")}


def test_two_workers_may_share_an_assignment_id(study, ids, load):
    rows = [turkle_row(ids[0], "1", "ann"), turkle_row(ids[0], "2", "bob")]
    assert "2 added" in load(rows).err
    assert "2 already known" in load(rows).err


def test_anonymous_work_is_never_merged(study, ids, load):
    rows = [turkle_row(ids[0], "1", "", serial) for serial in (1, 2)]
    assert "2 anonymous workers" in load(rows).err
    nameless = [{"設問ID": ids[0], "回答": answer} for answer in "121"]
    assert "--anonymous" in load(nameless).err
    assert "2 added" in load(nameless[:2], "--anonymous").err
    assert "1 added" in load(nameless[::-1], "--anonymous").err
    assert len(stored(study)) == 5


def test_a_second_servers_user_1_is_another_person(study, ids, load, tmp_path):
    first = write_annotations(tmp_path / "a.json", [(ids[0], annotation(1, ["1"]))])
    second = write_annotations(
        tmp_path / "b.json", [(ids[0], annotation(1, ["2"], created_at=DAY.format(5)))]
    )
    load(first)
    assert "--server NAME" in load(second).err
    assert "1 added" in load(second, "--server", "kyoto").err
    assert "imported with --server kyoto" in load(second).err
    assert "imported without --server" in load(first, "--server", "tokyo").err
    assert stored(study) == {
        ("labelstudio:1", ids[0]): ("100", "counted"),
        ("labelstudio:kyoto/1", ids[0]): ("010", "counted"),
    }


def test_an_erased_worker_stays_erased(study, ids, load):
    rows = [turkle_row(ids[0], "1", "ann"), turkle_row(ids[0], "2", "bob", 2)]
    load(rows)
    erase_worker(study.database, find_worker(study.database, "ann"))
    assert "1 left out, because the worker was erased" in load(rows).err
    assert list(stored(study)) == [("turkle:bob", ids[0])]
    assert [one.worker for one in logged_submissions(study.database, "turkle")[1]] == ["bob"]


def test_a_sheet_can_be_finished_later(study, sheet, load):
    load(sheet("ann", "tick_2", "none"))
    assert ticks_of(study, "ann") == ["010", "000", "", ""]
    assert "1 updated, 3 already known" in load(sheet("ann", "tick_2", "none", "tick_3")).err
    assert "2 not applied" in load(sheet("ann", "tick_2")).err
    assert ticks_of(study, "ann") == ["010", "000", "001", ""]


def test_a_row_of_zeros_says_that_nothing_relates(study, sheet, load):
    rows = sheet("ann")
    for row in rows[:3]:
        row |= {"tick_1": "0", "tick_2": "0", "tick_3": "0"}
    rows[1]["tick_2"] = "1"
    load(rows)
    assert ticks_of(study, "ann") == ["000", "010", "000", ""]


def test_empty_rows_are_in_doubt_if_the_worker_never_used_none(study, sheet, load):
    rows = sheet("ann", "tick_1")
    rows[3]["tick_2"] = "x"
    assert "row 3 and 1 more: nothing is ticked" in load(rows).err
    assert stored(study) == {}
    load(rows, "--blank", "skipped")
    assert ticks_of(study, "ann") == ["100", "", "", "010"]
    load(rows, "--blank", "none")
    assert ticks_of(study, "ann") == ["100", "000", "000", "010"]


def test_an_added_column_does_not_hide_a_sheets_ticks(study, sheet, load):
    rows = [row | {"answer": ""} for row in sheet("ann", "tick_1")]
    load(rows)
    assert ticks_of(study, "ann")[0] == "100"
    rows[0]["answer"] = "2"
    assert "both ticks and a column answer" in load(rows).err


def test_a_name_in_other_capitals_does_not_count_twice(sheet, load):
    load(sheet("Ann", "tick_1"))
    assert "worker ann was Ann in earlier results" in load(sheet("ann", "tick_1")).err


def test_two_peoples_sheets_never_merge(study, sheet, load):
    assert "no tick in it" in load(sheet("ann")).err
    assert "does not say whose" in load(sheet("", "tick_1")).err
    load(sheet("tanaka", "tick_1"))
    assert "row 2: tanaka has answered this item differently" in load(sheet("tanaka", "tick_2")).err
    load(sheet("tanaka", "tick_2"), "--worker", "tanaka-b")
    assert (ticks_of(study, "tanaka")[0], ticks_of(study, "tanaka-b")[0]) == ("100", "010")


def test_a_sheet_can_be_corrected_and_corrected_back(study, sheet, load):
    for column, ticks in [("tick_1", "100"), ("tick_2", "010"), ("tick_1", "100")]:
        load(sheet("ann", column), "--corrected")
        assert ticks_of(study, "ann")[0] == ticks


def test_a_workbook_filled_in(study, sheet, load, tmp_path):
    book = load_workbook(tmp_path / "out" / "batch-1.xlsx")
    for cell, value in {"A2": "山田", "E2": "○", "G3": "〇", "I3": "Ｏ", "D4": True}.items():
        book.active[cell] = value
    book.save(tmp_path / "back.xlsx")
    load(tmp_path / "back.xlsx")
    assert ticks_of(study, "山田") == ["100", "011", "000", ""]


def test_a_damaged_sheet_is_refused(study, sheet, load):
    crossed, swapped, narrowed = (sheet("ann", "tick_1") for _ in range(3))
    crossed[1]["tick_2"] = "△"
    assert "row 3: tick_2: “△” is neither" in load(crossed).err
    swapped[0] |= {"word_1": "other", "word_2": "items", "word_3": "words"}
    assert "row 2: its words are not those of its item" in load(swapped).err
    for row in narrowed:
        del row["tick_3"]
    assert "lost its column tick_3" in load(narrowed).err
    assert stored(study) == {}


def test_a_workers_id_as_a_spreadsheet_saves_it(study, ids, load):
    def rows(worker):
        return [{"設問ID": ids[0], "回答者ID": worker, "回答": "1"}]

    load(rows("007"))
    assert "worker 7 was 007 in earlier results" in load(rows("7")).err
    assert "1 added" in load(rows("12")).err
    assert all("1 already known" in load(rows(twin)).err for twin in ("12.0", "１２", " 12 "))


def test_a_worker_under_number_and_name_does_not_count_twice(study, ids, load):
    row = turkle_row(ids[0], "1")
    load([row])
    del row["Turkle.Username"]
    assert "was ann in earlier results" in load([row]).err


def test_a_signed_sheet_that_was_saved_again_is_not_taken_under_another_name(sheet, load):
    load(sheet("Ann", *["tick_1"] * 4))
    saved_again = sheet("Ann", *["tick_1"] * 4)[::-1]
    assert "as the answers of Ann" in load(saved_again, "--worker", "Bob").err
    assert load(sheet("Ann", *["tick_2"] * 4), "--worker", "Bob").code == 0
