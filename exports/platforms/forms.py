"""Platforms whose task is a form with fixed choices, and whose question is filled in from a CSV.

The question lists the words by number, and the choices are those numbers.
"""

import re
from dataclasses import replace
from typing import ClassVar

from exports.escaping import csv_line, fit_encoding, in_quotes, to_full_width, with_numbers, without_markup
from exports.platforms.platform import Platform
from exports.receiving.results import Results, ResultsFile
from exports.sending import Bundle
from study.records import Item

VARIABLES = ("itemid", "text", "words")


class FormPlatform(Platform):
    export_options = ("encoding",)
    placeholders: ClassVar[tuple[str, ...]]  # for VARIABLES
    reserved_signs: ClassVar[re.Pattern[str]]  # those that would turn a text into a placeholder

    def export(self, bundle: Bundle) -> None:
        def fit(text: str) -> str:
            safe = to_full_width(without_markup(text), self.reserved_signs)
            return fit_encoding(safe.replace("\n", " ／ ").replace("\t", " "), bundle.options.encoding)

        def line(item: Item) -> str:
            shown = bundle.shown(item, fit)
            return csv_line(
                [shown.id, in_quotes(shown.text, bundle.language), "　".join(with_numbers(shown.words))]
            )

        bundle.add_batches("csv", line, (csv_line(VARIABLES), "", ""))
        bundle.files["template.txt"] = bundle.render("form.txt", placeholders=self.placeholders)

    def read(self, file: ResultsFile) -> Results:
        return replace(super().read(file), numbered=True)


class Lancers(FormPlatform):
    """Placeholders are {$name}, with names of ASCII letters and digits from the CSV's first row."""

    name = "lancers"
    placeholders = tuple("{$" + variable + "}" for variable in VARIABLES)
    reserved_signs = re.compile(r"\{(?=\$)")


class CrowdWorks(FormPlatform):
    """Placeholders are ##1##, ##2## and so on, for the CSV's columns in ascending order."""

    name = "crowdworks"
    placeholders = tuple(f"##{number}##" for number in range(1, len(VARIABLES) + 1))
    reserved_signs = re.compile("#{2,}")
