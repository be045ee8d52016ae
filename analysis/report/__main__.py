"""python -m analysis.report, the same as `legivec report`."""

import typer

from analysis.report.command import run
from study.io.terminal import run_program

if __name__ == "__main__":
    app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
    app.command()(run)
    run_program(app)
