"""Tables and the methods text as Markdown and as LaTeX, with every cell kept as text."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace

from rich.cells import cell_len

from analysis.report.document import Cell, Document, Estimate, Table
from analysis.report.wording import one_line
from study.text.folding import fold_width

_MARKDOWN_ESCAPES = str.maketrans(
    {mark: "\\" + mark for mark in "\\`*_{}[]|$~#"} | {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
)
_LATEX_ESCAPES = str.maketrans(
    {mark: "\\" + mark for mark in "&%$#_{}"}
    # After the \\ that ends a row, a bracket or a star would be read as its argument.
    | {mark: f"{{{mark}}}" for mark in "[]*"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        "−": "$-$",
        "–": "--",
        "×": r"$\times$",
        # LaTeX's default encoding lacks these.
        **dict(zip("«»„‹›‚", "“”“‘’‘", strict=True)),
        "±": r"$\pm$",
        "≥": r"$\geq$",
        "≤": r"$\leq$",
        "α": r"$\alpha$",
        "ε": r"$\varepsilon$",
        "λ": r"$\lambda$",
    }
)
_FULL_WIDTH, _EMOJI_JOINERS = re.compile("[\u3000-\u33ff\uff00-\uffef]"), "\ufe0e\ufe0f\u20e3"
_SCRIPTS = "% Text outside the Latin script needs LuaLaTeX or upLaTeX."
# In characters: what fits one column of a two-column page, and the longest label that is not wrapped.
_COLUMN_WIDTH, _LONGEST_LABEL, _LONGEST_RUN = 48, 32, 14
_LINES_A_FLOAT, _MOST_FLOATS = 36, 6


def markdown_text(text: str) -> str:
    return one_line(text).translate(_MARKDOWN_ESCAPES)


def markdown_table(table: Table) -> str:
    def text(cell: Cell) -> str:
        return str(cell) if isinstance(cell, Estimate) else markdown_text(cell)

    rule = [":--" if column < table.labels else "--:" for column in range(len(table.header))]
    rows = [map(text, table.header), rule, *(map(text, row) for _, row in table.grouped_rows())]
    grid = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    return "\n\n".join(filter(None, [f"**{text(table.caption)}**", grid, text(table.note)])) + "\n"


def markdown_methods(document: Document) -> str:
    paragraphs = [f"**{markdown_text(p.heading)}** {markdown_text(p.text)}" for p in document.methods]
    works = "\n".join(f"- {markdown_text(reference.description)}" for reference in document.references)
    return "\n\n".join(filter(None, [*paragraphs, works])) + "\n"


def latex_methods(document: Document) -> str:
    lines = [r"% Cites references.bib. With natbib, change \cite to \citep.", _SCRIPTS]
    for paragraph in document.methods:
        text = _breakable(paragraph.text)
        for reference in document.references:
            text = text.replace(_breakable(reference.citation), rf"\cite{{{reference.key}}}")
        lines += ["", rf"\paragraph{{{_latex(paragraph.heading)}}}", text]
    return "\n".join(lines) + "\n"


def latex_table(table: Table) -> str:
    """One float or, for a table too long for a page, several. LaTeX shrinks what is too wide."""
    longest = max((cell_len(str(cell)) for row in table.rows for cell in row), default=0)
    step = max(1, _LINES_A_FLOAT // (1 + longest // _LONGEST_LABEL))
    parts = [replace(table, rows=table.rows[at : at + step]) for at in range(0, len(table.rows) or 1, step)]
    lines = [r"% Needs \usepackage{booktabs,graphicx}.", _SCRIPTS]
    for number, part in enumerate(shown := parts[:_MOST_FLOATS], 1):
        environment = "table" if _width(part) <= _COLUMN_WIDTH else "table*"
        count = f" ({number}/{len(parts)})" if len(parts) > 1 else ""
        lines += [
            rf"\begin{{{environment}}}[tp]",
            r"\centering",
            rf"\caption{{{_latex(table.caption)}{count}}}",
            rf"\label{{tab:{table.name}{f'-{number}' if number > 1 else ''}}}\smallskip",
            r"\small\setlength{\tabcolsep}{4pt}\sbox0{%",
            *_tabular(part),
            r"}\ifdim\wd0>\linewidth\resizebox{\linewidth}{!}{\usebox0}\else\usebox0\fi",
        ]
        if table.note and number == len(shown):
            lines.append(rf"\par\smallskip{{\footnotesize\raggedright {_breakable(table.note)}\par}}")
        lines.append(rf"\end{{{environment}}}")
    if len(parts) > _MOST_FLOATS:
        lines.append(f"% The rest is in {table.name}.csv.")
    return "\n".join(lines) + "\n"


def _width(table: Table) -> int:
    columns = zip(table.header, *table.rows, strict=True)
    return sum(2 + min(_LONGEST_LABEL, max(cell_len(str(cell)) for cell in column)) for column in columns)


def _tabular(table: Table) -> list[str]:
    def cell_of(cell: Cell) -> str:
        if isinstance(cell, Estimate):
            return _latex(cell.value) + (rf" {{\scriptsize {_latex(cell.aside)}}}" if cell.aside else "")
        if cell_len(cell) > _LONGEST_LABEL:
            return rf"\parbox[t]{{{_LONGEST_LABEL // 2}em}}{{\raggedright\strut {_breakable(cell)}\strut}}"
        return _latex(cell)

    def line(cells: Sequence[Cell]) -> str:
        return " & ".join(map(cell_of, cells)) + r" \\"

    columns = "l" * table.labels + "r" * (len(table.header) - table.labels)
    head = [rf"\begin{{tabular}}{{@{{}}{columns}@{{}}}}", r"\toprule", line(table.header), r"\midrule"]
    return [*head, *(line(row) for _, row in table.grouped_rows()), r"\bottomrule", r"\end{tabular}%"]


def _latex(text: str) -> str:
    # Two hyphens would become a dash.
    return "{}".join(part.translate(_LATEX_ESCAPES) for part in re.split("(?<=-)(?=-)", _printable(text)))


def _printable(text: str) -> str:
    """Emoji and other symbols would stop pdfLaTeX, so they stand as their code points."""

    def printable(mark: str) -> str:
        if ord(mark) in _LATEX_ESCAPES or ord(mark) < 0x100 or _FULL_WIDTH.fullmatch(mark):
            return mark
        category = unicodedata.category(mark)
        if category in ("Cf", "Sk") or mark in _EMOJI_JOINERS:
            return ""
        if (ordinary := fold_width(mark)).isascii():  # such as the bold letters of a post
            return ordinary
        return f"[U+{ord(mark):04X}]" if category in ("So", "Sm", "Sc", "Co", "Cn") and mark != "€" else mark

    text = one_line(text)
    return text if text.isascii() else "".join(map(printable, unicodedata.normalize("NFC", text)))


def _breakable(text: str) -> str:
    """A long word may break after its signs, and then in short runs. Ideographs break by themselves."""

    def word(text: str) -> str:
        if len(text) <= _LONGEST_RUN:
            return _latex(text)
        runs = re.findall(r"[\u2e80-\uffef]+|[^\u2e80-\uffef:_/]{1,8}[:_/]?|.", text)
        return r"\allowbreak{}".join(map(_latex, runs))

    return " ".join(map(word, _printable(text).split()))
