"""A group of rounds that is analysed together, and the interface by which its task says what it shows."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from operator import itemgetter
from typing import Any, ClassVar, NamedTuple, Self, TypeVar

import pandas as pd

from analysis.report.document import Block, Cell, Figure, Paragraph
from analysis.report.inputs import ReportInputs
from analysis.report.wording import ReportWording
from analysis.statistics.agreement import Agreement, word_agreement
from analysis.statistics.judgments import ALL, repeat_sightings
from analysis.statistics.rounds import RoundIds
from study.methods.conditions import Condition
from study.records import NEGATIVE, POSITIVE, Design, Source, grouped
from study.tasks import TASKS
from study.tasks.relatedness import RELATEDNESS
from study.tasks.task import Task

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


@dataclass(frozen=True, eq=False)
class AnalysedRounds:
    """One source's judgments in rounds that match, and what is known of them whatever their task."""

    source: Source
    task: Task
    round_ids: RoundIds
    designs: list[Design]  # a bare table has none
    conditions: list[Condition]  # as the latest round froze them; of a bare table's, what their names tell
    given: pd.DataFrame  # rows of the judgment table, the excluded ones too
    counted: pd.DataFrame
    sittings: pd.DataFrame
    sample: Sample

    @classmethod
    def of(cls, inputs: ReportInputs, source: Source, round_ids: RoundIds) -> Self:
        rows, sittings = (table[table["source"] == source] for table in (inputs.judgments, inputs.sittings))
        in_rounds, counts = rows["design_id"].isin(round_ids), rows["excluded"] == 0
        given, counted = rows[in_rounds], rows[in_rounds & counts]
        # Before any judgment, the latest round is described.
        designs = [design for design in inputs.designs if str(design.id) in round_ids] or inputs.designs[-1:]
        round_ids = round_ids or tuple(str(design.id) for design in designs)
        tasks = [*given["task"].head(1), *(design.task.name for design in designs), RELATEDNESS.name]
        conditions = {name: Condition.named(name) for name in sorted(counted["condition"].unique())}
        frozen = {condition.name: condition for design in designs[-1:] for condition in design.conditions}
        workers, texts, rounds = (counted[name].nunique() for name in ("worker", "text_id", "design_id"))
        repeats = repeat_sightings(rows[counts]) - repeat_sightings(rows[counts & ~in_rounds])
        return cls(
            source=source,
            task=TASKS[tasks[0]],
            round_ids=round_ids,
            designs=designs,
            conditions=list((frozen | conditions | frozen).values()),
            given=given,
            counted=counted,
            sittings=sittings[sittings["design_id"].isin(round_ids)],
            sample=Sample(workers, texts, len(counted), rounds, repeats),
        )

    @property
    def methods(self) -> list[Condition]:
        return [condition for condition in self.conditions if not condition.is_control]

    @property
    def is_pilot(self) -> bool:
        return bool(self.given["pilot"].any())

    @property
    def flagged(self) -> pd.DataFrame:
        return self.sittings[self.sittings["flags"] != ""]

    def sizes(self, wording: ReportWording) -> dict[str, str]:
        return {
            "workers": wording.judges(self.sample.workers, self.source),
            "texts": wording.units(self.sample.texts, self.task.unit),
            "judgments": wording.judgments(self.sample.judgments),
        }

    @cached_property
    def agreement(self) -> Agreement:
        return word_agreement(self.counted)

    @cached_property
    def exclusions(self) -> list[Record]:
        by_reason = self.given[self.given["excluded"] == 1].groupby("reason", observed=True)["worker"]
        return records_of(by_reason.agg(workers="nunique", judgments="size").reset_index())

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


class ReportPart(ABC):
    """What a measure or a section may add to the report. Whatever has no blocks is left off the page.

    Compute in cached properties, since a part is worded twice: for the page and for a paper.
    """

    @abstractmethod
    def title(self, wording: ReportWording) -> str: ...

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


@dataclass(eq=False)
class Measure(ReportPart):
    """What one task's judgments show. To add one, write a subclass and list it in `MEASURES`.

    Compute from `rows`, since the measure is made again with other rows to show what exclusions change.
    One that is not `is_measured` is asked only for its keys of report.json.
    """

    is_expected: ClassVar[bool] = False  # the first page of a study without it says that it is not measured
    rounds: AnalysedRounds
    inputs: ReportInputs
    rows: pd.DataFrame

    @property
    def is_measured(self) -> bool:
        return len(self.rows) > 0

    @staticmethod
    @abstractmethod
    def question(wording: ReportWording) -> str:
        """What it answers."""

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
        others = {
            name: type(self)(self.rounds, self.inputs, rows)
            for name, rows in choices.items()
            if len(rows) not in (0, len(self.rows))
        }
        return {"as reported": self, **others} if others and self.is_measured else {}
