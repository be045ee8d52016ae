"""Prolific sends workers to `legivec serve`. Links and pay lists go out, and reviews come back."""

import math
from collections import Counter
from collections.abc import Collection, Sequence

import pandas as pd

from exports.escaping import csv_line
from exports.platforms.platform import Platform
from exports.platforms.prolific.pay_lists import (
    FAILURES,
    add_pay_lists,
    least_reward,
    prolific_sittings,
    prolific_study,
)
from exports.receiving.cells import Unreadable, worker_name
from exports.receiving.results import Received, ResultsFile
from exports.sending import Bundle
from study.design.workload import Workload, reading_load
from study.errors import UserError, listed, plural
from study.folder.links import study_links
from study.records import ItemKind, Source, grouped
from study.store.counting import Verdict
from study.store.imports import earlier_imports
from study.store.ledger import SittingRecord
from study.store.reviews import SittingReview, add_reviews
from study.store.sessions import Channel
from study.store.workers import erased_among
from study.tables import column_key

COLUMNS = ("Submission id", "Participant id", "Status")
_VERDICTS = {
    "approved": Verdict.APPROVED,
    "partiallyapproved": Verdict.APPROVED,
    "rejected": Verdict.REJECTED,
    "returned": Verdict.RETURNED,
    "timedout": Verdict.TIMED_OUT,
    **dict.fromkeys(["awaitingreview", "active", "reserved", "screenedout", "unknown"], Verdict.PENDING),
}
_FEW = 2  # an owner previews once or twice, whereas a wave of workers is larger
_CONSENT_SECONDS = 600  # at most, from starting on Prolific to consenting here
_SHORT_STUDY_MINUTES = 5  # below this, one ignored instruction justifies a rejection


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
        failures = 1 if minutes < _SHORT_STUDY_MINUTES else FAILURES
        bundle.facts |= {
            "links": links,
            "people": people,
            "minutes": minutes,
            "reward": least_reward(minutes),
            "failures": failures,
            "link_file": bundle.add_renewed("study-link.txt", links.prolific + "\n"),
            "taskflow_file": bundle.add_renewed("taskflow.csv", csv_line([links.prolific, str(people)])),
        }
        add_pay_lists(bundle, failures)

    def recognises(self, file: ResultsFile) -> bool:
        return file.has(*COLUMNS)

    def receive(self, file: ResultsFile) -> Received:
        if file.options.source not in (None, Source.HUMAN):
            raise UserError(f"{file.path} holds reviews of people, and no answers. Leave out --source.")
        if not file.has(COLUMNS[0]):
            raise UserError(f"{file.path} is not Prolific's export, which has the columns {listed(COLUMNS)}.")
        sittings = prolific_sittings(file.study.ledger())
        reviews, unmatched, erased = _listed_reviews(file, sittings)
        entry = file.as_import(self.name, [Source.HUMAN])
        # Copying a file makes it look younger than it is.
        copies = [entry, *earlier_imports(file.study.database, file.digest)]
        made_at = min(one.made_at or 0 for one in copies)
        in_file = {review.sitting_id for review in reviews}
        # Whoever the export names did take part, whatever happened to the submission's id.
        unreviewed = [one for one in sittings if one.id not in in_file and not one.review]
        if doubtful := {one.id: one.name for one in unreviewed if one.name in unmatched}:
            names = listed(doubtful.values())
            file.remarks.append(f"Not reviewed, since the file has another submission id for them: {names}.")
        absent = _absent(file, [one for one in sittings if one.id not in doubtful], in_file, made_at)
        reviews += [SittingReview(sitting.id, Verdict.ABSENT) for sitting in absent]
        stored = add_reviews(file.study.database, entry, reviews)._replace(erased=erased)
        covers = pd.DataFrame(
            {"sitting_id": sorted({review.sitting_id for review in reviews})}, dtype="int64"
        )
        closing = "Read: each submission's status. Nothing else from the file is stored."
        return Received(self.name, stored, covers, [*file.remarks, closing])

    def describe_need(self, sittings: int) -> str:
        if not sittings:
            return "Places to add on Prolific: 0."
        return (
            f"Places to add on Prolific: {sittings:,}, less any that are open there now. "
            "It reopens a returned or timed-out place by itself only while the study is active."
        )


def _people_and_minutes(bundle: Bundle) -> tuple[int, int]:
    design = bundle.design
    tasks = [item for item in bundle.items if item.kind is ItemKind.TASK]
    per_text = design.judges * (1 if design.repeat_texts else len(bundle.batches))
    people = max(per_text, math.ceil(len(tasks) * design.judges / design.screens_per_worker))
    plan = Workload(design.judges, people, design.screens_per_worker, design.repeat_texts)
    words = sum(reading_load(item.words) for item in tasks) / len(tasks)
    practice = sum(item.kind is ItemKind.PRACTICE for item in bundle.items)
    return people, math.ceil(plan.minutes_each(words, design.checks_per_worker + practice))


def _listed_reviews(
    file: ResultsFile, sittings: Sequence[SittingRecord]
) -> tuple[list[SittingReview], list[str], int]:
    """The reviews, the participants of the rows that match no sitting, and the count of erased ones."""
    by_visit = grouped(((sitting.name, sitting.submission), sitting) for sitting in sittings)
    statuses = file.required("status", "Status")
    verdicts = file.read(statuses, _verdict)
    names = file.read(file.required("worker", "Participant id"), worker_name)
    with file.study.database.connect() as connection:
        erased = erased_among(connection, (f"{Channel.PROLIFIC}:{name}" for name in names))
    studies = _likeliest_studies(set(names), sittings)
    moments = map(file.moments, ("Started at", "Reviewed at"))
    rows = zip(names, file.cells("Submission id"), verdicts, *moments, strict=True)
    reviews, strangers = [], []
    for name, submission, verdict, started_at, reviewed_at in rows:
        own = by_visit[name, submission.strip()] or _by_time_or_study(by_visit[name, ""], started_at, studies)
        strangers += [] if own or f"{Channel.PROLIFIC}:{name}" in erased else [name]
        reviews += [SittingReview(one.id, verdict, reviewed_at, file.options.corrected) for one in own]
    if len(strangers) == len(names):
        reason = "this submission never started here, so the file seems to be from another study"
        file.refuse_any(dict.fromkeys(range(len(strangers)), reason))
    counts = Counter(cell.strip().lower() for cell in statuses)
    file.remarks.append(f"Submissions: {listed(f'{count:,} {status}' for status, count in counts.items())}.")
    if strangers:
        file.remarks.append(f"{plural(len(strangers), 'submission')} by people who never started this study.")
    return reviews, strangers, len(erased)


def _likeliest_studies(names: set[str], sittings: Sequence[SittingRecord]) -> set[str]:
    """An export does not name its Prolific study, so go by the share of people that they have in common."""
    people = grouped((prolific_study(sitting), sitting.name) for sitting in sittings)
    shares = {study: len(names.intersection(own)) / len(names.union(own)) for study, own in people.items()}
    return {study for study, share in shares.items() if share == max(shares.values())}


def _by_time_or_study(
    sittings: Sequence[SittingRecord], started_at: float | None, studies: Collection[str]
) -> list[SittingRecord]:
    """Which of a participant's sittings without a SESSION_ID a submission is, if any.

    Whoever was turned away has a submission and no sitting, and its return must not void their other work.
    """
    gaps = {one.started_at: one.started_at - (started_at or one.started_at) for one in sittings}
    starts = {start for start, gap in gaps.items() if 0 < gap < _CONSENT_SECONDS} or {
        one.started_at
        for one in sittings
        if prolific_study(one) in studies and gaps[one.started_at] > -_CONSENT_SECONDS
    }
    if len(starts) > 1 and not started_at:
        raise UserError(
            f"{sittings[0].name} sat more than once without a SESSION_ID, and no readable `Started at` says "
            "which sitting the file means. Import Prolific's export as it was downloaded."
        )
    nearest = min(starts, key=lambda start: abs(gaps[start]), default=None)
    return [one for one in sittings if one.started_at == nearest]


def _absent(
    file: ResultsFile, sittings: Sequence[SittingRecord], in_file: Collection[int], made_at: float
) -> list[SittingRecord]:
    """The sittings that this export would list if they were real, and that no other export lists."""
    covered = [sitting for sitting in sittings if sitting.id in in_file]
    rounds, studies = {one.design_id for one in covered}, {one.platform_study for one in covered}
    unlisted = [
        sitting
        for sitting in sittings
        if sitting.id not in in_file and sitting.review in ("", Verdict.ABSENT)
        # A preview may have been made before the first round that Prolific's study ran in.
        if sitting.design_id in rounds or sitting.platform_study in studies - {""}
    ]
    # Several people with another STUDY_ID are a wave of their own, with an export of its own.
    sizes = Counter(sitting.platform_study for sitting in sittings)
    absent = [one for one in unlisted if one.platform_study in studies or sizes[one.platform_study] == 1]
    absent = [one for one in absent if one.started_at <= made_at]
    last_start = max((one.started_at for one in covered), default=0)
    if sum(one.started_at > last_start for one in absent) > _FEW:
        absent = [one for one in absent if one.started_at <= last_start]
    if absent:
        file.remarks.append(
            f"Not in Prolific's export, as your own preview is not: {listed(one.name for one in absent)}. "
            "They take no place and are on no pay list, until you import an export that has them."
        )
    if unchecked := sum(not one.review for one in unlisted if one not in absent):
        file.remarks.append(
            f"{plural(unchecked, 'sitting')} began after this download or in another Prolific study. "
            "Import an export that has them before you pay."
        )
    return absent


def _verdict(cell: str) -> Verdict:
    if column_key(cell) not in _VERDICTS:
        raise Unreadable(f"“{listed([cell])}” is not a status that Prolific gives")
    return _VERDICTS[column_key(cell)]
