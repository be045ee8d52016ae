"""Label Studio. Tasks go out as JSON, since its CSV import guesses types."""

import json
from pathlib import Path

import pandas as pd

from exports.escaping import as_html
from exports.options import Blank, ImportOptions
from exports.platforms.platform import Platform
from exports.receiving.results import ITEM, TICKS, Results, ResultsFile
from exports.receiving.ticks import NONE
from exports.sending import Bundle
from study.errors import UserError, listed
from study.records import Item
from study.tables.decoding import read_text
from study.tables.request import Reading, with_reading

_STATUS = "annotation_status"
_COLUMNS = ["annotation_id", "annotator", "created_at", "updated_at", "lead_time", _STATUS]


class LabelStudio(Platform):
    name = "labelstudio"
    header_names = ("annotation_id", "annotator", "lead_time")

    def export(self, bundle: Bundle) -> None:
        def line(item: Item) -> str:
            shown = bundle.shown(item, defined=True)
            choices = [_choice(str(number), word) for number, word in enumerate(shown.words, 1)]
            if not bundle.one_choice:
                choices.append(_choice(NONE, bundle.wording.none))
            task = {"data": {ITEM: shown.id, "text": shown.text, "words": choices}}
            return json.dumps(task, ensure_ascii=False)

        bundle.add_batches("json", line, ("[\n", ",\n", "\n]\n"), size=200_000_000)
        bundle.files["config.xml"] = bundle.render("labelstudio.xml")

    def recognises(self, file: ResultsFile) -> bool:
        return file.has("annotation_id", "annotator")

    def own_table(self, path: Path, options: ImportOptions) -> pd.DataFrame | None:
        """The full JSON export with a row per annotation, as in the CSV export. None for any other JSON."""
        if ".json" not in map(str.lower, path.suffixes):
            return None
        text = read_text(path, encoding=options.encoding)
        try:
            tasks = json.loads(text)
        except (json.JSONDecodeError, RecursionError) as error:
            if '"completed_by"' in text:
                raise UserError(
                    f"{path} is damaged JSON ({error}). Export it from Label Studio again."
                ) from error
            return None
        if not isinstance(tasks, list) or not all(
            isinstance(one, dict) and "annotations" in one for one in tasks
        ):
            return None
        item, field = options.item_column or ITEM, options.answer_column or TICKS
        try:
            rows = [
                _row(task["data"].get(item, task["data"].get("item")), annotation, field, path)
                for task in tasks
                for annotation in task["annotations"]
            ]
        except (KeyError, TypeError, AttributeError) as error:
            raise UserError(
                f"{path} is not a whole Label Studio export ({error!r}). Export it again."
            ) from error
        table = pd.DataFrame(rows, columns=[item, field, *_COLUMNS], dtype=str)
        table = table.set_axis(table["annotation_id"]).rename_axis("annotation")
        return with_reading(table, Reading("Label Studio's JSON"))

    def read(self, file: ResultsFile) -> Results:
        return Results(
            file.items(ITEM, "item"),
            file.workers("annotator"),
            file.answers(TICKS),
            file.seconds("lead_time"),
            file.serials("annotation_id", "created_at"),
            file.cells(_STATUS, role="status"),
            file.moments("updated_at"),
            blank=Blank.NONE,
            numbered=not file.options.answer_column,
            ids_per_server=True,
        )


def _choice(alias: str, word: str) -> dict[str, str]:
    """The alias is what comes back. A `$name` in the value would be filled in, so that goes into `html`."""
    if "$" in word:
        return {"value": alias, "alias": alias, "html": as_html(word)}
    return {"value": word, "alias": alias}


def _row(item_id: object, annotation: dict, field: str, path: Path) -> list[str]:
    values = {result["from_name"]: result["value"] for result in annotation["result"] or ()}
    if values and field not in values:
        raise UserError(
            f"{path}, annotation {listed([annotation['id']])}: its fields are {listed(values)}, not {field}. "
            "If one of them holds the ticks, name it with --answer-column."
        )
    ticks = json.dumps(values[field]["choices"]) if values else ""
    person = annotation["completed_by"]
    # The CSV export names a person by e-mail address whenever the JSON export has one.
    annotator = (person.get("email") or person["id"]) if isinstance(person, dict) else person
    times = map(annotation.get, ("created_at", "updated_at", "lead_time"))
    action = annotation.get("last_action") or ""
    review = "rejected" if action == "rejected" else "accepted" if action.endswith("accepted") else ""
    status = "skipped" if annotation.get("was_cancelled") else review
    cells = item_id, ticks, annotation["id"], annotator, *times, status
    return ["" if cell is None else str(cell) for cell in cells]
