"""Reading a results file into the study, listing the imported files, and taking one back."""

import time
from collections import Counter
from collections.abc import Sequence
from os import PathLike
from pathlib import Path

import pandas as pd

from exports.options import Blank, ImportOptions
from exports.platforms import ImportPlatform, all_platforms, platform_named
from exports.platforms.platform import Platform
from exports.receiving.results import (
    ANSWER_NAMES,
    ITEM_NAMES,
    WORKER_NAMES,
    Received,
    ResultsFile,
    file_digest,
)
from study.errors import UserError, choice, listed, plural
from study.folder import Study, StudyOrPath
from study.io.terminal import say, without_garbage_collection
from study.records import ItemKind, Source, Status
from study.store.designs import current_design
from study.store.imports import all_imports
from study.store.ledger import Ledger
from study.store.reviews import undo_imports
from study.tables import read_table

_WHY_NOT: dict[str, str] = {
    Status.SKIPPED: "skipped, which gives no judgment",
    Status.REPORTED: "reported as offensive, which gives no judgment",
    Status.REJECTED: "rejected, and left out of the figures",
    Status.RETURNED: "returned by the worker, and left out of the figures",
    Status.ABSENT: "by someone who is in no export, and left out of the figures",
}


def import_results(
    study: StudyOrPath,
    files: str | PathLike[str] | Sequence[str | PathLike[str]],
    *,
    platform: str | None = None,
    item_column: str | None = None,
    worker_column: str | None = None,
    answer_column: str | None = None,
    status_column: str | None = None,
    seconds_column: str | None = None,
    worker: str | None = None,
    anonymous: bool = False,
    server: str | None = None,
    blank: str | None = None,
    skip_unclear: bool = False,
    tick: str | Sequence[str] = (),
    source: str | None = None,
    corrected: bool = False,
    another_person: bool = False,
    encoding: str | None = None,
    undo: bool = False,
) -> pd.DataFrame:
    """Read results from a crowd platform, as `legivec import` does. What now counts is printed to stderr.

    Each file is stored whole or not at all. Refusals raise UserError once the other files are in.

    Args:
        study: A study, or the path of its folder.
        files: One path or several.
        platform: Where they come from, if the header does not show it.
        item_column, worker_column, answer_column, status_column, seconds_column: A column's name or number.
        worker: Who gave all of a file's answers.
        anonymous: Take each row without a worker for a different person.
        server: A name that keeps a second server's workers apart from the first's.
        blank: What an empty answer means: "none" or "skipped".
        skip_unclear: Store answers that contradict themselves as skipped.
        tick: The marks that are ticks, where several are used.
        source: Who answered: "human", "model" or "simulated".
        corrected: These ticks and reviews replace those imported before.
        another_person: A file only looks like one that was imported before.
        encoding: That of the files, if it is not to be detected.
        undo: Take these files back instead.

    Returns:
        A row per file: its platform, and how many answers were `added`, `updated` or already `known`.

    Example:
        >>> from pathlib import Path
        >>> _ = legivec.design("my-study", conditions="lookup,control", texts=5)
        >>> _ = Path("notes.csv").write_text("day,weather\\nMonday,rain\\n")
        >>> legivec.import_results("my-study", "notes.csv")
        Traceback (most recent call last):
        study.errors.UserError: notes.csv is not in a known results layout ...
    """
    opened = Study.of(study)
    paths = [Path(files)] if isinstance(files, str | PathLike) else list(map(Path, files))
    if worker and anonymous:
        raise UserError("Pass either --worker or --anonymous, not both.")
    options = ImportOptions(
        platform=choice(ImportPlatform, "platform", platform) if platform else None,
        item_column=item_column,
        worker_column=worker_column,
        answer_column=answer_column,
        status_column=status_column,
        seconds_column=seconds_column,
        worker=worker,
        anonymous=anonymous,
        server=server,
        blank=choice(Blank, "blank", blank) if blank else None,
        skip_unclear=skip_unclear,
        corrected=corrected,
        encoding=encoding,
        source=choice(Source, "source", source) if source else None,
        tick=(tick,) if isinstance(tick, str) else tuple(tick),
        another_person=another_person,
    )
    if undo and options != ImportOptions():
        raise UserError("--undo takes no other option.")
    received, rows, refusals = [], [], []
    # One refused file does not hold up the others.
    for path in paths:
        try:
            if undo:
                say(f"{path}: {(effect := undo_import(opened, path))}")
                rows.append({"file": str(path), "effect": effect})
            else:
                received.append((path, one := import_file(opened, path, options)))
                rows.append({"file": str(path), "platform": one.platform, **one.stored._asdict()})
        except UserError as error:
            refusals.append(str(error))
        except OSError as error:
            refusals.append(f"{path}: {error.strerror}.")
    if rows:
        _say_what_counts(opened, received)
    if refusals:
        tally = [f"Refused {len(refusals)} of {len(paths)} files."] if len(paths) > 1 else []
        raise UserError("\n".join([*tally, *refusals]))
    return pd.DataFrame(rows)


@without_garbage_collection()
def import_file(study: Study, path: Path, options: ImportOptions) -> Received:
    """Store a file's answers, or raise UserError with the rows and the reasons and store none."""
    current_design(study.database)
    file = ResultsFile(study, _read_rows(path, study, options), path, options)
    platform = _platform_of(file)
    if unused := [name for name in platform.refused_import_options if getattr(options, name)]:
        flags = listed("--" + name.replace("_", "-") for name in unused)
        raise UserError(f"{path} comes from {platform.name}, whose files have no use for {flags}.")
    return platform.receive(file)


@without_garbage_collection()
def _say_what_counts(study: Study, received: Sequence[tuple[Path, Received]]) -> None:
    """What each file did, and what counts now that all are in."""
    ledger, design = study.ledger(), current_design(study.database)
    for path, one in received:
        say(f"{path}: {_describe_file(one, ledger)}")
    progress = ledger.progress(design)
    counted, _, slots = progress.total
    say(f"Round {design.id} has {counted:,} of the {slots:,} answers that it needs from people.")
    for platform in dict.fromkeys(one.platform for _, one in received):
        if need := platform_named(platform).describe_need(progress.people_needed):
            say(need)


def _describe_file(received: Received, ledger: Ledger) -> str:
    stored = received.stored
    counts = f"{stored.added:,} added, {stored.updated:,} updated, {stored.known:,} already known, 0 refused"
    takes_blank = "blank" not in platform_named(received.platform).refused_import_options
    rows = {
        "by a worker who had answered that item before: kept, not counted": stored.repeated,
        "not applied, since what was imported before stands. If this file is the right one, pass --corrected"
        + " (for rows left empty, with --blank skipped)" * takes_blank: stored.overruled,
        "left out, because the worker was erased on request": stored.erased,
    }
    lines = [f"{count:,} {remark}" for remark, count in rows.items() if count]
    lines += [*_what_counts(ledger.answers.merge(received.covers)), *received.remarks]
    return "\n  ".join([f"{counts} ({received.platform})", *lines])


def _what_counts(answers: pd.DataFrame) -> list[str]:
    """From the study as it now stands, and not from the file."""
    tasks = answers[answers["kind"] == ItemKind.TASK]
    sources = Counter(tasks["source"][tasks["excluded"] == 0].tolist())
    people = sources.pop(Source.HUMAN, 0)
    lines = [f"{people:,} counted in the figures"] if people or not sources else []
    lines += [
        f"{count:,} counted as {source} answers, apart from people's" for source, count in sources.items()
    ]
    for reason, count in Counter(tasks["reason"][tasks["excluded"] == 1].tolist()).items():
        lines.append(f"{count:,} {_WHY_NOT.get(reason, f'left out of the figures: {reason}')}")
    if checks := len(answers) - len(tasks):
        lines.append(f"{plural(checks, 'attention check')}, {answers['passed'].eq(False).sum():,} failed")
    return lines


def _read_rows(path: Path, study: Study, options: ImportOptions) -> pd.DataFrame:
    wanted = [*ITEM_NAMES, *WORKER_NAMES, *ANSWER_NAMES]
    for platform in all_platforms():
        if (table := platform.own_table(path, options)) is not None:
            return table
        wanted += platform.header_names
    mapped = filter(None, (options.item_column, options.worker_column, options.answer_column))
    wanted += [name for name in mapped if not str(name).isdigit()]
    return read_table(path, language=study.language, encoding=options.encoding, wanted=wanted)


def _platform_of(file: ResultsFile) -> Platform:
    chosen = platform_named(file.options.platform) if file.options.platform else None
    found = next((platform for platform in all_platforms() if platform.recognises(file)), None)
    # Under another platform's name, the same answers would count a second time.
    if chosen and found and not (isinstance(found, type(chosen)) or isinstance(chosen, type(found))):
        raise UserError(
            f"{file.path} has the columns of {found.name} results, not of {chosen.name}. "
            "Leave out --platform."
        )
    file.is_recognised = found is not None
    if platform := found or chosen:
        return platform
    raise UserError(
        f"{file.path} is not in a known results layout (columns: {listed(file.table.columns, 40)}). "
        "Name its origin with --platform (yahoo, lancers, crowdworks or other), and its columns with "
        "--item-column, --worker-column and --answer-column."
    )


def import_table(study: Study) -> pd.DataFrame:
    rows = [
        (one.id, _when(one.imported_at), one.file, one.platform, one.source, one.rows, _when(one.undone_at))
        for one in all_imports(study.database)
    ]
    return pd.DataFrame(rows, columns=["number", "imported", "file", "platform", "source", "rows", "undone"])


def undo_import(study: Study, path: Path) -> str:
    """Leave the study as if this file had never been imported, and say what changed.

    The path may also be a number in the list of imports. The file's rows stay in the log.
    """
    numbers = _standing_imports(study, path)
    gone, changed, sittings = undo_imports(study.database, numbers)
    effect = (
        f"its reviews of {plural(sittings, 'sitting')} no longer apply"
        if sittings
        else f"{plural(gone, 'answer')} taken out, and {changed:,} changed back"
    )
    return f"undid import {listed(numbers)}: {effect}. What other files hold still stands."


def _standing_imports(study: Study, path: Path) -> list[int]:
    everything = all_imports(study.database)
    if path.is_file():
        digest = file_digest(path)
        found = [one for one in everything if one.digest == digest]
    else:
        found = [one for one in everything if str(one.id) == str(path)]
    if standing := [one.id for one in found if one.undone_at is None]:
        return standing
    if found:
        raise UserError(f"The import of {path} is undone already.")
    # Never by name alone: every worker's sheet may be called batch-1.xlsx.
    namesakes = [one.id for one in everything if one.file == path.name and one.undone_at is None]
    hint = f" Import {listed(namesakes)} had that name, and other content." if namesakes else ""
    raise UserError(
        f"{path} is not among the imports.{hint} "
        "Give --undo the number that `legivec import STUDY --list` shows."
    )


def _when(moment: float | None) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(moment)) if moment else ""
