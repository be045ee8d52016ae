"""The model judge, with a real sentence encoder."""

import io
import json
import shutil

import numpy as np
import pandas as pd
import pytest

from analysis.statistics.rates import readability
from annotate.model_judges.encoder import tick_nearest
from annotate.owner.overview import overview
from benchmarks.answering import add_answers
from embeddings.dictionary import bundled_dictionary
from embeddings.encoder import SentenceEncoder
from study.design.items import ShownText, task_items
from study.methods.conditions import Condition
from study.records import Design, Layout, Source
from study.store.designs import freeze, load_items
from study.store.judgments import answer_table, judgment_table
from study.tasks.relatedness import RELATEDNESS
from study.tasks.sentiment import SENTIMENT

TOPICS = {
    "The pizza and pasta at that restaurant were delicious": ["food", "dinner", "cooking"],
    "Their guitarist played a great solo at the concert": ["music", "band", "song"],
    "Heavy rain and thunder all afternoon": ["weather", "storm", "cloud"],
}


@pytest.fixture
def topical_study(make_study):
    """Under `apt`, a text has its own topic's words; under `astray`, the next text's."""
    study, lists = make_study(), list(TOPICS.values())
    rows = [
        (f"t{number}", condition, rank, word)
        for number in range(3)
        for condition, shift in (("apt", 0), ("astray", 1))
        for rank, word in enumerate(lists[(number + shift) % 3], 1)
    ]
    shown = {f"t{number}": ShownText(text) for number, text in enumerate(TOPICS)}
    items = task_items(
        pd.DataFrame(rows, columns=["text_id", "condition", "rank", "word"]), shown, Layout.LIST
    )
    conditions = Condition("apt"), Condition("astray")
    freeze(study.database, Design(RELATEDNESS, Layout.LIST, 1, 3, 0, False, conditions), items)
    yield study
    study.database.dispose()


def test_a_preview_tells_lists_apart_and_stands_apart_from_people(
    topical_study, small_encoder, legivec, tmp_path
):
    study, folder = topical_study, shutil.copytree(small_encoder, tmp_path / "mini")
    first = legivec("preview", study.path, "--encoder", folder)
    assert first.code == 0 and "Model-made" in first.out and "6 added" in first.err
    table = pd.read_csv(io.StringIO(legivec("judgments", study.path).out))
    assert set(table["source"]) == {"model"} and set(table["worker"]) == {"model:mini"}
    rates = table.groupby("condition")["related"].mean()
    assert rates["apt"] > 0.8 and rates["astray"] < 0.25

    again = legivec("preview", study.path, "--encoder", folder)
    assert again.out == first.out and "0 added, 6 known" in again.err
    state = overview(study)
    assert (state.progress.total.counted, state.sittings, state.rates) == (0, [], {})

    add_answers(
        study.database, "lab", Source.HUMAN, [("a", item.id, "000") for item in load_items(study.database)]
    )
    assert {rate.rate for rate in readability(judgment_table(study.database))} == {0}


def test_code_in_a_model_folder_is_refused_unrun(designed_study, small_encoder, legivec, tmp_path):
    folder, trace = shutil.copytree(small_encoder, tmp_path / "custom"), tmp_path / "ran"
    (folder / "pooling.py").write_text(f"open({str(trace)!r}, 'w')\nclass Pooling: pass\n", encoding="utf-8")
    modules = json.loads((folder / "modules.json").read_bytes())
    modules[1]["type"] = "pooling.Pooling"
    (folder / "modules.json").write_text(json.dumps(modules), encoding="utf-8")
    study = designed_study()
    outcome = legivec("preview", study.path, "--encoder", folder)
    assert outcome.code == 2 and "no code of its own" in outcome.err
    assert not trace.exists() and answer_table(study.database).empty


def test_one_in_ten_feature_words_is_ticked_whatever_stands_beside_it(small_encoder, make_study):
    words, text = bundled_dictionary("en").feature_words, next(iter(TOPICS))
    together, *alone = tick_nearest(
        [(text, words), *((text, [word]) for word in words)],
        words,
        SentenceEncoder(make_study(), small_encoder),
    )
    assert together == "".join(alone)
    assert together.count("1") / len(words) == pytest.approx(0.1, abs=0.005)


def test_only_task_items_are_answered(designed_study, small_encoder, legivec, monkeypatch):
    seen = []

    def encode(_encoder, strings, _what):
        seen.extend(strings)
        return np.random.default_rng(0).normal(size=(len(strings), 8))

    monkeypatch.setattr(SentenceEncoder, "encode", encode)
    study = designed_study(layout=Layout.POOLED)
    assert legivec("preview", study.path, "--encoder", small_encoder).code == 0
    assert answer_table(study.database)["kind"].tolist() == ["task"] * 6
    assert not any("alpha-model" in string for string in seen)


def test_without_the_extra_there_is_one_message(designed_study, legivec, monkeypatch):
    monkeypatch.setattr("embeddings.encoder.find_spec", lambda name: None)
    outcome = legivec("preview", designed_study().path)
    assert outcome.code == 2 and "[encoder]" in outcome.err and len(outcome.err.strip().splitlines()) == 1


def test_a_round_of_sentiment_votes_is_refused(designed_study, legivec):
    outcome = legivec("preview", designed_study(task=SENTIMENT).path)
    assert outcome.code == 2 and "task is sentiment" in outcome.err
