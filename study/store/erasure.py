"""Erasing a worker on request: the only way in which judgments are ever removed."""

from typing import NamedTuple

from sqlalchemy import Engine, delete, func, select

from study.errors import UserError, listed
from study.records import ItemKind
from study.store.database import writing
from study.store.imports import remember_erasure
from study.store.schema import answers, items, sessions, sittings, workers
from study.store.sessions import Channel
from study.store.slots import forget_slots
from study.store.statuses import WORKER
from study.text.folding import match_key


class Found(NamedTuple):
    id: int
    worker: str  # as in the judgment table: "<platform>:<name>"
    answers: int  # as `legivec status` counts them, without checks and skips


def find_worker(engine: Engine, given: str) -> Found:
    """A worker by full name or name alone, in any case or width, or by a code of their own.

    The code is the only name that an anonymous worker knows.
    """
    given = " ".join(given.replace("\0", "").split())
    key = match_key(given)
    given_by = (
        (answers.c.worker_id == workers.c.id) & (answers.c.ticks != "") & (items.c.kind == ItemKind.TASK)
    )
    count = select(func.count()).select_from(answers.join(items)).where(given_by).scalar_subquery()
    with_code = select(sessions.c.worker_id).join(sittings).where(sittings.c.code == key.upper())
    with engine.connect() as connection:
        everyone = connection.execute(select(workers.c.id, WORKER, count, workers.c.platform)).all()
        coded = set(connection.scalars(with_code)) if key else set()
    found = [
        Found(worker_id, name, answered)
        for worker_id, name, answered, platform in everyone
        if key in (match_key(name), match_key(name.partition(":")[2]))
        # Prolific's code is the same for everyone.
        or (worker_id in coded and platform != Channel.PROLIFIC)
    ]
    found = [one for one in found if one.worker == given] or found
    if not found:
        raise UserError(f"No worker has the name or code {listed([given])}. `legivec status` lists them.")
    if len(found) > 1:
        raise UserError(f"Several workers match: {listed(one.worker for one in found)}. Give one of these.")
    return found[0]


def erase_worker(engine: Engine, worker: Found) -> None:
    """Remove the worker with their sittings and answers. Their slots come free."""
    with writing(engine) as connection:
        connection.execute(delete(answers).where(answers.c.worker_id == worker.id))
        connection.execute(delete(workers).where(workers.c.id == worker.id))
        forget_slots(connection)
        remember_erasure(connection, worker.worker)
    if engine.dialect.name == "sqlite":
        # The write-ahead log still holds the old pages.
        with engine.connect() as connection:
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
