"""A study's judgments in the form that the statistics take. The ledger decides which of them count."""

from os import PathLike

import pandas as pd

from analysis.statistics.judgments import validate_table
from analysis.statistics.rounds import with_series
from study.folder import Study
from study.store.designs import all_designs
from study.store.ledger import Ledger


def judgments(study: Study | str | PathLike[str]) -> pd.DataFrame:
    """A study's judgment table, which `readability` and `compare` take.

    Args:
        study: A `Study`, or the path of its folder.

    Returns:
        A row for each word that a worker judged, in all rounds. `related` is 1 if they ticked it. Rows that
        do not count are kept, with `excluded` set to 1 and a `reason`. Text columns are categories.

    >>> table = legivec.judgments("my-study")
    >>> list(table.columns[:6])
    ['worker', 'text_id', 'condition', 'rank', 'word', 'related']
    >>> len(table[table["excluded"] == 0])  # nobody has judged this study yet
    0
    """
    return judgments_in(Study.of(study).ledger())


def judgments_in(ledger: Ledger) -> pd.DataFrame:
    return validate_table(with_series(ledger.judgments, all_designs(ledger.engine)))
