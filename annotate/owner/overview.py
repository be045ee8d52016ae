"""The state of a study as its owner sees it, on the dashboard and in `legivec status`."""

from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from analysis.exclusions import analysed_designs, judgments_in
from analysis.statistics.judgments import ALL
from analysis.statistics.rates import Rate, rates_of
from analysis.statistics.rounds import series_of
from analysis.statistics.tallies import Tallies
from study.errors import UserError
from study.folder import Study
from study.records import Design, ItemKind, Source
from study.store.collection import State, load_collection
from study.store.designs import current_design
from study.store.judgments import item_screens, task_rows
from study.store.ledger import Ledger, RoundProgress, SittingRecord

_WORKER_COLUMNS = [
    *("worker", "stage", "code", "design_id", "answers", "counted", "skipped", "checks", "checks_failed"),
    *("checks_skipped", "instructions_ignored", "median_seconds", "flags", "review", "reason"),
]
_NAMING_COLUMNS = ("worker", "text_id", "group", "source", "design_id", "condition")


class ReportedText(NamedTuple):
    text_id: str
    text: str
    words: list[str]  # on the first screen that was reported, since they may be what offended
    reports: int


@dataclass(frozen=True)
class Overview:
    state: State
    design: Design
    progress: RoundProgress
    sittings: list[SittingRecord]  # of all rounds
    reported: list[ReportedText]
    rates: dict[str, dict[int, Rate]]  # by condition and k, people only
    rated_rounds: str  # those that the rates pool
    rates_intruders: bool  # whether they are of intruders found, and not of words judged related
    problem: str  # with study.toml
    not_human: int  # model-made and simulated answers, which no other figure here includes

    @property
    def tops(self) -> list[int]:
        return sorted({top for rates in self.rates.values() for top in rates})

    @property
    def this_round(self) -> list[SittingRecord]:
        """With the links that nobody has opened."""
        return [row for row in self.sittings if row.design_id in (self.design.id, None)]

    @property
    def flagged(self) -> int:
        return sum(bool(row.flags) for row in self.this_round)


def overview(study: Study, settings_problem: str = "") -> Overview:
    design, ledger = current_design(study.database), Ledger(study.database, study.settings)
    try:
        (rates, rounds), problem = _rates(ledger), ""
    except UserError as error:
        # A mistake in the exclusion rules must not hide progress, or the buttons that stop a paid study.
        rates, rounds, problem = {}, [], str(error)
    quality = ledger.quality
    return Overview(
        state=load_collection(study.database).state,
        design=design,
        progress=ledger.progress(design),
        sittings=ledger.sittings,
        reported=_reported(ledger),
        rates=rates,
        rated_rounds=" + ".join(str(one.id) for one in rounds),
        rates_intruders=not (rounds or [design])[0].task.shows_texts,
        problem=f"{settings_problem} {problem}".strip(),
        not_human=int(quality["answers"][quality["source"] != Source.HUMAN].sum()),
    )


def download(ledger: Ledger, name: str) -> pd.DataFrame:
    """One of the tables that the dashboard offers as CSV."""
    if name == "workers":
        table = pd.DataFrame(map(vars, ledger.sittings), columns=_WORKER_COLUMNS)
        return table.astype({"design_id": "Int64"}).rename(columns={"design_id": "round"})
    if name == "answers":
        ledger.check_rules()
        # Without the spaces, pandas and spreadsheets would read 0010 as the number ten.
        return ledger.answers.assign(ticks=ledger.answers["ticks"].map(" ".join))
    return ledger.votes.drop(columns="created_at") if name == "votes" else judgments_in(ledger)


def _rates(ledger: Ledger) -> tuple[dict[str, dict[int, Rate]], list[Design]]:
    """The report's leading rates: of the latest main round that people judged, with the rounds that match it.

    The store's own rows need none of the checks of `readability`, which would take most of a view's time.
    """
    ledger.check_rules()
    answers = ledger.answers
    answers = answers[(answers["source"] == Source.HUMAN) & (answers["excluded"] == 0)]
    judged = set(answers["design_id"][answers["kind"] == ItemKind.TASK].unique())
    judged_designs = [one for one in analysed_designs(ledger) if one.id in judged and one.task.tops]
    if not judged_designs:
        return {}, []
    series, latest = series_of(judged_designs), max(judged_designs, key=lambda one: (not one.pilot, one.id))
    rounds = [design for design in judged_designs if series[design.id] == series[latest.id]]
    given = answers[answers["design_id"].isin([design.id for design in rounds])]
    table = task_rows(ledger.engine, given, [*_NAMING_COLUMNS, "rank", "related"])
    table = table.astype({"design_id": str}).astype(dict.fromkeys(_NAMING_COLUMNS, "category"))
    rates: dict[str, dict[int, Rate]] = {condition.name: {} for condition in latest.conditions}
    for rate in rates_of(Tallies(table.assign(tested_against=0)), latest.task.tops, [ALL]):
        rates.setdefault(rate.condition, {})[rate.top] = rate
    return {name: by_top for name, by_top in rates.items() if by_top}, rounds


def _reported(ledger: Ledger) -> list[ReportedText]:
    by_text = ledger.reports.groupby("text_id")["item_id"].agg(["first", "size"])
    shown = item_screens(ledger.engine, by_text["first"].tolist())
    found = (ReportedText(text_id, *shown[item], count) for text_id, item, count in by_text.itertuples())
    return sorted(found, key=lambda text: -text.reports)
