"""The owner's dashboard. Its views import pandas when first called, so that judges never wait for it."""

import io

from flask import Response, abort, request

from annotate.judge.services import services
from annotate.web import current_study, owner_blueprint, page
from study.errors import UserError
from study.folder.links import study_links
from study.io.spreadsheet import write_csv
from study.store.collection import State
from study.store.erasure import erase_worker, find_worker

blueprint = owner_blueprint("owner")

MOST_WORKERS_SHOWN = 300


@blueprint.get("/")
def dashboard() -> Response:
    from annotate.owner.overview import overview

    study = current_study()
    seen = overview(study)
    workers = sorted(seen.workers, key=lambda row: bool(row.flags))[::-1][:MOST_WORKERS_SHOWN]
    links = study_links(study, study.settings.serve.public_url or request.url_root)
    return page(
        "owner/dashboard.html", overview=seen, workers=workers, links=links, name=study.path.resolve().name
    )


@blueprint.post("/state")
def change_state() -> Response:
    if request.form.get("state") not in list(State):
        abort(400)
    services().real.set_state(State(request.form["state"]))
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
    from annotate.owner.downloads import DOWNLOADS

    table = DOWNLOADS[name](current_study().ledger())
    written = io.StringIO()
    write_csv(table, written)
    attachment = {"Content-Disposition": f"attachment; filename={name}.csv"}
    return Response(written.getvalue().encode("utf-8-sig"), headers=attachment, mimetype="text/csv")


@blueprint.errorhandler(UserError)
def mistake(error: UserError) -> Response:
    return page("owner/mistake.html", 400, message=str(error))


def _to_dashboard() -> Response:
    return Response(status=303, headers={"Location": "./"})
