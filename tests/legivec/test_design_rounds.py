import pandas as pd
import pytest
from sqlalchemy import update

from benchmarks.answering import add_answers
from embeddings.methods import open_method
from embeddings.methods.scoring import method_f_score
from study.design.items import ShownText, task_items
from study.folder import SETTINGS_FILE, Study
from study.folder.results import Result
from study.records import ItemKind, Layout, Source, Status
from study.store import schema
from study.store.database import writing
from study.store.designs import all_designs, current_design, load_items, mark_exported
from study.tasks.relatedness import RELATEDNESS

LOOKUP = "--conditions", "lookup,control"


def latest_items(study):
    items = load_items(study.database, current_design(study.database).id)
    return [item for item in items if item.kind is ItemKind.TASK]


def latest_texts(study):
    return {item.text_id for item in latest_items(study)}


def answer(study, worker, items):
    rows = [(worker, item.id, "1".ljust(len(item.words), "0")) for item in items]
    add_answers(study.database, "csv", Source.HUMAN, rows)


def edit_settings(study, old, new):
    path = study.path / SETTINGS_FILE
    assert old in path.read_text(encoding="utf-8")
    path.write_text(path.read_text(encoding="utf-8").replace(old, new, 1), encoding="utf-8")
    return Study(study.path)


def test_a_second_round_takes_unused_texts_unless_asked_for_the_same(legivec, make_study):
    study = make_study(rows=25)
    legivec("design", study.path, *LOOKUP, "--texts", 10)
    first = latest_texts(study)
    assert "replaces the earlier round 1" in legivec("design", study.path, *LOOKUP, "--texts", 10).err
    assert latest_texts(study) == first

    mark_exported(study.database, 1)
    assert "Round 2" in legivec("design", study.path, *LOOKUP, "--texts", 10).err
    second = latest_texts(study)
    assert not first & second

    answer(study, "ann", latest_items(study)[:1])
    with writing(study.database) as connection:
        connection.execute(update(schema.answers).values(status=Status.REPORTED))
    (reported,) = study.ledger().reported_texts
    refused = legivec("design", study.path, *LOOKUP, "--texts", 10)
    assert (refused.code, "--same-texts" in refused.err) == (2, True)
    assert "Round 3" in legivec("design", study.path, *LOOKUP, "--same-texts").err
    assert latest_texts(study) == second - {reported}


def test_texts_whose_votes_stop_counting_are_offered_again(legivec, make_study):
    study = make_study(rows=12)
    study.write_corpus(study.corpus().assign(label=""))
    votes = "design", study.path, "--task", "sentiment", "--texts", 6
    legivec(*votes)
    items = latest_items(study)
    answer(study, "ann", items[:2])
    answer(study, "bob", items[2:4])
    by_ann, by_bob, awaited = ({item.text_id for item in items[first : first + 2]} for first in (0, 2, 4))
    legivec(*votes)
    assert not latest_texts(study) & (by_ann | by_bob | awaited)

    edit_settings(study, "# exclude_workers = []", 'exclude_workers = ["csv:bob"]')
    assert "2 texts of an earlier round came back" in legivec(*votes[:-1], 8).err
    assert latest_texts(study) & (by_ann | by_bob | awaited) == by_bob


@pytest.mark.parametrize("conditions", [(), LOOKUP])
def test_a_stopped_training_and_an_edited_language_are_refused(legivec, trained, conditions):
    edit_settings(trained, 'language = "en"', 'language = "ja"')
    assert "Change it back" in legivec("design", trained.path, *conditions).err
    edit_settings(trained, 'language = "ja"', 'language = "en"')
    trained.drop_result(Result.POLARITY)
    assert "was stopped" in legivec("design", trained.path, *conditions).err
    assert not all_designs(trained.database)


def test_an_interruption_leaves_the_earlier_round_and_its_figures(legivec, make_study, monkeypatch):
    study = make_study()
    legivec("design", study.path, *LOOKUP, "--texts", 4)
    before = current_design(study.database), latest_items(study)
    assert before[0].conditions[0].f_score and before[0].facts
    monkeypatch.setattr("study.store.designs.item_words", None)  # the last thing that a round stores
    with pytest.raises(Exception, match="table"):
        legivec("design", study.path, *LOOKUP, "--texts", 6)
    assert (current_design(study.database), latest_items(study)) == before


def test_each_readout_has_its_own_f_score(trained):
    centred = open_method(trained, "seeded-dbow")
    study, blended = trained, open_method(trained, "seeded-dbow:blended")
    assert (centred.condition.readout, blended.condition.readout) == ("centred", "blended")
    assert centred.condition.fingerprint != blended.condition.fingerprint
    corpus = study.corpus()
    score = method_f_score(study, centred, corpus)
    # On so few texts the two readouts may predict alike, so this one is given the wrong texts' rows.
    blended.corpus_weights = lambda rows: centred.corpus_weights(rows)[::-1]
    assert method_f_score(study, blended, corpus).mean < score.mean - 0.2
    assert method_f_score(study, centred, corpus) == score
    assert score != method_f_score(study, centred, corpus.assign(label=corpus["label"].to_numpy()[::-1]))


def test_two_spellings_of_a_word_are_one_box_on_a_pooled_screen():
    rows = [("t", "a", 1, "Food"), ("t", "a", 2, "rain"), ("t", "b", 1, "ｒａｉｎ"), ("t", "b", 2, "food")]
    lists = pd.DataFrame(rows, columns=["text_id", "condition", "rank", "word"])
    (item,) = task_items(lists, {"t": ShownText("Soup")}, Layout.POOLED)
    assert sorted(item.words) == ["food", "rain"]
    assert [item.words[word.position] for word in item.listed] == ["food", "rain", "rain", "food"]


def test_diagnostics_follow_from_the_lists(legivec, make_study, tmp_path):
    study = make_study(rows=40)
    study.write_corpus(study.corpus().assign(text=[f"Two batteries died on day {n}" for n in range(40)]))
    fillers = [f"filler{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"]
    same = ["plug, battery", "sea", "rain", "bus", "art"]
    rows = [(f"t{n}", "stuck", rank, word) for n in range(30) for rank, word in enumerate(same, 1)]
    rows += [(f"t{n}", "stuck", rank, fillers[n - 30 + rank]) for n in range(30, 40) for rank in range(1, 6)]
    for n in range(40):
        words = ["Sea", *(f"{filler}{n}" for filler in fillers[:4])]
        rows += [(f"t{n}", "varied", rank, word) for rank, word in enumerate(words, 1)]
    pd.DataFrame(rows, columns=["text_id", "condition", "rank", "word"]).to_csv(tmp_path / "lists.csv")
    told = legivec(
        "design", study.path, "--lists", tmp_path / "lists.csv", "--conditions", "stuck,varied"
    ).err
    assert "stuck have collapsed: 30 of 40 texts get the same top five" in told
    facts = current_design(study.database).facts
    stuck, varied = facts.lists
    assert (stuck.repeats_text, stuck.distinct_lists, stuck.commonest_share) == (30 / 200, 11, 30 / 40)
    assert (varied.repeats_text, varied.distinct_lists, varied.collapse) == (0, 40, None)
    assert facts.overlaps[0].share == pytest.approx(30 / 200)


def test_lookup_refuses_an_edited_language_before_training_too(legivec, make_study):
    study = edit_settings(make_study("ja"), 'language = "ja"', 'language = "en"')
    assert "Change it back" in legivec("design", study.path, *LOOKUP).err


def test_a_task_is_advised_only_options_that_it_takes(legivec, make_study, monkeypatch, tmp_path):
    monkeypatch.setattr(RELATEDNESS, "options", frozenset())
    study = make_study(rows=20)
    (tmp_path / "mine.csv").write_text("text_id,words\n" + "".join(f"t{n},a; b\n" for n in range(20)))
    design = "design", study.path, "--lists", tmp_path / "mine.csv", "--texts"
    legivec(*design, 2)
    mark_exported(study.database, 1)
    said = legivec(*design, 2).err + legivec(*design, 19).err
    assert "No earlier round used" in said and "that no earlier round used" in said
    assert "--same-texts" not in said


def test_the_owners_instructions_are_recalled_for_each_task(legivec, make_study):
    study = make_study(serve={"instructions": "Tick the related words."})
    done = legivec("design", study.path, "--task", "fit", "--conditions", "lookup", "--dimensions", 3)
    assert "check that they explain fit" in done.err
