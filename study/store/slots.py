"""Who holds which item. This module alone keeps the counters that let assignment read a few index entries.

An item has `design.judges` slots. A person's answer that counts takes one, and so does a *lease*: the
unanswered part of a sitting's plan. A *lot* is a set of items of which a worker may see only one: a text
under all its conditions or, if texts repeat, one item.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from operator import attrgetter
from typing import Any

from sqlalchemy import Connection, Engine, Row, Select, bindparam, func, insert, select, tuple_, update

from study.records import COUNTING, ItemKind, Source, grouped
from study.store.counting import REVIEWED_ANSWERS, STANDS, WORKER, Exclusion
from study.store.database import in_parts, locked, run_prepared
from study.store.schema import answers, designs, exclusions, items, lots, sessions, sittings, slots, workers
from study.store.sessions import SESSIONS, Channel, Session, read_sessions, save_sitting, sessions_of

Lot = list[tuple[Row, int]]  # each item (id, text_id and condition), with its free slots
_Key = tuple[int, int, int]  # an `Exclusion` with its worker's id


def _answers_in_slots(excluded: Select | Collection[_Key]) -> Select:
    """By item. Someone who is at work, as of the parameter `since`, keeps the slots of all their answers."""
    sitting = tuple_(workers.c.id, items.c.design_id, func.coalesce(answers.c.sitting_id, 0))
    is_excluded = tuple_(workers.c.id, 0, 0).in_(excluded) | sitting.in_(excluded)
    # On Prolific, a replacement takes the whole place of someone who left, whose answers are usually void.
    is_unfinished = sittings.c.id.is_not(None) & sittings.c.finished_at.is_(None)
    has_left = (workers.c.platform == Channel.PROLIFIC) & is_unfinished
    given = REVIEWED_ANSWERS.join(workers).join(items)
    return (
        select(answers.c.item_id, func.count())
        .select_from(given.outerjoin(sittings, sittings.c.id == answers.c.sitting_id))
        .where(workers.c.source == Source.HUMAN, answers.c.status.in_(COUNTING))
        .where(_AT_WORK | (STANDS & ~is_excluded & ~has_left))
        .group_by(answers.c.item_id)
    )


# To the counters, a lease lasts until it is ended.
_AT_WORK = sittings.c.leased & (sittings.c.seen_at >= bindparam("since", 0.0))
_EXCLUDED = select(*exclusions.c["worker_id", "design_id", "sitting_id"])
_LEASES = select(sittings.c.plan, sittings.c.position).where(_AT_WORK)
_OWN_ANSWERS = _answers_in_slots(_EXCLUDED).where(answers.c.worker_id == bindparam("worker"))
_OWN_LEASES = _LEASES.where(
    sittings.c.token.in_(select(sessions.c.token).where(sessions.c.worker_id == bindparam("worker")))
)
_SILENT = SESSIONS.where(sittings.c.leased, sittings.c.seen_at < bindparam("since"))
_ADD = insert(answers).inline()

_FREE = select(slots.c.free).where(slots.c.item_id == bindparam("item"))
_ANY_LOT = select(lots.c.id).where(lots.c.design_id == bindparam("design")).limit(1)
_CHANGED = slots.c.item_id.in_(bindparam("items"))
_CHANGE = update(slots).where(_CHANGED).values(free=slots.c.free + bindparam("by"))
_SUM = (
    update(lots)
    .where(lots.c.id.in_(select(slots.c.lot_id).where(_CHANGED)))
    .values(
        free=select(func.coalesce(func.sum(slots.c.free).filter(slots.c.free > 0), func.sum(slots.c.free)))
        .where(slots.c.lot_id == lots.c.id)
        .scalar_subquery()
    )
)


def free_lots(
    engine: Engine, design_id: int, since: float, excluded: Collection[Exclusion]
) -> tuple[list[Lot], Counter[str]]:
    """A round as a newcomer would find it if those silent since then had left, and its leases by item id."""
    with engine.connect() as connection:
        leased = _leased(connection, design_id, since)
        return _lots(connection, design_id, list(_keys(connection, excluded)), since), leased


def update_slots(connection: Connection, design_id: int, since: float) -> None:
    """Build the round's counters if need be, and end the leases of those silent since then."""
    count_slots(connection, design_id)
    for session in silent_sessions(connection, since):
        end_lease(connection, session)


def count_slots(connection: Connection, design_id: int) -> None:
    """Build a round's counters from its answers and leases, unless they exist."""
    if connection.scalar(_ANY_LOT, {"design": design_id}):
        return
    lot_rows, slot_rows = [], []
    for place, lot in enumerate(_interleaved(_lots(connection, design_id, _EXCLUDED, 0))):
        (lot_id, text_id, _), _ = lot[0]
        for (item_id, _, condition), free in lot:
            slot_rows.append({"item_id": item_id, "lot_id": lot_id, "condition": condition, "free": free})
        free = sum(max(free, 0) for _, free in lot) or sum(free for _, free in lot)
        lot_rows.append(
            {"id": lot_id, "design_id": design_id, "text_id": text_id, "place": place, "free": free}
        )
    if lot_rows:
        connection.execute(insert(lots), lot_rows)
        connection.execute(insert(slots), slot_rows)


def free_slots(connection: Connection, design_id: int, item_id: str) -> int:
    """How many slots of a task item neither an answer nor a lease has taken."""
    count_slots(connection, design_id)
    return connection.scalars(_FREE, {"item": item_id}).one()


def silent_sessions(connection: Connection, since: float = math.inf) -> list[Session]:
    """Those who hold a lease and have sent nothing since then, the longest silence first."""
    return sorted(read_sessions(connection, _SILENT, since=since), key=attrgetter("sitting.seen_at"))


def lease_plan(connection: Connection, session: Session, plan: list[str], now: float) -> None:
    """Add these items to a plan that has run out. A worker has one plan at a time, or two could overlap."""
    sitting = session.started_sitting
    for other in sessions_of(connection, session.worker_id):
        if other.sitting and other.sitting.id != sitting.id and other.sitting.current:
            end_lease(connection, other, keep_screen=False)
    with _recounting(connection, session.worker_id):
        sitting.plan = sitting.plan + plan
        sitting.screens, sitting.leased, sitting.seen_at = len(sitting.plan), True, now
        save_sitting(connection, sitting)


def end_lease(connection: Connection, session: Session, *, keep_screen: bool = True) -> None:
    """Give back the slots. The item on screen stays in the plan, so that a late answer is kept."""
    sitting = session.started_sitting
    with _recounting(connection, session.worker_id):
        sitting.plan = sitting.plan[: sitting.position + (keep_screen and sitting.judging)]
        sitting.leased = False
        save_sitting(connection, sitting)


def add_answer(connection: Connection, session: Session, answer: Mapping[str, Any]) -> None:
    """Store the answer to a sitting's current item, and move on to the next."""
    sitting = session.started_sitting
    # The usual answer merely takes over the slot that its lease held.
    with nullcontext() if sitting.leased and answer["ticks"] else _recounting(connection, session.worker_id):
        run_prepared(connection, _ADD, {"worker_id": session.worker_id, "sitting_id": sitting.id, **answer})
        sitting.position, sitting.seen_at = sitting.position + 1, answer["created_at"]
        save_sitting(connection, sitting, "position", "seen_at")


def change_answer(connection: Connection, worker_id: int, item_id: str, ticks: str, status: str) -> None:
    own = update(answers).filter_by(worker_id=worker_id, item_id=item_id)
    with _recounting(connection, worker_id):
        connection.execute(own.values(ticks=ticks, status=status))


def copy_exclusions(engine: Engine, excluded: Collection[Exclusion]) -> None:
    """Tell the counters what study.toml leaves out, so that others are given those items."""
    copied = _EXCLUDED.where(~exclusions.c.by_owner)
    with engine.connect() as connection:
        if _keys(connection, excluded) == set(map(tuple, connection.execute(copied))):
            return
    with locked(engine) as connection:
        keys = _keys(connection, excluded)
        changed = {key[0] for key in keys.symmetric_difference(map(tuple, connection.execute(copied)))}
        with _recounting(connection, *changed):
            connection.execute(exclusions.delete().where(~exclusions.c.by_owner))
            for key in keys:
                connection.execute(insert(exclusions).values((*key, False)))


@contextmanager
def lending(connection: Connection, item_ids: Iterable[str]) -> Iterator[None]:
    """Inside the block, these leased items look free."""
    lent = Counter(item_ids)
    _change_slots(connection, lent)
    yield
    _change_slots(connection, {item_id: -count for item_id, count in lent.items()})


@contextmanager
def _recounting(connection: Connection, *worker_ids: int) -> Iterator[None]:
    """Keep the counters true through any change to these workers' answers, leases or standing."""
    before = _held_by(connection, worker_ids)
    yield
    before.subtract(_held_by(connection, worker_ids))
    _change_slots(connection, before)


def _change_slots(connection: Connection, freed: Mapping[str, int]) -> None:
    for by in set(freed.values()) - {0}:
        for item_ids in in_parts([item_id for item_id, change in freed.items() if change == by]):
            connection.execute(_CHANGE, {"items": item_ids, "by": by})
            connection.execute(_SUM, {"items": item_ids})


def _held_by(connection: Connection, worker_ids: Iterable[int]) -> Counter[str]:
    held: Counter[str] = Counter()
    for worker_id in worker_ids:
        own = {"worker": worker_id}
        held.update(dict(connection.execute(_OWN_ANSWERS, own).all()))
        held.update(_unanswered(connection.execute(_OWN_LEASES, own)))
    return held


def _keys(connection: Connection, excluded: Collection[Exclusion]) -> set[_Key]:
    if not excluded:
        return set()
    named = select(WORKER, workers.c.id).where(WORKER.in_({one.worker for one in excluded}))
    ids = dict(connection.execute(named).all())
    return {
        (ids[worker], design_id, sitting_id) for worker, design_id, sitting_id in excluded if worker in ids
    }


def _lots(connection: Connection, design_id: int, excluded: Select | list[_Key], since: float) -> list[Lot]:
    design = connection.execute(select(designs).where(designs.c.id == design_id)).one()
    answered = _answers_in_slots(excluded).where(items.c.design_id == design_id)
    taken = _leased(connection, design_id, since)
    taken.update(dict(connection.execute(answered, {"since": since}).all()))
    query = select(items.c.id, items.c.text_id, items.c.condition).order_by(items.c.id)
    query = query.where(items.c.design_id == design_id, items.c.kind == ItemKind.TASK, ~items.c.model_only)
    members = defaultdict(list)
    for item in connection.execute(query):
        item_id, text_id, _ = item
        members[item_id if design.repeat_texts else text_id].append((item, design.judges - taken[item_id]))
    return list(members.values())


def _leased(connection: Connection, design_id: int, since: float) -> Counter[str]:
    return _unanswered(connection.execute(_LEASES.filter_by(design_id=design_id), {"since": since}))


def _unanswered(leases: Iterable[Row]) -> Counter[str]:
    return Counter(item_id for plan, position in leases for item_id in plan.split()[position:])


def _interleaved(unordered: list[Lot]) -> list[Lot]:
    """Lots in an order in which any stretch holds each set of conditions in its due share.

    Like lots come in runs as long as a lot, so that each run is one turn of the Latin square.
    """
    alike = grouped((tuple(sorted(item.condition for item, _ in lot)), lot) for lot in unordered)
    spread = [
        ((n // len(key) + 0.5) * len(key) / len(group), key, lot)
        for key, group in alike.items()
        for n, lot in enumerate(group)
    ]
    return [lot for _, _, lot in sorted(spread, key=lambda entry: entry[:2])]
