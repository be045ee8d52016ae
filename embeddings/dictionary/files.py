"""Reading a user's dictionary: the paper's layout, or a table of word, feature word and optional weight."""

import re
from pathlib import Path

from study.errors import UserError, listed
from study.io.spreadsheet import unescape_formula
from study.tables import column_key, delimited
from study.tables.decoding import decode
from study.tables.formats import WORKBOOK_SIGNATURES, workbook_rows
from study.tables.header import TOP_ROWS, Row
from study.tables.unpacking import read_bytes
from study.text.folding import fold_width
from study.text.language import Language

MAX_WORD_CHARACTERS = 100

_WORD, _FEATURE, _WEIGHT = (
    frozenset(map(column_key, names.split(",")))
    for names in (
        "word,words,core word,term,token,lemma,単語,語,見出し語,基本単語",
        "feature,features,feature word,feature words,concept,concepts,category,label,tag,"
        "特徴語,特徴単語,概念,カテゴリ",
        "weight,score,重み",
    )
)
_COMMENT = re.compile(r"(?:^|(?<=\r))#+(?:[ \t\u3000][^\r\n]*)?(?=[\r\n]|\Z)", re.MULTILINE)
_GAP = re.compile(r"[\s,;、，]+")
_NUMBER = re.compile(r"[-+]?\d*[.,]?\d+(?:e[-+]?\d+)?", re.ASCII | re.IGNORECASE)


def read_entries(path: Path, language: Language, encoding: str | None = None) -> dict[str, dict[str, float]]:
    """Core word → feature word → weight, the largest weight being 1. A word may have no links."""
    rows = _rows(path, language, encoding)
    weighted = 2 * sum(len(cells) == 3 and _number(cells[2]) is not None for _, cells in rows) > len(rows)
    entries: dict[str, dict[str, float]] = {}
    for line, (word, *names) in rows:
        if max(map(len, [word, *names])) > MAX_WORD_CHARACTERS:
            raise UserError(f"{path}, line {line}: a word has at most {MAX_WORD_CHARACTERS} characters.")
        weight: float | None = 1
        if names and (_number(names[-1]) is not None or (weighted and len(names) > 1)):
            weight = _number(names[-1]) if len(names) == 2 else None
            if weight is None or not 0 <= weight < 1e30:
                raise UserError(
                    f"{path}, line {line} ({listed([word, *names])}): a weight is a number from 0 up, and "
                    "follows one word and one feature word."
                )
            del names[-1]
        entries.setdefault(word, {}).update(dict.fromkeys(names, weight) if weight else {})
    largest = max((weight for links in entries.values() for weight in links.values()), default=1)
    if largest <= 1:
        return entries
    return {
        word: {name: weight / largest for name, weight in links.items()} for word, links in entries.items()
    }


def _rows(path: Path, language: Language, encoding: str | None) -> list[Row]:
    data, keys = read_bytes(path), set(_WORD | _FEATURE | _WEIGHT)
    if data.startswith(WORKBOOK_SIGNATURES):
        found = workbook_rows(data, path, keys)
    else:
        text = decode(data, path, language, encoding).text
        found = delimited.rows(_COMMENT.sub("", text), path, keys)
    stripped = ((line, [unescape_formula(cell).strip() for cell in cells]) for line, cells in found)
    rows = [(line, cells) for line, cells in stripped if any(cells)]
    filled = [[cell for cell in cells if cell] for _, cells in rows]
    one_column = sum(len(cells) == 1 for cells in filled)
    if 2 * one_column >= len(rows):
        lines = [(line, pieces) for line, cells in rows if (pieces := _pieces(" ".join(cells)))]
        # "word concept language" is an entry, so here a header holds column names and nothing else.
        return [(line, cells) for line, cells in lines if len(_header(cells)) < len(cells)]
    if _lists_in_cells([cells for cells in filled if len(cells) == 2], len(rows)):
        rows = [
            (line, [cells[0], *_pieces(" ".join(cells[1:]))] if not _header(cells) else cells)
            for (line, _), cells in zip(rows, filled, strict=True)
        ]
    return _without_header(rows, path)


def _number(cell: str) -> float | None:
    plain = fold_width(cell)
    return float(plain.replace(",", ".")) if _NUMBER.fullmatch(plain) else None


def _lists_in_cells(pairs: list[list[str]], rows: int) -> bool:
    """Whether a second column holds several feature words a cell, as opposed to names with spaces in them."""
    if len({word for word, _ in pairs}) < 0.9 * rows:
        return False
    cells = {cell: _pieces(cell) for _, cell in pairs}
    recombined = len(set().union(*cells.values())) < len(cells)
    return recombined or 2 * sum(len(cells[cell]) > 2 for _, cell in pairs) > len(pairs)


def _pieces(text: str) -> list[str]:
    return [piece for piece in _GAP.split(text) if piece]


def _header(cells: list[str]) -> list[int]:
    """Positions of the word, feature word and weight columns, if this row names the first two."""
    keys = [column_key(cell) for cell in cells]
    word, feature, weight = (
        [i for i, key in enumerate(keys) if key in names][:1] for names in (_WORD, _FEATURE, _WEIGHT)
    )
    return word + feature + weight if word and feature else []


def _without_header(rows: list[Row], path: Path) -> list[Row]:
    """Rows that start with the core word."""
    for position, (_, names) in enumerate(rows[:TOP_ROWS]):
        if not (columns := _header(names)):
            continue
        rows = [(line, cells) for line, cells in rows[position + 1 :] if cells != names]
        if columns != list(range(len(names))):
            rows = [(line, [cells[i] if i < len(cells) else "" for i in columns]) for line, cells in rows]
        for line, cells in rows:
            if any(cells) and not cells[0]:
                raise UserError(f"{path}, line {line}: the word is missing. Repeat it on each of its rows.")
        break
    return [(line, [cell for cell in cells if cell]) for line, cells in rows if any(cells)]
