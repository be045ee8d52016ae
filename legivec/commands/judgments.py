"""legivec judgments"""

import sys

from legivec.commands.options import StudyPath
from study.io.terminal import say, say_next


def run(study: StudyPath) -> None:
    """Print the judgment table as CSV, one row per word judged."""
    from analysis.exclusions import judgments
    from study.folder import Study
    from study.io.spreadsheet import write_csv

    table = judgments(Study(study))
    write_csv(table, sys.stdout)
    if table.empty:
        say("There are no judgments yet.")
    say_next("serve" if table.empty else "report", study)
