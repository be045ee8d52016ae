"""Telling people apart, so that two never merge into one worker and no answer counts twice."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import count

from exports.receiving.cells import Unreadable, worker_name
from exports.receiving.results import Results, ResultsFile
from study.errors import UserError, listed
from study.store.imports import Submission, all_imports, earlier_imports, logged_submissions
from study.store.workers import erased_among, name_key

ANONYMOUS = "anonymous-"
ANOTHER_PERSON = "If these really are someone else's answers, pass --another-person."
_SERVER_MARK = "/"
# A file that shares this much with an earlier one, but not all, may be an edited copy of it.
_NEARLY_ALL, _ENOUGH_ROWS = 0.9, 10

History = Mapping[int, Sequence[Submission]]
"""The rows of a platform's earlier imports, by their numbers."""

# Two people may well agree on a few screens, and on many if there is one obvious choice.
_SUSPICIOUS_PATTERNS, _CONCLUSIVE_PATTERNS, _CONCLUSIVE_SCREENS = 4, 10, 20


def worker_names(
    file: ResultsFile, cells: list[str], answers: Sequence[tuple[str, str]], history: History
) -> list[str]:
    """`answers` holds each row's item id and ticks."""
    options = file.options
    try:
        prefix = worker_name(options.server) + _SERVER_MARK if options.server else ""
    except Unreadable as error:
        raise UserError("--server takes a short name, such as lab-b.") from error
    if options.worker:
        if len(named := {cell.strip() for cell in cells} - {""}) > 1:
            raise UserError(
                f"{file.path} names several workers ({listed(sorted(named))}). Leave out --worker."
            )
        cells = [options.worker] * len(cells)
    elif options.anonymous:
        nameless = [answer for cell, answer in zip(cells, answers, strict=True) if not cell.strip()]
        names = iter(_anonymous_names(file, nameless, history))
        cells = [cell.strip() or next(names) for cell in cells]
    return file.read(cells, lambda cell: prefix + worker_name(cell))


def is_anonymous(name: str) -> bool:
    return _person(name).startswith(ANONYMOUS)


def _anonymous_names(file: ResultsFile, answers: Sequence[tuple[str, str]], history: History) -> list[str]:
    """Each row is a new person, unless the whole file is another download of an earlier one."""
    if file.options.corrected:
        raise UserError("Anonymous rows cannot be corrected. Take the earlier file back with --undo instead.")
    given = Counter(answers)
    taken: set[str] = set()
    reusable: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for number, rows in history.items():
        earlier = {_person(name): (item_id, one.ticks) for name, item_id, one in rows if is_anonymous(name)}
        taken.update(earlier)
        if earlier and not file.options.another_person and _is_same_download(file, given, earlier, number):
            for name, answer in earlier.items():
                reusable[answer][name] = None
    names = []
    # Named after the answer, so that an erased row gets its old name again and stays out.
    fresh = {answer: count(1) for answer in given}
    for answer in answers:
        if reusable[answer]:
            name = next(iter(reusable[answer]))
            del reusable[answer][name]
        else:
            stem = f"{ANONYMOUS}{answer[0]}-{int('1' + answer[1], 2):x}"
            name = next(name for number in fresh[answer] if (name := f"{stem}-{number}") not in taken)
        names.append(name)
    return names


def _is_same_download(
    file: ResultsFile, given: Counter, earlier: Mapping[str, tuple[str, str]], number: int
) -> bool:
    shared, most = (given & Counter(earlier.values())).total(), min(given.total(), len(earlier))
    if shared == most:
        file.remarks.append(f"It is taken for another download of import {number}. {ANOTHER_PERSON}")
    elif most >= _ENOUGH_ROWS and shared >= _NEARLY_ALL * most:
        raise UserError(
            f"{file.path} has {shared:,} of {most:,} answers in common with import {number}, as an "
            f"edited copy would. If it is one, first pass --undo {number}. {ANOTHER_PERSON}"
        )
    return shared == most


def check_identities(
    file: ResultsFile, platform: str, results: Results, given: Sequence[Submission], history: History
) -> None:
    """Refuse a file that would take two people for one, or one person for two."""
    workers = [one.worker for one in given]
    if results.receipts and results.ids_per_server:
        _check_server(file, workers, results.receipts, history)
    if file.options.another_person:
        return
    _check_spellings(file, workers, history, typed=not results.receipts)
    _check_same_file(file, platform, given, history)
    if not file.is_recognised:
        _check_other_platforms(file, platform, given)
    if file.options.worker:
        _check_not_renamed(file, given, history, results.workers)
    _check_same_sheet(file, given, history)


def _check_spellings(file: ResultsFile, workers: Sequence[str], history: History, *, typed: bool) -> None:
    """Excel saves worker 007 as 7, and Ann signs her next sheet ann. Each would count a second time."""
    known = dict.fromkeys(one.worker for rows in history.values() for one in rows)
    first: dict[str, str] = {}
    twins = {}
    for name in known | dict.fromkeys(workers):
        if typed or name.isdigit():
            spelling = first.setdefault(name_key(name), name)
            if spelling != name and name not in known:
                where = "in earlier results" if spelling in known else "in another row"
                twins[name] = f"worker {name} was {spelling} {where}"
    file.refuse_any(
        {place: twins[name] for place, name in enumerate(workers) if name in twins},
        f"Spell the name as it was, with its zeros and capitals. {ANOTHER_PERSON}",
    )


def _check_server(
    file: ResultsFile, workers: Sequence[str], receipts: Sequence[str], history: History
) -> None:
    """Every server counts its users and assignments from 1, so user 2 of one is not user 2 of another.

    A receipt is "<number>@<time>". One number with two times shows a second server, and one receipt under
    two names of a person shows one server under two names.
    """
    logged = [(one.worker, one.version.receipt) for rows in history.values() for one in rows]
    given = dict(zip(receipts, workers, strict=True))
    names, logged_names = set(workers), {name for name, _ in logged}
    for name, receipt in logged:
        now = given.get(receipt, name)
        if "@" not in receipt or name in names:
            continue
        if _person(name).isdigit() != _person(now).isdigit():
            raise UserError(
                f"Worker {now} of {file.path} was {name} in earlier results, and would count twice. "
                "Import a download that names its workers as the earlier one did."
            )
        if name != now and _person(name) == _person(now):
            earlier = f"with --server {_server(name)}" if _server(name) else "without --server"
            raise UserError(f"The answers in {file.path} were imported {earlier}. Do the same again.")
    if not (shared := names & logged_names):
        return
    server = file.options.server or ""
    times = defaultdict(set)
    for name, receipt in logged:
        number, _, moment = receipt.partition("@")
        if moment and _server(name) == server:
            times[number].add(moment)
    for number, _, moment in (receipt.partition("@") for receipt in given):
        if moment and number in times and moment not in times[number]:
            raise UserError(
                f"{file.path} is from another server than earlier results: its answer {listed([number])} has "
                f"another date. Its workers {listed(sorted(shared))} may be other people. "
                "Give this server a name with --server NAME."
            )


def _server(name: str) -> str:
    return name.rpartition(_SERVER_MARK)[0]


def _person(name: str) -> str:
    return name.rpartition(_SERVER_MARK)[2]


def _check_same_file(file: ResultsFile, platform: str, given: Sequence[Submission], history: History) -> None:
    earlier = earlier_imports(file.study.database, file.digest)
    if not earlier:
        return
    names = {f"{platform}:{one.worker}" for one in given}
    with file.study.database.connect() as connection:
        names -= erased_among(connection, names)
    before = {f"{platform}:{one.worker}" for logged in earlier for one in history.get(logged.id, ())}
    if all(one.platform != platform for one in earlier):
        how = f"with --platform {earlier[0].platform}"
    elif names - before:
        how = f"as the answers of {listed(sorted(before), 3) or 'a worker who was erased'}"
    else:
        return
    _refuse(f"{file.path} was imported before {how}", earlier[0].id)


def _check_other_platforms(file: ResultsFile, platform: str, given: Sequence[Submission]) -> None:
    """A later download of the same results, for which the user has named another platform."""
    answers = _answers_in(given)
    others = {one.platform for one in all_imports(file.study.database) if one.undone_at is None} - {platform}
    for other in sorted(others):
        for number, rows in logged_submissions(file.study.database, other).items():
            earlier = _answers_in(rows)
            if 2 * len(answers & earlier) > min(len(answers), len(earlier)):
                _refuse(
                    f"The workers and answers of {file.path} were imported with --platform {other}", number
                )


def _check_not_renamed(
    file: ResultsFile, given: Sequence[Submission], history: History, signatures: Sequence[str]
) -> None:
    """A name in the file, which --worker has replaced, gave all these answers before: they are a copy."""
    for name in {name.strip() for name in set(signatures)} - {one.worker for one in given}:
        answers = _answers_in(one._replace(worker=name) for one in given)
        for number, rows in history.items():
            if answers and answers <= _answers_in(rows):
                _refuse(f"{file.path} was imported before as the answers of {listed([name])}", number)


def _check_same_sheet(file: ResultsFile, given: Sequence[Submission], history: History) -> None:
    """One person's file, saved again or signed otherwise."""
    if len(names := {one.worker for one in given}) != 1:
        return
    answers = {(item_id, ticks) for _, item_id, ticks in _answers_in(given)}
    patterns = len({ticks for _, ticks in answers})
    if patterns < _SUSPICIOUS_PATTERNS:
        return
    by_worker = defaultdict(set)
    for number, rows in history.items():
        for worker, item_id, version in rows:
            if version.ticks and not is_anonymous(worker):
                by_worker[worker, number].add((item_id, version.ticks))
    if any(worker in names for worker, _ in by_worker):
        return
    for (worker, number), earlier in by_worker.items():
        if earlier == answers:
            alike = f"All {len(answers):,} answers in {file.path} are the same as those of {worker}"
            if file.options.worker or (
                patterns >= _CONCLUSIVE_PATTERNS and len(answers) >= _CONCLUSIVE_SCREENS
            ):
                _refuse(alike, number)
            file.remarks.append(f"{alike}. If it is a copy, take it back with --undo.")
            return


def _answers_in(rows: Iterable[Submission]) -> set[tuple[str, str, str]]:
    return {(worker, item_id, version.ticks) for worker, item_id, version in rows if version.ticks}


def _refuse(finding: str, number: int) -> None:
    raise UserError(
        f"{finding} (import {number}), and would count twice. To replace that import, first take it "
        f"back with --undo {number}. {ANOTHER_PERSON}"
    )
