"""Which of a file's columns hold the text, label, id and split."""

import re
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from study.corpus.labels import are_class_names
from study.corpus.splits import are_split_names
from study.errors import UserError, listed
from study.tables import chosen_column, column_key, read_requested
from study.tables.request import Reading, TableRequest
from study.text.language import Language

# Within a role, a name from an earlier line wins; two from one line are ambiguous.
_NAMES = {
    "text": (
        "text",
        "full_text tweet_text tweet tweets body content sentence review review_text review_body post comment "
        "message document 本文 テキスト ツイート ツイート本文 投稿 投稿内容 内容 文 文章 レビュー コメント",
        "raw_content selftext texto",
    ),
    "label": (
        "label ラベル",
        "labels sentiment polarity 極性 感情 ポジネガ",
        "class target stars star rating star_rating overall 評価 星",
    ),
    "class": ("label ラベル", "class labels category topic intent target カテゴリ カテゴリー 分類 クラス"),
    "id": ("text_id", "id_str", "id", "tweet_id status_id post_id doc_id review_id ツイートid 投稿id 番号"),
    "split": ("split", "partition 分割"),
}
_ABOUT_SENTIMENT = re.compile("sentiment|polarity|感情|極性")
_ABOUT_CODES = re.compile("label|rating|ラベル")
_ABOUT_MEASURES = re.compile("conf|prob|count")
_MOST_LABELS = 12


class MissingColumn(UserError):
    """The file has no column by the name or number that the user gave."""


@dataclass(frozen=True)
class Columns:
    """Column names, None where there is none or, as a request, where it should be found."""

    text: str | None = None
    label: str | None = None
    id: str | None = None
    split: str | None = None


def read_text_table(
    source: Path | pd.DataFrame, language: Language | None, encoding: str | None, chosen: Columns
) -> pd.DataFrame:
    named = [name for name in vars(chosen).values() if name and not _is_number(name)]
    by_number = _is_number(chosen.text)
    request = TableRequest(
        language,
        encoding,
        wanted=(*(name for role in _NAMES for name in _usual_names(role)), *named),
        text_names=(chosen.text,) if chosen.text and not by_number else _usual_names("text"),
        by_number=by_number,
    )
    return read_requested(source, request)


def text_column(table: pd.DataFrame, path: Path, chosen: str | None, reading: Reading) -> str:
    if chosen:
        return _required(table, path, chosen)
    # The outermost text is the post's own. Those further in belong to what it quotes or answers.
    for depth in sorted({name.count(".") for name in table}):
        if column := _by_name([name for name in table if name.count(".") == depth], path, "text"):
            return column
    numbered = "".join(f"\n  {number}: {name[:60]}" for number, name in enumerate(table.columns[:20], 1))
    end = f", or with its number if the file has no header:{numbered}" if reading.may_lack_header else "."
    raise UserError(
        f"{path} has no text column (found: {listed(table.columns)}). Pass --text-column with its name{end}"
    )


def role_column(table: pd.DataFrame, path: Path, role: str, chosen: str | None, text: str) -> str | None:
    """In nested records the column is looked for beside the `text` column, and then further out."""
    if chosen:
        return _required(table, path, chosen)
    steps = text.split(".")[:-1]
    for depth in range(len(steps), -1, -1):
        beside = [name for name in table if name.split(".")[:-1] == steps[:depth] and name != text]
        if column := _by_name(beside, path, role):
            return column
    by_cells = {"label": _likely_label, "class": _likely_label, "split": _likely_split}
    return by_cells[role](table.drop(columns=text), path) if role in by_cells else None


def _required(table: pd.DataFrame, path: Path, chosen: str) -> str:
    if column := chosen_column(table, chosen):
        return column
    raise MissingColumn(f"{path} has no column {chosen} (found: {listed(table.columns, 30)}).")


def _usual_names(role: str) -> tuple[str, ...]:
    return tuple(name for line in _NAMES[role] for name in line.split())


def _is_number(name: str | None) -> bool:
    return bool(name and re.fullmatch("[1-9][0-9]{0,2}", name))


def _by_name(columns: list[str], path: Path, role: str) -> str | None:
    for line in _NAMES[role]:
        keys = set(map(column_key, line.split()))
        if matches := [column for column in columns if column_key(column.rpartition(".")[2]) in keys]:
            return _only(matches, path, role)
    return None


def _only(matches: list[str], path: Path, role: str) -> str | None:
    if len(matches) > 1:
        option = "--label-column, or --no-labels" if role in ("label", "class") else f"--{role}-column"
        raise UserError(f"{path} has several {role} columns: {listed(matches)}. Pass {option}.")
    return matches[0] if matches else None


def _few_values(table: pd.DataFrame) -> dict[str, set[str]]:
    """The columns that are mostly filled and hold a few values each, with those values."""
    sample = table.iloc[:: max(1, len(table) // 2000)]
    filled = (name for name in sample if 2 * sample[name].ne("").sum() > len(sample))
    values = {name: set(sample[name].unique()) - {""} for name in filled}
    return {name: found for name, found in values.items() if len(found) <= _MOST_LABELS}


def _likely_label(table: pd.DataFrame, path: Path) -> str | None:
    columns = _few_values(table)
    spelt_out = [name for name, values in columns.items() if len(values) > 1 and are_class_names(values)]
    named = [name for name, values in columns.items() if _is_named_like_labels(name, values)]
    return _only([name for name in spelt_out if name in named] or spelt_out or named, path, "label")


def _is_named_like_labels(name: str, values: set[str]) -> bool:
    """Such as `airline_sentiment`, or `user_rating` if it holds numbers."""
    key = column_key(name)
    holds_codes = _ABOUT_CODES.search(key) and all(re.fullmatch(r"-?\d+(?:\.0)?", value) for value in values)
    return bool(_ABOUT_SENTIMENT.search(key) or holds_codes) and not _ABOUT_MEASURES.search(key)


def _likely_split(table: pd.DataFrame, path: Path) -> str | None:
    named = [name for name in table if re.fullmatch(r"train\W*(?:(?:dev|val\w*)\W*)?test", column_key(name))]
    filled = [name for name, cells in _few_values(table).items() if len(cells) > 1 and are_split_names(cells)]
    return _only(named or filled, path, "split")
