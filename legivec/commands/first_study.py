"""The six commands of a first study."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

import legivec
from analysis.report.__main__ import report_command as report  # noqa: F401
from legivec.commands.options import Dask, Encoding, FreePort, Host, LabelMap, StudyPath, column_option, given
from study.errors import UserError
from study.io.terminal import command_line, leaving_garbage_to_exit, progress_bars, resumable, say, say_next
from study.methods.model_names import EngineName, Preset
from study.records import Layout
from study.tasks import TaskName
from study.tasks.relatedness import RELATEDNESS
from study.text.language import Language

SAMPLES = Path(__file__).parent.parent / "samples"
# Under the default conditions, five minutes for one person.
_DEMO_TEXTS = 3
_DEFAULT_TASK = TaskName(RELATEDNESS.name)


def demo(
    folder: Annotated[
        Path | None,
        typer.Argument(metavar="[DIR]", help="Where to keep the study. Default: demo-en or demo-ja."),
    ] = None,
    lang: Annotated[
        str | None, typer.Option(metavar="en|ja", help="Language of the sample. Default: en.")
    ] = None,
    no_serve: Annotated[bool, typer.Option("--no-serve", help="Stop before starting the judge app.")] = False,
    port: FreePort = None,
) -> None:
    """Try a five-minute study on model-written posts."""
    from annotate import server
    from embeddings.training import train_study
    from legivec.creating import create_study
    from study.corpus.reading import ReadOptions
    from study.folder import SETTINGS_FILE
    from study.settings import Settings
    from study.store.designs import all_designs

    language = Language(lang or Language.EN)
    if not (sample := SAMPLES / f"{language}.csv").is_file():
        offered = " or ".join(sorted(path.stem for path in SAMPLES.glob("*.csv")))
        raise UserError(f"The demo has no posts in {language.english_name}. Pass --lang {offered}.")
    folder = folder or Path(f"demo-{language}")
    if not (folder / SETTINGS_FILE).exists():
        say("The demo's posts and their labels are model-written.")
        settings = Settings(language=language, model_written=True)
        say(create_study(folder, settings, sample, ReadOptions(language)))
    study = legivec.Study(folder)
    if not study.settings.model_written or (lang and language != study.language):
        raise UserError(f"{folder} holds another study. Choose another folder for the demo.")
    if not all_designs(study.database):
        with progress_bars() as progress:
            train_study(study, progress=progress)
        say(legivec.design(study, texts=_DEMO_TEXTS, people=1).summary)
    if no_serve:
        say_next("serve", folder)
    else:
        say(f"After judging, see the result with: {command_line('report', folder)}")
        server.serve(study, "127.0.0.1", port)


@leaving_garbage_to_exit()
def init(
    context: typer.Context,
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

    if find_dictionary(legivec.init(**given(context))) is not None:
        say_next("train", study)
    else:
        say_next("design", study, "--scores", "NAME=FILE")


def train(
    context: typer.Context,
    study: StudyPath,
    preset: Annotated[
        Preset | None,
        typer.Option(
            help="auto fits the settings to the corpus; paper has the paper's. Default: study.toml."
        ),
    ] = None,
    engine: Annotated[
        EngineName | None, typer.Option(help="gensim is the slower reference. Default: study.toml.")
    ] = None,
    threads: Annotated[
        int | None, typer.Option(min=1, max=1024, help="Cores to use. 1 repeats bit for bit. Default: all.")
    ] = None,
    seed: Annotated[int | None, typer.Option(min=0, max=2**32 - 1, help="Seed. Default: study.toml.")] = None,
    dask: Dask = None,
) -> None:
    """Train the seeded models and their random twins.

    They are seeded-dbow, seeded-dm, random-dbow and random-dm. After a break, run it again to go on.
    """
    with resumable("Run it again to go on from the last checkpoint."), progress_bars() as progress:
        legivec.train(**given(context), progress=progress)
    say_next("design", study)


@leaving_garbage_to_exit()
def design(
    context: typer.Context,
    study: StudyPath,
    texts: Annotated[
        int | None,
        typer.Option(
            "--texts",
            "--dimensions",
            min=1,
            help="Texts to sample. Default: as `power` advises. "
            "For intrusion and fit, dimensions of each method. Default: 100.",
        ),
    ] = None,
    judges: Annotated[
        int | None, typer.Option(min=1, max=10_000, help="Judges per item. Default: as `power` advises.")
    ] = None,
    people: Annotated[int | None, typer.Option(min=1, help="Fit the design to this many people.")] = None,
    conditions: Annotated[
        str,
        typer.Option(
            metavar="A,B,…",
            help="MODEL, MODEL:READOUT, lookup, encoder, control, shuffled, or a method of your own. "
            "Default: seeded-dbow,seeded-dm,lookup,shuffled,control.",
        ),
    ] = "",
    compare: Annotated[
        list[str] | None,
        typer.Option(
            metavar="A,B",
            help="A planned test. Repeat it for several. Default: each method against its own controls "
            "and the other methods.",
        ),
    ] = None,
    pilot: Annotated[
        bool, typer.Option("--pilot", help="Keep this round out of the main result: it never pools.")
    ] = False,
    scores: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=FILE",
            help="Your own matrix: text_id and a named column per dimension, as CSV, Parquet or .npz. "
            "Repeat it for several.",
        ),
    ] = None,
    lists: Annotated[
        Path | None, typer.Option(help="Your own word lists: text_id,condition,rank,word.")
    ] = None,
    topics: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=FILE",
            help="For intrusion, your own topics: a table with topic and word. Repeat it for several.",
        ),
    ] = None,
    layout: Annotated[
        Layout, typer.Option(help="One list per screen, or all conditions' words pooled on one.")
    ] = Layout.LIST,
    task: Annotated[
        TaskName, typer.Option(help="Judge word lists, sentiment, intruder words, or the fit of names.")
    ] = _DEFAULT_TASK,
    same_texts: Annotated[
        bool, typer.Option("--same-texts", help="Take the latest round's texts instead of unused ones.")
    ] = False,
    model_texts: Annotated[
        int | None,
        typer.Option(min=2, help="Texts for a model judge, of which people judge a random --texts."),
    ] = None,
    encoding: Encoding = None,
) -> None:
    """Sample texts and freeze what judges will see."""
    options = given(context)
    options["study"] = opened = legivec.Study(study)
    options.update(scores=named_files(scores or (), "--scores"), topics=named_files(topics or (), "--topics"))
    with progress_bars() as progress:
        frozen = legivec.design(**options, progress=progress)
    opened.database.dispose()
    say(frozen.summary)
    say(f"For a crowd platform: {command_line('export', study, '--platform', 'csv', '--out', 'tasks')}")
    say_next("serve", study)


def named_files(values: Sequence[str], option: str) -> dict[str, Path]:
    """The files of a repeated NAME=FILE option. A file given without a name lends its own."""
    files: dict[str, Path] = {}
    for value in values:
        name, _, file = value.partition("=")
        if not file or Path(value).is_file():
            name, file = Path(value).name.partition(".")[0], value
        if (name := name.strip()) in files:
            raise UserError(f"{option} has two files for {name}. Give each a name of its own, as NAME=FILE.")
        # A shell leaves the ~ after an equals sign as it is.
        files[name] = Path(file).expanduser()
    return files


def serve(
    path: StudyPath,
    host: Host = "127.0.0.1",
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="Port to listen on. 0 takes any free one.")
    ] = 8000,
    new_secret: Annotated[
        bool,
        typer.Option(
            "--new-secret", help="Replace the owner's link and the trial link; the old ones stop working."
        ),
    ] = False,
) -> None:
    """Serve the judges' pages and your dashboard."""
    from annotate import server

    server.serve(legivec.Study(path), host, port, new_secret)
