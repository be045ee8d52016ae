"""Freezing a design's items, and reading them back."""

import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, replace

from pydantic import TypeAdapter
from sqlalchemy import Connection, Engine, Row, delete, exists, func, insert, select, update

from study.errors import UserError
from study.methods.conditions import Condition
from study.records import Design, Item, ItemKind, Layout, RoundFacts
from study.store import schema
from study.store.database import writing
from study.tasks import TASKS
from study.tasks.task import Task

_CONDITIONS = TypeAdapter(list[Condition])
_FACTS: TypeAdapter[RoundFacts | None] = TypeAdapter(RoundFacts | None)


def freeze(engine: Engine, design: Design, items: Sequence[Item]) -> Design:
    """Store a new round. It replaces the latest one only if nobody can have seen that one's items."""
    with writing(engine) as connection:
        latest = connection.scalar(select(func.max(schema.designs.c.id))) or 0
        if latest and _is_unused(connection, latest):
            connection.execute(delete(schema.designs).where(schema.designs.c.id == latest))
            latest -= 1
        design = replace(design, id=latest + 1)
        connection.execute(
            insert(schema.designs), {**asdict(design), "task": design.task.name, "created_at": time.time()}
        )
        # In id order, so that not even the order of storage follows the conditions.
        ordered = sorted(items, key=lambda item: item.id)
        connection.execute(insert(schema.items), [{**vars(item), "design_id": design.id} for item in ordered])
        words = [{**vars(word), "item_id": item.id} for item in ordered for word in item.listed]
        if words:
            connection.execute(insert(schema.item_words), words)
    return design


def all_designs(engine: Engine) -> list[Design]:
    with engine.connect() as connection:
        return [_design(row) for row in connection.execute(select(schema.designs).order_by("id"))]


def current_design(engine: Engine) -> Design:
    designs = all_designs(engine)
    if not designs:
        raise UserError("This study has no items yet. Run `legivec design` first.")
    return designs[-1]


def load_items(engine: Engine, design_id: int | None = None) -> list[Item]:
    """The items of one round, or of all, in the order of their random ids."""
    item = schema.items.c
    names = "id", "kind", "text_id", "text", "words", "condition", "polarity", "expected", "model_only"
    query = select(*item[names]).order_by(item.id)
    if design_id is not None:
        query = query.where(item.design_id == design_id)
    with engine.connect() as connection:
        rows = connection.execute(query)
        return [
            Item(
                item_id,
                ItemKind(kind),
                text_id,
                text,
                tuple(words),
                condition,
                polarity,
                expected,
                (),
                model_only,
            )
            for item_id, kind, text_id, text, words, condition, polarity, expected, model_only in rows
        ]


def texts_by_round(engine: Engine, task: Task, *, people_only: bool = False) -> dict[int, set[str]]:
    """The ids of the texts that each round of a task put before judges, checks and practice aside."""
    item = schema.items.c
    query = (
        select(item.design_id, item.text_id)
        .join(schema.designs)
        .where(schema.designs.c.task == task.name, item.kind == ItemKind.TASK)
        .distinct()
    )
    if people_only:
        query = query.where(~item.model_only)
    texts: dict[int, set[str]] = defaultdict(set)
    with engine.connect() as connection:
        for round_, text_id in connection.execute(query):
            texts[round_].add(text_id)
    return dict(texts)


def replaceable_round(engine: Engine) -> int | None:
    """The round that `freeze` would replace."""
    with engine.connect() as connection:
        latest = connection.scalar(select(func.max(schema.designs.c.id)))
        return latest if latest and _is_unused(connection, latest) else None


def mark_exported(engine: Engine, design_id: int) -> None:
    with writing(engine) as connection:
        connection.execute(
            update(schema.designs).where(schema.designs.c.id == design_id).values(exported=True)
        )


def _is_unused(connection: Connection, design_id: int) -> bool:
    answered = exists().where(
        schema.answers.c.item_id == schema.items.c.id, schema.items.c.design_id == design_id
    )
    exported = exists().where(schema.designs.c.id == design_id, schema.designs.c.exported)
    on_screen = exists().where(schema.sittings.c.design_id == design_id)
    reported = exists().where(
        schema.kept_reports.c.item_id == schema.items.c.id, schema.items.c.design_id == design_id
    )
    return not connection.scalar(select(answered | exported | on_screen | reported))


def _design(row: Row) -> Design:
    return Design(
        task=TASKS[row.task],
        layout=Layout(row.layout),
        judges=row.judges,
        screens_per_worker=row.screens_per_worker,
        checks_per_worker=row.checks_per_worker,
        repeat_texts=row.repeat_texts,
        conditions=tuple(_CONDITIONS.validate_python(row.conditions)),
        id=row.id,
        facts=_FACTS.validate_python(row.facts),
        definitions=row.definitions,
        pilot=row.pilot,
        contrasts=tuple(map(tuple, row.contrasts)),
        settings=row.settings,
    )
