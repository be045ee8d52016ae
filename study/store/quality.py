"""Signs that a sitting was not read with care. A flag excludes nothing unless a setting says so."""

from itertools import compress

import pandas as pd

from study.records import ItemKind, Source
from study.settings.sections import ReportSettings

FAILED_CHECKS, TOO_FAST, MANY_SKIPS = "failed checks", "too fast", "many skips"
SITTING = ["worker", "design_id", "sitting_id"]
"""The columns that name a sitting. With `sitting_id` 0, they name a worker's imported answers to a round."""

_COUNTS = ["answers", "skipped", "checks", "checks_failed", "checks_skipped", "instructions_ignored"]
_MIN_TIMED_ANSWERS, _MIN_SKIPS = 3, 3


def sitting_quality(answers: pd.DataFrame, settings: ReportSettings) -> pd.DataFrame:
    """One row per sitting of an answer table, sorted by SITTING.

    Columns: SITTING, source, the counts, median_seconds and tick_rate (NaN when unknown), the flags
    failed_checks, too_fast and many_skips, and `flags`, which names them.
    Ticking nothing is never a flag: it is the right answer to most control lists.
    """
    ticks = answers["ticks"].astype(str)
    is_task, is_given = answers["kind"] == ItemKind.TASK, ticks != ""
    judged = is_task & is_given
    screens = answers[["design_id"]].assign(
        **{name: answers[name].astype("category") for name in ("worker", "source")},  # to group faster
        sitting_id=answers["sitting_id"].fillna(0).astype(int),
        answers=judged,
        skipped=is_task & ~is_given,
        seconds=answers["seconds"].astype(float).where(judged),
        ticked=ticks.str.replace("0", "").str.len().where(judged, 0),
        shown=ticks.str.len().where(judged, 0),
        checks=answers["passed"].notna(),
        checks_failed=answers["passed"].eq(False),
        checks_skipped=(answers["kind"] == ItemKind.CHECK) & ~is_given,
        instructions_ignored=answers["ignored_instruction"],
    )
    return _flagged(screens, settings)


def table_quality(judgments: pd.DataFrame, settings: ReportSettings) -> pd.DataFrame:
    """The same for a checked judgment table, which knows nothing of sittings, checks and skips."""
    lists = judgments.groupby(["worker", "source", "design_id", "text_id", "condition"], observed=True)
    screens = lists.agg(seconds=("seconds", "max"), ticked=("related", "sum"), shown=("related", "size"))
    counts = dict.fromkeys(_COUNTS, 0) | {"answers": 1}
    quality = _flagged(screens.reset_index().assign(sitting_id=0, **counts), settings)
    return quality.assign(counted=quality["answers"])


def _flagged(screens: pd.DataFrame, settings: ReportSettings) -> pd.DataFrame:
    by_sitting = screens.groupby([*SITTING, "source"], observed=True)
    sums = by_sitting[[*_COUNTS, "ticked", "shown"]].sum().astype(int)
    seconds = by_sitting["seconds"].median()
    failed = (sums["checks"] > 0) & (sums["checks_failed"] >= settings.failed_checks * sums["checks"])
    fast = (by_sitting["seconds"].count() >= _MIN_TIMED_ANSWERS) & (seconds < settings.min_seconds)
    # A model answers in no time.
    fast &= sums.index.get_level_values("source") == Source.HUMAN
    skips = (sums["skipped"] >= _MIN_SKIPS) & (sums["skipped"] > sums["answers"])
    names = FAILED_CHECKS, TOO_FAST, MANY_SKIPS
    quality = (
        sums[_COUNTS]
        .assign(
            median_seconds=seconds,
            tick_rate=sums["ticked"] / sums["shown"],
            failed_checks=failed,
            too_fast=fast,
            many_skips=skips,
            flags=[", ".join(compress(names, raised)) for raised in zip(failed, fast, skips, strict=True)],
        )
        .reset_index()
    )
    return quality.assign(**{name: quality[name].astype(str) for name in ("worker", "source", "flags")})
