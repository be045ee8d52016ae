"""Shuffled lists, controls that take turns, planned tests and pilots."""

import random
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import legivec as api
from benchmarks.answering import add_answers
from exports.sending import pack
from study.design.wordlists import choose_donors, donor_ring
from study.folder import SETTINGS_FILE
from study.records import ItemKind, Source
from study.settings.sections import ServeSettings
from study.store.collection import new_token
from study.store.designs import current_design, load_items
from study.store.service import SessionService


def with_texts(count):
    return pytest.mark.parametrize("study", [count], indirect=True)


@pytest.fixture
def study(make_study, request):
    """Its methods' lists name their text and method, so each shows where it came from."""
    rows = getattr(request, "param", 60)
    return make_study(rows=rows, design={"checks_per_worker": 0, "practice_items": 0})


@pytest.fixture
def own_lists(study, tmp_path):
    rows = [
        (text_id, name, rank, f"{text_id} {name} {'abcde'[rank - 1]}" if rank > 1 else "the")
        for text_id in study.corpus()["text_id"]
        for name in "abc"
        for rank in range(1, 4 + int(text_id[1:]) % 3)
    ]
    pd.DataFrame(rows, columns=["text_id", "condition", "rank", "word"]).to_csv(tmp_path / "lists.csv")
    return tmp_path / "lists.csv"


def tasks(study):
    items = load_items(study.database, current_design(study.database).id)
    return [item for item in items if item.kind is ItemKind.TASK]


def answer(study, *workers):
    def tick(*question):
        """Seeded by the question, since items and words come in any order."""
        return random.Random(repr(question)).choice("01")

    rows = [
        (worker, item.id, "".join(tick(worker, item.text_id, word) for word in item.words))
        for worker in workers
        for item in tasks(study)
    ]
    add_answers(study.database, "csv", Source.HUMAN, rows)
    return api.judgments(study)


@with_texts(800)
def test_shuffled_lists_come_from_unjudged_test_texts_and_nothing_gives_them_away(study, own_lists):
    api.design(study, lists=own_lists, conditions="shuffled", texts=60)
    items, tests = tasks(study), set(study.corpus().query("split == 'test'")["text_id"])
    sizes = dict.fromkeys("abc", 60) | {f"shuffled:{name}": 20 for name in "abc"}
    assert Counter(item.condition for item in items) == sizes
    assert set(Counter(item.text_id for item in items).values()) == {4}
    assert len({(item.text_id, len(item.words)) for item in items}) == 60
    assert len({frozenset(item.words) for item in items}) == len(items)
    judged = {item.text_id for item in items}
    for item in items:
        ((donor, method),) = {tuple(word.split()[:2]) for word in item.words if word != "the"}
        assert {donor, item.text_id} <= tests and item.condition.endswith(method)
        assert donor == item.text_id if item.condition == method else donor not in judged


@given(st.lists(st.integers(1, 4), min_size=2, max_size=30), st.integers(0, 30))
def test_no_text_is_its_own_donor_and_none_gives_twice(lengths, spare):
    lengths = pd.Series(lengths).rename(str)
    judged = set(lengths.index[min(spare, len(lengths) // 2) :])
    every = choose_donors(donor_ring(lengths, judged, np.random.default_rng(0)), {})
    donors = {text: every[text] for text in judged}
    assert donors.keys() == judged and len(set(donors.values())) == len(judged)
    assert all(text != donor for text, donor in donors.items())
    assert set(lengths.index) - judged <= set(donors.values())


def test_a_pooled_shuffled_list_is_as_long_as_its_methods_own(make_study):
    study, rng = make_study(rows=400), np.random.default_rng(0)
    ids, scores = study.corpus()["text_id"], {}
    for name in ("one", "two"):
        weights = rng.random((400, 20)) * (np.arange(20) < rng.choice([1, 10], (400, 1)))
        scores[name] = pd.DataFrame(weights, ids, [f"{name} {letter}" for letter in "abcdefghijklmnopqrst"])
    api.design(study, scores=scores, layout="pooled", texts=30)
    add_answers(
        study.database, "web", Source.HUMAN, [("ann", i.id, "0" * len(i.words)) for i in tasks(study)]
    )
    lengths = api.judgments(study).groupby(["text_id", "condition"], observed=True).size().unstack()
    assert all(lengths[name].equals(lengths[f"shuffled:{name}"]) for name in scores)


def test_texts_that_judges_cannot_tell_apart_never_swap_lists(make_study):
    study = make_study(rows=3)
    texts = ["Pizza, write to ann@a.org", "Pizza, write to bob@b.org", "A late train"]
    study.write_corpus(study.corpus().assign(text=texts, label=""))
    api.design(study, conditions="lookup,shuffled")
    assert len({item.text_id for item in tasks(study)}) == 2


@with_texts(340)
def test_every_worker_meets_each_condition_in_its_share_in_the_app_and_on_a_platform(study, own_lists):
    api.design(study, lists=own_lists, conditions="shuffled,control:a", texts=170, judges=1)
    design, items = current_design(study.database), {item.id: item for item in tasks(study)}
    service = SessionService(study.database, ServeSettings())
    tokens = [service.sign_up(new_token(), None).token for _ in range(12)]
    for token in tokens:
        service.finish_instructions(token)
    sittings = [[items[item_id] for item_id in service.resume(token).sitting.plan] for token in tokens]
    assert {item.id for sitting in sittings for item in sitting} == items.keys()
    for run in [*sittings, *(run for batch in pack(design, list(items.values())) for run in batch)]:
        met = Counter(item.condition for item in run)
        assert all(abs(met[one.name] - len(run) * one.texts / len(items)) <= 2 for one in design.conditions)


def test_pooled_screens_all_hold_the_controls(study, own_lists):
    frozen = api.design(study, lists=own_lists, texts=60, layout="pooled")
    assert {condition.texts for condition in frozen.conditions} == {60}


def test_a_round_without_shuffled_lists_says_what_it_cannot_show(study, own_lists):
    assert "cannot show" not in api.design(study, lists=own_lists, texts=4).summary
    told = api.design(study, lists=own_lists, conditions="shuffled:a,control", texts=4).summary
    assert "cannot show that the words of b, c belong" in told


def test_the_named_family_is_frozen_and_travels_with_the_table(legivec, study, own_lists, tmp_path):
    design = "design", study.path, "--lists", own_lists, "--texts", 6
    assert "round's conditions (a, b, c, shuffled:a" in legivec(*design, "--compare", "a,z").err
    legivec(*design, "--compare", "b,a", "--compare", "a,shuffled:a")
    assert current_design(study.database).contrasts == (("a", "b"), ("a", "shuffled:a"))
    table = answer(study, "ann", "bob")
    (tmp_path / "table.csv").write_text(legivec("judgments", study.path).out, "utf-8")
    for judgments in (table, tmp_path / "table.csv"):
        tests = [api.compare(judgments, "a", b) for b in ("b", "shuffled:a", "c")]
        assert [test.planned for test in tests] == [True, True, False]
        first = min(tests[:2], key=lambda test: test.p)
        assert first.p_adjusted == min(1, 2 * first.p)


def test_the_words_that_a_text_uses_are_marked(study, own_lists):
    api.design(study, lists=own_lists, conditions="a,shuffled", texts=20)
    table = answer(study, "ann").astype({"text_id": str}).merge(study.corpus(), on="text_id")
    uses = table["text"].str.contains(r"\bthe\b", case=False) & (table["word"] == "the")
    assert uses.any() and table["copied"].eq(1).tolist() == uses.tolist()


def test_a_pilot_never_pools_or_leads_and_a_stored_round_can_be_left_out(study, own_lists):
    def leading(**options):
        api.design(study, lists=own_lists, texts=4, **options)
        return api.compare(answer(study, "ann"), "a", "b").rounds

    assert [leading(pilot=True), leading(), leading(), leading(pilot=True)] == [
        *(("1",), ("2",), ("2", "3"), ("2", "3"))
    ]
    assert api.compare(api.judgments(study), "a", "b", round=4).rounds == ("4",)
    path = study.path / SETTINGS_FILE
    typed = path.read_text("utf-8")
    path.write_text(typed.replace("# pilot_rounds = []", "pilot_rounds = [2]"), "utf-8")
    assert api.compare(api.judgments(study), "a", "b").rounds == ("3",)
    path.write_text(typed.replace("# pilot_rounds = []", "pilot_rounds = [9]"), "utf-8")
    with pytest.raises(api.UserError, match="names round 9"):
        api.judgments(study)


def test_a_round_keeps_the_settings_that_it_ran_under(make_study):
    study = make_study(design={"mask": False, "seed": 7})
    api.design(study, conditions="lookup,control", texts=4)
    path = study.path / SETTINGS_FILE
    path.write_text(path.read_text("utf-8").replace("mask = false", "mask = true"), "utf-8")
    settings = current_design(api.Study(study.path).database).settings
    assert settings.items() >= {"mask": False, "seed": 7, "words": 10, "own_wording": False}.items()
