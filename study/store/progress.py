"""How far the collection of answers has come."""

import time
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import Engine, func, select

from study.records import Design, Source, Status
from study.store.schema import answers, items, sessions, workers
from study.store.sessions import SESSIONS, Session, from_row
from study.store.slots import counted_answers, leased_items, task_items


class Filled(NamedTuple):
    counted: int
    leased: int
    slots: int


class ReportedText(NamedTuple):
    text_id: str
    text: str
    reports: int


@dataclass(frozen=True)
class RoundProgress:
    total: Filled
    by_condition: dict[str, Filled]  # empty for pooled and sentiment items
    statuses: Counter[str]
    reported: list[ReportedText]


def round_progress(engine: Engine, design: Design, lease_seconds: float) -> RoundProgress:
    in_round = (
        select(func.count())
        .select_from(answers.join(items).join(workers))
        .where(items.c.design_id == design.id, workers.c.source == Source.HUMAN)
    )
    by_status = in_round.add_columns(answers.c.status).group_by(answers.c.status)
    by_text = in_round.add_columns(items.c.text_id, items.c.text).group_by(items.c.text_id, items.c.text)
    with engine.connect() as connection:
        counted = counted_answers(connection, design.id)
        leased = leased_items(connection, seen_after=time.time() - lease_seconds)
        tasks = task_items(connection, design.id)
        statuses = Counter({status: count for count, status in connection.execute(by_status)})
        reports = connection.execute(by_text.where(answers.c.status == Status.REPORTED)).all()

    def filled(item_ids: list[str]) -> Filled:
        done = sum(min(counted[item_id], design.judges) for item_id in item_ids)
        slots = len(item_ids) * design.judges
        return Filled(done, min(sum(leased[item_id] for item_id in item_ids), slots - done), slots)

    members: dict[str, list[str]] = {condition.name: [] for condition in design.conditions}
    for item_id, _, condition in tasks:
        members.setdefault(condition, []).append(item_id)
    return RoundProgress(
        filled([item_id for item_ids in members.values() for item_id in item_ids]),
        {name: filled(item_ids) for name, item_ids in members.items() if name and item_ids},
        statuses,
        [ReportedText(text_id, text, count) for count, text_id, text in sorted(reports, reverse=True)],
    )


def all_sessions(engine: Engine) -> list[Session]:
    """Every session in the order of the workers' arrival, links that nobody has opened included."""
    with engine.connect() as connection:
        return [
            from_row(row) for row in connection.execute(SESSIONS.order_by(workers.c.id, sessions.c.seen_at))
        ]
