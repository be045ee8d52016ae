"""Turkle, and the results layout that it shares with Mechanical Turk."""

import json

from exports.escaping import as_html, csv_line, pad_cells
from exports.options import Blank
from exports.platforms.platform import Platform
from exports.receiving.results import ITEM, TICKS, Results, ResultsFile
from exports.receiving.ticks import Answer, Unreadable, choices_in
from exports.sending import Bundle
from study.records import Item

_BROWSER = "browser"
_NOT_ANSWERS = {_BROWSER, "csrfmiddlewaretoken", "submit"}


class Turkle(Platform):
    name = "turkle"
    header_names = (
        "HITId",
        "AssignmentId",
        "WorkerId",
        "Turkle.Username",
        "AssignmentStatus",
        f"Input.{ITEM}",
    )
    has_reviews, self_hosted = False, True

    def export(self, bundle: Bundle) -> None:
        def line(item: Item) -> str:
            shown = bundle.shown(item, defined=True)
            return csv_line([shown.id, *map(as_html, [shown.text, *pad_cells(shown.words, bundle.width)])])

        header = [ITEM, "text", *(f"word{number}" for number in range(1, bundle.width + 1))]
        bundle.add_batches("csv", line, (csv_line(header), "", ""))
        bundle.files["template.html"] = bundle.render("turkle.html", as_html=as_html)

    def recognises(self, file: ResultsFile) -> bool:
        has_reviews = file.has("AssignmentStatus") and not file.has("Turkle.Username")
        return file.has("AssignmentId", "WorkerId") and has_reviews == self.has_reviews

    def read(self, file: ResultsFile) -> Results:
        receipts = file.serials("AssignmentId", "AcceptTime")
        workers = file.workers("Turkle.Username", "WorkerId")
        # Without a login, a browser's random mark stands for the worker, or else the one assignment does.
        if receipts and not file.options.worker:
            numbers, marks = file.cells("WorkerId"), file.cells(f"Answer.{_BROWSER}")
            workers = [
                name.strip() or number or f"anonymous-{mark or receipt}"
                for name, number, mark, receipt in zip(workers, numbers, marks, receipts, strict=True)
            ]
        name = _answer_name(file)
        items = file.items(f"Input.{ITEM}", "Input.item")
        answers = file.answers(f"Answer.{name}") if items else []
        if (file.options.answer_column or name).casefold().endswith("taskanswers"):
            answers = file.read(answers, _task_answers)
        return Results(
            items,
            workers,
            answers,
            file.seconds("WorkTimeInSeconds"),
            receipts,
            file.cells("AssignmentStatus", role="status"),
            file.moments("ApprovalTime", "RejectionTime"),
            # Skipping a task leaves no row, so an empty answer was submitted with nothing ticked.
            blank=Blank.NONE,
            numbered=name.casefold() == TICKS,
            ids_per_server=self.self_hosted,
        )


class MechanicalTurk(Turkle):
    """It has closed, so it is only imported. Its results have reviews."""

    name = "mturk"
    has_reviews, self_hosted = True, False


def _answer_name(file: ResultsFile) -> str:
    """Ours or, from another template, its only field."""
    names = {column.split(".")[1] for column in file.table if column.casefold().startswith("answer.")}
    names = {name for name in names if name.casefold() not in _NOT_ANSWERS}
    return names.pop() if len(names) == 1 else TICKS


def _task_answers(cell: str) -> Answer:
    """A JSON list with one object, whose fields are `name` or `name.choice`."""
    try:
        [fields] = json.loads(cell)
        names = {key.partition(".")[0] for key in fields.keys() - _NOT_ANSWERS}
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise Unreadable("taskAnswers is not a JSON list with one object") from error
    if len(names) > 1 and TICKS not in names:
        raise Unreadable(f"taskAnswers has several fields, and none is named {TICKS}")
    name = names.pop() if len(names) == 1 else TICKS
    if isinstance(fields.get(name), str):
        return fields[name]
    flags = {key.partition(".")[2]: value for key, value in fields.items() if key.startswith(f"{name}.")}
    return tuple(choices_in(fields.get(name, flags)))
