"""A table from JSON Lines, or from one JSON array of objects."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from study.errors import UserError
from study.tables.header import MAX_COLUMNS

SUFFIXES = {".jsonl", ".ndjson", ".json"}

# Numbers stay as written: a float would lose the end of a tweet id.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)
_GAP = re.compile(r"[\s\ufeff]*")
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def opens_like(text: str) -> bool:
    return re.match(r'\s*\{\s*"[^"\n]*"\s*:', text) is not None


def table(text: str, path: Path) -> pd.DataFrame:
    numbers, records = [], []
    names: dict[str, None] = {}
    for number, record in _records(text, path):
        if not isinstance(record, dict):
            raise UserError(f'{path}, record {number}: expected an object such as {{"text": "..."}}.')
        numbers.append(number)
        records.append({_cell(name).strip(): _cell(value) for name, value in record.items()})
        names.update(dict.fromkeys(records[-1]))
        if len(names) > MAX_COLUMNS:
            raise UserError(f"{path} has more than {MAX_COLUMNS:,} different keys.")
    if not records:
        raise UserError(f"{path} is empty.")
    return pd.DataFrame(records, index=numbers, dtype=str).fillna("")


def _records(text: str, path: Path) -> Iterator[tuple[int, object]]:
    line, counted, position = 1, 0, 0
    while (gap := _GAP.match(text, position)) and gap.end() < len(text):
        line += text.count("\n", counted, gap.end())
        counted = gap.end()
        try:
            value, position = _DECODER.raw_decode(text, counted)
        except json.JSONDecodeError as error:
            raise UserError(f"{path}, line {error.lineno}: not valid JSON ({error.msg}).") from error
        except RecursionError as error:
            raise UserError(f"{path}, line {line}: nested too deeply.") from error
        yield from enumerate(value, line) if isinstance(value, list) else [(line, value)]


def _cell(value: object) -> str:
    if value is None:
        return ""
    # A tweet cut off in the middle of an emoji ends in half a surrogate pair.
    return _UNSTORABLE.sub("", value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
