"""A table from JSON or JSON Lines, wherever in it the records are. A nested field has a dotted name."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice, repeat
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from study.errors import UserError, listed
from study.tables.networks import X_ASSIGNMENT, X_REFERENCES, complete_retweets
from study.tables.request import TableRequest, column_key
from study.tables.typed import TEXT, joined_lists, json_cell, row_table

SUFFIXES = {".jsonl", ".ndjson", ".json", ".js"}

# Numbers stay as written: a float would lose the end of a tweet id.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)
_OPENING = re.compile(r'\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:')
_GAP = re.compile(r"[\s\ufeff,;]*")
_DEEPEST_COLUMN = 5  # dots in a name

Record = dict[str, Any]
Route = tuple[str, ...]
"""The keys that lead from a file's outermost objects to its records."""

_SAMPLE = 1000
_DEEPEST = 6
_BRANCHES = {"replies", "children"}
_ASIDES = {"errors", "includes", "meta"}


def opens_like(text: str) -> bool:
    return bool(_OPENING.match(text) or X_ASSIGNMENT.match(text))


def table(records: Iterator[tuple[int, Record]], path: Path, request: TableRequest) -> pd.DataFrame:
    """From each record's line and the record."""
    if not len(found := row_table(records, lambda batch: _columns(batch, "", request), path)):
        raise UserError(f"{path} is empty.")
    return found


def records_in(text: str, path: Path, request: TableRequest) -> Iterator[tuple[int, Record]]:
    objects = _objects(text, path, request)
    first = list(islice(objects, _SAMPLE))
    keys = set(map(column_key, request.text_names or (name for name in request.wanted if "." not in name)))
    if len(first) == 1 and (rows := _rows_of_lone_object(first[0][1], keys)):
        yield from enumerate(rows, 1)
        return
    outers = [outer for _, outer in first]
    route = _find_route(outers, keys, path) if keys else ()
    depth = _thread_depth(outers, route, keys) if request.posts else None
    for line, outer in chain(first, objects):
        if not X_REFERENCES.isdisjoint(outer):
            complete_retweets(outer)
        if depth is not None:
            records = _thread(_follow(outer, route[:depth]), route, depth, keys)
        else:
            records = _follow(outer, route, keep_wrappers=request.posts)
            # Where each outermost object holds several posts, its plain fields say what they share.
            if request.posts and len(first) > 1 and records and records[0] is not outer:
                parent = {name: value for name, value in outer.items() if isinstance(value, str)}
                records = [record | {"parent": record.get("parent", parent)} for record in records]
        for record in records:
            yield line, record


def _objects(text: str, path: Path, request: TableRequest) -> Iterator[tuple[int, Record]]:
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
        if request.posts and text[counted] == '"':
            value = {request.text_names[0]: value}
        if not isinstance(value, dict):
            raise UserError(f'{path}, line {line}: expected an object such as {{"text": "..."}}.')
        yield line, value
    if in_array:
        raise UserError(f"{path}, line {line}: the file ends before its list does. It may have been cut off.")


def _columns(records: list[Record], prefix: str, request: TableRequest) -> Iterator[tuple[str, pa.Array]]:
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
        if request.posts and list in kinds and _holds_pieces(key, values, request):
            texts = list(map(_joined_pieces, values))
            yield name, _cells(texts, {str})
            unread = [text is None and type(value) is list for text, value in zip(texts, values, strict=True)]
            if any(unread):
                yield f"{name}.list", pa.array(["unread" * flag for flag in unread], TEXT)
        elif not request.posts or not kinds & {dict, list}:
            yield name, _cells(values, kinds)
        elif kinds == {list}:
            with suppress(pa.ArrowException, UnicodeError):  # a list of objects has no form as text
                yield name, joined_lists(pa.array(values, pa.large_list(TEXT)))
        elif str in kinds:
            yield name, _cells([value if type(value) is str else None for value in values], {str})


def _holds_pieces(key: str, values: list[Any], request: TableRequest) -> bool:
    is_text = column_key(key) in {column_key(name.rpartition(".")[2]) for name in request.text_names}
    return is_text and (key == "text" or any(map(_is_text, values)))


def _joined_pieces(value: object) -> str | None:
    """A text that comes as tokens, or as plain and formatted pieces. None if it is something else."""
    if not isinstance(value, list):
        return value if isinstance(value, str) else None
    pieces = [piece.get("text") if isinstance(piece, dict) else piece for piece in value]
    return (" " if pieces == value else "").join(map(str, pieces)) if _all_are(str, pieces) else None


def _is_opened(name: str, request: TableRequest) -> bool:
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


def _find_route(objects: list[Record], keys: set[str], path: Path) -> Route:
    """The shortest way to objects that hold one of these names or, failing that, to the longest list."""
    level: dict[Route, list[Record]] = {(): objects}
    lists: dict[Route, int] = {}
    found_outermost = False
    for _ in range(_DEEPEST):
        found = {route: name for route, inner in level.items() if (name := _known_name(route, inner, keys))}
        # In an API's reply, a top-level "message" is usually a status, so look further in first.
        if () in found and len(objects) == 1 and not {"id", "id_str", "text"} & set(objects[0]):
            found_outermost = bool(found.pop(()))
        if len(rivals := [route for route in found if route in lists]) > 1:
            names = listed(".".join([*route, found[route]]) for route in rivals)
            raise UserError(f"{path} holds several lists that could be meant ({names}). Name one in full.")
        if found:
            return (rivals or list(found))[0]
        level = _next_level(level, lists)
    if found_outermost or len(objects) > 1:
        return ()
    return max(lists, key=lists.__getitem__, default=())


def _follow(outer: Record, route: Route, keep_wrappers: bool = False) -> list[Record]:
    """A record for each element of a list on the route. With `keep_wrappers`, it is the whole element."""
    inner: Any = outer
    for number, step in enumerate(route, 1):
        inner = inner.get(step)
        if isinstance(inner, list):
            elements, rest = (element for element in inner if isinstance(element, dict)), route[number:]
            return [found for element in elements for found in _follow(element, rest, keep_wrappers)]
        if not isinstance(inner, dict):
            return [outer]
    return [outer if keep_wrappers else inner]


def _thread_depth(objects: list[Record], route: Route, keys: set[str]) -> int | None:
    """After how many steps of the route posts hold their replies. None if they never do."""
    for depth in range(len(route) + 1):
        branches = _BRANCHES - set(route[depth:])
        for node in (node for outer in objects[:_SAMPLE] for node in _follow(outer, route[:depth])):
            if not branches.isdisjoint(node) and len(_thread([node], route, depth, keys)) > 1:
                return depth
    return None


def _thread(nodes: list[Record], route: Route, depth: int, keys: set[str]) -> list[Record]:
    """The posts among and under these nodes, which lie `depth` steps along the route."""
    # Bluesky wraps each post, and puts the one that it answers beside it.
    branches = _BRANCHES | ({"parent"} if route[depth:] else set())
    found: list[Record] = []
    waiting: list[Any] = [nodes]
    while waiting:
        node = waiting.pop()
        if isinstance(node, list):
            waiting += reversed(node)
        elif isinstance(node, dict):
            is_post = _known_name(route, _follow(node, route[depth:]), keys)
            found += [node] if is_post else []
            waiting.append([value for key, value in node.items() if key in branches or not is_post])
    return found


def _rows_of_lone_object(whole: Record, keys: set[str]) -> list[Record] | None:
    """A table that is stored by column or by id, as pandas and many scripts write it."""
    if isinstance(whole.get("columns"), list) and _all_are(list, whole.get("data")):
        return [dict(zip(map(str, whole["columns"]), row, strict=False)) for row in whole["data"]]
    values = list(whole.values())
    if keys & set(map(column_key, whole)):
        if _all_are(list, values) and len(set(map(len, values))) == 1:
            rows = [dict(zip(whole, row, strict=True)) for row in zip(*values, strict=True)]
            return None if rows and dict in map(type, rows[0].values()) else rows
        if _all_are(dict, values) and all(map(str.isdigit, values[0])):
            return [{name: cells.get(row) for name, cells in whole.items()} for row in values[0]]
        return None
    is_by_id = len(values) > 1 and _all_are(dict, values)
    if is_by_id and all(_known_name((), [value], keys) for value in values[:_SAMPLE]):
        return [{"id": name, **record} for name, record in whole.items()]
    return None


def _all_are(kind: type, values: object) -> bool:
    return isinstance(values, list) and all(isinstance(value, kind) for value in values)


def _known_name(route: Route, objects: list[Record], keys: set[str]) -> str | None:
    names = {name for inner in objects for name, value in inner.items() if _is_text(value)}
    prefixes = ["".join(f"{step}." for step in route[start:]) for start in range(len(route) + 1)]
    known = (name for name in names for prefix in prefixes if column_key(prefix + name) in keys)
    return min(known, default=None)


def _is_text(value: object) -> bool:
    return isinstance(value, str) or (isinstance(value, list) and str in map(type, value))


def _next_level(level: dict[Route, list[Record]], lists: dict[Route, int]) -> dict[Route, list[Record]]:
    """The objects one step further in. Routes that pass through a list go to `lists`, with its length."""
    deeper: dict[Route, list[Record]] = defaultdict(list)
    for route, objects in level.items():
        for outer in objects[:_SAMPLE]:
            for name, value in outer.items():
                if name in _ASIDES:
                    continue
                if isinstance(value, dict):
                    deeper[*route, name].append(value)
                elif isinstance(value, list) and value and isinstance(value[0], dict):
                    deeper[*route, name] += [inner for inner in value[:_SAMPLE] if isinstance(inner, dict)]
                    lists[*route, name] = len(value)
    return {route: objects[:_SAMPLE] for route, objects in deeper.items()}
