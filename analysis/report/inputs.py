"""Everything that a report rests on, and how a study or a bare judgment table gives it."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from analysis.exclusions import judgments_in
from analysis.report.study_facts import StudyFacts, study_facts
from analysis.statistics.judgments import validate_table
from study.errors import UserError
from study.folder import Study
from study.folder.results import Result
from study.records import Design, ItemKind
from study.settings.report import ReportSettings
from study.store.designs import all_designs, load_items
from study.store.quality import table_quality
from study.tasks.relatedness import RELATEDNESS
from study.tasks.task import Subject
from study.text.language import Language


class Screen(NamedTuple):
    text: str
    words: tuple[str, ...]


@dataclass(frozen=True)
class ReportInputs:
    """A release holds all of this but `study`, so a section that reads `study` is missing from its report."""

    name: str
    folder: Path  # where its report goes by default
    judgments: pd.DataFrame  # validated, with exclusions marked
    quality: pd.DataFrame
    settings: ReportSettings = field(default_factory=ReportSettings)
    study: Study | None = None
    facts: StudyFacts | None = None
    designs: list[Design] = field(default_factory=list)  # those that judge methods
    votes: pd.DataFrame | None = None  # those that count
    screens: Mapping[tuple[str, str], Screen] = field(default_factory=dict)  # by round and text id
    reported_texts: Collection[str] = ()  # the ids of those reported as offensive, which have no screen here
    read_result: Callable[[Result], pd.DataFrame | None] = lambda result: None

    @property
    def language(self) -> Language:
        return Language(self.facts.language) if self.facts else Language.EN

    def result(self, result: Result) -> pd.DataFrame | None:
        table = self.read_result(result)
        return None if table is None or table.empty else table

    def counted_rows(self, source: str, round_ids: Collection[str]) -> pd.DataFrame:
        table = self.judgments
        return table[
            (table["source"] == source) & table["design_id"].isin(round_ids) & (table["excluded"] == 0)
        ]


def table_inputs(path: Path, encoding: str | None = None, task: str | None = None) -> ReportInputs:
    table = validate_table(path, encoding, task or RELATEDNESS.name)
    if task and (table["task"] != task).any():
        raise UserError(f"{path} says in its column task that it is not {task}. Leave out --task.")
    if table.empty:
        raise UserError(f"{path} has a header but no judgments.")
    name = Path(path.name.removesuffix(".gz")).stem
    return ReportInputs(name, Path(f"{name}-report"), table, table_quality(table, ReportSettings()))


def study_inputs(study: Study) -> ReportInputs:
    ledger, every_design = study.ledger(), all_designs(study.database)
    items = {design.id: load_items(study.database, design.id) for design in every_design}
    screens = {
        (str(round_), item.text_id): Screen(item.text, item.words)
        for round_, own in items.items()
        for item in own
        if item.kind is ItemKind.TASK
    }
    reported = _with_copies(ledger.reported_texts, screens, every_design)
    designs = [design for design in every_design if design.task.judges_methods]
    return ReportInputs(
        name=study.path.resolve().name,
        folder=study.report_path,
        judgments=judgments_in(ledger),
        quality=ledger.quality,
        settings=ledger.rules,
        study=study,
        facts=study_facts(study, ledger, designs, items),
        designs=[without_example(design, reported) for design in designs],
        votes=ledger.counting_votes,
        screens={key: screen for key, screen in screens.items() if key[1] not in reported},
        reported_texts=reported,
        read_result=study.read_result,
    )


def without_example(design: Design, text_ids: Collection[str]) -> Design:
    """The design without its example text, if that is one of these."""
    if design.facts and design.facts.example_text_id in text_ids:
        return replace(design, facts=replace(design.facts, example_text=""))
    return design


def _with_copies(
    text_ids: set[str], screens: Mapping[tuple[str, str], Screen], designs: list[Design]
) -> set[str]:
    """These ids, and any other under which judges saw the same text."""
    # Every screen about a dimension has the same prompt for its text.
    prompts = {str(design.id) for design in designs if design.task.subject is Subject.DIMENSIONS}
    texts = [(text_id, screen.text) for (round_, text_id), screen in screens.items() if round_ not in prompts]
    shown = {text for text_id, text in texts if text_id in text_ids}
    return text_ids | {text_id for text_id, text in texts if text in shown}
