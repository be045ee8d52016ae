"""Turning a platform's columns into stored answers: all of a file or nothing, and any number of times."""

import re
from collections.abc import Mapping, Sequence
from itertools import count

import pandas as pd

from exports.receiving.cells import (
    SKIPPED,
    STATUS_NAMES,
    Unreadable,
    is_status,
    is_ticked,
    mark_of,
    status_of,
)
from exports.receiving.identity import History, check_identities, is_anonymous, worker_names
from exports.receiving.results import Received, Results, ResultsFile
from exports.receiving.ticks import TickReader, Unclear, is_blank
from study.errors import listed
from study.records import Source, grouped
from study.store.imports import (
    Review,
    Submission,
    Version,
    add_submissions,
    logged_submissions,
    standing_versions,
)
from study.tables import column_key
from study.tasks import TASKS
from study.text.folding import match_key
from study.wording import wording_for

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


def store_answers(file: ResultsFile, platform: str, results: Results) -> Received:
    history = logged_submissions(file.study.database, platform)
    versions = _read_versions(file, results)
    item_ids = [item.id for item in results.items]
    answers = [(item_id, version.ticks) for item_id, version in zip(item_ids, versions, strict=True)]
    workers = worker_names(file, results.workers, answers, history)
    sources = _worker_sources(file, workers)
    given = list(map(Submission, workers, item_ids, versions))

    check_identities(file, platform, results, given, history)
    given = _relate_to_earlier(file, results, given, history)
    stored = add_submissions(file.study.database, file.as_import(platform, sources.values()), given, sources)

    if anonymous := sum(map(is_anonymous, sources)):
        file.remarks.append(
            f"{anonymous:,} anonymous workers; if some are one person, the intervals are too narrow."
        )
    covers = pd.DataFrame(
        {"worker": [f"{platform}:{name}" for name in workers], "item_id": item_ids}, dtype=str
    )
    return Received(platform, stored, covers.drop_duplicates(), [*file.remarks, file.describe_reading()])


def _read_versions(file: ResultsFile, results: Results) -> list[Version]:
    rows = len(results.items)
    own, added = file.read(results.statuses or [""] * rows, status_of), _added_reviews(file)
    statuses = [
        theirs if mine == Review.PENDING or theirs == SKIPPED else mine
        for theirs, mine in zip(own, added, strict=True)
    ]
    return list(
        map(
            Version,
            results.receipts or ["1"] * rows,
            _read_ticks(file, results, statuses),
            [Review.PENDING if status == SKIPPED else status for status in statuses],
            results.changed_at or [None] * rows,
            results.seconds,
            [status == SKIPPED for status in added],
            [file.options.corrected or status != Review.PENDING for status in added],
        )
    )


def _read_ticks(file: ResultsFile, results: Results, statuses: list[str]) -> list[str]:
    blank = file.options.blank or results.blank
    none_labels = [wording_for(file.study, task).none for task in TASKS.values()]
    reader = TickReader(
        blank, none_labels=none_labels, numbered=results.numbered, spellings=results.spellings
    )
    ticks, problems, advice = [], {}, ""
    rows = zip(results.answers, results.items, statuses, strict=True)
    for place, (answer, item, status) in enumerate(rows):
        try:
            is_skip = status == SKIPPED
            ticks.append("" if is_skip else reader.ticks(answer, item.words, one_choice=item.one_choice))
        except Unclear as error:
            ticks.append("")
            # Nobody should have to tidy up work that they have rejected.
            if not (file.options.skip_unclear or status == Review.REJECTED):
                problems[place] = str(error)
                advice = "With --skip-unclear, answers that contradict themselves are stored as skipped."
        except Unreadable as error:
            problems[place] = str(error)
    file.refuse_any(problems, advice)
    return ticks


def _added_reviews(file: ResultsFile) -> list[str]:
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


def _worker_sources(file: ResultsFile, workers: list[str]) -> dict[str, Source]:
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
    file.refuse_any(problems)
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


def _relate_to_earlier(
    file: ResultsFile, results: Results, given: Sequence[Submission], history: History
) -> list[Submission]:
    """The submissions, each with a receipt, and marked where its ticks replace earlier ones."""
    earlier = grouped((one[:2], one.version) for rows in history.values() for one in rows)
    places_of = grouped((one[:2], place) for place, one in enumerate(given))

    tasks = [one[:2] for one, item in zip(given, results.items, strict=True) if not item.is_check]
    on_new_batch = {worker for worker, _ in tasks} - {key[0] for key in tasks if key in earlier}

    related, problems = list(given), {}
    for key, places in places_of.items():
        if len(places) == 1 and all(old[:2] == given[places[0]].version[:2] for old in earlier.get(key, ())):
            continue  # new, or the same receipt and ticks as before
        standing = standing_versions(earlier.get(key, ()))
        versions = [given[place].version for place in places]
        if not results.receipts:
            # Several batches share a check, so whoever goes on to another batch may answer it again.
            may_repeat = key[0] in on_new_batch and not file.options.corrected
            versions = _with_receipts(versions, standing, may_repeat)
        for place, version in zip(places, versions, strict=True):
            before = standing.get(version.receipt)
            if before and before.ticks != version.ticks:
                if _replaces(file, before, is_blank(results.answers[place]), version):
                    version = version._replace(sets_ticks=True)
                elif not results.receipts and before.ticks and version.ticks:
                    problems[place] = f"{listed([key[0]])} has answered this item differently before"
            related[place] = Submission(*key, version)
    file.refuse_any(
        problems,
        "For a correction, pass --corrected. For another person, pass --worker with another name.",
    )
    return related


def _replaces(file: ResultsFile, before: Version, is_empty: bool, new: Version) -> bool:
    if is_empty and file.options.blank and "1" not in before.ticks:
        return True  # the owner has changed their mind about what an empty answer means
    # A corrected sheet may be filled in only where it changes something.
    return file.options.corrected and bool(new.ticks or not is_empty or file.options.blank)


def _with_receipts(
    versions: Sequence[Version], standing: Mapping[str, Version], may_repeat: bool
) -> list[Version]:
    """Where a platform gives no receipts, a worker's answers to one item are numbered from 1."""
    unclaimed = dict(standing)
    receipts: list[str | None] = []
    for version in versions:
        same = next((receipt for receipt, old in unclaimed.items() if old.ticks == version.ticks), None)
        unclaimed.pop(same or "", None)
        receipts.append(same)
    edited = (receipt for receipt, old in unclaimed.items() if not (may_repeat and old.ticks))
    further = (receipt for receipt in map(str, count(1)) if receipt not in standing)
    return [
        version._replace(receipt=receipt or next(edited, None) or next(further))
        for version, receipt in zip(versions, receipts, strict=True)
    ]
