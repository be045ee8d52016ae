"""The tables that the dashboard offers as CSV."""

from collections.abc import Callable

import pandas as pd

from analysis.exclusions import judgments_in
from annotate.owner.overview import WORKER_COLUMNS, worker_rows
from study.store.ledger import Ledger


def _answers(ledger: Ledger) -> pd.DataFrame:
    ledger.check_rules()
    # Without the spaces, pandas and spreadsheets would read 0010 as the number ten.
    return ledger.answers.assign(ticks=ledger.answers["ticks"].map(" ".join))


def _workers(ledger: Ledger) -> pd.DataFrame:
    rows = [row.cells() for row in worker_rows(ledger)]
    return pd.DataFrame(rows, columns=WORKER_COLUMNS).astype({"round": "Int64"})


DOWNLOADS: dict[str, Callable[[Ledger], pd.DataFrame]] = {
    "judgments": judgments_in,
    "answers": _answers,
    "votes": lambda ledger: ledger.votes.drop(columns="created_at"),
    "workers": _workers,
}
