"""legivec suggest"""

import sys
from typing import Annotated

import typer

from legivec.commands.options import StudyPath
from study.io.terminal import say, say_next


def run(
    study: StudyPath,
    top: Annotated[int, typer.Option(min=1, max=1000, help="Words to suggest for each concept.")] = 10,
) -> None:
    """Suggest words of the corpus to add to each concept, as CSV. Needs the extra `encoder`."""
    from embeddings.dictionary import EXTRA_WORDS
    from embeddings.dictionary.concepts import CONCEPT_WORDS
    from embeddings.encoder.linking import suggested_words
    from study.folder import Study
    from study.io.spreadsheet import write_csv

    opened = Study(study)
    write_csv(suggested_words(opened, top), sys.stdout)
    if (own := opened.path / CONCEPT_WORDS).is_file():
        say(f"Copy the rows that you agree with into {own}.")
    else:
        say(f"Write the words that you agree with into {opened.path / EXTRA_WORDS}, each with its concepts.")
    say_next("train", study)
