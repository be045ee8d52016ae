import pytest

from benchmarks.answering import add_answers
from study.errors import UserError
from study.records import ItemKind, Layout, Source, Status
from study.store.designs import all_designs, current_design, load_items, mark_exported
from study.store.judgments import answer_table, judgment_table
from study.tasks.sentiment import SENTIMENT


def task_items(study):
    return [item for item in load_items(study.database) if item.kind is ItemKind.TASK]


def test_a_study_without_a_design_names_the_command(make_study):
    with pytest.raises(UserError, match="legivec design"):
        current_design(make_study().database)


def test_an_unused_round_is_replaced_and_a_used_one_kept(designed_study, database_url):
    study = designed_study(database_url=database_url)
    designed_study(study=study, texts=4)
    assert [design.screens_per_worker for design in all_designs(study.database)] == [4]

    mark_exported(study.database, 1)
    designed_study(study=study, texts=5)
    item = load_items(study.database, 2)[0]
    add_answers(study.database, "csv", Source.HUMAN, [("w", item.id, "0" * 10)])
    designed_study(study=study, texts=6)
    assert [design.screens_per_worker for design in all_designs(study.database)] == [4, 5, 6]


@pytest.mark.parametrize("layout", Layout)
def test_a_tick_counts_for_every_list_that_holds_the_word(designed_study, database_url, layout):
    study = designed_study(texts=1, layout=layout, database_url=database_url)
    ticks = [
        ("w", item.id, "".join("1" if word == "word8" else "0" for word in item.words))
        for item in task_items(study)
    ]
    add_answers(study.database, "csv", Source.HUMAN, ticks)

    table = judgment_table(study.database)
    assert len(table) == 30
    related = table[table["related"] == 1].sort_values("condition")
    assert related[["condition", "rank", "word"]].to_numpy().tolist() == [
        ["alpha-model", 8, "word8"],
        ["beta-model", 1, "word8"],
    ]


def test_no_ticks_are_ten_unrelated_and_a_skip_is_no_judgment(designed_study, database_url):
    study = designed_study(database_url=database_url)
    assert judgment_table(study.database).empty
    first, second, *_ = task_items(study)
    add_answers(
        study.database, "csv", Source.HUMAN, [("w", first.id, "0" * 10), ("w", second.id, "", Status.SKIPPED)]
    )
    assert judgment_table(study.database)["related"].tolist() == [0] * 10
    assert answer_table(study.database)["status"].tolist() == ["counted", "skipped"]


def test_checks_are_marked_and_stay_out_of_the_judgments(designed_study):
    study = designed_study()
    check = next(item for item in load_items(study.database) if item.kind is ItemKind.CHECK)
    given = [("careful", check.id, check.expected), ("all", check.id, "1" * 10), ("none", check.id, "0" * 10)]
    add_answers(study.database, "csv", Source.HUMAN, given)
    assert answer_table(study.database)["passed"].tolist() == [True, False, False]
    assert judgment_table(study.database).empty


def test_votes_are_named_in_english_whatever_the_judges_saw(designed_study):
    study = designed_study(texts=1, task=SENTIMENT, language="ja")
    add_answers(study.database, "csv", Source.HUMAN, [("w", task_items(study)[0].id, "01000")])
    assert study.ledger().votes["vote"].tolist() == ["negative"]
