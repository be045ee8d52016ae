"""Finding a worker, to exclude them or to erase them. Only erasure ever removes a judgment."""

from typing import NamedTuple

from sqlalchemy import Engine, delete, func, insert, select

from study.errors import UserError, listed
from study.records import ItemKind, Status
from study.store.counting import WORKER
from study.store.database import writing
from study.store.imports import remember_erasure
from study.store.schema import answers, exclusions, items, kept_reports, sessions, sittings, workers
from study.store.sessions import Channel
from study.text.folding import match_key


class FoundWorker(NamedTuple):
    id: int
    worker: str  # as in the judgment table: "<platform>:<name>"
    answers: int  # as `legivec status` counts them, without checks and skips


def find_worker(engine: Engine, given: str) -> FoundWorker:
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
        FoundWorker(worker_id, name, answered)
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


def set_excluded(engine: Engine, worker: FoundWorker, excluded: bool) -> None:
    """Leave the worker's answers out and let them start no more sittings, or take that back."""
    row = {"worker_id": worker.id, "design_id": 0, "sitting_id": 0, "by_owner": True}
    with writing(engine) as connection:
        connection.execute(delete(exclusions).filter_by(**row))
        if excluded:
            connection.execute(insert(exclusions), row)


def erase_worker(engine: Engine, worker: FoundWorker) -> None:
    """Remove the worker with their sittings and answers. The texts that they reported stay reported."""
    reported = select(answers.c.item_id).filter_by(worker_id=worker.id, status=Status.REPORTED)
    with writing(engine) as connection:
        connection.execute(
            insert(kept_reports).from_select(["item_id"], reported.except_(select(kept_reports)))
        )
        connection.execute(delete(answers).where(answers.c.worker_id == worker.id))
        connection.execute(delete(workers).where(workers.c.id == worker.id))
        remember_erasure(connection, worker.worker)
    if engine.dialect.name == "sqlite":
        # The write-ahead log still holds the old pages.
        with engine.connect() as connection:
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
