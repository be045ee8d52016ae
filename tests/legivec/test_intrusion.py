"""Word intrusion, from `design` to the report."""

import json
import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest

from benchmarks.answering import add_answers
from benchmarks.stand_in import says, stand_in
from embeddings.dictionary.of_study import study_tokenizer
from study.design.dimensions.words import TypicalWords
from study.folder import Study
from study.records import ItemKind, Source
from study.store.designs import current_design, load_items

TOPICS = {
    "0": ["soup", "bread", "lunch", "cook", "salt", "train"],
    "1": ["train", "bus", "late", "ticket", "station", "rain"],
    "2": ["rain", "cloud", "wind", "storm", "cold", "soup"],
}


def screens(study, round_=None):
    return [item for item in load_items(study.database, round_) if item.kind is ItemKind.TASK]


def intruders(study):
    """Each item's intruder, found as the word whose tick counts as `related`."""
    items = screens(study)
    add_answers(study.database, "sim", Source.SIMULATED, [("probe", item.id, "100000") for item in items])
    table = study.ledger().judgments.set_index("item_id")
    assert table["related"].to_dict() == {item.id: item.words[0] == table["word"][item.id] for item in items}
    assert table["picked"].to_dict() == {item.id: item.words[0] for item in items}
    return {item: table["word"][item.id] for item in items}


def topic_file(folder, name="lda", topics=TOPICS):
    rows = [f"{topic},{word}" for topic, words in topics.items() for word in words]
    (folder / f"{name}.csv").write_text("\n".join(["topic,word", *rows]), encoding="utf-8")
    return folder / f"{name}.csv"


def test_an_intruder_is_a_top_word_elsewhere_that_the_topic_does_not_list(legivec, make_study, tmp_path):
    study = make_study(rows=5)
    file = topic_file(tmp_path, topics=TOPICS | {"short": ["one", "two"]})
    told = legivec("design", study.path, "--task", "intrusion", "--topics", file).err
    assert "3 dimensions" in told
    assert "Passed over, for lack of 5 words or an intruder: 1 (short)" in told
    for item, intruder in intruders(study).items():
        own = TOPICS[item.text_id.removeprefix("lda/")]
        assert sorted(item.words) == sorted([*own[:5], intruder])
        assert intruder not in own
        assert any(intruder in words[:5] for words in TOPICS.values())
    assert Counter(item.kind for item in load_items(study.database)) == {
        "task": 3,
        "check": 10,
        "practice": 2,
    }


def test_seeded_and_random_models_are_compared_by_their_word_vectors(legivec, trained):
    legivec("design", trained.path, "--task", "intrusion", "--dimensions", 30)
    found = intruders(trained)
    assert Counter(item.condition for item in found) == {"seeded-dbow": 30, "random-dbow": 30}
    assert len({item.text for item in found}) == 1
    assert len({item.words.index(intruder) for item, intruder in found.items()}) > 3
    assert not {"the", "and", "i"} & {word for item in found for word in item.words}
    assert (
        current_design(trained.database).judges * 60
        >= 10 * current_design(trained.database).screens_per_worker
    )

    legivec("design", trained.path, "--task", "intrusion", "--dimensions", 30)
    second = {item.text_id for item in screens(trained, 2)}
    assert not second & {item.text_id for item in found}
    legivec("design", trained.path, "--task", "intrusion", "--same-texts")
    assert {item.text_id for item in screens(trained, 2)} == second


def test_a_matrix_is_read_through_the_words_of_its_top_texts(legivec, tmp_path):
    themes = {name: words[:5] for name, words in TOPICS.items()}
    rng = np.random.default_rng(0)
    about = [name for name in themes for _text in range(20)]
    texts = [
        f"The {' and '.join(rng.permutation(themes[name])[:3])} today, {n}" for n, name in enumerate(about)
    ]
    ids = [f"t{number}" for number in range(len(texts))]
    pd.DataFrame({"id": ids, "text": texts}).to_csv(tmp_path / "texts.csv", index=False)
    scores = pd.get_dummies(about, dtype=float).add_prefix("theme ").assign(dead=0.0, text_id=ids)
    scores.to_csv(tmp_path / "nmf.csv", index=False)
    legivec("init", tmp_path / "study", "--corpus", tmp_path / "texts.csv", "--lang", "en")
    legivec("design", tmp_path / "study", "--task", "intrusion", "--scores", f"nmf={tmp_path / 'nmf.csv'}")
    found = intruders(Study(tmp_path / "study"))
    shown = {item.text_id: set(item.words) - {intruder} for item, intruder in found.items()}
    assert shown == {f"nmf/theme {name}": set(words) for name, words in themes.items()}


def test_a_trace_of_a_dimension_does_not_make_a_top_text(make_study):
    posts = ["rain cloud wind storm cold"] * 30 + ["soup bread lunch cook salt"] * 3 + ["train"] * 300
    texts = pd.DataFrame({"text": posts})
    weights = np.where(texts["text"].str.startswith("soup"), 1, 1e-3).astype(np.float32)[:, None]
    words = TypicalWords(posts, study_tokenizer(make_study(rows=5), None)).of_dimensions(weights, 5)(0)
    assert set(words.top_words) == {"soup", "bread", "lunch", "cook", "salt"}


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (["--task", "intrusion", "--conditions", "control"], "needs no control"),
        (["--task", "intrusion", "--layout", "pooled"], "Leave out --layout"),
        (["--task", "intrusion", "--dimensions", "4"], "Pass --dimensions 3"),
        ([], "--topics is for --task intrusion"),
    ],
)
def test_what_makes_no_sense_is_refused(legivec, make_study, tmp_path, options, complaint):
    done = legivec("design", make_study(rows=5).path, "--topics", topic_file(tmp_path), *options)
    assert complaint in done.err


@pytest.mark.usefixtures("without_figures")
def test_the_report_tests_against_chance_and_names_the_least_readable(legivec, make_study, tmp_path):
    study = make_study(rows=5)
    for name in ("good", "noise"):
        topic_file(tmp_path, name, {t: [f"{name}{t}{letter}" for letter in "abcde"] for t in range(12)})
    files = [word for name in ("good", "noise") for word in ("--topics", tmp_path / f"{name}.csv")]
    legivec("design", study.path, "--task", "intrusion", "--judges", 12, *files)
    answers = []
    for item, intruder in intruders(study).items():
        for worker in range(12):
            reads = item.condition == "good" and item.text_id != "good/7"
            place = item.words.index(intruder) if reads else worker % 6
            answers.append((f"w{worker}", item.id, "0" * place + "1" + "0" * (5 - place)))
    add_answers(study.database, "lab", Source.HUMAN, answers)
    assert re.search(r"Intruders found .* Precision\ngood +93.1%", legivec("status", study.path).out)
    printed = legivec("report", study.path).out
    assert "For good, the intruder was found 93.1% of the time (chance: 16.7%)" in printed
    findings = json.loads((study.report_path / "report.json").read_bytes())
    p = {test["condition"]: test["p_adjusted"] for test in findings["against_chance"]}
    assert p["good"] < 0.001 < 0.99 < p["noise"]
    least = pd.read_csv(study.report_path / "tables" / "least-readable.csv").iloc[0]
    assert (least["dimension"], least["words"]) == ("good/7", "good7a / good7b / good7c / good7d / good7e")
    assert "Top-" not in (study.report_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.usefixtures("without_figures")
def test_a_language_model_answers_intrusion_and_is_reported(legivec, make_study, tmp_path):
    pytest.importorskip("openai")
    study = make_study(rows=5)
    legivec("design", study.path, "--task", "intrusion", "--topics", topic_file(tmp_path))

    def odd_one_out(request):
        choices = set(request.screen["choices"])
        [intruder] = min((choices - set(words[:5]) for words in TOPICS.values()), key=len)
        return says({"ticked": intruder})

    with stand_in(odd_one_out) as url:
        legivec("judge", study.path, "--model", "small", "--url", url)
    assert "the intruder was found 100.0% of the time" in legivec("report", study.path).out
