"""The texts of a corpus in groups, by one of its columns: a brand, a period, a range of prices."""

import re
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
import pandas as pd

from study.corpus.labels import are_class_names
from study.errors import UserError, listed
from study.records import NEGATIVE, POSITIVE
from study.tables import column_key, find_column
from study.text.folding import match_key

NO_GROUP = -1
SENTIMENT = "sentiment"
_MOST_PERIODS = 24
_LEAST_TEXTS_PER_PERIOD = 20  # on average
_MOST_PLAIN_NUMBERS = 12
_NAMES_FOR_LABELS = re.compile("sentiment|label|polarity|感情|極性|ラベル")

_SAMPLE = 200
_LEAST_SHARE = 0.9
_ABOUT_TIME = re.compile("time|date|creat|publish|post|year|utc|日|年", re.IGNORECASE)
_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
_YEAR = r"(?:19|20)\d\d"
_NUMBERS = rf"^(\d\d?)[-/.](\d\d?)[-/.]({_YEAR}|\d\d)(?:[ T,].*)?$"
# A pattern, what to make of a match, and that result's format. The time of day and its zone are left off,
# so a post belongs to the day that the file gives.
_FORMS = (
    (rf"^({_YEAR})[-/.年] ?(\d\d?)[-/.月] ?(\d\d?)(?:\D.*)?$", r"\1-\2-\3", "%Y-%m-%d"),
    (rf"^({_YEAR})[-/年] ?(\d\d?)月?$", r"\1-\2", "%Y-%m"),
    (rf"^(?:\w+,? )?({_MONTH})\w*\.? (\d\d?)\w*,? (?:.* )?({_YEAR})(?:\D.*)?$", r"\3-\1-\2", "%Y-%b-%d"),
    (rf"^(?:\w+,? )?(\d\d?)[ -]({_MONTH})\w*\.?[ -]({_YEAR})(?:\D.*)?$", r"\3-\2-\1", "%Y-%b-%d"),
)
# Bare numbers are dates only under a name that says so.
_NUMBER_FORMS = ((rf"^({_YEAR})(?:\.0)?年?$", r"\1", "%Y"), (rf"^({_YEAR}[01]\d[0-3]\d)$", r"\1", "%Y%m%d"))
_EPOCH = r"^(\d{9,10})(?:\d{3}|\d{6})?(?:\.\d+)?$"


class Period(StrEnum):
    DAY = "day"
    WEEK = "week"
    MONTH = "month"
    QUARTER = "quarter"
    YEAR = "year"


_FREQUENCIES = dict(zip(Period, "DWMQY", strict=True))


@dataclass(frozen=True, eq=False)
class Groups:
    column: str
    names: list[str]  # periods, numbers and sentiments in their order; others from the largest down
    codes: np.ndarray  # by text: a place in `names`, or NO_GROUP
    period: Period | None = None
    starts: pd.DatetimeIndex | None = None  # of the periods


def named_column(corpus: pd.DataFrame, others: pd.DataFrame, name: str) -> pd.Series:
    """One of the file's other columns, the labels or the split."""
    ends = (column for column in others if column_key(column).endswith(f".{column_key(name)}"))
    if column := name if name in others else find_column(others, [name]) or min(ends, key=len, default=None):
        return others[column]
    if _NAMES_FOR_LABELS.search(column_key(name)):
        is_sentiment = are_class_names(set(corpus["label"].unique()) - {""})
        return corpus["label"].rename(SENTIMENT if is_sentiment else "label")
    if column_key(name) == "split":
        return corpus["split"]
    advice = "" if len(others.columns) else " A study keeps its file's other columns from `legivec init` on."
    raise UserError(f"The corpus has no column {name} (it has: {listed([SENTIMENT, *others], 30)}).{advice}")


def group_by(cells: pd.Series, period: Period | None = None, day_first: bool | None = None) -> Groups:
    cells = cells.str.strip()
    if (days := parse_dates(cells, day_first)) is not None:
        return _periods(str(cells.name), days, period)
    if period:
        raise UserError(
            f"--period needs a column of dates, and {cells.name} holds {listed(cells.unique(), 3)}."
        )
    filled = cells[cells != ""]
    if len(filled) and filled.str.fullmatch(r"-?(?:0|[1-9]\d{0,8})(?:\.\d+)?").all():
        return _numbers(str(cells.name), filled.astype(float).reindex(cells.index))
    return group_by_value(cells)


def group_by_value(cells: pd.Series) -> Groups:
    """Values that differ only in case or width are one group, under their commonest spelling."""
    counts = cells[cells != ""].value_counts().sort_index().sort_values(ascending=False, kind="stable")
    keys = counts.index.map(match_key)
    spellings = pd.Series(counts.index, keys)[~keys.duplicated()]
    order = counts.groupby(keys, sort=False).sum().sort_values(ascending=False, kind="stable").index
    order = pd.Index(sorted(order, key=lambda key: (key != POSITIVE, key != NEGATIVE)), dtype=str)
    places = pd.Series(order.get_indexer(keys), counts.index)
    codes = places.reindex(cells, fill_value=NO_GROUP).to_numpy(int)
    return Groups(str(cells.name), spellings[order].tolist(), codes)


def _periods(column: str, days: pd.Series, period: Period | None) -> Groups:
    """Unless told, the shortest period that gives a readable number of groups of a useful size."""
    period = period or next((one for one in Period if _suits(days.dropna(), one)), Period.YEAR)
    codes, periods = pd.factorize(days.dt.to_period(_FREQUENCIES[period]), sort=True)
    names = periods.start_time.strftime("%Y-%m-%d") if period is Period.WEEK else periods.astype(str)
    return Groups(column, names.tolist(), codes, period, periods.start_time)


def _suits(days: pd.Series, period: Period) -> bool:
    if period in (Period.DAY, Period.WEEK) and days.dt.is_month_start.all():
        return False
    if period is not Period.YEAR and days.dt.is_year_start.all():
        return False
    most = min(_MOST_PERIODS, max(4, len(days) // _LEAST_TEXTS_PER_PERIOD))
    return days.drop_duplicates().dt.to_period(_FREQUENCIES[period]).nunique() <= most


def _numbers(column: str, numbers: pd.Series) -> Groups:
    """A group for each grade, or for each quarter of the texts where there are many values."""
    if numbers.nunique() > _MOST_PLAIN_NUMBERS:
        # Where most texts share the lowest value, as with likes, that value is a group of its own.
        cuts = np.unique(numbers.quantile([0.25, 0.5, 0.75], interpolation="lower"))
        codes = pd.factorize(pd.cut(numbers, [-np.inf, *cuts, np.inf], labels=False), sort=True)[0]
    else:
        codes = pd.factorize(numbers, sort=True)[0]
    ranges = numbers.groupby(codes).agg(["min", "max"]).drop(index=NO_GROUP, errors="ignore")
    names = [f"{low:.10g}" if low == high else f"{low:.10g} – {high:.10g}" for low, high in ranges.to_numpy()]
    return Groups(column, names, codes)


def parse_dates(cells: pd.Series, day_first: bool | None = None) -> pd.Series | None:
    """Each cell's day, NaT where it has none. None if the column does not hold dates."""
    filled = cells[cells != ""]
    sample = filled.iloc[:: 1 + len(filled) // _SAMPLE]
    named = bool(_ABOUT_TIME.search(str(cells.name)))
    forms = [*_FORMS, *(_NUMBER_FORMS if named else ())]
    patterns = [pattern for pattern, _, _ in forms] + [_NUMBERS] + [_EPOCH] * named
    if sample.empty or sample.str.match("|".join(patterns)).mean() < _LEAST_SHARE:
        return None
    days = pd.Series(pd.NaT, cells.index, "datetime64[s]")
    for pattern, parts, layout in forms:
        days = days.fillna(_parsed(cells, pattern, parts, layout))
    if named:
        seconds = cells[cells.str.match(_EPOCH)].str.replace(_EPOCH, r"\1", regex=True).astype("int64")
        days = days.fillna(pd.to_datetime(seconds, unit="s").dt.normalize())
    days = days.fillna(_day_and_month(cells[cells.str.match(_NUMBERS)], day_first))
    return days if days.notna().any() else None


def _parsed(cells: pd.Series, pattern: str, parts: str, layout: str) -> pd.Series:
    plain = cells[cells.str.match(pattern)].str.replace(pattern, parts, regex=True)
    return pd.to_datetime(plain, format=layout, errors="coerce").astype("datetime64[s]")


def _day_and_month(cells: pd.Series, day_first: bool | None) -> pd.Series:
    """03/04/2024 is settled by the column's other dates, since only one order may fit them all."""
    readings = {}
    for first, parts in ((True, r"\3-\2-\1"), (False, r"\3-\1-\2")):
        readings[first] = _parsed(cells, _NUMBERS, parts, "%Y-%m-%d").fillna(
            _parsed(cells, _NUMBERS, parts, "%y-%m-%d")
        )
    if day_first is not None:
        return readings[day_first]
    if readings[True].count() == readings[False].count() and not readings[True].equals(readings[False]):
        example = cells[readings[True] != readings[False]].iloc[0]
        raise UserError(
            f"The column {cells.name} holds dates such as {example[:40]}, where the day or the month may "
            "come first. Pass --day-first or --month-first."
        )
    return max(readings.values(), key=pd.Series.count)
