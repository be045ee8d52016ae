"""A table from JSON or JSON Lines. A nested field is a column with a dotted name."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice, repeat
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from study.errors import UserError
from study.io.terminal import without_garbage_collection
from study.tables.cells import TEXT, joined_lists, json_cell, text_table
from study.tables.header import column_key
from study.tables.jsonroutes import Record, find_route, follower, rows_of_lone_object
from study.tables.limits import check_shape
from study.tables.networks import X_ASSIGNMENT, complete_retweets
from study.tables.request import Request

SUFFIXES = {".jsonl", ".ndjson", ".json", ".js"}

# Numbers stay as written: a float would lose the end of a tweet id.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)
_OPENING = re.compile(r'\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:')
_GAP = re.compile(r"[\s\ufeff,;]*")
_BATCH = 2000
_DEEPEST_COLUMN = 5  # dots in a name


def opens_like(text: str) -> bool:
    return bool(_OPENING.match(text) or X_ASSIGNMENT.match(text))


def table(text: str, path: Path, request: Request) -> pd.DataFrame:
    with without_garbage_collection():
        return records_table(_records(text, path, request), path, request)


def records_table(records: Iterable[tuple[int, Record]], path: Path, request: Request) -> pd.DataFrame:
    """From each record's line and the record."""
    records = iter(records)
    lines: list[int] = []
    names: set[str] = set()
    batches = []
    while batch := list(islice(records, _BATCH)):
        lines += [line for line, _ in batch]
        columns = {}
        for name, cells in _columns([record for _, record in batch], "", request):
            names.add(name)
            check_shape(path, len(lines), len(names))
            columns[name] = cells
        batches.append((len(batch), columns))
    if not lines:
        raise UserError(f"{path} is empty.")
    # Where records share a line, their place in the file tells them apart.
    return text_table(batches, lines if len(set(lines)) == len(lines) else range(1, len(lines) + 1))


def _records(text: str, path: Path, request: Request) -> Iterator[tuple[int, Record]]:
    objects = _objects(text, path, request)
    first = list(islice(objects, _BATCH))
    keys = set(map(column_key, request.text_names or (name for name in request.wanted if "." not in name)))
    if len(first) == 1 and (rows := rows_of_lone_object(first[0][1], keys)):
        yield from enumerate(rows, 1)
        return
    route = find_route([outer for _, outer in first], keys, path) if keys else ()
    records_in = follower(route, keep_wrappers=request.posts, several=len(first) > 1)
    for line, outer in chain(first, objects):
        if "includes" in outer or "referenced_tweets" in outer:
            complete_retweets(outer)
        if not route:
            yield line, outer
            continue
        for record in records_in(outer):
            yield line, record


def _objects(text: str, path: Path, request: Request) -> Iterator[tuple[int, Record]]:
    """The outermost objects, one at a time even if an array holds them, each with its line."""
    position = assignment.end() if (assignment := X_ASSIGNMENT.match(text)) else 0
    line, counted, in_array = 1, 0, False
    while (gap := _GAP.match(text, position)) and (position := gap.end()) < len(text):
        if text[position] == ("]" if in_array else "["):
            in_array, position = not in_array, position + 1
            continue
        line += text.count("\n", counted, position)
        counted = position
        try:
            value, position = _DECODER.raw_decode(text, position)
        except json.JSONDecodeError as error:
            raise UserError(f"{path}, line {error.lineno}: not valid JSON ({error.msg}).") from error
        except RecursionError as error:
            raise UserError(f"{path}, line {line}: nested too deeply.") from error
        if request.lines_as and text[counted] == '"':
            value = {request.lines_as: value}
        if not isinstance(value, dict):
            raise UserError(f'{path}, line {line}: expected an object such as {{"text": "..."}}.')
        yield line, value
    if in_array:
        raise UserError(f"{path}, line {line}: the file ends before its list does. It may have been cut off.")


def _columns(records: list[Record], prefix: str, request: Request) -> Iterator[tuple[str, pa.Array]]:
    """A column at a time, which is several times faster than flattening each record."""
    nothing: Record = {}
    for key in dict.fromkeys(chain.from_iterable(records)):
        name, values = prefix + json_cell(key).strip(), list(map(dict.get, records, repeat(key)))
        kinds = set(map(type, values)) - {type(None)}
        if request.posts and not kinds:
            continue  # some servers send a null `text` beside the `content`
        if dict in kinds and _is_opened(name, request):
            inner: list[Any] = [value if type(value) is dict else nothing for value in values]
            yield from _columns(inner, f"{name}.", request)
        if not request.posts or not kinds & {dict, list}:
            yield name, _cells(values, kinds)
        elif kinds == {list}:
            with suppress(pa.ArrowException, UnicodeError):  # a list of objects has no form as text
                yield name, joined_lists(pa.array(values, pa.large_list(TEXT)))
        elif str in kinds:
            yield name, _cells([value if type(value) is str else None for value in values], {str})


def _is_opened(name: str, request: Request) -> bool:
    """Elsewhere than in posts an object may be one answer, so it is opened only on request."""
    if request.posts:
        return name.count(".") < _DEEPEST_COLUMN
    return any(key.startswith(column_key(name) + ".") for key in request.keys)


def _cells(values: list[Any], kinds: set[type]) -> pa.Array:
    if kinds == {bool}:
        return pa.array(values, pa.bool_()).cast(TEXT)
    if kinds <= {str}:
        with suppress(UnicodeError):
            return pa.array(values, TEXT)
    return pa.array(map(json_cell, values), TEXT)
