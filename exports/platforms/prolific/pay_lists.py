"""Whom to approve and what bonuses to pay, over all rounds, with lists for each of Prolific's studies.

Prolific pays a bonus as often as it is listed, so a new list holds only what no earlier one had.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import count
from pathlib import Path
from statistics import median, mode

from exports.escaping import csv_line
from exports.options import ExportOptions
from exports.sending import Bundle
from study.errors import UserError, listed, plural
from study.io.spreadsheet import escape_formula
from study.records import grouped
from study.store.counting import VOIDING, Verdict
from study.store.ledger import Ledger, SittingRecord, Stage
from study.store.reviews import UNRECORDED_LIST, Bonus, all_bonuses, record_bonuses
from study.store.sessions import Channel

_LEAST_PER_HOUR = {"£": 6, "$": 8}
_REVIEW_HEADER = (
    *("participant", "submission", "finished", "screens", "checks_failed", "rejected"),
    *("round", "status", "minutes", "skipped", "instructions_ignored", "may_reject"),
)
FAILURES = 2  # of instructed checks, to justify a rejection
_NOTHING_PAID = Path("none")
_LINE = re.compile(r'"?([A-Za-z0-9]+)"?[,;\t] ?"?([0-9]{1,4}(?:\.[0-9]+)?)"?')


def prolific_sittings(ledger: Ledger) -> list[SittingRecord]:
    return [one for one in ledger.sittings if one.id and one.worker.startswith(f"{Channel.PROLIFIC}:")]


def prolific_study(sitting: SittingRecord) -> str:
    """Without a STUDY_ID, each round is taken for a Prolific study of its own."""
    return sitting.platform_study or f"round{sitting.design_id}"


def _earns_reward(sitting: SittingRecord) -> bool:
    return sitting.rewarded and sitting.review not in VOIDING


def least_reward(minutes: float) -> str:
    amounts = {
        sign: math.ceil(round(rate * minutes / 60 * 100, 6)) / 100 for sign, rate in _LEAST_PER_HOUR.items()
    }
    return " or ".join(f"{sign}{amount:.2f}" for sign, amount in amounts.items())


def add_pay_lists(bundle: Bundle, failures: int) -> None:
    """Over all rounds. In this one, that many ignored instructions justify a rejection."""
    sittings = prolific_sittings(bundle.study.ledger())
    if sittings:
        # An earlier round may have been longer, so it gets the rule that is safe at any length.
        rows = [
            _review_row(one, failures if one.design_id == bundle.design.id else FAILURES) for one in sittings
        ]
        bundle.add_renewed("review-1.csv", "".join(map(csv_line, [_REVIEW_HEADER, *rows])))
    # Prolific refuses a list with anyone from another of its studies.
    # An id came from a URL, and must not smuggle a line or an amount into a list.
    by_study = grouped((prolific_study(one), one) for one in sittings if _is_id(one.name))
    real = {where: own for where, own in by_study.items() if {one.review for one in own} != {Verdict.ABSENT}}
    for where, own in real.items():
        _add_approvals(bundle, where, f"-{where}" if len(real) > 1 else "", list(filter(_earns_reward, own)))
    this_round = [one for one in sittings if one.design_id == bundle.design.id]
    if minutes := [one.minutes for one in this_round if _earns_reward(one)]:
        bundle.notes.append(
            f"This round's median time is {median(minutes):.1f} minutes, for which Prolific asks a "
            f"reward of at least {least_reward(median(minutes))}."
        )
    if unchecked := sum(not sitting.review for sitting in sittings):
        bundle.notes.append(
            f"Not yet checked against Prolific's export: {plural(unchecked, 'submission')}. Import that "
            "before you pay, so that previews and rejected work are left off the lists."
        )
    _add_bonus_lists(bundle, by_study)


def _is_id(text: str) -> bool:
    return text.isascii() and text.isalnum()


def _review_row(sitting: SittingRecord, failures_to_reject: int) -> list[str]:
    cells = (
        *(escape_formula(sitting.name), escape_formula(sitting.submission), int(sitting.rewarded)),
        *(sitting.screens_done, sitting.checks_failed, int(sitting.review == Verdict.REJECTED)),
        *(sitting.design_id, sitting.review, f"{sitting.minutes:.1f}", sitting.skipped),
        *(sitting.instructions_ignored, int(sitting.instructions_ignored >= failures_to_reject)),
    )
    return list(map(str, cells))


def _add_approvals(bundle: Bundle, where: str, suffix: str, due: Sequence[SittingRecord]) -> None:
    """Approving twice does nothing, so a list holds everyone so far. An empty one too replaces the last."""
    participants = dict.fromkeys(sitting.name for sitting in due)
    submissions = [sitting.submission for sitting in due if _is_id(sitting.submission)]
    for_form = bundle.add_renewed(f"approve{suffix}-1.txt", ",".join(participants) + "\n")
    for_tools = bundle.add_renewed(f"submissions{suffix}-1.txt", "".join(f"{one}\n" for one in submissions))
    bundle.notes.append(
        f"To approve in Prolific's study {where}: {plural(len(due), 'submission')}, "
        f"in {for_form} and {for_tools}."
    )
    if len(submissions) < len(due):
        bundle.notes.append(f"Some came without a SESSION_ID, and are only in {for_form}.")
    if idle := [sitting.name for sitting in due if not sitting.answers]:
        bundle.notes.append(f"Among them, without one answer: {listed(idle)}.")


def _add_bonus_lists(bundle: Bundle, by_study: Mapping[str, Sequence[SittingRecord]]) -> None:
    sittings = [sitting for own in by_study.values() for sitting in own]
    options, recorded = bundle.options, all_bonuses(bundle.study.database)
    amounts = [amount for amount in (options.bonus, options.pay_per_screen) if amount is not None]
    if not all(0.001 <= amount < 10_000 for amount in amounts):
        raise UserError("--bonus and --pay-per-screen take an amount above zero, such as 0.50.")
    bonuses = _after_cancelling(bundle, recorded)
    if options.paid:
        bonuses = _paid_by_old_lists(bundle, sittings, bonuses)
    if amounts:
        _require_old_lists(bundle, bonuses)
        new = _add_new_lists(bundle, by_study, bonuses)
        _explain_omissions(bundle, sittings, bonuses)
        bundle.notes += [] if new else ["No new bonus list: nothing is owed."]
        bonuses += new
    changed = sorted(set(bonuses) - set(recorded))
    bundle.record = partial(record_bonuses, bundle.study.database, recorded, changed)


def _after_cancelling(bundle: Bundle, bonuses: Sequence[Bonus]) -> list[Bonus]:
    number = bundle.options.cancel_bonus
    if number is not None:
        numbers = sorted({bonus.list_number for bonus in bonuses})
        if number not in numbers:
            raise UserError(f"There is no bonus list {number} (made so far: {listed(numbers) or 'none'}).")
        if number == UNRECORDED_LIST:
            return [one._replace(cents=None) if one.list_number == number else one for one in bonuses]
        bundle.notes.append(f"bonus-{number}.csv is cancelled. Delete it, so that nobody pays it.")
    return [one._replace(cancelled=True) if one.list_number == number else one for one in bonuses]


def _add_new_lists(
    bundle: Bundle, by_study: Mapping[str, Sequence[SittingRecord]], bonuses: Sequence[Bonus]
) -> list[Bonus]:
    paid = grouped((bonus.sitting_id, bonus) for bonus in bonuses if _stands(bonus))
    owed = defaultdict(list)
    for where, sittings in by_study.items():
        for sitting in sittings:
            if (due := _owed(sitting, paid[sitting.id], bundle.options))[0] > 0:
                owed[where].append((sitting, *due))
    first = max((bonus.list_number for bonus in bonuses), default=0) + 1
    free = (n for n in count(first) if not (bundle.out / f"bonus-{n}.csv").exists())
    new = []
    for (where, lines), number in zip(owed.items(), free, strict=False):
        new += [Bonus(number, sitting.id, cents, screens) for sitting, cents, screens in lines]
        amounts: Counter[str] = Counter()
        for sitting, cents, _ in lines:
            amounts[sitting.name] += cents
        bundle.files[f"bonus-{number}.csv"] = "".join(
            f"{name},{cents / 100:.2f}\n" for name, cents in amounts.items()
        )
        bundle.notes.append(
            f"Pay bonus-{number}.csv once, in Prolific's study {where}: "
            f"{amounts.total() / 100:.2f} for {plural(len(amounts), 'worker')}."
        )
    return new


def _stands(bonus: Bonus) -> bool:
    return bool(bonus.cents) and not bonus.cancelled


def _owed(sitting: SittingRecord, paid: Sequence[Bonus], options: ExportOptions) -> tuple[int, int | None]:
    """Cents, and the screens that they pay for. Another amount never reopens what was settled."""
    if any(bonus.screens is None for bonus in paid):
        return 0, 0  # a finisher's bonus, which stands even if the submission was returned afterwards
    if _earns_reward(sitting):
        return round((options.bonus or 0) * 100) - sum(bonus.cents or 0 for bonus in paid), None
    # Whoever is approved has the full reward, and whoever is at work may yet earn it.
    is_decided = sitting.review in (Verdict.APPROVED, Verdict.REJECTED, Verdict.ABSENT)
    if is_decided or sitting.stage is Stage.WORKING:
        return 0, 0
    screens = sitting.screens_done - sum(bonus.screens or 0 for bonus in paid)
    return round((options.pay_per_screen or 0) * screens * 100), screens


def _explain_omissions(bundle: Bundle, sittings: Sequence[SittingRecord], bonuses: Sequence[Bonus]) -> None:
    if numbers := sorted({bonus.list_number for bonus in filter(_stands, bonuses)} - {UNRECORDED_LIST}):
        bundle.notes.append(
            f"Not listed again: {listed(f'bonus-{number}.csv' for number in numbers)}. "
            "If such a list was wrong or lost, and never paid, pass --cancel-bonus with its number."
        )
    working = sum(sitting.stage is Stage.WORKING for sitting in sittings)
    if working and bundle.options.pay_per_screen:
        bundle.notes.append(f"Still at work, and so not paid by the screen yet: {plural(working, 'worker')}.")


def _require_old_lists(bundle: Bundle, bonuses: Sequence[Bonus]) -> None:
    """Only the owner knows where the unrecorded lists are, and which of them were paid."""
    if unknown := sum(bonus.cents is None for bonus in bonuses):
        found = sorted(map(str, bundle.out.glob("bonus-*.csv")))
        raise UserError(
            f"An earlier legivec may have put {plural(unknown, 'sitting')} on a bonus list, and kept no note "
            "of it. So that nobody is paid twice, pass --paid FILE for each such list that you paid, in any "
            f"round or folder, or --paid {_NOTHING_PAID}. This is needed once. Nothing was written."
            + (f" In {bundle.out}: {listed(found)}." if found else "")
        )


def _paid_by_old_lists(
    bundle: Bundle, sittings: Sequence[SittingRecord], bonuses: Sequence[Bonus]
) -> list[Bonus]:
    """The bonuses, with the amounts that --paid gives. An amount that was given before stays."""
    old = {bonus.sitting_id: bonus for bonus in bonuses if bonus.list_number == UNRECORDED_LIST}
    finishers_first = sorted(sittings, key=lambda sitting: not sitting.rewarded)
    by_name = grouped((sitting.name, sitting) for sitting in finishers_first if sitting.id in old)
    names = set(by_name)
    for path in sorted({path.resolve() for path in bundle.options.paid if path != _NOTHING_PAID}):
        lines = [(name, cents) for name, cents in _read_list(path) if name in names]
        if not lines:
            raise UserError(
                f"{path} names nobody who worked here before the upgrade. Leave it out of --paid."
            )
        # Whoever got less than most finishers was paid by the screen, and finished later.
        finishers = {sitting.name for sitting in sittings if sitting.rewarded}
        full = mode([cents for name, cents in lines if name in finishers] or [0])
        for name, cents in lines:
            if by_name[name]:
                sitting = by_name[name].pop(0)
                screens = None if sitting.rewarded and cents >= full else sitting.screens_done
                if not old[sitting.id].cents:
                    old[sitting.id] = Bonus(UNRECORDED_LIST, sitting.id, cents, screens)
    newly_paid = {bonus.sitting_id for bonus in set(old.values()) - set(bonuses)}
    later = [bonus for bonus in bonuses if bonus.list_number != UNRECORDED_LIST]
    again = sorted({one.list_number for one in later if one.sitting_id in newly_paid and not one.cancelled})
    if again:
        raise UserError(
            f"Workers on these lists are also on {listed(f'bonus-{number}.csv' for number in again)}. "
            "If you have not paid that yet, add --cancel-bonus with its number."
        )
    total = sum(bonus.cents or 0 for bonus in old.values())
    bundle.notes.append(
        f"Taken as paid before the upgrade: {total / 100:.2f} in all. Delete the other bonus lists from "
        "before it, so that nobody pays them."
    )
    return [*(bonus._replace(cents=bonus.cents or 0) for bonus in old.values()), *later]


def _read_list(path: Path) -> list[tuple[str, int]]:
    """Each line's participant and cents."""
    lines = path.read_text("utf-8-sig", "replace").splitlines()
    found = [_LINE.fullmatch(line.strip()) for line in lines if line.strip()]
    if not found or not all(found):
        raise UserError(f"{path} is no bonus list, whose lines are all like 5f3a9c,0.50.")
    return [(line[1], round(float(line[2]) * 100)) for line in found if line]
