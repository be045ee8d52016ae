"""legivec release"""

from pathlib import Path
from typing import Annotated

import typer

from legivec.commands.options import StudyPath
from study.errors import listed, plural
from study.io.terminal import leaving_garbage_to_exit, say, say_next


@leaving_garbage_to_exit()
def run(
    study: StudyPath,
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder, or an earlier release.")],
    ids_only: Annotated[
        bool,
        typer.Option("--ids-only", help="Give the texts' ids without the texts, as some sources require."),
    ] = False,
    lang: Annotated[
        str | None,
        typer.Option(metavar="en|ja", help="Language of the datasheet. Default: the study's, or en."),
    ] = None,
) -> None:
    """Write the data to publish: judgments with recoded workers, the texts, and a datasheet."""
    from analysis.report.inputs import study_inputs
    from analysis.report.release import anonymised, released_texts, unmasked_rounds, write_release
    from analysis.report.wording import ReportWording, report_language
    from study.folder import Study

    opened = Study(study)
    language, inputs = report_language(lang, opened.language), study_inputs(opened)
    released = anonymised(inputs, ids_only)
    withdrawn = len(inputs.judgments) - len(released.judgments)
    write_release(released, withdrawn, ReportWording(language, inputs.settings.names), out)
    opened.database.dispose()

    texts = plural(released_texts(released)["text_id"].nunique(), "text id" if ids_only else "text")
    say(f"Wrote {plural(len(released.judgments), 'judgment')} and {texts} to {out}.")
    if released.reported_texts:
        say(f"Left out {plural(len(released.reported_texts), 'text')} that judges reported as offensive.")
    if withdrawn:
        say(f"Left out {plural(withdrawn, 'judgment')} by workers who withdrew or are unknown to Prolific.")
    if unmasked := unmasked_rounds(released):
        say(
            f"Round {listed(unmasked)} ran with design.mask off, so the texts may hold handles and "
            "addresses. --ids-only omits them."
        )
    say(f"Before you publish, fill in the passages in square brackets in {out / 'README.md'}.")
    say_next("report", out)
