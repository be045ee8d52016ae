"""The judgment table: checking it, and choosing the rows that count."""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from os import PathLike
from typing import TypeAlias

import numpy as np
import pandas as pd

from analysis.statistics.rounds import require_round, round_groups, series_column
from study.errors import UserError, listed
from study.io.spreadsheet import is_rounded, unescape_formula
from study.records import COUNTING, Source, Status
from study.tables import find_column, read_table
from study.tasks import TASKS
from study.tasks.relatedness import RELATEDNESS
from study.text.folding import match_key

REQUIRED = ("worker", "text_id", "condition", "rank", "word", "related")
OPTIONAL = (
    *("design_id", "item_id", "group", "seconds", "source", "status", "excluded", "reason"),
    *("series", "task", "picked", "copied", "pilot", "tested_against"),
)
ALL = "all"
MAX_CONDITIONS, MAX_GROUPS, MAX_RANK = 60, 20, 1000

Judgments: TypeAlias = pd.DataFrame | str | PathLike[str]
"""A judgment table, or the path of a file that holds one."""

_TASKS = {name for name, task in TASKS.items() if task.judges_methods}
_YES = {"1", "1.0", "1.00", "1,0", "1,00", "true", "yes", "y", "はい"}
_NO = {"0", "0.0", "0.00", "0,0", "0,00", "false", "no", "n", "いいえ"}


def validate_table(
    judgments: Judgments, encoding: str | None = None, task: str = RELATEDNESS.name
) -> pd.DataFrame:
    """The table with every column of REQUIRED and OPTIONAL, names as sorted categories.

    A row is `excluded` if it is marked so, or if its status says that it does not count. `task` is that
    of the rows that name none.
    """
    if isinstance(judgments, pd.DataFrame):
        given, origin = judgments, "The judgment table"
    else:
        given, origin = read_table(judgments, encoding=encoding, wanted=REQUIRED + OPTIONAL), str(judgments)
    given = given.rename(columns=str)
    found = {name: find_column(given, [name]) for name in REQUIRED + OPTIONAL}
    if missing := [name for name in REQUIRED if found[name] is None]:
        raise UserError(
            f"{origin} has no column {listed(missing)} (found: {listed(given.columns)}). "
            f"A judgment table has the columns {', '.join(REQUIRED)}."
        )
    # Crowd tools call a screen a task, and such a column is not ours.
    if found["task"] and not _TASKS & {match_key(str(cell)) for cell in given[found["task"]].unique()}:
        found["task"] = None
    blank = pd.Series(pd.Categorical.from_codes(np.zeros(len(given), np.int8), [""]), index=given.index)
    table = _typed({name: given[column] if column else blank for name, column in found.items()}, origin, task)
    table.index = given.index
    _check_names(table, origin)
    _check_repeats(table, origin)
    table["series"] = series_column(table, origin)
    return table.reset_index(drop=True)


def sources(table: pd.DataFrame) -> list[Source]:
    """The sources in a validated table, people first."""
    present = set(table["source"].unique())
    return [source for source in Source if source in present]


def counted_groups(
    judgments: Judgments, source: str | None = None, round_: int | str | None = None
) -> Iterator[pd.DataFrame]:
    """One source's rows that count, in each group of rounds that share figures, the leading group first.

    By default the source is the first of `sources`. With `round_`, there is only the group that it leads.
    """
    table = validate_table(judgments)
    source = source or leading_source(table, round_)
    if source not in list(Source):
        raise UserError(f"source is one of {listed(Source)}, and not {source!r}.")
    rows = table[(table["source"] == source) & (table["excluded"] == 0)]
    groups = round_groups(table, source, round_)
    if round_ is not None:
        groups = [group for group in groups if str(round_) in group]
    for group in groups or [()]:
        yield rows[rows["design_id"].isin(group)]


def rated_groups(judgments: Judgments, source: str | None, round_: int | str | None) -> list[pd.DataFrame]:
    """Those of `counted_groups` in whose task the share of ticks is a result."""
    groups = counted_groups(judgments, source, round_)
    if not (rated := [rows for rows in groups if rows.empty or TASKS[rows["task"].iloc[0]].tops]):
        raise UserError(
            "These judgments are of a task that has no Top-k rate. `legivec report` analyses them."
        )
    return rated


def counted(judgments: Judgments, source: str | None = None, round_: int | str | None = None) -> pd.DataFrame:
    """The first of `counted_groups`: the rows behind a report's headline."""
    return next(counted_groups(judgments, source, round_))


def leading_source(table: pd.DataFrame, round_: int | str | None = None) -> Source:
    """People, if they judged anything (in that round, if one is given)."""
    rows = table if round_ is None else table[table["design_id"] == require_round(table, round_)]
    return next(iter(sources(rows)), Source.HUMAN)


def used_codes(column: pd.Series) -> np.ndarray:
    """Each row's category as a number from 0, among those that occur."""
    every = column.cat.codes.to_numpy(np.int64)
    return (np.bincount(every) > 0).cumsum()[every] - 1


def combined(table: pd.DataFrame, columns: list[str]) -> np.ndarray:
    """A number from 0 for each distinct combination of these columns, in their sorted order."""
    return table.groupby(columns, observed=True).ngroup().to_numpy()


def worker_numbers(table: pd.DataFrame) -> np.ndarray:
    """Each row's worker as a number from 0. The order comes from their answers, and hides their names.

    Recoded workers therefore keep their places, and a release gives the same bootstrap as its study.
    """
    worker, text, condition = (used_codes(table[name]) for name in ("worker", "text_id", "condition"))
    answers = (text * MAX_CONDITIONS + condition) * 2 + table["related"].to_numpy()
    # Short enough for their sum to be exact, whatever the order of the rows.
    hashes = pd.util.hash_array(answers) >> np.uint64(38)
    return np.bincount(worker, hashes).argsort(kind="stable").argsort()[worker]


def repeat_sightings(table: pd.DataFrame) -> int:
    """How often a worker met a text that they had already seen, on another screen."""
    screens = table.drop_duplicates(screen_columns(table))
    return int(screens.duplicated(["worker", "text_id"]).sum())


def screen_columns(table: pd.DataFrame) -> list[str]:
    """The columns that tell one worker's screen from another. Without item ids, a screen is a list."""
    return ["worker", "text_id", "design_id", "item_id" if (table["item_id"] != "").all() else "condition"]


def _typed(given: dict[str, pd.Series], origin: str, task: str) -> pd.DataFrame:
    rename = "(rename the column if it means something else)"
    flag, tasks = f"0, 1 or empty {rename}", listed(sorted(_TASKS))
    # For each column: how a cell is read, what it must be, and its type.
    rules: dict[str, tuple[Callable[[str], object], str, type]] = {
        "worker": (_filled, "a name or id", str),
        "text_id": (_filled, "an id", str),
        "condition": (_filled, "a name", str),
        **dict.fromkeys(("word", "item_id", "reason", "picked", "tested_against"), (str, "text", str)),
        # pandas writes round 3 as 3.0 once its column has held an empty cell.
        **dict.fromkeys(("design_id", "series"), (partial(re.sub, r"^(\d+)\.0$", r"\1"), "text", str)),
        "task": (lambda cell: _one_of(_TASKS, cell or task), f"one of {tasks} {rename}", str),
        "group": (lambda cell: "" if match_key(cell) == ALL else match_key(cell), "text", str),
        "source": (lambda cell: _one_of(Source, cell or "human"), f"one of {listed(Source)} {rename}", str),
        "status": (lambda cell: _one_of(Status, cell or "counted"), f"one of {listed(Status)} {rename}", str),
        "rank": (_rank, f"a whole number from 1 (the top word) to {MAX_RANK}", np.int16),
        "related": (_yes_or_no, "0 or 1 (delete the rows of words that were not judged)", np.int8),
        "excluded": (lambda cell: _yes_or_no(cell or "0"), "0, 1 or empty", np.int8),
        "pilot": (lambda cell: _yes_or_no(cell or "0"), flag, np.int8),
        "copied": (lambda cell: _yes_or_no(cell) if cell else math.nan, flag, float),
        "seconds": (_seconds, "a number of seconds, or empty", np.float64),
    }
    table = pd.DataFrame({name: _read_column(given[name], *rule, origin) for name, rule in rules.items()})
    # Clearing `excluded` takes a row back in, whatever reason still stands beside it.
    marked, uncounted = table["excluded"] == 1, ~table["status"].isin(COUNTING)
    reasons = sorted(
        {*table["reason"].cat.categories, *table["status"].cat.categories, "", "marked excluded"}
    )
    reason, status = (table[name].cat.set_categories(reasons) for name in ("reason", "status"))
    reason = reason.mask(reason == "", "marked excluded").where(marked, status.where(uncounted, ""))
    table = table.assign(excluded=(marked | uncounted).astype(np.int8), reason=reason)
    return table[[*REQUIRED, *OPTIONAL]].astype({"copied": "Int8"})


def _read_column(
    column: pd.Series, parse: Callable[[str], object], expected: str, kind: type, origin: str
) -> np.ndarray | pd.Categorical:
    """Each distinct cell is parsed once. `parse` refuses one by raising ValueError."""
    codes, cells = pd.factorize(column, use_na_sentinel=False)
    values = []
    for code, cell in enumerate(cells.tolist()):
        text = "" if pd.isna(cell) else unescape_formula(str(cell).strip())
        try:
            values.append(parse(text))
        except ValueError as error:
            row, found = column.index[np.argmax(codes == code)], repr(text[:40]) if text else "empty"
            raise UserError(
                f"{origin}, row {row}: {column.name} is {found}; it must be {expected}."
            ) from error
    # Categories are sorted, so that nothing computed from their codes depends on the order of the rows.
    return (pd.Categorical(pd.array(values, dtype=str)) if kind is str else np.array(values, kind))[codes]


def _filled(cell: str) -> str:
    if not cell:
        raise ValueError(cell)
    return cell


def _one_of(choices: Iterable[str], cell: str) -> str:
    if (key := match_key(cell)) not in set(choices):
        raise ValueError(cell)
    return key


def _yes_or_no(cell: str) -> bool:
    return _one_of(_YES | _NO, cell) in _YES


def _rank(cell: str) -> int:
    rank = int(re.sub(r"[.,]00?$", "", match_key(cell)))
    if not 1 <= rank <= MAX_RANK:
        raise ValueError(cell)
    return rank


def _seconds(cell: str) -> float:
    text = match_key(cell)
    if text in ("", "na", "n/a", "#n/a", "nan", "null", "none", "-"):
        return math.nan
    if not 0 <= (seconds := float(text.replace(",", "" if "." in text else "."))) < math.inf:
        raise ValueError(cell)
    return seconds


def _check_names(table: pd.DataFrame, origin: str) -> None:
    for column, most in (("condition", MAX_CONDITIONS), ("group", MAX_GROUPS)):
        if len(values := table[column].cat.categories) > most:
            raise UserError(
                f"{origin} has {len(values):,} different values of {column} ({listed(values, 5)}); "
                f"the limit is {most}. Check that the columns are named rightly."
            )
    conditions = table["condition"].cat.categories
    if (alike := conditions.map(match_key).duplicated(keep=False)).any():
        raise UserError(
            f"{origin} has conditions that differ only in case or width: {listed(conditions[alike])}. "
            "Spell one condition one way, or give different conditions different names."
        )


def _check_repeats(table: pd.DataFrame, origin: str) -> None:
    place = ["text_id", "condition", "rank", "design_id"]
    if rounded := list(filter(is_rounded, table["text_id"].cat.categories.tolist())):
        lists = table[table["text_id"].isin(rounded)].drop_duplicates([*place, "word"])
        if lists.duplicated(place).any():
            raise UserError(
                f"{origin}: a spreadsheet rounded long text ids ({listed(rounded, 2)}), so different texts "
                "now share one. Export the table again and open text_id as text."
            )
    key = ["worker", *place, "word", "item_id", "source"]
    if (repeated := table.duplicated(key).to_numpy()).any():
        second = table.iloc[repeated.argmax()]
        first = table.index[np.all([table[name] == second[name] for name in key], axis=0).argmax()]
        raise UserError(
            f"{origin}, rows {first} and {second.name}: worker {second['worker'][:40]} judged one word of "
            f"text {second['text_id'][:40]} under {second['condition'][:40]} twice (repeated rows: "
            f"{repeated.sum():,}). Remove the repeats or, if they are separate rounds, add a column "
            "design_id that tells them apart."
        )
