"""A report in words, before it takes the form of a page, a file or terminal output."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

from study.text.language import Language

_Kind = TypeVar("_Kind")


@dataclass(frozen=True)
class Estimate:
    """A figure with its interval, or another remark in smaller type."""

    value: str
    aside: str = ""

    def __str__(self) -> str:
        return f"{self.value} {self.aside}".rstrip()


Cell = str | Estimate


@dataclass(frozen=True)
class Table:
    kind: ClassVar = "table"
    name: str  # of its files
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    records: Sequence[Any]  # the unrounded values, as dataclasses or dicts, for the CSV file
    labels: int = 1  # leading columns of text; the others hold figures
    note: str = ""
    source: str = ""  # who judged, which every row of the CSV file then says

    def grouped_rows(self) -> Iterator[tuple[bool, Sequence[Cell]]]:
        """The rows with a repeated first label left out, and whether each starts a group."""
        before = None
        for row in self.rows:
            starts = self.labels < 2 or row[0] != before
            yield starts, row if starts else ["", *row[1:]]
            before = row[0]


@dataclass(frozen=True)
class Dot:
    """A share from 0 to 1 in the row `label`, with its interval. It is drawn in per cent."""

    label: str
    value: float
    low: float | None = None
    high: float | None = None
    is_control: bool = False  # drawn in grey
    baseline: float | None = None  # drawn as a ring, joined to the dot


@dataclass(frozen=True)
class Dots:
    """A panel of estimates, one a row."""

    axis: str
    dots: Sequence[Dot]
    line: float | None = None  # a share to compare all rows with, such as 0 or chance


@dataclass(frozen=True)
class Lines:
    """A panel of series of (x, y)."""

    x_label: str
    y_label: str
    series: Mapping[str, Sequence[tuple[float, float]]]
    highlight: str = ""  # the series to draw in black
    from_zero: bool = False


@dataclass(frozen=True)
class Figure:
    kind: ClassVar = "figure"
    name: str
    caption: str
    panels: Sequence[Dots] | Sequence[Lines]
    mark: str = ""  # stands in the picture, so that it cannot be copied without


@dataclass(frozen=True)
class Paragraph:
    kind: ClassVar = "paragraph"
    text: str
    heading: str = ""  # runs into the text


@dataclass(frozen=True)
class Examples:
    kind: ClassVar = "examples"
    caption: str
    lists: Sequence[Mapping[str, Any]]  # of `extreme_lists`


@dataclass(frozen=True)
class Reference:
    key: str
    citation: str  # (Holm, 1979)
    description: str  # for a list of references
    entry: str  # BibTeX


Block = Table | Figure | Paragraph | Examples


@dataclass(frozen=True)
class Part:
    """What stands under one heading."""

    name: str  # its anchor on the page
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Document:
    language: Language
    name: str
    finding: str
    cautions: list[str]  # what a reader must know before quoting any figure
    answers: list[Paragraph]  # the next most important sentences
    facts: list[str]
    summary: Table | None
    figure: Figure | None
    parts: list[Part]  # what a reviewer needs
    methods: list[Paragraph]
    references: list[Reference]
    appendix: list[Part]  # folded away, and printed only where a reader has opened it

    def blocks(self, kind: type[_Kind]) -> list[_Kind]:
        """Those of one kind, in the order of the page."""
        later = (block for part in (*self.parts, *self.appendix) for block in part.blocks)
        every = (*self.answers, self.summary, self.figure, *later, *self.methods)
        return [block for block in every if isinstance(block, kind)]
