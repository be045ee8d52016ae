"""Finding texts by the words that they contain.

A word in a spaced script matches whole ("art" is not in "party"); Japanese, Chinese, Korean and Thai
match anywhere. Both come down to one substring test, because texts and terms alike get a space on each side
of every spaced word.
"""

import re
from typing import NamedTuple

import numpy as np

from embeddings.axes.expression import MINUS_SIGNS
from study.errors import UserError
from study.text.folding import fold_width_and_case

MAX_TERMS = 12
_BLOCK = 1 << 18  # bytes, which fit a processor's cache

_SPACED_WORD = re.compile(
    r"([0-9a-z\u00df-\u00f6\u00f8-\u024f\u0300-\u036f\u1e00-\u1fff"  # Latin
    r"\u0370-\u0556\u0561-\u0587\u10d0-\u10ff"  # Greek, Cyrillic, Armenian, Georgian
    r"\u05b0-\u05bd\u05d0-\u05f2\u0620-\u0669\u066e-\u06d3\u0900-\u0963\u0966-\u0dff]+)"  # Hebrew to Indic
)
_TERM = re.compile(rf'([{MINUS_SIGNS}]?)(?:"([^"]*)"?|([^\s"]+))')
_QUOTES = str.maketrans("“”’", '""\'')


class Term(NamedTuple):
    piece: str
    wanted: bool


def searchable(text: str) -> str:
    """On one line."""
    # Each spaced word is a piece of its own, and spaces in the text are dropped.
    pieces = _SPACED_WORD.split(_search_form(text))
    pieces[::2] = ["".join(between.split()) for between in pieces[::2]]
    return " ".join(pieces).replace("  ", " ")


def search_terms(query: str) -> list[Term]:
    """`rain "bus stop" cancel* -snow`: a word, a phrase, a word's start, and a word that must be absent."""
    terms = []
    for minus, phrase, word in _TERM.findall(_search_form(query)):
        typed = phrase or word
        piece = searchable(typed[:-1]).rstrip() if typed.endswith("*") and typed != "*" else searchable(typed)
        if piece:
            terms.append(Term(piece, not minus))
    if len(terms) > MAX_TERMS:
        raise UserError(f"Search for at most {MAX_TERMS} words at once, or put a phrase in double quotes.")
    return terms


def packed(texts: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """The searchable texts as lines of UTF-8, and where each line ends."""
    data = np.frombuffer("".join([searchable(text) + "\n" for text in texts]).encode(), np.uint8)
    return data, np.flatnonzero(data == ord("\n"))


def holding(piece: str, data: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Whether each packed text holds the piece. Its two rarest bytes rule out nearly every place at once."""
    wanted = np.frombuffer(piece.encode(errors="replace"), np.uint8)
    order = np.argsort(np.bincount(data[:_BLOCK], minlength=256)[wanted]).tolist()
    rarest, second = (order * 2)[:2]
    found = np.zeros(len(ends), bool)
    starts = len(data) - len(wanted) + 1
    for first in range(0, starts, _BLOCK):
        block, size = data[first:], min(_BLOCK, starts - first)
        places = np.flatnonzero(
            (block[rarest:][:size] == wanted[rarest]) & (block[second:][:size] == wanted[second])
        )
        for shift in order[2:]:
            if not len(places):
                break
            places = places[block[places + shift] == wanted[shift]]
        found[np.searchsorted(ends, first + places)] = True
    return found


def _search_form(text: str) -> str:
    text = fold_width_and_case(text)
    return text if text.isascii() else text.translate(_QUOTES)
