"""One table from a folder or an archive: its tables end to end, or a row for each text file."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path

import pandas as pd

from study.errors import UserError, listed, plural
from study.tables import delimited, jsonrecords
from study.tables.decoding import Decoded, decode
from study.tables.formats import TABLE_SUFFIXES, parse_table
from study.tables.networks import POSTS_IN_ARCHIVE
from study.tables.request import Reading, TableRequest, check_size, reading_of, with_reading
from study.tables.unpacking import Archive, content_suffix

FILE, FOLDER = "file", "folder"
"""The columns that say where in the archive a row came from."""

_TEXT_SUFFIXES = {".txt", ".text", ".md"}
_ABOUT_THE_DATA = re.compile(r"(?:readme|licen[cs]e|changes|changelog|copying)(?:\.\w+)?$", re.IGNORECASE)
_LONG_POSTS = re.compile(r"(?:^|/)note-tweet(?:-part\d+)?\.js$")

_CUT, _SENT, _WHOLE = "tweet.full_text", "tweet.created_at", "tweet.note_tweet.text"
_NOTE_TEXT, _NOTE_SENT = "noteTweet.core.text", "noteTweet.createdAt"
_X_TIME = "%a %b %d %H:%M:%S +0000 %Y"
_SECONDS_APART = range(-2, 3)
# The cut text also has a reply's handles, entities, an ellipsis and a link to the rest.
_NOT_COMPARED = re.compile(r"https?://[!-~]+|@[A-Za-z0-9_]+|&(?:amp|lt|gt);|\W")


def archive_table(archive: Archive, request: TableRequest) -> pd.DataFrame:
    path, names = archive.path, _chosen_files(archive)
    if len(names) > 1 and not request.posts:
        raise UserError(f"{path} holds several tables ({listed(names)}). Pass one of them at a time.")
    is_from_x = POSTS_IN_ARCHIVE.search(names[0])
    long_posts = list(filter(_LONG_POSTS.search, archive.names)) if is_from_x else []
    files = archive.read(names + long_posts)
    long_files = {path / name: files.pop(name) for name in long_posts}
    table = (_documents if _are_documents(files, path, request) else _tables)(files, path, request)
    table = with_long_posts(table, long_files)
    reading = reading_of(table)
    if others := sorted(set(archive.names).difference(names, long_posts)):
        reading.notes.append(f"{plural(len(others), 'other file')} passed over: {listed(others, 3)}")
    place = archive.kind if archive.kind == "folder" else f"{archive.kind} archive"
    reading.format += f" ({names[0] if len(names) == 1 else plural(len(names), 'file')} in a {place})"
    return table


def _chosen_files(archive: Archive) -> list[str]:
    scripts = (name for name in archive.names if name.endswith((".js", ".json")))
    if posts := list(filter(POSTS_IN_ARCHIVE.search, scripts)):
        return posts
    suffixes = {
        name: content_suffix(name)
        for name in archive.names
        if not _ABOUT_THE_DATA.match(name, name.rfind("/") + 1)
    }
    if len(suffixes) == 1:
        return list(suffixes)
    tables = [name for name, suffix in suffixes.items() if suffix in TABLE_SUFFIXES]
    texts = [name for name, suffix in suffixes.items() if suffix in _TEXT_SUFFIXES]
    if not tables and not texts:
        found = listed(archive.names) or "nothing"
        raise UserError(f"{archive.path} holds no table and no .txt file (found: {found}).")
    if len(texts) <= len(tables):
        return tables
    # Where texts are sorted into folders, a few files above those folders describe them.
    depth = max(name.count("/") for name in texts)
    deepest = [name for name in texts if name.count("/") == depth]
    return deepest if len(deepest) > 0.99 * len(texts) else texts


def _are_documents(files: dict[str, bytes], path: Path, request: TableRequest) -> bool:
    names = list(islice(files, 5))
    if len(names) == 1 or request.by_number or content_suffix(names[0]) not in _TEXT_SUFFIXES:
        return False
    texts = (decode(files[name], path / name, request.language, request.encoding).text for name in names)
    return not all(
        jsonrecords.opens_like(text) or ("\n" in text.strip() and delimited.looks_like_table(text, request))
        for text in texts
    )


def _documents(files: dict[str, bytes], path: Path, request: TableRequest) -> pd.DataFrame:
    read = {
        name: decode(data, path / name, request.language, request.encoding) for name, data in files.items()
    }
    # Names on disk need not be valid Unicode.
    ids = [name.encode(errors="backslashreplace").decode() for name in files]
    table = pd.DataFrame(
        {"id": ids, request.text_names[0]: [one.text.strip() for one in read.values()]}, dtype=str
    )
    if len(set(folders := [name.rpartition("/")[0] for name in ids])) > 1:
        table[FOLDER] = folders
    return _of_files(table, Reading("one text per file", bare_texts=True), read)


def _tables(files: dict[str, bytes], path: Path, request: TableRequest) -> pd.DataFrame:
    tables, size = {}, 0
    for name in list(files):
        tables[name] = parse_table(files.pop(name), path / name, request)
        check_size(path, size := size + int(tables[name].memory_usage(index=False).sum()))
    first = next(iter(tables))
    if len(tables) == 1:
        return tables[first]
    for name, table in tables.items():
        if 2 * len(set(table) & set(tables[first])) <= min(table.shape[1], tables[first].shape[1]):
            raise UserError(f"{path} holds tables with different columns ({first}, {name}). Pass only one.")
    named = (table if FILE in table else table.assign(**{FILE: name}) for name, table in tables.items())
    readings = {name: reading_of(table) for name, table in tables.items()}
    readings[first].dropped = sum((one.dropped for one in readings.values()), Counter())
    return _of_files(pd.concat(named, ignore_index=True).fillna(""), readings[first], readings)


def _of_files(table: pd.DataFrame, reading: Reading, files: Mapping[str, Reading | Decoded]) -> pd.DataFrame:
    """With its rows numbered, and with every file's encoding and notes."""
    notes = [f"{name}: {note}" for name, one in files.items() for note in one.notes]
    reading.notes = notes[:3] + ([f"and {plural(len(notes) - 3, 'more such note')}"] if notes[3:] else [])
    reading.encoding = " and ".join(sorted({one.encoding for one in files.values()} - {""}))
    return with_reading(table.set_axis(table.index + 1), reading)


def with_long_posts(posts: pd.DataFrame, files: Mapping[Path, bytes]) -> pd.DataFrame:
    """Add the whole texts from an X archive's note-tweet.js, under the name that X's API gives them.

    No id links the two files. A whole text belongs to the post that was sent with it and starts like it.
    """
    notes = [note for path, data in files.items() for note in _notes(data, path)]
    if not notes or not {_CUT, _SENT} <= set(posts):
        return posts
    near = posts[posts[_SENT].isin({time for _, times in notes for time in times})]
    sent_at = defaultdict(list)
    for row, time, text in zip(near.index, near[_SENT], near[_CUT], strict=True):
        sent_at[time].append((_NOT_COMPARED.sub("", text), row))
    whole = {}
    for text, times in notes:
        letters = _NOT_COMPARED.sub("", text)
        # A thread's posts are all sent at once, so the longest fit decides.
        fits = [(cut, row) for time in times for cut, row in sent_at[time] if cut and letters.startswith(cut)]
        if free := [(len(cut), row) for cut, row in fits if row not in whole]:
            whole[max(free)[1]] = text
    posts[_WHOLE] = pd.Series(whole, dtype=str).reindex(posts.index, fill_value="")
    joined = f"{len(whole):,} of {plural(len(notes), 'long post')} joined from note-tweet.js"
    reading_of(posts).notes.append(joined)
    return posts


def _notes(data: bytes, path: Path) -> Iterator[tuple[str, list[str]]]:
    """Each whole text, with the times that tweets.js may give for it."""
    if b"{" not in data:  # an account without long posts has an empty list
        return
    table = parse_table(data, path, TableRequest(text_names=("text",)))
    if not {_NOTE_TEXT, _NOTE_SENT} <= set(table):
        raise UserError(f"{path} does not hold long posts as X writes them. Remove it to keep the cut texts.")
    sent = pd.to_datetime(table[_NOTE_SENT], format="ISO8601", utc=True, errors="coerce")
    times = [(sent + pd.Timedelta(seconds=apart)).dt.strftime(_X_TIME) for apart in _SECONDS_APART]
    for text, *its_times in zip(table[_NOTE_TEXT], *times, strict=True):
        yield text, its_times
