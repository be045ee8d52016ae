import csv
import json
import re
import subprocess
import sys
from xml.etree import ElementTree

import pandas as pd
import pytest
from babel.messages.pofile import read_po

from analysis.report.document import Estimate, Table
from analysis.report.render.markup import latex_table, markdown_table
from analysis.report.wording import p_value
from analysis.statistics.contrasts import compare
from benchmarks.answering import add_answers
from benchmarks.simulation import latin_square
from embeddings.models.training_set import fill_in_preset
from study.folder.scored_labels import record_scored_labels
from study.folder.training_facts import TrainingFacts, write_training_facts
from study.records import Source, Status
from study.store.designs import load_items
from study.tasks.sentiment import SENTIMENT
from templates import ROOT
from tests.analysis.messages import described_elsewhere, report_messages

HOSTILE = [
    "<script>alert(1)</script>",
    "{{7*7}} ${word} $x$",
    "=1+1",
    '_a|b\\input{c}, "d"\n[red]\x1b[31m',
    "海",
]
MODELS = {
    "seeded-dbow": 0.8,
    "random-dbow": 0.8,
    "seeded-dm": 0.8,
    "random-dm": 0.3,
    "seeded-both": 0.3,
    "tfidf": 0.8,
}


def written(folder):
    found = json.loads((folder / "report.json").read_bytes(), parse_constant=pytest.fail)
    return found, (folder / "report.html").read_text("utf-8")


@pytest.fixture
def report_of(legivec, tmp_path):
    def report(table, *options):
        table.to_csv(tmp_path / "table.csv", index=False)
        outcome = legivec("report", tmp_path / "table.csv", "--out", tmp_path / "out", *options)
        assert outcome.code == 0, outcome.err
        return outcome, *written(tmp_path / "out")

    return report


@pytest.mark.usefixtures("without_pdfs")
def test_both_entry_points_report_what_compare_finds(simulated, report_of, tmp_path):
    table = simulated()
    outcome, found, page = report_of(table)
    assert found["format"] == 1
    assert {"condition", "group", "top", "rate", "low", "high", "judgments"} <= set(found["readability"][0])
    assert (len(found["readability"]), len(found["contrasts"])) == (27, 9)
    for row in found["contrasts"][::4]:
        test = compare(table, row["a"], row["b"], row["top"])
        assert all(row[name] == getattr(test, name) for name in ("difference", "se", "p", "p_adjusted"))
    rate = 100 * table.query("condition == 'dbow' and rank <= 5")["related"].mean()
    assert outcome.out.startswith(f"For dbow, {rate:.1f}% of the Top-5 words were judged related, against")
    assert "for control: a significant difference" in found["finding"]

    table.sample(frac=1, random_state=0).to_csv(tmp_path / "table.csv", index=False)
    command = [sys.executable, "-m", "analysis.report", "table.csv"]
    module = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8", check=True)
    assert (module.stdout, written(tmp_path / "table-report")) == (outcome.out, (found, page))


def test_users_text_stays_text(simulated, report_of, tmp_path, page):
    table = simulated(rates=dict.fromkeys(HOSTILE, 0.4), assignment=latin_square(5, 10, 5))
    table["word"] = [HOSTILE[rank % 5] + str(rank) for rank in table["rank"]]
    table["text_id"] += HOSTILE[0]
    outcome, found, _ = report_of(table, "--lang", "ja")
    assert "\x1b" not in outcome.out
    assert "[red]" in outcome.out
    for name in (name for name in found["files"] if not name.endswith(".pdf")):
        text = (tmp_path / "out" / name).read_text("utf-8-sig")
        if name.endswith(".svg"):
            labels = "".join(ElementTree.fromstring(text).itertext())
            assert "海" in labels
            assert "$x$" in labels
        elif name.endswith(".csv"):
            assert not any(cell.startswith("=") for row in csv.reader(text.splitlines()) for cell in row)
        else:
            assert "<script" not in text
            assert r"b\input{" not in text
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "out" / "report.html").as_uri())
    assert page.locator("script").count() == 0
    assert all(text in page.inner_text("main") for text in HOSTILE[:3])
    assert [url for url in requests if not url.startswith("data:")] == [page.url]
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


@pytest.mark.usefixtures("without_figures")
def test_the_finding_uses_the_methods_own_controls(simulated, report_of):
    rates = {"lda": 0.7, "nmf": 0.5, "control:lda": 0.1, "control:nmf": 0.3, "shuffled": 0.2}
    outcome, found, page = report_of(simulated(latin_square(10, 20, 5), rates=rates))
    assert "for control:lda: a significant" in found["finding"]
    assert "The rate of lda against nmf: no significant" in outcome.out
    assert "this cannot show that the words belong to their texts" in found["finding"]
    assert [(row["lift"], row["lift_p"]) for row in found["summary"]] == [(None, None)] * 2
    assert "workers were not screened" in page


def test_tables_escape_their_markup():
    rows = [["[a]_b & 5% --x", Estimate("−1.0", "[−2.0, 0.5]")], ["a|b\n<i>", "< 0.001"]]
    table = Table("t", "#1", ["Name", "p"], rows, [])
    assert r"{[}a{]}\_b \& 5\% -{}-x & $-$1.0 " in latex_table(table)
    assert r"| a\|b &lt;i&gt; | &lt; 0.001 |" in markdown_table(table)


def test_a_significant_p_never_reads_as_one_that_is_not():
    assert [p_value(p) for p in (1e-300, 0.0312, 0.04999, 0.05)] == ["< 0.001", "0.031", "0.0499", "0.050"]


@pytest.mark.usefixtures("without_pdfs")
def test_sources_are_kept_apart_and_marked(simulated, report_of, tmp_path):
    people, model = simulated().assign(source="human"), simulated(seed=1).assign(source="model")
    _, found, page = report_of(pd.concat([people, model]))
    assert found["sample"]["judgments"] == len(people)
    assert {row["source"] for row in found["readability"]} == {"human"}
    assert {row["source"] for row in found["other_sources"][0]["readability"]} == {"model"}
    assert "[Model-made judgments] Words judged related" in page

    outcome, found, _ = report_of(model.assign(source="simulated"))
    assert found["source"] == found["contrasts"][0]["source"] == "simulated"
    assert outcome.out.startswith("These judgments are simulated")
    assert not (tmp_path / "out" / "tables" / "readability-model.csv").exists()
    for name in found["files"]:
        if not re.search(r"published|settings|versions|\.bib|\.pdf", name):
            assert "simulated" in (tmp_path / "out" / name).read_text("utf-8").lower(), name


def test_bad_sources_are_user_errors(legivec, tmp_path):
    (tmp_path / "empty.csv").write_text("worker,text_id,condition,rank,word,related\n", "utf-8")
    for source, says in (
        ("absent.csv", "does not exist"),
        ("empty.csv", "no judgments"),
        ("", "is not a study"),
    ):
        outcome = legivec("report", tmp_path / source)
        assert (outcome.code, says in outcome.err) == (2, True)


@pytest.mark.usefixtures("without_figures")
def test_before_judgments_it_shows_f_scores_and_what_is_missing(make_study, predictions, legivec):
    study = make_study(model_written=True)
    assert "Next: legivec train" in legivec("report", study.path).err
    study.write_result("predictions", predictions(MODELS))
    training = {"model": ["seeded-dm"], "setting": ["dictionary_carries_polarity"], "value": ["true"]}
    study.write_result("training", pd.DataFrame(training))
    assert "training.json is damaged" in legivec("report", study.path).err
    sizes = dict.fromkeys(("dimensions", "training_texts", "training_tokens", "trained_words"), 9)
    settings = fill_in_preset(study.settings.train, 1000) | {"threads": 1}
    facts = TrainingFacts(settings=settings, dictionary="bundled", dictionary_carries_polarity=True, **sizes)
    write_training_facts(study, facts)
    record_scored_labels(study, study.corpus())
    outcome = legivec("report", study.path)
    found, _ = written(study.report_path)
    methods = (study.report_path / "methods.md").read_text("utf-8")
    assert "unlabelled ones" not in methods
    assert "Seeds favoured each word's main links" in methods
    assert (found["readability"], found["contrasts"], found["missing"]) == ([], [], ["design", "serve"])
    assert f"seeded-dbow {100 * found['f_scores'][0]['f_score']:.1f}" in outcome.out
    for sentence in (
        "model-written",
        "no judgments yet",
        "seeded-dm beats random-dm",
        "pair ties",
        "tf-idf beats seeded-both",
        "carries polarity",
    ):
        assert sentence in outcome.out
    write_training_facts(study, facts.model_copy(update={"training_texts": 1000}))
    legivec("report", study.path)
    assert "unlabelled ones" in (study.report_path / "methods.md").read_text("utf-8")
    study.database.dispose()


@pytest.mark.usefixtures("without_pdfs")
def test_a_whole_study(
    designed_study, answer_all, predictions, legivec, store_conditions, store_experiments, page
):
    from axe_playwright_python.sync_playwright import Axe

    study = designed_study(
        conditions=("seeded-dbow", "control"), language="ja", report={"exclude_too_fast": True}
    )
    judged = {"name": "seeded-dbow", "model": "seeded-dbow", "readout": "ridge", "kind": "model"}
    store_conditions(
        study, 1, judged | {"f_score": {"positive": 1, "negative": 1, "texts": 9}}, {"name": "control"}
    )
    study.write_result("predictions", predictions(MODELS, classes=3, seeds=2))
    store_experiments(study)
    record_scored_labels(study, study.corpus())
    for worker in ("ann", "bob", "cat"):
        answer_all(study, f"secret-{worker}", passes=worker != "cat")
    answer_all(study, "secret-hasty", seconds=0.1)
    answer_all(study, "secret-rejected", status=Status.REJECTED)
    answer_all(study, "bot", source=Source.MODEL, seconds=0.1)
    designed_study(study=study, task=SENTIMENT)
    votes = [
        (name, item.id, "10000")
        for item in load_items(study.database, 2)
        for name in ("secret-ann", "secret-bob")
    ]
    add_answers(study.database, "web", Source.HUMAN, votes)

    outcome = legivec("report", study.path)
    found, html = written(study.report_path)
    assert "web:secret-cat, web:secret-hasty" in outcome.err
    assert not any(b"secret-" in file.read_bytes() for file in study.report_path.rglob("*.*"))
    assert found["conditions"][0]["f_scores"] == {"positive": 1, "negative": 1, "all": 1}
    workers = {choice["rows"]: choice["readability"][0]["workers"] for choice in found["sensitivity"]}
    assert workers == {"as reported": 3, "no exclusions": 5, "without flagged workers": 2}
    assert (found["votes"][0]["votes"], found["sample"]["repeat_sightings"]) == (12, 18)
    assert all(
        text in html for text in ('lang="ja"', "読み出し ridge", "Post number", "クローズド", "Spearman")
    )
    assert {"tables/tuning.tex", "figures/tradeoff.svg", "figures/summed.svg"} <= set(found["files"])
    page.goto((study.report_path / "report.html").as_uri())
    assert Axe().run(page).response["violations"] == []

    (study.path / "table.csv").write_text(legivec("judgments", study.path).out, "utf-8")
    legivec("report", study.path / "table.csv", "--out", study.path / "bare")
    bare, _ = written(study.path / "bare")
    assert all(bare[name] == found[name] for name in ("readability", "contrasts", "exclusions"))


def test_every_message_is_translated_with_its_fields():
    used = {*report_messages(), *described_elsewhere()}
    with (ROOT / "locales" / "ja" / "report.po").open("rb") as file:
        messages = [message for message in read_po(file) if message.id]
    catalogue = dict((m.id[0], m.string[0]) if m.pluralizable else (m.id, m.string) for m in messages)
    assert set(catalogue) == used
    for english, japanese in catalogue.items():
        assert japanese
        assert set(re.findall(r"\{.*?\}", english)) == set(re.findall(r"\{.*?\}", japanese))
