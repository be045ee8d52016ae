"""legivec export"""

from pathlib import Path
from typing import Annotated

import typer

from exports.options import ExportOptions, UploadEncoding
from exports.platforms import ExportPlatform, platform_named
from legivec.commands.options import StudyPath
from study.errors import listed
from study.io.terminal import say, say_next


def run(
    study: StudyPath,
    platform: Annotated[
        ExportPlatform, typer.Option(case_sensitive=False, help="Where the tasks will be done.")
    ],
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="The folder to write. No file in it is overwritten.")
    ],
    template: Annotated[
        Path | None, typer.Option(metavar="FILE", help="yahoo: the template TSV downloaded from your task.")
    ] = None,
    encoding: Annotated[
        UploadEncoding, typer.Option(help="yahoo, lancers, crowdworks: the encoding of the upload files.")
    ] = UploadEncoding.UTF8,
    bonus: Annotated[
        float | None, typer.Option(metavar="AMOUNT", help="prolific: a bonus for each worker who finished.")
    ] = None,
    pay_per_screen: Annotated[
        float | None,
        typer.Option(metavar="AMOUNT", help="prolific: pay per screen for those who did not finish."),
    ] = None,
    cancel_bonus: Annotated[
        int | None,
        typer.Option(metavar="N", help="prolific: list again what is on bonus-N.csv, which was never paid."),
    ] = None,
    paid: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE",
            help="prolific: a bonus list that you paid before upgrading legivec, or `none`. May be repeated.",
        ),
    ] = None,
) -> None:
    """Write the tasks for a crowd platform, with a task template and a page of steps."""
    from exports.exporting import export_tasks
    from study.folder import Study

    options = ExportOptions(template, encoding, bonus, pay_per_screen, cancel_bonus, tuple(paid or ()))
    exported = export_tasks(Study(study), platform, out, options)
    shows_tasks = platform_named(platform).shows_tasks
    say(f"Wrote to {out}: {listed(path.name for path in exported.files) or 'nothing new'}.")
    if exported.batches > 1 and shows_tasks:
        say(f"The {exported.batches} batches hold the same texts. Give each batch to different people.")
    if exported.changed_texts or exported.changed_words:
        say(
            f"Texts changed to fit {platform}: {exported.changed_texts:,}; "
            f"words changed: {exported.changed_words:,}. {exported.steps.name} says how."
        )
    for note in exported.notes:
        say(note)
    say(f"Follow {exported.steps}.")
    if shows_tasks:
        say_next("import", study, "RESULTS", "--platform", platform)
    else:
        say_next("serve", study)
