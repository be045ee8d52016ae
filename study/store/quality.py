"""Signs that a worker did not read. A flag excludes nobody unless a setting says so."""

from itertools import compress

import pandas as pd

from study.records import ItemKind
from study.settings.report import ReportSettings

FAILED_CHECKS, TOO_FAST, MANY_SKIPS = "failed checks", "too fast", "many skips"
_MIN_TIMED_ANSWERS, _MIN_SKIPS = 3, 3


def worker_quality(answers: pd.DataFrame, settings: ReportSettings) -> pd.DataFrame:
    """One row per worker of an answer table, sorted by name.

    Columns: worker, source, answers, skipped, median_seconds and tick_rate (NaN when unknown), checks,
    checks_failed, checks_skipped, the flags failed_checks, too_fast and many_skips, and `flags`, which
    names them.
    Ticking nothing is never a flag: it is the right answer to most control lists.
    """
    ticks = answers["ticks"].astype(str)
    is_task, is_given = answers["kind"] == ItemKind.TASK, ticks != ""
    judged = is_task & is_given
    return _flagged(
        answers[["worker", "source"]].assign(
            answers=judged,
            skipped=is_task & ~is_given,
            seconds=answers["seconds"].astype(float).where(judged),
            ticked=ticks.str.replace("0", "").str.len().where(judged, 0),
            shown=ticks.str.len().where(judged, 0),
            checks=answers["passed"].notna(),
            checks_failed=answers["passed"].eq(False),
            checks_skipped=(answers["kind"] == ItemKind.CHECK) & ~is_given,
        ),
        settings,
    )


def table_quality(judgments: pd.DataFrame, settings: ReportSettings) -> pd.DataFrame:
    """The same for a checked judgment table, which knows nothing of checks and skips."""
    lists = judgments.groupby(["worker", "source", "design_id", "text_id", "condition"], observed=True)
    answers = lists.agg(seconds=("seconds", "max"), ticked=("related", "sum"), shown=("related", "size"))
    return _flagged(
        answers.reset_index().assign(answers=1, skipped=0, checks=0, checks_failed=0, checks_skipped=0),
        settings,
    )


def _flagged(answers: pd.DataFrame, settings: ReportSettings) -> pd.DataFrame:
    by_worker = answers.groupby(["worker", "source"], observed=True)
    sums = (
        by_worker[["answers", "skipped", "checks", "checks_failed", "checks_skipped", "ticked", "shown"]]
        .sum()
        .astype(int)
    )
    seconds = by_worker["seconds"].median()
    failed = (sums["checks"] > 0) & (sums["checks_failed"] >= settings.failed_checks * sums["checks"])
    fast = (by_worker["seconds"].count() >= _MIN_TIMED_ANSWERS) & (seconds < settings.min_seconds)
    # A model answers in no time.
    fast &= sums.index.get_level_values("source") == "human"
    skips = (sums["skipped"] >= _MIN_SKIPS) & (sums["skipped"] > sums["answers"])
    names = FAILED_CHECKS, TOO_FAST, MANY_SKIPS
    quality = sums.drop(columns=["ticked", "shown"]).assign(
        median_seconds=seconds,
        tick_rate=sums["ticked"] / sums["shown"],
        failed_checks=failed,
        too_fast=fast,
        many_skips=skips,
        flags=[", ".join(compress(names, raised)) for raised in zip(failed, fast, skips, strict=True)],
    )
    return quality.reset_index().astype({"worker": str, "source": str, "flags": str})
