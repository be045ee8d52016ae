"""A group of rounds that is analysed together, and the interface by which its task says what it shows."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from operator import itemgetter
from typing import Any, ClassVar, NamedTuple, TypeVar

import pandas as pd

from analysis.report.document import Block, Cell, Figure, Paragraph
from analysis.report.inputs import ReportInputs
from analysis.report.wording import ReportWording
from analysis.statistics.agreement import word_agreement
from analysis.statistics.judgments import ALL, repeat_sightings
from analysis.statistics.rounds import RoundIds
from study.methods.conditions import Condition
from study.records import NEGATIVE, POSITIVE, Source, grouped
from study.tasks import TASKS
from study.tasks.relatedness import RELATEDNESS

Record = dict[str, Any]
_Block = TypeVar("_Block", bound=Block)


def records_of(table: pd.DataFrame | None) -> list[Record]:
    """With None for an empty cell."""
    return [] if table is None else table.astype(object).where(table.notna(), None).to_dict("records")


def by_columns(rows: Iterable[Record], *columns: str) -> dict[Any, list[Record]]:
    return grouped((itemgetter(*columns)(row), row) for row in rows)


def f_by_group(condition: Condition) -> dict[str, float | None] | None:
    score = condition.f_score
    return {POSITIVE: score.positive, NEGATIVE: score.negative, ALL: score.mean} if score else None


@dataclass(frozen=True)
class Sample:
    workers: int
    texts: int
    judgments: int
    rounds: int
    repeat_sightings: int


class AnalysedRounds:
    """One source's judgments in rounds that match, and what is known of them whatever their task."""

    def __init__(self, inputs: ReportInputs, source: Source, round_ids: RoundIds) -> None:
        rows, sittings = (table[table["source"] == source] for table in (inputs.judgments, inputs.sittings))
        in_rounds, counts = rows["design_id"].isin(round_ids), rows["excluded"] == 0
        self.inputs, self.source = inputs, source
        self.given, self.counted = rows[in_rounds], rows[in_rounds & counts]
        self.is_pilot = bool(self.given["pilot"].any())
        # A bare table has no designs. Before any judgment, the latest round is described.
        self.designs = [one for one in inputs.designs if str(one.id) in round_ids] or inputs.designs[-1:]
        self.round_ids = round_ids or tuple(str(design.id) for design in self.designs)
        tasks = [*self.given["task"].head(1), *(one.task.name for one in self.designs), RELATEDNESS.name]
        self.task = TASKS[tasks[0]]

        # As the latest round froze them or, in a bare table, as far as their names tell.
        named = {name: Condition.named(name) for name in sorted(self.counted["condition"].unique())}
        frozen = {one.name: one for design in self.designs[-1:] for one in design.conditions}
        self.conditions = list((frozen | named | frozen).values())
        self.methods = [condition for condition in self.conditions if not condition.is_control]

        workers, texts, rounds = (self.counted[name].nunique() for name in ("worker", "text_id", "design_id"))
        repeats = repeat_sightings(rows[counts]) - repeat_sightings(rows[counts & ~in_rounds])
        self.sample = Sample(workers, texts, len(self.counted), rounds, repeats)
        self.agreement = word_agreement(self.counted)
        self.sittings = sittings[sittings["design_id"].isin(self.round_ids)]
        self.flagged = self.sittings[self.sittings["flags"] != ""]
        by_reason = rows[in_rounds & ~counts].groupby("reason", observed=True)["worker"]
        self.exclusions = records_of(by_reason.agg(workers="nunique", judgments="size").reset_index())

    def sizes(self, wording: ReportWording) -> dict[str, str]:
        return {
            "workers": wording.judges(self.sample.workers, self.source),
            "texts": wording.units(self.sample.texts, self.task.unit),
            "judgments": wording.judgments(self.sample.judgments),
        }

    @cached_property
    def numbered_sittings(self) -> list[Record]:
        """In an order that owes nothing to the workers' names."""
        rows = self.sittings.drop(columns="worker")
        rows = rows.sort_values(["answers", *rows.columns.drop("answers")], ascending=False)
        return records_of(rows.assign(number=range(1, len(rows) + 1), counted=rows["counted"] > 0))


class Column(NamedTuple):
    """Of the summary table."""

    heading: str
    cells: Mapping[str, Cell]  # by method
    meaning: str = ""  # a sentence for the note under the table
    is_label: bool = False  # it holds words, and stands before the figures


class ReportPart:
    """What a measure or a section may add to the report. Whatever has no blocks is left off the page.

    Compute in the constructor or in cached properties, since a part is worded twice: for the page and for a
    paper.
    """

    title: ClassVar[str]  # in English

    def stored(self) -> Record:
        """Its keys of report.json."""
        return {}

    def cautions(self, wording: ReportWording) -> Iterable[str]:
        """What a reader must know before quoting any figure. It is set off on the first page."""
        return ()

    def blocks(self, wording: ReportWording) -> Iterable[Block]:
        """What a reviewer needs. It is printed, so keep it short."""
        return ()

    def appendix(self, wording: ReportWording) -> Iterable[Block]:
        """What is folded away."""
        return ()

    def methods(self, wording: ReportWording) -> Iterable[str]:
        """Its sentences in the methods text."""
        return ()


class Measure(ReportPart, ABC):
    """What one task's judgments show. To add one, write a subclass and list it in `MEASURES`.

    It is made again from other `rows` to show what exclusions change, so its constructor computes only the
    primary results. One that is not `is_measured` is asked only for its keys of report.json.
    """

    question: ClassVar[str]  # what it answers, in English
    is_expected: ClassVar[bool] = False  # the first page of a study without it says that it is not measured

    def __init__(self, rounds: AnalysedRounds, rows: pd.DataFrame) -> None:
        self.rounds, self.inputs, self.rows = rounds, rounds.inputs, rows
        self.is_measured = len(rows) > 0

    @abstractmethod
    def finding(self, wording: ReportWording) -> Iterator[str]:
        """The answer in a few sentences, of which the first can stand alone as the headline."""

    @abstractmethod
    def result(self, wording: ReportWording) -> Column:
        """Each method's primary figure."""

    @abstractmethod
    def primary_results(self) -> Record:
        """The figures behind `result`, as keys of report.json, to which `stored` adds the details."""

    def summary(self) -> dict[str, Record]:
        """Its values in `summary` of report.json, by method, the best first."""
        return {method.name: {} for method in self.rounds.methods}

    def columns(self, wording: ReportWording) -> list[Column]:
        """What it adds to the table on the first page."""
        return [self.result(wording)]

    def figure(self, wording: ReportWording) -> Figure | None:
        """Its one figure, which is on the first page if this measure leads."""
        return None

    def file_name(self, name: str) -> str:
        """For a table that other tasks have too."""
        return f"{self.rounds.task}-{name}"

    def marked(self, wording: ReportWording, block: _Block) -> _Block:
        """Saying who judged, unless people did. The write-up does this to all that a measure gives it."""
        source = self.rounds.source
        if isinstance(block, Paragraph):
            return replace(block, text=wording.marked(source, block.text))
        more: dict[str, Record] = {"table": {"source": source}, "figure": {"mark": wording.mark(source)}}
        return replace(block, caption=wording.marked(source, block.caption), **more.get(block.kind, {}))

    @cached_property
    def alternatives(self) -> "dict[str, Measure]":
        """The measure under each choice of the rows that count, if there is more than one."""
        sitting = ["worker", "design_id"]
        flagged = pd.MultiIndex.from_frame(self.rounds.flagged[sitting])
        unflagged = self.rows[~pd.MultiIndex.from_frame(self.rows[sitting]).isin(flagged)]
        choices = {"no exclusions": self.rounds.given, "without flagged workers": unflagged}
        differing = {name: own for name, own in choices.items() if len(own) not in (0, len(self.rows))}
        others = {name: type(self)(self.rounds, own) for name, own in differing.items()}
        return {"as reported": self, **others} if others and self.is_measured else {}
