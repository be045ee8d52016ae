"""Counters of free slots, so that assignment reads a few index entries however large the round is.

An item has `design.judges` slots. A counted human answer takes one, and so does a lease. A *lot* is a set
of items of which a worker may see only one: a text under all its conditions or, if texts repeat, one item.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence

from sqlalchemy import Connection, Row, bindparam, delete, func, insert, select, update

from study.records import ItemKind, Source, Status
from study.store.schema import answers, designs, items, lots, sessions, slots, workers

TAKES_SLOT = (Status.COUNTED, Status.LATE)

_FREE = select(slots.c.free).where(slots.c.item_id == bindparam("item"))
_ANY_LOT = select(lots.c.id).where(lots.c.design_id == bindparam("design")).limit(1)
_CHANGE = (
    update(slots).where(slots.c.item_id == bindparam("item")).values(free=slots.c.free + bindparam("by"))
)
_SUM = (
    update(lots)
    .where(lots.c.id == select(slots.c.lot_id).where(slots.c.item_id == bindparam("item")).scalar_subquery())
    .values(
        free=select(func.coalesce(func.sum(slots.c.free), 0))
        .where(slots.c.lot_id == lots.c.id, slots.c.free > 0)
        .scalar_subquery()
    )
)


def take_slots(connection: Connection, item_ids: Sequence[str]) -> None:
    _change(connection, item_ids, -1)


def return_slots(connection: Connection, item_ids: Sequence[str]) -> None:
    _change(connection, item_ids, 1)


def free_slots(connection: Connection, item_id: str) -> int:
    """How many slots of a task item neither an answer nor a lease has taken."""
    free = connection.scalar(_FREE, {"item": item_id})
    if free is None:
        count_slots(
            connection, connection.scalars(select(items.c.design_id).where(items.c.id == item_id)).one()
        )
        free = connection.scalars(_FREE, {"item": item_id}).one()
    return free


def forget_slots(connection: Connection) -> None:
    """Call this after changing answers in bulk. The counters are rebuilt when next needed."""
    connection.execute(delete(slots))
    connection.execute(delete(lots))


def counted_answers(connection: Connection, design_id: int) -> Counter[str]:
    """The number of answers that take a slot, by item id."""
    query = (
        select(answers.c.item_id, func.count())
        .join(workers, workers.c.id == answers.c.worker_id)
        .join(items, items.c.id == answers.c.item_id)
        .where(
            items.c.design_id == design_id, workers.c.source == Source.HUMAN, answers.c.status.in_(TAKES_SLOT)
        )
        .group_by(answers.c.item_id)
    )
    return Counter({item_id: count for item_id, count in connection.execute(query)})  # noqa: C416


def leased_items(connection: Connection, seen_after: float = 0) -> Counter[str]:
    query = select(sessions.c.plan, sessions.c.position).where(
        sessions.c.leased, sessions.c.seen_at >= seen_after
    )
    return Counter(item_id for plan, at in connection.execute(query) for item_id in plan.split()[at:])


def task_items(connection: Connection, design_id: int) -> Sequence[Row]:
    query = select(items.c.id, items.c.text_id, items.c.condition)
    return connection.execute(
        query.where(items.c.design_id == design_id, items.c.kind == ItemKind.TASK)
    ).all()


def count_slots(connection: Connection, design_id: int) -> None:
    """Build a round's counters from its answers and leases, unless they exist."""
    if connection.scalar(_ANY_LOT, {"design": design_id}):
        return
    design = connection.execute(select(designs).where(designs.c.id == design_id)).one()
    taken = counted_answers(connection, design_id) + leased_items(connection)
    members = defaultdict(list)
    for item_id, text_id, condition in sorted(map(tuple, task_items(connection, design_id))):
        members[item_id if design.repeat_texts else text_id].append((item_id, text_id, condition))
    lot_rows, slot_rows = [], []
    for place, lot in enumerate(_interleaved(list(members.values()))):
        lot_id, text_id, _ = lot[0]
        free = 0
        for item_id, _, condition in lot:
            left = design.judges - taken[item_id]
            slot_rows.append({"item_id": item_id, "lot_id": lot_id, "condition": condition, "free": left})
            free += max(left, 0)
        lot_rows.append(
            {"id": lot_id, "design_id": design_id, "text_id": text_id, "place": place, "free": free}
        )
    if lot_rows:
        connection.execute(insert(lots), lot_rows)
        connection.execute(insert(slots), slot_rows)


def _interleaved(unordered: list[list[tuple[str, str, str]]]) -> list[list[tuple[str, str, str]]]:
    """Lots in an order in which any stretch holds each set of conditions in its due share."""
    alike = defaultdict(list)
    for lot in unordered:
        alike[tuple(sorted(condition for _, _, condition in lot))].append(lot)
    spread = [
        ((n + 0.5) / len(group), key, lot) for key, group in alike.items() for n, lot in enumerate(group)
    ]
    return [lot for _, _, lot in sorted(spread)]


def _change(connection: Connection, item_ids: Sequence[str], by: int) -> None:
    if item_ids:
        connection.execute(_CHANGE, [{"item": item_id, "by": by} for item_id in item_ids])
        connection.execute(_SUM, [{"item": item_id} for item_id in item_ids])
