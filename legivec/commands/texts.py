"""legivec texts"""

import sys

from legivec.commands.options import StudyPath
from study.io.terminal import say_next


def run(study: StudyPath) -> None:
    """Print the corpus as CSV, with each text's id, label, split and other columns."""
    from study.corpus.storage import load_other_columns
    from study.folder import Study
    from study.io.spreadsheet import write_csv

    opened = Study(study)
    corpus = opened.corpus()
    write_csv(corpus.join(load_other_columns(opened.corpus_path, corpus["text_id"])), sys.stdout)
    say_next("design", study, "--scores", "NAME=FILE")
