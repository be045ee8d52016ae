"""Rankings as CSV or for a terminal. Both writers return the ids of the texts that got no feature words."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, compress
from typing import IO

import numpy as np
from rich.cells import cell_len

from embeddings.readouts.rankings import Rankings
from embeddings.readouts.reader import Reader
from study.errors import listed
from study.io.spreadsheet import escape_formula
from study.io.terminal import plain

_SHOWN_CHARACTERS = 300
_NEEDS_QUOTES = re.compile(r'[",\r\n]')


def write_csv(
    text_ids: Sequence[str], batches: Iterable[Rankings], drivers: bool, file: IO[str]
) -> list[str]:
    """Formats a whole batch in one step, which is several times faster than a row at a time."""
    file.write("text_id,rank,word,weight" + ",drivers" * drivers + "\n")
    row, cell = "%s,%d,%s,%.4f" + ",%s" * drivers + "\n", cache(_csv_cell)
    unexplained: list[str] = []
    for span, batch in _with_spans(batches):
        ids = np.array(list(map(_csv_cell, text_ids[span])), object).repeat(batch.lengths)
        columns = [ids.tolist(), batch.ranks.tolist(), map(cell, batch.words), _unsigned_zeros(batch, 4)]
        if drivers:
            columns.append(map(cache(_csv_cell), map(" ".join, batch.drivers)))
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


def describe_word(reader: Reader, top: int, text: str) -> list[str]:
    """Lines about its vector, if the text is one word that the model knows."""
    if len(text) > 40 or len(tokens := reader.model.tokenizer.tokens(text)) != 1:
        return []
    found = {
        "Word vector": reader.largest_dimensions(tokens[0], top),
        "Nearest words": reader.neighbours(tokens[0], top),
    }
    return [
        f"  {title}: " + ", ".join(f"{word} {value:z.2f}" for word, value in words)
        for title, words in found.items()
        if words
    ]


def _with_spans(batches: Iterable[Rankings]) -> Iterator[tuple[slice, Rankings]]:
    first = 0
    for batch in batches:
        yield slice(first, first := first + len(batch.lengths)), batch


def _unsigned_zeros(batch: Rankings, decimals: int) -> list[float]:
    """The weights, with 0 for those that would print as -0.00: `%` formatting has no option for it."""
    least = 0.5 / 10**decimals
    return [0.0 if -least < weight <= 0 else weight for weight in batch.weights]


def _csv_cell(text: str) -> str:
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
