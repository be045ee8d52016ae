"""Simulated workers, straight at the store."""

import pytest
from sqlalchemy import select

from study.settings.sections import ServeSettings
from study.store import schema
from study.store.admission import EntryRefused
from study.store.collection import new_token
from study.store.database import locked, writing
from study.store.designs import current_design
from study.store.judgments import answer_table
from study.store.ledger import Ledger
from study.store.reviews import set_verdicts
from study.store.service import Reply, SessionService
from study.store.slots import count_slots

LEASE = 15 * 60


class Crowd:
    """Workers at a server whose clock the test moves."""

    def __init__(self, study, **settings):
        self.study, self.now = study, 1e9
        self.service = SessionService(study.database, ServeSettings(**settings), clock=lambda: self.now)

    def join(self, prolific=None):
        token = self.service.sign_up(new_token(), prolific).token
        self.service.finish_instructions(token)
        return token

    def sitting(self, token):
        return self.service.resume(token).sitting

    def refusal(self, prolific=None):
        with pytest.raises(EntryRefused) as refused:
            self.join(prolific)
        return refused.value.refusal

    def answer(self, token, item_id=None, tick="0", correcting=False, offensive=False):
        """Answer the given or the current item. An empty `tick` skips it."""
        item = self.service.item(item_id or self.sitting(token).current)
        self.outcome, _ = self.service.answer(
            token, Reply(item, tick * len(item.words), offensive), correcting=correcting
        )
        return item.id

    def finish(self, token, seconds=0):
        while not self.finished(token):
            self.now += seconds
            self.answer(token)

    def finished(self, token):
        return self.sitting(token).finished

    def answers(self):
        return answer_table(self.study.database)

    def counted(self):
        answers = self.answers()
        return answers[(answers["kind"] == "task") & answers["status"].isin(["counted", "late"])]

    def progress(self):
        return self.ledger().progress(current_design(self.study.database))

    def ledger(self):
        return Ledger(self.study.database, self.study.current_settings(), self.now)

    def report(self, token):
        item = self.service.item(self.sitting(token).current)
        self.service.answer(token, Reply(item, "", offensive=True))
        return item

    def review(self, token, verdict):
        with writing(self.study.database) as connection:
            set_verdicts(connection, {self.service.find(token).sitting.id: (verdict, None)})

    def assert_counters_are_true(self):
        """As they were kept, against a fresh count."""
        engine, tables = self.study.database, []
        design_id = current_design(engine).id
        for transaction in (locked, writing):
            with transaction(engine) as connection:
                count_slots(connection, design_id)
                own = schema.lots.c.design_id == design_id
                tables.append(set(connection.execute(select(schema.slots.join(schema.lots)).where(own))))
        assert tables[0] == tables[1]
