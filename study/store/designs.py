"""Freezing a design's items, and reading them back."""

import time
from collections.abc import Sequence
from dataclasses import asdict, fields, replace
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import Connection, Engine, Row, delete, exists, func, insert, select, update

from study.errors import UserError
from study.methods.conditions import Condition
from study.records import Design, Item, ItemKind, Layout, RoundFacts, grouped
from study.store.database import locked, writing
from study.store.schema import answers, designs, item_words, items, kept_reports, sittings
from study.tasks import TASKS
from study.tasks.task import Task

_CONDITIONS = TypeAdapter(list[Condition])
_FACTS: TypeAdapter[RoundFacts | None] = TypeAdapter(RoundFacts | None)

_LATEST = select(func.max(designs.c.id))
_REPLACEABLE = select(designs.c.id).where(
    designs.c.id == _LATEST.correlate(None).scalar_subquery(),
    ~designs.c.exported,
    ~exists().where(sittings.c.design_id == designs.c.id),
    ~exists().where(items.c.design_id == designs.c.id, answers.c.item_id == items.c.id),
    ~exists().where(items.c.design_id == designs.c.id, kept_reports.c.item_id == items.c.id),
)


def freeze(engine: Engine, design: Design, new_items: Sequence[Item]) -> Design:
    """Store a new round. It replaces the latest one only if nobody can have seen that one's items."""
    with writing(engine) as connection:
        connection.execute(delete(designs).where(designs.c.id == connection.scalar(_REPLACEABLE)))
        design = replace(design, id=(connection.scalar(_LATEST) or 0) + 1)
        row = {**asdict(design), "task": design.task.name, "created_at": time.time()}
        connection.execute(insert(designs), row)
        # In id order, so that not even the order of storage follows the conditions.
        ordered = sorted(new_items, key=lambda item: item.id)
        connection.execute(insert(items), [{**vars(item), "design_id": design.id} for item in ordered])
        if words := [{**vars(word), "item_id": item.id} for item in ordered for word in item.listed]:
            connection.execute(insert(item_words), words)
    return design


def all_designs(engine: Engine) -> list[Design]:
    with engine.connect() as connection:
        return [_design(row) for row in connection.execute(select(designs).order_by("id"))]


def current_design(engine: Engine) -> Design:
    if not (stored := all_designs(engine)):
        raise UserError("This study has no items yet. Run `legivec design` first.")
    return stored[-1]


def load_items(engine: Engine, design_id: int | None = None) -> list[Item]:
    """The items of one round, or of all, in the order of their random ids."""
    item = items.c
    names = "id", "kind", "text_id", "text", "words", "condition", "polarity", "expected", "model_only"
    query = select(*item[names]).order_by(item.id)
    if design_id is not None:
        query = query.where(item.design_id == design_id)
    with engine.connect() as connection:
        return [
            Item(item_id, ItemKind(kind), text_id, text, tuple(words), *others, model_only=model_only)  # type: ignore[misc]
            for item_id, kind, text_id, text, words, *others, model_only in connection.execute(query)
        ]


def texts_by_round(engine: Engine, task: Task, *, people_only: bool = False) -> dict[int, set[str]]:
    """The ids of the texts that each round of a task put before judges, checks and practice aside."""
    item = items.c
    query = (
        select(item.design_id, item.text_id)
        .join(designs)
        .where(designs.c.task == task.name, item.kind == ItemKind.TASK)
        .distinct()
    )
    if people_only:
        query = query.where(~item.model_only)
    with engine.connect() as connection:
        return {round_: set(text_ids) for round_, text_ids in grouped(connection.execute(query)).items()}


def replaceable_round(engine: Engine) -> int | None:
    """The round that `freeze` would replace."""
    with engine.connect() as connection:
        return connection.scalar(_REPLACEABLE)


def mark_exported(engine: Engine, design_id: int, *, reworded: bool = False) -> None:
    with locked(engine) as connection:
        connection.execute(update(designs).where(designs.c.id == design_id).values(exported=True))
        if reworded:
            mark_reworded(connection, design_id)


def mark_reworded(connection: Connection, design_id: int) -> None:
    """Workers get the owner's instructions, which may have left study.toml by the time of the report."""
    settings = connection.scalars(select(designs.c.settings).filter_by(id=design_id)).one()
    if not settings.get("own_wording"):
        reworded = settings | {"own_wording": True}
        connection.execute(update(designs).filter_by(id=design_id).values(settings=reworded))


def _design(row: Row) -> Design:
    parsed: dict[str, Any] = {
        "task": TASKS[row.task],
        "layout": Layout(row.layout),
        "conditions": tuple(_CONDITIONS.validate_python(row.conditions)),
        "facts": _FACTS.validate_python(row.facts),
        "contrasts": tuple(map(tuple, row.contrasts)),
    }
    return Design(**{field.name: getattr(row, field.name) for field in fields(Design)} | parsed)
