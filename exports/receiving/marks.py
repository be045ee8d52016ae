"""Reading a column per choice, in which a mark says whether the choice is ticked."""

from collections.abc import Collection, Iterable, Sequence

from exports.receiving.cells import Unreadable
from study.errors import listed
from study.text.folding import match_key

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


def mark_of(cell: str) -> str:
    """Equal for look-alikes. Empty for a cell that can only mean no."""
    sign = match_key(cell)
    return "" if sign in _NO else _MARKS.get(sign, sign)


def is_ticked(cell: str) -> bool:
    """For a cell on its own."""
    mark = mark_of(cell)
    # × is a tick in English and "no" in Japanese.
    if mark and (mark not in _LOOK_ALIKES or (mark == CROSS and match_key(cell) != CROSS)):
        raise Unreadable(f"“{listed([cell])}” is neither a tick (x, 1, true) nor empty (0, false). {_ADVICE}")
    return bool(mark)


def is_ticked_among(cell: str, ticks: Collection[str]) -> bool:
    """For a cell of someone whose marks for a tick are known. Their other marks mean no."""
    mark = mark_of(cell)
    if mark and mark not in ticks and mark not in _LOOK_ALIKES:
        raise Unreadable(f"“{listed([cell])}” is neither the tick ({listed(ticks)}) nor a sign for no")
    return mark in ticks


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
