"""The lists for reviewing and approving on Prolific, over all rounds.

Approving twice does nothing, so an approval list holds everyone so far.
"""

import math
from collections.abc import Mapping, Sequence
from statistics import median

from exports.escaping import csv_line
from exports.platforms.prolific.bonus_lists import add_bonus_lists
from exports.platforms.prolific.visits import Visit, all_visits
from exports.sending import Bundle
from study.errors import listed, plural
from study.io.spreadsheet import escape_formula
from study.store.verdicts import Verdict

_LEAST_PER_HOUR = {"£": 6, "$": 8}
_REVIEW_HEADER = (
    *("participant", "submission", "finished", "screens", "checks_failed", "rejected"),
    *("round", "status", "minutes", "skipped", "instructions_ignored", "may_reject"),
)


def least_reward(minutes: float) -> str:
    amounts = {
        sign: math.ceil(round(rate * minutes / 60 * 100, 6)) / 100 for sign, rate in _LEAST_PER_HOUR.items()
    }
    return " or ".join(f"{sign}{amount:.2f}" for sign, amount in amounts.items())


def add_pay_lists(bundle: Bundle, failures_to_reject: Mapping[int, int]) -> None:
    """`failures_to_reject` says, by round, how many ignored instructions justify a rejection."""
    visits = all_visits(bundle.study.ledger())
    # The id came from a URL, and must not smuggle a line or an amount into a list.
    payable = [visit for visit in visits if _is_id(visit.last.name)]
    if visits:
        rows = [_REVIEW_HEADER, *(_review_row(visit, failures_to_reject) for visit in visits)]
        bundle.add_renewed("review-1.csv", "".join(map(csv_line, rows)))
        _add_approvals(bundle, [visit for visit in payable if visit.earns_reward])
    if unchecked := sum(visit.last.verdict is None for visit in visits):
        bundle.notes.append(
            f"Not yet checked against Prolific's export: {plural(unchecked, 'submission')}. Import that "
            "before you pay, so that previews and rejected work are left off the lists."
        )
    add_bonus_lists(bundle, payable)


def _is_id(text: str) -> bool:
    return text.isascii() and text.isalnum()


def _review_row(visit: Visit, failures_to_reject: Mapping[int, int]) -> list[str]:
    last, ignored = visit.last, visit.total("instructions_ignored")
    cells = (
        *(escape_formula(last.name), escape_formula(last.submission), int(visit.finished)),
        *(visit.total("screens_done"), visit.total("checks_failed"), int(last.verdict is Verdict.REJECTED)),
        *(last.design_id, last.verdict or "", f"{visit.minutes:.1f}", visit.total("skipped"), ignored),
        int(ignored >= failures_to_reject[last.design_id]),
    )
    return list(map(str, cells))


def _add_approvals(bundle: Bundle, visits: Sequence[Visit]) -> None:
    participants = dict.fromkeys(visit.last.name for visit in visits)
    submissions = [visit.last.submission for visit in visits if _is_id(visit.last.submission)]
    # An empty list is written too, or the one before it would look like the latest.
    names = [
        bundle.add_renewed(name, "".join(f"{one}\n" for one in ids))
        for name, ids in (("approve-1.txt", participants), ("submissions-1.txt", submissions))
    ]
    bundle.notes.append(f"To approve: {plural(len(visits), 'submission')}, in {' and '.join(names)}.")
    if len(submissions) < len(visits):
        bundle.notes.append(f"Some came without a SESSION_ID, and are only in {names[0]}.")
    if idle := [visit.last.name for visit in visits if not visit.total("answers")]:
        bundle.notes.append(f"Among them, without one answer: {listed(idle)}.")
    if minutes := [visit.minutes for visit in visits if visit.last.design_id == bundle.design.id]:
        bundle.notes.append(
            f"This round's median time is {median(minutes):.1f} minutes, for which Prolific asks a "
            f"reward of at least {least_reward(median(minutes))}."
        )
