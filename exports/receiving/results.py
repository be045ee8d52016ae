"""A results file, cut into the columns that every platform has under some name, and what its import did."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from pathlib import Path
from typing import NamedTuple, TypeVar

import pandas as pd

from exports.options import Blank, ImportOptions
from exports.receiving.cells import (
    Unreadable,
    check_not_rounded,
    is_ticked,
    mark_of,
    moment_of,
    plain_id,
    seconds_of,
    tick_among_several,
)
from exports.receiving.ticks import NONE, Answer, Spellings
from study.errors import UserError, listed
from study.folder import Study
from study.records import ItemKind, grouped
from study.store.designs import all_designs, load_items
from study.store.imports import Imported, ImportedFile
from study.tables import chosen_column, column_key, find_column, reading_of
from study.text.folding import match_key

ITEM, TICKS = "item_id", "ticks"
"""The names that our own templates give to the id and to the answer."""

ITEM_NAMES = (ITEM, "item", "設問ID(半角英数字20文字以内)", "設問ID")
WORKER_NAMES = (
    *("worker", "worker_id", "user_id", "username"),
    *("ワーカーID", "ユーザーID", "ユーザー名", "作業者ID", "作業者", "回答者ID", "回答者"),
)
ANSWER_NAMES = (TICKS, "answer", "answers", "回答", "回答内容", "回答結果")

# The form template opens its question with the id, for platforms that return only the question.
_ID_IN_QUESTION = re.compile(r"id: ?([a-z][a-z0-9]{11})\b", re.ASCII)
_MOST_PROBLEMS = 8
_Value = TypeVar("_Value")


class SentItem(NamedTuple):
    id: str
    words: tuple[str, ...]
    one_choice: bool
    is_check: bool


@dataclass
class Results:
    """Lists with an entry per row. The optional ones are None if the file does not say."""

    items: list[SentItem]
    workers: list[str]
    answers: Sequence[Answer]
    seconds: list[float | None]
    receipts: list[str] | None = None  # the platform's id for each answer
    statuses: list[str] | None = None  # the platform's own reviews
    changed_at: list[float | None] | None = None
    blank: Blank | None = None
    numbered: bool = True
    spellings: Spellings = lambda _: ()
    ids_per_server: bool = False  # every server numbers its users and assignments from 1


class ResultsFile:
    """A table with the user's column mapping laid over it. It notes which columns are read."""

    def __init__(self, study: Study, table: pd.DataFrame, path: Path, options: ImportOptions) -> None:
        self.study, self.table, self.path, self.options = study, table, path, options
        self.is_recognised = False  # whether its header, and not the user, names its platform
        self.remarks: list[str] = []
        self._keys = set(map(column_key, table.columns))
        self._roles: dict[str, str] = {}  # of the columns that were read; empty for a minor one

    @cached_property
    def digest(self) -> str:
        if self.path.is_file():
            return file_digest(self.path)
        return hashlib.sha256(self.table.to_csv().encode()).hexdigest()  # a pipe cannot be read twice

    def as_import(self, platform: str, sources: Iterable[str]) -> ImportedFile:
        """Its entry in the list of imports."""
        name = self.path.name.encode(errors="replace").decode()
        made_at = self.path.stat().st_mtime
        return ImportedFile(
            name, self.digest, platform, listed(sorted(set(sources))), len(self.table), made_at
        )

    def has(self, *names: str) -> bool:
        return all(column_key(name) in self._keys for name in names)

    def use(self, column: str, role: str = "") -> list[str]:
        self._roles[column] = role or self._roles.get(column, "")
        return self.table[column].tolist()

    def unused_columns(self) -> list[str]:
        return [column for column in self.table if column not in self._roles]

    def describe_reading(self) -> str:
        by_role = grouped((role, column) for column, role in self._roles.items())
        read = [f"{role} from {listed(columns, 2)}" for role, columns in by_role.items() if role]
        unused = self.unused_columns()
        return f"Read as {reading_of(self.table)}: {'; '.join(read)}." + (
            f" Not read: {listed(unused, 40)}." if unused else ""
        )

    def cells(self, *names: str, role: str = "") -> list[str]:
        """The first of these columns that exists, or else empty cells."""
        column = find_column(self.table, names)
        return [""] * len(self.table) if column is None else self.use(column, role)

    def column(self, role: str, names: Iterable[str]) -> str:
        """The column that --ROLE-column names, by its header or its number, or else one with a usual name."""
        chosen = getattr(self.options, f"{role}_column")
        if column := chosen_column(self.table, str(chosen)) if chosen else find_column(self.table, names):
            return column
        problem = f"no column {listed([chosen])}" if chosen else f"no {role} column"
        also = " If it names no workers, pass --worker NAME or --anonymous." if role == "worker" else ""
        raise UserError(
            f"{self.path} has {problem} (found: {listed(self.table.columns, 40)}). "
            f"Pass --{role}-column with the column's name or number.{also}"
        )

    def required(self, role: str, *names: str) -> list[str]:
        return self.use(self.column(role, names), role)

    def items(self, *names: str) -> list[SentItem]:
        """Each row's item, from any round."""
        known = _sent_items(self.study)
        if any(match_key(column) in known for column in self.table):
            raise UserError(f"{self.path} starts with an answer, not with column names. Add a header row.")
        return self.read(self.required("item", *names), lambda cell: _item_named(cell, known))

    def workers(self, *names: str) -> list[str]:
        may_lack = (self.options.worker or self.options.anonymous) and not self.options.worker_column
        return self.cells(*names, role="worker") if may_lack else self.required("worker", *names)

    def seconds(self, *names: str) -> list[float | None]:
        if self.options.seconds_column:
            return self.read(self.required("seconds"), seconds_of)
        return self.read(self.cells(*names, role="seconds"), seconds_of)

    def moments(self, *names: str) -> list[float | None]:
        """Each row's latest date among these columns."""
        columns = [self.read(self.cells(name), moment_of) for name in names]
        return [max(filter(None, row), default=None) for row in zip(*columns, strict=True)]

    def serials(self, number: str, date: str) -> list[str] | None:
        """Receipts of a server that counts from 1. The date tells one server's count from another's."""
        if not self.has(number):
            return None
        pairs = zip(map(plain_id, self.cells(number)), self.read(self.cells(date), moment_of), strict=True)
        return [f"{serial}@{int(moment)}" if moment else serial for serial, moment in pairs]

    def answers(self, *names: str) -> Sequence[Answer]:
        """One column or, as in NAME.3 and NAME.3.on, a column of flags per choice."""
        for name in [self.options.answer_column] if self.options.answer_column else names:
            pattern = re.compile(re.escape(name) + r"[._ ](.+?)(?:\.on)?", re.IGNORECASE)
            flags = {column: found[1] for column in self.table if (found := pattern.fullmatch(column))}
            if self.has(name):
                break
            if len(flags) > 1 or any(map(str.isdigit, flags.values())):
                return self.flagged(flags)
        if self.options.tick:
            raise UserError(f"{self.path} has its answers in one column, and no marks. Leave out --tick.")
        return self.required("answer", *names)

    def flagged(
        self, choices: Mapping[str, str], workers: Sequence[str] = (), items: Sequence[SentItem] = ()
    ) -> list[Answer]:
        """The choices whose columns are ticked. Given `workers`, each may have a mark of their own."""
        rows = list(zip(*(self.use(column, "answer") for column in choices), strict=True))
        workers = workers or [""] * len(rows)
        marks = self._tick_marks(rows, list(choices.values()), workers, items)

        def ticked(row: tuple[tuple[str, ...], frozenset[str] | None]) -> Answer:
            cells, ticks = row
            chosen = []
            for (column, name), cell in zip(choices.items(), cells, strict=True):
                try:
                    chosen += [name] * is_ticked(cell, ticks)
                except Unreadable as error:
                    raise Unreadable(f"{column}: {error}") from error
            return tuple(chosen)

        return self.read(zip(rows, map(marks.__getitem__, workers), strict=True), ticked)

    def _tick_marks(
        self, rows: list[tuple[str, ...]], names: list[str], workers: Sequence[str], items: Sequence[SentItem]
    ) -> dict[str, frozenset[str] | None]:
        """What is a tick for each worker; None where any usual mark is."""
        if self.options.tick:
            if not all(chosen := frozenset(map(mark_of, self.options.tick))):
                raise UserError(
                    "--tick takes the mark of a tick, such as x. Nothing, 0 and no never are one."
                )
            return dict.fromkeys(workers, chosen)
        is_word = [name != NONE for name in names]
        widths = [len(item.words) for item in items] or [sum(is_word)] * len(rows)
        distinct = set(zip(workers, rows, widths, strict=True))
        by_worker = grouped((who, (tuple(compress(cells, is_word)), width)) for who, cells, width in distinct)
        found = self.read(workers, lambda worker: tick_among_several(by_worker[worker]))
        marks = dict(zip(workers, found, strict=True))
        if ticks := {mark for own in marks.values() for mark in own or ()}:
            self.remarks.append(f"Beside {listed(sorted(ticks))}, a cross is read as no.")
        return marks

    def require_flags(self, name: str, items: Sequence[SentItem]) -> None:
        """A lost column of flags would read as a word that nobody ticked."""
        words = max((len(item.words) for item in items), default=0)
        columns = [f"{name}_{number}" for number in range(1, words + 1)]
        if any(map(self.has, columns)) and (lost := [column for column in columns if not self.has(column)]):
            raise UserError(f"{self.path} has lost its column {listed(lost)}. Import the complete file.")

    def read(self, cells: Iterable, reader: Callable[..., _Value], where: str = "") -> list[_Value]:
        """Read each distinct cell once. Any that is unreadable refuses the file."""
        cells = list(cells)
        values, problems = {}, {}
        for cell in dict.fromkeys(cells):
            try:
                values[cell] = reader(cell)
            except Unreadable as error:
                problems[cell] = f"{where}{error}"
        if problems:
            self.refuse_any({place: problems[cell] for place, cell in enumerate(cells) if cell in problems})
        return list(map(values.__getitem__, cells))

    def refuse_any(self, problems: Mapping[int, str], advice: str = "") -> None:
        """Refuse the file if it has faulty rows. `problems` holds a reason for each, by position."""
        if not problems:
            return
        first = {reason: place for place, reason in reversed(list(problems.items()))}
        counts, row_name = Counter(problems.values()), self.table.index.name or "row"
        lines = [
            f"  {row_name} {self.table.index[first[reason]]}"
            f"{f' and {rows - 1:,} more' if rows > 1 else ''}: {reason}."
            for reason, rows in list(counts.items())[:_MOST_PROBLEMS]
        ]
        heading = f"{self.path} is refused for {len(problems):,} of its {len(self.table):,} {row_name}s."
        raise UserError("\n".join([f"{heading} Nothing from it was stored.", *lines, advice]).rstrip())


def _sent_items(study: Study) -> dict[str, SentItem]:
    return {
        item.id: SentItem(item.id, item.words, design.task.one_choice, item.kind is ItemKind.CHECK)
        for design in all_designs(study.database)
        for item in load_items(study.database, design.id)
        if item.kind is not ItemKind.PRACTICE
    }


def _item_named(cell: str, known: Mapping[str, SentItem]) -> SentItem:
    if found := known.get(cell) or known.get(match_key(cell).removeprefix("'")):
        return found
    if (opening := _ID_IN_QUESTION.match(match_key(cell))) and opening[1] in known:
        return known[opening[1]]
    check_not_rounded(cell, "item's id")
    if not cell.strip():
        raise Unreadable("the item's id is missing")
    raise Unreadable(f"“{listed([cell])}” is no item here: the row is from another study or design")


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@dataclass(frozen=True)
class Received:
    platform: str
    stored: Imported
    covers: pd.DataFrame  # the answers that the file is about, by columns of the answer table
    remarks: list[str]
