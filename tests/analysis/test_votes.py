from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.statistics.agreement import krippendorff_alpha, word_agreement
from analysis.statistics.contrasts import Undefined
from analysis.statistics.judgments import REQUIRED, validate_table
from exports.votes import read_votes
from study.corpus.votes import dawid_skene, majority_vote
from study.errors import UserError


def votes_of(rows):
    return pd.DataFrame(rows, columns=["worker", "text_id", "vote"])


@given(st.lists(st.lists(st.integers(0, 2), min_size=1, max_size=4), min_size=1, max_size=6))
def test_alpha_follows_its_definition(units):
    found = krippendorff_alpha(
        [n for n, unit in enumerate(units) for _ in unit], [v for u in units for v in u]
    )
    pairable = [unit for unit in units if len(unit) > 1]
    values = [value for unit in pairable for value in unit]
    if len(set(values)) < 2:
        assert (found.alpha, found.undefined) == (
            None,
            Undefined.SAME_ANSWER if values else Undefined.NO_OVERLAP,
        )
        return
    within = sum((a != b) / (len(unit) - 1) for unit in pairable for a, b in permutations(unit, 2))
    overall = sum(a != b for a, b in permutations(values, 2)) / (len(values) - 1)
    assert found.alpha == pytest.approx(1 - within / overall)


def test_one_tick_in_two_lists_does_not_agree_with_itself():
    rows = [("w", text, condition, 1, "sea", text % 2) for text in range(4) for condition in "ab"]
    assert (
        word_agreement(validate_table(pd.DataFrame(rows, columns=REQUIRED))).undefined is Undefined.NO_OVERLAP
    )


@pytest.mark.parametrize("method", [majority_vote, dawid_skene])
def test_a_tie_has_no_label(method):
    labels = method(votes_of([("v", "t", "good"), ("w", "t", "bad")]))
    assert labels.to_dict("records") == [
        {"text_id": "t", "label": "", "confidence": 0.5, "votes": 2, "tied": True}
    ]


@pytest.mark.parametrize("method", [majority_vote, dawid_skene])
def test_unanimous_and_lone_votes_stand(method):
    rows = [(worker, text, "good") for worker in "uvw" for text in "abcdefgh"]
    assert set(method(votes_of(rows))["label"]) == {"good"}
    assert method(votes_of([*rows, ("u", "z", "bad")]))["label"].tolist() == ["good"] * 8 + ["bad"]


def test_dawid_skene_sees_through_guessers_in_any_row_order():
    rng = np.random.default_rng(0)
    truth = rng.integers(3, size=400)
    rows = [
        (worker, f"{text:03}", label if rng.random() < skill else rng.integers(3))
        for worker, skill in enumerate([0.9, 0.9, 0.8, 0, 0, 0, 0])
        for text, label in enumerate(truth)
    ]
    votes = votes_of(rows)
    weighted, plain = (np.mean(method(votes)["label"] == truth) for method in (dawid_skene, majority_vote))
    assert weighted > 0.95 > 0.9 > plain
    assert dawid_skene(votes).equals(dawid_skene(votes.sample(frac=1, random_state=0)))


def test_votes_are_read_as_typed(tmp_path):
    path = tmp_path / "votes.csv"
    path.write_text(
        "Tweet ID,WorkerId,Label\n007,a,Positive\n007,b, positive\n007,b,POSITIVE\n7,a,\n", "utf-8"
    )
    assert read_votes(path).to_numpy().tolist() == [["a", "007", "positive"], ["b", "007", "positive"]]
    path.write_text("id,worker,vote\n1,a,positive\n1,a,negative\n", "utf-8")
    with pytest.raises(UserError, match="rows 2, 3: worker a gave text 1 different votes"):
        read_votes(path)


@pytest.mark.parametrize(("workers", "texts", "votes"), [(2, 200, 2), (20, 300, 2), (4, 8, 4)])
def test_a_tie_stands_unless_other_texts_show_whom_to_trust(workers, texts, votes):
    rng = np.random.default_rng(0)
    rows = [
        (worker, text, text % 3 if rng.random() < 0.5 else rng.integers(3))
        for text in range(texts)
        for worker in rng.permutation(workers)[:votes]
    ]
    table = pd.DataFrame(rows, columns=["worker", "text_id", "vote"])
    tied = majority_vote(table)["tied"]
    assert tied.any()
    assert set(dawid_skene(table).loc[tied, "label"]) == {None}


@pytest.mark.parametrize("method", [majority_vote, dawid_skene])
@pytest.mark.parametrize("no, yes, tie", [(0, 1, None), (False, True, None), ("n", "y", "")])
@pytest.mark.parametrize("as_categories", [False, True])
def test_ids_and_labels_keep_the_callers_types(method, no, yes, tie, as_categories):
    votes = pd.DataFrame({"worker": [1, 2] * 3, "text_id": [10, 10, 9, 9, 11, 11]})
    votes["vote"] = [yes, yes, no, no, yes, no]
    given = votes.astype("category") if as_categories else votes
    found = method(given)
    assert found["text_id"].tolist() == [9, 10, 11]
    assert [(one, type(one)) for one in found["label"]] == [(one, type(one)) for one in (no, yes, tie)]
    assert method(given[:4])["label"].dtype == votes["vote"].dtype
