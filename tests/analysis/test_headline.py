"""The first page: lift leads, fit joins it, and one write-up covers every round."""

import json
import random
from string import ascii_lowercase

import numpy as np
import pandas as pd
import pytest

import legivec
from analysis.report.measures import MEASURES
from benchmarks.answering import add_answers
from benchmarks.simulation import latin_square
from study.records import ItemKind, Source
from study.store.designs import current_design, load_items
from study.tasks import TASKS
from study.tasks.relatedness import Relatedness

pytestmark = pytest.mark.usefixtures("without_figures")
TOPICS, GENERIC = [f"{c}-topic" for c in ascii_lowercase], [f"{c}-thing" for c in ascii_lowercase]
WRONG_NAME = TOPICS[0]


@pytest.fixture
def contest(make_study):
    """Two matrices: `honest` weighs each text's own topics, and `decoy` words that fit anything."""
    study, rng = make_study(rows=1000), np.random.default_rng(0)
    ids = study.corpus()["text_id"]
    honest = pd.DataFrame(rng.random((len(ids), len(TOPICS))), ids, TOPICS)
    decoy = pd.DataFrame(rng.random((len(ids), len(GENERIC))), ids, GENERIC)

    def add_round(**options):
        legivec.design(study, scores={"honest": honest, "decoy": decoy}, judges=2, **options)
        design = current_design(study.database)
        items = [item for item in load_items(study.database, design.id) if item.kind is ItemKind.TASK]

        def is_ticked(number, item, word):
            fits = word in GENERIC or (word != WRONG_NAME and honest.at[item.text_id, word] > 0.75)
            # Seeded by the word, since words are shuffled without a seed.
            return random.Random(f"{number} {word}").random() < (0.9 if fits else 0.1)

        items.sort(key=lambda item: (item.text_id, item.condition, sorted(item.words)))
        rows = [
            (f"w{design.id}-{n % 13}", item.id, "".join("01"[is_ticked(n, item, w)] for w in item.words))
            for n, item in enumerate(item for item in items for _judge in range(2))
        ]
        add_answers(study.database, "web", Source.HUMAN, rows)

    yield study, add_round
    study.database.dispose()


def by_method(report):
    return {row["condition"]: row for row in report}


def test_a_decoy_does_not_lead_and_fit_joins_the_same_write_up(contest):
    study, add_round = contest
    add_round(conditions="honest,decoy,shuffled,control", texts=40)
    first = legivec.report(study)
    honest, decoy = by_method(first).values()
    assert list(honest) == [
        "condition",
        "rate",
        "shuffled",
        "lift",
        "lift_p",
        "uncopied",
        "f",
        "f_shown",
        "fit",
        "fit_p",
    ]
    assert (honest["condition"], honest["fit"]) == ("honest", None)
    assert decoy["rate"] > honest["rate"]
    assert honest["lift"] == pytest.approx(honest["rate"] - honest["shuffled"])
    assert honest["lift_p"] < 0.001 < 0.05 < decoy["lift_p"]
    assert first.finding.startswith("honest is readable")
    assert "No significant lift was found for decoy (" in first._repr_html_()
    assert first.to_frame().set_index("condition").at["honest", "lift"] == honest["lift"]
    tables = study.report_path / "tables"
    before = {name: (tables / f"{name}.tex").read_bytes() for name in ("readability", "contrasts", "lifts")}

    add_round(task="fit", conditions="honest,decoy", texts=12)
    second = legivec.report(study)
    assert second.finding == first.finding
    assert before == {name: (tables / f"{name}.tex").read_bytes() for name in before}
    rows = by_method(second)
    assert rows["honest"] | {"fit": None, "fit_p": None} == honest
    assert rows["honest"]["fit"] > 0.6 and abs(rows["decoy"]["fit"]) < 0.1
    assert set(second.to_frame("dimension_fits")["condition"]) == {"honest", "decoy"}
    page = second.path.read_text("utf-8")
    assert "The names of honest fit" in page and "Not shown to fit: decoy" in page
    worst = second.data["worst_dimensions"][0]
    assert worst["fit"] == min(
        row["fit"] for row in second.data["dimension_fits"] if row["condition"] == "honest"
    )
    assert worst["texts"] and set(worst["texts"]) <= {item.text for item in load_items(study.database)}
    methods = (study.report_path / "methods.md").read_text("utf-8")
    assert methods.index("Round 1 (relatedness)") < methods.index("Round 2 (fit)")
    assert legivec.report(study, round=2).finding.startswith("The names of honest fit")


def test_a_pilot_stays_out_of_the_main_result(contest):
    study, add_round = contest
    add_round(conditions="honest,shuffled", texts=12)
    main = legivec.report(study)
    add_round(conditions="honest,shuffled", texts=12, pilot=True)
    both = legivec.report(study)
    assert list(both) == list(main)
    assert "tables/lifts-round-2.tex" in both.data["files"]
    assert "Round 2 is a pilot." in legivec.report(study, round=2).document.cautions


def test_only_the_planned_contrasts_are_tested(contest):
    study, add_round = contest
    add_round(conditions="honest,decoy,shuffled,control", texts=12, compare=["honest,decoy"])
    found = legivec.report(study).data
    assert {frozenset((test["a"], test["b"])) for test in found["contrasts"]} == {
        frozenset(("honest", "decoy"))
    }


def test_the_terminal_gets_one_screen(simulated, legivec, tmp_path):
    rates = {f"{kind}m{n}": 0.2 if kind else 0.6 for n in range(5) for kind in ("", "shuffled:")}
    simulated(latin_square(10, 20, 10), rates=rates).to_csv(tmp_path / "table.csv", index=False)
    outcome = legivec("report", tmp_path / "table.csv", "--out", tmp_path / "out")
    assert sum(1 + len(line) // 80 for line in (outcome.out + outcome.err).splitlines()) <= 24
    assert len(json.loads((tmp_path / "out" / "report.json").read_bytes())["summary"]) == 5


def test_a_new_task_is_reported_without_a_measure_of_its_own(designed_study, answer_all, monkeypatch):
    task = type("Sarcasm", (Relatedness,), {"name": "sarcasm"})()
    monkeypatch.setitem(TASKS, task.name, task)
    monkeypatch.setattr("analysis.statistics.judgments._TASKS", {task.name})
    study = designed_study(task=task)
    answer_all(study, "ann")
    report = legivec.report(study)
    assert task.name not in MEASURES
    assert "judges ticked" in report.finding
    assert "tables/sarcasm-rates.tex" in report.data["files"]
