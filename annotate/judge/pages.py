"""A worker's own address. It always shows the step they are at, and every form posts back to it."""

from dataclasses import dataclass, replace
from typing import Any

from flask import Blueprint, Response, abort, request
from rich.cells import cell_len

from annotate.judge.services import TRIAL, is_trial, service, services
from annotate.web import notice, page, see_other
from study.records import ItemKind
from study.store.admission import EntryRefused, ProlificVisitor, Refusal
from study.store.service import NotFound, Reply, ReplyOutcome, StoredItem, practice_is_over
from study.store.sessions import Channel, Session, Sitting
from study.tasks.task import Task, meets

blueprint = Blueprint("judge", __name__)

# The queries of the addresses that tell a worker what became of their last form.
_UNSAVED, _REPORTED = {ReplyOutcome.STALE: "stale", ReplyOutcome.TOO_LATE: "late"}, "reported"

_BACK_TO_PROLIFIC = "https://app.prolific.com/submissions/complete?cc="
_RETURN_SECONDS = 5
_KEYS = "1234567890QWERTYUIOPASDFGHJKL"
# In widths of a Latin letter: what fits half a phone's screen on two lines, and what may stay in view.
_SHORT_WORD, _SHORT_TEXT = 24, 140
_FEW_WORDS = 12


@dataclass(frozen=True)
class ShownScreen:
    """All that an item's template is given. Kind, condition and ranks are not here, so they cannot leak."""

    item_id: str
    text: str
    words: tuple[str, ...]
    definitions: tuple[str, ...]
    task: Task
    ticks: str  # "1" for each word that starts ticked
    none: bool  # whether "none of these" does

    @property
    def keys(self) -> str:
        return _KEYS[: len(self.words)]

    @property
    def has_long_words(self) -> bool:
        """Then each gets a whole row."""
        return any(self.definitions) or max(map(cell_len, self.words)) > _SHORT_WORD

    @property
    def has_many_words(self) -> bool:
        return len(self.words) > _FEW_WORDS

    @property
    def pins_text(self) -> bool:
        """Whether the words are likely to scroll, and the text is short enough to stay above them."""
        is_short = cell_len(self.text) <= _SHORT_TEXT and self.text.count("\n") < 3
        return is_short and (self.has_many_words or self.has_long_words)


def session_path(token: str) -> str:
    return f"{TRIAL if is_trial() else 'judge'}/{token}"


@blueprint.get("/<token>")
def show(token: str) -> Response:
    session = service().resume(token)
    sitting = session.sitting
    if sitting is None:
        return consent_page(session)
    if _is_correcting() and (previous := service().correctable(session)):
        return _item_page(session, _screen(service().item(previous), service().previous_ticks(session)))
    if sitting.finished:
        return _last_page(session)
    if session.withdrawn:
        raise EntryRefused(Refusal.WITHDRAWN)
    if session.closed or sitting.current is None:
        codes = service().earlier_codes(token)
        return _worker_page("judge/closed.html", worker=session.name, answered=sitting.position, codes=codes)
    current = service().item(sitting.current)
    if not sitting.briefed:
        return _worker_page("judge/instructions.html", current.task, practice=bool(sitting.practice))
    if not sitting.judging:
        item = service().item(sitting.practice[sitting.practised])
        return _practice_page(sitting, item, _screen(item, sitting.attempt_ticks))
    return _item_page(session, _screen(current))


@blueprint.post("/<token>")
def act(token: str) -> Response:
    match request.form.get("step"):
        case "item":
            item = service().item(request.form["item"])
            return (_practise if item.kind is ItemKind.PRACTICE else _answer)(token, item)
        case "consent":
            services().prepare_admission()
            service().consent(token)
        case "instructions":
            service().finish_instructions(token)
        case "feedback":
            service().finish_practice(token, service().item(request.form["item"]))
        case "again":
            services().prepare_admission()
            service().sit_again(token)
        case _:
            abort(400)
    return see_other(session_path(token))


@blueprint.errorhandler(NotFound)
def unknown(_error: LookupError) -> Response:
    return notice("not_found", 404)


def consent_page(visitor: Session | ProlificVisitor | None, ticket: str = "") -> Response:
    """Ask for consent, but only of someone who could start."""
    services().prepare_admission()
    if refusal := service().refusal(visitor):
        raise EntryRefused(refusal)
    task, screens = service().task_and_screens()
    return _worker_page("judge/consent.html", task, ticket=ticket, screens=screens)


def _practise(token: str, item: StoredItem) -> Response:
    if reply := _sent_reply(item):
        service().practise(token, reply, request.form.get("attempts", 0, type=int))
    elif (sitting := service().resume(token).open_sitting) and not sitting.judging:
        return _practice_page(sitting, item, _sent_screen(item), unclear=True)
    return see_other(session_path(token))


def _answer(token: str, item: StoredItem) -> Response:
    """Store the form's answer and go on, or return its screen again with the ticks kept."""
    reply = _sent_reply(item)
    if reply is None:
        session = service().resume(token)
        sitting = session.open_sitting
        if item.id == (service().correctable(session) if _is_correcting() else sitting and sitting.current):
            return _item_page(session, _sent_screen(item), unclear=True)
        return see_other(session_path(token))
    outcome, session = service().answer(token, reply, correcting=_is_correcting())
    # Sending the next item at once, with no redirect, halves what a worker on a slow network waits for.
    sitting = session.open_sitting
    is_usual = outcome is ReplyOutcome.ADDED and not (request.query_string or reply.offensive)
    if is_usual and sitting and sitting.current:
        return _item_page(session, _screen(service().item(sitting.current)))
    news = _UNSAVED.get(outcome) or (reply.offensive and _REPORTED)
    return see_other(session_path(token) + (f"?{news}" if news else ""))


def _screen(item: StoredItem, ticks: str = "") -> ShownScreen:
    """`ticks` is an earlier answer, if there is one."""
    none = bool(ticks) and "1" not in ticks
    return ShownScreen(item.id, item.text, item.words, item.definitions, item.task, ticks, none)


def _sent_screen(item: StoredItem) -> ShownScreen:
    """The screen just as the worker sent it."""
    return replace(_screen(item, _sent_ticks(item)), none="none" in request.form)


def _sent_reply(item: StoredItem) -> Reply | None:
    """None unless the form holds a clear answer. An empty one may be a stray Enter, so it is asked again."""
    form = request.form
    shown_at = form.get("shown", 0, type=int) / 1000 if len(form.get("shown", "")) < 16 else 0
    if form.get("do") in ("skip", "report"):
        return Reply(item, "", offensive=form["do"] == "report", shown_at=shown_at)
    ticks = _sent_ticks(item)
    is_clear = item.task.accepts(ticks) and ("1" in ticks) != ("none" in form)
    is_whole = ticks.count("1") == len(set(form.getlist("word")))
    return Reply(item, ticks, shown_at=shown_at) if is_clear and is_whole else None


def _sent_ticks(item: StoredItem) -> str:
    ticked = request.form.getlist("word")
    return "".join("1" if str(position) in ticked else "0" for position in range(len(item.words)))


def _is_correcting() -> bool:
    return request.query_string == b"previous"


def _news() -> str:
    query = request.query_string.decode("latin-1")
    return query if query in (*_UNSAVED.values(), _REPORTED) and request.method == "GET" else ""


def _worker_page(template: str, task: Task | None = None, unclear: bool = False, **values: Any) -> Response:
    """`unclear` says that the page returns a form which held no answer."""
    news = _news()
    values |= {"trial": is_trial(), "news": news, "skipped": "do" in request.form or news == _REPORTED}
    wording = task and services().wording_for(task)
    return page(template, 422 if unclear else 200, wording=wording, unclear=unclear, **values)


def _item_page(session: Session, shown: ShownScreen, unclear: bool = False) -> Response:
    sitting = session.started_sitting
    fixing = shown.item_id == sitting.previous
    return _worker_page(
        "judge/item.html",
        shown.task,
        unclear,
        screen=shown,
        shown=request.form.get("shown", 0, type=int) if unclear else int(service().clock() * 1000),
        step=sitting.position + (not fixing),
        steps=sitting.screens,
        fixing=fixing,
        here=session.token,
    )


def _practice_page(sitting: Sitting, item: StoredItem, shown: ShownScreen, unclear: bool = False) -> Response:
    over = not unclear and practice_is_over(sitting, item)
    return _worker_page(
        "judge/practice.html",
        shown.task,
        unclear,
        screen=shown,
        step=min(sitting.practised + 1, len(sitting.practice)),
        steps=len(sitting.practice),
        attempts=sitting.attempts,
        expected=item.expected if over else "",
        passed=over and meets(item.expected, sitting.attempt_ticks),
        extra=("0", "1") in zip(item.expected, sitting.attempt_ticks, strict=False),
    )


def _last_page(session: Session) -> Response:
    sitting = session.started_sitting
    services().prepare_admission()  # the page may offer another sitting
    completion = _BACK_TO_PROLIFIC + sitting.code if session.channel == Channel.PROLIFIC else ""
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
        # A message needs time to be read.
        response.headers["Refresh"] = f"{_RETURN_SECONDS * (3 if _news() else 1)}; url={completion}"
    return response
