"""Random histories of a paid study, checked after every step against a plain model of the rules."""

import random
from contextlib import suppress
from dataclasses import dataclass, field
from statistics import median

import pytest

from study.records import Source
from study.settings.sections import ServeSettings
from study.store.admission import EntryRefused, ProlificVisitor
from study.store.collection import State
from study.store.counting import Verdict
from study.store.designs import load_items
from study.store.service import ReplyOutcome
from study.store.slots import copy_exclusions
from study.store.workers import erase_worker, find_worker, set_excluded
from tests.study.crowd import LEASE, Crowd

WITHDRAWN = (Verdict.RETURNED, Verdict.REJECTED)


@dataclass
class Visit:
    """What should be true of a sitting."""

    worker: str
    token: str
    prolific: ProlificVisitor | None
    code: str  # the study's Prolific code when it began, or else the first that its worker was shown
    ticks: dict[str, str] = field(default_factory=dict)  # by item id
    verdict: str = ""
    has_code: bool = False
    stopped: bool = False


class History:
    def __init__(self, design, seed, database_url):
        self.design, self.rng = design, random.Random(seed)
        self.study, self.settings = None, {"database_url": database_url, "report": {"exclude_too_fast": True}}
        self.visits, self.excluded, self.reported, self.reported_by = {}, set(), set(), {}
        self.items, self.waves, self.crowd = {}, 0, None
        self.add_round()

    def add_round(self):
        self.waves += 1
        shape = {"texts": 4 * self.waves, "conditions": ("a", "b"), "judges": 3, "screens_per_worker": 4}
        self.study = self.design(study=self.study, checks=1, practice=0, **shape, **self.settings)
        self.items |= {item.id: item for item in load_items(self.study.database)}
        self.crowd = self.crowd or Crowd(self.study)
        self.crowd.service.settings = ServeSettings(prolific_code=f"WAVE{self.waves}")

    def join(self):
        person, submission = f"p{self.rng.randrange(8)}", f"s{self.rng.getrandbits(32)}"
        prolific = (
            ProlificVisitor(person, submission, f"wave{self.waves}") if self.rng.random() < 0.7 else None
        )
        with suppress(EntryRefused):
            self.note_start(self.crowd.join(prolific), prolific)

    def sit_again(self):
        if visit := self.any_visit():
            with suppress(EntryRefused):
                self.crowd.service.sit_again(visit.token)
                self.note_start(visit.token, visit.prolific)

    def note_start(self, token, prolific):
        session = self.crowd.service.find(token)
        if session.sitting.id not in self.visits:
            assert session.worker not in self.excluded
            code = f"WAVE{self.waves}" if prolific else ""
            self.visits[session.sitting.id] = Visit(session.worker, token, prolific, code)

    def work(self, visit=None):
        if not (visit := visit or self.any_visit(lambda visit: not visit.has_code)):
            return
        seconds = self.rng.choice([0.2, 5, 5])
        for _ in range(self.rng.choice([1, 2, 5, 5])):
            with suppress(EntryRefused):
                if item_id := self.crowd.sitting(visit.token).current:
                    self.crowd.now += seconds
                    self.send(visit, item_id)

    def correct(self):
        if (visit := self.any_visit(lambda visit: visit.ticks)) and visit is self.latest(visit):
            self.send(visit, list(visit.ticks)[-1], correcting=True)

    def send(self, visit, item_id, correcting=False):
        [tick] = self.rng.choices(["0", "1", "", None], [6, 6, 1, 0 if correcting else 1])
        text_id, own_reports = self.items[item_id].text_id, self.reported_by.setdefault(visit.worker, {})
        if correcting and item_id in own_reports:
            return
        self.crowd.answer(visit.token, item_id, tick or "", correcting, offensive=tick is None)
        if self.crowd.outcome in (ReplyOutcome.ADDED, ReplyOutcome.CORRECTED):
            assert visit.verdict not in WITHDRAWN and text_id not in own_reports.values()
            visit.ticks[item_id] = (tick or "") * 10
            if tick is None:
                own_reports[item_id] = text_id
                self.reported.add(text_id)

    def wait(self):
        self.crowd.now += self.rng.choice([90, LEASE + 1])

    def review(self):
        finished = self.rng.random() < 0.4
        if visit := self.any_visit(lambda visit: visit.prolific and visit.has_code == finished):
            visit.verdict = self.rng.choice([*WITHDRAWN, *Verdict])
            self.crowd.review(visit.token, visit.verdict)
            self.work(visit)

    def exclude_or_include(self):
        if visit := self.any_visit():
            self.excluded ^= {visit.worker}
            engine = self.study.database
            set_excluded(engine, find_worker(engine, visit.worker), visit.worker in self.excluded)

    def erase(self):
        if visit := self.any_visit():
            erase_worker(self.study.database, find_worker(self.study.database, visit.worker))
            self.visits = {key: one for key, one in self.visits.items() if one.worker != visit.worker}
            self.excluded.discard(visit.worker)
            self.reported_by.pop(visit.worker, None)

    def close_and_open(self):
        for record in self.crowd.ledger().sittings:
            self.visits[record.id].stopped |= record.stage == "working"
        self.crowd.service.set_state(State.CLOSED)
        self.crowd.service.set_state(State.OPEN)

    def any_visit(self, fits=bool):
        return self.rng.choice([one for one in self.visits.values() if fits(one)] or [None])

    def latest(self, visit):
        return self.visits[self.crowd.service.find(visit.token).sitting.id]

    def check(self):
        ledger = self.crowd.ledger()
        copy_exclusions(self.study.database, ledger.excluded_sittings)  # as a server does
        self.crowd.assert_counters_are_true()
        assert ledger.reported_texts == self.reported
        assert {record.id for record in ledger.sittings} == self.visits.keys()
        answers = ledger.answers.to_dict("records")
        for record in ledger.sittings:
            self.check_sitting(record, [row for row in answers if row["sitting_id"] == record.id])

    def check_sitting(self, record, rows):
        visit = self.visits[record.id]
        assert {row["item_id"]: row["ticks"] for row in rows} == visit.ticks
        assert {(row["design_id"], row["source"]) for row in rows} <= {(record.design_id, Source.HUMAN)}
        judged = [row for row in rows if row["kind"] == "task" and row["ticks"]]
        too_fast = len(judged) >= 3 and median(row["seconds"] for row in judged) < 1
        assert ("too fast" in record.flags) == too_fast
        assert record.checks_failed <= sum(row["kind"] == "check" and bool(row["ticks"]) for row in rows)
        is_void = too_fast or visit.worker in self.excluded or visit.verdict in (*WITHDRAWN, Verdict.ABSENT)
        assert record.counted == (0 if is_void else sum(row["status"] != "surplus" for row in judged))
        assert (record.stage == "stopped") == visit.stopped
        if record.code and not visit.has_code:
            assert visit.verdict not in WITHDRAWN
            visit.has_code, visit.code = True, visit.code or record.code
        assert record.code == (visit.code if visit.has_code else "")
        assert record.rewarded or not visit.stopped

    def approvals(self):
        """By Prolific's study."""
        due = {}
        for visit in self.visits.values():
            if visit.prolific and visit.has_code and visit.verdict not in (*WITHDRAWN, Verdict.ABSENT):
                due.setdefault(visit.prolific.study, set()).add(visit.prolific.submission)
        return due


STEPS = {
    History.join: 8,
    History.work: 12,
    History.review: 3,
    History.correct: 2,
    History.wait: 2,
    History.sit_again: 2,
    History.exclude_or_include: 2,
    History.add_round: 1,
    History.erase: 1,
    History.close_and_open: 1,
}


@pytest.mark.parametrize("seed", range(2))
def test_any_history_ends_with_right_codes_flags_and_pay(
    designed_study, database_url, legivec, tmp_path, seed
):
    history = History(designed_study, f"{seed} {bool(database_url)}", database_url)
    for step in history.rng.choices(list(STEPS), list(STEPS.values()), k=50):
        step(history)
        history.check()
    assert legivec("export", history.study.path, "--platform", "prolific", "--out", tmp_path).code == 0
    lists = [set(path.read_text("utf-8").split()) for path in tmp_path.glob("submissions*")]
    assert sorted(map(sorted, filter(None, lists))) == sorted(map(sorted, history.approvals().values()))
