"""Answers from results files. Every version is logged, and the log decides which one counts.

Files arrive in any order and more than once, so nothing is overwritten. A *submission* is one worker's
go at one item, named by its *receipt*; a review or an edit makes a new version of it. Of a worker's
submissions for an item, the first that is neither rejected nor skipped is the answer.
"""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import Connection, Engine, insert, select

from study.records import Source, Status
from study.store import schema
from study.store.answers import insert_rows, of_workers, put_answers, worker_ids
from study.store.database import writing


class Review(StrEnum):
    PENDING = "pending"
    APPROVED = "approved"
    REJECTED = "rejected"


class Version(NamedTuple):
    receipt: str
    ticks: str  # empty for a skip
    review: str = Review.PENDING
    changed_at: float | None = None  # when the platform says it was reviewed or edited
    seconds: float | None = None


class Submission(NamedTuple):
    worker: str
    item_id: str
    version: Version


class Imported(NamedTuple):
    added: int
    updated: int
    known: int
    repeated: int  # further answers of a worker to an item: logged, not counted
    erased: int  # rows of workers who were erased


def add_submissions(engine: Engine, platform: str, given: Sequence[Submission]) -> Imported:
    """Add all or none."""
    with writing(engine) as connection:
        names = {submission.worker for submission in given}
        if erased := set(connection.scalars(select(schema.erasures.c.digest))):
            names = {name for name in names if _digest(f"{platform}:{name}") not in erased}
        ids = worker_ids(connection, platform, Source.HUMAN, names)
        log = _log(connection, ids)
        new, touched, left_out, repeated = [], {}, 0, 0
        for worker, item_id, version in given:
            if worker not in ids:
                left_out += 1
                continue
            key = ids[worker], item_id
            versions = log[key]
            if versions and _is_logged(version, versions):
                continue
            repeated += bool(versions) and _is_repeat(version, versions)
            versions.append(version)
            touched[key] = versions
            new.append((*key, *version[:2], str(version.review), *version[3:]))
        insert_rows(connection, schema.submissions, ("worker_id", "item_id", *Version._fields), new)
        counting = {key: _answer(versions) for key, versions in touched.items()}
        added, updated, _ = put_answers(connection, Source.HUMAN, counting)
    known = max(len(given) - added - updated - repeated - left_out, 0)
    return Imported(added, updated, known, repeated, left_out)


def known_workers(engine: Engine, platform: str) -> set[str]:
    with engine.connect() as connection:
        return set(
            connection.scalars(select(schema.workers.c.name).where(schema.workers.c.platform == platform))
        )


def logged_receipts(engine: Engine, platform: str) -> list[tuple[str, str]]:
    """Each worker's name with each of their receipts."""
    query = select(schema.workers.c.name, schema.submissions.c.receipt).join(schema.submissions)
    with engine.connect() as connection:
        return list(map(tuple, connection.execute(query.where(schema.workers.c.platform == platform))))


def stored_ticks(engine: Engine, platform: str) -> dict[tuple[str, str, str], str]:
    """The ticks logged last, by worker name, item id and receipt."""
    column = schema.submissions.c
    query = select(schema.workers.c.name, column.item_id, column.receipt, column.ticks).join(
        schema.submissions
    )
    with engine.connect() as connection:
        rows = connection.execute(query.where(schema.workers.c.platform == platform).order_by(column.id))
        return {(name, item_id, receipt): ticks for name, item_id, receipt, ticks in rows}


def remember_erasure(connection: Connection, worker: str) -> None:
    """Keep "<platform>:<name>" out of later imports, without keeping the name."""
    digest = _digest(worker)
    if not connection.scalar(select(schema.erasures).where(schema.erasures.c.digest == digest)):
        connection.execute(insert(schema.erasures), {"digest": digest})


def erased_among(engine: Engine, workers: Sequence[str]) -> set[str]:
    """Those of these "<platform>:<name>" who were erased."""
    with engine.connect() as connection:
        digests = set(connection.scalars(select(schema.erasures.c.digest)))
    return {worker for worker in workers if _digest(worker) in digests}


def _digest(worker: str) -> str:
    return hashlib.sha256(worker.encode()).hexdigest()


def _log(connection: Connection, ids: dict[str, int]) -> dict[tuple[int, str], list[Version]]:
    column = schema.submissions.c
    query = select(column.worker_id, column.item_id, *(column[name] for name in Version._fields))
    log = defaultdict(list)
    for row in of_workers(connection, query.order_by(column.id), ids.values()):
        log[row[:2]].append(Version._make(row[2:]))
    return log


def _is_logged(new: Version, versions: list[Version]) -> bool:
    """Whether this version was seen before. Only a later date makes an overruled one news again."""
    return any(
        old[:3] == new[:3] and not (old.changed_at and new.changed_at and new.changed_at > old.changed_at)
        for old in versions
    )


def _is_repeat(new: Version, versions: list[Version]) -> bool:
    is_another = all(old.receipt != new.receipt for old in versions)
    return is_another and _answer([*versions, new]) == _answer(versions)


def _answer(versions: list[Version]) -> tuple[str, Status, float | None]:
    chosen = versions[0]
    if len(versions) > 1:
        current: dict[str, Version] = {}
        for version in versions:
            if _supersedes(version, current.setdefault(version.receipt, version)):
                current[version.receipt] = version
        chosen = min(current.values(), key=lambda one: (not one.ticks, one.review == Review.REJECTED))
    if not chosen.ticks:
        return "", Status.SKIPPED, chosen.seconds
    return (
        chosen.ticks,
        Status.REJECTED if chosen.review == Review.REJECTED else Status.COUNTED,
        chosen.seconds,
    )


def _supersedes(new: Version, old: Version) -> bool:
    if (new.review == Review.PENDING) != (old.review == Review.PENDING):
        return old.review == Review.PENDING
    return not (old.changed_at and new.changed_at and new.changed_at < old.changed_at)
