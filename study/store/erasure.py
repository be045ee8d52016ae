"""Erasing a worker on request: the only way in which judgments are ever removed."""

from typing import NamedTuple

from sqlalchemy import Engine, delete, func, or_, select

from study.errors import UserError, listed
from study.store.database import writing
from study.store.imports import remember_erasure
from study.store.schema import answers, sessions, workers
from study.store.slots import forget_slots


class Found(NamedTuple):
    id: int
    worker: str  # as in the judgment table: "<platform>:<name>"
    answers: int


def find_worker(engine: Engine, given: str) -> Found:
    """A worker by full name, by name alone or by completion code, the only name an anonymous one has."""
    given = given.strip().replace("\0", "")
    full_name = workers.c.platform + ":" + workers.c.name
    count = select(func.count()).where(answers.c.worker_id == workers.c.id).scalar_subquery()
    by_code = workers.c.id.in_(select(sessions.c.worker_id).where(sessions.c.code == given.upper()))
    query = select(workers.c.id, full_name, count).where(
        or_(full_name == given, workers.c.name == given, by_code)
    )
    with engine.connect() as connection:
        found = [Found(*row) for row in connection.execute(query)]
    found = [one for one in found if one.worker == given] or found
    if not found:
        raise UserError(f"No worker has the name or code {listed([given])}. `legivec status` lists them.")
    if len(found) > 1:
        raise UserError(f"Several workers match: {listed(one.worker for one in found)}. Give one of these.")
    return found[0]


def erase_worker(engine: Engine, worker: Found) -> None:
    """Remove the worker with their sessions and answers. Their slots come free."""
    with writing(engine) as connection:
        connection.execute(delete(workers).where(workers.c.id == worker.id))
        forget_slots(connection)
        remember_erasure(connection, worker.worker)
    if engine.dialect.name == "sqlite":
        # The write-ahead log still holds the old pages.
        with engine.connect() as connection:
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
