"""Reading an answer, in any platform's notation, as one "0" or "1" per word.

An answer names choices by number (3), by word (music) or by both (3. music). It may be a bare value,
values joined by a sign, a Python or JSON list, or a JSON object of flags or `choices`.
"""

import ast
import json
import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import TypeVar

from exports.options import Blank
from exports.receiving.cells import Unreadable, is_ticked
from study.errors import listed
from study.text.folding import match_key

Answer = str | tuple[str, ...]
"""A cell, or the choices when they are already apart."""

Spellings = Callable[[str], Sequence[str]]
"""How else a platform may have shown a word."""

_Meaning = TypeVar("_Meaning")

NONE, SKIP = "none", "skip"
_NONE, _SKIP = -1, -2
_NONE_NAMES = (NONE, "none of these", "どれも関係ない", "なし", "該当なし")
_SKIP_NAMES = (SKIP, "skipped", "スキップ")
_MAX_CELL = 20_000

_SIGN = re.compile(r"[|@,;、，；｜＠\n]")
_SIGN_OR_SPACE = re.compile(rf"({_SIGN.pattern}|\s)")
_LABEL = re.compile(r"([0-9]{1,4})\. ?(\D.*|(?<= ).+)", re.DOTALL)
_NUMBER = re.compile(r"([1-9][0-9]{0,3})(?:\.0)?")


class Unclear(Unreadable):
    """The worker's own choices contradict each other."""


def is_blank(answer: Answer) -> bool:
    return (_structured(answer) if isinstance(answer, str) else answer) == ()


class TickReader:
    """`numbered` says that the answers come from our own template, in which 3 is the third word."""

    def __init__(
        self,
        blank: Blank | None,
        *,
        numbered: bool,
        spellings: Spellings = lambda _: (),
        none_labels: Sequence[str] = (),
    ) -> None:
        self._blank, self._numbered = blank, numbered
        self._spellings = lru_cache(maxsize=None)(lambda word: {*map(match_key, (word, *spellings(word)))})
        self._extras = dict.fromkeys(map(match_key, [*_NONE_NAMES, *filter(None, none_labels)]), _NONE)
        self._extras |= dict.fromkeys(_SKIP_NAMES, _SKIP)

    def ticks(self, answer: Answer, words: Sequence[str], *, one_choice: bool) -> str:
        """Empty for a skip."""
        chosen = self._chosen(answer, words)
        if len(set(chosen)) < len(chosen):
            raise Unreadable(f"{_quoted(answer)} has a choice twice")
        if len(chosen) > 1 and (one_choice or min(chosen) < 0):
            raise Unclear(f"the choices {_quoted(answer)} rule each other out")
        if chosen == [_SKIP] or (not chosen and (one_choice or self._blank is Blank.SKIPPED)):
            return ""
        if chosen == [_NONE] and one_choice:
            raise Unreadable(f"{_quoted(answer)} is not one of {listed(words)}")
        if not chosen and self._blank is None:
            raise Unreadable("the answer is empty. Say what that means with --blank none or --blank skipped")
        marks = ["0"] * len(words)
        for position in chosen:
            if position >= 0:
                marks[position] = "1"
        return "".join(marks)

    def _chosen(self, answer: Answer, words: Sequence[str]) -> list[int]:
        if isinstance(answer, str):
            if len(answer) > _MAX_CELL:
                raise Unreadable(f"the answer is longer than {_MAX_CELL:,} characters")
            choices = None if answer in words else _structured(answer)
            if choices is None:
                return self._joined(answer, words)
            answer = choices
        return [_only(choice, self._meanings(choice, words), words) for choice in answer]

    def _joined(self, cell: str, words: Sequence[str]) -> list[int]:
        if not _SIGN.search("".join(words)):
            meanings = [self._meanings(choice, words) for choice in _SIGN.split(cell)]
            if all(len(meaning) == 1 for meaning in meanings):
                return [meaning.pop() for meaning in meanings]
        return self._cut(cell, words)

    def _cut(self, cell: str, words: Sequence[str]) -> list[int]:
        """Words can hold separators, so every way to cut the cell is tried, and only one may fit."""
        pieces = _SIGN_OR_SPACE.split(cell.strip())
        names = (*self._extras, *(f"1. {name} " for word in words for name in self._spellings(word)))
        longest = max(len(_SIGN_OR_SPACE.split(name)) for name in names)
        readings: dict[int, set[tuple[int, ...]]] = {0: {()}}
        for start in range(0, len(pieces), 2):
            if not (before := readings.pop(start, None)):
                continue
            if not pieces[start]:
                readings.setdefault(start + 2, set()).update(before)
            for end in range(start, min(len(pieces), start + longest), 2):
                for meaning in self._meanings("".join(pieces[start : end + 1]), words):
                    after = readings.setdefault(end + 2, set())
                    # Two readings are enough to show ambiguity, so no more are kept.
                    after.update((*reading, meaning) for reading in before if len(after) < 2)
        whole = {tuple(sorted(reading)) for reading in readings.get(len(pieces) + 1, ()) if reading}
        return list(_only(cell, whole, words))

    def _meanings(self, choice: str, words: Sequence[str]) -> set[int]:
        name, number, word = _parts(choice)
        meanings = set()
        if 0 < number <= len(words) and (not word or word in self._spellings(words[number - 1])):
            meanings.add(number - 1)
        elif name in self._extras:
            meanings.add(self._extras[name])
        if not name or (meanings and self._numbered):
            return meanings
        if choice in words:
            return meanings | {words.index(choice)}
        return meanings | {place for place, one in enumerate(words) if name in self._spellings(one)}


def _only(cell: str, meanings: set[_Meaning], words: Sequence[str]) -> _Meaning:
    if len(meanings) == 1:
        return next(iter(meanings))
    problem = "can be read in two ways" if meanings else "is not among the item's choices"
    raise Unreadable(f"{_quoted(cell)} {problem} (1 to {len(words)}: {listed(words)})")


@lru_cache(maxsize=1 << 16)
def _parts(choice: str) -> tuple[str, int, str]:
    """The folded choice with, if it has them, its number and the word after that."""
    name = match_key(choice)
    if found := _NUMBER.fullmatch(name):
        return name, int(found[1]), ""
    found = _LABEL.fullmatch(name)
    return (name, int(found[1]), found[2].strip()) if found else (name, 0, "")


@lru_cache(maxsize=1 << 16)
def _structured(cell: str) -> tuple[str, ...] | None:
    cell = cell.strip()
    if not cell.startswith(("[", "{")):
        return None if cell else ()
    for parse in (json.loads, ast.literal_eval):
        try:
            return tuple(choices_in(parse(cell)))
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
    return None


def choices_in(value: object) -> Iterator[str]:
    """The choices in decoded JSON: ["3"], {"choices": ["3"]}, {"3": true} or {"3": {"on": true}}."""
    if isinstance(value, list):
        for member in value:
            yield from choices_in(member)
    elif isinstance(value, dict):
        for name, member in value.items():
            flag = member.get("on", member) if isinstance(member, dict) else member
            if name == "choices":
                yield from choices_in(member)
            elif is_ticked(str(flag)):
                yield str(name)
    elif value is not None and value != "":
        yield str(value)


def _quoted(answer: Answer) -> str:
    return f"“{(answer if isinstance(answer, str) else ' | '.join(answer))[:80]}”"
