"""Choosing a worker's items.

A whole sitting is planned at once, from the lots with the most free slots. That is the Gale-Ryser
construction: if some assignment fills every slot with a given number of people, this one does. Every sitting
earns the same reward, so where too few slots are free it is made up with the least-judged full items.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection, Row, bindparam, func, select

from study.records import ItemKind, Status, grouped
from study.store.schema import answers, designs, items, lots, slots

# Seeded by the system: an order that followed from a published seed would give the checks away.
_secret = random.Random()

_DESIGN = select(
    *designs.c["id", "task", "screens_per_worker", "checks_per_worker", "repeat_texts"],
    func.json_array_length(designs.c.conditions).label("conditions"),
).where(designs.c.id == bindparam("design"))
_ANSWERED = (
    select(items.c.id, items.c.design_id, items.c.kind, items.c.text_id, items.c.condition)
    .join(answers, answers.c.item_id == items.c.id)
    .join(designs, designs.c.id == items.c.design_id)
    .where(answers.c.worker_id == bindparam("worker"), designs.c.task == bindparam("task"))
)
_REPORTED = (
    select(items.c.text_id)
    .join(answers)
    .where(answers.c.worker_id == bindparam("worker"), answers.c.status == Status.REPORTED)
)
_OF_KIND = (
    select(items.c.id, items.c.text_id)
    .where(items.c.design_id == bindparam("design"), items.c.kind == bindparam("kind"))
    .limit(1000)
)
_neediest = (
    select(lots)
    .where(lots.c.design_id == bindparam("design"))
    .order_by(lots.c.free.desc(), lots.c.place.desc())
    .limit(bindparam("most"))
    .subquery()
)
_OFFERS = (
    select(_neediest.c.place, _neediest.c.text_id, slots.c.item_id, slots.c.condition, slots.c.free)
    .join(slots, slots.c.lot_id == _neediest.c.id)
    .order_by(_neediest.c.free.desc(), _neediest.c.place.desc(), slots.c.condition)
)


class Offer(NamedTuple):
    place: int
    text_id: str
    item_id: str
    condition: str
    free: int


class SittingPlan(NamedTuple):
    item_ids: list[str]  # in the order to show them, checks included
    needed: int  # task items that have a free slot
    extra: int  # task items that have none
    is_full: bool  # False if the worker has met too many of the round's texts already


def plan_sitting(
    connection: Connection, design_id: int, worker_id: int | None, screens_left: int | None = None
) -> SittingPlan:
    """A whole sitting's items or, given `screens_left`, the rest of one. Nothing is leased."""
    design = connection.execute(_DESIGN, {"design": design_id}).one()
    seen = connection.execute(_ANSWERED, {"worker": worker_id, "task": design.task}).all()
    in_round = [item for item in seen if item.design_id == design_id]
    done = [item for item in in_round if item.kind == ItemKind.TASK]
    checks = max(design.checks_per_worker - (len(in_round) - len(done)), 0)
    wanted = design.screens_per_worker - len(done)
    if screens_left is not None:
        checks = min(checks, screens_left)
        wanted = screens_left - checks
    reported = set(connection.scalars(_REPORTED, {"worker": worker_id})) if worker_id else set()
    unseen, any_seen = _unseen_lots(connection, design, seen, reported, max(wanted, 0))
    chosen = _balanced(unseen, Counter(item.condition for item in done))
    order = _in_blocks(chosen)
    item_ids = [offer.item_id for offer in (_texts_apart(order) if design.repeat_texts else order)]
    met = {item.text_id for item in seen} | {offer.text_id for offer in chosen}
    for check in _checks(connection, design_id, checks, {item.id for item in seen}, met, reported):
        item_ids.insert(_secret.randint(0, len(item_ids)), check)
    needed = sum(offer.free > 0 for offer in chosen)
    return SittingPlan(
        item_ids, needed, len(chosen) - needed, not done and (len(chosen) == wanted or not any_seen)
    )


def practice_items(connection: Connection, design_id: int) -> list[str]:
    return sorted(connection.scalars(_OF_KIND, {"design": design_id, "kind": ItemKind.PRACTICE}))


def _unseen_lots(
    connection: Connection, design: Row, seen: Sequence[Row], reported: set[str], wanted: int
) -> tuple[list[list[Offer]], bool]:
    """The neediest lots that are new to the worker, and whether any was passed over as seen."""
    seen_items = {item.id for item in seen}
    seen_texts = reported if design.repeat_texts else reported | {item.text_id for item in seen}
    # Where texts repeat, a reported one has a lot for each condition.
    most = wanted + len(seen) + len(reported) * max(design.conditions, 1)
    offers = list(map(Offer._make, connection.execute(_OFFERS, {"design": design.id, "most": most}).all()))
    unseen = [one for one in offers if one.item_id not in seen_items and one.text_id not in seen_texts]
    by_lot = grouped((offer.place, offer) for offer in unseen)
    return list(by_lot.values())[:wanted], len(unseen) < len(offers)


def _balanced(open_lots: list[list[Offer]], met: Counter[str]) -> list[Offer]:
    """From each lot a least-judged item, so that the worker meets each condition in its due share.

    The k-th taker of the lot at place p gets condition p + k: a cyclic Latin square. Only where drop-outs
    have left holes in the square can a condition run ahead, and then it is swapped for one that lags.
    """
    choices = []
    for lot in open_lots:
        turn = lot[0].place % len(lot)
        most = max(offer.free for offer in lot)
        choices.append([offer for offer in lot[turn:] + lot[:turn] if offer.free == most])
    # A control that only some texts have is due less often.
    ahead: dict[str, float] = defaultdict(float, met + Counter(offers[0].condition for offers in choices))
    screens = met.total() + len(open_lots)
    for lot in open_lots:
        for offer in lot:
            ahead[offer.condition] -= screens / len(open_lots) / len(lot)
    chosen = []
    for first, *others in choices:
        lagging = min(others, key=lambda offer: ahead[offer.condition], default=first)
        # A gap of two arises where a sitting wraps around the square, and closing it would widen others'.
        chosen.append(lagging if ahead[first.condition] - ahead[lagging.condition] > 2.5 else first)
        ahead[first.condition] -= 1
        ahead[chosen[-1].condition] += 1
    return chosen


def _in_blocks(chosen: list[Offer]) -> list[Offer]:
    """Shuffled, with each condition spread evenly, so that a sitting cut short is balanced too."""
    by_condition = grouped((offer.condition, offer) for offer in _secret.sample(chosen, len(chosen)))
    spread = [
        ((n + _secret.random()) / len(group), offer)
        for group in by_condition.values()
        for n, offer in enumerate(group)
    ]
    return [offer for _, offer in sorted(spread)]


def _texts_apart(order: list[Offer]) -> list[Offer]:
    """Avoid the same text twice running, which looks like a page that did not turn."""

    def repeats(at: int) -> bool:
        return any(
            0 <= near < len(order) and order[near].text_id == order[at].text_id for near in (at - 1, at + 1)
        )

    for at in filter(repeats, range(len(order))):
        alike = [other for other, offer in enumerate(order) if offer.condition == order[at].condition]
        for other in _secret.sample(alike, min(len(alike), 20)):
            order[at], order[other] = order[other], order[at]
            if not (repeats(at) or repeats(other)):
                break
            order[at], order[other] = order[other], order[at]
    return order


def _checks(
    connection: Connection,
    design_id: int,
    count: int,
    answered: set[str],
    met_texts: set[str],
    reported: set[str],
) -> list[str]:
    """A text that the worker meets twice would stand out, so such checks are the last resort."""
    if not count:
        return []
    pool = connection.execute(_OF_KIND, {"design": design_id, "kind": ItemKind.CHECK}).all()
    meetings = Counter(met_texts)
    ranked: list[tuple[int, int, str]] = []
    for item_id, text_id in _secret.sample(pool, len(pool)):
        if item_id not in answered and text_id not in reported:
            ranked.append((meetings[text_id], len(ranked), item_id))
            meetings[text_id] += 1
    return [item_id for _, _, item_id in sorted(ranked)[:count]]
