"""Leasing a plan of items to a session, and taking it back."""

from sqlalchemy import Connection, bindparam, select

from study.store.assignment import choose_items, practice_items
from study.store.schema import designs, sessions
from study.store.sessions import SESSIONS, Session, from_row, save_session
from study.store.slots import count_slots, return_slots, take_slots

IDLE_SECONDS = 120
"""When nothing is free, a newcomer takes over the unseen items of someone silent for this long.

A crowd platform replaces a worker who gave up at once, long before that worker's lease runs out.
"""

_SILENT = SESSIONS.where(sessions.c.leased, sessions.c.seen_at < bindparam("since")).order_by(
    sessions.c.seen_at
)


def lease_plan(connection: Connection, session: Session, now: float, lease_seconds: float) -> bool:
    """Extend a plan that has run out. False if there is nothing left for this worker."""
    count_slots(connection, session.latest_design_id)
    for other in _silent(connection, session, now - lease_seconds):
        end_lease(connection, other)
    plan = choose_items(connection, session)
    if not plan and session.started_at is None:
        for other in _silent(connection, session, now - IDLE_SECONDS):
            if len(other.plan) > other.position + other.judging:
                cut_plan(connection, other, keep_current=other.judging)
                if plan := choose_items(connection, session):
                    break
    if not plan:
        return False
    take_slots(connection, plan)
    _enter_round(connection, session)
    session.plan += plan
    session.screens, session.leased, session.seen_at = len(session.plan), True, now
    save_session(connection, session)
    return True


def cut_plan(connection: Connection, session: Session, *, keep_current: bool) -> None:
    """Give back the items that the worker has not seen."""
    end = session.position + keep_current
    if session.leased:
        return_slots(connection, session.plan[end:])
    session.plan = session.plan[:end]
    save_session(connection, session)


def end_lease(connection: Connection, session: Session) -> None:
    """Give back every slot. The item on screen stays in the plan, so that a late answer is kept."""
    if session.leased:
        return_slots(connection, session.plan[session.position :])
    session.leased = False
    cut_plan(connection, session, keep_current=session.judging)


def _silent(connection: Connection, asking: Session, since: float) -> list[Session]:
    return [
        from_row(row) for row in connection.execute(_SILENT, {"since": since}) if row.token != asking.token
    ]


def _enter_round(connection: Connection, session: Session) -> None:
    if session.design_id == session.latest_design_id:
        return
    session.design_id = session.latest_design_id
    task = connection.scalars(select(designs.c.task).where(designs.c.id == session.design_id)).one()
    if task != session.task:
        session.task, session.briefed = task, False
    if not session.judging:
        session.practice = practice_items(connection, session.design_id)
        session.practised, session.attempts, session.attempt_ticks = 0, 0, ""
