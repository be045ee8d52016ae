"""The strongest feature words of a batch of texts, the words that drive them, and both as CSV or a table.

The writers return the ids of the texts that got no feature words.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, compress, repeat
from typing import IO

import numpy as np
from rich.cells import cell_len

from embeddings.engine import TokenIds
from study.errors import listed
from study.io.spreadsheet import escape_formula
from study.io.terminal import plain
from study.methods.method import NO_COLUMN

_LEAST_DRIVER_SHARE = 0.25  # of the strongest driver's weight
_SHOWN_CHARACTERS = 300
_NEEDS_QUOTES = re.compile(r'[",\r\n]')


@dataclass(frozen=True, slots=True)
class FeatureWord:
    word: str
    weight: float
    drivers: tuple[str, ...] = ()  # words of the text, the strongest first


@dataclass(frozen=True, slots=True)
class Explanation:
    words: tuple[FeatureWord, ...]  # empty if the model knows no word of the text
    unknown: tuple[str, ...]


@dataclass(frozen=True)
class Rankings:
    """The lists of several texts, end to end. Objects for each word would take longer than the inference."""

    lengths: np.ndarray  # by text
    words: list[str]
    weights: list[float]
    drivers: list[tuple[str, ...]]
    unknown: list[tuple[str, ...]]  # by text

    @classmethod
    def of(cls, columns: np.ndarray, weights: np.ndarray, feature_words: Sequence[str]) -> "Rankings":
        """From each text's top columns, padded with NO_COLUMN. It has no drivers and no unknown words."""
        texts, ranks = np.nonzero(columns != NO_COLUMN)
        listed = columns[texts, ranks]
        return cls(
            np.bincount(texts, minlength=len(columns)),
            np.array(feature_words, object)[listed].tolist(),
            weights[texts, listed].tolist(),
            [()] * len(listed),
            [()] * len(columns),
        )

    @property
    def ranks(self) -> np.ndarray:
        """Of each listed word, from 1."""
        return 1 + np.arange(len(self.words)) - np.repeat(self.lengths.cumsum() - self.lengths, self.lengths)

    def spans(self) -> Iterator[slice]:
        """Where each text's list is."""
        ends = self.lengths.cumsum()
        return map(slice, (ends - self.lengths).tolist(), ends.tolist())

    def explanations(self) -> Iterator[Explanation]:
        features = tuple(map(FeatureWord, self.words, self.weights, self.drivers))
        return map(Explanation, map(features.__getitem__, self.spans()), self.unknown)


def strongest_drivers(
    texts: TokenIds, words: Sequence[str], columns: np.ndarray, pulls: np.ndarray, most: int
) -> list[tuple[str, ...]]:
    """For each listed column of each text, the words that pull hardest toward it; ties go to the earlier.

    Every text has a word. Row i of `pulls` is what `words[i]` gives each column by itself.
    """
    (owners, rows), starts = texts.known(), texts.offsets[:-1]
    left = pulls[rows[:, None], columns[owners]]
    least = _LEAST_DRIVER_SHARE * np.maximum(np.maximum.reduceat(left, starts), 0)
    left[left <= least[owners]] = 0

    # Each word is a tuple of one, so that adding them joins them.
    as_tuples = np.fromiter(zip(words), object)
    drivers = np.fromiter(repeat(()), object, columns.size).reshape(columns.shape)
    for _ in range(most):
        is_strongest = (left == np.maximum.reduceat(left, starts)[owners]) & (left > 0)
        if not is_strongest.any():
            break
        first = np.minimum.reduceat(np.where(is_strongest, np.arange(len(rows))[:, None], len(rows)), starts)
        found = np.nonzero(first < len(rows))
        drivers[found] += as_tuples[rows[first[found]]]
        left[first[found], found[1]] = 0
    return drivers.ravel().tolist()


def write_csv(
    text_ids: Sequence[str], batches: Iterable[Rankings], drivers: bool, file: IO[str]
) -> list[str]:
    """Formats a whole batch in one step, which is several times faster than a row at a time."""
    file.write("text_id,rank,word,weight" + ",drivers" * drivers + "\n")
    row, cell = "%s,%d,%s,%.4f" + ",%s" * drivers + "\n", cache(csv_cell)
    unexplained: list[str] = []
    for span, batch in _with_spans(batches):
        ids = np.array(list(map(csv_cell, text_ids[span])), object).repeat(batch.lengths)
        columns = [ids.tolist(), batch.ranks.tolist(), map(cell, batch.words), _unsigned_zeros(batch, 4)]
        if drivers:
            columns.append(map(cache(csv_cell), map(" ".join, batch.drivers)))
        file.write(row * len(ids) % tuple(chain.from_iterable(zip(*columns, strict=True))))
        unexplained += compress(text_ids[span], batch.lengths == 0)
    return unexplained


def write_tables(
    text_ids: Sequence[str],
    texts: Sequence[str],
    batches: Iterable[Rankings],
    file: IO[str],
    more_lines: Callable[[str], list[str]] | None,
) -> list[str]:
    unexplained: list[str] = []
    for span, batch in _with_spans(batches):
        rows, lines = _table_rows(batch), []
        for text_id, text, own, unknown in zip(
            text_ids[span], texts[span], batch.spans(), batch.unknown, strict=True
        ):
            shown = " ".join(text[:_SHOWN_CHARACTERS].split()) + "…" * (len(text) > _SHOWN_CHARACTERS)
            lines += [f"[{text_id}] {shown}", *(rows[own] or ["  No feature words."])]
            if unknown:
                lines.append(f"  Unknown to the model: {listed(unknown)}")
            lines += [*more_lines(text), ""] if more_lines else [""]
        file.write(plain("\n".join(lines)) + "\n")
        unexplained += compress(text_ids[span], batch.lengths == 0)
    return unexplained


def _with_spans(batches: Iterable[Rankings]) -> Iterator[tuple[slice, Rankings]]:
    first = 0
    for batch in batches:
        yield slice(first, first := first + len(batch.lengths)), batch


def _unsigned_zeros(batch: Rankings, decimals: int) -> list[float]:
    """The weights, with 0 for those that would print as -0.00: `%` formatting has no option for it."""
    least = 0.5 / 10**decimals
    return [0.0 if -least < weight <= 0 else weight for weight in batch.weights]


def csv_cell(text: str) -> str:
    safe = escape_formula(text)
    return '"' + safe.replace('"', '""') + '"' if _NEEDS_QUOTES.search(safe) else safe


def _table_rows(batch: Rankings) -> list[str]:
    """A row for each listed word. The words of one text are padded to one width."""
    widths = np.fromiter(map(cache(cell_len), batch.words), np.int64, len(batch.words))
    lengths = batch.lengths[batch.lengths > 0]
    gaps = np.maximum.reduceat(widths, lengths.cumsum() - lengths).repeat(lengths) - widths
    causes = cache(lambda drivers: "  ← " + ", ".join(drivers) if drivers else "")
    columns = (
        batch.ranks.tolist(),
        batch.words,
        map(" ".__mul__, gaps.tolist()),
        _unsigned_zeros(batch, 2),
        map(causes, batch.drivers),
    )
    return list(map("%4d  %s%s  %5.2f%s".__mod__, zip(*columns, strict=True)))
