"""Figures as SVG.

Labels stay text, so the viewer draws them with its own fonts: Japanese needs no font in matplotlib. For
the same reason margins come from the labels' lengths and not from matplotlib's layout engines.
"""

import io
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import cycle
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from rich.cells import cell_len, set_cell_size

from analysis.report.markup import one_line

# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
GREY, INK = "#6f797b", "#1f2a2c"
_MARKERS, _STEPS = "osD^vP", [1, 2, 5, 10]
_WIDTH, _LABEL_CELLS, _CELL_INCHES = 8.0, 40, 0.072
_FONTS = "'Helvetica Neue', Arial, 'Hiragino Sans', 'Noto Sans CJK JP', 'Yu Gothic', Meiryo, sans-serif"
_STYLE: dict[Any, Any] = {
    "svg.hashsalt": "legivec",  # so that the same findings give the same bytes
    "svg.fonttype": "none",
    "text.parse_math": False,
    "text.usetex": False,
    "font.family": "DejaVu Sans",
    "font.size": 9.5,
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.edgecolor": GREY,
    "grid.color": "#e4e6e6",
    **dict.fromkeys(("text.color", "axes.labelcolor", "xtick.labelcolor", "ytick.labelcolor"), INK),
    **dict.fromkeys(("xtick.color", "ytick.color"), GREY),
}


@dataclass(frozen=True)
class Point:
    label: str
    value: float
    low: float | None = None
    high: float | None = None
    colour: str = COLOURS[0]


@dataclass(frozen=True)
class Panel:
    title: str
    points: Sequence[Point]
    band: tuple[float, float] | None = None


@dataclass(frozen=True)
class Lines:
    x_label: str
    y_label: str
    series: Mapping[str, Sequence[tuple[float, float]]]
    colours: Mapping[str, str] = field(default_factory=dict)
    from_zero: bool = False


def dot_chart(
    panels: Sequence[Panel], axis: str, mark: str = "", limits: tuple[float, float] | None = None
) -> str:
    """Estimates with intervals, one row per label, in panels side by side."""
    labels = list(dict.fromkeys(point.label for panel in panels for point in panel.points))
    with _drawing(0.36 * len(labels) + 1.0, mark) as canvas:
        for number, axes in enumerate(canvas.panels(len(panels), left=_room(labels), gap=0.35)):
            panel = panels[number]
            if panel.band:
                axes.axvspan(*panel.band, color="#eef3e6", zorder=0, linewidth=0)
            for point in panel.points:
                row = labels.index(point.label)
                if point.low is not None and point.high is not None:
                    axes.plot(
                        [point.low, point.high], [row, row], color=point.colour, linewidth=2, clip_on=False
                    )
                axes.plot(
                    point.value, row, "o", color=point.colour, markeredgecolor="white", ms=8, clip_on=False
                )
                text = f"{point.value:z.1f}".replace("-", "−")
                axes.text(point.value, row - 0.2, text, ha="center", va="baseline", size=8.5)
            _finish_rows(axes, labels if number == 0 else [], len(labels), panel.title, axis, limits)
        return canvas.svg()


def difference_chart(points: Sequence[Point], axis: str, mark: str = "") -> str:
    """A dot chart in which zero is always in view, and drawn."""
    ends = [0, *(end for point in points for end in (point.value, point.low, point.high) if end is not None)]
    margin = 0.05 * (max(ends) - min(ends)) or 1
    return dot_chart([Panel("", points)], axis, mark, (min(ends) - margin, max(ends) + margin))


def bar_chart(panels: Sequence[Panel], axis: str, mark: str = "") -> str:
    """Percentages, each panel with labels of its own."""
    rows = max(len(panel.points) for panel in panels)
    room = min(2.0, _room([point.label for panel in panels for point in panel.points]))
    with _drawing(0.25 * rows + 1.0, mark) as canvas:
        for axes, panel in zip(canvas.panels(len(panels), left=room, gap=room + 0.4), panels, strict=True):
            values = [point.value for point in panel.points]
            axes.barh(range(len(values)), values, 0.62, color=[point.colour for point in panel.points])
            for row, value in enumerate(values):
                axes.text(value + 1.5, row, f"{value:.0f}", va="center", size=8.5)
            labels = [_short(point.label, 24) for point in panel.points]
            _finish_rows(axes, labels, rows, panel.title, axis, (0, 100))
        return canvas.svg()


def line_chart(panels: Sequence[Lines], mark: str = "") -> str:
    """Panels side by side, with one legend on the right."""
    names = list(dict.fromkeys(name for panel in panels for name in panel.series))
    styles = dict(zip(names, zip(cycle(COLOURS), cycle(_MARKERS)), strict=False))
    with _drawing(max(3.0, 0.2 * len(names) + 0.6), mark) as canvas:
        handles = {}
        for number, axes in enumerate(
            canvas.panels(len(panels), left=0.7, gap=0.85, right=_room(names) + 0.6)
        ):
            panel = panels[number]
            for name, points in panel.series.items():
                colour, marker = panel.colours.get(name, styles[name][0]), styles[name][1]
                x, y = zip(*sorted(points), strict=True)
                (handles[name],) = axes.plot(x, y, color=colour, marker=marker, ms=4.5, lw=1.6, clip_on=False)
            axes.set(xlabel=panel.x_label, ylabel=panel.y_label)
            axes.xaxis.set_major_locator(
                MaxNLocator(12 // len(panels), steps=_STEPS, integer=True, min_n_ticks=1)
            )
            axes.yaxis.set_major_locator(MaxNLocator(6, steps=_STEPS))
            axes.grid(axis="y")
            if panel.from_zero:
                axes.set_ylim(bottom=0)
        # Labels are set afterwards, as a legend drops those that start with an underscore.
        legend = axes.legend(
            handles.values(), ["x"] * len(handles), loc="upper left", bbox_to_anchor=(1.02, 1)
        )
        legend.set_frame_on(False)
        for text, name in zip(legend.get_texts(), handles, strict=True):
            text.set_text(_short(name))
        return canvas.svg()


class _Canvas:
    def __init__(self, height: float, mark: str) -> None:
        self._top = 0.6 if mark else 0.35
        self._height = height + self._top - 0.35
        self._figure = Figure((_WIDTH, self._height))
        if mark:
            self._figure.text(0.005, 1 - 0.17 / self._height, mark, color="#8a4b00", weight="bold")

    def panels(self, count: int, left: float, gap: float, right: float = 0.35) -> list[Axes]:
        """Margins and gaps are in inches."""
        width = (_WIDTH - left - right - gap * (count - 1)) / count
        bottom, height = 0.52 / self._height, 1 - (0.52 + self._top) / self._height
        starts = (left + number * (width + gap) for number in range(count))
        return [self._figure.add_axes((start / _WIDTH, bottom, width / _WIDTH, height)) for start in starts]

    def svg(self) -> str:
        drawn = io.StringIO()
        undated = dict.fromkeys(("Date", "Creator", "Format", "Type"))
        FigureCanvasSVG(self._figure).print_svg(drawn, metadata=undated)
        # Several figures share a page, so their groups lose the ids that each would repeat.
        svg = re.sub(r'<g id="[^"]*"', "<g", drawn.getvalue()[drawn.getvalue().index("<svg") :])
        return re.sub(r"(<text [^>]*?)'DejaVu Sans'", rf"\1{_FONTS}", svg)


@contextmanager
def _drawing(height: float, mark: str) -> Iterator[_Canvas]:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        yield _Canvas(height, mark)


def _finish_rows(
    axes: Axes, labels: Sequence[str], rows: int, title: str, axis: str, limits: tuple[float, float] | None
) -> None:
    axes.set_yticks(range(len(labels)), map(_short, labels))
    axes.set(ylim=(rows - 0.5, -0.7), xlim=limits, xlabel=axis)
    axes.set_title(title, loc="left", y=1)
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=_STEPS))
    axes.tick_params(axis="y", length=0, pad=8)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")
    if limits and limits[0] < 0:
        axes.axvline(0, color=INK, linewidth=0.9, zorder=1)


def _short(label: str, cells: int = _LABEL_CELLS) -> str:
    label = re.sub("[\ufffe\uffff]", "", one_line(label))  # XML has no place for these
    return label if cell_len(label) <= cells else set_cell_size(label, cells - 1) + "…"


def _room(labels: Sequence[str]) -> float:
    return 0.3 + _CELL_INCHES * max(cell_len(_short(label)) for label in labels)
