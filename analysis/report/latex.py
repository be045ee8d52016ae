"""Tables and the methods text as LaTeX that fits a two-column page, with every cell kept as text.

A table takes one column if it can, and otherwise both. Widths are estimated for Computer Modern, which is
wider than the Times of most templates.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

from rich.cells import cell_len

from analysis.report.document import Cell, Document, Estimate, Table
from analysis.report.text import one_line
from study.text.folding import fold_width

# In points, a little under those of the narrowest common templates (ACL: 219 and 455; A4 article: 221, 452).
_COLUMN_WIDTH, _PAGE_WIDTH, _BODY_HEIGHT = 215, 440, 360
_COLUMN_GAP, _LEADING = 7, 1.2
_MOST_FLOATS = 6
_SCRIPTS = "% Text outside the Latin script needs LuaLaTeX or upLaTeX."
_LONGEST_RUN = 14  # characters without a place to break

_FULL_WIDTH, _EMOJI_JOINERS = re.compile("[\u3000-\u33ff\uff00-\uffef]"), "\ufe0e\ufe0f\u20e3"
_ESCAPES = str.maketrans(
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
_EMS = {
    **dict.fromkeys(" ()-rtfjI", 0.39),
    **dict.fromkeys(".,:;[]il'", 0.29),
    **dict.fromkeys("0123456789acegosz/–", 0.52),
    **dict.fromkeys("%m@w−<>=+&#", 0.85),
    **dict.fromkeys("MW…", 1.1),
}


@dataclass(frozen=True)
class _Style:
    width: int
    points: int
    stacked: bool  # intervals stand under their values, in a smaller type


_STYLES = (
    _Style(_COLUMN_WIDTH, 9, stacked=False),
    _Style(_COLUMN_WIDTH, 9, stacked=True),
    _Style(_COLUMN_WIDTH, 8, stacked=True),
    _Style(_PAGE_WIDTH, 9, stacked=False),
    _Style(_PAGE_WIDTH, 9, stacked=True),
    _Style(_PAGE_WIDTH, 8, stacked=True),
)


def escape(text: str) -> str:
    # Two hyphens would become a dash.
    return "{}".join(part.translate(_ESCAPES) for part in re.split("(?<=-)(?=-)", _printable(text)))


def _printable(text: str) -> str:
    """Emoji and other symbols would stop pdfLaTeX, so they stand as their code points."""

    def printable(mark: str) -> str:
        if ord(mark) in _ESCAPES or ord(mark) < 0x100 or _FULL_WIDTH.fullmatch(mark):
            return mark
        category = unicodedata.category(mark)
        if category in ("Cf", "Sk") or mark in _EMOJI_JOINERS:
            return ""
        if (ordinary := fold_width(mark)).isascii():  # such as the bold letters of a post
            return ordinary
        return f"[U+{ord(mark):04X}]" if category in ("So", "Sm", "Sc", "Co", "Cn") and mark != "€" else mark

    return "".join(map(printable, unicodedata.normalize("NFC", one_line(text))))


def latex_table(table: Table) -> str:
    """One float or, for a table too wide or too long for a page, several."""
    tabulars = [tabular for part in _parts_that_fit(table) for tabular in _Layout.best(part).tabulars()]
    lines = [r"% Needs \usepackage{booktabs,graphicx}.", _SCRIPTS]
    for number, (layout, body) in enumerate(tabulars[:_MOST_FLOATS], 1):
        count = f" ({number}/{len(tabulars)})" if len(tabulars) > 1 else ""
        is_last = number == min(len(tabulars), _MOST_FLOATS)
        label = table.name if number == 1 else f"{table.name}-{number}"
        lines += _float(layout, body, escape(table.caption) + count, label, table.note if is_last else "")
    if len(tabulars) > _MOST_FLOATS:
        lines.append(f"% The rest is in {table.name}.csv.")
    return "\n".join(lines) + "\n"


def latex_methods(document: Document) -> str:
    lines = [r"% Cites references.bib. With natbib, change \cite to \citep.", _SCRIPTS]
    for paragraph in document.methods:
        text = _breakable(paragraph.text)
        for reference in document.references:
            text = text.replace(_breakable(reference.citation), rf"\cite{{{reference.key}}}")
        lines += ["", rf"\paragraph{{{escape(paragraph.heading)}}}", text]
    return "\n".join(lines) + "\n"


def _float(layout: "_Layout", body: list[str], caption: str, label: str, note: str) -> list[str]:
    environment = "table" if layout.style.width == _COLUMN_WIDTH else "table*"
    return [
        rf"\begin{{{environment}}}[tp]",
        r"\centering",
        rf"\caption{{{caption}}}",
        rf"\label{{tab:{label}}}\smallskip",
        rf"{_size(layout.style.points)}\setlength{{\tabcolsep}}{{{layout.gap / 2:.1f}pt}}",
        r"\sbox0{%",
        *body,
        "}",
        r"\ifdim\wd0>\linewidth\resizebox{\linewidth}{!}{\usebox0}\else\usebox0\fi",
        *([rf"\par\smallskip{{{_size(8)}\raggedright {_breakable(note)}\par}}"] if note else []),
        rf"\end{{{environment}}}",
    ]


def _parts_that_fit(table: Table) -> list[Table]:
    """The table, or its figures' columns in as few parts as fit the page, each with the labels."""
    for columns in range(len(table.header) - table.labels, 1, -1):
        parts = table.in_parts(columns)
        if all(_Layout(part, _STYLES[-1]).fits for part in parts):
            return parts
    return table.in_parts(1)


class _Layout:
    """A table's columns in one style. Labels and headings wrap; figures never do."""

    def __init__(self, table: Table, style: _Style) -> None:
        self.table, self.style = table, style
        room = style.width - _COLUMN_GAP * (len(table.header) - 1)
        # A label may take two lines in one column of the page, and any number across both.
        longest_label = 2 * 12 * style.points if style.width == _COLUMN_WIDTH else float("inf")
        natural, least = [], []
        for column, heading in enumerate(table.header):
            widest = max((self._cell_width(row[column]) for row in table.rows), default=0)
            natural.append(max(widest, self._width(heading)))
            needed = widest if column >= table.labels else min(widest, max(widest / 2, 7 * style.points))
            if column < table.labels:
                needed = float("inf") if widest > longest_label else min(needed, 12 * style.points)
            least.append(max(needed, *map(self._width, _pieces(heading)), 0))
        self.fits = sum(least) <= room
        wanted = [max(0, full - part) for full, part in zip(natural, least, strict=True)]
        granted = _share_out(max(0, room - sum(least)), wanted)
        self.widths = [part + more for part, more in zip(least, granted, strict=True)]
        self.gap = _COLUMN_GAP + min(6, int(max(0, room - sum(self.widths)) / len(table.header)))

    @classmethod
    def best(cls, table: Table) -> "_Layout":
        layouts = (cls(table, style) for style in _STYLES)
        return next(layout for layout in layouts if layout.fits or layout.style is _STYLES[-1])

    def tabulars(self) -> Iterator[tuple["_Layout", list[str]]]:
        table = self.table
        columns = "l" * table.labels + "r" * (len(table.header) - table.labels)
        heading = " & ".join(self._text(name, column, "b") for column, name in enumerate(table.header))
        top = [rf"\begin{{tabular}}{{@{{}}{columns}@{{}}}}", r"\toprule", heading + r" \\", r"\midrule"]
        for page in self._pages():
            rows = [self._row(row) for _, row in page.grouped_rows()]
            yield self, [*top, *rows, r"\bottomrule", r"\end{tabular}%"]

    def _pages(self) -> Iterator[Table]:
        rows: list[Sequence[Cell]] = []
        used = 0.0
        for row in self.table.rows:
            if rows and used + self._height(row) > _BODY_HEIGHT:
                yield replace(self.table, rows=rows)
                rows, used = [], 0
            rows.append(row)
            used += self._height(row)
        yield replace(self.table, rows=rows)

    def _row(self, row: Sequence[Cell]) -> str:
        return " & ".join(self._cell(cell, column) for column, cell in enumerate(row)) + r" \\"

    def _cell(self, cell: Cell, column: int) -> str:
        if not isinstance(cell, Estimate):
            return self._text(cell, column, "t")
        if not cell.aside:
            return escape(cell.value)
        aside = f"{{{_size(self.style.points - 2)} {escape(cell.aside)}}}"
        if self.style.stacked:
            return rf"\begin{{tabular}}[t]{{@{{}}r@{{}}}}{escape(cell.value)}\\[-2pt]{aside}\end{{tabular}}"
        return f"{escape(cell.value)} {aside}"

    def _text(self, text: str, column: int, anchor: str) -> str:
        if self._width(text) <= self.widths[column] + 0.01:
            return escape(text)
        ragged = r"\raggedright" if column < self.table.labels else r"\raggedleft"
        return rf"\parbox[{anchor}]{{{self.widths[column]:.0f}pt}}{{{ragged}\strut {_breakable(text)}\strut}}"

    def _height(self, row: Sequence[Cell]) -> float:
        lines = (
            1 + self.style.stacked
            if isinstance(cell, Estimate)
            else 1 + int(0.99 * self._width(cell) / (width or 1))
            for cell, width in zip(row, self.widths, strict=True)
        )
        return max(lines) * self.style.points * _LEADING

    def _cell_width(self, cell: Cell) -> float:
        if not isinstance(cell, Estimate):
            return self._width(cell)
        value, aside = self._width(cell.value), 0.9 * self._width(cell.aside)
        return max(value, aside) if self.style.stacked else value + self._width(" ") + aside

    def _width(self, text: str) -> float:
        return 1.03 * self.style.points * _ems(text)


@cache
def _ems(text: str) -> float:
    return sum(_EMS.get(mark, 0.8 if mark.isupper() else 0.57 * cell_len(mark)) for mark in _printable(text))


def _share_out(spare: float, wanted: list[float]) -> list[float]:
    """Small wants are met in full, and the large ones share the rest equally."""
    granted = [0.0] * len(wanted)
    for done, column in enumerate(sorted(range(len(wanted)), key=wanted.__getitem__)):
        granted[column] = min(wanted[column], spare / (len(wanted) - done))
        spare -= granted[column]
    return granted


def _pieces(text: str) -> list[str]:
    """What stays on one line: a word, a part of a name like control:nmf, or a few ideographs."""
    return re.findall(rf"[\u2e80-\uffef]{{1,3}}|[^\s\u2e80-\uffef:_/]{{1,{_LONGEST_RUN}}}[:_/]?|\S", text)


def _breakable(text: str) -> str:
    def word(text: str) -> str:
        return escape(text) if len(text) <= _LONGEST_RUN else r"\allowbreak{}".join(map(escape, _runs(text)))

    return " ".join(map(word, _printable(text).split()))


def _runs(word: str) -> list[str]:
    """A long word, cut after its signs and then into short runs. Ideographs break by themselves."""
    return re.findall(r"[\u2e80-\uffef]+|[^\u2e80-\uffef:_/]{1,8}[:_/]?|.", word)


def _size(points: int) -> str:
    return rf"\fontsize{{{points}}}{{{points * _LEADING:.1f}}}\selectfont"
