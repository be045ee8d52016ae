"""Who judged, how far they agreed, who was left out, and what difference that makes."""

from collections.abc import Iterator

from analysis.report.document import Block, Cell, Estimate, Paragraph, Table
from analysis.report.findings import Findings
from analysis.report.wording import NOTHING, Wording, decimal, p_clause, pair, percent, with_interval

_SHOWN_WORKERS = 50


def blocks(findings: Findings, _: Wording) -> Iterator[Block]:
    if findings["sample"]["judgments"]:
        yield Paragraph(_.marked(findings["source"], _.sentences(_overview(findings, _))))
    if findings["exclusions"]:
        rows = [
            [_.term(r["reason"]), f"{r['workers']:,}", f"{r['judgments']:,}"] for r in findings["exclusions"]
        ]
        caption = _.marked(findings["source"], _("Judgments left out"))
        header = [_("Reason"), _("Workers"), _("Judgments")]
        yield Table("exclusions", caption, header, rows, findings["exclusions"], main=True)
    if findings["sensitivity"]:
        yield _sensitivity(findings, _)
    if findings["workers"]:
        yield _quality(findings, _)
    if findings["votes"]:
        yield _votes(findings["votes"], _)


def sightings(findings: Findings, _: Wording) -> str:
    if repeats := findings["sample"]["repeat_sightings"]:
        return _("Times that a worker met a text again, on another screen: {count:,}.", count=repeats)
    return _("No worker met a text twice.")


def _overview(findings: Findings, _: Wording) -> Iterator[str]:
    agreement, workers = findings["agreement"], findings["workers"]
    if agreement["undefined"]:
        yield _("Krippendorff's alpha is not defined, as {reason}.", reason=_.term(agreement["undefined"]))
    else:
        yield _(
            "Pairs of workers agreed on a word {share}% of the time; Krippendorff's alpha is {alpha}.",
            share=percent(agreement["observed"]),
            alpha=decimal(agreement["alpha"]),
        )
    yield sightings(findings, _)
    if flagged := [worker for worker in workers if worker["flags"]]:
        yield _(
            "Flagged for failed checks, speed or skipping: {workers}, of whom {counted:,} still count.",
            workers=_.workers(len(flagged)),
            counted=sum(worker["counted"] for worker in flagged),
        )
    elif any(worker["checks"] or worker["median_seconds"] is not None for worker in workers):
        yield _("No worker was flagged.")
    else:
        yield _("No attention checks or times are recorded, so workers were not screened.")
    if not findings["exclusions"]:
        yield _("No judgment was excluded.")


def _sensitivity(findings: Findings, _: Wording) -> Table:
    choices = findings["sensitivity"]
    cells: dict[tuple[bool, str], dict[str, Cell]] = {}
    records = []
    for choice in choices:
        for rate in choice["readability"]:
            cells.setdefault((False, rate["condition"]), {})[choice["rows"]] = with_interval(rate, "rate")
        for test in choice["contrasts"]:
            p = _("not defined") if test["undefined"] else p_clause(test["p_adjusted"])
            cells.setdefault((True, pair(test)), {})[choice["rows"]] = Estimate(
                percent(test["difference"]), f"({p})"
            )
        marks = {"rows": choice["rows"], "source": choice["source"]}
        records += [marks | row for row in choice["readability"] + choice["contrasts"]]
    labels = sorted(cells, key=lambda label: label[0])
    return Table(
        "sensitivity",
        _.marked(findings["source"], _("Top-{top} with and without exclusions", top=findings["primary_top"])),
        [_("Condition or contrast"), *(_.term(choice["rows"]).capitalize() for choice in choices)],
        [[label[1], *(cells[label].get(choice["rows"], NOTHING) for choice in choices)] for label in labels],
        records,
        note=_("Rates in % with 95% intervals; differences in points with Holm's p."),
        main=True,
    )


def _quality(findings: Findings, _: Wording) -> Table:
    rows = [
        [
            str(worker["number"]),
            _.series(map(_.term, filter(None, worker["flags"].split(", ")))) or NOTHING,
            f"{worker['answers']:,}",
            decimal(worker["median_seconds"], 1),
            percent(worker["tick_rate"]),
            f"{worker['checks_failed']} / {worker['checks']}" if worker["checks"] else NOTHING,
            _("yes") if worker["counted"] else _("no"),
        ]
        for worker in sorted(findings["workers"], key=lambda worker: not worker["flags"])[:_SHOWN_WORKERS]
    ]
    notes = [_("Workers are numbered, not named. Ticking nothing is never a flag.")]
    if len(findings["workers"]) > len(rows):
        notes.append(_("The first {count} are shown; the CSV file has them all.", count=len(rows)))
    return Table(
        "workers",
        _.marked(findings["source"], _("Worker quality")),
        [
            _("Worker"),
            _("Flags"),
            _("Answers"),
            _("Median seconds"),
            _("Ticked (%)"),
            _("Checks failed"),
            _("Counted"),
        ],
        rows,
        findings["workers"],
        labels=2,
        note=_.sentences(notes),
        folded=True,
    )


def _votes(votes: list[dict], _: Wording) -> Table:
    counts = ("workers", "texts", "votes", "tied")
    rows = [
        [_.term(row["source"]), *(f"{row[name]:,}" for name in counts), decimal(row["alpha"])]
        for row in votes
    ]
    header = [_("Source"), _("Workers"), _("Texts"), _("Votes"), _("Tied"), _("Krippendorff's alpha")]
    return Table("votes", _("Sentiment votes"), header, rows, votes, note=_.not_defined(votes), main=True)
