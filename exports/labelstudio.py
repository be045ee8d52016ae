"""Label Studio. Tasks go out as JSON, since its CSV import guesses types."""

import json
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from exports.bundle import Bundle, Limits
from exports.escaping import as_html
from exports.options import Blank, ImportOptions
from exports.results import ITEM, TICKS, Results, ResultsFile
from exports.ticks import NONE
from study.decoding import read_text
from study.errors import UserError
from study.records import Item

NAMES = ("annotation_id", "annotator", "lead_time")
_COLUMNS = ["annotation_id", "annotator", "created_at", "updated_at", "lead_time", "status"]


def export(bundle: Bundle) -> None:
    def line(item: Item) -> str:
        shown = bundle.shown(item)
        choices = [_choice(str(number), word) for number, word in enumerate(shown.words, 1)]
        if not bundle.one_choice:
            choices.append(_choice(NONE, bundle.wording.none))
        return json.dumps(
            {"data": {ITEM: shown.id, "text": shown.text, "words": choices}}, ensure_ascii=False
        )

    bundle.add_batches("json", line, ("[\n", ",\n", "\n]\n"), Limits(size=200_000_000))
    bundle.add_text("config.xml", bundle.render("labelstudio.xml"))


def _choice(alias: str, word: str) -> dict[str, str]:
    """The alias is what comes back. A `$name` in the value would be filled in, so that goes into `html`."""
    if "$" in word:
        return {"value": alias, "alias": alias, "html": as_html(word)}
    return {"value": word, "alias": alias}


def recognises(file: ResultsFile) -> bool:
    return file.has("annotation_id", "annotator")


def read(file: ResultsFile) -> Results:
    mapped = file.options.answer_column
    # Some formats drop the column when nobody ticked anything.
    has_answers = mapped or file.has(TICKS) or not file.has(ITEM, "text", "words")
    return Results(
        file.required("item", ITEM, "item"),
        file.workers("annotator"),
        file.answers(TICKS) if has_answers and len(file.table) else file.cells(TICKS),
        file.statuses(),
        file.seconds("lead_time"),
        file.serials("annotation_id", "created_at"),
        file.moments("updated_at"),
        blank=Blank.NONE,
        numbered=not mapped,
    )


def open_json(path: Path, options: ImportOptions) -> ResultsFile | None:
    """The full JSON export with a row per annotation, as in the CSV export. None for any other JSON."""
    try:
        tasks = json.loads(read_text(path, encoding=options.encoding))
    except (json.JSONDecodeError, RecursionError):
        return None
    if not isinstance(tasks, list) or not all(
        isinstance(task, dict) and "annotations" in task for task in tasks
    ):
        return None
    wanted = {options.item_column or ITEM, "item", options.worker_column}
    try:
        rows = [row for task in tasks for row in _annotations(task, wanted)]
    except (KeyError, TypeError, AttributeError) as error:
        raise UserError(f"{path} is not a whole Label Studio export ({error!r}). Export it again.") from error
    table = pd.DataFrame(rows or {name: [] for name in [*_COLUMNS, ITEM]}, dtype=str).fillna("")
    if TICKS not in table and table.shape[1] == len(_COLUMNS) + 1:
        table[TICKS] = ""
    return ResultsFile(table.set_axis(table["annotation_id"]), path, options, "annotation")


def _annotations(task: dict, wanted: set[str | None]) -> Iterator[dict[str, str]]:
    data = {name: str(value) for name, value in task["data"].items() if name in wanted}
    for annotation in task["annotations"]:
        person = annotation["completed_by"]
        # The CSV export names a person by e-mail address whenever the JSON export has one.
        annotator = (person.get("email") or person["id"]) if isinstance(person, dict) else person
        dates = annotation.get("created_at"), annotation.get("updated_at")
        cells = annotation["id"], annotator, *dates, annotation.get("lead_time"), _status(annotation)
        row = {name: "" if cell is None else str(cell) for name, cell in zip(_COLUMNS, cells, strict=True)}
        for result in annotation["result"] or ():
            if "choices" in result.get("value", ()):
                row[result["from_name"]] = json.dumps(result["value"]["choices"])
        yield data | row


def _status(annotation: dict) -> str:
    if annotation.get("was_cancelled"):
        return "skipped"
    action = annotation.get("last_action") or ""
    return "rejected" if action == "rejected" else "accepted" if action.endswith("accepted") else ""
