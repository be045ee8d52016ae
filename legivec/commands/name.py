"""legivec name"""

from pathlib import Path
from typing import Annotated

import typer

from legivec.commands.options import Encoding, StudyPath
from study.errors import plural
from study.io.terminal import progress_bars, say, say_next


def run(
    study: StudyPath,
    condition: Annotated[
        str, typer.Option(metavar="NAME", help="A method of the study, or the name to give to --scores.")
    ],
    scores: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your own matrix, as for `design`.")
    ] = None,
    model: Annotated[
        str, typer.Option(metavar="NAME", help="A language model to name them. Default: typical words.")
    ] = "",
    url: Annotated[str, typer.Option(help="The model's server. It is sent training texts.")] = "",
    encoding: Encoding = None,
) -> None:
    """Name a method's dimensions from the training texts."""
    from legivec.naming import name

    with progress_bars() as progress:
        table = name(
            study, condition, scores=scores, model=model, url=url, encoding=encoding, progress=progress
        )
    names, path = table.loc[table["name"] != "", "name"], table.attrs["path"]
    for note in table.attrs["notes"][:1]:
        say(note)
    say(f"Wrote {path}" if table.attrs["is_new"] else f"Kept {path} as it is. Delete it to start again.")
    say(f"It names {len(names):,} of {plural(len(table), 'dimension')}: {' | '.join(names[:3])} …")
    if shared := names.str.casefold().duplicated(keep=False).sum():
        say(f"{shared:,} share a name with another, and those that do are added up.")
    say("You can edit the column name. A dimension without a name is left out.")
    say_next("design", study, "--task", "fit", "--conditions", f"named:{condition}")
