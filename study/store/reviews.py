"""What the platform says of each sitting, and what has been paid for it.

Every file's reviews are logged, and the log decides each sitting's verdict. Bonuses are remembered so that no
later list pays them again.
"""

import time
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, Engine, delete, insert, select

from study.errors import UserError
from study.records import grouped
from study.store.counting import VOIDING, Verdict
from study.store.database import locked, writing
from study.store.imports import (
    STANDS,
    Imported,
    ImportedFile,
    is_later,
    is_listed,
    list_import,
    take_back_submissions,
)
from study.store.schema import bonuses, imports, reviews, verdicts
from study.store.slots import end_lease, silent_sessions

UNRECORDED_LIST = 0
"""Stands for the bonus lists that release 0.1 wrote without a record. It holds whoever may be on one."""

# A sitting moves only from left to right here, and then to one of the verdicts that the owner can revise.
_EARLY_STAGES = (Verdict.ABSENT, Verdict.PENDING, Verdict.TIMED_OUT)


class SittingReview(NamedTuple):
    sitting_id: int
    verdict: Verdict
    changed_at: float | None = None
    prevails: bool = False  # over whatever was imported before


def add_reviews(engine: Engine, file: ImportedFile, given: Sequence[SittingReview]) -> Imported:
    with writing(engine) as connection:
        log = _log(connection)
        before = {sitting_id: _standing(logged) for sitting_id, logged in log.items()}
        for review in given:
            log[review.sitting_id].append(review)
        after = {review.sitting_id: _standing(log[review.sitting_id]) for review in given}
        changed = {sitting_id: now for sitting_id, now in after.items() if now != before.get(sitting_id)}
        if changed or not is_listed(connection, file):
            number = list_import(connection, file)
            if given:
                connection.execute(insert(reviews), [{"import_id": number, **one._asdict()} for one in given])
        set_verdicts(connection, changed)
    in_file = [review for review in given if review.verdict is not Verdict.ABSENT]
    added = sum(review.sitting_id not in before for review in in_file)
    overruled = sum(review.verdict != after[review.sitting_id][0] for review in in_file)
    updated = sum(before.get(key, now)[0] != now[0] for key, now in changed.items())
    return Imported(added, updated, max(len(in_file) - added - updated - overruled, 0), overruled=overruled)


def undo_imports(engine: Engine, numbers: Collection[int]) -> tuple[int, int, int]:
    """Leave the study as without these imports. Counts the answers that go and change, and the sittings."""
    with writing(engine) as connection:
        connection.execute(imports.update().where(imports.c.id.in_(numbers)).values(undone_at=time.time()))
        covered = select(reviews.c.sitting_id).where(reviews.c.import_id.in_(numbers))
        log, reviewed = _log(connection), set(connection.scalars(covered))
        set_verdicts(connection, {key: _standing(log[key]) if key in log else None for key in reviewed})
        return *take_back_submissions(connection, numbers), len(reviewed)


def set_verdicts(connection: Connection, given: Mapping[int, tuple[Verdict, float | None] | None]) -> None:
    """Give each sitting id a verdict with the moment of its review, or take its verdict back with None."""
    connection.execute(delete(verdicts).where(verdicts.c.sitting_id.in_(list(given))))
    rows = [{"sitting_id": key, "verdict": one[0], "changed_at": one[1]} for key, one in given.items() if one]
    if rows:
        connection.execute(insert(verdicts), rows)
    for session in silent_sessions(connection):
        if session.started_sitting.id in given and session.verdict in (*VOIDING, Verdict.TIMED_OUT):
            end_lease(connection, session)


def _log(connection: Connection) -> dict[int, list[SittingReview]]:
    query = select(*reviews.c[SittingReview._fields]).join(imports).where(STANDS)
    rows = connection.execute(query.order_by(reviews.c.id))
    return grouped((key, SittingReview(key, Verdict(verdict), *rest)) for key, verdict, *rest in rows)


def _standing(logged: Sequence[SittingReview]) -> tuple[Verdict, float | None]:
    standing = logged[0]
    for place, new in enumerate(logged):
        if _stage(new) != _stage(standing):
            takes_over = _stage(new) > _stage(standing)
        else:
            seen = any(old.verdict == new.verdict for old in logged[:place])
            takes_over = is_later(new.changed_at, standing.changed_at, seen_before=seen)
        if takes_over or new.prevails:
            standing = new
    return standing.verdict, standing.changed_at


def _stage(review: SittingReview) -> int:
    return _EARLY_STAGES.index(review.verdict) if review.verdict in _EARLY_STAGES else len(_EARLY_STAGES)


class Bonus(NamedTuple):
    list_number: int
    sitting_id: int
    cents: int | None  # None on UNRECORDED_LIST, until the owner has said what was paid
    screens: int | None  # the screens that it pays for; None for a finisher's bonus
    cancelled: bool = False


def all_bonuses(engine: Engine) -> list[Bonus]:
    with engine.connect() as connection:
        return sorted(map(Bonus._make, connection.execute(select(*bonuses.c[Bonus._fields]))))


def record_bonuses(engine: Engine, known: Sequence[Bonus], changed: Sequence[Bonus]) -> None:
    """Add or replace bonuses. `known` is `all_bonuses` as it was when the changes were worked out."""
    with locked(engine) as connection:
        if all_bonuses(engine) != list(known):
            raise UserError("Another export has just made a bonus list. Nothing was written: export again.")
        for bonus in changed:
            key = {"list_number": bonus.list_number, "sitting_id": bonus.sitting_id}
            connection.execute(delete(bonuses).filter_by(**key))
            connection.execute(insert(bonuses), bonus._asdict())
