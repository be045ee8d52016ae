"""One file's content as a table, whatever its format."""

import zipfile
from collections.abc import Iterator
from io import BytesIO, StringIO
from itertools import islice
from pathlib import Path

import pandas as pd

from study.errors import UserError, listed
from study.tables import delimited, jsonrecords, networks
from study.tables.decoding import decode
from study.tables.header import TOP_ROWS, Row, filled, known_names, to_table
from study.tables.request import Reading, TableRequest, check_shape, check_size, reading_of, with_reading
from study.tables.typed import parquet_table
from study.tables.unpacking import content_suffix

_DELIMITED_SUFFIXES = {".csv", ".tsv", ".tab"}
TABLE_SUFFIXES = {*_DELIMITED_SUFFIXES, *jsonrecords.SUFFIXES, ".parquet", ".xlsx", ".xls", ".car"}

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
WORKBOOK_SIGNATURES = (_ZIP, _OLD_EXCEL)


def parse_table(data: bytes, path: Path, request: TableRequest) -> pd.DataFrame:
    if data.startswith(WORKBOOK_SIGNATURES):
        return to_table(workbook_rows(data, path, request.keys), path, request, "a workbook")
    if data.startswith(b"PAR1\x15"):
        return with_reading(parquet_table(data, path, request), Reading("Parquet"))
    if networks.BLUESKY_HEADER.match(data):
        table = jsonrecords.table(enumerate(networks.bluesky_posts(data, path), 1), path, request)
        return with_reading(table, Reading("a Bluesky repository"))
    text, encoding, notes = decode(data, path, request.language, request.encoding)
    reading = reading_of(table := _parse_text(text, path, request))
    reading.encoding, reading.notes = encoding, [*notes, *reading.notes]
    return table


def _parse_text(text: str, path: Path, request: TableRequest) -> pd.DataFrame:
    suffix = content_suffix(path.name)
    if suffix in jsonrecords.SUFFIXES or jsonrecords.opens_like(text):
        table = jsonrecords.table(jsonrecords.records_in(text, path, request), path, request)
        return with_reading(table, Reading("an X archive" if networks.X_ASSIGNMENT.match(text) else "JSON"))
    check_shape(path, max(text.count("\n"), text.count("\r")))
    if request.posts and suffix not in _DELIMITED_SUFFIXES and not delimited.looks_like_table(text, request):
        lines = enumerate(StringIO(text, newline=None), 1)
        texts = {number: line.rstrip("\n") for number, line in lines if line.strip()}
        table = pd.Series(texts, dtype=str).to_frame(request.text_names[0])
        return with_reading(table, Reading("one text per line", bare_texts=True, bare_lines=True))
    return delimited.table(text, path, request)


def workbook_rows(data: bytes, path: Path, keys: set[str]) -> Iterator[Row]:
    """The rows of the visible sheet whose header has the most known names."""
    from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

    def sheet_rows(sheet: CalamineSheet) -> Iterator[Row]:
        return filled((line, list(map(_cell, row))) for line, row in enumerate(sheet.iter_rows(), 1))

    try:
        if data.startswith(_ZIP):
            check_size(path, sum(part.file_size for part in zipfile.ZipFile(BytesIO(data)).infolist()))
        book = CalamineWorkbook.from_filelike(BytesIO(data))
        visible = (sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible)
        loaded = (book.get_sheet_by_name(name, load_merged_cells=False) for name in visible)
        sheets = [sheet for sheet in loaded if sheet.height]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise UserError(f"{path} is not a readable workbook ({error}). Save it as xlsx or CSV.") from error
    fits = [
        max((known_names(cells, keys) for _, cells in islice(sheet_rows(sheet), TOP_ROWS)), default=0)
        for sheet in sheets
    ]
    best = [sheet for sheet, fit in zip(sheets, fits, strict=True) if fit == max(fits)]
    if len(best) > 1:
        names = listed(sheet.name for sheet in best)
        raise UserError(f"{path} has several sheets that could be meant ({names}). Save one on its own.")
    return sheet_rows(best[0]) if best else iter(())


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        # Excel keeps 15 digits; a longer number shows as 1.29403047242784E+18, so the loss is seen.
        return f"{value:.15G}"
    return str(value)
