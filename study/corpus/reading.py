"""Reading a user's texts into a corpus, and saying how, so that a misreading shows before any training."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from study.corpus.cleaning import duplicate_key
from study.corpus.columns import Columns, MissingColumn, role_column
from study.corpus.labels import are_class_names, kept_classes, label_classes
from study.corpus.language_check import require_language
from study.corpus.posts import Posts, read_posts, sample_of
from study.corpus.splits import TEST, TRAIN, are_split_names, assign_splits, split_names
from study.corpus.storage import CORPUS_COLUMNS
from study.errors import UserError, listed, plural
from study.io.spreadsheet import is_rounded
from study.tables import find_column
from study.tables.archives import FILE, FOLDER
from study.tables.decoding import read_text
from study.tables.request import Reading
from study.text.language import Language

_FIFTEEN_DIGITS = re.compile(r"\d{15}0{3,}")  # all that a spreadsheet keeps of a longer number

_SHOWN_CHARACTERS = 160
_MOST_COUNTS = 12
_CUT_SHORT = r"…(?: https://t\.co/\w+)$|^RT @\w+: .*…$"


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
    reading: Reading
    dropped: Counter[str]  # rows, by reason
    test_keys: frozenset[str]


def read_texts(
    path: Path,
    language: Language | None = None,
    encoding: str | None = None,
    text_column: str | None = None,
    id_column: str | None = None,
) -> pd.DataFrame:
    """`text_id` and `text` of every row of a file, empty texts included."""
    posts = read_posts(path, language, encoding, Columns(text=text_column, id=id_column))
    return posts.identified(posts.id_column(id_column))


def read_corpus(source: Path | pd.DataFrame, options: ReadOptions) -> Corpus:
    posts = read_posts(source, options.language, options.encoding, options.columns)
    path, (table, columns) = posts.path, _find_columns(posts, options)
    corpus = posts.identified(columns.id).assign(label="", split=TRAIN)
    keys = pd.Series([duplicate_key(text) for text in corpus["text"].tolist()], corpus.index, dtype=str)

    kept, dropped = _usable_rows(corpus, keys, posts)
    corpus, table, keys = corpus[kept], table[kept], keys[kept]
    if corpus.empty:
        raise UserError(f"{path} has no texts in its column {columns.text}.")
    _check_ids(corpus, path)
    if options.check_language:
        require_language(corpus["text"].tolist(), options.language, path)

    if columns.label:
        corpus["label"] = _classes(table[columns.label], path, options)
    if columns.split:
        corpus["split"] = split_names(table[columns.split])
    corpus = assign_splits(corpus, keys).reset_index(drop=True)
    test_keys = frozenset(keys.to_numpy()[corpus["split"] == TEST])
    # The label column is also kept if it holds grades or named classes, so that `concepts --by` finds it.
    is_kept = options.positive_from is not None or (options.classes and columns.label != "label")
    roles = replace(columns, label=None) if is_kept and not options.label_file else columns
    others = _other_columns(table, posts, list(vars(roles).values()))
    return Corpus(corpus, others, columns, posts.reading, dropped, test_keys)


def unlabelled_texts(
    sources: Sequence[Path | pd.DataFrame], corpus: Corpus, options: ReadOptions, account: list[str]
) -> Iterator[str]:
    """The files' texts, one file in memory at a time, without copies of test texts. It adds to `account`."""
    outcomes: Counter[str] = Counter()
    for source in sources:
        posts = _unlabelled_posts(source, options)
        account.append(f"Read {posts.path} as {posts.reading}.")
        texts = posts.texts[~(posts.private() | posts.placeholders())].tolist()
        if options.check_language:
            require_language(texts, options.language, posts.path)
        for text in texts:
            key = duplicate_key(text)
            outcome = "no text" if not key else "copy of a test text" if key in corpus.test_keys else "kept"
            outcomes[outcome] += 1
            if outcome == "kept":
                yield text
    if sources:
        account.append(f"Unlabelled texts: {_counts(outcomes)}")


def require_known_texts(text_ids: pd.Series, corpus: pd.DataFrame, source: str) -> None:
    """Refuse a user's lists or votes if they name texts that are not in the corpus."""
    if unknown := sorted(set(text_ids) - set(corpus["text_id"])):
        cause = " A spreadsheet has rounded the long ids." if _look_rounded(unknown) else ""
        raise UserError(
            f"The {source} name texts that the study does not have: {listed(unknown, 5)}.{cause} "
            f"Its ids look like {listed(corpus['text_id'].head(3))}; `legivec texts` prints them all."
        )


def _look_rounded(ids: Sequence[str]) -> bool:
    """Whether a spreadsheet has made 1.29403E+18 or 1294030472427830000 of these ids."""
    padded = list(filter(_FIFTEEN_DIGITS.fullmatch, ids))
    return any(map(is_rounded, ids)) or 2 * len(padded) > len(ids)


def _find_columns(posts: Posts, options: ReadOptions) -> tuple[pd.DataFrame, Columns]:
    """Labels and splits that stand outside the table become columns of it."""
    path, chosen, table = posts.path, options.columns, _named_in_paths(posts.table)
    label = None
    if options.use_labels and options.label_file:
        label = str(options.label_file)
        table = table.assign(**{label: _labels_in_file(options.label_file, posts, options.language)})
    elif options.use_labels:
        label = role_column(table, path, "class" if options.classes else "label", chosen.label, posts.column)
        # Such as val_labels.txt for val_text.txt.
        files = (path.parent / re.sub("texts?", word, path.name, count=1) for word in ("labels", "label"))
        if not label and (beside := next((file for file in files if file != path and file.is_file()), None)):
            raise UserError(
                f"{beside} seems to hold the labels of {path}. Pass --label-file {beside}, or --no-labels."
            )
    if not label and (options.classes or options.label_map or options.positive_from is not None):
        raise UserError(f"{path} has no label column (found: {listed(table.columns)}). Pass --label-column.")
    text_id = posts.id_column(chosen.id) if options.use_ids else None
    split = role_column(table, path, "split", chosen.split, posts.column)
    return table, Columns(posts.column, label, text_id, split)


def _usable_rows(corpus: pd.DataFrame, keys: pd.Series, posts: Posts) -> tuple[pd.Series, Counter[str]]:
    repeated = corpus[corpus["text_id"].duplicated(keep=False)]
    reasons = {
        "no text": corpus["text"].str.strip().eq(""),
        "only URLs and handles": keys.eq(""),
        "written by the program": posts.placeholders(),
        "not public": posts.private(),
        "same id and text as an earlier row": corpus.index.isin(repeated.index[repeated.duplicated()]),
    }
    dropped, kept = posts.reading.dropped, pd.Series(True, corpus.index)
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
        if _look_rounded([text_id])
        else "Make the ids unique, pass another --id-column,"
    )
    raise UserError(
        f"{path}, lines {first} and {second}: different texts share the id {text_id[:40]}. {cause} "
        "or pass --no-ids to have the rows numbered."
    )


def _labels_in_file(path: Path, posts: Posts, language: Language) -> pd.Series:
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


def _named_in_paths(table: pd.DataFrame) -> pd.DataFrame:
    """Add `label` and `split` where the rows came from files such as train/pos/1.txt or test.csv."""
    source = next((name for name in (FOLDER, FILE) if name in table), None)
    if source is None:
        return table
    words = {path: re.findall(r"[^\W_]{2,}", path) for path in table[source].unique()}
    for role, is_name in (("label", are_class_names), ("split", are_split_names)):
        found = {path: next((word for word in own if is_name([word])), "") for path, own in words.items()}
        if len(set(found.values()) - {""}) > 1 and not find_column(table, [role]):
            table = table.assign(**{role: table[source].map(found)})
    return table


def describe_corpus(corpus: Corpus, path: Path) -> list[str]:
    table = corpus.table
    roles = ", ".join(f"{role} = {name}" for role, name in vars(corpus.columns).items() if name)
    dropped = f" ({_counts(corpus.dropped)})" if corpus.dropped else ""
    lines = [f"Read {path} as {corpus.reading}.", f"Columns: {roles}"]
    if unused := [name for name in corpus.other_columns if name != corpus.columns.label]:
        lines.append(f"Unused columns, kept with the corpus and hidden from judges: {listed(unused, 20)}")
    lines.append(f"Kept {plural(len(table), 'row')}, dropped {corpus.dropped.total():,}{dropped}.")
    if _look_rounded(ids := sample_of(table["text_id"], 1000)):
        lines.append(
            f"Warning: a spreadsheet has rounded the long ids ({listed(ids[:2])}), so they no longer name "
            "the original posts. To keep them, use the original file or import the id column as text."
        )
    if (cut := table["text"].str.contains(_CUT_SHORT)).mean() > 0.01:
        lines.append(
            f"Warning: {plural(cut.sum(), 'text')} may be cut short with an ellipsis. "
            "If another column has them whole, pass it as --text-column."
        )
    if copies := table["copy_of"].ne("").sum():
        lines.append(f"Copies and retweets: {copies:,}; each counts as one text with its original.")
    if table["label"].ne("").any():
        lines.append(f"Labels: {_counts(table['label'].replace('', 'unlabelled').value_counts().to_dict())}")
    else:
        lines.append("No labels, so the F-scores will be left out. --label-column names a column of them.")
    lines += [f"Split: {_counts(table['split'].value_counts().to_dict())}", "Texts as stored:"]
    shown = table.iloc[sorted({0, len(table) // 2, len(table) - 1})]
    for text_id, text in shown[["text_id", "text"]].to_numpy():
        line = text.replace("\n", " ⏎ ")
        lines.append(f"  {text_id[:40]}: {line[:_SHOWN_CHARACTERS]}{'…' if line[_SHOWN_CHARACTERS:] else ''}")
    return lines


def _counts(counts: Mapping[str, int]) -> str:
    shown = [f"{name[:40]} {count:,}" for name, count in counts.items()]
    rest = [f"and {len(shown) - _MOST_COUNTS:,} more"] if len(shown) > _MOST_COUNTS else []
    return ", ".join(shown[:_MOST_COUNTS] + rest) or "none"
