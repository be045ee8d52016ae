"""Tables as Markdown and LaTeX, with every cell kept as text."""

import re

from analysis.report.document import Cell, Estimate, Table
from study.terminal import plain

_MARKDOWN = str.maketrans(
    {mark: "\\" + mark for mark in "\\`*_{}[]|$~#"} | {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
)
_LATEX = str.maketrans(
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
    }
)


def one_line(cell: Cell) -> str:
    return plain(" ".join(str(cell).split()))


def markdown(table: Table) -> str:
    def text(cell: Cell) -> str:
        return str(cell) if isinstance(cell, Estimate) else one_line(cell).translate(_MARKDOWN)

    rule = [":--" if column < table.labels else "--:" for column in range(len(table.header))]
    rows = [map(text, table.header), rule, *(map(text, row) for _, row in table.grouped_rows())]
    grid = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    return "\n\n".join(filter(None, [f"**{text(table.caption)}**", grid, text(table.note)])) + "\n"


def latex(table: Table) -> str:
    def text(cell: Cell) -> str:
        if isinstance(cell, Estimate):
            return text(cell.value) + (rf" {{\scriptsize {text(cell.aside)}}}" if cell.aside else "")
        return "".join(
            "{}" * (n > 0) + part.translate(_LATEX)
            for n, part in enumerate(re.split("(?<=-)(?=-)", one_line(cell)))
        )

    columns = "l" * table.labels + "r" * (len(table.header) - table.labels)
    lines = [
        r"% Needs \usepackage{booktabs}; Japanese text needs LuaLaTeX or upLaTeX.",
        r"\begin{table}",
        r"\centering\small",
        rf"\caption{{{text(table.caption)}}}",
        rf"\label{{tab:{table.name}}}",
        rf"\begin{{tabular}}{{{columns}}}",
        r"\toprule",
        " & ".join(map(text, table.header)) + r" \\",
        r"\midrule",
        *(" & ".join(map(text, row)) + r" \\" for _, row in table.grouped_rows()),
        r"\bottomrule",
        r"\end{tabular}",
        *([rf"\par\smallskip{{\footnotesize {text(table.note)}\par}}"] if table.note else []),
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"
