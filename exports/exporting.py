"""Writing the current round's tasks for a platform."""

from collections.abc import Sequence
from dataclasses import fields
from os import PathLike
from pathlib import Path

from exports.options import ExportOptions, UploadEncoding
from exports.platforms import ExportPlatform, all_platforms, platform_named
from exports.platforms.platform import Platform
from exports.sending import Bundle
from study.errors import UserError, choice, listed, plural
from study.folder import Study, StudyOrPath
from study.io.files import write_outputs
from study.io.terminal import say
from study.store.designs import current_design, load_items, mark_exported
from study.wording import paragraphs

STEPS = "steps.md"
_MOST_NAMES = 12


def export(
    study: StudyOrPath,
    platform: str,
    out: str | PathLike[str],
    *,
    template: str | PathLike[str] | None = None,
    encoding: str = "utf-8",
    bonus: float | None = None,
    pay_per_screen: float | None = None,
    cancel_bonus: int | None = None,
    paid: Sequence[str | PathLike[str]] = (),
) -> list[Path]:
    """Write the current round's tasks for a crowd platform, with a page of steps, as `legivec export` does.

    Args:
        study: A study, or the path of its folder.
        platform: Where the tasks will be done, such as "csv", "turkle" or "prolific".
        out: The folder to write. No file in it is ever changed.
        template: For yahoo, the template TSV downloaded from your task.
        encoding: For yahoo, lancers and crowdworks, that of the upload files: "utf-8" or "cp932".
        bonus: For prolific, a bonus for each worker who finished.
        pay_per_screen: For prolific, the pay of those who did not.
        cancel_bonus: For prolific, the number of a bonus list that was never paid, to list it again.
        paid: For prolific, the bonus lists that you paid under legivec 0.1.

    Returns:
        The files that were not there yet.

    Example:
        >>> _ = legivec.design("my-study", conditions="lookup,control", texts=5)
        >>> "steps.md" in [path.name for path in legivec.export("my-study", "csv", "tasks")]
        True
    """
    options = ExportOptions(
        template=Path(template) if template else None,
        encoding=choice(UploadEncoding, "encoding", encoding),
        bonus=bonus,
        pay_per_screen=pay_per_screen,
        cancel_bonus=cancel_bonus,
        paid=tuple(map(Path, paid)),
    )
    chosen = platform_named(choice(ExportPlatform, "platform", platform))
    _check_options(chosen, options)
    study, out = Study.of(study), Path(out)
    design = current_design(study.database)
    items = [item for item in load_items(study.database, design.id) if not item.model_only]
    bundle = Bundle(study, design, items, options, out)
    chosen.export(bundle)
    steps, steps_file = bundle.render(f"steps/{chosen.name}.md"), STEPS
    if chosen.shows_tasks:
        consent = paragraphs(study.settings.serve.consent)
        bundle.files |= {
            "instructions.html": bundle.render("instructions.html", consent=consent),
            STEPS: steps,
        }
    else:
        # One folder serves all rounds, so that the pay lists stay together.
        steps_file = bundle.add_renewed(STEPS, steps)

    def record() -> None:
        # Recorded before the files are written: an unrecorded pay list would be issued, and paid, twice.
        bundle.record()
        reworded = chosen.shows_tasks and bool(study.settings.serve.instructions)
        mark_exported(study.database, design.id, reworded=reworded)

    # No writer is named: a file may have been uploaded or paid from, so it is never renewed.
    new = write_outputs(out, bundle.files, writer="", before_writing=record)
    names = ", ".join(path.name for path in new) if len(new) <= _MOST_NAMES else plural(len(new), "file")
    say(f"Wrote to {out}: {names or 'nothing new'}.")
    if len(bundle.batches) > 1 and chosen.shows_tasks:
        say(f"The {len(bundle.batches)} batches hold the same texts. Give each batch to different people.")
    if bundle.changed_texts or bundle.changed_words:
        say(
            f"Texts changed to fit {chosen.name}: {len(bundle.changed_texts):,}; "
            f"words changed: {len(bundle.changed_words):,}. {steps_file} says how."
        )
    for note in bundle.notes:
        say(note)
    say(f"Follow {out / steps_file}.")
    return new


def _check_options(platform: Platform, options: ExportOptions) -> None:
    for option in fields(options):
        if getattr(options, option.name) != option.default and option.name not in platform.export_options:
            takers = [other.name for other in all_platforms() if option.name in other.export_options]
            raise UserError(f"--{option.name.replace('_', '-')} is only for --platform {listed(takers)}.")
