"""Reading a user's texts into a corpus."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from study.corpus import language_check
from study.corpus.cleaning import duplicate_key
from study.corpus.columns import Columns, MissingColumn, role_column
from study.corpus.labels import kept_classes, label_classes
from study.corpus.layouts import labels_beside, labels_in_file, named_in_paths
from study.corpus.posts import Posts, read_posts, sample_of, source_name
from study.corpus.splits import TEST, TRAIN, assign_splits, split_names
from study.corpus.storage import CORPUS_COLUMNS
from study.errors import UserError, listed
from study.io.spreadsheet import is_rounded
from study.tables.request import Reading
from study.text.language import Language

_FIFTEEN_DIGITS = re.compile(r"\d{15}0{3,}")  # all that a spreadsheet keeps of a longer number


@dataclass(frozen=True)
class ReadOptions:
    language: Language
    encoding: str | None = None
    columns: Columns = field(default_factory=Columns)
    use_labels: bool = True
    classes: bool = False
    label_map: Mapping[str, str] | None = None
    positive_from: float | None = None
    label_file: Path | None = None
    use_ids: bool = True
    check_language: bool = True

    def __post_init__(self) -> None:
        graded, label = self.positive_from is not None, self.columns.label
        for options, clash in {
            "--no-labels or an option about labels": not self.use_labels
            and (label or self.label_file or self.label_map or self.classes or graded),
            "--label-column or --label-file": label and self.label_file,
            "--classes or --positive-from": self.classes and graded,
            "--no-ids or --id-column": not self.use_ids and self.columns.id,
        }.items():
            if clash:
                raise UserError(f"Pass either {options}, not both.")


@dataclass(frozen=True)
class Corpus:
    table: pd.DataFrame
    other_columns: pd.DataFrame
    columns: Columns
    fuller_columns: list[str]
    reading: Reading
    dropped: Counter[str]  # rows, by reason
    test_keys: frozenset[str]


@dataclass
class UnlabelledTally:
    readings: dict[Path, Reading] = field(default_factory=dict)
    texts: Counter[str] = field(default_factory=Counter)  # by what became of them


def read_texts(
    path: Path,
    language: Language | None = None,
    encoding: str | None = None,
    text_column: str | None = None,
    id_column: str | None = None,
) -> pd.DataFrame:
    """`text_id` and `text` of every row of a file, empty texts included."""
    posts = read_posts(path, language, encoding, Columns(text=text_column, id=id_column))
    return pd.DataFrame({"text_id": posts.ids(posts.id_column(path, id_column)), "text": posts.texts})


def read_corpus(source: Path | pd.DataFrame, options: ReadOptions) -> Corpus:
    path = source_name(source)
    posts = read_posts(source, options.language, options.encoding, options.columns)
    table, columns = _find_columns(posts, path, options)
    corpus = pd.DataFrame(
        {"text_id": posts.ids(columns.id), "text": posts.texts, "label": "", "split": TRAIN}
    )
    keys = pd.Series([duplicate_key(text) for text in corpus["text"].tolist()], corpus.index, dtype=str)

    kept, dropped = _usable_rows(corpus, keys, posts)
    corpus, table, keys = corpus[kept], table[kept], keys[kept]
    if corpus.empty:
        raise UserError(f"{path} has no texts in its column {columns.text}.")
    _check_ids(corpus, path)
    _check_language(corpus["text"], path, options)

    if columns.label:
        corpus["label"] = _classes(table[columns.label], path, options)
    if columns.split:
        corpus["split"] = split_names(table[columns.split])
    corpus = assign_splits(corpus, keys).reset_index(drop=True)
    test_keys = frozenset(keys.to_numpy()[corpus["split"] == TEST])
    # Grades say more than the two classes made of them, and a user asks for classes by their column's name.
    is_kept = options.positive_from is not None or (options.classes and columns.label != "label")
    roles = replace(columns, label=None) if is_kept and not options.label_file else columns
    others = _other_columns(table, posts, [*vars(roles).values(), *posts.fuller_columns])
    return Corpus(corpus, others, columns, posts.fuller_columns, posts.reading, dropped, test_keys)


def unlabelled_texts(
    sources: Sequence[Path | pd.DataFrame], corpus: Corpus, options: ReadOptions, tally: UnlabelledTally
) -> Iterator[str]:
    """The files' texts, one file in memory at a time, without copies of test texts."""
    for source in sources:
        path, posts = source_name(source), _unlabelled_posts(source, options)
        tally.readings[path] = posts.reading
        texts = posts.texts[~posts.private()]
        _check_language(texts, path, options)
        for text in texts.tolist():
            key = duplicate_key(text)
            outcome = "no text" if not key else "copy of a test text" if key in corpus.test_keys else "kept"
            tally.texts[outcome] += 1
            if outcome == "kept":
                yield text


def require_known_texts(text_ids: pd.Series, corpus: pd.DataFrame, source: str) -> None:
    """Refuse a user's lists or votes if they name texts that are not in the corpus."""
    if unknown := sorted(set(text_ids) - set(corpus["text_id"])):
        cause = " A spreadsheet has rounded the long ids." if look_rounded(unknown) else ""
        raise UserError(
            f"The {source} name texts that the study does not have: {listed(unknown, 5)}.{cause} "
            f"Its ids look like {listed(corpus['text_id'].head(3))}; `legivec texts` prints them all."
        )


def look_rounded(ids: Sequence[str]) -> bool:
    """Whether a spreadsheet has made 1.29403E+18 or 1294030472427830000 of these ids."""
    return any(map(is_rounded, ids)) or 2 * sum(bool(_FIFTEEN_DIGITS.fullmatch(one)) for one in ids) > len(
        ids
    )


def _find_columns(posts: Posts, path: Path, options: ReadOptions) -> tuple[pd.DataFrame, Columns]:
    """Labels and splits that stand outside the table become columns of it."""
    chosen, table = options.columns, named_in_paths(posts.table)
    label = None
    if options.use_labels and options.label_file:
        label = str(options.label_file)
        table = table.assign(**{label: labels_in_file(options.label_file, posts, options.language)})
    elif options.use_labels:
        label = role_column(table, path, "class" if options.classes else "label", chosen.label, posts.column)
        if not label and (beside := labels_beside(path)):
            raise UserError(
                f"{beside} seems to hold the labels of {path}. Pass --label-file {beside}, or --no-labels."
            )
    if not label and (options.classes or options.label_map or options.positive_from is not None):
        raise UserError(f"{path} has no label column (found: {listed(table.columns)}). Pass --label-column.")
    text_id = posts.id_column(path, chosen.id) if options.use_ids else None
    return table, Columns(
        posts.column, label, text_id, role_column(table, path, "split", chosen.split, posts.column)
    )


def _usable_rows(corpus: pd.DataFrame, keys: pd.Series, posts: Posts) -> tuple[pd.Series, Counter[str]]:
    repeated = corpus["text_id"].duplicated(keep=False)
    reasons = {
        "no text": corpus["text"].str.strip().eq(""),
        "only URLs and handles": keys.eq(""),
        "not public": posts.private(),
        "same id and text as an earlier row": corpus[repeated]
        .duplicated()
        .reindex(corpus.index, fill_value=False),
    }
    dropped = Counter(
        {"above the header": posts.reading.rows_above, "too many cells": posts.reading.uneven_rows}
    )
    kept = pd.Series(True, corpus.index)
    for reason, rows in reasons.items():
        dropped[reason] = int((kept & rows).sum())
        kept &= ~rows
    return kept, +dropped


def _classes(labels: pd.Series, path: Path, options: ReadOptions) -> pd.Series:
    try:
        if options.classes:
            return labels.map(kept_classes(labels, options.label_map or {}))
        return labels.map(label_classes(labels.unique(), options.label_map, options.positive_from))
    except UserError as error:
        raise UserError(f"{path}, column {labels.name}: {error}") from error


def _check_language(texts: pd.Series, path: Path, options: ReadOptions) -> None:
    if options.check_language:
        language_check.require_language(sample_of(texts, language_check.SAMPLE), options.language, path)


def _other_columns(table: pd.DataFrame, posts: Posts, used: list[str | None]) -> pd.DataFrame:
    """Under short names: `tweet.lang` is `lang` when the text is `tweet.full_text`."""
    prefix = posts.column[: posts.column.rfind(".") + 1]
    others: dict[str, pd.Series] = {}
    for name in sorted(table, key=lambda name: not name.startswith(prefix)):
        if name not in used and table[name].ne("").any():
            short = name.removeprefix(prefix)
            while short in others or short in CORPUS_COLUMNS:
                short += " (file)"
            others[short] = table[name]
    return pd.DataFrame(others, table.index).reset_index(drop=True)


def _unlabelled_posts(path: Path | pd.DataFrame, options: ReadOptions) -> Posts:
    """The corpus's text column where the file has it too, and otherwise the one that is found."""
    if chosen := options.columns.text:
        with suppress(MissingColumn):
            return read_posts(path, options.language, options.encoding, Columns(chosen))
    return read_posts(path, options.language, options.encoding, Columns())


def _check_ids(corpus: pd.DataFrame, path: Path) -> None:
    clashes = corpus["text_id"][corpus["text_id"].duplicated()]
    if clashes.empty:
        return
    text_id = clashes.iloc[0]
    first, second = corpus.index[corpus["text_id"] == text_id][:2]
    cause = (
        "A spreadsheet has rounded the long ids. Use the original file, import the id column as text,"
        if look_rounded([text_id])
        else "Make the ids unique, pass another --id-column,"
    )
    raise UserError(
        f"{path}, lines {first} and {second}: different texts share the id {text_id[:40]}. {cause} "
        "or pass --no-ids to have the rows numbered."
    )
