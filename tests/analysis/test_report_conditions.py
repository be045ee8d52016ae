"""What the report says about conditions, lists and the study, without drawing or writing anything."""

import re
from dataclasses import asdict, replace
from string import ascii_lowercase

import numpy as np
import pandas as pd
import pytest

from analysis.report.document import Figure, Paragraph, Table
from analysis.report.inputs import load_inputs
from analysis.report.render import to_json
from analysis.report.render.charts import as_svg
from analysis.report.render.markup import markdown_table
from analysis.report.wording import ReportWording
from analysis.report.writeup import WriteUp
from benchmarks.answering import add_answers
from benchmarks.simulation import latin_square
from legivec.designing import design
from study.methods.conditions import Condition
from study.records import Layout, Source, Status
from study.store.designs import all_designs, load_items
from study.tasks import TASKS
from study.text.language import Language


def read(source):
    """The document, and every word of it."""
    document = WriteUp(load_inputs(source)).document(ReportWording(Language.EN))
    prose = [block.text for block in document.blocks(Paragraph)]
    prose += [block.caption for block in document.blocks(Figure)]
    tables = map(markdown_table, document.blocks(Table))
    return document, "\n".join([*document.cautions, document.finding, *document.facts, *prose, *tables])


@pytest.fixture
def read_table(tmp_path):
    def read_(table):
        table.to_csv(tmp_path / "table.csv", index=False)
        return read(tmp_path / "table.csv")

    return read_


@pytest.fixture
def compared(make_study, legivec, answer_all, tmp_path):
    """A real round of look-up, a matrix that gives every text the same labels, and their controls."""
    study = make_study(report={"pay": "£2 a sitting"})
    corpus = study.corpus()
    names = [f"posts about topic number {number}" for number in range(30)]
    matrix = pd.DataFrame(np.random.default_rng(0).random((len(corpus), 30)), corpus["text_id"], names)
    matrix.iloc[:, :5] += 1
    matrix.to_csv(tmp_path / "nmf.csv")
    options = "--scores", f"nmf={tmp_path / 'nmf.csv'}", "--conditions", "nmf,lookup,control", "--texts", 6
    outcome = legivec("design", study.path, *options)
    assert outcome.code == 0, outcome.err
    for worker in ("ann", "bob"):
        answer_all(study, worker)
    yield study
    study.database.dispose()


def test_each_condition_is_explained_and_meets_its_own_control(compared):
    document, text = read(compared.path)
    tables = {table.name: table for table in document.blocks(Table)}
    tested = {(row.a, row.b) for row in tables["contrasts"].records}
    assert tested == {("nmf", "control:nmf"), ("lookup", "control:lookup"), ("nmf", "lookup")}
    assert "for control:nmf:" in document.finding
    assert "The words of control:nmf were drawn at random from those of nmf (30)." in text
    (design,) = all_designs(compared.database)
    frozen = {c.name: (c.f_score.mean, c.f_score.shown) for c in design.conditions if c.f_score}
    assert {row["condition"]: (row["f"], row["f_shown"]) for row in tables["summary"].records} == frozen
    assert frozen.keys() == {"nmf", "lookup"}
    assert all(
        f"of {c.name} came from t{c.description[1:12]}" in text for c in design.conditions if c.f_score
    )
    assert document.cautions[0].startswith("The lists of nmf have collapsed")
    assert "list-overlap" in tables
    assert "40–60" not in text
    for sentence in ("240 texts in English", "We drew 6 texts", "Which words relate", "£2 a sitting"):
        assert sentence in text

    corpus = compared.corpus()
    compared.write_corpus(corpus.assign(label=corpus["label"].to_numpy()[::-1]))
    assert "Labels have changed since the round" in read(compared.path)[1]


def test_a_method_that_passes_over_many_texts_is_called_so(make_study, answer_all):
    study = make_study(rows=200)
    ids = study.corpus()["text_id"]
    matrix = pd.DataFrame(np.random.default_rng(0).random((200, 26)), ids, list(ascii_lowercase))
    matrix.iloc[:120] = 0
    design(study, scores={"shy": matrix}, texts=6)
    answer_all(study, "ann")
    assert "shy gives no word to about 60% of the corpus" in read(study.path)[0].cautions[0]


def test_a_reported_example_is_not_quoted(compared):
    (design,) = all_designs(compared.database)
    example = to_json(design.facts.example_text).strip()
    assert example in to_json(WriteUp(load_inputs(compared.path)).stored()["examples"])
    item = next(i for i in load_items(compared.database) if i.text_id == design.facts.example_text_id)
    add_answers(compared.database, "web", Source.HUMAN, [("cat", item.id, "", Status.REPORTED)])
    assert example not in to_json(WriteUp(load_inputs(compared.path)).stored())
    assert "Judges reported 1 text as offensive" in read(compared.path)[1]


def test_what_training_added_is_told_only_by_lookup(designed_study, store_conditions, answer_all):
    study = designed_study(conditions=("seeded-dbow", "control"))
    store_conditions(study, 1, *(asdict(Condition.named(name)) for name in ("seeded-dbow", "control")))
    answer_all(study, "ann")
    assert "cannot tell what training added" in read(study.path)[1]


@pytest.mark.parametrize("model", ["seeded-dbow", "seeded-dbow:blended"])
def test_a_readout_that_uses_the_dictionary_is_not_credited_to_training(simulated, read_table, model):
    table = simulated(rates={model: 0.8, "lookup": 0.4, "control": 0.1})
    top = table.query("rank <= 5").groupby("condition")["related"].mean() * 100
    _, text = read_table(table)
    assert f"against lookup: a significant difference of {top[model] - top['lookup']:.1f} points" in text
    assert ("is not training's alone" in text) == ("blended" in model)


def test_short_lists_are_never_called_top_five(simulated, read_table):
    table = simulated()
    document, text = read_table(table.query("rank <= 3"))
    assert "of the Top-3 words" in document.finding
    assert "Top-5" not in text
    document, _ = read_table(table.query("rank <= 3 or condition != 'dm'"))
    assert "of the Top-3 words" in document.finding
    tables = {table.name: table.records for table in document.blocks(Table)}
    assert {row["top"] for row in tables["readability"] if row["condition"] == "dm"} == {1, 3}
    assert {row.top for row in tables["contrasts"] if "dm" in (row.a, row.b)} == {1, 3}


def test_a_collapse_is_found_in_a_bare_table(simulated, read_table):
    table = simulated(latin_square(12, 40, 3))
    assert read_table(table.assign(source="human"))[0].cautions == []
    same = table["word"].mask(table["condition"] == "dm", "word" + table["rank"].astype(str))
    (mark,) = read_table(table.assign(word=same))[0].cautions
    assert "The lists of dm have collapsed: 40 of 40 texts" in mark


def test_the_methods_text_tells_of_flags_and_cut_lists(designed_study, store_conditions, answer_all):
    study = designed_study(conditions=("lda", "control"), words=7)
    store_conditions(study, 1, *({"name": name, "shortest": 4, "longest": 7} for name in ("lda", "control")))
    answer_all(study, "ann")
    answer_all(study, "bob", passes=False)
    _, text = read(study.path)
    assert "skipping: 1 worker (1 kept" in text
    assert "cut to its shortest (4–7 words)" in text


def round_paragraphs(study):
    return [one.text for one in read(study.path)[0].methods if one.heading.startswith("Round")]


def test_a_round_is_never_left_to_the_description_of_another(designed_study, answer_all):
    study = designed_study(2)
    for round_, options in enumerate(({"layout": Layout.POOLED}, {"conditions": ("lda", "control")}), 2):
        answer_all(study, "ann", round_=round_ - 1)
        designed_study(2, study=study, **options)
    answer_all(study, "ann", round_=3)
    first, pooled, third = round_paragraphs(study)
    assert "pooled layout" in pooled
    assert all("one condition's words" in text for text in (first, third))
    assert "The question was" in first and "The question was" not in third


def test_rounds_that_share_figures_keep_their_own_procedures(designed_study, answer_all):
    study = designed_study(2, judges=2)
    answer_all(study, "ann")
    answer_all(designed_study(2, judges=5, study=study), "bob", round_=2)
    (text,) = round_paragraphs(study)
    assert all(f"Round {n}: Each screen was planned for {k} workers" in text for n, k in ((1, 2), (2, 5)))
    assert text.count("The question was") == 1


def test_the_methods_text_says_when_lifts_were_not_planned(simulated, read_table):
    table = simulated(rates={"a": 0.5, "b": 0.4, "shuffled:a": 0.1})
    said = "Lifts that were not among the planned tests"
    assert said not in read_table(table)[1]
    assert said in read_table(table.assign(tested_against=table["condition"].map({"a": "b"})))[1]


def test_a_name_with_two_meanings_is_described_by_round(designed_study, store_conditions, answer_all):
    study = None
    for round_, method in enumerate(("lda", "nmf"), 1):
        study = designed_study(2, conditions=(method, "control"), study=study)
        control = {"name": "control", "kind": "control", "serves": [method]}
        store_conditions(study, round_, {"name": method}, control)
        answer_all(study, "ann", round_=round_)
    _, text = read(study.path)
    assert "control (Round 1) were drawn at random from those of lda." in text
    assert "control (Round 2) were drawn at random from those of nmf." in text
    assert "lda (Round" not in text


def test_the_methods_text_says_what_could_not_be_drawn(designed_study, store_conditions, answer_all):
    study = designed_study(conditions=("lda", "control"))
    answer_all(study, "ann")
    designed_study(conditions=("lda",), task=TASKS["fit"], layout=Layout.POOLED, words=3, study=study)
    store_conditions(study, 2, {"name": "lda", "passed_over": 7})
    answer_all(study, "ann", round_=2)
    lists, fit = round_paragraphs(study)
    assert "only if every method gave it a word" in lists
    assert "Drawn but passed over: lda (7)." in fit


def test_the_first_page_answers_the_planned_comparison(simulated, read_table):
    table = simulated(latin_square(12, 18, 3), rates={"a": 0.9, "b": 0.5, "c": 0.1})
    document, _ = read_table(table.assign(tested_against=table["condition"].map({"b": "c"})))
    assert "The rate of b against c: a significant difference" in document.answers[0].text


def test_any_classes_are_scored_by_macro_f(designed_study, store_conditions, answer_all):
    study = designed_study(conditions=("lda", "control"))
    score = {"positive": None, "negative": None, "texts": 9, "macro": 0.5, "shown": 0.25, "sampled": 80}
    store_conditions(study, 1, {"name": "lda", "f_score": score}, {"name": "control", "kind": "control"})
    answer_all(study, "ann")
    document, text = read(study.path)
    assert list(zip(document.summary.header, *document.summary.rows, strict=True))[-2:] == [
        ("Macro F", "50.0"),
        ("F shown", "25.0"),
    ]
    assert "macro F over all classes" in text and "learnt from a sample of 80 texts" in text


def test_a_returning_worker_is_flagged_only_in_the_hasty_round(designed_study, answer_all):
    study = designed_study()
    answer_all(study, "ann")
    answer_all(designed_study(study=study), "ann", round_=2, seconds=0.2)
    rows = WriteUp(load_inputs(study.path)).stored()["workers"]
    found = {row["design_id"]: (row["median_seconds"], row["flags"]) for row in rows}
    assert found == {"1": (9, ""), "2": (0.2, "too fast")}


def test_model_judges_are_called_pooled_and_a_missing_estimate_has_its_reason(simulated, read_table):
    people = simulated().assign(source="human")
    models = simulated(latin_square(3, 18, 3), seed=1).assign(source="model")
    _, text = read_table(pd.concat([people, models.assign(worker="m" + models["worker"])]))
    assert "3 model judges, pooled" in text
    assert "There is no model-assisted estimate, as the model" in text


def test_skipped_checks_are_shown(designed_study, answer_all):
    study = designed_study()
    answer_all(study, "ann")
    skips = [("bob", item.id, "", Status.SKIPPED) for item in load_items(study.database)]
    add_answers(study.database, "web", Source.HUMAN, skips)
    assert "Skipped attention checks: 2, by 1 worker" in read(study.path)[1]


@pytest.mark.usefixtures("without_figures")
def test_a_study_in_another_language_is_reported_in_english(designed_study, answer_all, legivec):
    study = designed_study(["نص عربي", "نص آخر"], words=1)
    settings = study.path / "study.toml"
    settings.write_text(settings.read_text("utf-8").replace('language = "en"', 'language = "ar"'), "utf-8")
    study.write_corpus(study.corpus().assign(label=""))
    answer_all(study, "ann")
    assert legivec("report", study.path).code == 0
    page = (study.report_path / "report.html").read_text("utf-8")
    assert all(part in page for part in ('<html lang="en">', "in Arabic", "no labels", 'dir="auto">نص'))
    assert "Choose from: en, ja" in legivec("report", study.path, "--lang", "ar").err
    clash = legivec("report", study.path, "--name", "alpha-model=control")
    assert (clash.code, "would both be shown as control" in clash.err) == (2, True)


def test_a_paper_shows_no_raw_id():
    conditions = ["seeded-dbow:mapped", "control:nmf", "nmf", "lda"]
    names = ReportWording(Language.EN, {"nmf": "NMF"}).for_paper(conditions)
    assert list(map(names.name, conditions)) == ["Seeded PV-DBOW (mapped)", "Control (NMF)", "NMF", "lda"]
    clashing = ReportWording(Language.EN, {"lda": "Control"}).for_paper(["lda", "control"])
    assert clashing.names(["lda", "control"]) == "Control, control"


@pytest.mark.parametrize(
    ("change", "says"),
    [
        (lambda table: table.assign(related=0), "not defined, as every answer is the same"),
        (
            lambda table: table[table["text_id"] == "t000000"],
            "not defined, as a condition was judged on only one",
        ),
        (lambda table: table[table["worker"] == "w000000"], "holds for these judges only"),
        (lambda table: table.head(1), "of the Top-1 words were judged related (95% interval"),
        (lambda table: table.assign(excluded=1), "Every judgment is excluded"),
        (lambda table: table[table["rank"] > 5], "No judgment is of a list's first words"),
        (
            lambda table: table.query("condition != 'control' or rank < 6"),
            "lists of control are shorter than 10",
        ),
    ],
)
def test_thin_tables_are_reported_plainly(simulated, read_table, change, says):
    document, text = read_table(change(simulated()))
    assert says in text
    assert "not defined, as" not in says or "bootstrap" not in {
        table.name for table in document.blocks(Table)
    }
    assert not re.search(r"\b(nan|None|inf)\b", text)
    assert all(as_svg(figure) for figure in document.blocks(Figure)[:1])


def test_a_method_that_copies_the_text_is_called_so(simulated, read_table):
    table = simulated(rates={"copier": 0.9, "lda": 0.5, "shuffled:copier": 0.1}).assign(source="human")
    copied = (table["condition"] != "lda") & (table["rank"] > 1)
    (caution,) = read_table(table.assign(copied=1 * copied))[0].cautions
    assert caution.startswith("80.0% of the top words of copier stand in the text itself.")


def test_a_tables_pilot_is_called_one(simulated, read_table):
    assert "Round 1 is a pilot." in read_table(simulated().assign(pilot=1, design_id=1))[0].cautions


def test_a_control_on_other_texts_does_not_change_the_values_of_k(designed_study, answer_all):
    study = designed_study(conditions=("lda", "control"))
    answer_all(study, "ann")
    inputs = load_inputs(study.path)
    table = inputs.judgments
    is_short = table["text_id"].cat.codes < 2
    kept = (is_short & (table["rank"] <= 3)) | (~is_short & (table["condition"] == "lda"))
    assert WriteUp(replace(inputs, judgments=table[kept])).stored()["tops"] == [1, 5, 10]


def test_a_summary_takes_f_from_any_round_of_the_same_matrix(designed_study, store_conditions, answer_all):
    study, score = designed_study(conditions=("lda", "nmf")), {"positive": 0.5, "negative": 0.5, "texts": 9}
    store_conditions(study, 1, *({"name": name, "f_score": score} for name in ("lda", "nmf")))
    answer_all(study, "ann")
    designed_study(conditions=("lda", "nmf"), study=study)
    store_conditions(study, 2, {"name": "lda"}, {"name": "nmf", "fingerprint": "retrained"})
    answer_all(study, "bob", round_=2)
    summary = WriteUp(load_inputs(study.path)).stored()["summary"]
    assert {row["condition"]: row["f"] for row in summary} == {"lda": 0.5, "nmf": None}


@pytest.mark.parametrize(("second", "begins"), [(0.8, "are readable, with lifts of"), (0.4, "a is readable")])
def test_only_a_significant_lead_is_the_headline(simulated, read_table, second, begins):
    rates = {"a": 0.8, "b": second, "shuffled:a": 0.1, "shuffled:b": 0.1}
    document, text = read_table(simulated(latin_square(16, 60, 4), rates=rates))
    assert begins in document.finding and re.search("Yes, for (a, b|b, a)", text)


def test_a_reported_check_is_no_withheld_text(designed_study):
    study = designed_study()
    check = next(item for item in load_items(study.database) if item.expected)
    add_answers(study.database, "web", Source.HUMAN, [("ann", check.id, "", Status.REPORTED)])
    assert not load_inputs(study.path).reported_texts
