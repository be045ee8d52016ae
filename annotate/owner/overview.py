"""The state of a study as its owner sees it, on the dashboard and in `legivec status`."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from analysis.statistics.judgments import ALL
from analysis.statistics.rates import Rate, rates_of
from analysis.statistics.rounds import series_of
from analysis.statistics.tallies import TOPS, Tallies
from study.errors import UserError
from study.folder import Study
from study.records import Design, ItemKind, Source, Status
from study.store.collection import State, load_collection
from study.store.designs import all_designs, current_design
from study.store.judgments import item_screens, judgments_of
from study.store.ledger import AnswerCounts, Ledger, RoundProgress, Stage, answer_counts
from study.tasks.task import Subject, Task

_NAMING_COLUMNS = ("worker", "text_id", "group", "source", "design_id")


class WorkerRow(NamedTuple):
    """One sitting, one link that nobody has opened, or an imported worker's answers to one round."""

    worker: str
    stage: Stage
    code: str
    round: int | None
    counts: AnswerCounts
    median_seconds: float | None = None  # this and the flags are the worker's, over all their answers
    flags: str = ""
    review: str = ""  # the platform's
    reason: str = ""  # why the answers do not count

    def cells(self) -> dict[str, object]:
        values = self._asdict()
        counts = values.pop("counts")._asdict()
        return {name: values.pop(name) for name in ("worker", "stage", "code", "round")} | counts | values


WORKER_COLUMNS = list(WorkerRow("", Stage.INVITED, "", None, AnswerCounts()).cells())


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
    workers: list[WorkerRow]  # people only, of all rounds
    reported: list[ReportedText]
    rates: dict[str, dict[int, Rate]]  # by condition and k, people only
    rated_rounds: tuple[str, ...]  # those that the rates pool
    rated_task: Task
    problem: str  # why there are no rates
    not_human: int  # model-made and simulated answers, which no other figure here includes

    @property
    def tops(self) -> list[int]:
        return sorted({top for rates in self.rates.values() for top in rates})

    @property
    def rates_intruders(self) -> bool:
        """Whether the rates are of intruders found, which have no ranks, and not of words judged related."""
        return self.rated_task.subject is Subject.DIMENSIONS

    def count(self, stage: str) -> int:
        return sum(row.stage == stage for row in self.workers)

    @property
    def flagged(self) -> int:
        return len({row.worker for row in self.workers if row.flags})


def overview(study: Study) -> Overview:
    design, designs, ledger = current_design(study.database), all_designs(study.database), study.ledger()
    try:
        (rates, rounds), problem = _rates(ledger, designs), ""
    except UserError as error:
        # A mistake in the exclusion rules must not hide progress, or the buttons that stop a paid study.
        rates, rounds, problem = {}, (), str(error)
    quality = ledger.quality
    return Overview(
        state=load_collection(study.database).state,
        design=design,
        progress=ledger.progress(design),
        workers=worker_rows(ledger),
        reported=_reported(ledger),
        rates=rates,
        rated_rounds=rounds,
        rated_task=next((one.task for one in designs if str(one.id) in rounds), design.task),
        problem=problem,
        not_human=int(quality["answers"][quality["source"] != Source.HUMAN].sum()),
    )


def worker_rows(ledger: Ledger) -> list[WorkerRow]:
    quality = ledger.quality
    habits = {
        worker: (None if math.isnan(seconds) else seconds, flags)
        for worker, seconds, flags in quality[["worker", "median_seconds", "flags"]].to_numpy().tolist()
    }
    rows = []
    for sitting in ledger.sittings:
        counts = AnswerCounts._make(getattr(sitting, name) for name in AnswerCounts._fields)
        seconds, flags = habits.get(sitting.worker, (None, ""))
        place = sitting.worker, sitting.stage, sitting.code, sitting.design_id
        rows.append(WorkerRow(*place, counts, seconds, flags, sitting.verdict or "", sitting.reason))
    rows += [WorkerRow(name, Stage.INVITED, "", None, AnswerCounts()) for name in ledger.invited]

    answers = ledger.answers
    imported = answers[answers["sitting_id"].isna() & (answers["source"] == Source.HUMAN)]
    if imported.empty:
        return rows
    rejected = imported[imported["status"] == Status.REJECTED]
    any_rejected = set(zip(rejected["worker"].tolist(), rejected["design_id"].tolist(), strict=True))
    for (worker, round_), counts in answer_counts(imported, ["worker", "design_id"]).items():
        reason, review = ledger.excluded_workers.get(worker, ""), ""
        if (worker, round_) in any_rejected:
            review = "partly rejected" if counts.counted else Status.REJECTED.value
            reason = reason or ("" if counts.counted else review)
        rows.append(WorkerRow(worker, Stage.IMPORTED, "", round_, counts, *habits[worker], review, reason))
    return rows


def _rates(ledger: Ledger, designs: list[Design]) -> tuple[dict[str, dict[int, Rate]], tuple[str, ...]]:
    """The report's leading rates: of the latest round that people judged, with the rounds that match it.

    The store's own rows need none of the checks of `readability`, which would take most of a view's time.
    """
    ledger.check_rules()
    answers = ledger.answers
    counts = (
        (answers["source"] == Source.HUMAN) & (answers["excluded"] == 0) & (answers["kind"] == ItemKind.TASK)
    )
    judged = set(answers["design_id"][counts].unique())
    judged_designs = [design for design in designs if design.id in judged and design.task.judges_methods]
    if not judged_designs:
        return {}, ()
    series, latest = series_of(judged_designs), judged_designs[-1]
    rounds = [round_ for round_ in series if series[round_] == series[latest.id]]
    given = answers[counts & answers["design_id"].isin(rounds)]
    given = given.assign(**{name: given[name].astype("category") for name in _NAMING_COLUMNS})
    given["design_id"] = given["design_id"].cat.rename_categories(str)
    table = judgments_of(ledger.engine, given, [*_NAMING_COLUMNS, "condition", "rank", "related"])
    rates: dict[str, dict[int, Rate]] = {condition.name: {} for condition in latest.conditions}
    for rate in rates_of(Tallies(table), [1] if latest.task.subject is Subject.DIMENSIONS else TOPS, [ALL]):
        rates.setdefault(rate.condition, {})[rate.top] = rate
    return {name: by_top for name, by_top in rates.items() if by_top}, tuple(map(str, rounds))


def _reported(ledger: Ledger) -> list[ReportedText]:
    if ledger.reports.empty:
        return []
    by_text = ledger.reports.groupby("text_id")["item_id"].agg(["first", "size"])
    shown = item_screens(ledger.engine, by_text["first"].tolist())
    found = [
        ReportedText(text_id, *shown[item_id], count) for text_id, item_id, count in by_text.itertuples()
    ]
    return sorted(found, key=lambda text: -text.reports)
