"""What every page of the judge app and the explorer shares: limits, headers, errors and the owner's secret.

All addresses in pages are relative, so the apps work under any sub-path without being told of it.
"""

import hmac
from collections.abc import Sequence
from typing import Any
from urllib.parse import urlsplit

from flask import Blueprint, Flask, Response, abort, current_app, request
from sqlalchemy import exc
from werkzeug.exceptions import HTTPException

from study.folder import Study
from study.store.collection import load_collection
from study.wording import worker_translator
from templates import ROOT, environment

MAX_BODY_BYTES = 64 * 1024

_HEADERS = [
    (
        "Content-Security-Policy",
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    ),
    ("Referrer-Policy", "same-origin"),  # addresses hold secrets
    ("X-Content-Type-Options", "nosniff"),
    ("X-Robots-Tag", "noindex"),
]


class StudyApp(Flask):
    """A Flask app on one study, serving templates/static/ and safe by default."""

    def __init__(self, study: Study) -> None:
        super().__init__("annotate", static_folder=ROOT / "static")
        self.study = study
        worker_translator(study)  # a mistake in wording.csv stops the server now, not a worker later
        self.config.update(MAX_CONTENT_LENGTH=MAX_BODY_BYTES, SEND_FILE_MAX_AGE_DEFAULT=3600)
        self.before_request(_refuse_other_sites)
        self.after_request(_add_headers)
        self.register_error_handler(HTTPException, _http_error)
        self.register_error_handler(exc.DBAPIError, _retry_page)
        self.register_error_handler(exc.TimeoutError, _retry_page)

    def log_exception(self, exc_info: Any) -> None:
        """Log the route, where Flask would log the path with its secret."""
        self.logger.error("Exception on %s", request.url_rule, exc_info=exc_info)


def current_study() -> Study:
    return current_app.study  # type: ignore[attr-defined]


def page(template: str, status: int = 200, *, domain: str = "app", **values: object) -> Response:
    """Render a template. It gets `root`, the relative address of the app's top, and `settings`."""
    study = current_study()
    settings, is_for_workers = study.settings, template.startswith("judge/")
    jinja = worker_translator(study).templates if is_for_workers else environment(domain, settings.language)
    html = jinja.get_template(template).render(values, root=root(), settings=settings)
    return Response(html, status, content_type="text/html; charset=utf-8")


def root() -> str:
    return "../" * (request.path.count("/") - 1) or "./"


def see_other(path: str) -> Response:
    """Redirect to a path under the app's top."""
    return Response(status=303, headers=[("Location", root() + path)])


def notice(reason: str, status: int, codes: Sequence[str] = ()) -> Response:
    return page("judge/notice.html", status, reason=reason, codes=codes)


def require_secret(given: str, secret: str, status: int = 404) -> None:
    if not hmac.compare_digest(given.encode(), secret.encode()):
        abort(status)


def owner_blueprint(name: str) -> Blueprint:
    """Routes under /owner/<secret>/. Their views are not passed the secret."""
    blueprint = Blueprint(name, __name__, url_prefix="/owner/<secret>")

    @blueprint.url_value_preprocessor
    def check_secret(_endpoint: str | None, values: dict[str, Any] | None) -> None:
        secret = load_collection(current_study().database).owner_secret
        require_secret((values or {}).pop("secret", ""), secret)

    return blueprint


def _refuse_other_sites() -> None:
    """A second guard against forged forms. The first is that each needs a secret or a signed ticket."""
    environ = request.environ
    if environ["REQUEST_METHOD"] in ("GET", "HEAD"):
        return
    if site := environ.get("HTTP_SEC_FETCH_SITE"):
        if site not in ("same-origin", "none"):
            abort(403)
    elif (origin := environ.get("HTTP_ORIGIN", "null")) != "null":
        # Over plain HTTP, browsers send no Sec-Fetch-Site. Privacy settings can make any origin "null".
        public = urlsplit(current_study().settings.serve.public_url).netloc
        if origin.partition("://")[2] not in (request.host, public):
            abort(403)


def _add_headers(response: Response) -> Response:
    response.headers.extend(_HEADERS)
    if request.endpoint != "static":
        response.headers.add("Cache-Control", "no-store")
    return response


def _retry_page(error: Exception) -> Response:
    """Offer to send the same request again, so that nothing typed or ticked is lost."""
    cause = str(getattr(error, "orig", error)).partition("\n")[0]
    current_app.logger.error("The database failed, and a visitor was asked to try again: %s", cause)
    fields = list(request.form.items(multi=True)) if request.method == "POST" else None
    return page("judge/retry.html", 503, fields=fields)


def _http_error(error: HTTPException) -> Response:
    return notice("not_found" if error.code == 404 else "failed", error.code or 500)
