"""Adding answers in bulk, as they come from a crowd platform or a model judge."""

import time
from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import Connection, Engine, bindparam, insert, select, update

from study.records import Source, Status
from study.store.database import writing
from study.store.schema import answers, workers


class NewAnswer(NamedTuple):
    worker: str
    item_id: str
    ticks: str
    status: Status = Status.COUNTED
    seconds: float | None = None


class Added(NamedTuple):
    added: int
    updated: int
    known: int


def add_answers(engine: Engine, platform: str, source: Source, rows: Iterable[tuple]) -> Added:
    """Add all rows or none. A worker has one answer per item; a later one takes its place."""
    latest = {row[:2]: NewAnswer(*row) for row in rows}
    with writing(engine) as connection:
        worker_ids = _worker_ids(connection, platform, source, {name for name, _ in latest})
        stored = {
            (name, item_id): (answer_id, ticks, status)
            for name, item_id, answer_id, ticks, status in connection.execute(
                select(workers.c.name, answers.c.item_id, answers.c.id, answers.c.ticks, answers.c.status)
                .join(workers, workers.c.id == answers.c.worker_id)
                .where(workers.c.platform == platform)
            )
        }
        now = time.time()
        new, changed = [], []
        for key, answer in latest.items():
            values = {"ticks": answer.ticks, "status": str(answer.status), "seconds": answer.seconds}
            if key not in stored:
                new.append({**values, "worker_id": worker_ids[key[0]], "item_id": key[1], "created_at": now})
            elif stored[key][1:] != (answer.ticks, answer.status):
                changed.append({**values, "answer_id": stored[key][0]})
        if new:
            connection.execute(insert(answers), new)
        if changed:
            connection.execute(update(answers).where(answers.c.id == bindparam("answer_id")), changed)
    return Added(len(new), len(changed), len(latest) - len(new) - len(changed))


def _worker_ids(connection: Connection, platform: str, source: Source, names: set[str]) -> dict[str, int]:
    query = select(workers.c.name, workers.c.id).where(workers.c.platform == platform)
    if unknown := sorted(names - set(connection.scalars(query))):
        new = [{"platform": platform, "name": name, "source": source} for name in unknown]
        connection.execute(insert(workers), new)
    return {row.name: row.id for row in connection.execute(query)}
