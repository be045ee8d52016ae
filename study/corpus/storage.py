"""The corpus as a study folder keeps it.

After a first line that names the format, each line of corpus.jsonl is one text's row, with the text as it is
displayed. The other columns of the user's file lie apart, so that no code that prepares texts for judges ever
holds them.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain
from json.encoder import encode_basestring
from pathlib import Path
from typing import TYPE_CHECKING

from study.errors import UserError
from study.io.files import replacing

if TYPE_CHECKING:
    import pandas as pd

CORPUS_COLUMNS = ["text_id", "text", "label", "split", "copy_of"]
OTHER_COLUMNS_FILE = "corpus-columns.parquet"
_HEAD = {"format": 2}


def load_corpus(path: Path) -> pd.DataFrame:
    # Unlike `file_stamp`, with the inode: one process can save twice within a tick of the clock.
    stat = path.stat()
    return _parsed_corpus(path.absolute(), (stat.st_ino, stat.st_size, stat.st_mtime_ns)).copy(deep=False)


@lru_cache(maxsize=1)  # one command may ask for it many times
def _parsed_corpus(path: Path, _version: object) -> pd.DataFrame:
    import pandas as pd

    rows = read_json_lines(path)
    if next(rows, None) != _HEAD:
        raise UserError(f"{path} is of another format. Open a writable copy with the newest legivec.")
    # One flat list: a million small ones would keep the garbage collector busy.
    cells, width = list(chain.from_iterable(rows)), len(CORPUS_COLUMNS)
    if len(cells) % width:
        raise UserError(f"{path} is damaged. Restore it from a copy.")
    return pd.DataFrame({name: cells[place::width] for place, name in enumerate(CORPUS_COLUMNS)}, dtype=str)


def count_texts(path: Path) -> int:
    """The length of the corpus, without loading it."""
    with path.open("rb") as file:
        return sum(line.startswith(b"[") for line in file)


def save_corpus(path: Path, corpus: pd.DataFrame) -> None:
    columns = (map(encode_basestring, corpus[name].tolist()) for name in CORPUS_COLUMNS)
    rows = (f"[{', '.join(cells)}]" for cells in zip(*columns, strict=True))
    _write_lines(path, chain([json.dumps(_HEAD)], rows))


def load_other_columns(corpus_path: Path, text_ids: pd.Series) -> pd.DataFrame:
    """A row for each of `text_ids`, with its index."""
    import pandas as pd

    path = corpus_path.with_name(OTHER_COLUMNS_FILE)
    if not path.is_file():
        return pd.DataFrame(index=text_ids.index)
    try:
        stored = pd.read_parquet(path).astype(str).set_index("text_id")
        return stored.reindex(text_ids, fill_value="").set_axis(text_ids.index)
    except (ValueError, KeyError, OSError) as error:
        raise UserError(f"{path} is damaged. Restore it from a copy.") from error


def other_column_names(corpus_path: Path) -> list[str]:
    import pyarrow.parquet as pq

    path = corpus_path.with_name(OTHER_COLUMNS_FILE)
    return [name for name in pq.read_schema(path).names if name != "text_id"] if path.is_file() else []


def save_other_columns(corpus_path: Path, text_ids: pd.Series, columns: pd.DataFrame) -> None:
    if len(columns.columns):
        with replacing(corpus_path.with_name(OTHER_COLUMNS_FILE)) as draft:
            columns.assign(text_id=text_ids).to_parquet(draft, index=False)


def write_json_lines(path: Path, texts: Iterable[str]) -> None:
    _write_lines(path, map(encode_basestring, texts))


def _write_lines(path: Path, lines: Iterable[str]) -> None:
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(line + "\n" for line in lines)


def read_json_lines(path: Path) -> Iterator:
    with path.open("rb") as file:
        # Parsing many lines at once is several times faster than line by line.
        while lines := file.readlines(1 << 15):
            try:
                yield from json.loads(b"[" + b",".join(lines) + b"]")
            except ValueError as error:
                raise UserError(f"{path} is damaged. Restore it from a copy.") from error
