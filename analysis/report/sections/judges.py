"""Who judged: the workers and what leaving some out changes, and model judges beside people."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from analysis.report.document import Block, Cell, Paragraph, Table
from analysis.report.findings import ReportSection
from analysis.report.measures.measure import Measure, Record
from analysis.report.measures.rates import TickRate
from analysis.report.wording import (
    NOTHING,
    ReportWording,
    between,
    cite,
    decimal,
    p_value,
    percent,
    with_interval,
)
from analysis.statistics import agreement as agreements
from analysis.statistics.agreement import krippendorff_alpha
from analysis.statistics.assisted import AssistedEstimate, assisted_estimates, why_unassisted
from analysis.statistics.contrasts import Undefined
from study.corpus.votes import majority_vote
from study.records import Source
from study.tasks.sentiment import SENTIMENT

_SHOWN_SITTINGS = 50
# A table of a thousand model workers is a mistake, and must not take an hour.
_MOST_MODELS = 10


class Workers(ReportSection):
    name = "workers"
    title = "Workers and exclusions"

    @cached_property
    def votes(self) -> list[Record]:
        counts = []
        for source, votes in self.inputs.votes.groupby("source"):
            labels, agreement = majority_vote(votes), krippendorff_alpha(votes["text_id"], votes["vote"])
            sizes = {"workers": votes["worker"].nunique(), "texts": len(labels), "votes": len(votes)}
            counts.append({"source": source, **sizes, "tied": int(labels["tied"].sum()), **vars(agreement)})
        return counts

    def stored(self) -> Record:
        return {"votes": self.votes}

    def blocks(self, wording: ReportWording) -> Iterator[Block]:
        return (_sensitivity(wording, measure) for measure in self.findings.leading if measure.alternatives)

    def appendix(self, wording: ReportWording) -> Iterator[Block]:
        every = [measure.rounds for measure in self.findings.measures]
        rows, exclusions = [], []
        for rounds in every:
            name = wording.marked(rounds.source, wording.series(rounds.round_ids))
            for row in rounds.exclusions:
                sizes = f"{row['workers']:,}", f"{row['judgments']:,}"
                rows.append([name, wording.term(row["reason"]), *sizes])
                exclusions.append({"rounds": rounds.round_ids, "source": rounds.source, **row})
        if exclusions:
            caption, *header = wording.each("Judgments left out", "Round", "Reason", "Workers", "Judgments")
            yield Table("exclusions", caption, header, rows, exclusions, labels=2)
        if sittings := [sitting for rounds in every for sitting in rounds.numbered_sittings]:
            yield _sittings(wording, sittings)
        if self.votes:
            counts = ("workers", "texts", "votes", "tied")
            rows = [
                [wording.term(row["source"]), *(f"{row[name]:,}" for name in counts), decimal(row["alpha"])]
                for row in self.votes
            ]
            header = wording.each("Source", "Workers", "Texts", "Votes", "Tied", "Krippendorff's alpha")
            note = wording.not_defined(row["undefined"] for row in self.votes)
            yield Table("votes", wording("Sentiment votes"), header, rows, self.votes, note=note)


def _sensitivity(wording: ReportWording, measure: Measure) -> Table:
    results = {rows: other.result(wording) for rows, other in measure.alternatives.items()}
    names = dict.fromkeys(name for result in results.values() for name in result.cells)
    rows = [[wording.name(name), *(r.cells.get(name, NOTHING) for r in results.values())] for name in names]
    records = [
        {"rows": choice, "result": key} | (row if isinstance(row, dict) else vars(row))
        for choice, other in measure.alternatives.items()
        for key, found in other.primary_results().items()
        for row in found
    ]
    heading = results["as reported"].heading
    caption = wording("{measure} with and without exclusions, and 95% intervals", measure=heading)
    header = [wording("Condition"), *(wording.term(choice).capitalize() for choice in results)]
    return measure.marked(wording, Table(measure.file_name("sensitivity"), caption, header, rows, records))


def _sittings(wording: ReportWording, sittings: list[Record]) -> Table:
    rows = [
        [
            wording.marked(sitting["source"], sitting["design_id"] or NOTHING),
            wording.series(map(wording.term, filter(None, sitting["flags"].split(", ")))) or NOTHING,
            f"{sitting['answers']:,}",
            decimal(sitting["median_seconds"], 1),
            percent(sitting["tick_rate"]),
            f"{sitting['checks_failed']} / {sitting['checks']}" if sitting["checks"] else NOTHING,
            f"{sitting['checks_skipped']:,}",
            wording("yes") if sitting["counted"] else wording("no"),
        ]
        for sitting in sorted(sittings, key=lambda sitting: not sitting["flags"])[:_SHOWN_SITTINGS]
    ]
    notes = [wording("A row is one worker's sitting in one round. Ticking nothing is never a flag.")]
    if len(sittings) > len(rows):
        notes.append(wording("The first {count} are shown; the CSV file has them all.", count=len(rows)))
    header = wording.each("Round", "Flags", "Answers", "Median seconds", "Ticked (%)", "Checks failed")
    header += wording.each("Checks skipped", "Counted")
    return Table("workers", wording("Worker quality"), header, rows, sittings, 2, wording.sentences(notes))


@dataclass(frozen=True)
class CheckedModel:
    judge: str
    task: str
    agreement: agreements.ModelAgreement
    assisted: list[AssistedEstimate]
    unassisted: Undefined | None = None  # why there is no model-assisted estimate


class ModelJudges(ReportSection):
    name = "model-judges"
    title = "Model judges against people"

    @cached_property
    def models(self) -> list[CheckedModel]:
        models = []
        for measure in self.findings.leading:
            rounds, people = measure.rounds, measure.rows
            if rounds.source is not Source.HUMAN:
                continue
            # Without a plain rate there is nothing to rank the conditions by, and nothing to estimate.
            top, conditions = (measure.top, list(measure.rates)) if isinstance(measure, TickRate) else (0, [])
            for judge, model in _each_model(self.inputs.counted_rows(Source.MODEL, rounds.round_ids)):
                if agreement := agreements.model_agreement(people, model, top):
                    obstacle = why_unassisted(people, model) if top else None
                    is_assisted = top and not obstacle
                    assisted = assisted_estimates(people, model, top, conditions) if is_assisted else []
                    models.append(CheckedModel(judge, rounds.task.name, agreement, assisted, obstacle))
        if self.inputs.study and len(self.inputs.votes):
            votes = self.inputs.study.ledger().votes
            by_models = votes[(votes["source"] == Source.MODEL) & (votes["excluded"] == 0)]
            for judge, model in _each_model(by_models):
                if agreement := agreements.vote_agreement(self.inputs.votes, model):
                    models.append(CheckedModel(judge, SENTIMENT.name, agreement, []))
        return models

    def stored(self) -> Record:
        return {"models_against_people": self.models}

    def blocks(self, wording: ReportWording) -> Iterator[Block]:
        measures = {measure.rounds.task.name: measure for measure in self.findings.leading}
        for place, model in enumerate(self.models, 1):
            number = sum(other.task == model.task for other in self.models[:place])
            measure = measures.get(model.task)
            name = measure.file_name("model") if measure else f"{model.task}-model"
            sentences = wording.sentences(_verdict(wording, model))
            yield Paragraph(sentences, wording.aside(model.judge, wording.term(model.task)))
            yield _agreement_table(wording, model, f"{name}-agreement-{number}")
            if model.assisted and isinstance(measure, TickRate):
                yield _assisted_table(wording, model, f"{name}-assisted-{number}", measure.rate_name(wording))

    def methods(self, wording: ReportWording) -> Iterator[str]:
        if tests := [test for model in self.models if (test := model.agreement.alternative_annotator)]:
            yield wording(
                "Whether a model could stand in for a worker was tested by the alternative annotator test "
                "{citation}, with screens as instances, ε = {allowance} and the "
                "Benjamini–Yekutieli correction at 5%.",
                allowance=agreements.ALLOWANCE,
                citation=cite("calderon2025"),
            )
            yield wording(
                "Screens were scored by balanced accuracy, and passing took agreement above chance."
            )
        if any(test.workers_with_few for test in tests):
            yield wording(
                "For workers with under {screens} screens, Tango's score test took the place of the t-test.",
                screens=agreements.SCREENS_FOR_T,
            )
        if any(model.assisted for model in self.models):
            yield wording(
                "A model also judged items that people did not. Taking people's items for a random sample, "
                "their rates were also estimated from both by prediction-powered inference with a tuned "
                "weight {citation}, clustered as the other tests are.",
                citation=cite("angelopoulos2023"),
            )


def _each_model(rows: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """Every model is shown, since picking the one that suits people best would bias the estimate."""
    sizes = rows["worker"].astype(str).value_counts().sort_index().sort_values(ascending=False, kind="stable")
    for judge in sizes.index[:_MOST_MODELS]:
        yield judge.removeprefix("model:"), rows[rows["worker"] == judge]


def _verdict(wording: ReportWording, model: CheckedModel) -> Iterator[str]:
    ranking = model.agreement.ranking
    if ranking.pairs and ranking.pairs_alike == ranking.pairs:
        yield wording("On the screens that both judged, the model ranks the conditions as people do.")
    elif ranking.pairs:
        yield wording(
            "On the screens that both judged, the model does not rank the conditions as people do: it "
            "orders {alike} of {pairs} pairs alike.",
            alike=ranking.pairs_alike,
            pairs=ranking.pairs,
        )
    if reason := model.unassisted:
        yield wording("There is no model-assisted estimate, as {reason}.", reason=wording.term(reason))
    if (test := model.agreement.alternative_annotator) is None:
        yield wording(
            "The alternative annotator test is not defined: it needs {workers} workers who each share "
            "{screens} screens with the model and another person.",
            workers=agreements.MIN_TESTED_WORKERS,
            screens=agreements.MIN_SCREENS,
        )
        return
    if test.passed:
        yield wording("The model passes the alternative annotator test.")
    else:
        yield wording("The model does not pass the alternative annotator test.")
    yield wording(
        "It wins against {rate}% of {workers}, and passing takes 50%. On {advantage}% of screens it fits "
        "the other people at least as well as the worker does.",
        rate=percent(test.winning_rate),
        workers=wording.workers(test.workers),
        advantage=percent(test.advantage),
    )
    if not test.beats_chance:
        yield wording("It does not agree with people more often than chance would.")
    elif not test.passed and 2 * test.workers_with_few > test.workers:
        yield wording(
            "Most workers have under {screens} screens, on which even a good model seldom passes.",
            screens=agreements.SCREENS_FOR_T,
        )


def _agreement_table(wording: ReportWording, model: CheckedModel, name: str) -> Table:
    pairs = {"model-person": model.agreement.with_people, "person-person": model.agreement.among_people}
    rows = [
        [label, *([percent(p.observed), percent(p.f_score), decimal(p.kappa, 2)] if p else [NOTHING] * 3)]
        for label, p in zip(wording.each("The model and a person", "Two people"), pairs.values(), strict=True)
    ]
    records = [vars(pair) | {"judge": model.judge, "pair": key} for key, pair in pairs.items() if pair]
    caption = wording("Agreement of {judge} with people, beside people's with each other", judge=model.judge)
    header = wording.each("Pair", "Same answer (%)", "F1 on ticks", "Kappa")
    note = wording("Over all pairs of answers to the same {count:,} questions.", count=model.agreement.words)
    return Table(name, caption, header, rows, records, note=note)


def _assisted_table(wording: ReportWording, model: CheckedModel, name: str, measure: str) -> Table:
    rows: list[list[Cell]] = []
    for found in model.assisted:
        alone = between(found.people_estimate, found.people_low, found.people_high)
        figures = with_interval(found.estimate, found), decimal(found.weight, 2), p_value(found.p_adjusted)
        rows.append([wording.difference(found.a, found.b), alone, *figures])
    caption = wording(
        "[Model-assisted] People's {measure} (%) with the help of {judge}, and 95% intervals",
        measure=measure,
        judge=model.judge,
    )
    note = wording(
        "Both columns estimate how people would answer. The second corrects for which texts people "
        "happened to get, from the answers of {judge} on {texts:,}. It holds if people's texts are a "
        "random part of those, as legivec design makes them. A weight of 0 means that the model did "
        "not help. The p-values are the model-assisted ones.",
        judge=model.judge,
        texts=max(found.model_texts for found in model.assisted),
    )
    header = wording.each("Condition or contrast", "People alone", "Model-assisted", "Weight", "Holm p")
    records = [vars(found) | {"judge": model.judge} for found in model.assisted]
    return Table(name, caption, header, rows, records, note=note, source="model-assisted")
