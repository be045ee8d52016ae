"""What an import did, in words."""

from exports.receiving import Received


def describe(received: Received) -> str:
    stored = received.stored
    counts = f"{stored.added:,} added, {stored.updated:,} updated, {stored.known:,} already known, 0 refused"
    remarks = {
        "skipped, which gives no judgment": received.skipped,
        "rejected or withdrawn, and left out of the figures": received.rejected,
        "by a worker who had answered that item before: kept, not counted": stored.repeated,
        "left out, because the worker was erased on request": stored.erased,
        "anonymous workers; if some are one person, the intervals are too narrow": received.anonymous,
        "submissions by people who never started this study": received.absent,
    }
    lines = [f"  {count:,} {remark}" for remark, count in remarks.items() if count]
    return "\n".join([f"{counts} ({received.platform})", *lines])
