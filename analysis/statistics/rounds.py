"""Which rounds may share a figure, and which contrasts they planned.

Rounds match if their task, layout and conditions are the same, fingerprints included. Matching rounds form
a *series*, named after its first round. No rate, contrast or Holm family takes rows from two series.
A pilot is a series of its own.
"""

import re
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from itertools import combinations
from typing import TypeVar

import pandas as pd

from study.errors import UserError, listed
from study.methods.conditions import Condition, Pair, default_contrasts
from study.records import Design

Round = TypeVar("Round", int, str)
_AND = " | "
RoundIds = tuple[str, ...]
"""Values of `design_id` that are analysed together, oldest first."""


def series_of(designs: Iterable[Design]) -> dict[int, int]:
    """The series of each round."""
    return _first_alike(
        {
            design.id: (
                design.id if design.pilot else 0,
                design.task.name,
                design.layout,
                frozenset((c.name, c.model, c.readout, c.fingerprint) for c in design.conditions),
            )
            for design in sorted(designs, key=lambda design: design.id)
        }
    )


def with_round_columns(table: pd.DataFrame, designs: Collection[Design]) -> pd.DataFrame:
    """A study's stored judgments, whose `design_id` is a number, with what the analysis needs of each round.

    `tested_against` is filled in only where the conditions' names would not give the round's plan.
    """
    rounds = table["design_id"].astype("category")
    against = pd.Series("", table.index, dtype=str)
    for design in designs:
        named = [Condition.named(condition.name) for condition in design.conditions]
        if set(design.contrasts) != set(default_contrasts(named)):
            partners = {a: _AND.join(b for c, b in design.contrasts if c == a) for a, _ in design.contrasts}
            against = against.mask(rounds == design.id, table["condition"].astype(str).map(partners))
    return table.assign(
        series=rounds.map(series_of(designs)),
        task=rounds.map({design.id: design.task.name for design in designs}),
        pilot=rounds.map({design.id: int(design.pilot) for design in designs}),
        tested_against=against,
    )


def planned_pairs(table: pd.DataFrame, conditions: Sequence[str]) -> list[Pair]:
    """The pairs that `tested_against` names or, for a round in which it is empty, the default ones."""
    stated = table.loc[table["tested_against"] != "", ["design_id", "condition", "tested_against"]]
    planned = {
        frozenset((a, b))
        for _, a, partners in stated.drop_duplicates().itertuples(index=False)
        for b in conditions
        if _AND + b + _AND in _AND + partners + _AND
    }
    if stated["design_id"].nunique() < table["design_id"].nunique():
        planned |= set(map(frozenset, default_contrasts([Condition.named(name) for name in conditions])))
    return [pair for pair in combinations(conditions, 2) if frozenset(pair) in planned]


def series_column(table: pd.DataFrame, origin: str) -> pd.Categorical:
    """The series of each row. A round that names none is placed by what its rows show of its design."""
    rounds = table.groupby("design_id", observed=True)
    for column in ("series", "task", "pilot"):
        if (values := rounds[column].nunique()).gt(1).any():
            raise UserError(
                f"{origin} has several values of {column} in one round (design_id "
                f"{values.idxmax() or 'empty'}). Give each round its own design_id, or rename the column "
                f"{column} if it means something else."
            )
    stated = rounds[["series", "task", "pilot"]].first().loc[oldest_first(table)]
    if (stated.groupby("series", observed=True)["task"].nunique().drop("", errors="ignore") > 1).any():
        raise UserError(f"{origin} has rounds of different tasks in one series. Correct the column series.")
    designs: dict[str, Hashable] = {
        round_: (round_,)
        if pilot
        else series or (len(stated) > 1 and _evident_design(rounds.get_group(round_)))
        for round_, series, _, pilot in stated.itertuples()
    }
    names = pd.Categorical(pd.Series(_first_alike(designs), dtype=str)[table["design_id"].cat.categories])
    return pd.Categorical.from_codes(names.codes[table["design_id"].cat.codes], dtype=names.dtype)


def round_groups(table: pd.DataFrame, source: str, lead: int | str | None = None) -> list[RoundIds]:
    """One source's rounds in a validated table, in the groups that share figures, the leading group first.

    The latest round with judgments that count leads, with the rounds that match it, and a pilot only if there
    is no other. If `lead` is given, that round leads with the earlier ones that match it, and later ones
    stand apart.
    """
    rows = table.loc[table["source"] == source, ["design_id", "excluded"]]
    counts = rows.groupby("design_id", observed=True)["excluded"].min().eq(0).to_dict()
    series = table.groupby("design_id", observed=True)["series"].first().to_dict()
    pilots = set(table.loc[table["pilot"] == 1, "design_id"].unique())
    place = {round_: number for number, round_ in enumerate(oldest_first(table))}
    chosen = None if lead is None else require_round(table, lead)

    def leads(round_: str) -> bool:
        return chosen is not None and series[round_] == series[chosen] and place[round_] <= place[chosen]

    groups: dict[tuple[bool, str], list[str]] = {}
    for round_ in sorted(counts, key=place.__getitem__):
        groups.setdefault((leads(round_), series[round_]), []).append(round_)
    return sorted(
        map(tuple, groups.values()),
        key=lambda group: max((leads(one), counts[one], one not in pilots, place[one]) for one in group),
        reverse=True,
    )


def require_round(table: pd.DataFrame, round_: int | str) -> str:
    """The round as the column `design_id` spells it."""
    judged = [name for name in oldest_first(table) if name]
    if str(round_) not in judged:
        found = f"Rounds with such judgments: {listed(judged)}." if judged else "No numbered round has any."
        raise UserError(f"Round {round_} has no judgments of a condition's words. {found}")
    return str(round_)


def oldest_first(table: pd.DataFrame) -> list[str]:
    """A table's rounds, by their numbers. Names like pilot and main tell no order: the largest comes last."""
    sizes = {name: size for name, size in table["design_id"].value_counts().items() if size}
    numbers = {name: [float(digits) for digits in re.findall(r"\d+", name)] for name in sizes}
    if all(numbers.values()):
        return sorted(sizes, key=lambda name: (numbers[name], name))
    return sorted(sizes, key=lambda name: (sizes[name], name))


def _evident_design(rows: pd.DataFrame) -> Hashable:
    """A round's task, whether a screen held several conditions, and the conditions' names."""
    screens = rows.loc[rows["item_id"] != "", ["worker", "text_id", "item_id", "condition"]].drop_duplicates()
    is_pooled = bool(screens.duplicated(["worker", "text_id", "item_id"]).any())
    return rows["task"].iloc[0], is_pooled, frozenset(rows["condition"].unique())


def _first_alike(designs: Mapping[Round, Hashable]) -> dict[Round, Round]:
    first: dict[Hashable, Round] = {}
    return {round_: first.setdefault(design, round_) for round_, design in designs.items()}
