"""The corpus, laid out so that a query reads only what it shows, and searched by its words.

A word in a spaced script matches whole ("art" is not in "party"); Japanese, Chinese, Korean and Thai
match anywhere. Both come down to one substring test, because texts and terms alike get a space on each side
of every spaced word.
"""

import json
import re
from functools import lru_cache

import numpy as np

from embeddings.axes.expression import MINUS_SIGNS, QUOTES, QueryError
from study.folder import Study
from study.folder.results import Result
from study.io.array_cache import cached_arrays, file_stamp
from study.records import NEGATIVE, NEUTRAL, POSITIVE
from study.text.folding import fold_width_and_case

OTHER = "other"  # another class, or neither a label nor a prediction
SENTIMENTS = (POSITIVE, NEGATIVE, NEUTRAL, OTHER)

_LAYOUT = 3  # changes with what `searchable` makes of a text
_PARTS = ("records", "offsets", "searchable", "ends", "sentiments", "predicted", "originals")
MAX_TERMS = 12
_BLOCK = 1 << 18  # bytes, which fit a processor's cache

_SPACED_WORD = re.compile(
    r"([0-9a-z\u00df-\u00f6\u00f8-\u024f\u0300-\u036f\u1e00-\u1fff"  # Latin
    r"\u0370-\u0556\u0561-\u0587\u10d0-\u10ff"  # Greek, Cyrillic, Armenian, Georgian
    r"\u05b0-\u05bd\u05d0-\u05f2\u0620-\u0669\u066e-\u06d3\u0900-\u0963\u0966-\u0dff]+)"  # Hebrew to Indic
)
_TERM = re.compile(rf'([{MINUS_SIGNS}]?)(?:"([^"]*)"?|([^\s"]+))')
_QUOTES = str.maketrans(dict.fromkeys(QUOTES, '"') | {"’": "'"})


class Texts:
    """By row: `sentiments` (places in SENTIMENTS), `predicted`, and `originals` (the row that it copies)."""

    def __init__(self, study: Study) -> None:
        root = study.cache_path / "explorer" / "texts"
        sources = [_LAYOUT, file_stamp(study.corpus_path), file_stamp(study.result_path(Result.POLARITY))]
        # Labels from votes change when a voter is excluded, which touches neither file.
        from_votes = study.result_path(Result.LABELS_BEFORE_VOTES).is_file()
        labels = study.corpus()["label"].tolist() if from_votes else None
        arrays = cached_arrays(root, [*sources, labels], _PARTS, lambda: _build(study))
        self._records, self._offsets, data, ends, self.sentiments, self.predicted, self.originals = arrays
        self.is_original = self.originals == np.arange(len(self.originals))
        # While someone types or adjusts an axis, most terms stay the same.
        self._holding = lru_cache(32)(lambda piece: holding(piece, data, ends))

    def records(self, rows: np.ndarray) -> list[list[str]]:
        """[id, text] of each row."""
        data = self._records.data
        spans = zip(self._offsets[rows].tolist(), self._offsets[rows + 1].tolist(), strict=True)
        return json.loads(b"[" + b",".join([data[start:end] for start, end in spans]) + b"]")

    def containing(self, query: str) -> np.ndarray:
        found = np.ones(len(self.originals), bool)
        for piece, wanted in search_terms(query):
            found &= self._holding(piece) == wanted
        return found

    def distinct(self, passing: np.ndarray) -> np.ndarray:
        """The passing rows, one for each set of copies: the original if it passes, or else the first copy."""
        copies = np.flatnonzero(passing & ~self.is_original)
        copies = copies[~passing[self.originals[copies]]]
        kept = passing & self.is_original
        kept[copies[np.unique(self.originals[copies], return_index=True)[1]]] = True
        return np.flatnonzero(kept)


def _build(study: Study) -> list[np.ndarray]:
    corpus, polarity = study.corpus(), study.read_result(Result.POLARITY)
    ids, texts, labels = (corpus[column].tolist() for column in ("text_id", "text", "label"))
    guesses = {} if polarity is None else dict(polarity[["text_id", "polarity"]].to_numpy().tolist())
    sentiments = [label or guesses.get(text_id, "") for text_id, label in zip(ids, labels, strict=True)]
    codes = {name: code for code, name in enumerate(SENTIMENTS)}
    rows = {text_id: row for row, text_id in enumerate(ids)}
    encode = json.JSONEncoder(ensure_ascii=False).encode
    records = [
        f"[{encode(text_id)},{encode(text)}]".encode() for text_id, text in zip(ids, texts, strict=True)
    ]
    return [
        np.frombuffer(b"".join(records), np.uint8),
        np.cumsum([0, *map(len, records)]),
        *packed(texts),
        np.array([codes.get(name, codes[OTHER]) for name in sentiments], np.int8),
        np.array([name != label for name, label in zip(sentiments, labels, strict=True)], bool),
        np.array([rows.get(copied, row) for row, copied in enumerate(corpus["copy_of"].tolist())], np.int32),
    ]


def searchable(text: str) -> str:
    """The text on one line, with a space on each side of every spaced word and no other spaces."""
    pieces = _SPACED_WORD.split(_search_form(text))
    pieces[::2] = ["".join(between.split()) for between in pieces[::2]]
    return " ".join(pieces).replace("  ", " ")


def search_terms(query: str) -> list[tuple[str, bool]]:
    """Each term of `rain "bus stop" cancel* -snow` in searchable form, and whether it must be present."""
    terms = []
    for minus, phrase, word in _TERM.findall(_search_form(query)):
        typed = phrase or word
        piece = searchable(typed[:-1]).rstrip() if typed.endswith("*") and typed != "*" else searchable(typed)
        if piece:
            terms.append((piece, not minus))
    if len(terms) > MAX_TERMS:
        raise QueryError("Search for at most {0} words at once, or put a phrase in double quotes.", MAX_TERMS)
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
