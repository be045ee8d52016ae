"""The messages that workers read: the bundled catalogues, and the study's own wording.csv."""

import re
from pathlib import Path

from study.errors import UserError, listed
from study.folder import Study
from study.text.folding import fold_width
from study.text.language import Language
from templates import catalogues

DOMAIN = "workers"
PLACEHOLDER = re.compile(r"%\((\w+)\)s")
ENGLISH, SHOWN = "english", "shown"


def wording_path(study: Study) -> Path:
    return study.path / "wording.csv"


def bundled_messages(language: Language) -> dict[str, str]:
    return {
        str(message.id): str(message.string)
        for catalogue in catalogues(DOMAIN, language)
        for message in catalogue
        if message.id
    }


def all_messages() -> list[str]:
    """In English. A test keeps every bundled catalogue complete, so any of them lists the messages."""
    return list(bundled_messages(Language.JA))


def is_model_translated(language: Language) -> bool:
    return any("language model" in catalogue.last_translator for catalogue in catalogues(DOMAIN, language))


def own_messages(study: Study) -> dict[str, str]:
    """The rows of wording.csv that have something under `shown`."""
    path = wording_path(study)
    if not path.exists():
        return {}
    from study.io.spreadsheet import unescape_formula
    from study.tables import read_table, require_columns

    table = read_table(path, language=study.language, wanted=(ENGLISH, SHOWN))
    table = require_columns(table, (ENGLISH, SHOWN), path)
    known = {_key(message): message for message in all_messages()}
    own: dict[str, str] = {}
    for line, english, cell in table[[ENGLISH, SHOWN]].itertuples():
        if not (shown := unescape_formula(cell).strip()):
            continue
        where = f"{path}, line {line}"
        if (message := known.get(_key(english))) is None:
            raise UserError(
                f"{where}: workers are never shown “{listed([english])}”. Restore the cell under "
                f"“{ENGLISH}”, or delete the row."
            )
        if own.setdefault(message, shown) != shown:
            raise UserError(f"{where}: “{listed([message])}” has another wording above. Delete one row.")
        if (needed := _placeholders(message)) != _placeholders(shown):
            raise UserError(f"{where}: the wording must hold {' and '.join(needed) or 'no %(name)s'}.")
    return own


def write_wording(study: Study) -> Path:
    """Write a row for every message, keeping what the owner has written."""
    import pandas as pd

    from study.io.spreadsheet import write_csv

    shown = bundled_messages(study.language) | own_messages(study)
    rows = [(message, shown.get(message, "")) for message in all_messages()]
    write_csv(pd.DataFrame(rows, columns=[ENGLISH, SHOWN]), wording_path(study))
    return wording_path(study)


def _key(english: str) -> str:
    """Blind to what editors change unasked: spaces, width and the shape of quotes."""
    return re.sub(r"[\s\"'“”‘’]", "", fold_width(english))


def _placeholders(message: str) -> list[str]:
    return sorted({found[0] for found in PLACEHOLDER.finditer(message)})
