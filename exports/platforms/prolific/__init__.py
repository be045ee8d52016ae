"""Prolific sends workers to `legivec serve`. Links and pay lists go out, and reviews come back."""

import math
from collections import defaultdict
from collections.abc import Sequence
from statistics import median

from exports.escaping import csv_line
from exports.platforms.platform import Platform
from exports.platforms.prolific.bonus_lists import add_bonus_lists, earns_reward
from exports.platforms.prolific.reviews import COLUMNS, prolific_sittings, store_reviews
from exports.receiving.results import Received, ResultsFile
from exports.sending import Bundle
from study.design.workload import Workload, reading_load, screen_seconds
from study.errors import listed, plural
from study.folder.links import study_links
from study.io.spreadsheet import escape_formula
from study.records import Design, ItemKind
from study.store.counting import Verdict
from study.store.ledger import Ledger, SittingRecord

_LEAST_PER_HOUR = {"£": 6, "$": 8}
_REVIEW_HEADER = (
    *("participant", "submission", "finished", "screens", "checks_failed", "rejected"),
    *("round", "status", "minutes", "skipped", "instructions_ignored", "may_reject"),
)
_FAILURES = 2  # of instructed checks, to justify a rejection
_SHORT_STUDY_MINUTES = 5  # below this, one is enough


class Prolific(Platform):
    name = "prolific"
    export_options = ("bonus", "pay_per_screen", "cancel_bonus", "paid")
    refused_import_options = (
        *("item_column", "answer_column", "seconds_column", "worker", "anonymous", "server"),
        *("blank", "skip_unclear", "tick", "another_person"),
    )
    shows_tasks = False
    header_names = COLUMNS

    def export(self, bundle: Bundle) -> None:
        if not bundle.study.settings.serve.public_url:
            bundle.notes.append(
                "These links work on this computer only. Set public_url in study.toml and export again."
            )
        links = study_links(bundle.study)
        people, minutes = _people_and_minutes(bundle)
        failures = 1 if minutes < _SHORT_STUDY_MINUTES else _FAILURES
        bundle.facts |= {
            "links": links,
            "people": people,
            "minutes": minutes,
            "reward": _least_reward(minutes),
            "failures": failures,
            "link_file": bundle.add_renewed("study-link.txt", links.prolific + "\n"),
            "taskflow_file": bundle.add_renewed("taskflow.csv", csv_line([links.prolific, str(people)])),
        }
        _add_pay_lists(bundle, failures)

    def recognises(self, file: ResultsFile) -> bool:
        return file.has(*COLUMNS)

    def receive(self, file: ResultsFile) -> Received:
        return store_reviews(file, self.name)

    def describe_need(self, design: Design, ledger: Ledger) -> str:
        needed = ledger.progress(design).people_needed
        if not needed:
            return "Places to add on Prolific: 0."
        return (
            f"Places to add on Prolific: {needed:,}, less any that are open there now. "
            "It reopens a returned or timed-out place by itself only while the study is active."
        )


PLATFORM = Prolific()


def _people_and_minutes(bundle: Bundle) -> tuple[int, int]:
    design = bundle.design
    tasks = [item for item in bundle.items if item.kind is ItemKind.TASK]
    per_text = design.judges * (1 if design.repeat_texts else len(bundle.batches))
    people = max(per_text, math.ceil(len(tasks) * design.judges / design.screens_per_worker))
    plan = Workload(design.judges, people, design.screens_per_worker, design.repeat_texts)
    seconds = screen_seconds(sum(reading_load(item.words) for item in tasks) / len(tasks))
    practice = sum(item.kind is ItemKind.PRACTICE for item in bundle.items)
    return people, math.ceil(plan.minutes_each(seconds, design.checks_per_worker + practice))


def _least_reward(minutes: float) -> str:
    amounts = {
        sign: math.ceil(round(rate * minutes / 60 * 100, 6)) / 100 for sign, rate in _LEAST_PER_HOUR.items()
    }
    return " or ".join(f"{sign}{amount:.2f}" for sign, amount in amounts.items())


def _add_pay_lists(bundle: Bundle, failures: int) -> None:
    """Over all rounds. In this one, that many ignored instructions justify a rejection."""
    sittings = prolific_sittings(bundle.study.ledger())
    if sittings:
        # An earlier round may have been longer, so it gets the rule that is safe at any length.
        rows = [
            _review_row(one, failures if one.design_id == bundle.design.id else _FAILURES) for one in sittings
        ]
        bundle.add_renewed("review-1.csv", "".join(map(csv_line, [_REVIEW_HEADER, *rows])))
    # Prolific refuses a list with anyone from another of its studies. Without a STUDY_ID, go by the round.
    by_study = defaultdict(list)
    for sitting in sittings:
        # The id came from a URL, and must not smuggle a line or an amount into a list.
        if _is_id(sitting.name):
            by_study[sitting.platform_study or f"round{sitting.design_id}"].append(sitting)
    real = {where: own for where, own in by_study.items() if {one.review for one in own} != {Verdict.ABSENT}}
    for where, own in real.items():
        _add_approvals(bundle, where, f"-{where}" if len(real) > 1 else "", list(filter(earns_reward, own)))
    if minutes := [
        one.minutes for one in sittings if earns_reward(one) and one.design_id == bundle.design.id
    ]:
        bundle.notes.append(
            f"This round's median time is {median(minutes):.1f} minutes, for which Prolific asks a "
            f"reward of at least {_least_reward(median(minutes))}."
        )
    if unchecked := sum(not sitting.review for sitting in sittings):
        bundle.notes.append(
            f"Not yet checked against Prolific's export: {plural(unchecked, 'submission')}. Import that "
            "before you pay, so that previews and rejected work are left off the lists."
        )
    add_bonus_lists(bundle, by_study)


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
