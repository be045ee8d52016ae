"""legivec demo"""

from pathlib import Path
from typing import Annotated

import typer

from study.io.terminal import command_line, progress_bars, say, say_next
from study.text.language import Language

SAMPLES = Path(__file__).parent.parent / "samples"
# Under the four default conditions, five minutes for one person.
TEXTS = 4


def run(
    folder: Annotated[
        Path | None,
        typer.Argument(metavar="[DIR]", help="Where to keep the study. Default: demo-en or demo-ja."),
    ] = None,
    lang: Annotated[
        str | None, typer.Option(metavar="en|ja", help="Language of the sample. Default: en.")
    ] = None,
    no_serve: Annotated[bool, typer.Option("--no-serve", help="Stop before starting the judge app.")] = False,
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, help="Port of the judge app. Default: 8000, or any free one."),
    ] = None,
) -> None:
    """Set up a five-minute study on model-written posts, and serve it."""
    from annotate.server import serve
    from embeddings.training import train_study
    from legivec.creating import create_study
    from legivec.designing import design
    from study.corpus.reading import ReadOptions
    from study.errors import UserError
    from study.folder import SETTINGS_FILE, Study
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
    study = Study(folder)
    if not study.settings.model_written or (lang and language != study.language):
        raise UserError(f"{folder} holds another study. Choose another folder for the demo.")
    if not all_designs(study.database):
        with progress_bars() as progress:
            train_study(study, progress=progress)
        say(design(study, texts=TEXTS, people=1).summary)
    if no_serve:
        say_next("serve", folder)
    else:
        say(f"After judging, see the result with: {command_line('report', folder)}")
        serve(study, "127.0.0.1", port)
