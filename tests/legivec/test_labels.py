from study.folder import Study
from study.records import Source, Status
from study.store.answers import add_answers
from study.store.designs import load_items

TICKS = {"p": "10000", "n": "01000", "b": "00010", "u": "00001"}


def test_votes_on_raw_texts_become_labels(legivec, tmp_path):
    votes = {"good": "ppn", "bad": "nnn", "tied": "pn", "spam": "uup", "so-so": "bbp"}
    (tmp_path / "tweets.txt").write_text("\n".join(votes), encoding="utf-8")
    legivec("init", tmp_path / "s", "--corpus", tmp_path / "tweets.txt", "--lang", "en")
    assert "5 items × 5 judges" in legivec("design", tmp_path / "s", "--task", "sentiment").err
    study = Study(tmp_path / "s")
    items = load_items(study.database)
    given = [(f"w{n}", item.id, TICKS[vote]) for item in items for n, vote in enumerate(votes[item.text])]
    given += [("rejected", item.id, TICKS["n"], Status.REJECTED) for item in items]
    add_answers(study.database, "csv", Source.HUMAN, given)
    add_answers(study.database, "model", Source.MODEL, [("m", item.id, TICKS["n"]) for item in items])

    assert "tied, so set aside: 1" in legivec("labels", study.path).err
    assert study.corpus()["label"].tolist() == ["positive", "negative", "", "", "mixed"]
    assert "Only 0 texts" in legivec("design", study.path, "--task", "sentiment").err


def test_the_corpuss_own_labels_are_kept_unless_replaced_and_never_lost(legivec, make_study, tmp_path):
    study = make_study(rows=5)
    own = study.corpus()["label"][0]
    (tmp_path / "votes.csv").write_text("worker,text_id,vote\na,t0,両方\nb,t0,both\n", encoding="utf-8")
    for options, label in (((), own), (("--replace",), "mixed"), ((), own)):
        assert legivec("labels", study.path, "--votes", tmp_path / "votes.csv", *options).code == 0
        assert study.corpus()["label"][0] == label
