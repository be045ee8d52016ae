"""Reading a table of sentiment votes that were collected elsewhere."""

from collections.abc import Mapping
from os import PathLike

import pandas as pd

from exports.receiving.cells import STATUS_NAMES, Unreadable, status_of
from study.errors import UserError, listed, plural
from study.io.spreadsheet import unescape_formula
from study.records import COUNTING, Status
from study.store.imports import Review
from study.tables import chosen_column, find_column, read_table, reading_of
from study.text.folding import match_key

COLUMN_NAMES = {
    "worker": (
        *("worker", "worker_id", "annotator", "annotator_id"),
        *("coder", "rater", "judge", "作業者", "ワーカー"),
    ),
    "text_id": ("text_id", "task", "task_id", "item", "item_id", "tweet_id", "unit", "question", "id"),
    "vote": ("vote", "label", "answer", "sentiment", "value", "ラベル", "回答"),
    "status": (*STATUS_NAMES, "ASSIGNMENT:status"),
}
_OPTIONS = {"text_id": "item", "vote": "answer"}  # where a role's option has another name
_COUNTING = (*COUNTING, Review.PENDING, Review.APPROVED)


def read_votes(
    path: str | PathLike[str], encoding: str | None = None, columns: Mapping[str, str | None] | None = None
) -> pd.DataFrame:
    """A file of one vote per row, as `worker, text_id, vote`. `attrs["reading"]` says how it was read.

    `columns` gives the name or number of the column for any key of COLUMN_NAMES. Empty, rejected and excluded
    votes are left out, and a vote given twice counts once. `Positive` and ` positive` are one class.
    """
    chosen = {role: name for role, name in (columns or {}).items() if name}
    known = [*(name for names in COLUMN_NAMES.values() for name in names), *chosen.values()]
    given = read_table(path, encoding=encoding, wanted=[name for name in known if not name.isdigit()])
    found = {role: _column(given, role, chosen.get(role), path) for role in COLUMN_NAMES}
    used = {role: column for role, column in found.items() if column}
    if len(set(used.values())) < len(used):
        raise UserError(f"{path}: one column is given two roles ({_roles(used)}).")
    reading = f"Read {path} as {reading_of(given)}. Columns: {_roles(used)}."

    given = given[given[used["vote"]].str.strip() != ""]
    if (left_out := _left_out(given, found["status"], path)).any():
        reading += f" Left out as rejected or excluded: {plural(int(left_out.sum()), 'vote')}."
    votes = pd.DataFrame(
        {
            role: given[used[role]][~left_out].str.strip().map(unescape_formula)
            for role in ("worker", "text_id", "vote")
        },
        dtype=str,
    )
    for role in ("worker", "text_id"):
        if (empty := votes[role] == "").any():
            raise UserError(f"{path}, row {empty.idxmax()}: {used[role]} is empty; it must be filled in.")
    classes = {vote: match_key(vote).removesuffix(".0") for vote in votes["vote"].unique()}
    votes = votes.assign(vote=votes["vote"].map(classes)).drop_duplicates()
    if (changed := votes[votes.duplicated(["worker", "text_id"], keep=False)]).size:
        worker, text_id, _ = changed.iloc[0]
        rows = changed.index[(changed["worker"] == worker) & (changed["text_id"] == text_id)]
        raise UserError(
            f"{path}, rows {listed(rows)}: worker {worker[:40]} gave text {text_id[:40]} different votes. "
            "Keep one, and check that no spreadsheet has rounded the ids."
        )
    votes = votes.astype(str).reset_index(drop=True)
    votes.attrs["reading"] = reading
    return votes


def _column(table: pd.DataFrame, role: str, chosen: str | None, path: object) -> str | None:
    if column := chosen_column(table, chosen) if chosen else find_column(table, COLUMN_NAMES[role]):
        return column
    if role == "status" and not chosen:
        return None
    raise UserError(
        f"{path} has no column {listed([chosen or role])} (found: {listed(table.columns, 40)}). "
        f"Pass --{_OPTIONS.get(role, role)}-column with the column's name or number."
    )


def _roles(used: Mapping[str, str]) -> str:
    return ", ".join(
        role if role == column else f"{role} in {listed([column])}" for role, column in used.items()
    )


def _left_out(table: pd.DataFrame, status: str | None, path: object) -> pd.Series:
    """The rows that the platform's review turned down, or that the dashboard's votes.csv marks."""
    excluded = find_column(table, ["excluded"])
    rows = table[excluded].str.strip() == "1" if excluded else pd.Series(False, table.index)
    if status is None:
        return rows
    for cell in table[status].unique():
        try:
            review = match_key(cell) if match_key(cell) in list(Status) else status_of(cell)
        except Unreadable as error:
            raise UserError(
                f"{path}, column {listed([status])}: {error}. If it is not the review, rename the column."
            ) from error
        if review not in _COUNTING:
            rows |= table[status] == cell
    return rows
