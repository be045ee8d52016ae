"""Labels and splits that a data set keeps outside its table: in a second file, or in the names of files."""

import re
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from study.corpus.labels import are_class_names
from study.corpus.posts import Posts
from study.corpus.splits import are_split_names
from study.errors import UserError
from study.tables import find_column
from study.tables.bundles import FILE, FOLDER
from study.tables.decoding import read_text
from study.text.language import Language


def labels_beside(path: Path) -> Path | None:
    """val_labels.txt for val_text.txt."""
    names = (re.sub("texts?", word, path.name, count=1) for word in ("labels", "label"))
    return next(
        (path.with_name(name) for name in names if name != path.name and path.with_name(name).is_file()), None
    )


def labels_in_file(path: Path, posts: Posts, language: Language) -> pd.Series:
    """A label on each line. Beside a file of bare texts, line matches line even where a text is blank."""
    labels = [line.strip() for line in read_text(path, language).rstrip().splitlines()]
    rows = posts.table.index
    if len(labels) == len(rows):
        return pd.Series(labels, rows, dtype=str)
    if posts.reading.bare_lines and len(rows) and len(labels) == rows[-1]:
        return pd.Series(labels, range(1, len(labels) + 1), dtype=str)[rows]
    raise UserError(
        f"{path} has {len(labels):,} lines for {len(rows):,} texts. It needs one for each, and no header."
    )


def named_in_paths(table: pd.DataFrame) -> pd.DataFrame:
    """Add `label` and `split` where the rows came from files such as train/pos/1.txt or test.csv."""
    source = next((name for name in (FOLDER, FILE) if name in table), None)
    if source is None:
        return table
    paths = table[source].unique()
    for role, is_name in (("label", are_class_names), ("split", are_split_names)):
        found = {path: _first_word(path, is_name) for path in paths}
        if len(set(found.values()) - {""}) > 1 and not find_column(table, [role]):
            table = table.assign(**{role: table[source].map(found)})
    return table


def _first_word(path: str, is_name: Callable[[list[str]], bool]) -> str:
    return next((word for word in re.split(r"[\W_]+", path) if len(word) > 1 and is_name([word])), "")
