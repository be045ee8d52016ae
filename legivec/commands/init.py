"""legivec init"""

from pathlib import Path
from typing import Annotated

import typer

from legivec.commands.options import Encoding, LabelMap, StudyPath, column_option
from study.io.terminal import leaving_garbage_to_exit, say_next


@leaving_garbage_to_exit()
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
    text_column: Annotated[str | None, column_option("the texts")] = None,
    label_column: Annotated[str | None, column_option("the labels")] = None,
    id_column: Annotated[str | None, column_option("the texts' ids")] = None,
    split_column: Annotated[str | None, column_option("the train, dev and test split")] = None,
    label_file: Annotated[
        Path | None, typer.Option(help="The labels, one on each line, if they have a file of their own.")
    ] = None,
    label_map: LabelMap = None,
    positive_from: Annotated[
        float | None,
        typer.Option(metavar="GRADE", help="Grades from this one up are positive, the rest negative."),
    ] = None,
    classes: Annotated[
        bool, typer.Option("--classes", help="Keep the labels as classes of any kind, such as topics.")
    ] = False,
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
    from legivec.creating import init

    created = init(
        study,
        corpus,
        lang,
        unlabelled=unlabelled or [],
        text_column=text_column,
        label_column=label_column,
        id_column=id_column,
        split_column=split_column,
        label_file=label_file,
        label_map=label_map,
        positive_from=positive_from,
        classes=classes,
        no_labels=no_labels,
        no_ids=no_ids,
        no_language_check=no_language_check,
        dictionary=dictionary,
        concepts=concepts,
        encoder=encoder,
        encoding=encoding,
    )
    if find_dictionary(created) is not None:
        say_next("train", study)
    else:
        say_next("design", study, "--scores", "NAME=FILE")
