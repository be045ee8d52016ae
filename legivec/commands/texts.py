"""legivec texts"""

import sys

from legivec.commands.options import StudyPath
from study.terminal import say_next


def run(study: StudyPath) -> None:
    """Print the corpus as CSV, with each text's id, label and split."""
    from study.folder import Study
    from study.spreadsheet import write_csv

    write_csv(Study(study).corpus(), sys.stdout)
    say_next("design", study, "--lists", "FILE")
