import csv
import gzip
import io
import json

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from study.errors import UserError
from study.io.spreadsheet import escape_formula, unescape_formula, write_csv
from study.tables import read_requested, read_table, request
from study.text.language import Language

ROWS = [
    ["id", "text"],
    ["1294030472427835393", "髙橋さんの①番～最高"],
    ["", "NA"],
    ["007", 'a, "b"\nc; d'],
    ["8", "null"],
]


def as_text(rows=ROWS, **dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows(rows)
    return file.getvalue()


def read(tmp_path, name, data, **options):
    (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode())
    table = read_requested(
        tmp_path / name, request.TableRequest(Language.JA, wanted=("id", "text"), **options)
    )
    return [list(table.columns), *table.to_numpy().tolist()]


SAVED = {
    "clean.csv": as_text(),
    "excel.csv": as_text().encode("cp932"),
    "bom.csv": as_text().encode("utf-8-sig"),
    "unicode.txt": as_text(delimiter="\t").encode("utf-16"),
    "semicolons.csv": "sep=;\r\n" + as_text(delimiter=";"),
    "title.csv": as_text([["Tweets, week 1"], [], *ROWS]),
    "blank.csv": as_text([[], ROWS[0], ["", ""], *ROWS[1:], [" "]]),
    "padded.csv": as_text([["", *row, ""] for row in ROWS]),
    "joined.csv": as_text(ROWS[:3]) + "\ufeff" + as_text([ROWS[0], *ROWS[3:]]),
    "packed.csv.gz": gzip.compress(as_text().encode()),
    "lines.jsonl": "\n".join(json.dumps(dict(zip(ROWS[0], row, strict=True))) for row in ROWS[1:]),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, name):
    assert read(tmp_path, name, SAVED[name], text_names=("text",)) == ROWS


def test_a_workbook_keeps_text_as_text(tmp_path, write_xlsx):
    rows = [*ROWS[1:], ["9", "=1+1"], ["10", "{=A1}"]]
    write_xlsx(pd.DataFrame(rows, columns=ROWS[0]), tmp_path / "a.xlsx")
    assert read_table(tmp_path / "a.xlsx").to_numpy().tolist() == rows


def test_json_numbers_are_not_rounded(tmp_path):
    lines = '{"id": 1294030472427835393, "text": 123}\n{"id": null, "text": "cut \\ud83d"}'
    assert read(tmp_path, "a.jsonl", lines)[1:] == [["1294030472427835393", "123"], ["", "cut "]]


def test_plain_lines_keep_their_commas_and_quotes(tmp_path):
    lines = ['"Hi", she said', "one, two", "text", 'open " quote']
    assert read(tmp_path, "a.txt", "\n".join(lines), text_names=("text",))[1:] == [[line] for line in lines]


@pytest.mark.parametrize("texts", [['"Hi" she said', "b"], ['"opens', "b", 'closes"']])
def test_quotes_in_an_unquoted_tsv_belong_to_the_text(tmp_path, texts):
    rows = [["id", "text"], *([str(number), text] for number, text in enumerate(texts))]
    assert read(tmp_path, "a.tsv", "\n".join(map("\t".join, rows))) == rows


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.csv", "", "is empty"),
        ("a.csv", "id,text\n1,a\n2,b,c\n3,d\n", "line 3: 3 cells"),
        ("a.csv", 'id,text\n1,a\n2,"b\n3,c\n', "line 3: a quote"),
        ("a.csv", "text,Text\na,b\n", "two columns"),
        ("a.csv", "id,text\n1," + "a" * 1_000_001, "longer than"),
        ("a.csv.gz", gzip.compress(b"text\n" * 99, mtime=0)[:-9], "gzip"),
        ("a.jsonl", '{"text": "a"}\n{"text": }', "line 2"),
        ("a.jsonl", "[" * 100_000, "nested"),
        ("a.xlsx", b"PK\x03\x04 cut off", "workbook"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_broken_file_is_refused_with_the_cause(tmp_path, name, data, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path, name, data)


def test_a_file_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(request, "MAX_BYTES", 1 << 20)
    with pytest.raises(UserError, match="more than 1 MB"):
        read(tmp_path, "a.csv.gz", gzip.compress(b"text\n" * 300_000, mtime=0))


def test_encoding_overrides_detection(tmp_path):
    assert read(tmp_path, "a.csv", "text\nпривет".encode("koi8-r"), encoding="koi8-r")[1] == ["привет"]
    with pytest.raises(UserError, match="--encoding"):
        read(tmp_path, "a.csv", "text\na", encoding="klingon")


cells = st.text(st.sampled_from("ab ,;\t\"'\n|=+-@あ😀"), max_size=8)


@given(st.lists(cells, min_size=1, max_size=6))
def test_any_cell_survives_a_spreadsheet_file(tmp_path_factory, texts):
    path = tmp_path_factory.mktemp("csv") / "a.csv"
    write_csv(pd.DataFrame({"id": range(len(texts)), "text": texts}), path)
    stored = read_table(path, wanted=["id", "text"])["text"]
    assert not any(cell.lstrip().startswith(("=", "+", "-", "@")) for cell in stored)
    assert [unescape_formula(cell).lstrip(" ") for cell in stored] == [text.lstrip(" ") for text in texts]


@given(cells)
def test_protection_can_be_undone(cell):
    assert unescape_formula(escape_formula(cell)) == cell
