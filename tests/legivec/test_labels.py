from benchmarks.answering import add_answers
from study.folder import Study
from study.records import ItemKind, Source, Status
from study.store.designs import load_items

TICKS = {"p": "10000", "n": "01000", "b": "00010", "u": "00001"}


def texts_to_vote_on(database, round_=None):
    return [item for item in load_items(database, round_) if item.kind is ItemKind.TASK]


def test_votes_on_raw_texts_become_labels(legivec, tmp_path):
    votes = {"good": "ppn", "bad": "nnn", "tied": "pn", "spam": "uup", "so-so": "bbp"}
    (tmp_path / "tweets.txt").write_text("\n".join(votes), encoding="utf-8")
    legivec("init", tmp_path / "s", "--corpus", tmp_path / "tweets.txt", "--lang", "en")
    assert "5 items × 5 judges" in legivec("design", tmp_path / "s", "--task", "sentiment").err
    study = Study(tmp_path / "s")
    items = texts_to_vote_on(study.database)
    given = [(f"w{n}", item.id, TICKS[vote]) for item in items for n, vote in enumerate(votes[item.text])]
    given += [("rejected", item.id, TICKS["n"], Status.REJECTED) for item in items]
    add_answers(study.database, "csv", Source.HUMAN, given)
    add_answers(study.database, "model", Source.MODEL, [("m", item.id, TICKS["n"]) for item in items])

    assert "tied, so set aside: 1" in legivec("labels", study.path).err
    assert study.corpus()["label"].tolist() == ["positive", "negative", "", "", "mixed"]
    assert "nothing to judge" in legivec("design", study.path, "--task", "sentiment").err


def test_the_corpuss_own_labels_are_kept_unless_replaced_and_never_lost(legivec, make_study, tmp_path):
    study = make_study(rows=5)
    own = study.corpus()["label"][0]
    (tmp_path / "votes.csv").write_text("worker,text_id,vote\na,t0,両方\nb,t0,both\n", encoding="utf-8")
    for options, label in (((), own), (("--replace",), "mixed"), ((), own)):
        assert legivec("labels", study.path, "--votes", tmp_path / "votes.csv", *options).code == 0
        assert study.corpus()["label"][0] == label


def test_a_text_whose_votes_were_all_rejected_is_asked_again(legivec, tmp_path):
    (tmp_path / "tweets.txt").write_text("good\nbad", encoding="utf-8")
    legivec("init", tmp_path / "s", "--corpus", tmp_path / "tweets.txt", "--lang", "en")
    legivec("design", tmp_path / "s", "--task", "sentiment")
    study = Study(tmp_path / "s")
    kept, rejected = texts_to_vote_on(study.database)
    given = [("ann", kept.id, TICKS["p"]), ("bot", rejected.id, TICKS["p"], Status.REJECTED)]
    add_answers(study.database, "csv", Source.HUMAN, given)
    assert "Round 2: 1 text." in legivec("design", study.path, "--task", "sentiment").err
    assert [item.text for item in texts_to_vote_on(study.database, 2)] == [rejected.text]


def test_counting_a_table_joins_spellings_of_a_class_and_keeps_other_classes(legivec, tmp_path):
    for votes, label in ((("Positive", "pos", "neg"), "positive"), (("cat", "cat", "none"), "cat")):
        rows = "".join(f"w{number},t,{vote}\n" for number, vote in enumerate(votes))
        (tmp_path / "votes.csv").write_text("worker,text_id,vote\n" + rows, encoding="utf-8")
        assert f"t,{label},0.66" in legivec("labels", tmp_path / "votes.csv").out


def test_rounded_ids_in_lists_and_votes_are_named_as_the_cause(legivec, make_study, tmp_path):
    study, table = make_study(rows=5), tmp_path / "table.csv"
    for rows in ("1.29403E+18,lda,1,a\n", "1.29403E+18,lda,1,a\n1.29403E+18,lda,1,b\n"):
        table.write_text("text_id,condition,rank,word\n" + rows, encoding="utf-8")
        assert "has rounded the long ids" in legivec("design", study.path, "--lists", table).err
    table.write_text("worker,text_id,vote\na,1.29403E+18,pos\n", encoding="utf-8")
    assert "has rounded the long ids" in legivec("labels", study.path, "--votes", table).err
    assert "has rounded the long ids" in legivec("labels", table).err


def test_labels_follow_the_votes_that_count(legivec, tmp_path):
    (tmp_path / "tweets.txt").write_text("good\nbad", encoding="utf-8")
    legivec("init", tmp_path / "s", "--corpus", tmp_path / "tweets.txt", "--lang", "en")
    legivec("design", tmp_path / "s", "--task", "sentiment")
    study = Study(tmp_path / "s")
    ids = {item.text: item.id for item in load_items(study.database)}
    given = [
        ("ann", ids["good"], TICKS["p"]),
        ("bob", ids["good"], TICKS["n"]),
        ("bob", ids["bad"], TICKS["n"]),
    ]
    add_answers(study.database, "csv", Source.HUMAN, given)
    legivec("labels", study.path)
    assert study.corpus()["label"].tolist() == ["", "negative"]

    settings = study.path / "study.toml"
    typed = settings.read_text(encoding="utf-8")
    settings.write_text(typed.replace("# exclude_workers = []", 'exclude_workers = ["csv:bob"]'), "utf-8")
    assert study.corpus()["label"].tolist() == ["positive", ""]
    legivec("labels", study.path)
    settings.write_text(typed, encoding="utf-8")
    assert study.corpus()["label"].tolist() == ["", "negative"]

    for worker in ("ANN", "bob"):
        legivec("erase", study.path, worker, "--yes")
    assert study.corpus()["label"].tolist() == ["", ""]
    assert "No vote counts" in legivec("labels", study.path).err
    assert ": 2 texts." in legivec("design", study.path, "--task", "sentiment").err


def test_a_platforms_table_is_counted_by_the_columns_named(legivec, tmp_path):
    rows = ["OUT:choice;TASK:key;TASK:who;ASSIGNMENT:status", "pos;007;a;APPROVED", "neg;007;b;REJECTED"]
    (votes := tmp_path / "votes.csv").write_text("\n".join(rows), encoding="utf-8")
    assert "Pass --worker-column" in legivec("labels", votes).err
    done = legivec("labels", votes, "--answer-column", "out:choice", "--item-column", 2, "--worker-column", 3)
    assert "007,positive,1.0,1" in done.out
    assert "rejected or excluded: 1 vote" in done.err


def test_sentiment_votes_do_not_join_a_studys_own_classes(legivec, tmp_path):
    rows = "".join(
        f"t{n},The post about item {n} is here,{'billing' if n % 2 else 'delivery'}\n" for n in range(40)
    )
    (tmp_path / "posts.csv").write_text(f"id,text,label\n{rows}")
    (tmp_path / "votes.csv").write_text("text_id,worker,vote\nt1,a,positive\n")
    assert (
        legivec("init", tmp_path / "s", "--corpus", tmp_path / "posts.csv", "--lang", "en", "--classes").code
        == 0
    )
    refused = legivec("labels", tmp_path / "s", "--votes", tmp_path / "votes.csv")
    assert (refused.code, "classes of its own" in refused.err) == (2, True)
