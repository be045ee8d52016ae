"""Assignment, leases and answers, on SQLite and PostgreSQL."""

import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import pairwise

import pytest
from sqlalchemy import event, select, update

from benchmarks.answering import add_answers
from study.design.workload import workload
from study.errors import UserError
from study.records import ItemKind, Layout, Source
from study.store import schema
from study.store.admission import EntryRefused, ProlificVisitor, Refusal
from study.store.collection import State, new_token
from study.store.counting import Exclusion, Verdict
from study.store.database import locked, writing
from study.store.designs import current_design, load_items
from study.store.service import ReplyOutcome
from study.store.slots import copy_exclusions, count_slots
from study.store.workers import erase_worker, find_worker, set_excluded
from study.tasks.sentiment import SENTIMENT
from tests.study.crowd import LEASE, Crowd


@pytest.fixture
def crowd(designed_study, database_url):
    def make(serve=None, checks=0, **design):
        return Crowd(
            designed_study(database_url=database_url, practice=0, checks=checks, **design), **serve or {}
        )

    return make


@pytest.mark.parametrize(
    ("texts", "conditions", "judges", "most", "people"),
    [(6, 3, 2, 60, None), (7, 3, 2, 60, None), (13, 2, 2, 5, None), (10, 4, 1, 4, None), (5, 3, 2, 60, 4)],
)
def test_the_announced_people_fill_every_slot(crowd, texts, conditions, judges, most, people):
    load = workload(texts, conditions, judges, most, people)
    names = tuple("abcd"[:conditions])
    c = crowd(
        texts=texts,
        conditions=names,
        judges=judges,
        screens_per_worker=load.screens_per_worker,
        repeat_texts=load.repeat_texts,
    )
    rng, waiting, working = random.Random(texts), load.people, []
    while waiting or working:
        if waiting and (not working or rng.random() < 0.2):
            waiting -= 1
            with suppress(EntryRefused):  # rounding can leave the last person nothing to do
                working.append(c.join())
        elif c.finished(token := rng.choice(working)):
            working.remove(token)
        else:
            c.answer(token)
    counted = c.counted()
    per_item = counted["item_id"].value_counts()
    assert (len(per_item), per_item.min()) == (texts * conditions, judges)
    assert per_item.max() <= judges + 1
    assert set(counted["worker"].value_counts()) == {load.screens_per_worker}
    assert load.repeat_texts or not counted.duplicated(["worker", "text_id"]).any()
    met = counted.groupby("worker")["condition"].value_counts().unstack(fill_value=0)
    assert (met.max(axis=1) - met.min(axis=1)).max() <= (1 if load.screens_per_worker == texts else 2)
    assert c.refusal() is Refusal.FULL


def test_order_is_balanced_throughout_and_checks_fall_anywhere(designed_study):
    c = Crowd(designed_study(texts=9, judges=20, practice=0))
    items = {item.id: item for item in load_items(c.study.database)}
    plans = [[items[id] for id in c.sitting(c.join()).plan] for _ in range(60)]
    places, firsts = set(), set()
    for plan in plans:
        conditions = [item.condition for item in plan if item.kind is ItemKind.TASK]
        assert len(plan) == 11
        assert [len(set(conditions[start : start + 3])) for start in (0, 3, 6)] == [3, 3, 3]
        places |= {place for place, item in enumerate(plan) if item.kind is ItemKind.CHECK}
        firsts.add(conditions[0])
    assert len(places) >= 10
    assert len(firsts) == 3


def test_repeated_texts_do_not_follow_each_other(designed_study):
    c = Crowd(designed_study(texts=8, judges=10, checks=0, practice=0, repeat_texts=True))
    for _ in range(10):
        texts = [c.service.item(id).text for id in c.sitting(c.join()).plan]
        assert len(texts) == 24
        assert all(one != following for one, following in pairwise(texts))


def test_least_judged_first(crowd):
    c = crowd(texts=6, conditions=("a",), judges=3, screens_per_worker=2)
    for _ in range(4):
        c.finish(c.join())
    assert sorted(c.counted()["item_id"].value_counts()) == [1, 1, 1, 1, 2, 2]


def test_forty_workers_racing_on_two_servers_fill_180_slots(crowd):
    c = crowd(texts=2, judges=30, repeat_texts=True)
    services = [c, Crowd(type(c.study)(c.study.path))]

    def work(number):
        with suppress(EntryRefused):
            services[number % 2].finish(services[number % 2].join())

    with ThreadPoolExecutor(40) as pool:
        list(pool.map(work, range(40)))
    services[1].study.database.dispose()
    assert c.answers()["item_id"].value_counts().tolist() == [30] * 6


def test_a_late_answer_counts_only_if_its_slot_is_still_free(crowd):
    c = crowd(texts=3, conditions=("a",), judges=1)
    slow = c.join()
    c.now += LEASE + 1
    c.answer(slow)
    on_screen = c.sitting(slow).current
    c.now += LEASE + 1
    c.finish(c.join())
    c.answer(slow, on_screen)
    c.finish(slow)
    assert c.answers()["status"].tolist() == ["late", *["counted"] * 3, "surplus", "counted"]


def test_nobody_loses_a_text_inside_their_lease(crowd):
    c = crowd(texts=4, conditions=("a",), judges=1)
    idle = c.join()
    plan = c.sitting(idle).plan
    c.now += LEASE - 1
    assert c.refusal() is Refusal.BUSY
    c.finish(idle)
    assert c.counted()["item_id"].tolist() == plan


def test_a_lease_that_lapses_before_the_first_answer_gives_no_code(crowd, designed_study):
    c = crowd(texts=2, conditions=("a",), judges=1)
    idle = c.service.sign_up(new_token()).token
    c.now += LEASE + 1
    c.finish(c.join())
    with pytest.raises(EntryRefused):
        c.service.resume(idle)
    assert c.study.ledger().sittings[0].code == ""
    designed_study(study=c.study, texts=3, conditions=("a",), judges=1, checks=0, practice=0)
    assert (c.sitting(idle).design_id, len(c.sitting(idle).plan)) == (2, 3)


@pytest.mark.parametrize("silence", [90, LEASE + 1])
def test_the_replacement_of_someone_who_left_prolific_repeats_their_sitting(crowd, silence):
    c = crowd(texts=6, judges=1, checks=2)
    stay = [c.join(ProlificVisitor(name, name)) for name in "ab"]
    leaver = c.join(ProlificVisitor("c", "c"))
    for _ in range(6):
        c.answer(leaver)
    for token in stay:
        c.finish(token)
    c.now += silence
    replacement = c.join(ProlificVisitor("d", "d"))
    assert c.refusal(ProlificVisitor("e", "e")) is Refusal.BUSY
    c.finish(replacement)
    c.review(leaver, Verdict.RETURNED)
    assert c.sitting(replacement).position == 8
    assert (c.progress().total, c.progress().people_needed) == ((18, 0, 18), 0)
    c.review(stay[0], Verdict.REJECTED)
    assert (c.progress().total, c.progress().people_needed) == ((12, 0, 18), 1)
    c.finish(c.join(ProlificVisitor("e", "e")))
    assert c.progress().total == (18, 0, 18)


def test_skips_free_their_slot_and_can_be_corrected(crowd):
    c = crowd(texts=2, conditions=("a",), judges=1)
    first = c.join()
    item = c.answer(first, tick="")
    c.answer(first, item, tick="1", correcting=True)
    assert c.refusal() is Refusal.BUSY
    c.answer(first, item, tick="", correcting=True)
    c.finish(c.join())
    c.answer(first, item, tick="1", correcting=True)
    assert c.answers()["status"].tolist() == ["surplus", "counted", "counted"]


def test_only_a_correction_replaces_an_answer_and_none_long_after_the_end(crowd):
    c = crowd(texts=2, conditions=("a",), judges=1)
    token = c.join()
    first = c.answer(token)
    for tick, outcome in (("0", ReplyOutcome.REPEATED), ("1", ReplyOutcome.STALE), ("", ReplyOutcome.STALE)):
        c.answer(token, first, tick)
        assert c.outcome is outcome
    last = c.answer(token)
    c.now += LEASE + 1
    c.answer(token, last, "1", correcting=True)
    assert c.outcome is ReplyOutcome.TOO_LATE
    assert set(c.answers()["ticks"]) == {"0" * 10}


def test_imported_people_take_slots_and_models_do_not(crowd):
    c = crowd(texts=3, conditions=("a",), judges=1, screens_per_worker=2)
    engine, items = c.study.database, load_items(c.study.database)
    add_answers(engine, "preview", Source.MODEL, [("encoder", item.id, "0" * 10) for item in items])
    add_answers(engine, "turkle", Source.HUMAN, [("ann", items[0].id, "0" * 10)])
    assert set(c.sitting(c.join()).plan) == {items[1].id, items[2].id}


def test_items_for_the_model_alone_are_given_to_nobody(crowd):
    c = crowd(texts=4, conditions=("a",), judges=1, screens_per_worker=2)
    kept = {item.id for item in load_items(c.study.database)[:2]}
    with writing(c.study.database) as connection:
        connection.execute(update(schema.items).where(schema.items.c.id.not_in(kept)).values(model_only=True))
    c.finish(c.join())
    assert set(c.answers()["item_id"]) == kept
    assert (c.refusal(), c.progress().total) == (Refusal.FULL, (2, 0, 2))


def test_a_sitting_stays_in_its_round_and_the_next_has_a_code_of_its_own(crowd, designed_study):
    c = crowd(texts=2, checks=1)
    token = c.join()
    c.answer(token)
    designed_study(study=c.study, texts=4, checks=1, practice=0, screens_per_worker=2)
    c.finish(token)
    first = c.sitting(token)
    assert c.service.can_sit_again(c.service.resume(token))
    c.service.sit_again(token)
    c.service.sit_again(token)
    c.finish(token)
    assert c.answers()["design_id"].tolist() == [1, 1, 1, 2, 2, 2]
    assert c.counted()["text_id"].is_unique
    assert not c.service.can_sit_again(c.service.resume(token))
    codes = [sitting.code for sitting in c.study.ledger().sittings]
    assert codes == [first.code, c.sitting(token).code] and len(set(codes)) == 2


def test_a_worker_is_not_shown_an_earlier_rounds_texts(crowd, designed_study):
    c = crowd(texts=2)
    c.finish(c.join(ProlificVisitor("pid", "first")))
    designed_study(study=c.study, texts=3, checks=0, practice=0)
    assert c.refusal(ProlificVisitor("pid", "second")) is Refusal.SEEN


def test_pausing_stops_newcomers_and_closing_gives_a_code_to_everyone_at_work(crowd):
    c = crowd(layout=Layout.POOLED)
    away = c.join()
    c.now += LEASE + 1
    token = c.join()
    c.service.set_state(State.PAUSED)
    assert c.refusal() is Refusal.PAUSED
    c.answer(token)
    on_screen = c.sitting(token).current
    c.service.set_state(State.CLOSED)
    assert c.refusal() is Refusal.CLOSED
    assert [bool(sitting.code) for sitting in c.study.ledger().sittings] == [False, True]
    c.answer(token, on_screen)
    assert (c.outcome, len(c.answers())) == (ReplyOutcome.TOO_LATE, 1)
    c.service.set_state(State.OPEN)
    c.finish(away)
    c.assert_counters_are_true()


def test_sign_ups_are_limited_and_a_refusal_stores_nothing(crowd):
    c = crowd(serve={"signups_per_minute": 2})
    c.join(), c.join()
    assert c.refusal() is Refusal.CROWDED
    with c.study.database.connect() as connection:
        assert len(connection.execute(select(schema.workers)).all()) == 2
    c.now += 61
    assert c.join()


def test_a_prolific_id_alone_opens_no_session(crowd, designed_study):
    c = crowd(texts=1)
    token = c.join(ProlificVisitor("pid", "first"))
    assert c.join(ProlificVisitor("pid", "first")) == token
    assert (
        c.refusal(ProlificVisitor("pid", "guess")) is c.refusal(ProlificVisitor("pid", "")) is Refusal.TAKEN
    )
    c.finish(token)
    assert c.refusal(ProlificVisitor("pid", "second")) is Refusal.TAKEN
    designed_study(study=c.study, texts=2, checks=0, practice=0, screens_per_worker=1)
    c.finish(c.join(ProlificVisitor("pid", "second")))
    assert c.answers()["worker"].tolist() == ["prolific:pid"] * 2


def test_erasing_leaves_no_trace_and_frees_the_slots(crowd):
    c = crowd(texts=2, conditions=("a",), judges=2)
    c.finish(token := c.join())
    c.finish(c.join(ProlificVisitor("forgetme", "s")))
    engine = c.study.database
    found = find_worker(engine, "forgetme")
    assert find_worker(engine, c.sitting(token).code.lower()).id == 1
    assert found == find_worker(engine, " ＦorgetMe") == (2, "prolific:forgetme", 2)
    erase_worker(engine, found)
    assert not any(b"forgetme" in file.read_bytes() for file in c.study.path.glob("study.db*"))
    with pytest.raises(UserError, match="No worker"):
        find_worker(engine, "forgetme")
    assert c.refusal(ProlificVisitor("forgetme", "s")) is Refusal.BARRED
    c.finish(c.join())
    assert len(c.answers()) == 4


def test_a_session_scans_no_table_that_grows_with_the_study(designed_study):
    c = Crowd(designed_study(practice=0))
    engine, statements = c.study.database, {}
    with writing(engine) as connection:
        count_slots(connection, current_design(engine).id)

    @event.listens_for(engine, "before_cursor_execute")
    def note(connection, cursor, statement, parameters, context, many):
        statements[statement] = parameters[0] if many else parameters

    c.finish(c.join())
    with engine.connect() as connection:
        plans = [
            step.detail
            for statement, parameters in list(statements.items())
            for step in connection.exec_driver_sql(f"EXPLAIN QUERY PLAN {statement}", parameters)
        ]
    assert any("ix_lots_most_free" in step for step in plans)
    assert {step.split()[1] for step in plans if step.startswith("SCAN")} <= {
        "collection",
        "anon_1",
        "exclusions",
    }


def test_a_hasty_sitting_is_flagged_and_left_out_alone(crowd, designed_study):
    c = crowd(texts=3, conditions=("a",), judges=1, report={"exclude_too_fast": True})
    c.finish(token := c.join(), seconds=5)
    designed_study(
        study=c.study, texts=6, conditions=("a",), judges=1, checks=0, practice=0, screens_per_worker=3
    )
    c.service.sit_again(token)
    c.finish(token, seconds=0.2)
    ledger = c.ledger()
    found = [(one.median_seconds, one.flags, one.counted, one.reason) for one in ledger.sittings]
    assert found == [(5, "", 3, ""), (0.2, "too fast", 0, "too fast")]
    assert ledger.answers["reason"].tolist() == [""] * 3 + ["too fast"] * 3
    assert c.progress().people_needed == 2
    copy_exclusions(c.study.database, ledger.excluded_sittings)
    c.finish(c.join(), seconds=5), c.finish(c.join(), seconds=5)
    assert c.progress().total == (6, 0, 6)
    c.assert_counters_are_true()


def test_a_skipped_check_is_not_a_failed_one(crowd):
    c = crowd(texts=1, checks=2)
    with writing(c.study.database) as connection:
        connection.execute(update(schema.items).filter_by(kind="check").values(expected="!" + "0" * 9))
    token = c.join()
    while not c.finished(token):
        c.answer(token, tick="")
    [sitting] = c.ledger().sittings
    assert (sitting.checks_skipped, sitting.checks_failed, sitting.instructions_ignored) == (2, 0, 0)
    assert sitting.flags == ""


def test_a_returned_submission_takes_no_answers_and_earns_no_code(crowd):
    c = crowd(texts=3, conditions=("a",), judges=1)
    leaver = c.join(ProlificVisitor("pid", "first"))
    c.answer(leaver)
    on_screen = c.sitting(leaver).current
    c.review(leaver, Verdict.RETURNED)
    c.answer(leaver, on_screen)
    assert (c.outcome, len(c.answers())) == (ReplyOutcome.TOO_LATE, 1)
    assert c.refusal(ProlificVisitor("pid", "second")) is Refusal.SEEN
    c.finish(c.join(ProlificVisitor("replacement", "s")))
    c.service.set_state(State.CLOSED)
    assert [one.rewarded for one in c.ledger().sittings] == [False, True]


def test_someone_who_returned_before_answering_may_take_a_new_submission(crowd):
    c = crowd(texts=3)
    c.review(c.join(ProlificVisitor("pid", "first")), Verdict.RETURNED)
    c.finish(c.join(ProlificVisitor("pid", "second")))
    assert [(one.submission, one.counted) for one in c.ledger().sittings] == [("first", 0), ("second", 3)]


@pytest.mark.parametrize("by_owner", [True, False])
def test_an_excluded_worker_gives_up_their_slots_and_starts_no_more(crowd, designed_study, by_owner):
    c = crowd(texts=2, conditions=("a",), judges=1)
    engine = c.study.database
    c.finish(token := c.join())
    found = find_worker(engine, c.sitting(token).code)

    def exclude(excluded):
        if by_owner:
            set_excluded(engine, found, excluded)
        else:
            copy_exclusions(engine, [Exclusion(found.worker)] * excluded)

    exclude(True)
    c.finish(c.join())
    c.assert_counters_are_true()
    designed_study(study=c.study, texts=4, checks=0, practice=0, screens_per_worker=2)
    assert not c.service.can_sit_again(c.service.resume(token))
    with pytest.raises(EntryRefused, match="BARRED"):
        c.service.sit_again(token)
    exclude(False)
    assert c.service.can_sit_again(c.service.resume(token))


def test_a_reported_text_never_comes_back_and_outlives_erasure(crowd, designed_study):
    c = crowd(texts=4, repeat_texts=True, screens_per_worker=12)
    reported = c.report(token := c.join())
    c.finish(token)
    c.assert_counters_are_true()
    designed_study(study=c.study, texts=4, task=SENTIMENT, practice=0, screens_per_worker=3)
    c.service.sit_again(token)
    c.service.finish_instructions(token)
    c.finish(token)
    shown = [c.service.item(item_id).text for item_id in c.answers()["item_id"]]
    assert (len(shown), shown.count(reported.text)) == (1 + 9 + 3, 1)
    before = c.ledger().reported_texts
    erase_worker(c.study.database, find_worker(c.study.database, c.sitting(token).code))
    assert len(before) == 1 and c.ledger().reported_texts == before


def test_of_two_votes_on_a_text_the_last_counts(designed_study):
    study = designed_study(texts=1, task=SENTIMENT, practice=0)
    for ticks in ("10000", "01000"):
        [item] = load_items(study.database, current_design(study.database).id)
        add_answers(study.database, "csv", Source.HUMAN, [("ann", item.id, ticks)])
        designed_study(study=study, texts=1, task=SENTIMENT, practice=0)
    assert study.ledger().votes["reason"].tolist() == ["voted again", ""]
    assert study.ledger().counting_votes["vote"].tolist() == ["negative"]


def test_the_ledger_reads_while_another_holds_the_write_lock(crowd):
    c = crowd(texts=2, conditions=("a",), judges=1)
    c.answer(c.join())
    with locked(c.study.database):
        assert (c.progress().total, c.progress().people_needed) == ((1, 1, 2), 0)
        c.now += LEASE + 1
        assert (c.progress().total, c.progress().people_needed) == ((1, 0, 2), 1)


def test_a_round_whose_only_reporter_was_erased_is_not_replaced(crowd, designed_study):
    c = crowd(texts=2)
    c.report(token := c.join())
    engine = c.study.database
    erase_worker(engine, find_worker(engine, c.service.find(token).worker))
    designed_study(study=c.study)
    assert (current_design(engine).id, len(c.ledger().reported_texts)) == (2, 1)


def test_two_open_submissions_of_one_worker_never_share_an_item(crowd):
    c = crowd(texts=3, conditions=("a",))
    first = c.join(ProlificVisitor("pid", "first"))
    on_screen = c.sitting(first).current
    c.review(first, Verdict.RETURNED)
    c.finish(c.join(ProlificVisitor("pid", "second")))
    c.review(first, Verdict.PENDING)  # as when that import is undone
    c.answer(first, on_screen, "1")
    assert (c.outcome, len(c.answers())) == (ReplyOutcome.STALE, 3)
    c.assert_counters_are_true()
