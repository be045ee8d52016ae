"""The texts of a corpus in groups, by one of its columns: a brand, a period, a range of prices."""

import re
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from functools import cache

import numpy as np
import pandas as pd
from babel import Locale

from study.corpus.labels import are_class_names
from study.errors import UserError, listed
from study.io.terminal import say
from study.records import NEGATIVE, POSITIVE
from study.tables import chosen_column, column_key
from study.text.folding import match_key

NO_GROUP = -1
SENTIMENT = "sentiment"
_MOST_PERIODS = 24
_LEAST_TEXTS_PER_PERIOD = 20  # on average
_MOST_PLAIN_NUMBERS = 12
_NAMES_FOR_LABELS = re.compile("sentiment|label|polarity|感情|極性|ラベル")

_SAMPLE = 200
_LEAST_SHARE = 0.9
# Bare numbers are dates only under a name that says so.
_ABOUT_TIME = re.compile(
    r"(?i)time|date|datum|fecha|zeit|creat|publish|post|submit|year|month|when|utc|^ts$|日|年"
)
# Numbers under such a name have no order, and version 1.10 is neither 1.1 nor a date.
_ABOUT_CODES = re.compile(r"(?i)(?<!con)version|バージョン|(?:[\W_]id|(?-i:I[dD])|code|ed.?by)$")
_MISSING = ["", "NA", "N/A", "#N/A", "NaN", "nan", "NaT", "None", "NULL", "null"]  # among dates or numbers
_ABOUT_DAYS = re.compile(
    r"(?<!up)(?<!candi)date|datum|fecha|^(?:day|time|when|sent)$|stamp|(?:created|published|posted)(?!.?by)|日[付時]|日$",
    re.IGNORECASE,
)
_LIKE_A_DATE = r"\d[^\d.]|[^\d.]\d|^\d{6}"
_CLOCK = r"(?:T|\b)\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[AaPp][Mm]| ?[-+]\d\d:?\d\d)?"
_YEAR, _DAY, _MONTH = r"(?P<year>(?:19|20)\d\d)", r"(?P<day>\d\d?)", r"(?P<month>\d\d?)"
_NAMED_MONTH = rf"\0{_MONTH}\0"
_QUARTER = r"(?=q\d|\dq)q?(?P<quarter>[1-4])q?"
_DATES = [
    re.compile(rf"(?<![\d\0]){form}(?![\d\0])")
    for form in (
        rf"{_YEAR}[-/.年년] ?{_MONTH}[-/.月월] ?{_DAY}",
        rf"{_DAY}(?P<either_way>[-/.]) ?{_MONTH}[-/.] ?{_YEAR}",
        rf"^{_DAY}(?P<either_way>[-/.]){_MONTH}[-/.](?P<year>\d\d)",
        rf"{_DAY}\D{{0,6}}{_NAMED_MONTH}\D{{0,6}}{_YEAR}",
        rf"{_NAMED_MONTH}\W{{0,2}}{_DAY}\D{{1,12}}{_YEAR}",
        rf"{_YEAR}\W{{1,2}}{_NAMED_MONTH}\W{{0,2}}{_DAY}",
        rf"{_DAY}[-/ ]?{_NAMED_MONTH}[-/ ]?(?P<year>\d\d)",
        rf"^\D*{_NAMED_MONTH}\D{{0,6}}{_YEAR}",
        rf"^{_NAMED_MONTH}(?:-| ?['’])(?P<year>\d\d)$",
        rf"^{_YEAR}[-/年] ?{_MONTH}月?$",
        rf"^{_MONTH}[-/]{_YEAR}$",
        rf"^{_QUARTER}\W{{0,2}}(?P<year>(?:19|20)?\d\d)$",
        rf"^{_YEAR}\W?{_QUARTER}$",
    )
]
_BARE_DATES = [
    re.compile(rf"^{_YEAR}(?:\.0)?年?$"),
    re.compile(rf"^{_YEAR}(?P<month>[01]\d)(?P<day>[0-3]\d)?$"),
]
# The time in 20240131T0930 or 202401310930, which would pass for seconds or milliseconds since 1970.
_PACKED_CLOCK = r"^((?:19|20)\d\d(?:0\d|1[0-2])[0-3]\d)[T_ -]?[0-2]\d(?:[0-5]\d){0,2}(?:\.\d+)?Z?$"
_EPOCH = r"^(\d{9,10})(?:\d{3}){0,3}(?:\.\d+)?$"
_SPREADSHEET_DAY = r"^([2-5]\d{4})(?:[.,]\d+)?$"
_MONTH_LANGUAGES = (
    "en de fr es pt it nl sv da nb fi pl cs hr hu ro tr id ru uk el ar he hi th vi fa bn ca sk bg"
)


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
    if column := chosen_column(others, name):
        return others[column]
    if _NAMES_FOR_LABELS.search(column_key(name)):
        is_sentiment = are_class_names(set(corpus["label"].unique()) - {""})
        return corpus["label"].rename(SENTIMENT if is_sentiment else "label")
    if column_key(name) == "split":
        return corpus["split"]
    raise UserError(f"The corpus has no column {name} (it has: {listed([SENTIMENT, *others], 30)}).")


def group_by(cells: pd.Series, period: Period | None = None, day_first: bool | None = None) -> Groups:
    cells, name = cells.str.strip(), str(cells.name)
    filled, is_about_days = cells[~cells.isin(_MISSING)], _ABOUT_DAYS.search(name)
    if _ABOUT_CODES.search(name) and not (period or is_about_days) and filled.str.fullmatch(r"[\d.]+").all():
        return group_by_value(cells)
    if (days := parse_dates(cells, day_first)) is not None:
        return _periods(name, days, period)
    if period or (is_about_days and filled.str.contains(_LIKE_A_DATE).mean() > 0.5):
        unread = f"The column {name} holds {listed(filled.unique(), 3)}, which cannot be read as dates."
        if period or filled.nunique() > _MOST_PLAIN_NUMBERS:
            raise UserError(f"{unread} Write them as 2024-01-31, or rename the column to keep them as names.")
        say(f"{unread} They are compared as they are, with no trend. For one, write them as 2024-01-31.")
    if len(filled) and filled.str.fullmatch(r"-?(?:0|[1-9]\d{0,8})(?:\.\d+)?").all():
        return _numbers(name, filled.astype(float).reindex(cells.index))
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
    period = period or _suitable_period(days.dropna())
    codes, periods = pd.factorize(days.dt.to_period(_FREQUENCIES[period]), sort=True)
    names = periods.start_time.strftime("%Y-%m-%d") if period is Period.WEEK else periods.astype(str)
    return Groups(column, names.tolist(), codes, period, periods.start_time)


def _suitable_period(days: pd.Series) -> Period:
    """The shortest that gives a readable number of groups of a useful size."""
    most, dates = min(_MOST_PERIODS, max(4, len(days) // _LEAST_TEXTS_PER_PERIOD)), days.drop_duplicates().dt
    # A date that names only its month, quarter or year stands for the first day of that.
    starts = dates.is_month_start, dates.is_month_start, dates.is_quarter_start, dates.is_year_start
    for period, starts_a_longer_one in zip(Period, starts, strict=False):
        if not starts_a_longer_one.all() and dates.to_period(_FREQUENCIES[period]).nunique() <= most:
            return period
    return Period.YEAR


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
    """Each cell's day, NaT where it has none. None if the column does not hold dates.

    The time of day and its zone are left off, so a post belongs to the day that the file gives.
    """
    name, filled = str(cells.name), cells[~cells.isin(_MISSING)]
    if filled.empty:
        return None
    if _ABOUT_TIME.search(name) and filled.str.match(_PACKED_CLOCK).mean() >= _LEAST_SHARE:
        filled = filled.str.replace(_PACKED_CLOCK, r"\1", regex=True)
    for about, pattern, unit, origin in (
        (_ABOUT_TIME, _EPOCH, "s", "unix"),
        (_ABOUT_DAYS, _SPREADSHEET_DAY, "D", "1899-12-30"),
    ):
        if about.search(name) and (is_count := filled.str.match(pattern)).mean() >= _LEAST_SHARE:
            counts = filled[is_count].str.replace(pattern, r"\1", regex=True).astype("int64")
            return pd.to_datetime(counts, unit=unit, origin=origin).dt.normalize().reindex(cells.index)
    filled = filled.str.replace(_CLOCK, " ", regex=True).str.replace("\u200f", "")
    sample = filled.iloc[:: 1 + len(filled) // _SAMPLE].tolist()
    forms = [*_DATES, *(_BARE_DATES if _ABOUT_TIME.search(name) else ())]

    def count(language: str) -> int:
        return sum(bool(_date_in(cell, forms, language)) for cell in sample)

    # Loading every language's months takes a while, so it is done only if English leaves a dated cell unread.
    with_names = sum(bool(re.search(r"[^\s\d]{3}.{0,6}\d\d", cell)) for cell in sample)
    is_foreign = 2 * with_names > len(sample) > count("en")
    language = max(_MONTH_LANGUAGES.split(), key=count) if is_foreign else "en"
    if count(language) < _LEAST_SHARE * len(sample):
        return None
    found = {cell: date for cell in filled.unique() if (date := _date_in(cell, forms, language))}
    if _may_begin_with_the_year(list(found.values())):
        raise UserError(
            f"The column {name} holds dates such as {min(found)[:40].strip()}, where the year may come first "
            "or last. Write them as 2024-01-31."
        )
    by_day, by_month = (
        filled.map({cell: _day(date, first) for cell, date in found.items()}) for first in (True, False)
    )
    if day_first is None:
        # 03/04/2024 is settled by the column's other dates, since only one order may fit them all.
        if by_day.count() == by_month.count() and not by_day.equals(by_month):
            example = cells[(by_day != by_month).idxmax()]
            raise UserError(
                f"The column {name} holds dates such as {example[:40]}, where the day or the month may "
                "come first. Pass --day-first or --month-first."
            )
        day_first = by_day.count() >= by_month.count()
    days = by_day if day_first else by_month
    return pd.to_datetime(days).reindex(cells.index) if days.count() else None


def _may_begin_with_the_year(dates: list[dict[str, str]]) -> bool:
    """As in 24-01-05 and 24-02-17, where the supposed years vary more than the supposed days."""
    short = [date for date in dates if "day" in date and len(date["year"]) == 2]
    firsts, lasts = ({int(date[part]) for date in short} for part in ("day", "year"))
    # Beside a month's name the year is nearly always last, so it takes more to doubt that.
    least = len(firsts) if any("either_way" in date for date in short) else max(len(firsts), 12)
    return least < len(lasts) and min(firsts) > 12 and max(lasts) <= 31


def _date_in(cell: str, forms: list[re.Pattern[str]], language: str) -> dict[str, str] | None:
    names, months = _month_names(language)
    marked = names.sub(lambda name: f"\0{months[name[0]]}\0", match_key(cell[:200]))
    return next((found.groupdict() for form in forms if (found := form.search(marked))), None)


@cache
def _month_names(language: str) -> tuple[re.Pattern[str], dict[str, int]]:
    months = {
        match_key(name).rstrip("."): number
        for context in ("format", "stand-alone")
        for width in ("wide", "abbreviated")
        for number, name in Locale(language).months[context][width].items()
    }
    months |= {"sep": 9, "sept": 9, "mär": 3, "mrz": 3}
    names = "|".join(map(re.escape, sorted(months, key=len, reverse=True)))
    # Hebrew joins its "in" (U+05D1) to the month.
    return re.compile(rf"(?<![^\W\d\u05d1])(?:{names})(?![^\W\d])"), months


def _day(parts: dict[str, str], day_first: bool) -> datetime | None:
    year, month, day = (int(parts.get(part) or 1) for part in ("year", "month", "day"))
    month = 3 * int(parts["quarter"]) - 2 if "quarter" in parts else month
    if "either_way" in parts and not day_first:
        month, day = day, month
    try:
        return datetime(year if year > 99 else year + (2000 if year < 69 else 1900), month, day)
    except ValueError:
        return None
