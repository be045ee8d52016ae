import pandas as pd
import pytest

from study.corpus.groups import Period, group_by
from study.errors import UserError


def names_of(cells, name="created", **options):
    groups = group_by(pd.Series(cells, name=name, dtype=str), **options)
    return [groups.names[code] if code >= 0 else None for code in groups.codes]


@pytest.mark.parametrize(
    "cell",
    ["2024-03-25", "2024-03-25T23:30:00-05:00", "2024/3/25 9:05", "2024年3月25日(月)", "25.03.2024",
     "Mon Mar 25 12:00:00 +0000 2024", "Mon, 25 Mar 2024 12:00:00 GMT", "March 25th, 2024", "20240325",
     "3/25/24 9:05", "1711368000", "1711368000000", "25-Mar-24", "45376", "45376.75", "25. März 2024",
     "Reviewed in Canada on March 25, 2024", "25 de marzo de 2024", "25 марта 2024 г.", "2024년 3월 25일",
     "2024年3月25日に日本でレビュー済み", "25MAR2024", "25 मार्च 2024", "Mar 25, 2024 at 9:05 PM",
     "20240325120000", "202403251200", "2024032512", "20240325T120000Z", "1711368000000000000",
     "25 tháng 3, 2024", "25 במרץ 2024", "25\u200f/03\u200f/2024", "25/Mar/2024:09:05:07 +0000"],
)  # fmt: skip
def test_dates_are_read_as_people_write_them(cell):
    assert names_of([cell, ""], period=Period.DAY) == ["2024-03-25", None]


def test_the_order_of_day_and_month_is_never_guessed():
    with pytest.raises(UserError, match="--day-first"):
        names_of(["03/04/2024", "05/06/2024"])
    assert names_of(["03/04/2024"], period=Period.MONTH, day_first=False) == ["2024-03"]
    assert names_of(["03/04/2024", "13/06/2024"], period=Period.MONTH) == ["2024-04", "2024-06"]


def test_the_period_suits_the_span():
    days = pd.date_range("2023-01-01", "2023-12-31").strftime("%Y-%m-%d").tolist()
    assert len(set(names_of(days * 2))) == 12
    assert names_of(["2019", "2020"], "year") == ["2019", "2020"]
    for months in (
        ["2024-01", "2024-02"],
        ["202401", "202402"],
        ["Jan '24", "Feb '24"],
        ["January 2024", "Feb-24"],
        ["janvier 2024", "févr. 2024"],
        ["1/2024", "02/2024"],
    ):
        assert names_of(months) == ["2024-01", "2024-02"]


@pytest.mark.parametrize(
    "cells", [["Q1 2024", "Q4 2023"], ["2024Q1", "2023-Q4"], ["1Q24", "Q4 '23"], ["Q1/2024", "2023 4Q"]]
)
def test_quarters_are_dates(cells):
    assert group_by(pd.Series(cells, name="wave", dtype=str)).period is Period.QUARTER
    assert names_of(cells) == ["2024Q1", "2023Q4"]


def test_a_few_unread_dates_are_compared_as_names_with_a_remark(capsys):
    assert names_of(["Spring 2024", "H2 2024"], "date") == ["Spring 2024", "H2 2024"]
    assert "cannot be read as dates" in capsys.readouterr().err


def test_only_a_columns_name_makes_dates_of_numbers_and_unread_dates_are_refused():
    assert names_of(["45376", "45377"], "postcode") == ["45376", "45377"]
    with pytest.raises(UserError, match="cannot be read as dates"):
        names_of([f"{weeks} weeks ago" for weeks in range(20)], "date")


def test_spellings_are_one_group_and_many_numbers_are_ranges():
    assert names_of(["acme", "Acme ", "Acme", "ＡＣＭＥ", "", "Zed"], "brand") == [*["Acme"] * 4, None, "Zed"]
    assert names_of(["5.0", "5", "1"], "stars") == ["5", "5", "1"]
    assert set(names_of(list(map(str, range(1, 21))), "price")) == {"1 – 5", "6 – 10", "11 – 15", "16 – 20"}


@pytest.mark.parametrize("form", ["%y-%m-%d", "%y-%b-%d", "%y%m%d", "%d%m%Y"])
def test_dates_whose_year_could_be_anywhere_are_refused(form):
    with pytest.raises(UserError, match="Write them as 2024-01-31"):
        names_of(pd.date_range("2024-03-01", "2024-04-20").strftime(form), "date")


def test_versions_and_ids_are_neither_dates_nor_amounts():
    for name, cells in {
        "appVersion": ["1.1", "1.10"],
        "version": ["1.2.10"],
        "poster_id": ["1711368000"],
    }.items():
        assert names_of(cells, name) == cells
    assert names_of(["1711368000.000100"], "ts", period=Period.DAY) == ["2024-03-25"]


def test_na_is_a_gap_among_dates_and_numbers_and_a_name_among_names():
    assert names_of(["2024-03-25", "NA"], period=Period.DAY) == ["2024-03-25", None]
    assert names_of(["5", "NA"], "stars") == ["5", None]
    assert names_of(["EU", "NA"], "region") == ["EU", "NA"]
