"""Spreadsheets that people fill in: a row per item, and a narrow column for a tick before each word."""

import io
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from exports.escaping import csv_line, pad_cells, spell_out_controls, truncate
from exports.options import Blank
from exports.platforms.platform import Platform
from exports.receiving.cells import mark_of
from exports.receiving.results import ANSWER_NAMES, ITEM, WORKER_NAMES, Results, ResultsFile, SentItem
from exports.receiving.ticks import NONE, Answer
from exports.sending import Bundle, ShownItem
from study.errors import UserError
from study.io.spreadsheet import escape_formula, unescape_formula
from study.tables import column_key
from study.text.folding import match_key

_MAX_CELL = 16_000  # Excel's 32,767 counts an emoji as two


class Sheets(Platform):
    name = "csv"
    header_names = ("tick_1", "word_1", "text")

    def export(self, bundle: Bundle) -> None:
        bundle.facts["is_sheet"] = True
        pairs = (f"{name}_{number}" for number in range(1, bundle.width + 1) for name in ("tick", "word"))
        header = ["worker", ITEM, "text", *([] if bundle.one_choice else [NONE]), *pairs]
        for number, batch in enumerate(bundle.batches, 1):
            for part, run in enumerate(batch, 1):
                name = f"batch-{number}" + (f"-part-{part}" if len(batch) > 1 else "")
                rows = [_row(bundle.shown(item, _fit), bundle) for item in run]
                lines = (csv_line(map(escape_formula, row)) for row in [header, *rows])
                # Without the byte-order mark, Excel garbles Japanese.
                bundle.files[f"{name}.csv"] = "".join(lines).encode("utf-8-sig")
                bundle.files[f"{name}.xlsx"] = _workbook(header, rows)
                bundle.uploads.append((f"{name}.xlsx", number, len(rows)))

    def recognises(self, file: ResultsFile) -> bool:
        return file.has(ITEM, "tick_1")

    def read(self, file: ResultsFile) -> Results:
        if not self.recognises(file):
            return super().read(file)
        results = super().read(file) if _has_typed_answers(file) else _read_ticked_cells(file)
        _check_alignment(file, results.items)
        return results


def _tick_columns(file: ResultsFile) -> dict[str, str]:
    """The choice that each stands for."""
    found = {column: re.fullmatch(rf"tick(\d+)|({NONE})", column_key(column)) for column in file.table}
    return {column: name[1] or name[2] for column, name in found.items() if name}


def _has_typed_answers(file: ResultsFile) -> bool:
    """Whether the answers are in one added column, and not in the cells for ticks."""
    if file.options.answer_column:
        return True
    if not any(map(str.strip, file.cells(*ANSWER_NAMES))):
        return False
    if any(mark_of(cell) for column in _tick_columns(file) for cell in file.table[column].unique()):
        raise UserError(
            f"{file.path} has both ticks and a column {file.column('answer', ANSWER_NAMES)}. "
            "Empty or rename the one that does not hold the answers."
        )
    return True


def _read_ticked_cells(file: ResultsFile) -> Results:
    columns = _tick_columns(file)
    if not any(cell.strip() for column in columns for cell in file.table[column].unique()):
        raise UserError(f"{file.path} has no tick in it. Import the copy that the worker filled in.")
    items, workers = file.items(ITEM), _signed(file)
    file.require_flags("tick", items)
    results = Results(
        items, workers, file.flagged(columns, workers, items), file.seconds(), blank=Blank.SKIPPED
    )
    return replace(results, answers=_tell_none_from_skips(file, results))


def _tell_none_from_skips(file: ResultsFile, results: Results) -> list[Answer]:
    """The answers, with "nothing relates" told from a skip: taking one for the other raises every rate.

    A row of zeros or crosses is an answer. Empty rows are skips, unless a worker left several among their
    answers and never used the column `none`, which they may have overlooked.
    """
    answers = list(results.answers)
    rows = zip(results.items, file.cells("tick_1"), file.cells(NONE), strict=True)
    by_worker = defaultdict(list)
    for place, (item, first, none) in enumerate(rows):
        if not item.one_choice:
            by_worker[results.workers[place]].append(place)
            if not answers[place] and first.strip() and (not none.strip() or mark_of(none)):
                answers[place] = (NONE,)
    gaps: list[int] = []
    for places in by_worker.values():
        if file.options.blank or any(NONE in answers[place] for place in places):
            continue
        last = max((place for place in places if answers[place]), default=len(answers))
        empty = [place for place in places if place < last and not answers[place]]
        gaps += empty if len(empty) > 1 else []
    file.refuse_any(
        dict.fromkeys(gaps, f"nothing is ticked, and this worker never used the column {NONE}"),
        "If no word related there, pass --blank none. If those texts were skipped, pass --blank skipped.",
    )
    return answers


def _check_alignment(file: ResultsFile, items: Sequence[SentItem]) -> None:
    """Refuse rows whose words are another item's, as after sorting some columns and not the others."""
    width = max((len(item.words) for item in items), default=0)
    names = [f"word_{number}" for number in range(1, width + 1)]
    if not file.has("word_1"):
        return
    problems = {}
    for place, (item, *cells) in enumerate(zip(items, *map(file.cells, names), strict=True)):
        if tuple(cells[: len(item.words)]) != item.words and not _mostly_equal(item.words, cells):
            problems[place] = "its words are not those of its item, as if some columns were sorted alone"
    file.refuse_any(problems)


def _mostly_equal(words: Sequence[str], cells: Sequence[str]) -> bool:
    """Excel rewrites words that look like numbers or dates, and saves what an encoding lacks as "?"."""
    same = [
        match_key(_fit(word)) == match_key(unescape_formula(cell))
        for word, cell in zip(words, cells, strict=False)
        if not re.search(r"[\d?]", cell)
    ]
    return 2 * sum(same) >= len(same)


def _signed(file: ResultsFile) -> list[str]:
    """A sheet's one name counts for all its rows."""
    cells = [unescape_formula(cell).strip() for cell in file.workers(*WORKER_NAMES)]
    names = set(cells) - {""}
    if not names and not (file.options.worker or file.options.anonymous):
        raise UserError(
            f"{file.path} does not say whose it is. Fill in its worker column, or pass --worker NAME."
        )
    return [*names] * len(cells) if len(names) == 1 else cells


def _fit(text: str) -> str:
    return truncate(spell_out_controls(text), _MAX_CELL)


def _row(shown: ShownItem, bundle: Bundle) -> list[str]:
    pairs = (cell for word in pad_cells(shown.words, bundle.width) for cell in ("", word))
    return ["", shown.id, shown.text, *([] if bundle.one_choice else [""]), *pairs]


def _workbook(header: list[str], rows: list[list[str]]) -> bytes:
    from xlsxwriter import Workbook

    content = io.BytesIO()
    with Workbook(content, {"in_memory": True}) as book:
        # A fixed date makes the same sheet the same bytes, so a second export can tell it was not filled in.
        book.set_properties({"created": datetime(2000, 1, 1)})
        plain = {
            "valign": "vcenter",
            "text_wrap": True,
            "num_format": "@",
            "bottom": 1,
            "border_color": "#BBBBBB",
        }
        fixed, heading = book.add_format(plain), book.add_format({"bold": True})
        to_fill = book.add_format({**plain, "bg_color": "#FFF6D5", "align": "center", "border": 1})
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 3)
        for column, name in enumerate(header):
            is_box = name == NONE or name.startswith("tick")
            sheet.set_column(column, column, 7 if is_box else 44 if name == "text" else 13)
            sheet.write_string(0, column, name, heading)
            for number, row in enumerate(rows, 1):
                if row[column]:
                    sheet.write_string(number, column, row[column], fixed)
                else:
                    wanted = name == NONE or (is_box and row[column + 1]) or (column, number) == (0, 1)
                    sheet.write_blank(number, column, None, to_fill if wanted else fixed)
    return content.getvalue()
