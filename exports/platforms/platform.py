"""What a crowd platform provides: items out, answers in.

The defaults suit a platform whose results have no known layout, so a kind overrides only what it knows.
"""

from pathlib import Path
from typing import ClassVar

import pandas as pd

from exports.options import ImportOptions
from exports.receiving.answers import store_answers
from exports.receiving.results import ANSWER_NAMES, ITEM_NAMES, WORKER_NAMES, Received, Results, ResultsFile
from exports.sending import Bundle


class Platform:
    name: ClassVar[str]  # as given to --platform, and the first part of a worker's name
    export_options: ClassVar[tuple[str, ...]] = ()  # the fields of ExportOptions that it takes
    refused_import_options: ClassVar[tuple[str, ...]] = ()  # fields of ImportOptions
    shows_tasks: ClassVar[bool] = True  # otherwise it sends workers to `legivec serve`
    header_names: ClassVar[tuple[str, ...]] = ()  # columns of its results, to find them below a title row

    def export(self, bundle: Bundle) -> None:
        """Add the upload files and the task template. The steps come from templates/exports/steps/NAME.md."""
        raise NotImplementedError(f"{self.name} is listed as import only")

    def own_table(self, path: Path, options: ImportOptions) -> pd.DataFrame | None:
        """The rows of a file in a format of this platform's own, which the table reader does not know."""
        return None

    def recognises(self, file: ResultsFile) -> bool:
        """Whether the header shows that these are this platform's results."""
        return False

    def read(self, file: ResultsFile) -> Results:
        items, workers = file.items(*ITEM_NAMES), file.workers(*WORKER_NAMES)
        return Results(items, workers, file.answers(*ANSWER_NAMES), file.seconds("seconds"), numbered=False)

    def receive(self, file: ResultsFile) -> Received:
        """Store all of the file, or raise UserError and store nothing."""
        return store_answers(file, self.name, self.read(file))

    def describe_need(self, sittings: int) -> str:
        """What the user has to do here to get so many more sittings, if anything can be said."""
        return ""


class Other(Platform):
    """Results from anywhere else, whose columns have usual names or are named by the user."""

    name = "other"
