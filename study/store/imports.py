"""Imported files and their answers. Every row of every file is logged, and the log decides what stands.

Files arrive in any order and more than once, so nothing is overwritten. A *submission* is one worker's
go at one item, named by its *receipt*; a review or an edit makes a new version of it. Of a worker's
submissions for an item, the first that is neither rejected nor skipped is the answer.
"""

import time
from collections.abc import Collection, Iterable, Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import Connection, Engine, bindparam, delete, exists, insert, select, update

from study.errors import UserError, listed
from study.records import Source, Status, grouped
from study.store.answers import insert_rows, of_workers, put_answers, worker_ids
from study.store.database import writing
from study.store.schema import answers, imports, submissions, workers
from study.store.workers import erased_among

STANDS = imports.c.undone_at.is_(None)


class ImportedFile(NamedTuple):
    file: str  # its name, without the folder
    digest: str  # of its content; empty for what was imported before the list was kept
    platform: str
    source: str  # who gave the answers
    rows: int
    made_at: float | None  # when the file was last written
    id: int = 0  # given by the store, as are the next two
    imported_at: float | None = None
    undone_at: float | None = None


def all_imports(engine: Engine) -> list[ImportedFile]:
    query = select(*imports.c[ImportedFile._fields]).order_by(imports.c.id)
    with engine.connect() as connection:
        return list(map(ImportedFile._make, connection.execute(query)))


def earlier_imports(engine: Engine, digest: str) -> list[ImportedFile]:
    """The imports of this very file that were not undone."""
    return [one for one in all_imports(engine) if one.digest == digest and one.undone_at is None]


def is_listed(connection: Connection, file: ImportedFile) -> bool:
    same = imports.c.digest == file.digest, imports.c.platform == file.platform
    return connection.scalar(select(imports.c.id).where(STANDS, *same)) is not None


def list_import(connection: Connection, file: ImportedFile) -> int:
    row = file._replace(imported_at=time.time())._asdict()
    del row["id"]
    return connection.scalars(insert(imports).returning(imports.c.id), row).one()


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
    # The owner's own word, which prevails over whatever was imported before.
    sets_ticks: bool = False
    sets_review: bool = False


class Submission(NamedTuple):
    worker: str
    item_id: str
    version: Version


class Imported(NamedTuple):
    """What became of a file's rows."""

    added: int
    updated: int
    known: int
    repeated: int = 0  # further answers of a worker to an item: logged, not counted
    overruled: int = 0  # they say something other than what stands
    erased: int = 0  # rows of workers who were erased


_VERSION = submissions.c[Version._fields]


def add_submissions(
    engine: Engine, file: ImportedFile, given: Sequence[Submission], sources: Mapping[str, Source]
) -> Imported:
    """Add all or none. `sources` says what each worker is."""
    with writing(engine) as connection:
        ids = _admit_workers(connection, file.platform, sources)
        rows = [((ids[worker], item_id), version) for worker, item_id, version in given if worker in ids]
        log = _log_of(connection, ids.values())
        is_news = not is_listed(connection, file)
        repeated = 0
        standing = {}
        for key, version in rows:
            versions = log[key]
            before = standing_versions(versions)
            versions.append(version)
            standing[key] = after = standing_versions(versions)
            is_news = is_news or after != before
            repeated += 0 < len(before) < len(after) and _answer(after) == _answer(before)
        if is_news:
            number = list_import(connection, file)
            logged = [(number, *key, *one[:2], str(one.review), *one[3:]) for key, one in rows]
            insert_rows(
                connection, submissions, ("import_id", "worker_id", "item_id", *Version._fields), logged
            )
        added, updated = put_answers(connection, {key: _answer(standing[key]) for key in standing})
    overruled = sum(_is_overruled(version, standing[key][version.receipt]) for key, version in rows)
    known = max(len(rows) - added - updated - repeated - overruled, 0)
    return Imported(added, updated, known, repeated, overruled, len(given) - len(rows))


def take_back_submissions(connection: Connection, undone: Collection[int]) -> tuple[int, int]:
    """Make the answers what they would be without these imports. Returns how many go, and how many change."""
    query = select(submissions.c.worker_id, submissions.c.item_id).where(submissions.c.import_id.in_(undone))
    keys = set(map(tuple, connection.execute(query)))
    log = _log_of(connection, {worker_id for worker_id, _ in keys})
    if gone := [{"worker": worker_id, "item": item_id} for worker_id, item_id in keys - log.keys()]:
        own = answers.c.worker_id == bindparam("worker"), answers.c.item_id == bindparam("item")
        connection.execute(delete(answers).where(*own), gone)
    left = {key: _answer(standing_versions(log[key])) for key in keys & log.keys()}
    return len(gone), put_answers(connection, left)[1]


def logged_submissions(engine: Engine, platform: str) -> dict[int, list[Submission]]:
    """The rows of each of a platform's imports that stand, in the order of import."""
    query = (
        select(submissions.c.import_id, workers.c.name, submissions.c.item_id, *_VERSION)
        .select_from(submissions.join(workers).join(imports))
        .where(STANDS, imports.c.platform == platform)
        .order_by(submissions.c.id)
    )
    with engine.connect() as connection:
        rows = connection.execute(query)
        return dict(grouped((row[0], Submission(row[1], row[2], Version._make(row[3:]))) for row in rows))


def standing_versions(versions: Iterable[Version]) -> dict[str, Version]:
    """What stands under each receipt, given a worker's versions of an item in the order of import."""
    standing: dict[str, Version] = {}
    earlier: list[Version] = []
    for new in versions:
        old = standing.get(new.receipt)
        standing[new.receipt] = _merge(old, new, earlier) if old and old != new else new
        earlier.append(new)
    return standing


def is_later(new: float | None, old: float | None, *, seen_before: bool) -> bool:
    """The platform's dates decide. Without them, a state that was overruled once is an old download's."""
    return new > old if new and old and new != old else not seen_before


def _merge(old: Version, new: Version, earlier: Sequence[Version]) -> Version:
    """Ticks and review are settled apart, so that a correction keeps a review and a review its ticks."""
    seen = [one for one in earlier if one.receipt == new.receipt]
    # An empty row is more likely an unfinished copy than a retraction.
    stale_ticks = not new.ticks or (bool(old.ticks) and any(one.ticks == new.ticks for one in seen))
    takes_ticks = new.sets_ticks or is_later(new.changed_at, old.changed_at, seen_before=stale_ticks)
    takes_review = new.review != Review.PENDING and (
        new.sets_review
        or old.review == Review.PENDING
        or is_later(new.changed_at, old.changed_at, seen_before=any(one.review == new.review for one in seen))
    )
    answer = new if takes_ticks and new.ticks != old.ticks else old
    return answer._replace(
        review=new.review if takes_review else old.review,
        changed_at=max(old.changed_at or 0, new.changed_at or 0) or None,
    )


def _answer(standing: Mapping[str, Version]) -> tuple[str, Status, float | None]:
    chosen, *others = standing.values()
    if others:
        chosen = min(chosen, *others, key=lambda one: (not one.ticks, one.review == Review.REJECTED))
    if not chosen.ticks:
        return "", Status.SKIPPED, chosen.seconds
    status = Status.REJECTED if chosen.review == Review.REJECTED else Status.COUNTED
    return chosen.ticks, status, chosen.seconds


def _is_overruled(given: Version, standing: Version) -> bool:
    return given.ticks != standing.ticks or given.review not in (Review.PENDING, standing.review)


def _log_of(connection: Connection, ids: Collection[int]) -> dict[tuple[int, str], list[Version]]:
    query = select(submissions.c.worker_id, submissions.c.item_id, *_VERSION).join(imports).where(STANDS)
    rows = of_workers(connection, query.order_by(submissions.c.id), ids)
    return grouped((row[:2], Version._make(row[2:])) for row in rows)


def _admit_workers(connection: Connection, platform: str, sources: Mapping[str, Source]) -> dict[str, int]:
    """The ids of those who were not erased."""
    has_answers = exists().where(answers.c.worker_id == workers.c.id)
    query = select(workers.c.name, workers.c.source, has_answers).where(workers.c.platform == platform)
    known = {name: (source, answered) for name, source, answered in connection.execute(query)}
    for name in sorted(sources.keys() & known.keys()):
        source, answered = known[name]
        if source == sources[name]:
            continue
        if answered:
            raise UserError(
                f"{listed([name])} was imported with the source {source}, and is {sources[name]} here. "
                f"Pass --source {source}, or first take the earlier file back with --undo."
            )
        connection.execute(
            update(workers).filter_by(platform=platform, name=name).values(source=sources[name])
        )
    erased = erased_among(connection, (f"{platform}:{name}" for name in sources.keys() - known.keys()))
    admitted = {name: source for name, source in sources.items() if f"{platform}:{name}" not in erased}
    return worker_ids(connection, platform, admitted)
