import pandas as pd
import pytest

from study.corpus.cleaning import masked
from study.corpus.columns import Columns
from study.corpus.labels import label_classes, parse_label_map
from study.corpus.reading import ReadOptions, read_corpus, unlabelled_texts
from study.errors import UserError
from study.text.language import Language

OPTIONS = ReadOptions(Language.JA)


@pytest.fixture
def corpus_of(tmp_path):
    def read(options=OPTIONS, **columns):
        pd.DataFrame(columns).to_csv(tmp_path / "corpus.csv", index=False)
        return read_corpus(tmp_path / "corpus.csv", options)

    return read


def test_ids_and_texts_stay_as_written(corpus_of):
    texts = ["NA", "null", "123", "\u3000ｽﾏﾎ & ＬＥＤ"]
    table = corpus_of(id=["1294030472427835393", "", "007", "x"], text=texts).table
    assert table["text_id"].tolist() == ["1294030472427835393", "row-2", "007", "x"]
    assert table["text"].tolist() == texts


@pytest.mark.parametrize("header", ["Text ", "本文", "ＴＥＸＴ", "Full Text"])
def test_the_text_column_is_found(corpus_of, header):
    assert corpus_of(**{"user": ["a"], header: ["hello"]}).table["text"].tolist() == ["hello"]


def test_unclear_columns_are_named(corpus_of):
    with pytest.raises(UserError, match=r"found: id, body2.*--text-column"):
        corpus_of(id=["1"], body2=["a"])
    with pytest.raises(UserError, match="tweet, comment"):
        corpus_of(tweet=["a"], comment=["b"])
    chosen = ReadOptions(Language.EN, columns=Columns(text="Comment"))
    assert corpus_of(chosen, tweet=["a"], comment=["b"]).table["text"].tolist() == ["b"]


def test_dropped_rows_are_counted_by_reason(corpus_of):
    corpus = corpus_of(id=list("12344"), text=["a", " ", "@b http://t.co/x", "c", "c"])
    assert corpus.table["text"].tolist() == ["a", "c"]
    assert list(corpus.dropped.values()) == [1, 1, 1]


def test_colliding_ids_name_their_cause(corpus_of):
    with pytest.raises(UserError, match=r"lines 2 and 3.*spreadsheet"):
        corpus_of(id=["1.29403E+18"] * 2, text=["a", "b"])


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (["Positive", " pos", "ポジティブ", "ﾈｶﾞﾃｨﾌﾞ", ""], ["positive"] * 3 + ["negative", ""]),
        (["1", "0", "1.0"], ["positive", "negative", "positive"]),
        (["-1", "0", "+1"], ["negative", "neutral", "positive"]),
    ],
)
def test_spellings_of_a_label_are_one_class(labels, classes):
    assert list(map(label_classes(labels).get, labels)) == classes


@pytest.mark.parametrize("labels", ["012", "04", "12345", ["positive", "sarcastic"]])
def test_ambiguous_labels_ask_for_a_mapping(labels):
    with pytest.raises(UserError, match="--label-map"):
        label_classes(labels)


def test_a_mapping_or_a_threshold_settles_codes():
    assert label_classes("042", parse_label_map("0=neg, 4=positive,2=")) == {
        "0": "negative",
        "4": "positive",
        "2": "",
    }
    assert label_classes("345", positive_from=4) == {"3": "negative", "4": "positive", "5": "positive"}


def test_the_split_is_even_per_label_and_ignores_row_order(corpus_of):
    texts, labels = [f"text {number}" for number in range(200)], ["1", "0"] * 100
    table = corpus_of(text=texts, label=labels).table
    assert table.groupby(["split", "label"]).size().tolist() == [10, 10, 20, 20, 70, 70]
    backwards = corpus_of(text=texts[::-1], label=labels[::-1]).table
    assert backwards["split"].tolist()[::-1] == table["split"].tolist()


def test_copies_follow_the_test_text_and_leave_the_unlabelled_files(corpus_of, tmp_path):
    texts = ["RT @a: Nice day http://t.co/1", "nice  day", "Nice day", "other"]
    corpus = corpus_of(text=texts, split=["train", "Test", "dev", "train"])
    assert corpus.table["split"].tolist() == ["test", "test", "test", "train"]
    assert corpus.table["copy_of"].tolist() == ["2", "", "2", ""]

    (tmp_path / "more.txt").write_text("@b ＮＩＣＥ day\nother\n", encoding="utf-8")
    account = []
    assert list(unlabelled_texts([tmp_path / "more.txt"], corpus, OPTIONS, account)) == ["other"]
    assert "copy of a test text 1" in account[-1]


def test_masking_leaves_the_words_around_a_link():
    text = "@taro_1さん見てhttps://t.co/a?b=1これ me@example.com meet @ 5"
    assert masked(text) == "@userさん見て[link]これ [email] meet @ 5"


@pytest.mark.parametrize(
    "columns",
    [
        {"hotel_sentiment": ["positive", "negative"], "hotel_sentiment_confidence": ["1", "0.6"]},
        {"mood": ["pos", "neg"], "topic_label": ["food", "sport"]},
        {"overall": ["5.0", "2.0"]},
        {"rating": ["4.0 out of 5 stars", "1 star"]},
        {"評価": ["★★★★☆", "5つ星のうち3.0"]},
    ],
)
def test_labels_are_found_under_other_names_and_in_stars(corpus_of, columns):
    table = corpus_of(ReadOptions(Language.EN, positive_from=4), text=["a", "b"], **columns).table
    assert table["label"].tolist() == ["positive", "negative"]


def test_the_mapping_that_is_advised_works(corpus_of):
    columns = {"text": ["a", "b"], "Mean Sentiment": ["-2", "1"], "Train/Dev/Test": ["test", "dev"]}
    with pytest.raises(UserError, match="column Mean Sentiment") as refused:
        corpus_of(**columns)
    advised = parse_label_map(str(refused.value).split("--label-map ")[1].split(", or")[0])
    table = corpus_of(ReadOptions(Language.EN, label_map=advised), **columns).table
    assert table[["label", "split"]].to_numpy().tolist() == [["negative", "test"], ["positive", "dev"]]


def test_fasttext_labels_leave_the_text(tmp_path):
    (tmp_path / "a.txt").write_text("__label__pos Fine day\n__label__neg Lost keys\n")
    table = read_corpus(tmp_path / "a.txt", OPTIONS).table
    assert table[["text", "label"]].to_numpy().tolist() == [
        ["Fine day", "positive"],
        ["Lost keys", "negative"],
    ]
