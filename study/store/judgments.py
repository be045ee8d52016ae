"""Stored answers as plain tables. `study.store.ledger` adds the owner's exclusions."""

from collections.abc import Collection, Sequence
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
import pyarrow as pa
from sqlalchemy import Engine, Select, case, select

from study.records import ItemKind
from study.store.counting import REVIEWED_ANSWERS, STANDS, STATUS, WORKER
from study.store.database import in_parts
from study.store.schema import answers, designs, item_words, items, workers
from study.tasks import TASKS
from study.tasks.task import ignores_instruction, passes

JUDGMENT_COLUMNS = ["worker", "text_id", "condition", "rank", "word", "related"]
ALL_JUDGMENT_COLUMNS = [
    *JUDGMENT_COLUMNS,
    *("design_id", "item_id", "group", "seconds", "source", "status", "picked", "copied"),
]
VOTE_COLUMNS = ["worker", "text_id", "vote", "design_id", "source", "status"]

_ANSWER_COLUMNS = [
    *("worker", "source", "design_id", "item_id", "kind", "text_id", "condition", "status", "seconds"),
    *("ticks", "created_at", "expected", "sitting_id", "task", "group", "reason"),
]
_MAY_BE_NULL = {"sitting_id", "copied"}  # of the whole numbers
_ARROW_TYPES = {int: pa.int64(), float: pa.float64(), str: pa.large_string()}


def _read_frame(engine: Engine, query: Select) -> pd.DataFrame:
    """The rows of a query of text and number columns."""
    with engine.connect() as connection, connection.execute(query) as result:
        # Plain tuples: for such columns, SQLAlchemy's rows would add only time.
        rows = result.cursor.fetchall()
    columns = query.selected_columns
    cells = zip(*rows, strict=True) if rows else [()] * len(columns)
    types = [_ARROW_TYPES[column.type.python_type] for column in columns]
    # Arrow reads a tuple several times faster than pandas does.
    table = pa.table(list(map(pa.array, cells, types)), names=columns.keys()).to_pandas()
    return table.assign(**{name: table[name].astype("Int64") for name in _MAY_BE_NULL.intersection(table)})


class _ItemRows:
    """The rows that a query with a column `item_id` has for each item. They never change, so are kept."""

    def __init__(self, query: Select) -> None:
        self._query = query
        self._kept: WeakKeyDictionary[Engine, tuple[frozenset[str], pd.DataFrame]] = WeakKeyDictionary()

    def including(self, engine: Engine, item_ids: Collection[str]) -> pd.DataFrame:
        """Those of these items, and of any that were asked for before."""
        known, table = self._kept.get(engine) or (frozenset(), None)
        if (new := sorted(set(item_ids) - known)) or table is None:
            of_items = self._query.selected_columns.item_id.in_
            parts = [_read_frame(engine, self._query.where(of_items(part))) for part in in_parts(new) or [[]]]
            table = pd.concat([table, *parts], ignore_index=True)
            self._kept[engine] = known.union(new), table
        return table


_ANSWERS = (
    select(*answers.c["worker_id", "item_id", "seconds", "ticks", "created_at", "sitting_id"])
    .add_columns(STATUS.label("status"), case((STANDS, ""), else_=STATUS).label("reason"))
    .select_from(REVIEWED_ANSWERS)
    .order_by(answers.c.id)
)
_WORKERS = select(workers.c.id.label("worker_id"), WORKER.label("worker"), workers.c.source)
_ITEMS = _ItemRows(
    select(items.c.id.label("item_id"), *items.c["design_id", "kind", "text_id", "condition", "expected"])
    .add_columns(designs.c.task, items.c.polarity.label("group"))
    .join(designs)
)
_LISTED_WORDS = _ItemRows(select(item_words).order_by(*item_words.primary_key))


def answer_table(engine: Engine) -> pd.DataFrame:
    """One row per answer of any kind, oldest first.

    `reason` is the status if that keeps it from counting. `passed` is None except on a check that was
    answered: the consent allows a skip.
    """
    table = _read_frame(engine, _ANSWERS).merge(_read_frame(engine, _WORKERS), on="worker_id")
    table = table.merge(_ITEMS.including(engine, table["item_id"].unique().tolist()), on="item_id")
    table = table[_ANSWER_COLUMNS]
    expected = table.pop("expected")
    checks = np.flatnonzero(table["kind"] == ItemKind.CHECK)
    given = list(zip(expected.iloc[checks].tolist(), table["ticks"].iloc[checks].tolist(), strict=True))
    passed, ignored = np.full(len(table), None), np.full(len(table), False)
    passed[checks] = [passes(*pair) for pair in given]
    ignored[checks] = [ignores_instruction(*pair) for pair in given]
    return table.assign(passed=pd.Series(passed, dtype=object), ignored_instruction=ignored)


def judgment_table(engine: Engine) -> pd.DataFrame:
    """One row per word judged and list that holds it. Checks, practice and skips give no rows."""
    return task_rows(engine, answer_table(engine), ALL_JUDGMENT_COLUMNS)


def item_screens(engine: Engine, item_ids: Sequence[str]) -> dict[str, tuple[str, list[str]]]:
    """The text and the words of these items, as judges saw them."""
    with engine.connect() as connection:
        query = select(items.c.id, items.c.text, items.c.words)
        found = (connection.execute(query.where(items.c.id.in_(part))) for part in in_parts(item_ids))
        return {item_id: (text, words) for rows in found for item_id, text, words in rows}


def _picked(engine: Engine, judged: pd.DataFrame) -> pd.Series:
    """The word that was chosen, where a screen takes one choice, and otherwise empty."""
    single = judged[judged["task"].isin([name for name, task in TASKS.items() if task.one_choice])]
    shown = item_screens(engine, single["item_id"].unique().tolist())
    picks = [shown[item][1][ticks.index("1")] for item, ticks in single[["item_id", "ticks"]].to_numpy()]
    return pd.Series(picks, single.index, dtype=str).reindex(judged.index, fill_value="")


def task_rows(
    engine: Engine, given: pd.DataFrame, columns: Sequence[str], *, votes: bool = False
) -> pd.DataFrame:
    """The judgments or the votes in these rows of an answer table, any of whose columns can be asked for."""
    tasks = [task for task in TASKS.values() if task.judges_methods != votes]
    # A screen's own condition is empty where it pools several; its listed words know theirs.
    passed_on = given.columns.intersection(["item_id", "ticks", *columns]).difference(["condition"])
    judged = given.loc[(given["kind"] == ItemKind.TASK) & (given["ticks"] != ""), passed_on.union(["task"])]
    if "picked" in columns:
        judged, passed_on = judged.assign(picked=_picked(engine, judged)), passed_on.union(["picked"])
    listed = _LISTED_WORDS.including(engine, judged["item_id"].unique().tolist())
    listed = listed[listed.columns.intersection(["item_id", "position", *columns])]
    asked = set(judged["task"].unique())
    tables = [
        task.rows(judged.loc[judged["task"] == task.name, passed_on], listed)[list(columns)]
        for task in [task for task in tasks if task.name in asked] or tasks[:1]
    ]
    return pd.concat(tables, ignore_index=True)
