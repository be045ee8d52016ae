"""Reading a results file into the study."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from exports.options import ImportOptions
from exports.platforms import all_platforms, platform_named
from exports.platforms.platform import Platform
from exports.receiving.results import ANSWER_NAMES, ITEM_NAMES, WORKER_NAMES, ResultsFile
from exports.receiving.summary import Received, describe
from study.errors import UserError, listed
from study.folder import Study
from study.io.terminal import without_garbage_collection
from study.store.designs import current_design
from study.store.ledger import Ledger
from study.tables import read_table


@without_garbage_collection()
def import_results(study: Study, path: Path, options: ImportOptions | None = None) -> Received:
    """Store a file's answers, or raise UserError with the rows and the reasons and store none."""
    options = options or ImportOptions()
    current_design(study.database)
    file = ResultsFile(study, _read_rows(path, study, options), path, options)
    return _platform_of(file).receive(file)


@without_garbage_collection()
def describe_imports(study: Study, received: Sequence[tuple[Path, Received]]) -> list[str]:
    """What each file did, and what counts now that all are in."""
    if not received:
        return []
    ledger, design = study.ledger(), current_design(study.database)
    lines = [f"{path}: {describe(one, ledger)}" for path, one in received]
    platforms = map(platform_named, dict.fromkeys(one.platform for _, one in received))
    needs = [platform.describe_need(design, ledger) for platform in platforms]
    return [*lines, describe_round(study, ledger), *filter(None, needs)]


def describe_round(study: Study, ledger: Ledger) -> str:
    design = current_design(study.database)
    total = ledger.progress(design).total
    return (
        f"Round {design.id} has {total.counted:,} of the {total.slots:,} answers that it needs from people."
    )


def _read_rows(path: Path, study: Study, options: ImportOptions) -> pd.DataFrame:
    wanted = [*ITEM_NAMES, *WORKER_NAMES, *ANSWER_NAMES]
    for platform in all_platforms():
        if (table := platform.own_table(path, options)) is not None:
            return table
        wanted += platform.header_names
    mapped = filter(None, (options.item_column, options.worker_column, options.answer_column))
    wanted += [name for name in mapped if not name.isdigit()]
    return read_table(path, language=study.language, encoding=options.encoding, wanted=wanted)


def _platform_of(file: ResultsFile) -> Platform:
    chosen = platform_named(file.options.platform) if file.options.platform else None
    found = next((platform for platform in all_platforms() if platform.recognises(file)), None)
    # Under another platform's name, the same answers would count a second time.
    if chosen and found and not found.shares_layout_with(chosen):
        raise UserError(
            f"{file.path} has the columns of {found.name} results, not of {chosen.name}. "
            "Leave out --platform."
        )
    file.is_recognised = found is not None
    if platform := found or chosen:
        return platform
    raise UserError(
        f"{file.path} is not in a known results layout (columns: {listed(file.table.columns, 40)}). "
        "Name its origin with --platform (yahoo, lancers, crowdworks or other), and its columns with "
        "--item-column, --worker-column and --answer-column."
    )
