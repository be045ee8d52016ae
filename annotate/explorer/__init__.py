"""The concept explorer: a second app, for the owner alone. It is the only one that loads a model."""

import io
from concurrent.futures import Future, ThreadPoolExecutor, wait

import numpy as np
from flask import Response, abort, current_app, jsonify, make_response, request

from annotate.explorer.views import Selection, read_text, word_neighbours
from annotate.web import StudyApp, current_study, owner_blueprint, page
from embeddings.axes.expression import QueryError, UnknownFeatureWord
from embeddings.axes.space import Space, chosen_method, offered_methods, open_space
from embeddings.axes.texts import SENTIMENTS, Texts
from study.corpus.storage import other_column_names
from study.errors import UserError
from study.folder import Study
from study.io.spreadsheet import write_csv
from study.text.folding import match_key
from templates import translator

MAX_TYPED_CHARACTERS = 100_000
MAX_OFFERED_VALUES = 500
PATIENCE = 0.5  # seconds, after which the page is told how far a method's preparation is

blueprint = owner_blueprint("explorer")
# Methods run in these threads, because the server's own have stacks too small for OpenBLAS.
_threads = ThreadPoolExecutor(16)


class Preparation:
    """A method being opened and indexed, which goes on between requests."""

    def __init__(self, study: Study, name: str) -> None:
        self.done = 0.0
        self.space: Future[Space] = _threads.submit(open_space, study, name, self._note_progress)

    def _note_progress(self, step: str, done: float) -> None:
        self.done = done


def create_explorer(study: Study, first_method: str | None = None) -> StudyApp:
    app = StudyApp(study)
    app.config.update(FIRST_METHOD=chosen_method(study, first_method), PREPARATIONS={})
    # A character takes up to twelve bytes in a form.
    app.config["MAX_CONTENT_LENGTH"] = app.config["MAX_FORM_MEMORY_SIZE"] = 13 * MAX_TYPED_CHARACTERS
    app.register_blueprint(blueprint)
    return app


@blueprint.get("/")
def explorer() -> Response:
    study, first = current_study(), current_app.config["FIRST_METHOD"]
    return page(
        "explorer/page.html",
        domain="explorer",
        name=study.path.resolve().name,
        models=list(dict.fromkeys([*offered_methods(study), first])),
        model=first,
        columns=other_column_names(study.corpus_path),
        sentiments=[SENTIMENTS[code] for code in np.unique(Texts(study).sentiments)],
        longest=MAX_TYPED_CHARACTERS,
    )


@blueprint.get("/view")
def view() -> Response:
    return jsonify(Selection(_space(), request.args).view())


@blueprint.get("/texts")
def more_texts() -> Response:
    return jsonify(Selection(_space(), request.args).page(max(0, request.args.get("skip", 0, type=int))))


@blueprint.get("/selection.csv")
def download() -> Response:
    file = io.StringIO()
    file.write("\ufeff")  # without it, Excel garbles Japanese
    write_csv(Selection(_space(), request.args).table(), file)
    disposition = {"Content-Disposition": "attachment; filename=selection.csv"}
    return Response(file.getvalue(), headers=disposition, mimetype="text/csv")


@blueprint.get("/method")
def method() -> Response:
    space = _space()
    start = (space.commonest(2) * 2)[:2]
    return jsonify(words=list(space.feature_words.names), start=start, sampled=space.sampled)


@blueprint.get("/axis")
def axis() -> Response:
    """The terms of a typed axis or, where a word is not a feature word, what to offer in its place."""
    space = _space()
    try:
        terms = space.feature_words.terms(request.args.get("typed", ""))
    except UnknownFeatureWord as unknown:
        neighbours = _threads.submit(word_neighbours, space, unknown.typed).result()
        return jsonify(unknown=unknown.typed, near=unknown.near, neighbours=neighbours)
    return jsonify(terms=[(space.feature_words.names[column], weight) for column, weight in terms])


@blueprint.get("/values")
def values() -> Response:
    """A column's values that hold what is typed, each with the number of texts that it would rank."""
    space, typed = _space(), match_key(request.args.get("typed", ""))
    groups = space.columns.groups(request.args.get("column", ""))
    sizes = space.group_sizes(groups).tolist()
    found = [(name, size) for name, size in zip(groups.names, sizes, strict=True) if typed in match_key(name)]
    return jsonify(values=found[:MAX_OFFERED_VALUES], total=len(found))


@blueprint.post("/reading")
def reading() -> Response:
    space, row = _space(), request.form.get("row", type=int)
    if row is not None and not 0 <= row < len(space.usable):
        abort(404)
    return jsonify(_threads.submit(read_text, space, request.form.get("text", ""), row).result())


@blueprint.errorhandler(UserError)
def explain_mistake(error: UserError) -> tuple[Response, int]:
    translated = translator("explorer", current_study().language)
    if isinstance(error, QueryError):
        return jsonify(error=translated(error.wording).format(*error.values)), 400
    return jsonify(error=translated("This cannot be shown. {0}").format(error)), 400


def _space() -> Space:
    """A client that sends `Prefer: respond-async` gets the progress while it waits, and asks again."""
    study, preparations = current_study(), current_app.config["PREPARATIONS"]
    name = chosen_method(study, request.values.get("model", current_app.config["FIRST_METHOD"]))
    preparation = preparations.get(name) or preparations.setdefault(name, Preparation(study, name))
    if "Prefer" in request.headers and wait([preparation.space], PATIENCE).not_done:
        abort(make_response({"preparing": name, "done": preparation.done}, 202))
    preparations.pop(name, None)
    return preparation.space.result()
