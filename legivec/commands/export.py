"""legivec export"""

from pathlib import Path
from typing import Annotated

import typer

from exports.options import UploadEncoding
from exports.platforms import ExportPlatform, platform_named
from legivec.commands.options import StudyPath
from study.io.terminal import say_next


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
    from exports.exporting import export

    export(
        study,
        platform,
        out,
        template=template,
        encoding=encoding,
        bonus=bonus,
        pay_per_screen=pay_per_screen,
        cancel_bonus=cancel_bonus,
        paid=paid or (),
    )
    if platform_named(platform).shows_tasks:
        say_next("import", study, "RESULTS", "--platform", platform)
    else:
        say_next("serve", study)
