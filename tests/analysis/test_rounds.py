import io
import json

import pandas as pd
import pytest

from analysis.statistics.contrasts import compare
from analysis.statistics.rates import readability
from benchmarks.simulation import latin_square
from legivec import judgments
from study.errors import UserError
from study.records import Layout, Status

CONDITIONS = ("model", "control")


@pytest.fixture
def add_round(designed_study, answer_all, store_conditions):
    """Freeze the next round of one study, and have two people judge it."""
    rounds = []

    def add(fingerprint="first", conditions=CONDITIONS, layout=Layout.LIST, texts=4, **answers):
        study = designed_study(texts, conditions=conditions, layout=layout, study=next(iter(rounds), None))
        rounds.append(study)
        frozen = ({"name": name, "fingerprint": fingerprint * (name != "control")} for name in conditions)
        store_conditions(study, len(rounds), *frozen)
        for worker in ("ann", "bob"):
            answer_all(study, f"{worker}{len(rounds)}", round_=len(rounds), **answers)
        return study

    return add


@pytest.fixture
def reported(legivec, tmp_path, without_figures):
    def report(source, *options):
        outcome = legivec("report", source, "--out", tmp_path / "out", *options)
        assert outcome.code == 0, outcome.err
        return json.loads((tmp_path / "out" / "report.json").read_bytes())

    return report


def rounds_of(table, **options):
    (rounds,) = {rate.rounds for rate in readability(table, **options)}
    return rounds


@pytest.mark.parametrize(
    ("second", "leading"),
    [
        ({}, ("1", "2")),
        ({"conditions": CONDITIONS[::-1]}, ("1", "2")),
        ({"fingerprint": "retrained"}, ("2",)),
        ({"layout": Layout.POOLED}, ("2",)),
        ({"conditions": (*CONDITIONS, "other")}, ("2",)),
        ({"fingerprint": "retrained", "source": "model"}, ("1",)),
        ({"fingerprint": "retrained", "status": Status.REJECTED}, ("1",)),
    ],
)
def test_the_latest_judged_round_leads_with_those_that_match_it(add_round, second, leading):
    add_round()
    table = judgments(add_round(**second))
    assert rounds_of(table) == compare(table, *CONDITIONS).rounds == leading
    assert rounds_of(table, round=1) == ("1",)
    if "fingerprint" not in second:
        assert rounds_of(table.drop(columns=["series", "task"])) == leading


@pytest.mark.usefixtures("without_figures")
def test_a_pilot_stands_apart_in_the_report_of_the_study_and_of_its_table(
    add_round, reported, legivec, tmp_path
):
    add_round(conditions=(*CONDITIONS, "other"))
    add_round("retrained", texts=6)
    add_round("retrained", layout=Layout.POOLED)
    study = add_round("retrained", texts=5)
    printed = legivec("judgments", study.path).out
    (tmp_path / "table.csv").write_text(printed, "utf-8")
    table = pd.read_csv(io.StringIO(printed))

    found = reported(study.path)
    assert [part["round_ids"] for part in (found, *found["other_rounds"])] == [["2", "4"], ["3"], ["1"]]
    assert [design["id"] for design in found["rounds"]] == [2, 4]
    alone = compare(table.query("design_id in (2, 4)").drop(columns="series"), *CONDITIONS)
    (test,) = (test for test in found["contrasts"] if test["top"] == 5)
    assert (test["difference"], test["p"], test["p_adjusted"]) == (alone.difference, alone.p, alone.p)
    assert found["sample"]["workers"] == len(found["workers"]) == 4
    assert "tables/contrasts-round-1.csv" in found["files"]
    methods = (tmp_path / "out" / "methods.md").read_text("utf-8")
    assert all(f"**{rounds} (relatedness)**" in methods for rounds in ("Round 1", "Rounds 2, 4", "Round 3"))

    bare = reported(tmp_path / "table.csv", "--round", 2)
    assert [part["round_ids"] for part in (bare, *bare["other_rounds"])] == [["2"], ["4"], ["3"], ["1"]]
    assert bare["other_rounds"][-1]["contrasts"] == found["other_rounds"][-1]["contrasts"]
    refused = legivec("report", study.path, "--round", 9)
    assert (refused.code, "Rounds with such judgments: 1, 2, 3, 4" in refused.err) == (2, True)


def test_no_contrast_crosses_rounds(simulated):
    first = simulated(latin_square(4, 6, 2), rates={"lda": 0.5, "control": 0.1}).assign(design_id=9)
    second = simulated(latin_square(4, 6, 2), rates={"nmf": 0.5, "control": 0.3}).assign(design_id=10.0)
    table = pd.concat([second, first])
    assert rounds_of(table) == ("10",)
    assert compare(table, "lda", "control") == compare(first, "lda", "control")
    with pytest.raises(UserError, match="never judged in rounds that match"):
        compare(table, "lda", "nmf")
    with pytest.raises(UserError, match="No counted judgments of lda in round 10"):
        compare(table, "lda", "control", round=10)
    assert compare(table.assign(series="one"), "lda", "nmf").rounds == ("9", "10")


def test_rounds_without_numbers_are_led_by_the_largest(simulated):
    pilot = simulated(latin_square(2, 4, 2), rates={"old": 0.5, "control": 0.1}).assign(design_id="pilot")
    assert rounds_of(pd.concat([simulated().assign(design_id="main"), pilot])) == ("main",)


def test_columns_that_mean_something_else(simulated):
    table = simulated()
    assert readability(table.assign(task=table["text_id"])) == readability(table)
    with pytest.raises(UserError, match="rename the column series"):
        readability(table.assign(series=table["text_id"]))
