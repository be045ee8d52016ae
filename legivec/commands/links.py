"""legivec links"""

from typing import Annotated

import typer

from legivec.commands.options import StudyPath


def run(
    path: StudyPath,
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[NAME]...", help="Workers' names. They appear in the judgments."),
    ] = None,
    count: Annotated[
        int,
        typer.Option(min=0, max=10_000, help="Make links for this many workers, named judge-1, judge-2, ..."),
    ] = 0,
    url: Annotated[
        str,
        typer.Option(help="The address that workers use. Default: public_url, or http://127.0.0.1:8000/."),
    ] = "",
) -> None:
    """Print a link of their own for each worker, as CSV. A name keeps its link; no names prints all."""
    import csv
    import sys

    from study.folder import Study
    from study.folder.links import worker_links
    from study.io.spreadsheet import escape_formula
    from study.io.terminal import say_next

    links = worker_links(Study(path), [*(names or []), *(f"judge-{n + 1}" for n in range(count))], url)
    rows = [("name", "link"), *((escape_formula(name), link) for name, link in links.items())]
    csv.writer(sys.stdout, lineterminator="\n").writerows(rows)
    say_next("serve", path)
