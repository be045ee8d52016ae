import pandas as pd
import pytest

from legivec.creating import init
from study.errors import UserError
from study.folder import Study
from templates import ROOT


@pytest.fixture
def corpus(tmp_path):
    path = tmp_path / "tweets.csv"
    path.write_text("text,stars\nGreat pizza,5\nLate train,1\n,3\nGreat pizza,4\n", encoding="utf-8")
    return path


def test_init_accounts_for_every_row_and_names_the_next_command(legivec, corpus, tmp_path):
    done = legivec("init", tmp_path / "s", "--corpus", corpus, "--lang", "en", "--positive-from", 4)
    assert (done.code, done.out) == (0, "")
    for line in ("Kept 3 rows, dropped 1 (no text 1)", "positive 2, negative 1", "Next: legivec train"):
        assert line in done.err
    assert legivec("texts", tmp_path / "s").out.splitlines()[2].startswith("2,Late train,negative,")


@pytest.mark.parametrize("option", [(), ("--no-labels", "--unlabelled", "missing.txt")])
def test_a_failed_init_leaves_nothing_behind(legivec, corpus, tmp_path, option):
    done = legivec("init", tmp_path / "s", "--corpus", corpus, "--lang", "en", *option)
    assert done.code == 2
    assert done.err.startswith("Error: ")
    assert list(tmp_path.iterdir()) == [corpus]


def test_init_overwrites_neither_a_study_nor_the_users_files(legivec, corpus, tmp_path):
    (tmp_path / "corpus.jsonl").write_text("mine", encoding="utf-8")
    init = ("--corpus", corpus, "--lang", "en", "--no-labels")
    assert "already holds corpus.jsonl" in legivec("init", tmp_path, *init).err
    assert (tmp_path / "corpus.jsonl").read_text(encoding="utf-8") == "mine"
    assert legivec("init", tmp_path / "s", *init).code == 0
    assert "already a study" in legivec("init", tmp_path / "s", *init).err


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("# words = 10", "wrods = 10", "design.wrods: no such setting"),
        ("# words = 10", "words = 0", "design.words"),
        ("# words = 10", "words = ", "not valid TOML"),
        ("format = 3", "format = 99", "newer legivec"),
    ],
)
def test_a_mistake_in_the_settings_is_named(make_study, old, new, message):
    path = make_study().path / "study.toml"
    path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
    with pytest.raises(UserError, match=message):
        Study(path.parent)


def test_rows_taken_for_titles_are_counted_as_dropped(legivec, tmp_path):
    (tmp_path / "bare.csv").write_text("nice day\npizza\ncomment\nbad movie\n", encoding="utf-8")
    told = legivec("init", tmp_path / "s", "--corpus", tmp_path / "bare.csv", "--lang", "en").err
    assert "Kept 1 row, dropped 2 (above the header 2)" in told


def test_the_label_n_is_negative_only_where_no_other_label_is(legivec, tmp_path):
    for name, labels, told in (("a", "p n", "negative 1"), ("b", "pos neg n", "these labels mean: n.")):
        rows = "".join(f"text {label},{label}\n" for label in labels.split())
        (tmp_path / "corpus.csv").write_text("text,label\n" + rows, encoding="utf-8")
        assert (
            told in legivec("init", tmp_path / name, "--corpus", tmp_path / "corpus.csv", "--lang", "en").err
        )


def test_init_says_how_it_read_the_file_and_keeps_the_other_columns(legivec, tmp_path):
    rows = 'id;本文;brand\n1;"雨&amp;風";甲\n2;晴れ;乙\n'
    (tmp_path / "a.csv").write_bytes(rows.encode("cp932"))
    told = legivec("init", tmp_path / "s", "--corpus", tmp_path / "a.csv", "--lang", "ja").err
    for part in ("CSV with semicolons, Shift_JIS", "text = 本文, id = id", "judges: brand\n", "1: 雨&風"):
        assert part in told
    assert "brand" not in Study(tmp_path / "s").corpus()
    assert legivec("texts", tmp_path / "s").out.splitlines()[1] == "1,雨&風,,train,,甲"


@pytest.mark.parametrize(("sample", "wrong"), [("en", "ja"), ("ja", "en"), ("en", "es")])
def test_a_corpus_in_another_language_is_refused(legivec, tmp_path, sample, wrong):
    init = (
        "init",
        tmp_path / "s",
        "--corpus",
        ROOT.parent / f"legivec/samples/{sample}.csv",
        "--lang",
        wrong,
    )
    done = legivec(*init)
    assert done.code == 2 and f"Pass --lang {sample}" in done.err
    assert wrong != "es" or legivec(*init, "--no-language-check").code == 0


def test_labels_in_a_file_of_their_own_are_noticed_and_matched_by_line(legivec, tmp_path):
    (tmp_path / "dev_text.txt").write_text("Fine day\n\nLost keys\n")
    (tmp_path / "dev_labels.txt").write_text("pos\nneutral\nneg\n")
    init = ("init", tmp_path / "s", "--corpus", tmp_path / "dev_text.txt", "--lang", "en")
    assert "Pass --label-file" in legivec(*init).err
    assert legivec(*init, "--label-file", tmp_path / "dev_labels.txt").code == 0
    assert Study(tmp_path / "s").corpus()["label"].tolist() == ["positive", "negative"]


@pytest.mark.parametrize("ids", [("1.5E+18", "1.6E+18"), ("1534567890123450000",) * 2])
def test_rounded_ids_are_put_down_to_the_spreadsheet(legivec, tmp_path, ids):
    (tmp_path / "a.csv").write_text("id,text\n{},a\n{},b\n".format(*ids))
    init = ("--corpus", tmp_path / "a.csv", "--lang", "en")
    assert "spreadsheet has rounded" in legivec("init", tmp_path / "s", *init).err
    assert "rounded" not in legivec("init", tmp_path / "t", *init, "--no-ids").err.replace(str(tmp_path), "")


def test_classes_of_any_kind_are_kept_under_one_spelling(legivec, tmp_path):
    labels = ["Food", "Food", " food", "none", "0", "NA", ""]
    rows = "".join(f"post {number},{label}\n" for number, label in enumerate(labels))
    (tmp_path / "a.csv").write_text("text,intent\n" + rows)
    start = ("init", tmp_path / "s", "--corpus", tmp_path / "a.csv", "--lang", "en")
    assert "--classes if they are not sentiment" in legivec(*start, "--label-column", "intent").err
    assert "not both" in legivec(*start, "--classes", "--no-labels").err
    assert legivec(*start, "--classes", "--label-map", "0=Travel").code == 0
    study = Study(tmp_path / "s")
    assert study.settings.classes
    assert study.corpus()["label"].tolist() == ["Food"] * 3 + ["none", "Travel", "", ""]


@pytest.mark.parametrize(
    ("labels", "message"),
    [(None, "no label column"), (["a"] * 30, "two or more"), (range(30), "not classes")],
)
def test_what_cannot_be_classes_is_refused(tmp_path, labels, message):
    posts = pd.DataFrame({"text": [f"post {number}" for number in range(30)]})
    with pytest.raises(UserError, match=message):
        init(tmp_path / "s", posts.assign(label=labels) if labels else posts, "en", classes=True)


def test_a_dataframe_gives_the_corpus_that_its_file_would(tmp_path):
    posts = pd.DataFrame(
        {
            "text": ["Fish &amp; chips", 123, None, "Late bus"],
            "label": [2, None, 1, 0],
            "tags": [["a", "b"]] * 4,
        },
        index=pd.Index([1294030472427835393, 7, 8, 9], name="id"),
    )
    study = init(
        tmp_path / "s", posts, "en", label_map={0: "neg", 2: "pos"}, unlabelled=pd.Series(["More soup", None])
    )
    assert study.corpus()[["text_id", "text", "label"]].to_numpy().tolist() == [
        ["1294030472427835393", "Fish & chips", "positive"],
        ["7", "123", ""],
        ["9", "Late bus", "negative"],
    ]
    assert list(study.unlabelled()) == ["More soup"]
