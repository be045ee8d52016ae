"""Fit and naming, from `name` and `design` to the figures."""

import random
from collections import Counter

import numpy as np
import pandas as pd
import pytest

import legivec as api
from analysis.statistics.fit import dimension_fits, fit_tests
from benchmarks.answering import add_answers
from benchmarks.stand_in import fails, says, stand_in
from embeddings.dictionary.of_study import study_tokenizer
from study.design.dimensions.fit_round import draw_names
from study.design.dimensions.words import TypicalWords
from study.folder import Study
from study.records import ItemKind, Source
from study.settings import Settings
from study.store.designs import load_items
from study.tasks.fit import Range
from tests.exports.crowd import PLATFORMS, stored
from tests.exports.test_round_trip import round_trip

THEMES = {
    "food": ["soup", "bread", "lunch"],
    "travel": ["train", "bus", "ticket"],
    "weather": ["rain", "cloud", "wind"],
    "music": ["piano", "guitar", "song"],
    "pets": ["dog", "cat", "puppy"],
    "money": ["bank", "loan", "cash"],
}
ABOUT = [theme for _text in range(40) for theme in THEMES]


@pytest.fixture
def themed(tmp_path):
    """Each text has one theme's words. Only the held-out ones say "secret"."""
    splits = ["train"] * 120 + ["test"] * 120
    texts = [
        f"@airline today the {' and '.join(THEMES[theme])} {n}" + f" secret{theme}" * (split == "test")
        for n, (theme, split) in enumerate(zip(ABOUT, splits, strict=True))
    ]
    ids = [f"t{number}" for number in range(len(texts))]
    corpus = pd.DataFrame({"text_id": ids, "text": texts, "label": "", "split": splits, "copy_of": ""})
    scores = pd.get_dummies(ABOUT, dtype=float)[list(THEMES)].mul(np.linspace(1, 2, len(ids)), axis=0)
    scores.assign(text_id=ids).to_csv(tmp_path / "right.csv", index=False)
    wrong = scores.set_axis([f"theme {letter}" for letter in "abcdef"], axis=1)
    wrong.assign(text_id=ids).to_csv(tmp_path / "wrong.csv", index=False)
    scores.set_axis(range(6), axis=1).assign(text_id=ids).to_csv(tmp_path / "nmf.csv", index=False)
    return Study.create(tmp_path / "study", Settings(language="en"), corpus)


def screens(study):
    """In an order that owes nothing to their random ids."""
    tasks = (item for item in load_items(study.database) if item.kind is ItemKind.TASK)
    return sorted(tasks, key=lambda item: (item.text_id, sorted(item.words)))


def applies(name, text):
    return any(word in text.split() for word in THEMES.get(name, name.split(", ")))


def answer(study, workers=12):
    rows = [
        (f"w{(n + judge) % workers}", item.id, "".join("01"[applies(word, item.text)] for word in item.words))
        for n, item in enumerate(screens(study))
        for judge in range(2)
    ]
    add_answers(study.database, "lab", Source.HUMAN, rows)


def design_both(legivec, study, *options):
    files = [word for name in ("right", "wrong") for word in ("--scores", study.path.parent / f"{name}.csv")]
    return legivec("design", study.path, "--task", "fit", *files, *options)


def test_right_names_fit_and_wrong_ones_do_not(legivec, themed):
    assert design_both(legivec, themed).code == 0
    assert all(int(item.text_id[1:]) >= 120 and "@airline" not in item.text for item in screens(themed))
    answer(themed)
    table = api.judgments(themed)
    asked = table.drop_duplicates(["condition", "word", "text_id"]).groupby(["condition", "word"])["rank"]
    assert all(Counter(ranks)[Range.TOP] == Counter(ranks)[Range.MIDDLE] == 3 for _, ranks in asked)
    right, wrong, difference = fit_tests(table)
    assert (right.condition, right.fit, wrong.fit, difference.fit) == ("right", 1, 0, 1)
    assert 0 < right.p_adjusted < 0.001
    assert right.low < 1
    assert (wrong.p, bool(wrong.undefined)) == (None, True)
    assert fit_tests(table.sample(frac=1, random_state=0)) == [right, wrong, difference]
    assert set(dimension_fits(table).head(6)["condition"]) == {"wrong"}


def test_fit_and_its_error_are_those_of_the_dimensions_own_differences():
    rng = np.random.default_rng(0)
    rows = [
        ("ann", f"t{dimension}-{text}", "lda", 1 + min(text // 3, 2), f"name {dimension}", tick)
        for dimension in range(40)
        for text in range(rng.integers(10, 30))
        for tick in [int(rng.random() < (dimension / 40 if text < 6 else 0.1))]
    ]
    table = pd.DataFrame(rows, columns=["worker", "text_id", "condition", "rank", "word", "related"])
    [test], each = fit_tests(table), dimension_fits(table)
    assert test.fit == pytest.approx(each["fit"].mean())
    assert test.fit - test.low == pytest.approx(2.0227 * each["fit"].sem(), rel=1e-3)
    assert (each["low"].le(each["fit"]) & each["high"].ge(each["fit"])).all()


def test_methods_that_share_names_are_compared_on_the_same_ones(themed, tmp_path):
    right = pd.read_csv(tmp_path / "right.csv")
    api.design(themed, task="fit", scores={"a": right, "b": right.iloc[:, ::-1]}, texts=3)
    answer(themed)
    first, second = api.judgments(themed).groupby("condition")["word"].agg(set)
    assert first == second
    assert len(first) == 3


def test_the_names_own_differences_cancel_between_methods_that_share_them():
    rows = [
        ("ann", f"t{name}-{text}", condition, 1 + 2 * (text >= 20), f"name {name}", text < name + bonus)
        for condition, bonus in (("a", 3), ("b", 0))
        for name in range(16)
        for text in range(40)
    ]
    shared = pd.DataFrame(rows, columns=["worker", "text_id", "condition", "rank", "word", "related"])
    apart = shared.assign(word=shared["condition"] + shared["word"])
    assert fit_tests(shared)[-1].p < 0.01 < 0.05 < fit_tests(apart)[-1].p


def test_the_order_of_a_screen_does_not_show_the_active_name(legivec, themed):
    design_both(legivec, themed)
    answer(themed)
    shown = {item.id: item.words for item in screens(themed)}
    active = api.judgments(themed).query("rank < 3")
    places = {shown[row.item_id].index(row.word) for row in active.itertuples()}
    assert places >= {0, 1, 2}


@pytest.mark.parametrize("sparse", [False, True])
def test_texts_come_from_the_top_the_middle_and_the_lower_half(sparse):
    weights = np.random.default_rng(0).normal(size=(2000, 40))
    weights = np.where(weights > 1, weights, 0) if sparse else weights
    drawn, passed_over = draw_names(weights, range(40), 30, np.random.default_rng(1))
    above = (weights[:, drawn["dimension"]] > weights[drawn["row"], drawn["dimension"]]).mean(axis=0)
    top, middle, inactive = (above[drawn["range"] == one] for one in Range)
    assert top.max() < 0.01 <= middle.min() + 1e-3 < middle.max() < 0.05 < inactive.min()
    assert (drawn["dimension"].nunique(), passed_over, len(inactive)) == (30, [], 3 * 6 * 30)
    is_active = drawn["range"] < Range.INACTIVE
    assert set(drawn["row"][is_active]) == set(drawn["row"][~is_active])


@pytest.mark.parametrize("wanted", [3, 8, 20])
def test_a_small_dense_matrix_gives_the_dimensions_asked_for(wanted):
    for rng in map(np.random.default_rng, range(10)):
        drawn, _ = draw_names(rng.random((150, 24)), range(24), wanted, rng)
        assert drawn["dimension"].nunique() == wanted


@pytest.mark.parametrize("platform", PLATFORMS)
def test_fit_comes_back_from_every_platform(platform, legivec, themed, tmp_path):
    api.name(themed, "nmf", scores=tmp_path / "nmf.csv")
    legivec("design", themed.path, "--task", "fit", "--conditions", "named:nmf", "--dimensions", 2)
    _, shown, clicked = round_trip(themed, platform, tmp_path, random.Random(1))
    assert stored(themed) == clicked
    table = themed.ledger().judgments
    assert set(table["rank"]) == set(Range)
    for row in table.itertuples():
        ticks, _status = clicked[row.worker, row.item_id]
        assert row.related == int(ticks[shown[row.item_id].words.index(row.word)])


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (["--conditions", "control"], "needs no control"),
        (["--conditions", "named:lookup"], "--condition lookup"),
        (["--same-texts"], "Leave out --same-texts"),
        (["--dimensions", 7], "Pass --dimensions 6"),
    ],
)
def test_what_makes_no_sense_is_refused(legivec, themed, options, complaint):
    done = design_both(legivec, themed, *options)
    assert (done.code, complaint in done.err) == (2, True)


@pytest.mark.parametrize("task", ["relatedness", "fit"])
def test_numbers_are_refused_until_they_are_named_from_the_training_texts(legivec, themed, tmp_path, task):
    refused = legivec("design", themed.path, "--task", task, "--scores", tmp_path / "nmf.csv")
    assert (refused.code, "legivec name" in refused.err, screens(themed)) == (2, True, [])
    assert legivec("name", themed.path, "--condition", "nmf").code == 0
    assert legivec("design", themed.path, "--task", task, "--conditions", "named:nmf").code == 0
    names = {frozenset(word.split(", ")) for item in screens(themed) for word in item.words}
    assert names == set(map(frozenset, THEMES.values()))


def test_edited_names_hold_and_survive_a_rerun_but_not_another_matrix(legivec, themed, tmp_path):
    path = api.name(themed, "nmf", scores=tmp_path / "nmf.csv").attrs["path"]
    table = pd.read_csv(path).assign(name=["food", "Food", "", "=1+1", "pets", "money"])
    table.iloc[::-1].drop(index=5).to_csv(path, index=False)
    edited = path.read_bytes()
    assert "Kept" in legivec("name", themed.path, "--condition", "nmf").err
    assert legivec("name", themed.path, "--condition", "nmf", "--model", "m", "--url", "unused").code == 2
    named, plain = api.weights(themed, "named:nmf"), api.weights(themed, "nmf")
    assert list(named.columns) == ["food", "=1+1", "pets"]
    assert np.allclose(named["food"], plain["0"] + plain["1"])

    legivec("design", themed.path, "--task", "intrusion", "--scores", f"nmf={tmp_path / 'wrong.csv'}")
    api.name(themed, "nmf", scores=tmp_path / "wrong.csv")
    assert len(api.weights(themed, "named:nmf").columns) == 6
    assert path.read_bytes() == edited


def test_a_language_model_names_from_training_texts_and_is_not_asked_twice(
    legivec, themed, tmp_path, monkeypatch
):
    pytest.importorskip("openai")
    monkeypatch.setattr("annotate.model_judges.language_model._PAUSES", ())
    asked, away = [], {"pets"}

    def namer(request):
        [theme] = [name for name in THEMES if applies(name, request.screen["texts"][0])]
        if theme in away:
            return fails(500, "down")
        asked.append(theme)
        assert "secret" not in str(request.body)
        assert "@airline" not in str(request.body)
        return says("no idea" if theme == "money" else {"name": theme})

    with stand_in(namer) as url:
        command = "name", themed.path, "--condition", "nmf", "--scores", tmp_path / "nmf.csv"
        assert legivec(*command, "--model", "small", "--url", url).code == 2
        away.clear()
        assert "5 of 6 dimensions" in legivec(*command, "--model", "small", "--url", url).err
    assert asked.count("food") == 1
    assert list(api.weights(themed, "named:nmf").columns) == list(THEMES)[:5]


def test_an_account_that_runs_empty_leaves_no_dimension_unnamed(legivec, themed, tmp_path):
    pytest.importorskip("openai")
    replies = iter([says({"name": "food"})])
    with stand_in(lambda _: next(replies, fails(400, "Too little credit."))) as url:
        command = "name", themed.path, "--condition", "nmf", "--scores", tmp_path / "nmf.csv"
        done = legivec(*command, "--model", "small", "--url", url)
    assert done.code == 2 and "Too little credit" in done.err


def test_power_plans_fit_from_a_pilot(legivec, themed):
    assumed = legivec("power", themed.path, "--task", "fit", "--dimensions", 20, "--effect", 40)
    assert "assumed" in assumed.err
    design_both(legivec, themed)
    rng = random.Random(0)
    guesses = [
        (f"w{judge}", item.id, "".join(rng.choices("01", k=len(item.words))))
        for item in screens(themed)
        for judge in range(2)
    ]
    add_answers(themed.database, "lab", Source.HUMAN, guesses)
    informed = legivec("power", themed.path, "--dimensions", 20, "--effect", 40)
    assert ("estimated from human judgments" in informed.err, "--task fit" in informed.err) == (True, True)


def test_a_language_model_judges_fit(legivec, themed):
    pytest.importorskip("openai")
    legivec("design", themed.path, "--task", "fit", "--scores", themed.path.parent / "right.csv")

    def reader(request):
        screen = request.screen
        return says({"ticked": [name for name in screen["choices"] if applies(name, screen["text"])]})

    with stand_in(reader) as url:
        assert legivec("judge", themed.path, "--model", "small", "--url", url).code == 0
    assert [test.fit for test in fit_tests(api.judgments(themed))] == [1]


@pytest.mark.parametrize(
    ("language", "posts", "words"),
    [
        ("en", ["@united Delayed at Dulles again", "Bags delayed in Dulles"], {"Dulles", "delayed", "again"}),
        (
            "ja",
            ["@jal 京都でｉＰｈｏｎｅを買う★", "京都でiPhoneを買う★"],
            {"京都", "iPhone", "買う"},
        ),
    ],
)
def test_words_are_shown_as_people_write_them(make_study, language, posts, words):
    texts = posts * 5 + ["a dull film"] * 50
    weights = (np.arange(len(texts)) < 10).astype(np.float32)[:, None]
    typical = TypicalWords(texts, study_tokenizer(make_study(language, rows=5), None))
    assert set(typical.of_dimensions(weights, 9)(0).top_words) - {"Bags", "bags"} == words


def test_a_word_of_every_dimension_is_typical_of_none(make_study):
    texts = [f"flight {' '.join(THEMES[theme])}" for theme in ABOUT] + ["nothing much"] * 500
    weights = np.vstack([pd.get_dummies(ABOUT, dtype=np.float32)[list(THEMES)], np.zeros((500, 6))])
    typical = TypicalWords(texts, study_tokenizer(make_study(rows=5), None))
    assert set(typical.of_dimensions(weights, 5)(0).top_words) == set(THEMES["food"])
