"""The cells around an answer: who gave it, when, and what the requester made of it."""

import re
from contextlib import suppress
from datetime import UTC, datetime

from study.errors import listed
from study.io.spreadsheet import is_rounded
from study.store.submissions import Review
from study.tables import column_key
from study.text.folding import fold_width, match_key

SKIPPED = "skipped"
STATUS_NAMES = (
    *("status", "review_status", "approval_status", "assignment_status", "submission_status"),
    *("ステータス", "承認状況", "状態"),
)
_MAX_NAME = 200

_STATUSES = {
    column_key(name): status
    for status, names in {
        Review.PENDING: ",submitted,pending,awaiting review,承認待ち,未承認,検収待ち,作業完了",
        Review.APPROVED: "approved,approve,accepted,accept,承認,承認済,承認済み,採用",
        Review.REJECTED: "rejected,reject,declined,拒否,拒否済み,非承認,否認,却下,不採用",
        SKIPPED: "skipped,expired,cancelled,active,スキップ",
    }.items()
    for name in names.split(",")
}
_SPELT_DATE = re.compile(r"\w{3} (\w{3}) (\d\d) (\d\d:\d\d:\d\d) (\w+) (\d{4})")
_MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]
_OFFSETS = {"PST": "-08:00", "PDT": "-07:00"}


class Unreadable(ValueError):
    """A cell cannot mean anything where it stands."""


def is_status(cell: str) -> bool:
    return column_key(cell) in _STATUSES


def status_of(cell: str) -> str:
    """A Review, or SKIPPED."""
    if (status := _STATUSES.get(column_key(cell))) is None:
        raise Unreadable(
            f"the status “{listed([cell])}” is none of submitted, approved, rejected and skipped"
        )
    return status


def check_not_rounded(cell: str, role: str) -> None:
    if is_rounded(cell):
        raise Unreadable(f"a spreadsheet rounded the {role} to {cell}. Import the file as it was downloaded")


def plain_id(cell: str) -> str:
    """An id without the ".0" that it gains in a column of floats."""
    cell = cell.strip()
    return cell[:-2] if cell.endswith(".0") and cell[:-2].isdigit() else cell


def worker_name(cell: str) -> str:
    check_not_rounded(cell, "worker's id")
    name = " ".join(fold_width(plain_id(cell)).split())
    if not name:
        raise Unreadable("the worker's name is missing")
    if len(name) > _MAX_NAME or not name.isprintable():
        raise Unreadable(f"a worker's name takes at most {_MAX_NAME} printable characters")
    return name


def seconds_of(cell: str) -> float | None:
    """Times only inform, so one that cannot be read is left out."""
    number = match_key(cell)
    if re.fullmatch(r"[0-9]{1,7}(?:\.[0-9]+|,[0-9]{1,2}|,[0-9]{4,})?(?:e[-+]?0?[0-9])?", number):
        return float(number.replace(",", "."))
    return None


def moment_of(cell: str) -> float | None:
    """Seconds since 1970 for an ISO date or one like Mon Nov 27 18:55:15 PST 2023."""
    cell = cell.strip()
    if (found := _SPELT_DATE.fullmatch(cell)) and found[1] in _MONTHS:
        month, day, clock, zone, year = found.groups()
        cell = f"{year}-{_MONTHS.index(month) + 1:02}-{day}T{clock}{_OFFSETS.get(zone, 'Z')}"
    if len(cell) >= len("2000-01-01T00:00:00"):
        with suppress(ValueError, OverflowError):
            moment = datetime.fromisoformat(cell)
            return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    return None
