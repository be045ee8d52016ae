"""A document as the report's folder, as a notebook's output and as one screen of a terminal."""

import json
import sys
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import pydantic_core

from analysis.report.document import Document, Estimate, Figure, Table
from analysis.report.render.markup import latex_methods, latex_table, markdown_methods, markdown_table
from analysis.report.wording import one_line, percent
from study.io.files import Content, write_outputs
from study.io.spreadsheet import write_csv
from templates import environment

_PIPED_WIDTH, _MOST_ROWS = 400, 10


def write_report(
    stored: dict[str, Any], document: Document, paper: Document, folder: Path
) -> tuple[dict[str, Any], set[str]]:
    """LaTeX and PDF come from `paper`. Returns what report.json holds, and the characters that PDFs lack."""
    files: dict[str, Content] = {
        "methods.md": markdown_methods(document),
        "methods.tex": latex_methods(paper),
        "references.bib": "\n\n".join(reference.entry for reference in document.references) + "\n",
    }
    for table, for_paper in zip(document.blocks(Table), paper.blocks(Table), strict=True):
        files[f"tables/{table.name}.md"] = markdown_table(table)
        files[f"tables/{table.name}.tex"] = latex_table(for_paper)
        files[f"tables/{table.name}.csv"] = partial(write_csv, _sheet(table))
    drawings, undrawn = _drawings(document.blocks(Figure)), set()
    for figure in paper.blocks(Figure):
        from analysis.report.render.charts import as_pdf

        files[f"figures/{figure.name}.svg"] = drawings[figure.name][0]
        files[f"figures/{figure.name}.pdf"], missing = as_pdf(figure)
        files[f"figures/{figure.name}-column.pdf"], _ = as_pdf(figure, narrow=True)
        undrawn |= missing
    data = to_json(stored | {"finding": document.finding, "files": sorted(files)})
    page = _html("page", document, drawings, version=stored["versions"].get("legivec", ""))
    write_outputs(folder, files | {"report.json": data, "report.html": page}, writer="report")
    return json.loads(data), undrawn


def first_page(document: Document) -> str:
    """HTML that can stand inside another page."""
    return _html("notebook", document, _drawings([document.figure] if document.figure else []))


def _html(template: str, document: Document, drawings: Mapping[str, tuple[str, str]], **more: str) -> str:
    page = environment("report", document.language).get_template(f"report/{template}.html")
    return page.render(document=document, drawings=drawings, percent=percent, **more)


def _drawings(figures: list[Figure]) -> dict[str, tuple[str, str]]:
    """Each as a wide and a narrow SVG. matplotlib is loaded only if there is something to draw."""
    if not figures:
        return {}
    from analysis.report.render.charts import as_svg

    return {figure.name: (as_svg(figure), as_svg(figure, narrow=True)) for figure in figures}


def _sheet(table: Table) -> pd.DataFrame:
    def cell(value: object) -> object:
        if isinstance(value, dict | list):
            return to_json(value, indent=None).rstrip()
        return " ".join(map(str, value)) if isinstance(value, tuple) else value

    rows = (row if isinstance(row, dict) else vars(row) for row in table.records)
    source = {"source": table.source} if table.source else {}
    return pd.DataFrame([{key: cell(v) for key, v in row.items()} | source for row in rows], dtype=object)


def to_json(value: object, indent: int | None = 1) -> str:
    return pydantic_core.to_json(value, indent=indent, inf_nan_mode="null", fallback=str).decode() + "\n"


def print_first_page(document: Document) -> None:
    """The finding, the table without its intervals, and the other answers."""
    from rich.console import Console
    from rich.table import Table as Grid
    from rich.text import Text

    # Piped output has no width to fit, and whoever searches it wants whole lines.
    console = Console(width=None if sys.stdout.isatty() else _PIPED_WIDTH, highlight=False)
    for caution in document.cautions:
        console.print(Text(one_line(caution), "yellow"), soft_wrap=True)
    console.print(Text(one_line(document.finding), "bold"), soft_wrap=True)
    if table := document.summary:
        grid = Grid(box=None, pad_edge=False, padding=(0, 0, 0, 1))
        for column, name in enumerate(table.header):
            grid.add_column(Text(name), justify="left" if column < table.labels else "right", overflow="fold")
        for row in table.rows[:_MOST_ROWS]:
            grid.add_row(*(Text(one_line(c.value if isinstance(c, Estimate) else c)) for c in row))
        if len(table.rows) > _MOST_ROWS:
            grid.add_row(f"… tables/{table.name}.csv")
        console.print("", grid, "")
    for answer in document.answers:
        line = Text.assemble((answer.heading, "bold"), " " * bool(answer.heading), one_line(answer.text))
        console.print(line, soft_wrap=True)
