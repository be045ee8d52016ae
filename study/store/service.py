"""Everything that a worker can do, each as one transaction. No state is kept in the process."""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from typing import Concatenate, ParamSpec, TypeVar

from sqlalchemy import Connection, Engine, QueuePool, Text, bindparam, create_engine, func, select

from study.records import ItemKind, Status
from study.settings.sections import ServeSettings
from study.store import admission, slots
from study.store.admission import ProlificVisitor, Refusal
from study.store.assignment import plan_sitting
from study.store.collection import State, load_collection
from study.store.database import Writer, run_prepared
from study.store.schema import answers, collection, designs, items, metadata, sittings
from study.store.sessions import Channel, Ending, Session, Sitting, load_session, save_sitting
from study.tasks import TASKS
from study.tasks.task import Task, meets

PRACTICE_ATTEMPTS = 2
_MOST_KNOWN_ANSWERS = 1000
_Given = ParamSpec("_Given")
_Result = TypeVar("_Result")

_ITEM = (
    select(items.c.kind, designs.c.task, items.c.text, items.c.expected)
    .add_columns(items.c.words.cast(Text), designs.c.definitions.cast(Text))
    .join(designs, designs.c.id == items.c.design_id)
    .where(items.c.id == bindparam("item"))
)
_LATEST_ROUND = select(designs.c.task, designs.c.screens_per_worker + designs.c.checks_per_worker).where(
    designs.c.id == select(func.max(designs.c.id)).scalar_subquery()
)
_GIVEN = select(answers.c.ticks, answers.c.status).filter_by(
    worker_id=bindparam("worker"), item_id=bindparam("item")
)


class NotFound(LookupError):
    """No session has this token, or no item this id: it was mistyped, or the worker was erased."""


@dataclass(frozen=True)
class StoredItem:
    id: str
    kind: ItemKind
    task: Task
    text: str
    words: tuple[str, ...]
    expected: str
    definitions: tuple[str, ...]  # one for each word; empty where it has none


@dataclass(frozen=True)
class Reply:
    item: StoredItem
    ticks: str  # empty for a skip
    offensive: bool = False
    shown_at: float = 0  # by the page. It can only shorten the time that the server measures.


class ReplyOutcome(Enum):
    """What became of a reply."""

    ADDED = auto()
    CORRECTED = auto()
    REPEATED = auto()  # the stored answer once more, as after a double click
    STALE = auto()  # not saved: its page was out of date
    TOO_LATE = auto()  # not saved: the sitting had ended, or the study was closed


def _step(
    write: Callable[Concatenate["SessionService", Connection, Session, _Given], _Result],
) -> Callable[Concatenate["SessionService", str, _Given], _Result]:
    """Make a method one transaction. Callers give a token in place of the connection and the session."""
    return lambda self, token, *args, **options: self.writer.run(
        lambda connection: write(self, connection, _known(load_session(connection, token)), *args, **options)
    )


class SessionService:
    def __init__(
        self, engine: Engine, settings: ServeSettings, clock: Callable[[], float] = time.time
    ) -> None:
        self.engine, self.settings, self.clock = engine, settings, clock
        self.signing_key = load_collection(engine).signing_key
        # Items never change and their random ids are never used again, so this cannot go stale.
        self.item = lru_cache(maxsize=20_000)(self._read_item)
        self.writer = Writer(engine)

    def set_state(self, state: State) -> None:
        """Closing gives everyone at work their code. Those who are away can go on after reopening."""

        def write(connection: Connection) -> None:
            connection.execute(collection.update().values(state=state))
            for session in slots.silent_sessions(connection) if state is State.CLOSED else ():
                if self._is_recent(session.started_sitting):
                    _finish(connection, session, Ending.STOPPED, self.clock())
                else:
                    slots.end_lease(connection, session)

        self.writer.run(write)

    def refusal(self, visitor: Session | ProlificVisitor | None = None) -> Refusal | None:
        """Why this visitor could not start a sitting now. Nobody should consent to a study that is full."""
        return self.writer.run(
            lambda connection: admission.refusal(connection, visitor, self.clock(), self.settings)
        )

    def sign_up(self, token: str, prolific: ProlificVisitor | None = None) -> Session:
        return self.writer.run(
            lambda connection: self._consent(connection, admission.sign_up(connection, token, prolific))
        )

    def task_and_screens(self) -> tuple[Task, int]:
        """What a newcomer is asked to consent to."""
        with self.engine.connect() as connection:
            [(task, screens)] = run_prepared(connection, _LATEST_ROUND, {})
        return TASKS[task], screens

    def find(self, token: str) -> Session | None:
        with self.engine.connect() as connection:
            return load_session(connection, token)

    def resume(self, token: str) -> Session:
        """The session, with a new plan if its lease has lapsed."""
        session = _known(self.find(token))
        has_lapsed = session.open_sitting and session.open_sitting.current is None
        return self._plan_again(token) if has_lapsed else session

    @_step
    def finish_instructions(self, connection: Connection, session: Session) -> None:
        if (sitting := session.open_sitting) and not sitting.briefed:
            sitting.briefed = True
            self._save_step(connection, sitting)

    @_step
    def practise(self, connection: Connection, session: Session, reply: Reply, attempts_before: int) -> None:
        sitting = _practising(session, reply.item)
        if sitting and sitting.attempts == attempts_before and not practice_is_over(sitting, reply.item):
            sitting.attempts, sitting.attempt_ticks = sitting.attempts + 1, reply.ticks
            self._save_step(connection, sitting, next_practice=not reply.ticks)

    @_step
    def finish_practice(self, connection: Connection, session: Session, item: StoredItem) -> None:
        if (sitting := _practising(session, item)) and practice_is_over(sitting, item):
            self._save_step(connection, sitting, next_practice=True)

    @_step
    def answer(
        self, connection: Connection, session: Session, reply: Reply, *, correcting: bool = False
    ) -> tuple[ReplyOutcome, Session]:
        """Store an answer to the current item or, if the worker asked to, replace the previous one."""
        sitting = session.open_sitting
        if sitting and reply.item.id == sitting.current and sitting.judging:
            self._add(connection, session, reply)
            self._go_on(connection, session, reply)
            return ReplyOutcome.ADDED, session
        own = {"worker": session.worker_id, "item": reply.item.id}
        given = connection.execute(_GIVEN, own).first()
        if given and (given.ticks, given.status == Status.REPORTED) == (reply.ticks, reply.offensive):
            return ReplyOutcome.REPEATED, session
        if not (given and correcting and reply.item.id == self.correctable(session)):
            return ReplyOutcome.STALE if sitting else ReplyOutcome.TOO_LATE, session
        status = given.status
        if not (reply.ticks and given.ticks):
            status = _status(connection, session.started_sitting, reply, Status.COUNTED)
        slots.change_answer(connection, session.worker_id, reply.item.id, reply.ticks, status)
        self._go_on(connection, session, reply)
        return ReplyOutcome.CORRECTED, session

    def correctable(self, session: Session) -> str | None:
        """The item whose answer can still be changed. The very last one can, for as long as a lease lasts."""
        sitting = session.sitting
        if sitting is None or session.closed or session.withdrawn or sitting.ending == Ending.STOPPED:
            return None
        return sitting.previous if self._is_recent(sitting) or not sitting.finished else None

    def is_same_visit(self, session: Session, platform_study: str) -> bool:
        """Whether its worker comes from the same Prolific study again or, with no id, is still at work."""
        if session.withdrawn or session.platform_study != platform_study:
            return False
        return bool(platform_study or (session.open_sitting and self._is_recent(session.open_sitting)))

    def previous_ticks(self, session: Session) -> str:
        own = {"worker": session.worker_id, "item": session.started_sitting.previous}
        with self.engine.connect() as connection:
            return connection.scalar(_GIVEN, own) or ""

    def earlier_codes(self, token: str) -> list[str]:
        """The codes of this address's sittings before its latest, oldest first."""
        query = select(sittings.c.code).where(sittings.c.token == token).order_by(sittings.c.id)
        with self.engine.connect() as connection:
            return list(dict.fromkeys(filter(None, connection.scalars(query).all()[:-1])))

    def can_sit_again(self, session: Session) -> bool:
        return _may_sit_again(session) and self.refusal(session) is None

    @_step
    def sit_again(self, connection: Connection, session: Session) -> None:
        """Start a new sitting, which will have a code of its own."""
        if _may_sit_again(session):
            admission.start_sitting(connection, session, self.clock(), self.settings)

    def _consent(self, connection: Connection, session: Session) -> Session:
        if session.sitting is None:
            admission.start_sitting(connection, session, self.clock(), self.settings)
        return session

    consent = _step(_consent)

    def _is_recent(self, sitting: Sitting) -> bool:
        return self.clock() - sitting.seen_at <= self.settings.lease_seconds

    def _add(self, connection: Connection, session: Session, reply: Reply) -> None:
        sitting, now = session.started_sitting, self.clock()
        status = Status.COUNTED if sitting.leased and self._is_recent(sitting) else Status.LATE
        has_slot = sitting.leased and reply.ticks
        answer = {
            "item_id": reply.item.id,
            "ticks": reply.ticks,
            "status": status if has_slot else _status(connection, sitting, reply, status),
            "seconds": round(max(now - max(sitting.seen_at, reply.shown_at), 0), 3),
            "created_at": now,
        }
        slots.add_answer(connection, session, answer)

    def _go_on(self, connection: Connection, session: Session, reply: Reply) -> None:
        """The rest of a sitting is planned again if it would bring back a text that was just reported."""
        if reply.offensive and (sitting := session.open_sitting):
            text_id = select(items.c.text_id).where(items.c.id == reply.item.id).scalar_subquery()
            ahead = select(items.c.id).where(items.c.id.in_(sitting.plan[sitting.position :]))
            if connection.scalar(ahead.where(items.c.text_id == text_id).limit(1)):
                slots.end_lease(connection, session, keep_screen=False)
        self._continue_or_finish(connection, session)

    def _save_step(self, connection: Connection, sitting: Sitting, next_practice: bool = False) -> None:
        if next_practice:
            sitting.practised, sitting.attempts, sitting.attempt_ticks = sitting.practised + 1, 0, ""
        sitting.seen_at = self.clock()
        save_sitting(connection, sitting)

    @_step
    def _plan_again(self, connection: Connection, session: Session) -> Session:
        self._continue_or_finish(connection, session)
        return session

    def _continue_or_finish(self, connection: Connection, session: Session) -> None:
        """Leave a sitting either finished or with a current item. Whoever has begun may do all of it."""
        sitting, now = session.open_sitting, self.clock()
        if sitting is None or sitting.current:
            return
        if not sitting.position:
            admission.start_sitting(connection, session, now, self.settings)
            return
        if (screens_left := sitting.screens - sitting.position) > 0:
            slots.update_slots(connection, sitting.design_id, now - self.settings.lease_seconds)
            if plan := plan_sitting(connection, sitting.design_id, session.worker_id, screens_left).item_ids:
                slots.lease_plan(connection, session, plan, now)
                return
        _finish(connection, session, Ending.COMPLETE, now)

    def _read_item(self, item_id: str) -> StoredItem:
        with self.engine.connect() as connection:
            rows = run_prepared(connection, _ITEM, {"item": item_id}) if item_id.isalnum() else []
        if not rows:
            raise NotFound
        [(kind, task, text, expected, *stored)] = rows
        words, defined = map(json.loads, stored)
        definitions = tuple(defined.get(word, "") for word in words)
        return StoredItem(item_id, ItemKind(kind), TASKS[task], text, tuple(words), expected, definitions)


def trial_database(engine: Engine) -> Engine:
    """A store in memory, with no workers and enough of the latest round's items for one sitting."""
    with engine.connect() as connection:
        design = connection.execute(select(designs).order_by(designs.c.id.desc()).limit(1)).one()
        in_round = select(items).where(items.c.design_id == design.id, ~items.c.model_only)
        tasks = in_round.where(items.c.kind == ItemKind.TASK)
        texts = tasks.with_only_columns(items.c.text_id).group_by(items.c.text_id).order_by(func.random())
        chosen = connection.scalars(texts.limit(design.screens_per_worker)).all()
        rows = [
            *connection.execute(tasks.where(items.c.text_id.in_(chosen))),
            *connection.execute(in_round.where(items.c.kind != ItemKind.TASK).limit(_MOST_KNOWN_ANSWERS)),
        ]
    # The data lives in the one connection, for which threads queue.
    copy = create_engine(
        "sqlite://",
        poolclass=QueuePool,
        pool_size=1,
        max_overflow=0,
        connect_args={"check_same_thread": False, "isolation_level": None},
    )
    metadata.create_all(copy)
    with copy.begin() as connection:
        connection.execute(designs.insert(), design._asdict())
        connection.execute(items.insert(), [row._asdict() for row in rows])
    return copy


def practice_is_over(sitting: Sitting, item: StoredItem) -> bool:
    passed = len(sitting.attempt_ticks) == len(item.expected) and meets(item.expected, sitting.attempt_ticks)
    return passed or sitting.attempts >= PRACTICE_ATTEMPTS


def _known(session: Session | None) -> Session:
    if session is None:
        raise NotFound
    return session


def _finish(connection: Connection, session: Session, ending: Ending, now: float) -> None:
    session.started_sitting.finished_at, session.started_sitting.ending = now, ending
    slots.end_lease(connection, session)


def _may_sit_again(session: Session) -> bool:
    """On Prolific, a new sitting needs a new submission."""
    sitting = session.sitting
    if sitting is None or not sitting.finished or session.channel == Channel.PROLIFIC:
        return False
    return sitting.design_id != session.latest_design_id or sitting.ending == Ending.STOPPED


def _practising(session: Session, item: StoredItem) -> Sitting | None:
    """The sitting, if this is its current practice item."""
    sitting = session.open_sitting
    is_due = sitting and sitting.briefed and sitting.practice[sitting.practised :][:1] == [item.id]
    return sitting if is_due else None


def _status(connection: Connection, sitting: Sitting, reply: Reply, counting: Status) -> Status:
    """The status of a reply that holds no slot yet."""
    if not reply.ticks:
        return Status.REPORTED if reply.offensive else Status.SKIPPED
    is_task = reply.item.kind is ItemKind.TASK
    is_full = is_task and slots.free_slots(connection, sitting.design_id, reply.item.id) <= 0
    return Status.SURPLUS if is_full else counting
