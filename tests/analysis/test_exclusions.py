import pytest

from analysis.exclusions import judgments
from analysis.report.findings import Findings
from analysis.report.inputs import load_inputs
from analysis.statistics.judgments import repeat_sightings
from benchmarks.answering import add_answers
from study.errors import UserError
from study.records import Layout, Status
from study.store.designs import load_items
from study.store.judgments import answer_table
from study.store.quality import sitting_quality
from study.store.workers import erase_worker, find_worker


@pytest.fixture
def mixed_crowd(designed_study, answer_all):
    def build(**report):
        study = designed_study(report=report)
        answer_all(study, "good")
        answer_all(study, "late", status=Status.LATE)
        answer_all(study, "careless", passes=False)
        answer_all(study, "hasty", seconds=0.5)
        answer_all(study, "rejected", status=Status.REJECTED)
        answer_all(study, "surplus", status=Status.SURPLUS)
        nothing = [("strict", i.id, i.expected or "0" * len(i.words)) for i in load_items(study.database)]
        add_answers(study.database, "web", "human", nothing)
        skips = [("idle", item.id, "", Status.SKIPPED) for item in load_items(study.database)]
        add_answers(study.database, "web", "human", skips)
        return study

    return build


def reasons(study):
    table = judgments(study).query("excluded == 1")
    return dict(zip(table["worker"], table["reason"], strict=True))


def test_flags_exclude_nobody_by_default(mixed_crowd):
    study = mixed_crowd()
    quality = sitting_quality(answer_table(study.database), study.settings.report).set_index("worker")
    assert quality["flags"][quality["flags"] != ""].to_dict() == {
        "web:careless": "failed checks",
        "web:hasty": "too fast",
        "web:idle": "many skips",
    }
    assert quality.loc["web:strict", ["answers", "tick_rate", "checks"]].tolist() == [18, 0, 2]
    assert reasons(study) == {"web:rejected": "rejected", "web:surplus": "surplus"}


def test_settings_exclude(mixed_crowd):
    study = mixed_crowd(exclude_failed_checks=True, exclude_too_fast=True, exclude_workers=["web:late"])
    assert reasons(study) == {
        "web:rejected": "rejected",
        "web:surplus": "surplus",
        "web:careless": "failed checks",
        "web:hasty": "too fast",
        "web:late": "listed in exclude_workers",
    }


def test_a_misspelt_worker_is_an_error(mixed_crowd):
    with pytest.raises(UserError, match="names hasty"):
        judgments(mixed_crowd(exclude_workers=["hasty"]))


def test_an_erased_worker_may_stay_listed(mixed_crowd):
    study = mixed_crowd(exclude_workers=["web:hasty", "web:late"])
    erase_worker(study.database, find_worker(study.database, "hasty"))
    assert reasons(study).keys() == {"web:late", "web:rejected", "web:surplus"}


def test_a_worker_who_only_skipped_is_not_said_to_count(mixed_crowd):
    workers = Findings(load_inputs(mixed_crowd().path)).stored()["workers"]
    assert [worker["counted"] for worker in workers if worker["many_skips"]] == [False]


def test_a_study_without_answers_has_empty_tables(designed_study):
    study = designed_study()
    assert judgments(study).empty
    assert sitting_quality(answer_table(study.database), study.settings.report).empty


@pytest.mark.parametrize(("layout", "repeats"), [(Layout.LIST, 12), (Layout.POOLED, 0)])
def test_repeat_sightings_count_screens(designed_study, answer_all, layout, repeats):
    study = designed_study(layout=layout)
    answer_all(study, "one")
    assert repeat_sightings(judgments(study)) == repeats
