import json
import re

import numpy as np
import pytest

from benchmarks.answering import add_answers
from study.records import ItemKind, Source
from study.store.designs import current_design, load_items


@pytest.mark.usefixtures("without_figures")
def test_people_judge_a_part_of_the_round_and_the_report_estimates_from_both(legivec, make_study, tmp_path):
    study = make_study(rows=300)
    size = "--texts", 24, "--model-texts", 120, "--judges", 2
    done = legivec("design", study.path, "--conditions", "lookup,control", *size)
    assert "48 items × 2 judges" in done.err and "96 more texts" in done.err
    items = [item for item in load_items(study.database) if item.kind is ItemKind.TASK]
    for_people = [item for item in items if not item.model_only]
    assert study.ledger().progress(current_design(study.database)).total.slots == 96
    legivec("export", study.path, "--platform", "csv", "--out", tmp_path)
    exported = set(re.findall(r"\w+", "".join(path.read_text("utf-8") for path in tmp_path.glob("*.csv"))))
    assert {item.id for item in items} & exported == {item.id for item in for_people}

    rng = np.random.default_rng(0)
    # By text and word, since ids and the order of the words differ with every design.
    ticks = {}
    for item in sorted(items, key=lambda item: (item.text_id, item.condition)):
        related = dict(zip(sorted(item.words), rng.random(10) < rng.random(), strict=True))
        ticks[item.id] = "".join("1" if related[word] else "0" for word in item.words)
    add_answers(study.database, "model", Source.MODEL, [("m", item.id, ticks[item.id]) for item in items])
    rows = [(worker, item.id, ticks[item.id]) for item in for_people for worker in ("ann", "bo")]
    add_answers(study.database, "csv", Source.HUMAN, rows)
    assert legivec("report", study.path).code == 0
    findings = json.loads((study.report_path / "report.json").read_bytes())
    contrast = findings["models_against_people"][0]["assisted"][-1]
    assert (contrast["people_texts"], contrast["model_texts"], findings["sample"]["texts"]) == (24, 120, 24)
    assert contrast["high"] - contrast["low"] < 0.7 * (contrast["people_high"] - contrast["people_low"])

    def texts(for_people):
        items = load_items(study.database, current_design(study.database).id)
        return {one.text_id for one in items if one.kind is ItemKind.TASK and one.model_only != for_people}

    before = texts(for_people=True), texts(for_people=False)
    again = "design", study.path, "--conditions", "lookup,shuffled", "--same-texts"
    legivec(*again, "--model-texts", 120)
    assert (texts(for_people=True), texts(for_people=False)) == before
    legivec(*again)
    assert (texts(for_people=True), texts(for_people=False)) == (before[0], set())


def test_a_round_that_could_give_no_estimate_is_refused(legivec, make_study):
    design = "design", make_study().path, "--conditions", "lookup,control", "--model-texts", 24
    assert "lower --texts" in legivec(*design, "--texts", 24).err
    assert "Raise --texts" in legivec(*design, "--texts", 10).err


@pytest.mark.usefixtures("without_figures")
def test_a_models_sentiment_votes_are_set_beside_peoples(legivec, make_study):
    study = make_study()
    study.write_corpus(study.corpus().assign(label=""))
    legivec("design", study.path, "--task", "sentiment", "--texts", 12, "--judges", 2)
    items = [item for item in load_items(study.database) if item.kind is ItemKind.TASK]
    votes = {item.id: "1".rjust(1 + n % 2, "0").ljust(len(item.words), "0") for n, item in enumerate(items)}
    add_answers(study.database, "model", Source.MODEL, [("m", *vote) for vote in votes.items()])
    add_answers(study.database, "csv", Source.HUMAN, [(who, *vote) for vote in votes.items() for who in "ab"])
    assert legivec("report", study.path).code == 0
    (found,) = json.loads((study.report_path / "report.json").read_bytes())["models_against_people"]
    assert (found["task"], found["agreement"]["with_people"]["kappa"]) == ("sentiment", 1)
    assert "m (sentiment)" in (study.report_path / "report.html").read_text("utf-8")
