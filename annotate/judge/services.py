"""What stands behind the pages: the settings in force, and the study's store or, on a trial, a copy."""

import shutil
import threading
import time
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from flask import current_app, request

from study.errors import UserError
from study.folder import SETTINGS_FILE, Study
from study.io.files import replacing
from study.settings import read_settings
from study.store.admission import lab_tokens
from study.store.counting import Exclusion
from study.store.service import NotFound, SessionService, trial_database
from study.store.slots import copy_exclusions
from study.wording import wording_for

TRIAL = "trial"
_MOST_TRIALS = 20
_FLAGS_KEEP_SECONDS = 5


def open_running_study(path: Path) -> tuple[Study, str]:
    """A study that workers may be in, and what is wrong with its study.toml.

    A slip there must neither stop them nor take the owner's controls away, so the last good copy stands in.
    """
    typed, kept = path / SETTINGS_FILE, path / "cache" / "last-good.toml"
    try:
        study = Study(path)
    except UserError as error:
        if not kept.is_file():
            raise
        problem = f"{error} Until you correct it, its last good settings apply."
        return Study(path, read_settings(kept)), problem
    # A full disk must not keep the owner from pausing. The file may hold a database's password.
    with suppress(OSError, UserError), replacing(kept) as draft:
        shutil.copy(typed, draft)
        read_settings(draft)  # it may have been saved again meanwhile
    return study, ""


class Services:
    def __init__(self, study: Study) -> None:
        self.study = study
        self.real = SessionService(study.database, study.settings.serve)
        self.wording_for = cache(partial(wording_for, study))
        self.trials: dict[str, SessionService] = {}
        self.settings_problem = ""
        self._typed, self._flags_due = b"", 0.0
        self._lock = threading.Lock()
        self.read_settings()

    def start_trial(self) -> str:
        """The token of a new trial."""
        copy = trial_database(self.study.database)
        token = lab_tokens(copy, [TRIAL])[TRIAL]
        with self._lock:
            self.trials[token] = SessionService(copy, self.study.settings.serve)
            if len(self.trials) > _MOST_TRIALS:
                self.trials.pop(next(iter(self.trials))).engine.dispose()
        return token

    def read_settings(self) -> None:
        """Take over [serve] and [report] as study.toml now has them. An editor may have moved it aside."""
        with suppress(UserError, OSError), self._lock:
            if (typed := (self.study.path / SETTINGS_FILE).read_bytes()) != self._typed:
                edited, self.settings_problem = open_running_study(self.study.path)
                tables = {"serve": edited.settings.serve, "report": edited.settings.report}
                self.study.settings = self.study.settings.model_copy(update=tables)
                self.real.settings, self._typed, self._flags_due = edited.settings.serve, typed, 0
                self.wording_for.cache_clear()

    def prepare_admission(self) -> None:
        """Before letting someone in, bring the settings and the exclusions up to date."""
        self.read_settings()
        rules = self.study.settings.report
        excluded = list(map(Exclusion, rules.exclude_workers))
        if rules.exclude_failed_checks or rules.exclude_too_fast:
            # Flags rest on every answer, which is too much to read for each visitor of a crowd.
            if time.monotonic() < self._flags_due:
                return
            from study.store.ledger import Ledger

            self._flags_due = time.monotonic() + _FLAGS_KEEP_SECONDS
            excluded += Ledger(self.study.database, self.study.settings).excluded_sittings
        copy_exclusions(self.study.database, excluded)


def services() -> Services:
    return current_app.extensions["services"]


def is_trial() -> bool:
    return request.blueprint == TRIAL


def service() -> SessionService:
    """The service that this request is for."""
    if not is_trial():
        return services().real
    if trial := services().trials.get((request.view_args or {}).get("token", "")):
        return trial
    raise NotFound
