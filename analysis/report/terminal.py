"""The finding and the main tables, on stdout."""

import sys

from rich import box
from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

from analysis.report.document import Cell, Document, Table
from analysis.report.markup import one_line

_MAX_ROWS = 60


def print_summary(document: Document) -> None:
    # Piped output has no width to fit, and whoever searches it wants whole lines.
    console = Console(width=None if sys.stdout.isatty() else 400, highlight=False)
    for mark in document.marks:
        console.print(_text(mark, "yellow"), soft_wrap=True)
    console.print(_text(document.finding, "bold"), soft_wrap=True)
    for sentence in document.further:
        console.print(_text(sentence), soft_wrap=True)
    for table in document.tables:
        if table.main:
            console.print()
            console.print(_text(table.caption, "bold"), soft_wrap=True)
            grid = _grid(table)
            if console.measure(grid).maximum >= console.width:
                grid.padding = 0
            console.print(grid)
            if table.note:
                console.print(_text(table.note, "dim"), soft_wrap=True)
    console.print()


def _grid(table: Table) -> Grid:
    grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1), header_style=None)
    for column, name in enumerate(table.header):
        grid.add_column(_text(name), justify="left" if column < table.labels else "right", overflow="fold")
    for _, row in list(table.grouped_rows())[:_MAX_ROWS]:
        grid.add_row(*map(_text, row))
    if len(table.rows) > _MAX_ROWS:
        grid.add_row(f"… tables/{table.name}.csv")
    return grid


def _text(cell: Cell, style: str = "") -> Text:
    return Text(one_line(cell), style)
