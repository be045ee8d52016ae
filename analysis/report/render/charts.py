"""Drawing a figure wide or narrow, as SVG or PDF.

In SVG, labels stay text, so the viewer draws them with its own fonts. For that reason margins come from the
labels' lengths and not from matplotlib's layout engines.
"""

import io
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import cycle
from typing import Any

import matplotlib
from matplotlib import font_manager, patheffects
from matplotlib.axes import Axes
from matplotlib.backends.backend_pdf import FigureCanvasPdf
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure as Drawing
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import ScaledTranslation, Transform
from rich.cells import cell_len, set_cell_size

from analysis.report.document import Dot, Dots, Figure, Lines
from analysis.report.wording import one_line, percent, shortened

# Okabe and Ito's colours, which stay apart for colour-blind readers.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
_INK, _GREY, _STEPS = "#1f2a2c", "#6f797b", [1, 2, 5, 10]
# In inches. The narrow form fits a phone, and one column of a paper.
_WIDE, _NARROW, _BELOW_PANEL, _ABOVE_PANEL, _LINE_HEIGHT = 7.6, 3.3, 0.52, 0.12, 0.17
# It comes with matplotlib, suits the Times of most papers, and embeds several times faster than DejaVu.
_FONT = "STIXGeneral"
# Ideographs take their Japanese forms where there is a choice.
_PREFERRED_FONTS = (_FONT, "DejaVu Sans", "Noto Sans CJK JP", "Hiragino Sans", "Yu Gothic", "Meiryo")
_VIEWERS_FONTS = "'Helvetica Neue', Arial, 'Hiragino Sans', 'Noto Sans CJK JP', 'Yu Gothic', sans-serif"
_STYLE: dict[Any, Any] = {
    "font.family": _FONT,
    "svg.fonttype": "none",
    "pdf.fonttype": 42,  # publishers refuse Type 3
    "text.parse_math": False,
    "text.usetex": False,
    "axes.titley": 1,  # or matplotlib measures everything to place a title
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e4e6e6",
    **dict.fromkeys(("text.color", "axes.labelcolor", "xtick.labelcolor", "ytick.labelcolor"), _INK),
    **dict.fromkeys(("axes.edgecolor", "xtick.color", "ytick.color"), _GREY),
}


def as_svg(figure: Figure, narrow: bool = False) -> str:
    file, no_metadata = io.StringIO(), dict.fromkeys(("Date", "Creator", "Format", "Type"))
    with _drawn(figure, narrow) as drawing:
        FigureCanvasSVG(drawing).print_svg(file, metadata=no_metadata)
    # Several figures share a page, so their groups lose the ids that each would repeat.
    svg = re.sub(r'<g id="[^"]*"', "<g", file.getvalue()[file.getvalue().index("<svg") :])
    return re.sub(rf"(<text [^>]*?)'{_FONT}'", rf"\1{_VIEWERS_FONTS}", svg)


def as_pdf(figure: Figure, narrow: bool = False) -> tuple[bytes, set[str]]:
    """The file, and the characters that it lacks because no installed font has them."""
    file, undrawn = io.BytesIO(), set()
    with _drawn(figure, narrow) as drawing:
        for label in drawing.findobj(lambda part: isinstance(part, Text) and not part.get_text().isascii()):
            families = {mark: _family_with(mark) for mark in label.get_text() if mark.isprintable()}
            undrawn |= {mark for mark, family in families.items() if family is None}
            if further := [name for name in dict.fromkeys(families.values()) if name and name != _FONT]:
                label.set_fontfamily([_FONT, *further])
                # As outlines, since matplotlib embeds OpenType fonts in a way that PDF checkers refuse.
                label.set_path_effects([patheffects.Normal()])
        no_metadata = dict.fromkeys(("CreationDate", "Creator", "Producer"))
        FigureCanvasPdf(drawing).print_pdf(file, metadata=no_metadata)
    return file.getvalue(), undrawn


@contextmanager
def _drawn(figure: Figure, narrow: bool) -> Iterator[Any]:
    # A fixed salt gives the same bytes for the same findings, and keeps the ids of one page apart.
    own: dict[Any, Any] = {"font.size": 10 - narrow, "svg.hashsalt": f"{figure.name} {narrow}"}
    with matplotlib.rc_context(_STYLE | own), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        canvas = _Canvas(narrow, figure.mark)
        if dots := [panel for panel in figure.panels if isinstance(panel, Dots)]:
            canvas.draw_dots(dots)
        else:
            canvas.draw_lines([panel for panel in figure.panels if isinstance(panel, Lines)])
        yield canvas.drawing


class _Canvas:
    """Wide, panels stand side by side; narrow, one under another. Lengths are in inches."""

    def __init__(self, narrow: bool, mark: str) -> None:
        self.narrow, self.mark, self.drawing = narrow, mark, Drawing()

    def draw_dots(self, panels: Sequence[Dots]) -> None:
        rows = list(dict.fromkeys(dot.label for panel in panels for dot in panel.dots))
        labels = [_wrapped(row, 19 if self.narrow else 28) for row in rows]
        every = self._panels(len(panels), 0.38 * len(rows) + 0.1, left=self._room(labels), gap=0.45)
        for number, (axes, panel) in enumerate(zip(every, panels, strict=True)):
            if panel.line is not None:
                axes.axvline(100 * panel.line, color=_INK, linewidth=0.9, linestyle="--", zorder=1)
            for dot in panel.dots:
                _draw_dot(axes, dot, rows.index(dot.label))
            # Plain text, as a tick is made of five artists and takes several times as long to draw.
            axes.yaxis.set_visible(False)
            beside = _shifted(axes, axes.get_yaxis_transform(), x=-10)
            for row, label in enumerate(labels if self.narrow or number == 0 else []):
                axes.text(0, row, label, transform=beside, ha="right", va="center_baseline", linespacing=1.05)
            axes.margins(x=0.08)
            axes.set(ylim=(len(rows) - 0.5, -0.7), xlim=(min(0, axes.get_xlim()[0]), None))
            axes.spines["left"].set_visible(False)
            axes.grid(axis="x")
            _finish_x_axis(axes, panel.axis, 5)

    def draw_lines(self, panels: Sequence[Lines]) -> None:
        """With one legend: on the right or, where that is too narrow, underneath."""
        names = list(dict.fromkeys(name for panel in panels for name in panel.series))
        styles = dict(zip(names, zip(cycle(_COLOURS), cycle("osD^vPX")), strict=False))
        labels = [_wrapped(name, 32) for name in names]
        height = sum(0.06 + _LINE_HEIGHT * len(label.splitlines()) for label in labels)
        if self.narrow:
            every = self._panels(len(panels), 1.8, left=0.65, below=height + 0.1)
        else:
            every = self._panels(len(panels), max(2.2, height), 0.7, 0.85, right=self._room(labels) + 0.6)
        handles = {}
        for axes, panel in zip(every, panels, strict=True):
            for name, points in panel.series.items():
                colour, marker = ("black", "o") if name == panel.highlight else styles[name]
                x, y = zip(*sorted(points), strict=True)
                (handles[name],) = axes.plot(x, y, color=colour, marker=marker, ms=4.5, lw=1.6, clip_on=False)
            axes.set(ylabel=panel.y_label, ylim=(0 if panel.from_zero else None, None))
            axes.yaxis.set_major_locator(MaxNLocator(5, steps=_STEPS))
            axes.grid(axis="y")
            _finish_x_axis(axes, panel.x_label, 6)
        corner = (-0.1, -0.27) if self.narrow else (1.02, 1)
        # Labels are set afterwards, as a legend drops those that start with an underscore.
        legend = axes.legend(
            handles.values(), ["x"] * len(names), loc="upper left", bbox_to_anchor=corner, frameon=False
        )
        for text, label in zip(legend.get_texts(), labels, strict=True):
            text.set_text(label)

    def _panels(
        self, count: int, height: float, left: float, gap: float = 0, right: float = 0.25, below: float = 0
    ) -> list[Axes]:
        rows, columns, full_width = (count, 1, _NARROW) if self.narrow else (1, count, _WIDE)
        step = _BELOW_PANEL + height + _ABOVE_PANEL
        full_height = below + rows * step + (0.25 if self.mark else 0)
        width = (full_width - left - right - gap * (columns - 1)) / columns
        self.drawing.set_size_inches(full_width, full_height)
        if self.mark:
            self.drawing.text(0.005, 1 - 0.17 / full_height, self.mark, color="#8a4b00")
        corners = (
            ((left + column * (width + gap)) / full_width, (below + _BELOW_PANEL + row * step) / full_height)
            for row in reversed(range(rows))
            for column in range(columns)
        )
        return [self.drawing.add_axes((x, y, width / full_width, height / full_height)) for x, y in corners]

    def _room(self, labels: Iterable[str]) -> float:
        longest = max(cell_len(line) for label in labels for line in label.split("\n"))
        return 0.25 + longest * (0.068 if self.narrow else 0.076)


def _draw_dot(axes: Axes, dot: Dot, row: int) -> None:
    colour = _GREY if dot.is_control else _COLOURS[0]
    if dot.baseline is not None:
        axes.plot([100 * dot.baseline, 100 * dot.value], [row, row], color="#c4cacb", linewidth=3)
        axes.plot(100 * dot.baseline, row, "o", color="white", markeredgecolor=_GREY, ms=8, clip_on=False)
    if dot.low is not None and dot.high is not None:
        axes.plot([100 * dot.low, 100 * dot.high], [row, row], color=colour, linewidth=1.5)
    axes.plot(100 * dot.value, row, "o", color=colour, ms=5.5, clip_on=False)
    above = _shifted(axes, axes.transData, y=6.5)
    axes.text(100 * dot.value, row, percent(dot.value), transform=above, ha="center", size="small")


def _finish_x_axis(axes: Axes, label: str, ticks: int) -> None:
    # At the right, since long labels of rows leave a narrow panel. Given its place, it is not searched for.
    axes.set_xlabel(label, loc="right")
    axes.xaxis.set_label_coords(1, 0, _shifted(axes, axes.transAxes, y=-20))
    axes.xaxis.set_major_locator(MaxNLocator(ticks, steps=_STEPS, integer=True, min_n_ticks=1))


def _shifted(axes: Axes, transform: Transform, x: float = 0, y: float = 0) -> Transform:
    """Moved by so many points."""
    return transform + ScaledTranslation(x / 72, y / 72, axes.figure.dpi_scale_trans)


def _wrapped(label: str, cells: int) -> str:
    """On two lines at most, each of so many terminal cells. It breaks after a space or a sign if it can."""
    label = re.sub("[\ufffe\uffff]", "", one_line(label))  # XML has no place for these
    if cell_len(label) <= cells:
        return label
    head = set_cell_size(label, cells).rstrip()
    after_sign = max(map(head.rfind, " :-_/、")) + 1
    at = after_sign if after_sign > len(head) // 2 else len(head)
    return f"{label[:at].rstrip()}\n{shortened(label[at:].lstrip(), cells)}"


@cache
def _family_with(mark: str) -> str | None:
    """An installed font that has this character, the preferred and then the sans-serif ones first."""
    place = {name: number for number, name in enumerate(_PREFERRED_FONTS)}
    fonts = sorted(
        # Matplotlib's placeholder font claims every character.
        (font for font in font_manager.fontManager.ttflist if not font.name.startswith("Last Resort")),
        key=lambda f: (place.get(f.name, len(place)), "Sans" not in f.name, f.name, f.weight != 400, f.fname),
    )
    files = {font.name: font.fname for font in reversed(fonts)}
    return next((font.name for font in fonts if ord(mark) in _characters(files[font.name])), None)


@cache
def _characters(path: str) -> frozenset[int]:
    try:
        return frozenset(FT2Font(path).get_charmap())
    except OSError:  # uninstalled since matplotlib listed it
        return frozenset()
