"""A worker's own address. It always shows the step they are at, and every form posts back to it."""

from typing import Any

from flask import Blueprint, Response, abort, request

from annotate.judge.screens import Screen, read_reply, screen, sent_screen
from annotate.judge.services import TRIAL, is_trial, service, services
from annotate.web import STORE_FAILURES, log_store_failure, notice, page, see_other
from study.folder.links import prolific_completion
from study.records import ItemKind
from study.store.admission import ProlificVisitor, Refused
from study.store.designs import current_design
from study.store.service import Outcome, StoredItem, UnknownItem, UnknownSession, practice_is_over
from study.store.sessions import Channel, Session, Sitting
from study.tasks.task import Task, meets

blueprint = Blueprint("judge", __name__)

# The query of the address that tells a worker why their last form was not saved.
_WARNINGS = {Outcome.STALE: "stale", Outcome.TOO_LATE: "late"}


def session_path(token: str) -> str:
    return f"{TRIAL if is_trial() else 'judge'}/{token}"


@blueprint.get("/<token>")
def show(token: str) -> Response:
    session = service().resume(token)
    sitting = session.sitting
    if sitting is None:
        return consent_page(session)
    if _is_correcting() and (previous := service().correctable(session)):
        return _item_page(session, screen(service().item(previous), service().previous_ticks(session)))
    if sitting.finished:
        return _last_page(session)
    if session.closed or sitting.current is None:
        codes = service().earlier_codes(token)
        return _worker_page("judge/closed.html", worker=session.name, answered=sitting.position, codes=codes)
    current = service().item(sitting.current)
    if not sitting.briefed:
        return _task_page("judge/instructions.html", current.task, practice=bool(sitting.practice))
    if not sitting.judging:
        item = service().item(sitting.practice[sitting.practised])
        return _practice_page(sitting, item, screen(item, sitting.attempt_ticks))
    return _item_page(session, screen(current))


@blueprint.post("/<token>")
def act(token: str) -> Response:
    match request.form.get("step"):
        case "item":
            item = service().item(request.form["item"])
            return (_practise if item.kind is ItemKind.PRACTICE else _answer)(token, item)
        case "consent":
            service().consent(token)
        case "instructions":
            service().finish_instructions(token)
        case "feedback":
            service().finish_practice(token, service().item(request.form["item"]))
        case "again":
            service().sit_again(token)
        case _:
            abort(400)
    return see_other(session_path(token))


@blueprint.errorhandler(UnknownSession)
@blueprint.errorhandler(UnknownItem)
def unknown(_error: LookupError) -> Response:
    return notice("not_found", 404)


def consent_page(visitor: Session | ProlificVisitor | None, ticket: str = "") -> Response:
    """Ask for consent, but only of someone who could start."""
    services().reopen_excluded_slots()
    if refusal := service().refusal(visitor):
        raise Refused(refusal)
    design = current_design(service().engine)
    screens = design.screens_per_worker + design.checks_per_worker
    return _task_page("judge/consent.html", design.task, ticket=ticket, screens=screens)


def _practise(token: str, item: StoredItem) -> Response:
    form = request.form
    if reply := read_reply(item, form):
        service().practise(token, reply, form.get("attempts", 0, type=int))
    elif (sitting := service().resume(token).open_sitting) and not sitting.judging:
        return _practice_page(sitting, item, sent_screen(item, form), problem="unclear")
    return see_other(session_path(token))


def _answer(token: str, item: StoredItem) -> Response:
    """Store the form's answer and go on, or return its screen again with the ticks kept."""
    form = request.form
    reply = read_reply(item, form)
    if reply is None:
        session = service().resume(token)
        sitting = session.open_sitting
        if item.id == (service().correctable(session) if _is_correcting() else sitting and sitting.current):
            return _item_page(session, sent_screen(item, form), problem="unclear")
        return see_other(session_path(token))
    try:
        outcome, session = service().answer(token, reply, correcting=_is_correcting())
    except STORE_FAILURES as error:
        log_store_failure(error)
        unsent = {"screen": sent_screen(item, form), "shown": form.get("shown", 0, type=int)}
        return _task_page("judge/item.html", item.task, 503, problem="unsaved", step=0, **unsent)
    # Sending the next item at once, with no redirect, halves what a worker on a slow network waits for.
    sitting = session.open_sitting
    if outcome is Outcome.ADDED and sitting and sitting.current and not request.query_string:
        return _item_page(session, screen(service().item(sitting.current)))
    return see_other(session_path(token) + (f"?{_WARNINGS[outcome]}" if outcome in _WARNINGS else ""))


def _is_correcting() -> bool:
    return request.query_string == b"previous"


def _warning() -> str:
    query = request.query_string.decode("latin-1")
    return query if query in _WARNINGS.values() and request.method == "GET" else ""


def _worker_page(template: str, status: int = 200, **values: Any) -> Response:
    return page(
        template, status, trial=is_trial(), warning=_warning(), skipped="do" in request.form, **values
    )


def _task_page(template: str, task: Task, status: int = 200, **values: Any) -> Response:
    return _worker_page(template, status, wording=services().wording_for(task), **values)


def _item_page(session: Session, shown: Screen, problem: str = "") -> Response:
    sitting = session.started_sitting
    fixing = shown.item_id == sitting.previous
    return _task_page(
        "judge/item.html",
        shown.task,
        422 if problem else 200,
        screen=shown,
        problem=problem,
        shown=request.form.get("shown", 0, type=int) if problem else int(service().clock() * 1000),
        step=sitting.position + (not fixing),
        steps=sitting.screens,
        fixing=fixing,
        here=session.token,
    )


def _practice_page(sitting: Sitting, item: StoredItem, shown: Screen, problem: str = "") -> Response:
    over = not problem and practice_is_over(sitting, item)
    return _task_page(
        "judge/practice.html",
        shown.task,
        422 if problem else 200,
        screen=shown,
        problem=problem,
        step=min(sitting.practised + 1, len(sitting.practice)),
        steps=len(sitting.practice),
        attempts=sitting.attempts,
        expected=item.expected if over else "",
        passed=over and meets(item.expected, sitting.attempt_ticks),
        extra=("0", "1") in zip(item.expected, sitting.attempt_ticks, strict=False),
    )


def _last_page(session: Session) -> Response:
    sitting = session.started_sitting
    completion = prolific_completion(sitting.code) if session.channel == Channel.PROLIFIC else ""
    response = _worker_page(
        "judge/done.html",
        code="TRIAL" if is_trial() else sitting.code,
        codes=[code for code in service().earlier_codes(session.token) if code != sitting.code],
        completion=completion,
        early=sitting.position < sitting.screens,
        can_fix=bool(service().correctable(session)),
        more=service().can_sit_again(session),
    )
    if completion:
        # A warning needs time to be read.
        response.headers["Refresh"] = f"{15 if _warning() else 5}; url={completion}"
    return response
