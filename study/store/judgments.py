"""Stored answers as the plain tables that every statistic starts from."""

import numpy as np
import pandas as pd
from sqlalchemy import Engine, Select, select

from study.records import VOTE_CHOICES, ItemKind, Task, meets
from study.store.schema import answers, designs, item_words, items, workers

JUDGMENT_COLUMNS = ["worker", "text_id", "condition", "rank", "word", "related"]

_WORKER = (workers.c.platform + ":" + workers.c.name).label("worker")
_ANSWERED = (
    answers.join(workers, workers.c.id == answers.c.worker_id)
    .join(items, items.c.id == answers.c.item_id)
    .join(designs, designs.c.id == items.c.design_id)
)


def judgment_table(engine: Engine) -> pd.DataFrame:
    """One row per word judged and list that holds it. Checks, practice and skips give no rows."""
    given = _read(engine, _task_answers(Task.RELATEDNESS))
    listed = _read(
        engine,
        select(item_words)
        .where(item_words.c.item_id.in_(select(answers.c.item_id)))
        .order_by(item_words.c.item_id, item_words.c.condition, item_words.c.rank),
    )
    # All ticks as one byte array, in which each answer knows its start.
    ticks = np.frombuffer("".join(given["ticks"]).encode(), np.uint8)
    lengths = given.pop("ticks").str.len().to_numpy(dtype=np.int64)
    table = given.assign(start=lengths.cumsum() - lengths).merge(listed, on="item_id")
    table["related"] = (ticks[(table["start"] + table["position"]).to_numpy(np.int64)] == ord("1")).astype(
        int
    )
    return table[[*JUDGMENT_COLUMNS, "design_id", "item_id", "group", "seconds", "source", "status"]]


def answer_table(engine: Engine) -> pd.DataFrame:
    """One row per answer of any kind. `passed` is None except on an answered check."""
    item, answer = items.c, answers.c
    table = _read(
        engine,
        select(_WORKER, workers.c.source, item.design_id, answer.item_id, item.kind, item.text_id)
        .add_columns(item.condition, answer.status, answer.seconds, answer.ticks, answer.created_at)
        .add_columns(item.expected)
        .select_from(_ANSWERED)
        .order_by(answer.id),
    )
    rows = zip(table["kind"].tolist(), table.pop("expected").tolist(), table["ticks"].tolist(), strict=True)
    passed = [
        meets(expected, ticks) if kind == ItemKind.CHECK and ticks else None for kind, expected, ticks in rows
    ]
    return table.assign(passed=pd.Series(passed, dtype=object))


def vote_table(engine: Engine) -> pd.DataFrame:
    """One row per sentiment vote."""
    table = _read(engine, _task_answers(Task.SENTIMENT))
    table["vote"] = [VOTE_CHOICES[ticks.index("1")] for ticks in table["ticks"]]
    return table[["worker", "text_id", "vote", "design_id", "source", "status"]]


def _task_answers(task: Task) -> Select:
    item, answer = items.c, answers.c
    return (
        select(_WORKER, item.text_id, item.design_id, answer.item_id, item.polarity.label("group"))
        .add_columns(answer.seconds, workers.c.source, answer.status, answer.ticks)
        .select_from(_ANSWERED)
        .where(designs.c.task == task, item.kind == ItemKind.TASK, answer.ticks != "")
        .order_by(answer.id)
    )


def _read(engine: Engine, query: Select) -> pd.DataFrame:
    types = {str: str, int: np.int64, float: float}
    with engine.connect() as connection:
        table = pd.DataFrame(connection.execute(query).all(), columns=list(query.selected_columns.keys()))
    return table.astype({column.name: types[column.type.python_type] for column in query.selected_columns})
