"""Who judged, how far they agreed, who was left out, and what difference that makes."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import pandas as pd

from analysis.report.document import Block, Cell, Estimate, Paragraph, Table
from analysis.report.findings import Findings
from analysis.report.inputs import ReportInputs
from analysis.report.judged import Judged
from analysis.report.measures import measure_of
from analysis.report.references import cite
from analysis.report.rows import record
from analysis.report.section import Section
from analysis.report.wording import NOTHING, Wording, decimal, p_clause, percent, with_interval
from analysis.statistics.agreement import krippendorff_alpha
from analysis.statistics.contrasts import Undefined
from study.corpus.votes import majority_vote

_SHOWN_WORKERS = 50


@dataclass(frozen=True)
class VoteCounts:
    source: str
    workers: int
    texts: int
    votes: int
    tied: int
    alpha: float | None
    observed: float | None
    units: int
    undefined: Undefined | None


@dataclass(frozen=True)
class Workers(Section):
    name = "workers"

    votes: list[VoteCounts]

    @classmethod
    def find(cls, inputs: ReportInputs, findings: Findings) -> Self:
        by_source = () if inputs.votes is None else inputs.votes.groupby("source")
        return cls([_count_votes(source, votes) for source, votes in by_source])

    def title(self, _: Wording) -> str:
        return _("Workers and exclusions")

    def blocks(self, findings: Findings, _: Wording) -> Iterator[Block]:
        judged = findings.judged
        if judged.sample.judgments:
            yield Paragraph(_.marked(judged.source, _.sentences(_overview(judged, _))))
        if judged.exclusions:
            rows = [[_.term(r.reason), f"{r.workers:,}", f"{r.judgments:,}"] for r in judged.exclusions]
            caption = _.marked(judged.source, _("Judgments left out"))
            header = [_("Reason"), _("Workers"), _("Judgments")]
            yield Table("exclusions", caption, header, rows, judged.records(judged.exclusions), main=True)
        if judged.sensitivity:
            yield _sensitivity(judged, _)
        if judged.workers:
            yield _quality(judged, _)
        if self.votes:
            yield _votes(self.votes, _)

    def methods(self, findings: Findings, _: Wording) -> Iterator[str]:
        if not findings.judged.sample.judgments:
            return
        if (alpha := findings.judged.agreement.alpha) is not None:
            yield _(
                "Krippendorff's alpha {work} was {alpha}.",
                work=cite("krippendorff2004"),
                alpha=decimal(alpha),
            )
        yield _sightings(findings.judged, _)
        if excluded := findings.judged.exclusions:
            reasons = (f"{_.term(row.reason)} ({row.judgments:,})" for row in excluded)
            yield _("Judgments were left out for these reasons: {reasons}.", reasons=_.series(reasons))
        else:
            yield _("No judgment was excluded.")


def _count_votes(source: str, votes: pd.DataFrame) -> VoteCounts:
    labels, agreement = majority_vote(votes), krippendorff_alpha(votes["text_id"], votes["vote"])
    tied = int(labels["tied"].sum())
    return VoteCounts(source, votes["worker"].nunique(), len(labels), len(votes), tied, **record(agreement))


def _sightings(judged: Judged, _: Wording) -> str:
    if repeats := judged.sample.repeat_sightings:
        return _("Times that a worker met a text again, on another screen: {count:,}.", count=repeats)
    return _("No worker met a {unit} twice.", unit=measure_of(judged).unit(_))


def _overview(judged: Judged, _: Wording) -> Iterator[str]:
    agreement, workers = judged.agreement, judged.workers
    if agreement.undefined:
        yield _("Krippendorff's alpha is not defined, as {reason}.", reason=_.term(agreement.undefined))
    else:
        yield _(
            "Pairs of workers agreed on a word {share}% of the time; Krippendorff's alpha is {alpha}.",
            share=percent(agreement.observed),
            alpha=decimal(agreement.alpha),
        )
    yield _sightings(judged, _)
    if flagged := [worker for worker in workers if worker.flags]:
        yield _(
            "Flagged for failed checks, speed or skipping: {workers}, of whom {counted:,} still count.",
            workers=_.workers(len(flagged)),
            counted=sum(worker.counted for worker in flagged),
        )
    elif any(worker.checks or worker.median_seconds is not None for worker in workers):
        yield _("No worker was flagged.")
    else:
        yield _("No attention checks or times are recorded, so workers were not screened.")
    if skipping := [worker for worker in workers if worker.checks_skipped]:
        yield _(
            "Skipped attention checks: {count:,}, by {workers}.",
            count=sum(worker.checks_skipped for worker in skipping),
            workers=_.workers(len(skipping)),
        )
    if not judged.exclusions:
        yield _("No judgment was excluded.")


def _sensitivity(judged: Judged, _: Wording) -> Table:
    choices = judged.sensitivity
    cells: dict[tuple[bool, str], dict[str, Cell]] = {}
    records = []
    for choice in choices:
        for rate in choice.readability:
            cells.setdefault((False, _.name(rate.condition)), {})[choice.rows] = with_interval(
                rate.rate, rate
            )
        for test in choice.contrasts:
            p = _("not defined") if test.p_adjusted is None else p_clause(test.p_adjusted)
            cells.setdefault((True, _.pair(test)), {})[choice.rows] = Estimate(
                percent(test.difference), f"({p})"
            )
        marks = {"rows": choice.rows, "source": judged.source}
        records += [marks | record(row) for row in (*choice.readability, *choice.contrasts)]
    labels = sorted(cells, key=lambda label: label[0])
    return Table(
        "sensitivity",
        _.marked(
            judged.source,
            _(
                "{measure} with and without exclusions",
                measure=measure_of(judged).name(judged.primary_top, _),
            ),
        ),
        [_("Condition or contrast"), *(_.term(choice.rows).capitalize() for choice in choices)],
        [[label[1], *(cells[label].get(choice.rows, NOTHING) for choice in choices)] for label in labels],
        records,
        note=_("Rates in % with 95% intervals; differences in points with Holm's p."),
        main=True,
    )


def _quality(judged: Judged, _: Wording) -> Table:
    rows = [
        [
            str(worker.number),
            _.series(map(_.term, filter(None, worker.flags.split(", ")))) or NOTHING,
            f"{worker.answers:,}",
            decimal(worker.median_seconds, 1),
            percent(worker.tick_rate),
            f"{worker.checks_failed} / {worker.checks}" if worker.checks else NOTHING,
            f"{worker.checks_skipped:,}",
            _("yes") if worker.counted else _("no"),
        ]
        for worker in sorted(judged.workers, key=lambda worker: not worker.flags)[:_SHOWN_WORKERS]
    ]
    notes = [_("Workers are numbered, not named. Ticking nothing is never a flag.")]
    if len(judged.workers) > len(rows):
        notes.append(_("The first {count} are shown; the CSV file has them all.", count=len(rows)))
    return Table(
        "workers",
        _.marked(judged.source, _("Worker quality")),
        [
            _("Worker"),
            _("Flags"),
            _("Answers"),
            _("Median seconds"),
            _("Ticked (%)"),
            _("Checks failed"),
            _("Checks skipped"),
            _("Counted"),
        ],
        rows,
        judged.records(judged.workers),
        labels=2,
        note=_.sentences(notes),
        folded=True,
    )


def _votes(votes: list[VoteCounts], _: Wording) -> Table:
    counts = ("workers", "texts", "votes", "tied")
    rows = [
        [_.term(row.source), *(f"{getattr(row, name):,}" for name in counts), decimal(row.alpha)]
        for row in votes
    ]
    header = [_("Source"), _("Workers"), _("Texts"), _("Votes"), _("Tied"), _("Krippendorff's alpha")]
    return Table(
        "votes",
        _("Sentiment votes"),
        header,
        rows,
        list(map(record, votes)),
        note=_.not_defined(votes),
        main=True,
    )
