"""A study's judgments in the form that the statistics take. The ledger decides which of them count."""

from dataclasses import replace
from os import PathLike

import pandas as pd

from analysis.statistics.judgments import validate_table
from analysis.statistics.rounds import with_round_columns
from study.errors import UserError, plural
from study.folder import Study
from study.records import Design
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
    return validate_table(with_round_columns(ledger.judgments, analysed_designs(ledger)))


def analysed_designs(ledger: Ledger) -> list[Design]:
    """The study's rounds, with those that `pilot_rounds` names marked as pilots."""
    designs, pilots = all_designs(ledger.engine), ledger.rules.pilot_rounds
    if unknown := sorted(set(pilots) - {design.id for design in designs}):
        raise UserError(
            f"pilot_rounds in study.toml names round {unknown[0]}, but the study has "
            f"{plural(len(designs), 'round')}. Correct it or remove it."
        )
    return [replace(design, pilot=design.pilot or design.id in pilots) for design in designs]
