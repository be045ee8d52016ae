"""The statistics and the findings behind `legivec concepts`."""

from collections import defaultdict

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from scipy.stats import false_discovery_control, fisher_exact
from statsmodels.stats.proportion import confint_proportions_2indep

from analysis.concepts import trend_chart
from analysis.concepts.differences import TREND, find_differences, significant
from analysis.concepts.findings import GroupFindings
from embeddings.languages.tokenizer import Tokenizer
from study.corpus.groups import group_by
from study.errors import UserError
from study.text.language import Language


def differences(mentioned, cells, copy_sets=None):
    copy_sets = np.arange(len(cells)) if copy_sets is None else copy_sets
    groups = group_by(pd.Series(cells, name="column", dtype=str))
    return find_differences(csr_array(mentioned), np.ones(len(cells), bool), groups, copy_sets)


def test_every_figure_matches_the_textbook_one():
    rng = np.random.default_rng(1)
    cells = rng.choice(["a", "b", "c", ""], 300)
    mentioned = rng.random((300, 4)) < 0.2 + 0.3 * np.outer(cells == "a", [1, 0, 0, 0])
    found = differences(mentioned, cells)
    for row in found.table.itertuples():
        inside = cells == found.groups.names[row.group]
        own, rest = mentioned[inside, row.concept], mentioned[~inside & (cells != ""), row.concept]
        counts = [[own.sum(), (~own).sum()], [rest.sum(), (~rest).sum()]]
        tail = min(fisher_exact(counts, side).pvalue for side in ("less", "greater"))
        interval = confint_proportions_2indep(own.sum(), len(own), rest.sum(), len(rest), method="newcomb")
        assert (row.share, row.difference, row.p, row.difference_low, row.difference_high) == pytest.approx(
            (own.mean(), own.mean() - rest.mean(), min(1, 2 * tail), *interval)
        )
    assert found.table["p_adjusted"].to_numpy() == pytest.approx(false_discovery_control(found.table["p"]))


def test_a_much_copied_post_is_one_post():
    mentioned = np.zeros((300, 1), bool)
    mentioned[:103] = mentioned[-3:] = True
    cells, copy_sets = ["a"] * 200 + ["b"] * 100, np.array([*[0] * 100, *range(100, 300)])
    assert differences(mentioned, cells).table["p_adjusted"].min() < 0.001
    found = differences(mentioned, cells, copy_sets)
    assert found.table["p_adjusted"].min() == 1 and found.left_out["copies"] == 99


def test_shuffled_groups_seldom_differ_even_with_copies():
    rng = np.random.default_rng(2)
    originals = np.concatenate([np.arange(400), rng.integers(0, 20, 400)])
    mentioned = rng.random((400, 20)) < np.linspace(0.02, 0.4, 20)
    mentioned[:20, 0] = True
    cells = np.array(["large"] * 740 + ["small"] * 60)
    runs = (differences(mentioned[originals], rng.permutation(cells), originals) for _ in range(60))
    assert sum(significant(found.table, is_word=False).any() for found in runs) <= 4


def test_a_slow_rise_is_a_trend():
    rng = np.random.default_rng(3)
    days = pd.date_range("2024-01-01", "2024-12-31").repeat(4)
    mentioned = rng.random((len(days), 2)) < 0.1 + np.outer(np.linspace(0, 0.2, len(days)), [0, 1])
    found = differences(mentioned, days.strftime("%Y-%m-%d"))
    trends = found.table[found.table["group"] == TREND]
    assert found.groups.names[found.first_later] == "2024-07"
    assert (trends["p_adjusted"] < 0.05).tolist() == [False, True] and trends["difference"].iloc[1] > 0


@pytest.mark.parametrize(
    ("cells", "message"), [(["a", "", "a"], "only a"), ([f"user {n}" for n in range(70)], "of its own")]
)
def test_a_column_that_makes_no_groups_is_refused(cells, message):
    with pytest.raises(UserError, match=message):
        differences(np.ones((len(cells), 1)), cells)


def findings(texts, cells, concepts, evaluations=(), unquotable=()):
    """`concepts` gives each concept's weight in every text."""
    weights = csr_array(np.column_stack(list(concepts.values())).astype(float))
    names, rows = list(concepts), np.arange(len(texts))
    found = find_differences(weights, rows >= 0, group_by(pd.Series(cells, name="column", dtype=str)), rows)
    corpus = pd.DataFrame({"text_id": rows.astype(str), "text": texts, "copy_of": ""})
    links = defaultdict(dict, love={"liking": 1, "romance": 0.5}, awful={"bad": 1})
    words = corpus["text"], Tokenizer(Language.EN), links.__getitem__
    return GroupFindings(found, names, np.isin(names, evaluations), weights, corpus, *words, unquotable)


def test_concepts_on_the_same_posts_are_one_finding_under_their_own_words():
    texts = ["awful, bag lost", "awful baggage, my bag"] * 15 + ["awful wifi", "wifi awful"] * 10
    texts += ["I love it"] * 25 + ["some day"] * 125
    bag, wifi, awful, love = ([word in text for text in texts] for word in ("bag", "wifi", "awful", "love"))
    concepts = {"fashion": bag, "defeat": bag, "net": wifi, "bad": awful, "romance": love, "liking": love}
    found = findings(texts, ["a"] * 100 + ["b"] * 100, concepts, evaluations=["bad", "liking"])
    shown = {
        (side.kind, one.heading[0]): {
            found.name(row.concept) for row in (one.row, *one.merged) if not row.is_word
        }
        for side in found.sides(0, 6)
        for one in side.more
    }
    assert shown == {
        ("topic", "bag"): {"fashion", "defeat"},
        ("topic", "wifi"): {"net"},
        ("evaluation", "awful"): {"bad"},
        ("evaluation", "love"): {"romance", "liking"},
    }
    words = found.named_table("").query("not is_word").set_index(["group", "concept"])["words"]
    assert words["a", "fashion"].startswith("bag, ") and "baggage" not in words["a", "fashion"]
    assert words["b", "fashion"] == ""


def headings(found, group="a"):
    sides = found.sides(found.differences.groups.names.index(group), 6)
    return {side.kind: [", ".join(one.heading) for one in side.more] for side in sides}


def test_a_subject_without_a_concept_is_a_finding_under_its_words():
    texts = ["my bags are lost"] * 20 + ["my bags"] * 60 + ["slow wifi"] * 30 + ["a day"] * 290
    texts += ["my bag"] * 25 + ["a day"] * 375
    found = findings(texts, ["a"] * 400 + ["b"] * 400, {"net": ["wifi" in text for text in texts]})
    assert sorted(headings(found)["topic"]) == ["bags, lost", "slow, wifi"]
    rows = {one.heading[0]: one.row for one in found.sides(0, 6)[0].more}
    assert (rows["bags"].share, rows["bags"].share_of_rest) == (80 / 400, 25 / 400)
    assert found.name(rows["slow"].concept) == "net"


@pytest.mark.parametrize(("word", "elsewhere"), [("maybe", 30), ("SWA", 0), ("awful", 0)])
def test_a_vague_word_a_groups_initials_or_an_evaluation_is_no_topic(word, elsewhere):
    texts = [f"so {word}"] * 90 + ["so so"] * 310 + [f"so {word}"] * elsewhere + ["so so"] * (400 - elsewhere)
    found = findings(texts, ["Southwest"] * 400 + ["United"] * 400, {"net": np.arange(800) % 2})
    assert headings(found, "Southwest") == {"word": [word]}


def test_a_vague_concept_does_not_lead_but_the_largest_difference_is_shown():
    texts = (
        ["I think so"] * 40 + ["thin fabric"] * 20 + ["so so"] * 140 + ["I think so"] * 15 + ["so so"] * 185
    )
    concepts = {word: [word in text for text in texts] for word in ("think", "fabric")}
    found = findings(texts, ["a"] * 200 + ["b"] * 200, concepts)
    assert [found.name(one.row.concept) for one in found.sides(0, 1)[0].more] == ["fabric", "think"]


def test_a_heading_has_no_word_that_runs_through_its_group():
    texts = ["wifi refund", "wifi", "refund", "so so"] * 25 + ["a day"] * 300
    found = findings(texts, ["a"] * 100 + ["b"] * 300, {"net": ["wifi" in text for text in texts]})
    assert sorted(headings(found)["topic"]) == ["refund", "wifi"]


def test_a_large_corpus_has_its_words_counted_in_an_even_sample(monkeypatch):
    monkeypatch.setattr("analysis.concepts.findings.SAMPLE", 300)
    texts = ["my bag"] * 200 + ["a day"] * 900 + ["my bag"] * 101
    found = findings(texts, ["a"] * 200 + ["b"] * 900 + ["c"] * 100 + ["d"], {"net": np.arange(1201) % 2})
    row = found.sides(found.differences.groups.names.index("a"), 1)[0].more[0].row
    assert row.is_word and row.posts < 100 and row.share_of_rest == pytest.approx(0.1, abs=0.05)


def test_a_heading_has_no_word_that_few_of_its_posts_use():
    texts = ["the plane"] * 37 + ["plane or car"] * 3 + ["a day"] * 60
    found = findings(texts, ["a"] * 50 + ["b"] * 50, {"transport": ["plane" in text for text in texts]})
    assert found.sides(0, 1)[0].more[0].heading == ["plane"]


def test_posts_without_words_are_headed_by_nothing():
    found = findings(["12 34"] * 80, ["a"] * 40 + ["b"] * 40, {"net": np.arange(80) < 40})
    assert headings(found) == {"topic": [""]} and set(found.named_table("")["words"]) == {""}


def test_examples_are_middling_marked_and_never_reported():
    texts = [f"They lost my #Bags, as post number {n} of all tells you" for n in range(41)] + ["a day"] * 59
    concepts = {"fashion": [*range(1, 42), *[0] * 59]}
    found = findings(texts, ["a"] * 50 + ["b"] * 50, concepts, unquotable={"20"})
    examples = found.examples(found.sides(0, 1)[0].more[0])
    assert len(examples) == 2 and {"".join(pieces) for pieces in examples} < {*texts[18:20], texts[21]}
    assert {"lost", "Bags"} <= set(examples[0][1::2])


def test_a_thin_period_does_not_make_a_rise_look_like_a_fall():
    counts, sizes = (3, 10, 20, 40, 50), (4, 200, 200, 200, 200)
    days = np.repeat([f"2024-01-0{day}" for day in range(1, 6)], sizes)
    mentioned = np.concatenate([np.arange(size) < count for count, size in zip(counts, sizes, strict=True)])
    found = findings(["a call"] * len(days), days, {"phone": mentioned})
    chart = trend_chart(found, found.sides(TREND, 1)[0].more[0])
    heights = [100 - float(point.split(",")[1]) for point in chart["line"].split()]
    assert heights == sorted(heights) and len(heights) == 4 and 0.25 < chart["top"] < 0.35
