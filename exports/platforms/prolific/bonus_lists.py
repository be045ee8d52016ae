"""Prolific pays a bonus as often as it is listed, so a new list holds only what no earlier one had."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import count

from exports.options import ExportOptions
from exports.platforms.prolific.old_lists import paid_by_old_lists, require_old_lists
from exports.platforms.prolific.visits import UNPAID, Visit
from exports.sending import Bundle
from study.errors import UserError, listed, plural
from study.store.bonuses import FORMAT_1_LIST, Bonus, all_bonuses, record_bonuses
from study.store.ledger import Stage
from study.store.verdicts import Verdict


def add_bonus_lists(bundle: Bundle, visits: Sequence[Visit]) -> None:
    options, recorded = bundle.options, all_bonuses(bundle.study.database)
    amounts = [amount for amount in (options.bonus, options.pay_per_screen) if amount is not None]
    if not all(0.001 <= amount < 10_000 for amount in amounts):
        raise UserError("--bonus and --pay-per-screen take an amount above zero, such as 0.50.")
    bonuses = _after_cancelling(bundle, recorded)
    if options.paid:
        bonuses = paid_by_old_lists(bundle, visits, bonuses)
    if amounts:
        require_old_lists(bundle, bonuses)
        new = _add_new_lists(bundle, visits, bonuses)
        _explain_omissions(bundle, visits, bonuses)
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
        if number == FORMAT_1_LIST:
            return [one._replace(cents=None) if one.list_number == number else one for one in bonuses]
        bundle.notes.append(f"bonus-{number}.csv is cancelled. Delete it, so that nobody pays it.")
    return [one._replace(cancelled=True) if one.list_number == number else one for one in bonuses]


def _add_new_lists(bundle: Bundle, visits: Sequence[Visit], bonuses: Sequence[Bonus]) -> list[Bonus]:
    earlier = defaultdict(list)
    for bonus in filter(_stands, bonuses):
        earlier[bonus.sitting_id].append(bonus)
    # Prolific refuses a whole list if it has anyone from another of its studies. Without a STUDY_ID,
    # the round is the best sign of that.
    by_study = defaultdict(list)
    for visit in visits:
        last, paid = visit.last, [bonus for one in visit.sittings for bonus in earlier.get(one.id, ())]
        if (owed := _owed(visit, paid, bundle.options))[0] > 0:
            where = f"Prolific's study {listed([last.platform_study])}"
            by_study[where if last.platform_study else f"round {last.design_id}"].append((last, *owed))
    first = max((bonus.list_number for bonus in bonuses), default=0) + 1
    free = (n for n in count(first) if not (bundle.out / f"bonus-{n}.csv").exists())
    new = []
    for (where, lines), number in zip(by_study.items(), free, strict=False):
        new += [Bonus(number, sitting.id, cents, screens) for sitting, cents, screens in lines]
        amounts: Counter[str] = Counter()
        for sitting, cents, _ in lines:
            amounts[sitting.name] += cents
        bundle.add_text(
            f"bonus-{number}.csv", "".join(f"{name},{cents / 100:.2f}\n" for name, cents in amounts.items())
        )
        bundle.notes.append(
            f"Pay bonus-{number}.csv once, in {where}: "
            f"{amounts.total() / 100:.2f} for {plural(len(amounts), 'worker')}."
        )
    return new


def _stands(bonus: Bonus) -> bool:
    return bool(bonus.cents) and not bonus.cancelled


def _owed(visit: Visit, paid: Sequence[Bonus], options: ExportOptions) -> tuple[int, int | None]:
    """Cents, and the screens that they pay for. Another amount never reopens what was settled."""
    if visit.earns_reward:
        is_settled = any(bonus.screens is None for bonus in paid)
        cents = round((options.bonus or 0) * 100) - sum(bonus.cents or 0 for bonus in paid)
        return 0 if is_settled else cents, None
    # Whoever is approved has the full reward, and whoever is at work may yet earn it.
    if visit.last.verdict in (*UNPAID, Verdict.APPROVED) or visit.last.stage is Stage.WORKING:
        return 0, 0
    # Someone may have had a finisher's bonus, and returned the submission afterwards.
    if any(bonus.screens is None for bonus in paid):
        return 0, 0
    screens = visit.total("screens_done") - sum(bonus.screens or 0 for bonus in paid)
    return round((options.pay_per_screen or 0) * screens * 100), screens


def _explain_omissions(bundle: Bundle, visits: Sequence[Visit], bonuses: Sequence[Bonus]) -> None:
    if numbers := sorted({bonus.list_number for bonus in filter(_stands, bonuses)} - {FORMAT_1_LIST}):
        bundle.notes.append(
            f"Not listed again: {listed(f'bonus-{number}.csv' for number in numbers)}. "
            "If such a list was wrong or lost, and never paid, pass --cancel-bonus with its number."
        )
    if bundle.options.pay_per_screen and (
        working := sum(visit.last.stage is Stage.WORKING for visit in visits)
    ):
        bundle.notes.append(f"Still at work, and so not paid by the screen yet: {plural(working, 'worker')}.")
