"""`legivec concepts` and `rank --where`, from a file to the page that is sent on."""

import re
import shutil

import numpy as np
import pandas as pd
import pytest
from babel.messages.extract import extract_from_dir

from embeddings.axes import rank_texts
from embeddings.axes.evaluations import find_evaluations
from embeddings.axes.mentions import without_own_names
from embeddings.axes.space import open_space
from embeddings.methods.lookup import LookupMethod
from legivec import Study, design
from legivec.commands.analysing import compare_groups
from legivec.creating import create_study
from study.corpus.groups import group_by
from study.corpus.reading import ReadOptions
from study.settings import Settings
from study.text.language import Language
from templates import ROOT, translator

HOSTILE = "=<script>alert(1)</script>"


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """One brand's posts complain about batteries, in the second half of the year."""
    folder = tmp_path_factory.mktemp("concepts")
    rows = [(f"@kim <script> battery terrible {n}", HOSTILE, f"2024-{7 + n % 6:02}-15") for n in range(60)]
    rows += [(f"The pizza arrived {n}", "Zed", f"2024-{1 + n % 6:02}-15") for n in range(60)]
    rows += [("RT @lee: The pizza arrived 0", "Yon", ""), ("zzqx", "Zed", "")]
    pd.DataFrame(rows, columns=["text", "brand", "date"]).to_csv(folder / "posts.csv", index=False)
    create_study(folder / "study", Settings(language="en"), folder / "posts.csv", ReadOptions(Language.EN))
    return folder / "study"


def test_a_brands_topics_and_evaluations_are_found_and_shown_safely(study, legivec, tmp_path):
    done = legivec("concepts", study, "--by", "Brand", "--out", tmp_path)
    assert (
        done.code == 0 and "with lookup: 120 distinct posts" in done.err and "1 row that lookup" in done.err
    )
    table = pd.read_csv(tmp_path / "concepts.csv")
    assert list(table) == ["group", "concept", "share", "difference", "p_adjusted", "words"]
    battery = table.set_index(["group", "concept"]).loc[f"'{HOSTILE}", "battery"]
    assert (battery["share"], battery["difference"]) == (1, 1) and battery["p_adjusted"] < 1e-20

    assert pd.read_csv(tmp_path / "words.csv").set_index(["group", "word"])["mentions"]["Zed", "pizza"] >= 59

    page = (tmp_path / "concepts.html").read_text(encoding="utf-8")
    section = re.search(r'id="group-\d">\s*<h2><bdi>=.*?</section>', page, re.DOTALL)[0]
    topics, evaluations = section.split("<h3>")[1:3]
    assert ">battery<" in topics and ">bad<" not in topics and ">bad<" in evaluations
    assert "@user &lt;" in page and "<mark>battery</mark>" in page
    assert "<script" not in page and "@kim" not in page


def test_a_page_for_another_column_or_an_edited_file_is_never_replaced(study, legivec):
    out = study / "concepts/by-brand"
    for column in ("brand", "date"):
        assert legivec("concepts", study, "--by", column).code == 0
    refused = legivec("concepts", study, "--by", "date", "--out", out)
    assert refused.code == 2 and "another --out" in refused.err
    for column in ("brand", "date"):
        assert f"Concepts by {column}" in (study / f"concepts/by-{column}/concepts.html").read_text("utf-8")

    assert legivec("concepts", study, "--by", "brand").code == 0
    (out / "concepts.html").write_text("Mine")
    assert legivec("concepts", study, "--by", "brand", "--lang", "ja").code == 2
    assert (out / "concepts.html").read_text() == "Mine"


def test_a_groups_name_and_near_copies_are_no_topic(legivec, tmp_path):
    rng = np.random.default_rng(0)
    words = ["train", "doctor", "garden", "camera", "school", "hotel", "river", "letter", "money", "phone"]
    texts = [" ".join(rng.choice(words, 3)) for _ in range(300)]
    texts[:100] = [f"{['Pizza Blue', '#PizzaBlueFail'][n % 2]} {text}" for n, text in enumerate(texts[:100])]
    texts[100:140] = [f"{text} win a guitar and sing a song at our concert now" for text in texts[100:140]]
    texts[140:180] = [f"{text} football" for text in texts[140:180]]
    posts = pd.DataFrame({"text": texts, "brand": ["PizzaBlue"] * 100 + ["Zed"] * 100 + ["Yon"] * 100})
    posts.to_csv(tmp_path / "posts.csv", index=False)
    create_study(tmp_path / "s", Settings(language="en"), tmp_path / "posts.csv", ReadOptions(Language.EN))
    assert legivec("concepts", tmp_path / "s", "--by", "brand", "--out", tmp_path / "out").code == 0
    found = pd.read_csv(tmp_path / "out/concepts.csv").query("p_adjusted < 0.05 and difference > 0")
    assert "sports" in set(found["concept"]) and not {"food", "color", "music"} & set(found["concept"])
    assert "Yon" not in set(found["group"])  # which only lacks the others' topics
    assert found.set_index("concept").loc["sports", "words"] == "football"
    assert not {"pizza", "blue", "fail"} & set(pd.read_csv(tmp_path / "out/words.csv")["word"].str.lower())


def test_a_word_is_a_topic_though_ones_own_matrix_lacks_its_concept(study, legivec, tmp_path):
    copy = shutil.copytree(study, tmp_path / "study", ignore=shutil.ignore_patterns("concepts"))
    scores = np.resize([[0.9, 0.1], [0.1, 0.9]], (len(Study(copy).corpus()), 2))
    scores = pd.DataFrame(scores, Study(copy).corpus()["text_id"], ["alpha", "beta"])
    design(Study(copy), scores={"mine": scores}, conditions="mine,shuffled", texts=10)
    space = open_space(Study(copy), "mine")
    findings = compare_groups(space, space.columns.groups("brand"))
    group = findings.differences.groups.names.index(HOSTILE)
    words = {
        findings.name(row.concept): side.kind
        for side in findings.sides(group, 6)
        for one in side.more
        for row in (one.row, *one.merged)
    }
    assert words["battery"] == "topic" and words.get("terrible") != "topic"


def test_posts_that_all_fill_in_one_form_are_all_compared(legivec, tmp_path):
    things = ["soup and the bread", "train and the bus"]
    rows = [(f"Today the {things[n % 2]} were on my mind, note {n}", "ab"[n % 2]) for n in range(80)]
    pd.DataFrame(rows, columns=["text", "team"]).to_csv(tmp_path / "posts.csv", index=False)
    legivec("init", tmp_path / "s", "--corpus", tmp_path / "posts.csv", "--lang", "en")
    assert "80 distinct posts" in legivec("concepts", tmp_path / "s", "--by", "team").err


def test_a_slow_method_weighs_a_sample_and_says_so(study, legivec, tmp_path, monkeypatch):
    copy = shutil.copytree(study, tmp_path / "study", ignore=shutil.ignore_patterns("concepts"))
    whole = rank_texts(copy, "battery", top=None)
    monkeypatch.setattr(LookupMethod, "most_texts", 50)
    monkeypatch.setattr("embeddings.axes.space._open", {})
    done = legivec("concepts", copy, "--by", "brand")
    assert "random sample: 50 of 121" in done.err and re.search("(49|50) distinct posts", done.err)
    assert "random sample: 50 of 121" in (copy / "concepts/by-brand/concepts.html").read_text("utf-8")
    some = rank_texts(copy, "battery", top=None).merge(whole, on="text_id")
    assert len(some) in (49, 50) and ((some["score_x"] > 0) == (some["score_y"] > 0)).all()


def test_dates_give_trends_in_either_language(study, legivec, tmp_path):
    options = "--by", "date", "--period", "month", "--lang", "ja", "--out", tmp_path
    assert "Compared 12 months" in legivec("concepts", study, *options).err
    trends = pd.read_csv(tmp_path / "details.csv").query("trend == 1").set_index("concept")
    assert trends.loc["battery", ["group", "difference"]].tolist() == ["from 2024-07", 1]
    page = (tmp_path / "concepts.html").read_text(encoding="utf-8")
    assert "話題 · 増加" in page and "<polyline" in page


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--by", "shop"], "it has: sentiment, brand, date"),
        (["--by", "sentiment"], "nothing to compare"),
        (["--by", "brand", "--period", "week"], "cannot be read as dates"),
        (["--by", "brand", "--evaluation", "baad"], "Try: bad"),
    ],
)
def test_a_mistake_is_named(study, legivec, options, message):
    done = legivec("concepts", study, *options)
    assert done.code == 2 and message in done.err


def test_a_useless_column_is_refused_before_any_text_is_weighed(study, legivec, tmp_path):
    copy = shutil.copytree(study, tmp_path / "study", ignore=shutil.ignore_patterns("cache"))
    assert legivec("concepts", copy).code == 2 and not (copy / "cache/explorer").exists()


def test_a_ranking_is_filtered_by_the_same_columns(study, legivec):
    def count(**where):
        return len(rank_texts(study, "food", top=None, model="lookup", where=where))

    assert [count(brand="zed"), count(brand="Yon"), count(brand=["Zed", HOSTILE])] == [60, 1, 120]
    assert [count(date=2024), count(date="2024-07"), count(date="2024-07", brand="Zed")] == [120, 10, 0]
    assert len(legivec("rank", study, "food", "--where", "brand=Yon").out.splitlines()) == 2
    assert "No text has 'Zad'" in legivec("rank", study, "food", "--where", "brand=Zad").err


def test_another_methods_labels_are_sorted_by_their_words():
    labels = ["delivery", "Complaint", "0_terrible_awful_phone", "battery, charger, great", "topic 7"]
    assert find_evaluations(labels, Language.EN).tolist() == [False, True, True, False, False]
    assert find_evaluations(["電池", "不満", "最悪 ひどい"], Language.JA).tolist() == [False, True, True]


def test_every_message_has_a_japanese_translation():
    found = extract_from_dir(ROOT / "concepts", [("*.html", "jinja2.ext:babel_extract")])
    messages = {message for _, _, message, _, _ in found}
    assert len(messages) > 20
    assert [message for message in messages if translator("concepts", "ja")(message) == message] == []


def test_a_groups_name_leaves_its_posts_but_not_words_that_merely_contain_it():
    texts = pd.Series(["#ANA to #Canada for bananas", "Jet Blue again #JetBlueFail #late"])
    nameless = without_own_names(texts, group_by(pd.Series(["ANA", "JetBlue"], name="airline")))
    assert nameless.str.findall(r"\w+").tolist() == [["to", "Canada", "for", "bananas"], ["again", "late"]]
