"""Writing the report's folder."""

import json
import re
from pathlib import Path
from typing import Any

import pandas as pd

from analysis.report.document import Document
from analysis.report.latex import latex_methods, latex_table
from analysis.report.markdown import markdown_methods, markdown_table
from analysis.report.rows import to_json
from analysis.report.wording import percent
from study.errors import UserError
from study.io.files import replacing, write_text
from study.io.spreadsheet import write_csv
from templates import environment

_OWN_FILE = re.compile(r"(tables|figures)/[a-z0-9-]+\.(csv|md|tex|svg|pdf)")


def write_report(findings: dict[str, Any], document: Document, paper: Document, folder: Path) -> Path:
    """Write every form of the report, and return the path of its page. LaTeX and PDF come from `paper`."""
    if folder.is_file():
        raise UserError(f"{folder} is a file. Give --out a folder.")
    texts = {
        "methods.md": markdown_methods(document),
        "methods.tex": latex_methods(paper),
        "references.bib": "\n\n".join(reference.entry for reference in document.references) + "\n",
    }
    texts |= {f"figures/{figure.name}.svg": figure.chart.wide.svg for figure in document.figures}
    texts |= {f"tables/{table.name}.md": markdown_table(table) for table in document.tables}
    texts |= {f"tables/{table.name}.tex": latex_table(table) for table in paper.tables}
    pdfs = {f"figures/{figure.name}.pdf": figure.chart.wide.pdf for figure in paper.figures}
    pdfs |= {f"figures/{figure.name}-column.pdf": figure.chart.narrow.pdf for figure in paper.figures}
    sheets = {f"tables/{table.name}.csv": table.records for table in document.tables}
    page = environment("report", document.language).get_template("report/page.html")
    html = page.render(document=document, percent=percent, version=findings["versions"].get("legivec", ""))

    # A table left over from an earlier run would pass for a current result.
    for name in _earlier_files(folder) - {*texts, *pdfs, *sheets}:
        (folder / name).unlink(missing_ok=True)
    for name, text in texts.items():
        write_text(folder / name, text)
    for name, pdf in pdfs.items():
        with replacing(folder / name) as draft:
            draft.write_bytes(pdf)
    for name, records in sheets.items():
        write_csv(pd.DataFrame(records, dtype=object).map(_cell), folder / name)
    stored = findings | {"finding": document.finding, "files": sorted([*texts, *pdfs, *sheets])}
    write_text(folder / "report.json", to_json(stored))
    write_text(folder / "report.html", html)
    return folder / "report.html"


def _cell(value: object) -> object:
    if isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False)
    return " ".join(map(str, value)) if isinstance(value, tuple) else value


def _earlier_files(folder: Path) -> set[str]:
    try:
        return set(filter(_OWN_FILE.fullmatch, json.loads((folder / "report.json").read_bytes())["files"]))
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return set()
