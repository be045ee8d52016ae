"""Finding a worker, to exclude them or to erase them. Only erasure ever removes a judgment."""

import hashlib
from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import Connection, Engine, delete, func, insert, select

from study.errors import UserError, listed
from study.records import ItemKind, Status
from study.store.counting import WORKER
from study.store.database import writing
from study.store.schema import (
    answers,
    erasures,
    exclusions,
    imports,
    items,
    kept_reports,
    sessions,
    sittings,
    workers,
)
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
        # No import may bring the name back, and a sheet's file is often named after its worker.
        digest = _digests(worker.worker)[0]
        connection.execute(delete(erasures).filter_by(digest=digest))
        connection.execute(insert(erasures), {"digest": digest})
        platform, _, name = worker.worker.partition(":")
        files = connection.execute(select(imports.c.id, imports.c.file).filter_by(platform=platform))
        named = [number for number, file in files if match_key(name) in match_key(file)]
        connection.execute(imports.update().where(imports.c.id.in_(named)).values(file="(name erased)"))
    if engine.dialect.name == "sqlite":
        # The write-ahead log still holds the old pages.
        with engine.connect() as connection:
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")


def name_key(name: str) -> str:
    """Equal for two spellings of a worker's name: Ann and ann, or 007 and the 7 that Excel makes of it."""
    return name.lstrip("0") if name.isdigit() else match_key(name)


def erased_among(connection: Connection, workers: Iterable[str]) -> set[str]:
    """Those of these "<platform>:<name>" who were erased."""
    digests = set(connection.scalars(select(erasures)))
    return {worker for worker in workers if not digests.isdisjoint(_digests(worker))} if digests else set()


def _digests(worker: str) -> list[str]:
    """The first is stored. Older ones are of a name as it was spelt, and cannot be converted."""
    platform, _, name = worker.partition(":")
    spellings = name_key(name), name, name.title(), name.capitalize(), name.upper()
    return [hashlib.sha256(f"{platform}:{spelling}".encode()).hexdigest() for spelling in spellings]
