"""The findings that all sections share: who judged what, and with what result."""

from dataclasses import dataclass
from typing import Any

from analysis.report.inputs import ReportInputs
from analysis.report.judged import Judged, find_judged
from analysis.report.rows import typed_rows
from analysis.report.study_facts import StudyFacts
from analysis.statistics.judgments import leading_source, sources
from analysis.statistics.rounds import round_groups
from study.folder.results import Result
from study.records import Source


@dataclass(frozen=True)
class TrainingSetting:
    model: str
    setting: str
    value: str


@dataclass(frozen=True)
class Findings:
    name: str
    model_written: bool
    judged: Judged  # the leading rounds; by people, if they judged anything
    other_rounds: list[Judged]  # by people, or by the same source
    other_sources: list[Judged]  # in any rounds
    study: StudyFacts | None
    training: list[TrainingSetting]
    settings: dict[str, dict[str, Any]]  # by table of study.toml
    missing: list[str]  # the commands still to run before there is a readability result

    @property
    def condition_names(self) -> list[str]:
        every = (self.judged, *self.other_rounds, *self.other_sources)
        return list(dict.fromkeys(condition.name for part in every for condition in part.conditions))

    @property
    def dictionary_carries_polarity(self) -> bool:
        return bool(self.study and self.study.training and self.study.training.dictionary_carries_polarity)


def findings_of(inputs: ReportInputs, round_: str | None = None) -> Findings:
    """`round_` is the round that leads, by default the latest that was judged."""
    table, lead = inputs.judgments, leading_source(inputs.judgments, round_)
    judged, *others = [
        find_judged(inputs, source, round_ids)
        for source in dict.fromkeys([lead, *sources(table)])
        for round_ids in round_groups(table, source, round_) or [()]
    ]
    other_rounds = [other for other in others if other.source in (lead, Source.HUMAN)]
    other_sources = [other for other in others if other.source not in (lead, Source.HUMAN)]
    facts, rules = inputs.facts, inputs.settings.model_dump(mode="json", exclude={"exclude_workers"})
    return Findings(
        name=inputs.name,
        model_written=bool(facts and facts.model_written),
        judged=judged,
        other_rounds=other_rounds,
        other_sources=other_sources,
        study=facts,
        training=typed_rows(TrainingSetting, inputs.result(Result.TRAINING)),
        settings=(facts.settings if facts else {}) | {"report": rules},
        missing=_missing(inputs),
    )


def _missing(inputs: ReportInputs) -> list[str]:
    if len(inputs.judgments) or inputs.study is None:
        return []
    if inputs.designs:
        return ["serve"]
    is_trained = any(inputs.result(result) is not None for result in (Result.TRAINING, Result.PREDICTIONS))
    return ["design", "serve"] if is_trained else ["train", "design", "serve"]
