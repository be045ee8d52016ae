"""Columns that a file of any platform may have gained: the owner's review, and who gave the answers."""

import re

from exports.receiving.cells import SKIPPED, STATUS_NAMES, Unreadable, is_status, status_of
from exports.receiving.marks import is_ticked, mark_of
from exports.receiving.results import ResultsFile
from study.errors import listed
from study.records import Source
from study.store.submissions import Review
from study.tables import column_key
from study.text.folding import match_key

_STATUS_KEYS = set(map(column_key, STATUS_NAMES))
_REJECT_COLUMN = re.compile("reject(ed)?|却下|非承認")
_APPROVE_COLUMN = re.compile("approved?|accept(ed)?")
_SHOWN_COLUMN = re.compile(r"(input.?)?(text|words?\d*)")
_PRECEDENCE = [Review.PENDING, Review.APPROVED, SKIPPED, Review.REJECTED]
_SOURCES = {
    **dict.fromkeys(["human", "person", "people", "crowd"], Source.HUMAN),
    **dict.fromkeys(["model", "llm", "ai", "machine"], Source.MODEL),
    "simulated": Source.SIMULATED,
}


def added_reviews(file: ResultsFile) -> list[str]:
    """Each row's Review, or SKIPPED. Call it last, since it looks at the columns that nothing else read."""
    if file.options.status_column:
        return file.read(file.required("status"), status_of)
    columns = []
    for column in file.unused_columns():
        key = column_key(column)
        if key in _STATUS_KEYS or (not _SHOWN_COLUMN.fullmatch(key) and _holds_reviews(file, column)):
            reader = status_of
        elif _REJECT_COLUMN.fullmatch(key):
            reader = _rejection
        elif _APPROVE_COLUMN.fullmatch(key):
            reader = _approval
        else:
            continue
        columns.append(file.read(file.use(column, "status"), reader, f"{column}: "))
    if len(columns) < 2:
        return columns[0] if columns else [Review.PENDING] * len(file.table)
    return [max(row, key=_PRECEDENCE.index) for row in zip(*columns, strict=True)]


def worker_sources(file: ResultsFile, workers: list[str]) -> dict[str, Source]:
    """A column `source` is believed. One that means something else needs --source."""
    chosen = file.options.source
    column = next((column for column in file.unused_columns() if column_key(column) == "source"), None)
    if column is None or (chosen and _SOURCES.keys().isdisjoint(map(match_key, file.table[column].unique()))):
        return dict.fromkeys(workers, chosen or Source.HUMAN)
    stated = file.read(file.use(column, "source"), _source)
    sources: dict[str, Source] = {}
    problems = {}
    for place, (worker, source) in enumerate(zip(workers, stated, strict=True)):
        if source and chosen and source != chosen:
            problems[place] = f"its source is {source}, but --source says {chosen}"
        elif source and sources.setdefault(worker, source) != source:
            problems[place] = f"the source of {listed([worker])} is both {sources[worker]} and {source}"
    if problems:
        file.refuse(problems)
    return dict.fromkeys(workers, chosen or Source.HUMAN) | sources


def _holds_reviews(file: ResultsFile, column: str) -> bool:
    """Whether half of its cells are reviews. One mistyped cell must not make the rejections count."""
    # The first cells spare most columns the pass over all.
    if not any(map(is_status, file.table[column].head(20))):
        return False
    counts = {cell: count for cell, count in file.table[column].value_counts().items() if cell.strip()}
    known = {cell: count for cell, count in counts.items() if is_status(cell)}
    decides = not {Review.APPROVED, Review.REJECTED}.isdisjoint(map(status_of, known))
    return decides and 2 * sum(known.values()) >= sum(counts.values())


def _rejection(cell: str) -> str:
    """A tick, or the reason for rejecting."""
    return Review.REJECTED if mark_of(cell) else Review.PENDING


def _approval(cell: str) -> str:
    if cell.strip() and not is_ticked(cell):
        raise Unreadable(f"“{listed([cell])}” may mean rejected or not reviewed. Write rejected, or nothing")
    return Review.APPROVED if cell.strip() else Review.PENDING


def _source(cell: str) -> Source | None:
    if cell.strip() and match_key(cell) not in _SOURCES:
        raise Unreadable(f"the source “{listed([cell])}” is none of {listed(Source)}. Pass --source")
    return _SOURCES.get(match_key(cell))
