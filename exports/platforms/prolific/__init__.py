"""Prolific sends workers to `legivec serve`. Links and pay lists go out, and reviews come back."""

import math
from collections import defaultdict

from exports.escaping import csv_line
from exports.platforms.platform import Platform
from exports.platforms.prolific.pay import add_pay_lists, least_reward
from exports.platforms.prolific.reviews import COLUMNS, store_reviews
from exports.receiving.results import ResultsFile
from exports.receiving.summary import Received
from exports.sending import Bundle
from study.design.workload import Workload, reading_load, screen_seconds
from study.errors import UserError, listed
from study.folder.links import study_links
from study.records import Design, ItemKind
from study.store.ledger import Ledger

_FAILURES = 2  # of instructed checks, to justify a rejection
_SHORT_STUDY_MINUTES = 5  # below this, one is enough


class Prolific(Platform):
    name = "prolific"
    export_options = ("bonus", "pay_per_screen", "cancel_bonus", "paid")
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
            "reward": least_reward(minutes),
            "failures": failures,
            "link_file": bundle.add_renewed("study-link.txt", links.prolific + "\n"),
            "taskflow_file": bundle.add_renewed("taskflow.csv", csv_line([links.prolific, str(people)])),
        }
        # An earlier round may have been longer, so it gets the rule that is safe at any length.
        add_pay_lists(bundle, defaultdict(lambda: _FAILURES, {bundle.design.id: failures}))

    def recognises(self, file: ResultsFile) -> bool:
        return file.has(*COLUMNS)

    def receive(self, file: ResultsFile) -> Received:
        if not self.recognises(file):
            raise UserError(f"{file.path} is not Prolific's export, which has the columns {listed(COLUMNS)}.")
        return store_reviews(file, self.name)

    def describe_need(self, design: Design, ledger: Ledger) -> str:
        needed = ledger.progress(design).people_needed
        if not needed:
            return "Places to add on Prolific: 0."
        return (
            f"Places to add on Prolific: {needed:,}, less any that are open there now. "
            "It reopens returned and timed-out places by itself."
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
