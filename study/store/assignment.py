"""Choosing a worker's items.

A whole session is planned at once, from the lots with the most free slots. That is the Gale-Ryser
construction: if some assignment fills every slot with a given number of people, this one does.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection, Row, bindparam, select

from study.records import ItemKind
from study.store.schema import answers, designs, items, lots, slots
from study.store.sessions import Session

# An order that followed from a published seed would give the checks away.
_secret = random.SystemRandom()

_DESIGN = select(designs).where(designs.c.id == bindparam("design"))
_ANSWERED = (
    select(items.c.id, items.c.design_id, items.c.kind, items.c.text_id, items.c.condition)
    .join(answers, answers.c.item_id == items.c.id)
    .where(answers.c.worker_id == bindparam("worker"))
)
_OF_KIND = (
    select(items.c.id, items.c.text_id)
    .where(items.c.design_id == bindparam("design"), items.c.kind == bindparam("kind"))
    .limit(1000)
)
_neediest = (
    select(lots)
    .where(lots.c.design_id == bindparam("design"), lots.c.free > 0)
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


def choose_items(connection: Connection, session: Session) -> list[str]:
    """The next item ids of the latest round in the order to show them, checks included. Nothing is leased."""
    design = connection.execute(_DESIGN, {"design": session.latest_design_id}).one()
    # What was done in this sitting counts too, so that a new round does not lengthen a paid session.
    sitting = set(session.plan)
    answered = connection.execute(_ANSWERED, {"worker": session.worker_id})
    seen = [item for item in answered if item.design_id == design.id or item.id in sitting]
    done = [item for item in seen if item.kind == ItemKind.TASK]
    chosen = _balanced(_open_lots(connection, design, done), Counter(item.condition for item in done))
    if not chosen:
        return []
    plan = [offer.item_id for offer in _texts_apart(_in_blocks(chosen))]
    met = {item.text_id for item in seen} | {offer.text_id for offer in chosen}
    for check in _checks(connection, design, seen, met):
        plan.insert(_secret.randint(0, len(plan)), check)
    return plan


def practice_items(connection: Connection, design_id: int) -> list[str]:
    return sorted(connection.scalars(_OF_KIND, {"design": design_id, "kind": ItemKind.PRACTICE}))


def _open_lots(connection: Connection, design: Row, done: Sequence[Row]) -> list[list[Offer]]:
    wanted = design.screens_per_worker - len(done)
    if wanted <= 0:
        return []
    done_items = {item.id for item in done}
    done_texts = set() if design.repeat_texts else {item.text_id for item in done}
    found = defaultdict(list)
    rows = connection.execute(_OFFERS, {"design": design.id, "most": design.screens_per_worker})
    for offer in map(Offer._make, rows):
        if offer.item_id not in done_items and offer.text_id not in done_texts:
            found[offer.place].append(offer)
    return list(found.values())[:wanted]


def _balanced(open_lots: list[list[Offer]], met: Counter[str]) -> list[Offer]:
    """From each lot a least-judged item, so that the worker meets the conditions equally often.

    The k-th taker of the lot at place p gets condition p + k: a cyclic Latin square. Only where drop-outs
    have left holes in the square can a condition run ahead, and then it is swapped for one that lags.
    """
    choices = []
    for lot in open_lots:
        turn = lot[0].place % len(lot)
        most = max(offer.free for offer in lot)
        choices.append([offer for offer in lot[turn:] + lot[:turn] if offer.free == most])
    met = met + Counter(offers[0].condition for offers in choices)
    chosen = []
    for first, *others in choices:
        lagging = min(others, key=lambda offer: met[offer.condition], default=first)
        # A gap of two arises where a session wraps around the square, and closing it would widen others'.
        chosen.append(lagging if met[first.condition] - met[lagging.condition] > 2 else first)
        met[first.condition] -= 1
        met[chosen[-1].condition] += 1
    return chosen


def _in_blocks(chosen: list[Offer]) -> list[Offer]:
    """Shuffled, with each condition spread evenly, so that a session cut short is balanced too."""
    by_condition = defaultdict(list)
    for offer in _secret.sample(chosen, len(chosen)):
        by_condition[offer.condition].append(offer)
    spread = [
        ((n + _secret.random()) / len(group), offer)
        for group in by_condition.values()
        for n, offer in enumerate(group)
    ]
    return [offer for _, offer in sorted(spread)]


def _texts_apart(order: list[Offer]) -> list[Offer]:
    """Where texts repeat, avoid the same one twice running, which looks like a page that did not turn."""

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


def _checks(connection: Connection, design: Row, seen: Sequence[Row], met_texts: set[str]) -> list[str]:
    passed_by = {item.id for item in seen if item.kind == ItemKind.CHECK}
    pool = connection.execute(_OF_KIND, {"design": design.id, "kind": ItemKind.CHECK})
    # A text that the worker meets twice would stand out, so such checks are the last resort.
    ranked = sorted(
        (text_id in met_texts, _secret.random(), id) for id, text_id in pool if id not in passed_by
    )
    return [id for _, _, id in ranked[: max(design.checks_per_worker - len(passed_by), 0)]]
