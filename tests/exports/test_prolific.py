"""Reviews come back, and everyone is paid once."""

import os
import time
from datetime import UTC, datetime

import pytest

from study.store.admission import ProlificVisitor
from study.store.collection import State, new_token
from study.store.service import Reply, SessionService
from study.tasks.task import right_answer
from tests.exports.crowd import write_rows

ROUND = {"texts": 2, "words": 3, "checks": 1, "practice": 0, "judges": 3}


def sit(study, name, screens=3, wave="wave1", careful=True, skipping=False, submission=None, at=None):
    service = SessionService(study.database, study.settings.serve, lambda: at or time.time())
    submission = f"s{name}" if submission is None else submission
    token = service.sign_up(new_token(), ProlificVisitor(name, submission, wave)).token
    service.finish_instructions(token)
    for _ in range(screens):
        item = service.item(service.find(token).sitting.current)
        ticks = right_answer(item.expected) if careful and item.expected else "000"
        service.answer(token, Reply(item, "" if skipping else ticks))


@pytest.fixture
def study(designed_study):
    """Ann and Bob have finished, and Cat stopped after one screen."""
    serve = {"public_url": "https://example.org/study", "prolific_code": "C0DE"}
    study = designed_study(**ROUND, rows=10, serve=serve)
    sit(study, "ann")
    sit(study, "bob", careful=False)
    sit(study, "cat", 1)
    return study


@pytest.fixture
def export(study, legivec, tmp_path):
    """The files that an export adds."""

    def run(*options, out="out"):
        before = set((tmp_path / out).glob("*"))
        done = legivec("export", study.path, "--platform", "prolific", "--out", tmp_path / out, *options)
        assert done.code == 0, done.err
        return {
            path.name: path.read_text(encoding="utf-8") for path in set((tmp_path / out).iterdir()) - before
        }

    return run


def reviews(day=1, **statuses):
    date = f"2020-01-0{day}T21:37:07.117000Z"
    return [
        {
            "Submission id": f"s{name}",
            "Participant id": name,
            "Status": status,
            "Reviewed at": date,
            "Age": "DATA_EXPIRED",
        }
        for name, status in statuses.items()
    ]


def left_out(study):
    return {sitting.name: sitting.reason for sitting in study.ledger().sittings if sitting.reason}


def bonuses(files):
    return [text for name, text in sorted(files.items()) if name.startswith("bonus")]


def test_links_steps_and_lists(study, export):
    sit(study, "x,900")
    files = export("--bonus", "0.5", "--pay-per-screen", "0.04")
    link = files["study-link.txt"].strip()
    assert link.startswith("https://example.org/study/?PROLIFIC_PID={{%PROLIFIC_PID%}}&")
    assert files["taskflow.csv"] == f"{link},9\n"
    assert all(fact in files["steps.md"] for fact in ("C0DE", "About 2 minutes", "£0.20 or $0.27", "warning"))
    assert "/owner/" not in "".join(files.values())
    assert (files["approve-1.txt"], files["submissions-1.txt"]) == ("ann,bob\n", "sann\nsbob\n")
    assert files["bonus-1.csv"] == "ann,0.50\nbob,0.50\n"  # Cat may yet finish
    assert [line[:16] for line in files["review-1.csv"].splitlines()[1:3]] == [
        "ann,sann,1,3,0,0",
        "bob,sbob,1,3,1,0",
    ]


def test_reviews_decide_what_counts(study, load, export):
    export()
    done = load(reviews(ann="APPROVED", bob="REJECTED", cat="RETURNED", dan="TIMED-OUT"))
    assert "2 counted in the figures" in done.err and "1 submission by people who never started" in done.err
    assert "Places to add on Prolific: 8," in done.err
    assert load(reviews(ann="AWAITING REVIEW", bob="UNKNOWN", cat="ACTIVE")).code == 0
    assert left_out(study) == {"bob": "rejected", "cat": "returned"}
    files = export("--bonus", "0.5", "--pay-per-screen", "0.04")
    assert (files["approve-2.txt"], files["bonus-1.csv"]) == ("ann\n", "ann,0.50\ncat,0.04\n")
    load(reviews(2, bob="APPROVED"))
    assert left_out(study) == {"cat": "returned"} and export()["approve-3.txt"] == "ann,bob\n"
    load(3, "--undo")
    assert "bob" in left_out(study)
    load(1, 2, "--undo")
    assert left_out(study) == {}


def test_a_rejected_worker_who_skipped_everything_is_on_no_list(study, load, export):
    sit(study, "dan", skipping=True)
    load(reviews(ann="APPROVED", bob="REJECTED", cat="ACTIVE", dan="REJECTED"))
    files = export("--bonus", "1", "--pay-per-screen", "0.1")
    assert (files["approve-1.txt"], bonuses(files)) == ("ann\n", ["ann,1.00\n"])


def test_no_wave_or_round_is_paid_twice_or_forgotten(study, designed_study, export):
    assert bonuses(export("--bonus", "0.5")) == ["ann,0.50\nbob,0.50\n"]
    assert bonuses(export("--bonus", "0.5")) == bonuses(export("--bonus", "0.7", out="elsewhere")) == []
    sit(study, "dan")
    designed_study(**ROUND, study=study)
    sit(study, "eve", wave="wave2")
    files = export("--bonus", "0.7")
    assert (files["bonus-2.csv"], files["bonus-3.csv"]) in [
        ("dan,0.70\n", "eve,0.70\n"),
        ("eve,0.70\n", "dan,0.70\n"),
    ]
    assert (files["approve-wave1-1.txt"], files["approve-wave2-1.txt"]) == ("ann,bob,dan\n", "eve\n")
    assert files["submissions-wave2-1.txt"] == "seve\n"
    assert "Round 2" in files["steps-2.md"]


def test_lists_are_named_whole_with_ids_as_long_as_prolifics(study, legivec, tmp_path):
    sit(study, "eve", wave="5" * 24)
    printed = legivec("export", study.path, "--platform", "prolific", "--out", tmp_path / "out").err
    assert all(path.name in printed.partition("\n")[0] for path in (tmp_path / "out").iterdir())


def test_a_list_that_was_never_paid_can_be_cancelled(export):
    export("--bonus", "50")
    assert export("--bonus", "0.5", "--cancel-bonus", "1")["bonus-2.csv"] == "ann,0.50\nbob,0.50\n"
    assert bonuses(export("--bonus", "0.5", "--cancel-bonus", "1")) == []


def test_another_studys_list_in_the_folder_is_neither_believed_nor_overwritten(export, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "bonus-1.csv").write_text("ann,0.50\n", encoding="utf-8")
    assert export("--bonus", "0.5")["bonus-2.csv"] == "ann,0.50\nbob,0.50\n"


def test_a_finisher_who_had_the_bonus_and_then_returned_is_not_paid_by_the_screen_too(load, export):
    export("--bonus", "0.5")
    load(reviews(ann="RETURNED", bob="APPROVED", cat="ACTIVE"))
    assert bonuses(export("--bonus", "0.5", "--pay-per-screen", "0.1")) == []


@pytest.mark.parametrize("wave", ["wave1", "typed-by-hand"])
def test_an_id_that_is_in_no_export_is_left_out(wave, study, load, export):
    sit(study, "preview", wave=wave, at=time.time() - 5)  # a file's time comes from a coarser clock
    everyone = {"ann": "APPROVED", "bob": "APPROVED", "cat": "TIMED-OUT"}
    assert "Not in Prolific's export" in load(reviews(**everyone)).err
    assert left_out(study) == {"preview": "absent"}
    files = export("--bonus", "1")
    assert "preview" not in files["approve-1.txt"] + files["bonus-1.csv"]
    load(reviews(**everyone, preview="AWAITING REVIEW"))
    load(reviews(**everyone))
    assert left_out(study) == {}


def test_an_export_says_nothing_of_later_workers_or_other_waves(study, load, tmp_path):
    download = write_rows(tmp_path / "export.csv", reviews(ann="APPROVED", bob="APPROVED", cat="ACTIVE"))
    sit(study, "dan", wave="wave2")
    sit(study, "eve", wave="wave2")
    os.utime(download, (downloaded := time.time(), downloaded))
    sit(study, "fay", at=downloaded + 1)
    assert "3 sittings began after this download or in another" in load(download).err
    os.utime(download, (downloaded + 2, downloaded + 2))
    load(download)
    assert left_out(study) == {}


def test_another_studys_export_is_refused(study, load):
    elsewhere = [row | {"Submission id": "other"} for row in reviews(ann="REJECTED")]
    assert "from another study" in load(elsewhere).err
    assert left_out(study) == {}


def test_without_session_ids_a_review_is_of_one_rounds_sitting(study, designed_study, load, export):
    now = time.time()
    sit(study, "dan", submission="", at=now)
    designed_study(**ROUND | {"texts": 4}, screens_per_worker=2, study=study)
    sit(study, "dan", wave="wave2", submission="", at=now + 3600)
    started = {"Started at": datetime.fromtimestamp(now + 3590, UTC).isoformat()}
    load([row | started for row in reviews(dan="REJECTED")])
    found = [(one.design_id, one.review, one.counted) for one in study.ledger().sittings if one.name == "dan"]
    assert found == [(1, "", 2), (2, "rejected", 0)]
    assert export()["approve-wave1-1.txt"] == "ann,bob,dan\n"


@pytest.mark.parametrize("date", ["%Y-%m-%dT%H:%M:%SZ", "%d.%m.%Y %H:%M"], ids=["downloaded", "re-saved"])
@pytest.mark.parametrize("waves", [("pilot", "main"), ("", "")], ids=["by STUDY_ID", "by round"])
def test_without_session_ids_a_return_voids_no_other_studys_work(
    date, waves, designed_study, legivec, tmp_path
):
    """Bob and Cat each did one study, and returned the other before its first page. Ann did both."""
    study, now = None, time.time()
    people = {
        0: {"ann": "APPROVED", "bob": "APPROVED", "cat": "RETURNED", "dan": "APPROVED"},
        3600: {"ann": "REJECTED", "bob": "RETURNED", "cat": "APPROVED", "eve": "APPROVED"},
    }
    for wave, (later, statuses) in zip(waves, people.items(), strict=True):
        study = designed_study(**ROUND | {"texts": 4}, screens_per_worker=2, study=study)
        for name in (name for name, status in statuses.items() if status != "RETURNED"):
            sit(study, name, wave=wave, submission="", at=now + later)
        started = {"Started at": datetime.fromtimestamp(now + later - 10, UTC).strftime(date)}
        write_rows(tmp_path / f"{later}.csv", [row | started for row in reviews(**statuses)])
    assert legivec("import", study.path, tmp_path / "3600.csv", tmp_path / "0.csv").code == 0
    found = {(one.name, one.design_id): one.review for one in study.ledger().sittings}
    assert found.pop(("ann", 2)) == "rejected" and list(found.values()) == ["approved"] * 5


def test_without_session_ids_or_dates_a_review_that_fits_two_sittings_is_refused(
    designed_study, legivec, tmp_path
):
    study = None
    for wave, at in ("pilot", time.time()), ("main", time.time() + 3600):
        study = designed_study(**ROUND | {"texts": 4}, screens_per_worker=2, study=study)
        sit(study, "ann", wave=wave, submission="", at=at)
    done = legivec("import", study.path, write_rows(tmp_path / "export.csv", reviews(ann="REJECTED")))
    assert done.code == 2 and "as it was downloaded" in done.err and left_out(study) == {}


def test_an_erased_worker_is_not_said_never_to_have_started(study, load, legivec):
    legivec("erase", study.path, "ann", "--yes")
    said = load(reviews(ann="APPROVED", bob="APPROVED", cat="ACTIVE")).err
    assert "1 left out, because the worker was erased" in said and "never started" not in said


def test_a_damaged_submission_id_voids_no_work(study, load):
    rows = reviews(ann="APPROVED", bob="APPROVED", cat="ACTIVE")
    rows[0]["Submission id"] = "6.10E+23"
    assert "another submission id for them: ann" in load(rows).err
    assert left_out(study) == {}


def test_someone_stopped_by_closing_earns_the_reward(study, export):
    SessionService(study.database, study.settings.serve).set_state(State.CLOSED)
    files = export("--bonus", "0.5", "--pay-per-screen", "0.04")
    assert files["approve-1.txt"] == "ann,bob,cat\n"
    assert files["bonus-1.csv"] == "ann,0.50\nbob,0.50\ncat,0.50\n"


def test_an_excluded_worker_is_paid_and_an_erased_one_is_not_forgotten(study, export, legivec):
    legivec("status", study.path, "--exclude", "bob")
    assert "Approve their submission" in legivec("erase", study.path, "ann", "--yes").err
    assert export()["approve-1.txt"] == "bob\n"


def test_a_renamed_column_can_be_named(study, load):
    rows = reviews(ann="REJECTED", bob="APPROVED", cat="ACTIVE")
    rows = [{"PROLIFIC_PID": row.pop("Participant id"), **row} for row in rows]
    assert "--worker-column" in load(rows, "--platform", "prolific").err
    assert load(rows, "--platform", "prolific", "--worker-column", "PROLIFIC_PID").code == 0
    assert left_out(study) == {"ann": "rejected"}
