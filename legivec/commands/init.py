"""legivec init"""

from pathlib import Path
from typing import Annotated

import typer

from legivec.commands.options import Encoding, LabelMap, StudyPath
from study.io.terminal import say, say_next
from study.text.language import Language


def _column(role: str) -> object:
    return typer.Option(
        metavar="NAME", help=f"The name or number of the column with the {role}. Default: found."
    )


def run(
    study: StudyPath,
    corpus: Annotated[
        Path,
        typer.Option(help="A table, one text per line, a network's export or a folder; may be compressed."),
    ],
    lang: Annotated[
        str, typer.Option(metavar="CODE", help="Language of the texts: en, ja, es or any other.")
    ],
    unlabelled: Annotated[
        list[Path] | None, typer.Option(help="More texts, for training only. May be repeated.")
    ] = None,
    text_column: Annotated[str | None, _column("texts")] = None,
    label_column: Annotated[str | None, _column("sentiment labels")] = None,
    id_column: Annotated[str | None, _column("texts' ids")] = None,
    split_column: Annotated[str | None, _column("train, dev and test split")] = None,
    label_file: Annotated[
        Path | None, typer.Option(help="The labels, one on each line, if they have a file of their own.")
    ] = None,
    label_map: LabelMap = None,
    positive_from: Annotated[
        float | None,
        typer.Option(metavar="GRADE", help="Grades from this one up are positive, the rest negative."),
    ] = None,
    no_labels: Annotated[bool, typer.Option("--no-labels", help="Ignore the file's labels.")] = False,
    no_ids: Annotated[
        bool, typer.Option("--no-ids", help="Ignore the file's ids, and number the rows.")
    ] = False,
    no_language_check: Annotated[
        bool, typer.Option("--no-language-check", help="Accept texts that look like another language.")
    ] = False,
    dictionary: Annotated[
        Path | None, typer.Option(help="Your own dictionary, in place of the bundled one.")
    ] = None,
    concepts: Annotated[
        Path | None,
        typer.Option(
            help="Your own concepts: a table with the column name, and optionally definition and examples. "
            "Needs the extra `encoder`."
        ),
    ] = None,
    encoder: Annotated[
        str | None, typer.Option(metavar="MODEL", help="The sentence encoder, kept as encoder.model.")
    ] = None,
    encoding: Encoding = None,
) -> None:
    """Make a study from a file of texts."""
    from embeddings.dictionary.of_study import find_dictionary
    from legivec.creating import create_study
    from study.corpus.columns import Columns
    from study.corpus.labels import parse_label_map
    from study.corpus.reading import ReadOptions
    from study.folder import Study
    from study.settings import Settings
    from study.settings.encoder import EncoderSettings

    language = Language(lang)
    options = ReadOptions(
        language,
        encoding,
        Columns(text_column, label_column, id_column, split_column),
        use_labels=not no_labels,
        label_map=parse_label_map(label_map) if label_map else None,
        positive_from=positive_from,
        label_file=label_file,
        use_ids=not no_ids,
        check_language=not no_language_check,
    )
    chosen = EncoderSettings(model=encoder) if encoder else EncoderSettings()
    settings = Settings(language=language, encoder=chosen)
    say(create_study(study, settings, corpus, options, unlabelled or [], dictionary, concepts))
    if find_dictionary(Study(study)) is not None:
        say_next("train", study)
    else:
        say_next("design", study, "--scores", "NAME=FILE")
