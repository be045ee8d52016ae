"""The bonus lists that format 1 wrote.

Each held everyone in a round so far, and the study kept no note of them. Only the owner knows where they
are and which were paid, so no new list is made until they have said.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import mode

from exports.platforms.prolific.visits import Visit
from exports.sending import Bundle
from study.errors import UserError, listed, plural
from study.store.bonuses import FORMAT_1_LIST, Bonus

NOTHING_PAID = Path("none")
_LINE = re.compile(r'"?([A-Za-z0-9]+)"?[,;\t] ?"?([0-9]{1,4}(?:\.[0-9]+)?)"?')


def require_old_lists(bundle: Bundle, bonuses: Sequence[Bonus]) -> None:
    if unknown := sum(bonus.cents is None for bonus in bonuses):
        found = sorted(map(str, bundle.out.glob("bonus-*.csv")))
        raise UserError(
            f"An earlier legivec may have put {plural(unknown, 'sitting')} on a bonus list, and kept no note "
            "of it. So that nobody is paid twice, pass --paid FILE for each such list that you paid, in any "
            f"round or folder, or --paid {NOTHING_PAID}. This is needed once. Nothing was written."
            + (f" In {bundle.out}: {listed(found)}." if found else "")
        )


def paid_by_old_lists(bundle: Bundle, visits: Sequence[Visit], bonuses: Sequence[Bonus]) -> list[Bonus]:
    """The bonuses, with the amounts that --paid gives. An amount that was given before stays."""
    old = {bonus.sitting_id: bonus for bonus in bonuses if bonus.list_number == FORMAT_1_LIST}
    by_name = defaultdict(list)
    for visit in sorted(visits, key=lambda visit: not visit.finished):
        if own := old.keys() & {sitting.id for sitting in visit.sittings}:
            by_name[visit.last.name].append((min(own), visit))
    names = set(by_name)
    for path in sorted({path.resolve() for path in bundle.options.paid if path != NOTHING_PAID}):
        lines = [(name, cents) for name, cents in _read_list(path) if name in names]
        if not lines:
            raise UserError(
                f"{path} names nobody who worked here before the upgrade. Leave it out of --paid."
            )
        # Whoever got less than most finishers was paid by the screen, and finished later.
        finishers = {visit.last.name for visit in visits if visit.finished}
        full = mode([cents for name, cents in lines if name in finishers] or [0])
        for name, cents in lines:
            if by_name[name]:
                sitting_id, visit = by_name[name].pop(0)
                screens = None if visit.finished and cents >= full else visit.total("screens_done")
                if not old[sitting_id].cents:
                    old[sitting_id] = Bonus(FORMAT_1_LIST, sitting_id, cents, screens)
    newly_paid = {bonus.sitting_id for bonus in set(old.values()) - set(bonuses)}
    later = [bonus for bonus in bonuses if bonus.list_number != FORMAT_1_LIST]
    if again := sorted(
        {one.list_number for one in later if one.sitting_id in newly_paid and not one.cancelled}
    ):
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
