"""What all sections share: every group of rounds with its measure, and the summary that joins the tasks."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import is_dataclass
from functools import cached_property
from typing import ClassVar

from analysis.report.document import Paragraph
from analysis.report.inputs import ReportInputs
from analysis.report.measures import MEASURES
from analysis.report.measures.measure import AnalysedRounds, Measure, Record, ReportPart, f_by_group
from analysis.report.measures.rates import TickRate
from analysis.report.wording import ReportWording
from analysis.statistics.judgments import leading_source, sources
from analysis.statistics.rounds import round_groups
from study.folder.results import Result
from study.methods.conditions import Condition
from study.records import Source

SUMMARY_KEYS = ("rate", "shuffled", "lift", "lift_p", "uncopied", "f", "f_shown", "fit", "fit_p")


class Findings:
    def __init__(self, inputs: ReportInputs, round_: str | None = None) -> None:
        """`round_` is the round that leads, by default the latest that was judged."""
        table, self.inputs, self._is_chosen = inputs.judgments, inputs, round_ is not None
        every = (
            AnalysedRounds(inputs, source, round_ids)
            for source in dict.fromkeys([leading_source(table, round_), *sources(table)])
            for round_ids in round_groups(table, source, round_) or [()]
        )
        self.measures = [MEASURES.get(one.task.name, TickRate)(one, one.counted) for one in every]
        self.latest = self.measures[0]

    @cached_property
    def leading(self) -> list[Measure]:
        """One for each task, whose files have the plain names. The first gives the headline."""
        first: dict[str, Measure] = {}
        for measure in self.measures:
            if measure.is_measured:
                first.setdefault(measure.rounds.task.name, measure)

        def place(measure: Measure) -> tuple[bool, bool, bool, int]:
            rounds, is_chosen = measure.rounds, self._is_chosen and measure is self.latest
            order = [*MEASURES, rounds.task.name].index(rounds.task.name)
            return not is_chosen, rounds.source != self.latest.rounds.source, rounds.is_pilot, order

        return sorted(first.values(), key=place)

    @cached_property
    def summarised(self) -> list[Measure]:
        """Those of `leading` that may share a table: by the same source, and of the same matrices."""
        joined: list[Measure] = []
        fingerprints: dict[str, str] = {}
        for measure in self.leading:
            own = {method.name: method.fingerprint for method in measure.rounds.methods}
            is_same = all(fingerprints.get(name, mark) == mark for name, mark in own.items())
            if is_same and measure.rounds.source == self.leading[0].rounds.source:
                joined.append(measure)
                fingerprints |= own
        order = [*MEASURES, *(measure.rounds.task.name for measure in joined)]
        return sorted(joined, key=lambda measure: order.index(measure.rounds.task.name))

    @cached_property
    def methods(self) -> dict[str, Condition]:
        """Those of the summary, each with an F-score if any round froze one for the same matrix."""
        leading = self.summarised or [self.latest]
        methods = {method.name: method for measure in leading[::-1] for method in measure.rounds.methods}
        for method in (m for measure in (*leading, *self.measures) for m in measure.rounds.methods):
            own = methods.get(method.name)
            if own and own.fingerprint == method.fingerprint and method.f_score and not own.f_score:
                methods[method.name] = method
        return methods

    @cached_property
    def summary(self) -> list[Record]:
        rows: dict[str, Record] = defaultdict(dict)
        for measure in self.summarised:
            for name, own in measure.summary().items():
                rows[name].update(own)
        for name, method in self.methods.items():
            rows[name].update({"f": f.mean, "f_shown": f.shown} if (f := method.f_score) else {})
        return [{"condition": name} | {key: rows[name].get(key) for key in SUMMARY_KEYS} for name in rows]

    @cached_property
    def missing(self) -> list[str]:
        """The commands still to run before there is a readability result."""
        inputs = self.inputs
        if len(inputs.judgments) or inputs.study is None:
            return []
        if inputs.designs:
            return ["serve"]
        is_trained = Result.TRAINING in inputs.results or Result.PREDICTIONS in inputs.results
        return ["design", "serve"] if is_trained else ["train", "design", "serve"]

    def stored(self) -> Record:
        """The latest rounds stand at the top level, with any keys that only the other tasks have."""
        records = {measure: _stored(measure) for measure in self.measures}
        empty: Record = {key: [] for key in _ALWAYS_STORED}
        top, own_sources = dict(empty), (self.latest.rounds.source, Source.HUMAN)
        for measure in (*reversed(self.summarised), self.latest):
            top |= records[measure]
        others = [empty | records[measure] for measure in self.measures[1:]]
        return top | {
            "summary": self.summary,
            "other_rounds": [other for other in others if other["source"] in own_sources],
            "other_sources": [other for other in others if other["source"] not in own_sources],
            "name": self.inputs.name,
            "model_written": bool(self.inputs.facts and self.inputs.facts.model_written),
            "study": self.inputs.facts,
            "missing": self.missing,
        }


_ALWAYS_STORED = ("readability", "contrasts", "lifts", "examples", "against_chance", "by_dimension")


def _stored(measure: Measure) -> Record:
    rounds = measure.rounds
    latest = rounds.designs[-1].id if rounds.designs else None
    values = {
        **measure.primary_results(),
        **measure.stored(),
        "source": rounds.source,
        "task": rounds.task.name,
        "round_ids": rounds.round_ids,
        "sample": rounds.sample,
        "conditions": [vars(c) | {"round": latest, "f_scores": f_by_group(c)} for c in rounds.conditions],
        "rounds": rounds.designs,
        "agreement": rounds.agreement,
        "exclusions": rounds.exclusions,
        "sensitivity": [{"rows": name} | one.primary_results() for name, one in measure.alternatives.items()],
        "workers": rounds.numbered_sittings,
    }
    # Each row of a list says who judged, so that it cannot be quoted without that.
    for key, rows in values.items():
        if isinstance(rows, list) and all(isinstance(row, dict) or is_dataclass(row) for row in rows):
            values[key] = [(r if isinstance(r, dict) else vars(r)) | {"source": rounds.source} for r in rows]
    return values


class ReportSection(ReportPart):
    """A part of the report beyond the measures. To add one, write a subclass and list it in `SECTIONS`."""

    name: ClassVar[str]  # its anchor on the page

    def __init__(self, findings: Findings) -> None:
        self.findings, self.inputs = findings, findings.inputs

    def opening(self, wording: ReportWording) -> Iterable[Paragraph]:
        """For the first page, after what the measures found."""
        return ()
