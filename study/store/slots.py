"""Counters of free slots, so that assignment reads a few index entries however large the round is.

An item has `design.judges` slots. A person's answer that counts takes one, and so does a lease. A *lot* is a
set of items of which a worker may see only one: a text under all its conditions or, if texts repeat, one
item.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from sqlalchemy import Connection, Engine, Row, bindparam, delete, func, insert, select, update

from study.records import COUNTING, Design, ItemKind, Source
from study.store.database import writing
from study.store.schema import answers, designs, items, lots, sessions, sittings, slots, workers
from study.store.sessions import Channel
from study.store.statuses import ANSWERS, STATUS, WORKER

# On Prolific, a replacement takes the whole place of someone who left, whose answers are usually withdrawn.
_LEFT_PROLIFIC = (
    (workers.c.platform == Channel.PROLIFIC) & sittings.c.id.is_not(None) & sittings.c.finished_at.is_(None)
)
_ANSWERS_IN_SLOTS = (
    select(answers.c.item_id, func.count())
    .select_from(ANSWERS)
    .where(workers.c.source == Source.HUMAN, answers.c.status.in_(COUNTING))
    .where(sittings.c.leased | (STATUS.in_(COUNTING) & ~workers.c.excluded & ~_LEFT_PROLIFIC))
    .group_by(answers.c.item_id)
)
_LEASES = select(sittings.c.plan, sittings.c.position).where(sittings.c.leased)
_OWN_ANSWERS = _ANSWERS_IN_SLOTS.where(answers.c.worker_id == bindparam("worker"))
_OWN_LEASES = _LEASES.where(
    sittings.c.token.in_(select(sessions.c.token).where(sessions.c.worker_id == bindparam("worker")))
)

_FREE = select(slots.c.free).where(slots.c.item_id == bindparam("item"))
_ANY_LOT = select(lots.c.id).where(lots.c.design_id == bindparam("design")).limit(1)
_CHANGE = (
    update(slots).where(slots.c.item_id == bindparam("item")).values(free=slots.c.free + bindparam("by"))
)
_SUM = (
    update(lots)
    .where(lots.c.id == select(slots.c.lot_id).where(slots.c.item_id == bindparam("item")).scalar_subquery())
    .values(
        free=select(func.coalesce(func.sum(slots.c.free).filter(slots.c.free > 0), func.sum(slots.c.free)))
        .where(slots.c.lot_id == lots.c.id)
        .scalar_subquery()
    )
)


@contextmanager
def recounting(connection: Connection, *worker_ids: int) -> Iterator[None]:
    """Keep the counters true through any change to these workers' answers, leases or standing."""
    before = _held_by(connection, worker_ids)
    yield
    before.subtract(_held_by(connection, worker_ids))
    change_slots(connection, before)


def change_slots(connection: Connection, freed: Mapping[str, int]) -> None:
    """Add to the free slots of each item id."""
    if changes := [{"item": item_id, "by": by} for item_id, by in freed.items() if by]:
        connection.execute(_CHANGE, changes)
        connection.execute(_SUM, [{"item": change["item"]} for change in changes])


def free_slots(connection: Connection, design_id: int, item_id: str) -> int:
    """How many slots of a task item neither an answer nor a lease has taken."""
    count_slots(connection, design_id)
    return connection.scalars(_FREE, {"item": item_id}).one()


def forget_slots(connection: Connection) -> None:
    """Call this after changing answers in bulk. The counters are rebuilt when next needed."""
    connection.execute(delete(slots))
    connection.execute(delete(lots))


def mark_excluded(engine: Engine, names: Collection[str]) -> None:
    """Tell the counters whom the analysis leaves out, so that others are given those workers' items."""
    listed = WORKER.in_(list(names))
    changed = select(workers.c.id).where(workers.c.excluded != listed if names else workers.c.excluded)
    with engine.connect() as connection:
        if connection.scalar(changed.limit(1)) is None:
            return
    with writing(engine) as connection:
        ids = connection.scalars(changed).all()
        with recounting(connection, *ids):
            connection.execute(update(workers).where(workers.c.id.in_(ids)).values(excluded=listed))


def leased_items(connection: Connection, design_id: int) -> Counter[str]:
    return _unanswered(connection.execute(_LEASES.where(sittings.c.design_id == design_id)))


def people_needed(connection: Connection, design: Design) -> int:
    """How many more sittings would take every free slot. One person takes at most one of a lot."""
    query = select(func.sum(lots.c.free), func.max(lots.c.free))
    free, most = connection.execute(query.where(lots.c.design_id == design.id, lots.c.free > 0)).one()
    return max(math.ceil(free / design.screens_per_worker), most) if free else 0


def count_slots(connection: Connection, design_id: int) -> None:
    """Build a round's counters from its answers and leases, unless they exist."""
    if connection.scalar(_ANY_LOT, {"design": design_id}):
        return
    lot_rows, slot_rows = [], []
    for place, lot in enumerate(_interleaved(_lots(connection, design_id))):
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


def _lots(connection: Connection, design_id: int) -> list[list[tuple[Row, int]]]:
    """A round's lots, each as its items with their free slots."""
    design = connection.execute(select(designs).where(designs.c.id == design_id)).one()
    taken = leased_items(connection, design_id)
    taken.update(dict(connection.execute(_ANSWERS_IN_SLOTS.where(items.c.design_id == design_id)).all()))
    query = select(items.c.id, items.c.text_id, items.c.condition).order_by(items.c.id)
    query = query.where(items.c.design_id == design_id, items.c.kind == ItemKind.TASK, ~items.c.model_only)
    members = defaultdict(list)
    for item in connection.execute(query):
        item_id, text_id, _ = item
        members[item_id if design.repeat_texts else text_id].append((item, design.judges - taken[item_id]))
    return list(members.values())


def _held_by(connection: Connection, worker_ids: Sequence[int]) -> Counter[str]:
    held: Counter[str] = Counter()
    for worker_id in worker_ids:
        own = {"worker": worker_id}
        held.update(dict(connection.execute(_OWN_ANSWERS, own).all()))
        held.update(_unanswered(connection.execute(_OWN_LEASES, own)))
    return held


def _unanswered(leases: Iterable[Row]) -> Counter[str]:
    return Counter(item_id for plan, position in leases for item_id in plan.split()[position:])


def _interleaved(unordered: list[list[tuple[Row, int]]]) -> list[list[tuple[Row, int]]]:
    """Lots in an order in which any stretch holds each set of conditions in its due share.

    Like lots come in runs as long as a lot, so that each run is one turn of the Latin square.
    """
    alike = defaultdict(list)
    for lot in unordered:
        alike[tuple(sorted(item.condition for item, _ in lot))].append(lot)
    spread = [
        ((n // len(key) + 0.5) * len(key) / len(group), key, lot)
        for key, group in alike.items()
        for n, lot in enumerate(group)
    ]
    return [lot for _, _, lot in sorted(spread, key=lambda entry: entry[:2])]
