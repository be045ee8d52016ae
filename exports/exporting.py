"""Writing the current round's tasks for a platform."""

from dataclasses import dataclass, fields
from pathlib import Path

from exports.options import ExportOptions
from exports.platforms import all_platforms, platform_named
from exports.platforms.platform import Platform
from exports.sending.bundle import Bundle
from study.errors import UserError, listed
from study.folder import Study
from study.io.files import write_outputs
from study.store.designs import current_design, load_items, mark_exported
from study.wording import paragraphs

STEPS = "steps.md"


@dataclass(frozen=True)
class Exported:
    files: list[Path]  # those that were not there yet
    steps: Path
    batches: int
    changed_texts: int
    changed_words: int
    notes: list[str]


def export_tasks(
    study: Study, platform_name: str, out: Path, options: ExportOptions | None = None
) -> Exported:
    """Write the upload files, the task template and the steps. No existing file is ever changed."""
    options = options or ExportOptions()
    platform = platform_named(platform_name)
    _check_options(platform, options)
    design = current_design(study.database)
    items = [item for item in load_items(study.database, design.id) if not item.model_only]
    bundle = Bundle(study, design, items, options, out)
    platform.export(bundle)
    values = {"design": design, "uploads": bundle.uploads, "batches": len(bundle.batches), **bundle.facts}
    steps, steps_file = bundle.render(f"steps/{platform.name}.md", **values), STEPS
    if platform.shows_tasks:
        _add_instructions(bundle)
        bundle.add_text(STEPS, steps)
    else:
        # One folder serves all rounds, so that the pay lists stay together.
        steps_file = bundle.add_renewed(STEPS, steps)

    def record() -> None:
        # First, since a list that is lost can be cancelled, but one that is forgotten is paid twice.
        bundle.record()
        mark_exported(study.database, design.id)

    # No writer is named: a file may have been uploaded or paid from, so it is never renewed.
    new = write_outputs(out, bundle.files, writer="", before_writing=record)
    changes = len(bundle.changed_texts), len(bundle.changed_words)
    return Exported(new, out / steps_file, len(bundle.batches), *changes, bundle.notes)


def _check_options(platform: Platform, options: ExportOptions) -> None:
    for option in fields(options):
        if getattr(options, option.name) != option.default and option.name not in platform.export_options:
            takers = [other.name for other in all_platforms() if option.name in other.export_options]
            raise UserError(f"--{option.name.replace('_', '-')} is only for --platform {listed(takers)}.")


def _add_instructions(bundle: Bundle) -> None:
    serve = bundle.study.settings.serve
    page = bundle.render(
        "instructions.html",
        examples=bundle.examples,
        definitions=bundle.design.definitions,
        is_sheet=bundle.facts.get("is_sheet", False),
        consent=paragraphs(serve.consent),
        contact=serve.contact,
        model_written=bundle.study.settings.model_written,
    )
    bundle.add_text("instructions.html", page)
