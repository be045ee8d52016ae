"""The judges' link: consent and sign-up, for the open link and for Prolific."""

import hmac
import re

from flask import Blueprint, Response, abort, request

from annotate.judge.pages import consent_page, session_path
from annotate.judge.services import TRIAL, service, services
from annotate.web import notice, require_secret, see_other
from study.folder.links import trial_key
from study.settings.sections import Entry
from study.store.admission import EntryRefused, ProlificVisitor, Refusal, prolific_session
from study.store.collection import load_collection, new_token
from study.store.sessions import Channel, Session

blueprint = Blueprint("entry", __name__)

_PROLIFIC_PARAMETERS = ("PROLIFIC_PID", "SESSION_ID", "STUDY_ID")
_PROLIFIC_ID = re.compile("[A-Za-z0-9_-]{1,64}")
_REFUSAL_STATUS = {Refusal.CROWDED: 429, Refusal.TAKEN: 403}
_COOKIE_SECONDS = 30 * 24 * 3600


@blueprint.get("/")
def welcome() -> Response:
    services().read_settings()
    prolific = _prolific_visitor()
    if session := _returning(prolific):
        return see_other(session_path(session.token))
    _check_entry(prolific)
    nonce = new_token()
    return consent_page(prolific, ticket=f"{nonce}.{_signed('ticket', nonce)}")


@blueprint.post("/")
def sign_up() -> Response:
    nonce, _, signature = request.form.get("ticket", "").partition(".")
    require_secret(signature, _signed("ticket", nonce), 400)
    services().prepare_admission()
    prolific = _prolific_visitor()
    _check_entry(prolific)
    # The token follows from the ticket, so a double click makes one worker even without cookies.
    token = _signed("session", f"{nonce} {prolific.participant if prolific else ''}")
    session = _returning(prolific) or service().sign_up(token, prolific)
    response = see_other(session_path(session.token))
    # The cookie only leads a worker back to their address. Without a path it stays within a sub-path.
    secure = request.headers.get("X-Forwarded-Proto") == "https"
    response.set_cookie(
        _cookie_name(),
        session.token,
        _COOKIE_SECONDS,
        path=None,
        secure=secure,
        httponly=True,
        samesite="Lax",
    )
    return response


@blueprint.get("/try/<key>")
def start_trial(key: str) -> Response:
    require_secret(key, trial_key(load_collection(service().engine)))
    return see_other(f"{TRIAL}/{services().start_trial()}")


@blueprint.app_errorhandler(EntryRefused)
def refused(error: EntryRefused) -> Response:
    usual = 200 if request.method == "GET" else 409
    token = (request.view_args or {}).get("token")
    codes = service().earlier_codes(token) if token else []
    return notice(error.refusal.name.lower(), _REFUSAL_STATUS.get(error.refusal, usual), codes)


def _prolific_visitor() -> ProlificVisitor | None:
    given = {name.upper(): value.strip() for name, value in request.args.items()}
    if "PROLIFIC_PID" not in given:
        return None
    participant, submission, study = (given.get(name, "") for name in _PROLIFIC_PARAMETERS)
    if not (_PROLIFIC_ID.fullmatch(participant) and _PROLIFIC_ID.fullmatch(submission or "-")):
        abort(notice("prolific_only", 400))
    return ProlificVisitor(participant, submission, study if _PROLIFIC_ID.fullmatch(study) else "")


def _check_entry(prolific: ProlificVisitor | None) -> None:
    entry = service().settings.entry
    if entry is Entry.LINKS or (entry is Entry.PROLIFIC and not prolific):
        abort(notice(f"{entry}_only", 403))


def _returning(prolific: ProlificVisitor | None) -> Session | None:
    remembered = service().find(request.cookies.get(_cookie_name(), ""))
    if not prolific:
        return remembered
    if remembered and remembered.worker != f"{Channel.PROLIFIC}:{prolific.participant}":
        remembered = None
    # Without a SESSION_ID, the same submission would otherwise start afresh once there is a new round.
    if remembered and not prolific.submission and service().is_same_visit(remembered, prolific.study):
        return remembered
    try:
        with service().engine.connect() as connection:
            return prolific_session(connection, prolific)
    except EntryRefused:
        if not remembered:
            raise
    # Work under the earlier submission would earn a code for one that no pay list knows.
    if prolific.submission and remembered.submission:
        raise EntryRefused(Refusal.BARRED)
    return remembered


def _cookie_name() -> str:
    """Different for each study, since browsers share cookies between the ports of a host."""
    return f"legivec-{_signed('cookie', '')[:8]}"


def _signed(purpose: str, value: str) -> str:
    return hmac.digest(service().signing_key.encode(), f"{purpose} {value}".encode(), "sha256").hex()[:32]
