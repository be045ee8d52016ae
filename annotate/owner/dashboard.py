"""The owner's dashboard. Its views import pandas when first called, so that judges never wait for it."""

import io

from flask import Response, abort, request

from annotate.judge.services import services
from annotate.web import current_study, owner_blueprint, page
from study.errors import UserError
from study.folder.links import study_links
from study.io.spreadsheet import write_csv
from study.store.collection import State
from study.store.workers import erase_worker, find_worker, set_excluded

blueprint = owner_blueprint("owner")

MOST_WORKERS_SHOWN = 300


@blueprint.before_request
def read_settings() -> None:
    services().read_settings()


@blueprint.get("/")
def dashboard() -> Response:
    from annotate.owner.overview import overview

    study = current_study()
    seen = overview(study, services().settings_problem)
    # Flagged sittings first, then the latest, and unopened links last.
    rows = sorted(seen.sittings, key=lambda row: (row.design_id is not None, bool(row.flags)))[::-1]
    links = study_links(study, study.settings.serve.public_url or request.url_root)
    name = study.path.resolve().name
    return page(
        "owner/dashboard.html", overview=seen, workers=rows[:MOST_WORKERS_SHOWN], links=links, name=name
    )


@blueprint.post("/state")
def change_state() -> Response:
    if request.form.get("state") not in list(State):
        abort(400)
    services().real.set_state(State(request.form["state"]))
    return _to_dashboard()


@blueprint.post("/<any(exclude, include):action>")
def change_exclusion(action: str) -> Response:
    engine = current_study().database
    set_excluded(engine, find_worker(engine, request.form["worker"]), action == "exclude")
    return _to_dashboard()


@blueprint.post("/erase")
def erase() -> Response:
    engine = current_study().database
    worker = find_worker(engine, request.form["worker"])
    if "confirmed" not in request.form:
        return page("owner/erase.html", worker=worker)
    erase_worker(engine, worker)
    return _to_dashboard()


@blueprint.get("/<any(judgments, answers, votes, workers):name>.csv")
def download(name: str) -> Response:
    from annotate.owner import overview
    from study.store.ledger import Ledger

    study, written = current_study(), io.StringIO()
    write_csv(overview.download(Ledger(study.database, study.settings), name), written)
    attachment = {"Content-Disposition": f"attachment; filename={name}.csv"}
    return Response(written.getvalue().encode("utf-8-sig"), headers=attachment, mimetype="text/csv")


@blueprint.errorhandler(UserError)
def mistake(error: UserError) -> Response:
    return page("owner/mistake.html", 400, message=str(error))


def _to_dashboard() -> Response:
    return Response(status=303, headers={"Location": "./"})
