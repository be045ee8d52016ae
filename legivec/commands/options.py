"""Arguments that several commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer

StudyPath = Annotated[Path, typer.Argument(metavar="STUDY", help="The study folder.")]
Encoding = Annotated[
    str | None, typer.Option(help="Encoding of the input files, such as cp932. Default: detect.")
]
Host = Annotated[str, typer.Option(help="Address to listen on. 0.0.0.0 lets other machines in.")]
FreePort = Annotated[
    int | None, typer.Option(min=0, max=65535, help="Port to listen on. Default: 8000, or any free one.")
]
Dask = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on the cluster of this Dask scheduler.")
]
LabelMap = Annotated[
    str | None, typer.Option(metavar="MAP", help="What labels mean, as in 0=negative,1=neutral,2=positive.")
]


def column_option(role: str) -> object:
    return typer.Option(metavar="COLUMN", help=f"Name or number of the column with {role}.")


def given(context: typer.Context) -> dict[str, Any]:
    """The command's arguments, for the Python function that takes the same names."""
    return {name: value for name, value in context.params.items() if value is not None}
