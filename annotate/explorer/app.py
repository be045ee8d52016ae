"""The explorer's routes."""

import io

import numpy as np
from flask import Response, abort, current_app, jsonify, request

from annotate.explorer.reading import read_row, read_typed, word_neighbours
from annotate.explorer.views import Query, Selection
from annotate.web import StudyApp, current_study, owner_blueprint, page
from embeddings.axes.columns import parse_where
from embeddings.axes.expression import UnknownFeatureWord
from embeddings.axes.opening import SEEDED_MODELS, default_method, offered_methods, open_space
from embeddings.axes.space import Space
from embeddings.axes.texts import SENTIMENTS
from embeddings.readouts import READOUTS
from study.errors import UserError
from study.folder import Study
from study.io.spreadsheet import write_csv

MAX_TYPED_CHARACTERS = 100_000
MAX_OFFERED_VALUES = 500

blueprint = owner_blueprint("explorer")


def create_explorer(study: Study, first_method: str | None = None) -> StudyApp:
    app = StudyApp(study)
    app.config["FIRST_METHOD"] = first_method or default_method(study)
    # A character takes up to twelve bytes in a form.
    app.config["MAX_CONTENT_LENGTH"] = app.config["MAX_FORM_MEMORY_SIZE"] = 13 * MAX_TYPED_CHARACTERS
    app.register_blueprint(blueprint)
    return app


@blueprint.get("/")
def explorer() -> Response:
    study, space, first = current_study(), _space(), current_app.config["FIRST_METHOD"]
    return page(
        "explorer/page.html",
        domain="explorer",
        name=study.path.resolve().name,
        models=list(dict.fromkeys([*offered_methods(study), first])),
        model=first,
        with_readouts=SEEDED_MODELS,
        readouts=list(READOUTS),
        readout=study.settings.readout.name,
        columns=space.columns.names(),
        sentiments=[SENTIMENTS[code] for code in np.unique(space.texts.sentiments[space.texts.original])],
        longest=MAX_TYPED_CHARACTERS,
    )


@blueprint.get("/view")
def view() -> Response:
    return jsonify(_selection().view())


@blueprint.get("/texts")
def more_texts() -> Response:
    return jsonify(_selection().page(max(0, request.args.get("skip", 0, type=int))))


@blueprint.get("/selection.csv")
def download() -> Response:
    file = io.StringIO()
    file.write("\ufeff")  # without it, Excel garbles Japanese
    write_csv(_selection().table(), file)
    disposition = {"Content-Disposition": "attachment; filename=selection.csv"}
    return Response(file.getvalue(), headers=disposition, mimetype="text/csv")


@blueprint.get("/method")
def method() -> Response:
    space = _space()
    return jsonify(words=list(space.feature_words.names), start=(space.commonest(2) * 2)[:2])


@blueprint.get("/axis")
def axis() -> Response:
    """The terms of a typed axis or, where a word is not a feature word, what to offer in its place."""
    space = _space()
    try:
        terms = space.feature_words.terms(request.args.get("typed", ""))
    except UnknownFeatureWord as unknown:
        return jsonify(
            unknown=unknown.typed, near=unknown.near, neighbours=word_neighbours(space, unknown.typed)
        )
    return jsonify(terms=[(space.feature_words.names[column], weight) for column, weight in terms])


@blueprint.get("/values")
def values() -> Response:
    groups = _space().columns.groups(request.args.get("column", ""))
    counts = np.bincount(groups.codes + 1, minlength=len(groups.names) + 1)[1:].tolist()
    return jsonify(values=list(zip(groups.names, counts, strict=True))[:MAX_OFFERED_VALUES])


@blueprint.post("/reading")
def reading() -> Response:
    """The feature words of a typed text, or of a row of the corpus."""
    space, text = _space(), request.form.get("text", "")
    if (row := request.form.get("row", type=int)) is None:
        return jsonify(**read_typed(space, text), neighbours=word_neighbours(space, text))
    if not 0 <= row < len(space.usable):
        abort(404)
    return jsonify(read_row(space, row))


@blueprint.errorhandler(UserError)
def explain_mistake(error: UserError) -> tuple[Response, int]:
    return jsonify(error=str(error)), 400


def _space() -> Space:
    name = request.values.get("model", current_app.config["FIRST_METHOD"])
    return open_space(current_study(), name, request.values.get("readout"))


def _selection() -> Selection:
    given = request.args
    area = tuple(given.getlist("area", type=float))
    if len(area) not in (0, 4):
        raise UserError("The area in the address needs four numbers. Open the explorer's link again.")
    query = Query(
        x=tuple(filter(None, given.getlist("x"))),
        y=tuple(filter(None, given.getlist("y"))),
        sentiments=tuple(name for name in SENTIMENTS if name not in given.getlist("without")),
        containing=given.get("containing", ""),
        where=parse_where(given.getlist("where")),
        area=area,
        lowest_first="lowest" in given,
    )
    return Selection(_space(), query)
