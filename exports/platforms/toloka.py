"""Toloka: a task per item, with a true-or-false output field per word."""

import json
import re
from collections import Counter

from exports.escaping import csv_line, in_quotes, pad_cells, spell_out_controls, to_full_width, with_numbers
from exports.options import Blank
from exports.platforms.platform import Platform
from exports.receiving.results import ITEM, TICKS, Results, ResultsFile
from exports.receiving.ticks import NONE
from exports.sending import Bundle
from study.records import Item

# The manual leaves open whether \n in a string is a line break.
_ESCAPE = re.compile(r"\\(?=[nrt\\\",])")


class Toloka(Platform):
    name = "toloka"
    header_names = (f"INPUT:{ITEM}", "ASSIGNMENT:worker_id", "ASSIGNMENT:assignment_id", "ASSIGNMENT:status")

    def export(self, bundle: Bundle) -> None:
        def line(item: Item) -> str:
            shown = bundle.shown(item, _fit, defined=True)
            words = pad_cells(with_numbers(shown.words), bundle.width)
            return _line([shown.id, in_quotes(shown.text, bundle.language), *words])

        numbers = list(map(str, range(1, bundle.width + 1)))
        words = [f"word{number}" for number in numbers]
        header = [f"INPUT:{name}" for name in (ITEM, "text", *words)]
        bundle.add_batches("tsv", line, (_line(header), "", ""))
        inputs = {ITEM: {"type": "string", "required": True, "hidden": True}, "text": _field("string", True)}
        outputs = {f"{TICKS}_{choice}": _field("boolean") for choice in (*numbers, NONE)}
        specification = {
            "input_spec": inputs | {word: _field("string") for word in words},
            "output_spec": {TICKS: _field("string", True)} if bundle.one_choice else outputs,
        }
        interface = _interface(bundle, numbers)
        for name, content in (("template.json", interface), ("specification.json", specification)):
            bundle.files[name] = json.dumps(content, ensure_ascii=False, indent=2) + "\n"

    def recognises(self, file: ResultsFile) -> bool:
        return file.has("ASSIGNMENT:worker_id")

    def read(self, file: ResultsFile) -> Results:
        pages = file.cells("ASSIGNMENT:assignment_id")
        workers = file.workers("ASSIGNMENT:worker_id")
        # Toloka times a page, not a task.
        sizes = Counter(zip(workers, pages, strict=True))
        spans = zip(file.moments("ASSIGNMENT:started"), file.moments("ASSIGNMENT:submitted"), strict=True)
        seconds = [
            (end - start) / sizes[worker, page] if page and start and end and end >= start else None
            for (start, end), worker, page in zip(spans, workers, pages, strict=True)
        ]
        items = file.items(f"INPUT:{ITEM}", "INPUT:item")
        file.require_flags(f"OUTPUT:{TICKS}", items)
        return Results(
            items,
            workers,
            file.answers(f"OUTPUT:{TICKS}"),
            file.seconds() if file.options.seconds_column else seconds,
            pages if any(pages) else None,
            file.cells("ASSIGNMENT:status", role="status"),
            file.moments("ASSIGNMENT:accepted", "ASSIGNMENT:rejected"),
            blank=Blank.NONE,
            numbered=not file.options.answer_column,
        )


def _fit(text: str) -> str:
    return to_full_width(spell_out_controls(text), _ESCAPE)


def _line(cells: list[str]) -> str:
    return csv_line(cells, "\t").removesuffix("\r\n") + "\n"


def _field(kind: str, required: bool = False) -> dict:
    return {"type": kind, "required": required}


def _input(name: str) -> dict:
    return {"type": "data.input", "path": name}


def _output(name: str) -> dict:
    return {"type": "data.output", "path": name}


def _interface(bundle: Bundle, numbers: list[str]) -> dict:
    """The configuration for Template Builder."""
    text = {"type": "view.text", "content": _input("text")}
    answer = _radio_buttons(numbers) if bundle.one_choice else _checkboxes(bundle, numbers)
    return {"view": {"type": "view.list", "items": [text, {"label": bundle.wording.question, **answer}]}}


def _radio_buttons(numbers: list[str]) -> dict:
    options = [{"label": _input(f"word{number}"), "value": number} for number in numbers]
    group = {"type": "field.radio-group", "data": _output(TICKS), "options": options}
    return group | {"validation": {"type": "condition.required"}}


def _checkboxes(bundle: Bundle, numbers: list[str]) -> dict:
    def box(choice: str, label: object) -> dict:
        return {
            "type": "field.checkbox",
            "data": _output(f"{TICKS}_{choice}"),
            "label": label,
            "preserveFalse": True,
        }

    def ticked(choice: str) -> dict:
        return {"type": "condition.equals", "data": _output(f"{TICKS}_{choice}"), "to": True}

    def joined(kind: str, *conditions: dict) -> dict:
        return {"type": f"condition.{kind}", "conditions": conditions}

    def unless(condition: dict) -> dict:
        return {"type": "condition.not", "condition": condition}

    boxes = [
        {
            "type": "helper.if",
            "condition": unless({"type": "condition.empty", "data": _input(f"word{number}")}),
            "then": box(number, _input(f"word{number}")),
        }
        for number in numbers
    ]
    some, none = joined("any", *map(ticked, numbers)), ticked(NONE)
    one_or_the_other = joined("any", joined("all", some, unless(none)), joined("all", none, unless(some)))
    return {
        "type": "view.list",
        "items": [*boxes, box(NONE, bundle.wording.none)],
        "validation": one_or_the_other | {"hint": bundle.wording.reminder},
    }
