"""A session is a worker's address in the app. A sitting is one paid visit to it, in one round.

A sitting runs from consent to the completion code. The code is fixed at consent, and shown at the end.
"""

import re
from dataclasses import dataclass, fields
from enum import StrEnum

from sqlalchemy import Connection, Engine, Select, bindparam, func, insert, select, update

from study.store.collection import State
from study.store.counting import Verdict
from study.store.database import run_prepared
from study.store.schema import collection, designs, sessions, sittings, verdicts, workers


class Channel(StrEnum):
    """The ways into the app. Importers use other names."""

    WEB = "web"
    LAB = "lab"
    PROLIFIC = "prolific"


class Ending(StrEnum):
    COMPLETE = "complete"
    STOPPED = "stopped"  # by the study and not the worker, who therefore earns the full reward


@dataclass(slots=True)
class Sitting:
    id: int
    design_id: int
    briefed: bool
    practice: list[str]  # item ids
    practised: int
    attempts: int  # at the current practice item
    attempt_ticks: str
    plan: list[str]  # item ids, checks included; those before `position` are answered
    position: int
    screens: int  # the length of the whole sitting, which stays when a lapsed lease cuts the plan short
    leased: bool  # whether the unanswered part of the plan holds slots
    started_at: float  # the moment of consent
    seen_at: float
    finished_at: float | None
    ending: str
    code: str

    @property
    def finished(self) -> bool:
        return self.finished_at is not None

    @property
    def judging(self) -> bool:
        """Past instructions and practice, so that the current item has been on screen."""
        return self.briefed and self.practised >= len(self.practice)

    @property
    def current(self) -> str | None:
        return self.plan[self.position] if self.position < len(self.plan) else None

    @property
    def previous(self) -> str | None:
        return self.plan[self.position - 1] if self.position else None


@dataclass(slots=True)
class Session:
    token: str  # the secret part of the worker's address
    worker_id: int
    submission: str  # Prolific's SESSION_ID
    platform_study: str  # Prolific's STUDY_ID
    # Read along with the row, to spare each request further queries.
    channel: str
    name: str
    state: str
    latest_design_id: int
    verdict: str | None  # the platform's, on the sitting
    sitting: Sitting | None  # None before consent

    @property
    def worker(self) -> str:
        """The name in the judgment table."""
        return f"{self.channel}:{self.name}"

    @property
    def closed(self) -> bool:
        return self.state == State.CLOSED

    @property
    def withdrawn(self) -> bool:
        """Whether the platform has ended the sitting. `absent` is only inferred, and so stops nobody."""
        return self.verdict in (Verdict.RETURNED, Verdict.REJECTED)

    @property
    def started_sitting(self) -> Sitting:
        """The sitting of a worker who is known to have consented."""
        assert self.sitting
        return self.sitting

    @property
    def open_sitting(self) -> Sitting | None:
        """The sitting, if it takes answers."""
        is_over = self.closed or self.withdrawn or self.sitting is None or self.sitting.finished
        return None if is_over else self.sitting


_SITTING_COLUMNS = [field.name for field in fields(Sitting)]
_LISTS = ("practice", "plan")
_PARSERS = dict.fromkeys(_LISTS, str.split) | {"briefed": bool, "leased": bool}

SESSIONS = select(
    sessions.c.token,
    sessions.c.worker_id,
    sessions.c.submission,
    sessions.c.platform_study,
    workers.c.platform,
    workers.c.name,
    select(collection.c.state).scalar_subquery(),
    select(func.max(designs.c.id)).scalar_subquery(),
    verdicts.c.verdict,
    *sittings.c[tuple(_SITTING_COLUMNS)],
).select_from(sessions.join(workers).outerjoin(sittings).outerjoin(verdicts))
"""A row for each sitting, and for each session that has none yet."""

_TOKEN = re.compile("[0-9a-f]{32}")
_BY_TOKEN = SESSIONS.where(sessions.c.token == bindparam("key")).order_by(sittings.c.id.desc())
_BY_WORKER = SESSIONS.where(sessions.c.worker_id == bindparam("key")).order_by(sittings.c.id.desc())
_ALL = SESSIONS.order_by(workers.c.id, sittings.c.id)
_SAVE = update(sittings).where(sittings.c.id == bindparam("key"))


def read_sessions(connection: Connection, query: Select, **values: object) -> list[Session]:
    """The rows of SESSIONS, narrowed by a query that is fit for `run_prepared`."""
    found = []
    for row in run_prepared(connection, query, values):
        split = len(row) - len(_SITTING_COLUMNS)
        sitting = None if row[split] is None else Sitting(*row[split:])
        for name, parse in _PARSERS.items() if sitting else ():
            setattr(sitting, name, parse(getattr(sitting, name)))
        found.append(Session(*row[:split], sitting))  # type: ignore[call-arg]
    return found


def load_session(connection: Connection, token: str) -> Session | None:
    """The session with its latest sitting."""
    found = read_sessions(connection, _BY_TOKEN, key=token) if _TOKEN.fullmatch(token) else []
    return found[0] if found else None


def sessions_of(connection: Connection, worker_id: int | None) -> list[Session]:
    """A worker's sessions, once per sitting and the latest first."""
    return read_sessions(connection, _BY_WORKER, key=worker_id) if worker_id else []


def all_sessions(engine: Engine) -> list[Session]:
    """Each session once per sitting, in the order of the workers' arrival. Unopened links are included."""
    with engine.connect() as connection:
        return read_sessions(connection, _ALL)


def add_session(
    connection: Connection, token: str, worker_id: int, submission: str = "", platform_study: str = ""
) -> Session:
    row = {"token": token, "worker_id": worker_id, "submission": submission, "platform_study": platform_study}
    connection.execute(insert(sessions), row)
    return read_sessions(connection, _BY_TOKEN, key=token)[0]


def add_sitting(connection: Connection, session: Session, design_id: int, code: str, now: float) -> Sitting:
    """A sitting that has no plan yet."""
    blank = {column.name: column.type.python_type() for column in sittings.c if not column.nullable}
    del blank["id"]
    given = {"token": session.token, "design_id": design_id, "code": code, "started_at": now, "seen_at": now}
    connection.execute(insert(sittings), blank | given)
    session.sitting = read_sessions(connection, _BY_TOKEN, key=session.token)[0].sitting
    return session.started_sitting


def save_sitting(connection: Connection, sitting: Sitting, *columns: str) -> None:
    """Store the named columns, or all."""
    values = {name: getattr(sitting, name) for name in columns or _SITTING_COLUMNS[1:]}
    for name in values.keys() & _LISTS:
        values[name] = " ".join(values[name])
    run_prepared(connection, _SAVE, {**values, "key": sitting.id})
