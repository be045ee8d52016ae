"""A report in words, before it takes the form of a page, a file or terminal output."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

from analysis.report.canvas import Chart
from analysis.report.references import Reference
from analysis.statistics.words import ExampleList
from study.text.language import Language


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
    records: Sequence[dict]  # the unrounded values, for the CSV file
    labels: int = 1  # leading columns of text; the others hold figures
    note: str = ""
    main: bool = False  # printed in the terminal too
    folded: bool = False  # closed on the page until asked for

    def grouped_rows(self) -> Iterator[tuple[bool, Sequence[Cell]]]:
        """The rows with a repeated first label left out, and whether each starts a group."""
        before = None
        for row in self.rows:
            starts = self.labels < 2 or row[0] != before
            yield starts, row if starts else ["", *row[1:]]
            before = row[0]

    def in_parts(self, columns: int) -> list["Table"]:
        """Tables of at most so many columns of figures, each with the labels."""

        def part(cells: Sequence[Any], start: int) -> list:
            return [*cells[: self.labels], *cells[start : start + columns]]

        return [
            replace(self, header=part(self.header, start), rows=[part(row, start) for row in self.rows])
            for start in range(self.labels, max(len(self.header), self.labels + 1), columns)
        ]


@dataclass(frozen=True)
class Figure:
    kind: ClassVar = "figure"
    name: str
    caption: str
    chart: Chart


@dataclass(frozen=True)
class Paragraph:
    kind: ClassVar = "paragraph"
    text: str
    heading: str = ""  # runs into the text


@dataclass(frozen=True)
class Heading:
    kind: ClassVar = "heading"
    text: str


@dataclass(frozen=True)
class Examples:
    kind: ClassVar = "examples"
    caption: str
    lists: Sequence[ExampleList]


@dataclass(frozen=True)
class References:
    kind: ClassVar = "references"
    works: Sequence[Reference]


Block = Table | Figure | Paragraph | Heading | Examples | References


@dataclass(frozen=True)
class Part:
    """What one section puts on the page."""

    name: str
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Document:
    language: Language
    name: str
    finding: str
    further: list[str]  # the next most important sentences
    marks: list[str]  # what a reader must know before quoting any figure
    facts: list[str]
    parts: list[Part]
    methods: list[Paragraph]  # also on the page, as one of the parts
    references: list[Reference]

    @property
    def tables(self) -> list[Table]:
        return [block for part in self.parts for block in part.blocks if isinstance(block, Table)]

    @property
    def figures(self) -> list[Figure]:
        return [block for part in self.parts for block in part.blocks if isinstance(block, Figure)]
