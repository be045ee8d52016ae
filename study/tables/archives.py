"""One table from a folder or an archive: its tables end to end, or a row for each text file."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import pandas as pd

from study.errors import UserError, listed, plural
from study.tables import delimited, jsonrecords
from study.tables.decoding import decode
from study.tables.formats import TABLE_SUFFIXES, parse_table
from study.tables.networks import POSTS_IN_ARCHIVE
from study.tables.request import Reading, TableRequest, check_size, reading_of, with_reading
from study.tables.unpacking import Archive, check_unpacked_size, content_suffix, decompress

FILE, FOLDER = "file", "folder"
"""The columns that say where in the archive a row came from."""

_TEXT_SUFFIXES = {".txt", ".text", ".md"}
_ABOUT_THE_DATA = re.compile(r"(?:readme|licen[cs]e|changes|changelog|copying)(?:\.\w+)?$", re.IGNORECASE)

LONG_POSTS_IN_ARCHIVE = re.compile(r"(?:^|/)note-tweet(?:-part\d+)?\.js$")

_CUT, _SENT, _WHOLE = "tweet.full_text", "tweet.created_at", "tweet.note_tweet.text"
_NOTE_TEXT, _NOTE_SENT = "noteTweet.core.text", "noteTweet.createdAt"
_X_TIME = "%a %b %d %H:%M:%S +0000 %Y"
_SECONDS_APART = range(-2, 3)
# The cut text also has a reply's handles, entities, an ellipsis and a link to the rest.
_NOT_COMPARED = re.compile(r"https?://[!-~]+|@[A-Za-z0-9_]+|&(?:amp|lt|gt);|\W")


def archive_table(archive: Archive, path: Path, request: TableRequest) -> pd.DataFrame:
    names = _chosen_files(archive, path)
    is_archive = POSTS_IN_ARCHIVE.search(names[0])
    long_posts = list(filter(LONG_POSTS_IN_ARCHIVE.search, archive.names)) if is_archive else []
    check_unpacked_size(archive, names + long_posts, path)
    if request.lines_as and _are_documents(archive, names, path, request):
        table = _documents(archive, names, path, request)
    elif len(names) == 1 or request.posts:
        table = _tables(archive, names, path, request)
    else:
        raise UserError(f"{path} holds several tables ({listed(names)}). Pass one of them at a time.")
    table = with_long_posts(table, {path / name: archive.read(name) for name in long_posts})
    reading = reading_of(table)
    notes = reading.notes
    if others := sorted(set(archive.names).difference(names, long_posts)):
        notes += (f"{plural(len(others), 'other file')} passed over: {listed(others, 3)}",)
    held = names[0] if len(names) == 1 else plural(len(names), "file")
    return with_reading(
        table, replace(reading, format=f"{reading.format} ({held} in a {archive.kind})", notes=notes)
    )


def _chosen_files(archive: Archive, path: Path) -> list[str]:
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
        raise UserError(
            f"{path} holds no table and no .txt file (found: {listed(archive.names) or 'nothing'})."
        )
    if len(texts) <= len(tables):
        return tables
    # Where texts are sorted into folders, a few files above those folders describe them.
    depth = max(name.count("/") for name in texts)
    deepest = [name for name in texts if name.count("/") == depth]
    return deepest if len(deepest) > 0.99 * len(texts) else texts


def _are_documents(archive: Archive, names: list[str], path: Path, request: TableRequest) -> bool:
    if len(names) == 1 or request.by_number or content_suffix(names[0]) not in _TEXT_SUFFIXES:
        return False

    def is_table(name: str) -> bool:
        text = decode(
            decompress(archive.read(name), path), path / name, request.language, request.encoding
        ).text
        has_rows = "\n" in text.strip() and delimited.looks_like_table(text, request)
        return has_rows or jsonrecords.opens_like(text)

    return not all(map(is_table, names[:5]))


def _documents(archive: Archive, names: list[str], path: Path, request: TableRequest) -> pd.DataFrame:
    texts, encodings, notes, size = [], set(), [], 0
    for name in names:
        try:
            data = decompress(archive.read(name), path)
            text, encoding, losses = decode(data, path, request.language, request.encoding)
        except UserError as error:
            raise UserError(str(error).replace(str(path), str(path / name), 1)) from error
        check_size(path, size := size + len(data))
        texts.append(text.strip())
        encodings.add(encoding)
        notes += [f"{name}: {note}" for note in losses]
    # Names on disk need not be valid Unicode.
    ids = [name.encode(errors="backslashreplace").decode() for name in names]
    table = pd.DataFrame({"id": ids, request.lines_as: texts}, dtype=str)
    if len(set(folders := [name.rpartition("/")[0] for name in ids])) > 1:
        table[FOLDER] = folders
    if len(notes) > 3:
        notes[3:] = [f"and so in {plural(len(notes) - 3, 'more file')}"]
    reading = Reading("one text per file", " and ".join(sorted(encodings)), tuple(notes), bare_texts=True)
    return with_reading(table.set_axis(table.index + 1), reading)


def _tables(archive: Archive, names: list[str], path: Path, request: TableRequest) -> pd.DataFrame:
    tables, size = [], 0
    for name in names:
        tables.append(parse_table(decompress(archive.read(name), path / name), path / name, request))
        check_size(path, size := size + int(tables[-1].memory_usage(index=False).sum()))
    if len(tables) == 1:
        return tables[0]
    for name, table in zip(names, tables, strict=True):
        shared = set(table) & set(tables[0])
        if 2 * len(shared) <= min(table.shape[1], tables[0].shape[1]):
            raise UserError(
                f"{path} holds tables with different columns ({names[0]}, {name}). Pass one of them."
            )
    readings = list(map(reading_of, tables))
    whole = pd.concat(
        [
            table if FILE in table else table.assign(**{FILE: name})
            for name, table in zip(names, tables, strict=True)
        ],
        ignore_index=True,
    ).fillna("")
    reading = replace(
        readings[0],
        encoding=" and ".join(sorted({reading.encoding for reading in readings} - {""})),
        notes=tuple(
            f"{name}: {note}" for name, one in zip(names, readings, strict=True) for note in one.notes
        ),
        rows_above=sum(reading.rows_above for reading in readings),
        uneven_rows=sum(reading.uneven_rows for reading in readings),
    )
    return with_reading(whole.set_axis(whole.index + 1), reading)


def with_long_posts(posts: pd.DataFrame, files: Mapping[Path, bytes]) -> pd.DataFrame:
    """Add the whole texts from an X archive's note-tweet.js, under the name that X's API gives them.

    No id links the two files. A whole text belongs to the post that was sent with it and starts like it.
    """
    if not {_CUT, _SENT} <= set(posts):
        return posts
    notes = [note for path, data in files.items() for note in _notes(data, path)]
    if not notes:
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
    reading = reading_of(posts)
    told = f"{len(whole):,} of {plural(len(notes), 'long post')} joined from note-tweet.js"
    posts = posts.assign(**{_WHOLE: pd.Series(whole, dtype=str).reindex(posts.index, fill_value="")})
    return with_reading(posts, replace(reading, notes=(told, *reading.notes)))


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
