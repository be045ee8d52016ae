"""Ranking along conceptual axes, from Python and from the command line."""

import io
import shutil

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from embeddings.axes import rank_texts, space
from embeddings.axes.expression import FeatureWords, axis_weights
from embeddings.axes.space import highest
from embeddings.axes.texts import holding, packed, search_terms, searchable
from embeddings.readouts.reader import open_reader
from embeddings.training import train_study
from study.errors import UserError
from study.folder import Study

NAMES = [
    "food",
    "food waste",
    "wi-fi",
    "3d",
    "2 way",
    "Middle East",
    "音楽",
    "サッカー",
    "Late, again - 2*",
    "FOOD",
]
WORDS = FeatureWords(NAMES, lambda word: ["food"] if word == "pizza" else [])
QUICK = {"epochs": 2, "text_epochs": 3, "threads": 1}


@pytest.fixture(scope="module")
def study(make_study):
    study = make_study(train=QUICK)
    corpus = study.corpus()
    corpus.loc[0, ["text_id", "text", "label"]] = ["007", '=1+1 pizza, "pasta"\nand sushi for dinner', ""]
    corpus.loc[1, ["text", "copy_of"]] = ["RT " + corpus.loc[0, "text"], "007"]
    corpus.loc[2, "text"] = "zzqx"
    corpus.loc[3, "label"] = "mixed"
    study.write_corpus(corpus)
    train_study(study)
    return study


@pytest.mark.parametrize(
    ("axis", "expected"),
    [
        ("food", {"food": 1}),
        (" FOOD + 0.5*food_waste -wi-fi", {"food": 1, "food waste": 0.5, "wi-fi": -1}),
        ("2 food, -1*middle east", {"food": 1, "Middle East": -0.5}),
        ("3d + 2 way - 2*3d", {"3d": -1, "2 way": 1}),
        ("０．５×音楽、－ｆｏｏｄ", {"音楽": 0.5, "food": -1}),
        ("food + -1e-1*3d", {"food": 1, "3d": -0.1}),
        ("サッカー ー音楽ー0.5*サッカー", {"サッカー": 0.5, "音楽": -1}),
        ("2*late, again - 2* - 3d", {"Late, again - 2*": 1, "3d": -0.5}),
        ("「音楽」 - “3d”", {"音楽": 1, "3d": -1}),
        ("-1*FOOD", {"FOOD": -1}),
        ({"Food": 4, "3d": -1}, {"food": 1, "3d": -0.25}),
    ],
)
def test_an_axis_is_read_as_typed(axis, expected):
    weights = axis_weights(WORDS.terms(axis))
    assert {NAMES[number]: weight for number, weight in weights.items()} == expected


@pytest.mark.parametrize(
    ("axis", "message"),
    [
        ("3d + 2*Pizza", '"pizza" is not a feature word. Try: food'),
        ("fod", "Try: food"),
        ("food +", "not a feature word"),
        ("food - food", "other than 0"),
        ("", "other than 0"),
        ({"food": float("nan")}, "a number"),
        ({"food": "much"}, "Write an axis as"),
        (["food", "3d"], "Write an axis as"),
    ],
)
def test_a_bad_axis_says_what_to_do(axis, message):
    with pytest.raises(UserError, match=message):
        axis_weights(WORDS.terms(axis))


@pytest.mark.parametrize(
    ("query", "text", "found"),
    [
        ("art", "A party", False),
        ("ART", "#art!", True),
        ("batter*", "Two batteries", True),
        ("atter*", "Two batteries", False),
        ("“bus stop”", "the Bus\n stop", True),
        ('"bus stop"', "stop the bus", False),
        ("stop bus", "the bus stop", True),
        ("bus -stop", "the bus stop", False),
        ("don't r&b", "I don’t like R&B", True),
        ("スマホ　led", "ｽﾏﾎのＬＥＤが光る", True),
        ("iPhoneケース", "iphone ケースを買った", True),
        ("京都 ー寺", "京都の寺", False),
        ("京都 −寺", "京都の川", True),
        ("ラーメン", "ラーメンを食べた", True),
        ("「電池」 ー『充電 器』", "電池が切れた", True),
        ("「電池」", "「充電」", False),
        ("ماء", "سماء صافية", False),
        ("caf", "café", False),
        (".* (", "anything", False),
    ],
)
def test_words_are_found_as_people_mean_them(query, text, found):
    assert all((piece in searchable(text)) == wanted for piece, wanted in search_terms(query)) == found


@given(st.lists(st.text("ab 猫描\n", max_size=8), max_size=8), st.text("ab 猫描", min_size=1, max_size=3))
def test_the_byte_search_agrees_with_a_plain_one(texts, piece):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("embeddings.axes.texts._BLOCK", 5)
        assert holding(piece, *packed(texts)).tolist() == [piece in searchable(text) for text in texts]


@given(st.lists(st.integers(-2, 2), max_size=30), st.integers(1, 35))
def test_a_short_ranking_is_the_start_of_the_long_one(values, count):
    expected = sorted(range(len(values)), key=lambda row: -values[row])[:count]
    assert highest(np.array(values, float), np.arange(len(values)), count).tolist() == expected


@pytest.mark.parametrize("readout", ["blended", "paper"])
def test_scores_are_the_readouts_weights_standardised(study, readout):
    reader, corpus = open_reader(study, readout=readout), study.corpus().drop(index=[1, 2])
    weights = pd.DataFrame(reader.weights(corpus["text"]), corpus["text_id"], reader.feature_words)

    def standard(values):
        return (values - values.mean()) / values.std(ddof=0)

    expected = standard(standard(weights["food"]) - 0.5 * standard(weights["money"]))
    table = rank_texts(study.path, "food - 0.5*money", top=None, readout=readout)
    assert len(table) == len(corpus) and table["score"].is_monotonic_decreasing
    assert table["score"].to_numpy() == pytest.approx(expected[table["text_id"]].to_numpy(), abs=0.001)


def test_filters_keep_scores_and_order(study):
    everything = rank_texts(study, "food", top=None)
    kept = (everything["sentiment"] == "negative") & everything["text"].str.contains(r"(?i)\bmy\b")
    filtered = rank_texts(study, "food", top=None, sentiment="Negative", containing="my")
    assert kept.sum() > 3
    assert filtered.drop(columns="rank").equals(everything[kept].drop(columns="rank").reset_index(drop=True))
    assert rank_texts(study, "food", top=1, lowest=True)["score"][0] == everything["score"].min()
    assert everything.query("predicted == 1")["text_id"].tolist() == ["007"]
    assert everything.query("sentiment == 'other'")["text_id"].tolist() == ["t3"]
    assert rank_texts(study, "food", containing="nosuchword").empty


def test_a_filter_shows_the_copy_that_it_matched(study):
    [copy] = rank_texts(study, "food", containing="RT sushi").itertuples()
    [original] = rank_texts(study, "food", containing='"and sushi for dinner"').itertuples()
    assert (copy.text_id, original.text_id) == ("t1", "007") and copy.score == original.score


def test_a_known_word_gets_suggestions_by_meaning_and_a_slip_by_spelling(study):
    nearest = space.open_space(study).feature_words.nearest
    assert "travel" in nearest("luggage") and not {"age", "usage", "language"} & set(nearest("luggage"))
    assert "food" in nearest("pizzas") and nearest("langauge")[0] == "language"
    assert "food" in space.open_space(study, "lookup").feature_words.nearest("pizza")


def test_neighbours_are_neither_rare_nor_function_words(study):
    reader = open_reader(study)
    words, model = [word for word, _ in reader.neighbours("the pizza")], reader.model
    assert words == [word for word, _ in reader.neighbours("pizza")] != []
    assert all(model.counts[model.row(word)] >= 3 and model.tokenizer.is_content_word(word) for word in words)


def test_arguments_of_another_shape_are_understood_or_refused(study):
    expected = rank_texts(study, "food", sentiment=["positive", "neutral"], containing="my -the")
    assert rank_texts(study, "food", sentiment="Positive, neutral", containing=["my", "-the"]).equals(
        expected
    )
    for mistake in ({"top": 2.5}, {"top": "3"}, {"top": 0}, {"sentiment": 1}):
        with pytest.raises(UserError):
            rank_texts(study, "food", **mistake)


def test_the_command_prints_the_same_ranking_safely(study, legivec):
    outcome = legivec("rank", study.path, "food", "-", "money", "--sentiment", "positive,negative,neutral")
    printed = pd.read_csv(io.StringIO(outcome.out), dtype={"text_id": str}).set_index("text_id")
    assert printed.index.tolist() == rank_texts(study, {"food": 1, "money": -1})["text_id"].tolist()
    assert printed.loc["007", "text"] == '\'=1+1 pizza, "pasta"\nand sushi for dinner'
    assert "food" in legivec("rank", study.path).out.splitlines()
    both = ["--model", "seeded-dbow:blended", "--readout", "paper"]
    for mistake in (["--model", "random-dm"], ["--sentiment", "happy"], ["--readout", "../x"], both):
        assert legivec("rank", study.path, "food", *mistake).code == 2


def test_new_labels_new_models_and_a_damaged_cache_are_noticed(study, tmp_path):
    study = Study(shutil.copytree(study.path, tmp_path / "copy"))
    before = rank_texts(study, "food")
    for path in study.cache_path.glob("explorer/*/*/*.npy"):
        path.with_name("cut").write_bytes(path.read_bytes()[:140])
        path.with_name("cut").replace(path)
    space._open.clear()
    assert rank_texts(study, "food").equals(before)

    train_study(study, study.settings.train.model_copy(update={"seed": 2}))
    assert not rank_texts(study, "food")["score"].equals(before["score"])
    study.write_corpus(study.corpus().assign(label="neutral"))
    assert set(rank_texts(study, "food")["sentiment"]) == {"neutral"}
    assert len(list(study.cache_path.glob("explorer/texts/*"))) == 1
