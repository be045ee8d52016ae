"""Putting scripted answers straight into a study's store, for benchmarks and tests."""

from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import Engine

from study.records import Source, Status
from study.store.answers import put_answers, worker_ids
from study.store.database import writing


class NewAnswer(NamedTuple):
    worker: str
    item_id: str
    ticks: str
    status: Status = Status.COUNTED
    seconds: float | None = None


def add_answers(engine: Engine, platform: str, source: Source, rows: Iterable[tuple]) -> None:
    """Add all rows or none. A worker has one answer per item; a later one takes its place."""
    given = [NewAnswer(*row) for row in rows]
    with writing(engine) as connection:
        ids = worker_ids(connection, platform, {answer.worker: source for answer in given})
        latest = {(ids[answer.worker], answer.item_id): answer[2:] for answer in given}
        put_answers(connection, latest)
