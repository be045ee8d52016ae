"""Single cells of a results file: who answered and when, the requester's review, and the mark of a tick."""

import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from study.errors import listed
from study.io.spreadsheet import is_rounded
from study.store.imports import Review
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

CROSS = "x"
# Each mark that can be a tick, with its look-alikes.
_LOOK_ALIKES = {
    CROSS: "x × ✕ ✖ ✗ ✘ ❌",
    "○": "○ 〇 ◯ ⭕ o",
    "✓": "✓ ✔ ☑ ✅",
    "1": "1 1.0",
    "true": "true wahr vrai",
    "yes": "yes y はい",
    **{mark: mark for mark in ("●", "◎", "レ", "v", "on")},
}
_MARKS = {sign: mark for mark, signs in _LOOK_ALIKES.items() for sign in signs.split()}
_NO = {"", "0", "0.0", "false", "no", "n", "off", "-", "☐", "いいえ", "falsch", "faux"}
_YES_BESIDE_A_CROSS = {"○", "✓"}
_ADVICE = "Say which is the tick with --tick MARK"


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
    if len(cell) >= len("2000-01-01T00:00:00"):
        with suppress(ValueError, OverflowError):
            moment = datetime.fromisoformat(cell) if cell[0].isdigit() else parsedate_to_datetime(cell)
            return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    return None


def mark_of(cell: str) -> str:
    """Equal for look-alikes. Empty for a cell that can only mean no."""
    sign = match_key(cell)
    return "" if sign in _NO else _MARKS.get(sign, sign)


def is_ticked(cell: str, ticks: Collection[str] | None = None) -> bool:
    """`ticks` are the worker's marks for a tick, if they are known. Their other marks then mean no."""
    mark = mark_of(cell)
    if ticks:
        if mark and mark not in ticks and mark not in _LOOK_ALIKES:
            raise Unreadable(f"“{listed([cell])}” is neither the tick ({listed(ticks)}) nor a sign for no")
        return mark in ticks
    # × is a tick in English and "no" in Japanese.
    if mark and (mark not in _LOOK_ALIKES or (mark == CROSS and match_key(cell) != CROSS)):
        raise Unreadable(f"“{listed([cell])}” is neither a tick (x, 1, true) nor empty (0, false). {_ADVICE}")
    return bool(mark)


def tick_among_several(rows: Iterable[tuple[Sequence[str], int]]) -> frozenset[str] | None:
    """Which of one person's marks is the tick, or None if they use at most one.

    Each row is its cells and the number of words that it offers. Two different marks are never both a tick.
    A cross beside a circle or a check means no, if it stands at every word that has no other mark.
    """
    distinct = set(rows)
    marks = {mark_of(cell) for cells, _ in distinct for cell in cells} & _LOOK_ALIKES.keys()
    if len(marks) < 2:
        return None
    others = frozenset(marks - {CROSS})
    crossed = ((cells, words) for cells, words in distinct if CROSS in map(mark_of, cells))
    is_filled = all(sum(bool(cell.strip()) for cell in cells) >= words for cells, words in crossed)
    if len(others) == 1 and others <= _YES_BESIDE_A_CROSS and is_filled:
        return others
    raise Unreadable(
        f"the marks {listed(sorted(marks))} are all used, and one of them may mean no. {_ADVICE}, "
        "given once for each mark that is one"
    )
