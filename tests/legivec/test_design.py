import io
from collections import Counter

import pandas as pd
import pytest

from benchmarks.answering import add_answers
from study.folder import Study
from study.records import ItemKind, Source
from study.store.designs import all_designs, current_design, load_items
from study.store.judgments import judgment_table


def tasks(study, round_=None):
    return [item for item in load_items(study.database, round_) if item.kind is ItemKind.TASK]


def f_scores(design):
    return {condition.name: condition.f_score for condition in design.conditions if condition.f_score}


def ranked(study):
    """Each text's words by condition, in rank order, as the judgment table gives them."""
    add_answers(
        study.database, "csv", Source.HUMAN, [("w", item.id, "0" * len(item.words)) for item in tasks(study)]
    )
    return (
        judgment_table(study.database)
        .sort_values("rank")
        .groupby(["condition", "text_id"])["word"]
        .agg(tuple)
    )


@pytest.fixture
def own_lists(tmp_path):
    def write(lengths, texts=8, first_rank=1):
        rows = [
            (f"t{text}", name, rank + first_rank, f"{name}-{'abcdefghijkl'[(text + rank) % 12]}")
            for name, length in lengths.items()
            for text in range(texts)
            for rank in range(length)
        ]
        pd.DataFrame(rows, columns=["text_id", "condition", "rank", "word"]).to_csv(
            tmp_path / "lists.csv", index=False
        )
        return tmp_path / "lists.csv"

    return write


def test_the_same_texts_stand_under_each_condition_half_of_each_polarity(legivec, trained):
    done = legivec("design", trained.path, "--texts", 60, "--judges", 30)
    assert "It needs 120 workers" in done.err
    items = tasks(trained)
    assert set(Counter(item.text_id for item in items).values()) == {4}
    assert Counter(item.polarity for item in items) == {"positive": 120, "negative": 120}
    assert {len(set(item.words)) for item in items} == {10}
    others = [item for item in load_items(trained.database) if item.kind is not ItemKind.TASK]
    assert {item.kind for item in others} == {ItemKind.CHECK, ItemKind.PRACTICE}
    assert not {item.text_id for item in others} & {item.text_id for item in items}


def test_items_hold_what_explain_gives_in_no_telling_order(legivec, trained):
    legivec("design", trained.path, "--texts", 20, "--conditions", "seeded-dbow,shuffled")
    lists = ranked(trained)
    items = [item for item in tasks(trained) if item.condition == "seeded-dbow"]
    explained = legivec(
        "explain", trained.path, items[0].text, "--readout", "centred", "--format", "csv"
    ).out.splitlines()[1:]
    assert tuple(line.split(",")[2] for line in explained) == lists["seeded-dbow", items[0].text_id]
    assert len({item.words.index(lists["seeded-dbow", item.text_id][0]) for item in items}) > 3
    assert not set(lists["shuffled"]) & set(lists["seeded-dbow"])


@pytest.mark.parametrize(
    ("options", "judges", "screens", "repeats"),
    [
        (("--texts", 6, "--people", 1), 1, 42, True),
        (("--people", 8), 2, 60, False),
        (("--texts", 10, "--people", 4, "--judges", 4), 4, 70, True),
        (("--people", 2), 1, 60, True),
        (("--texts", 10, "--people", 5, "--layout", "pooled"), 5, 10, False),
    ],
)
def test_people_fits_the_design_to_a_lab(legivec, make_study, tmp_path, options, judges, screens, repeats):
    """Three methods of one vocabulary, as in a default round."""
    study, file = make_study(rows=80), tmp_path / "lists.csv"
    rows = (f"t{text},{name},soup; bus; rain\n" for text in range(80) for name in "abc")
    file.write_text("text_id,condition,words\n" + "".join(rows), encoding="utf-8")
    assert legivec("design", study.path, "--lists", file, *options).code == 0
    design = current_design(study.database)
    assert (design.judges, design.screens_per_worker, design.repeat_texts) == (judges, screens, repeats)


def test_retraining_changes_neither_the_items_nor_their_f_score(legivec, trained):
    legivec("design", trained.path, "--texts", 4)
    lists, first = ranked(trained), current_design(trained.database)
    assert [condition.readout for condition in first.conditions] == [
        "centred",
        "centred",
        "lookup",
        *[""] * 4,
    ]
    scores = f_scores(first)
    assert list(scores) == ["seeded-dbow", "seeded-dm", "lookup"]

    told = legivec("train", trained.path, "--preset", "paper").err
    assert "have collapsed" in told
    told = legivec("design", trained.path, "--texts", 4).err
    assert "Round 2" in told
    assert "have collapsed" in told
    kept, second = all_designs(trained.database)
    assert [condition.readout for condition in second.conditions] == ["paper", "paper", ""]
    assert {own.collapse.texts for own in second.facts.lists if own.collapse} == {200}
    assert kept == first
    assert f_scores(kept) == scores != f_scores(second)
    judged = judgment_table(trained.database).sort_values("rank")
    assert judged.groupby(["condition", "text_id"])["word"].agg(tuple).equals(lists)


def test_own_lists_need_no_training_and_give_the_controls_their_words(legivec, make_study, own_lists):
    study = make_study()
    done = legivec("design", study.path, "--lists", own_lists({"lda": 4, "sae": 6}, first_rank=0))
    assert "cut to its shortest" in done.err
    lists = ranked(study)
    assert lists["lda", "t0"] == ("lda-a", "lda-b", "lda-c", "lda-d")
    assert set(lists.map(len)) == {4}
    for name in ("lda", "sae"):
        assert {word.split("-")[0] for words in lists[f"control:{name}"] for word in words} == {name}


def test_own_lists_stand_beside_a_model(legivec, trained, own_lists):
    legivec(
        "design", trained.path, "--lists", own_lists({"lda": 5}), "--conditions", "seeded-dbow,control:lda"
    )
    assert Counter((item.condition, len(item.words)) for item in tasks(trained)) == {
        ("lda", 5): 8,
        ("seeded-dbow", 5): 8,
        ("control:lda", 5): 8,
    }


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("t0,a,1,x\nt0,a,1,y", "line 3 .*another word at that rank"),
        ("t0,a,1,x\nt0,a,2,x", "that word twice"),
        ("t0,a,1,x\nt0,a,3,y", "missing"),
        ("t0,a,first,x", "not a number"),
        ("t0,a,1,", "every word .* is empty"),
        ("nobody,a,1,x", "does not have: nobody"),
        ("t0,lda,1,x\nt0,LDA,1,x", "only in case"),
    ],
)
def test_faulty_lists_are_refused(legivec, make_study, tmp_path, rows, message):
    (tmp_path / "lists.csv").write_text(f"text_id,condition,rank,word\n{rows}\n", encoding="utf-8")
    done = legivec("design", make_study().path, "--lists", tmp_path / "lists.csv")
    assert done.code == 2
    assert pd.Series([done.err]).str.contains(message).all()


def test_copies_and_texts_of_unknown_words_are_never_items(legivec, tmp_path):
    texts = [
        "Pizza with @ann http://t.co/a",
        "RT @bob: Pizza with @ann http://t.co/b",
        "zzqx qqzx",
        "A late train",
    ]
    (tmp_path / "tweets.txt").write_text("\n".join(texts), encoding="utf-8")
    legivec("init", tmp_path / "s", "--corpus", tmp_path / "tweets.txt", "--lang", "en")
    design = ("design", tmp_path / "s", "--conditions", "lookup,control")
    assert "Only 2 texts" in legivec(*design, "--texts", 3).err
    legivec(*design)
    assert {item.text for item in tasks(Study(tmp_path / "s"))} == {"Pizza with @user [link]", "A late train"}


def test_texts_that_lack_one_of_the_users_lists_are_named(legivec, make_study, tmp_path):
    study = make_study(rows=5)
    rows = "t0,lda,1,a\nt0,nmf,1,b\nt1,lda,1,c\n"
    (tmp_path / "lists.csv").write_text("text_id,condition,rank,word\n" + rows, encoding="utf-8")
    told = legivec("design", study.path, "--lists", tmp_path / "lists.csv", "--conditions", "control").err
    assert "every condition: 1 text (t1)" in told


@pytest.mark.parametrize(("second", "versions"), [("xy", 1), ("yx", 2)])
def test_rounds_pool_own_lists_only_if_they_are_the_same(legivec, make_study, tmp_path, second, versions):
    study, file = make_study(), tmp_path / "lists.csv"
    for words, options in (("xy", ()), (second, ("--same-texts",))):
        file.write_text(
            "text_id,condition,rank,word\nt0,lda,1,{}\nt1,lda,1,{}\n".format(*words), encoding="utf-8"
        )
        assert legivec("design", study.path, "--lists", file, "--conditions", "lda", *options).code == 0
        ranked(study)
    assert len({design.conditions[0].fingerprint for design in all_designs(study.database)}) == versions


def test_power_sees_the_lists_overlap_and_design_follows_its_advice(legivec, trained):
    done = legivec("power", trained.path, "--effect", 15, "--csv")
    table = pd.read_csv(io.StringIO(done.out))
    advised, pooled = table.iloc[0], table.query("layout == 'pooled'").iloc[0]
    assert pooled["word_judgments"] / (pooled["texts"] * pooled["judges"]) < 0.8 * 70
    following = done.err.splitlines()[-1].split()[4:]
    assert f"{advised['minutes']} minutes in all" in legivec("design", trained.path, *following).err
