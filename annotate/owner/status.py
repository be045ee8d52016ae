"""The dashboard's figures for the terminal."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

from annotate.owner.overview import Overview
from study.errors import plural
from study.io.terminal import aligned, plain
from study.records import Status
from study.store.ledger import SittingRecord, Stage

_SITTING_HEADER = (
    "Round",
    "Worker",
    "Stage",
    "Answers",
    "Skipped",
    "Checks passed",
    "Median s",
    "Code",
    "Flags",
)


def status_text(overview: Overview) -> str:
    progress, total = overview.progress, overview.progress.total
    uncommon = [
        f"{count} {status}" for status, count in progress.statuses.items() if status != Status.COUNTED
    ]
    counts = Counter(row.stage for row in overview.this_round)
    stages = [f"{counts[stage]} {stage}" for stage in Stage if counts[stage]]
    summary = [
        f"Round {overview.design.id} is {overview.state}.",
        f"Answers: {total.counted} of {total.slots} slots filled, {total.leased} leased"
        + (f" ({', '.join(uncommon)})" if uncommon else ""),
        f"Workers: {', '.join(stages) or 'none yet'}; {overview.flagged} flagged",
    ]
    if progress.people_needed:
        summary.append(f"Still needed: {plural(progress.people_needed, 'more sitting')}")
    if overview.not_human:
        summary.append(
            f"Model-made or simulated answers, left out of every figure here: {overview.not_human}"
        )
    filled = [(name, f"{part.counted}/{part.slots}") for name, part in progress.by_condition.items()]
    rates = [
        [name, *(by_top[top].in_percent if top in by_top else "" for top in overview.tops)]
        for name, by_top in overview.rates.items()
    ]
    tops = ["Precision" if overview.rates_intruders else f"Top-{top}" for top in overview.tops]
    rated = "Intruders found" if overview.rates_intruders else "Related"
    parts = [
        overview.problem,
        "\n".join(summary),
        _table(["Condition", "Slots filled"], filled),
        _table([f"{rated} (95% interval), round {overview.rated_rounds}", *tops], rates),
        _table(_SITTING_HEADER, map(_sitting_row, overview.sittings)),
        _table(["Reported text", "Reports"], [(text.text_id, text.reports) for text in overview.reported]),
    ]
    return plain("\n\n".join(filter(None, parts)))


def _sitting_row(row: SittingRecord) -> list[object]:
    checks = f"{row.checks - row.checks_failed}/{row.checks}" if row.checks else ""
    skipped_checks = f" ({row.checks_skipped} skipped)" if row.checks_skipped else ""
    review = "" if row.review == row.reason else row.review
    return [
        row.design_id or "",
        row.worker,
        row.stage,
        row.answers if row.counted == row.answers else f"{row.answers} ({row.counted} count)",
        row.skipped,
        (checks + skipped_checks).strip(),
        "" if math.isnan(row.median_seconds) else f"{row.median_seconds:.1f}",
        row.code,
        "; ".join(filter(None, (row.flags, review, row.reason and f"left out: {row.reason}"))),
    ]


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = aligned([header, *rows])
    return "\n".join(lines) if len(lines) > 1 else ""
