"""What an import did and what now counts, in words."""

from collections import Counter
from dataclasses import dataclass

import pandas as pd

from study.errors import plural
from study.records import ItemKind, Source, Status
from study.store.ledger import Ledger
from study.store.submissions import Imported

_WHY_NOT: dict[str, str] = {
    Status.SKIPPED: "skipped, which gives no judgment",
    Status.REPORTED: "reported as offensive, which gives no judgment",
    Status.REJECTED: "rejected, and left out of the figures",
    Status.RETURNED: "returned by the worker, and left out of the figures",
    Status.ABSENT: "by someone who is in no export, and left out of the figures",
}


@dataclass(frozen=True)
class Received:
    platform: str
    stored: Imported
    covers: pd.DataFrame  # the answers that the file is about, by columns of the answer table
    remarks: list[str]


def describe(received: Received, ledger: Ledger) -> str:
    stored = received.stored
    counts = f"{stored.added:,} added, {stored.updated:,} updated, {stored.known:,} already known, 0 refused"
    rows = {
        "by a worker who had answered that item before: kept, not counted": stored.repeated,
        "not applied, since what was imported before stands. If this file is the right one, pass --corrected "
        "(for rows left empty, with --blank skipped)": stored.overruled,
        "left out, because the worker was erased on request": stored.erased,
    }
    lines = [f"{count:,} {remark}" for remark, count in rows.items() if count]
    lines += [*_what_counts(ledger.answers.merge(received.covers)), *received.remarks]
    return "\n  ".join([f"{counts} ({received.platform})", *lines])


def _what_counts(answers: pd.DataFrame) -> list[str]:
    """From the study as it now stands, and not from the file."""
    tasks = answers[answers["kind"] == ItemKind.TASK]
    sources = Counter(tasks["source"][tasks["excluded"] == 0].tolist())
    people = sources.pop(Source.HUMAN, 0)
    lines = [f"{people:,} counted in the figures"] if people or not sources else []
    lines += [
        f"{count:,} counted as {source} answers, apart from people's" for source, count in sources.items()
    ]
    for reason, count in Counter(tasks["reason"][tasks["excluded"] == 1].tolist()).items():
        lines.append(f"{count:,} {_WHY_NOT.get(reason, f'left out of the figures: {reason}')}")
    if checks := len(answers) - len(tasks):
        lines.append(f"{plural(checks, 'attention check')}, {answers['passed'].eq(False).sum():,} failed")
    return lines
