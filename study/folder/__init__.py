"""A study is a folder. This module knows what is where in it."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from html import escape
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from study.corpus.storage import load_corpus, read_json_lines, save_corpus, write_json_lines
from study.errors import UserError, choice, listed
from study.folder.results import Result, advice_on_damage
from study.io.files import write_text
from study.settings import FORMAT, Settings, read_settings, render_settings
from study.text.language import Language

if TYPE_CHECKING:
    import pandas as pd
    from sqlalchemy import Engine

    from study.store.ledger import Ledger

SETTINGS_FILE = "study.toml"


class Study:
    """An existing study folder, as `legivec init` made it. Raises UserError if it is not one.

    Args:
        path: The folder. Its study.toml is read once, into `settings`. An older format is upgraded.
        settings: To use in place of those in study.toml.

    >>> study = legivec.Study("my-study")
    >>> study.language, study.settings.design.words
    ('en', 10)
    """

    def __init__(self, path: str | PathLike[str], settings: Settings | None = None) -> None:
        self.path = Path(path)
        if not (self.path / SETTINGS_FILE).is_file():
            raise UserError(
                f"{self.path} is not a study (it has no {SETTINGS_FILE}). Run `legivec init` first."
            )
        self.settings = settings or read_settings(self.path / SETTINGS_FILE)
        self.corpus_path = self.path / "corpus.jsonl"
        self.unlabelled_path = self.path / "unlabelled.jsonl"
        self.models_path = self.path / "models"
        self.cache_path = self.path / "cache"
        self.report_path = self.path / "report"
        is_older = self.settings.format < FORMAT or "format" not in self.settings.model_fields_set
        if is_older and os.access(self.path, os.W_OK):
            from study.folder.upgrading import upgrade

            upgrade(self)

    @classmethod
    def of(cls, study: StudyOrPath) -> Study:
        """The study itself, or the one in that folder.

        >>> legivec.Study.of("my-study")
        Study('my-study')
        """
        return study if isinstance(study, Study) else cls(study)

    def __repr__(self) -> str:
        return f"Study({str(self.path)!r})"

    def _repr_html_(self) -> str:
        return f"<p><b>{escape(repr(self))}</b></p>{self.overview().to_frame().to_html(header=False)}"

    def overview(self) -> pd.Series:
        """The corpus, the models and each round, in a line each.

        >>> legivec.Study("my-study").overview()["Texts"]
        '400 (train 280, test 80, dev 40)'
        """
        import pandas as pd

        from study.store.designs import all_designs

        def counted(values: pd.Series) -> str:
            counts = listed(f"{name} {count:,}" for name, count in values.value_counts().items())
            return f"{len(values):,} ({counts})" if len(values) else "none"

        corpus, answers = self.corpus(), self.ledger().answers
        lines = {
            "Language": self.language.english_name,
            "Texts": counted(corpus["split"]),
            "Labels": counted(corpus.loc[corpus["label"] != "", "label"]),
            "Models": "trained" if self.result_path(Result.TRAINING).exists() else "not trained",
        }
        for design in all_designs(self.database):
            given = counted(answers.loc[answers["design_id"] == design.id, "source"])
            names = listed(condition.name for condition in design.conditions)
            lines[f"Round {design.id}"] = f"{design.task} of {names or 'texts'}; answers: {given}"
        return pd.Series(lines)

    @classmethod
    def create(
        cls,
        path: str | PathLike[str],
        settings: Settings,
        corpus: pd.DataFrame,
        unlabelled: Iterable[str] = (),
    ) -> Study:
        """Write a study from a corpus that already has the columns of `corpus()`. This is `init`'s last step.

        Args:
            path: The new folder.
            settings: What study.toml will hold.
            corpus: The texts, already split and with their copies marked.
            unlabelled: Extra training texts.

        >>> study = legivec.Study("my-study")
        >>> small = legivec.Study.create("small", study.settings, study.corpus().head(5))
        >>> len(small.corpus())
        5
        """
        path = Path(path)
        if (path / SETTINGS_FILE).exists():
            raise UserError(f"{path} already holds a study. Choose another folder.")
        write_text(path / SETTINGS_FILE, render_settings(settings.model_copy(update={"format": FORMAT})))
        study = cls(path)
        study.write_corpus(corpus)
        write_json_lines(study.unlabelled_path, unlabelled)
        return study

    @property
    def language(self) -> Language:
        return self.settings.language

    @cached_property
    def database(self) -> Engine:
        """The store, created or upgraded on first use."""
        from study.store.database import open_database

        settings = self.settings
        return open_database(settings.database_url, self.path / "study.db", settings.serve.prolific_code)

    def current_settings(self) -> Settings:
        """study.toml as it is now, which may have been edited since the study was opened."""
        return read_settings(self.path / SETTINGS_FILE)

    def ledger(self) -> Ledger:
        """The answers and sittings, and which of them count under the exclusions now in study.toml.

        >>> len(legivec.Study("my-study").ledger().counting_votes)
        0
        """
        from study.store.ledger import Ledger

        return Ledger(self.database, self.current_settings())

    def corpus(self) -> pd.DataFrame:
        """One row per text, all strings.

        `label` is positive, negative, neutral, another class name, or "" for none. `split` is train, dev
        or test. `copy_of` is "" for the first of a set of duplicates and its id for the others. Labels
        that `legivec labels` made from the study's votes rest on those of the votes that still count.

        >>> list(legivec.Study("my-study").corpus().columns)
        ['text_id', 'text', 'label', 'split', 'copy_of']
        """
        from study.corpus.votes import with_current_labels

        corpus, record = load_corpus(self.corpus_path), self.read_result(Result.LABELS_BEFORE_VOTES)
        if record is None or not record["method"].any():
            return corpus
        return with_current_labels(corpus, record, self.ledger().counting_votes)

    def write_corpus(self, corpus: pd.DataFrame) -> None:
        """Replace the stored corpus by `corpus`, which has the columns of `corpus()`."""
        save_corpus(self.corpus_path, corpus)

    def unlabelled(self) -> Iterator[str]:
        """Extra training texts, streamed. Duplicates of test texts were dropped at `init`.

        >>> list(legivec.Study("my-study").unlabelled())
        []
        """
        return read_json_lines(self.unlabelled_path)

    def write_result(self, result: Result, table: pd.DataFrame, part: str = "") -> None:
        """Store a table of predictions or measurements, with its types, for the report."""
        columns = table.astype(object).where(table.notna(), None).to_dict("list")
        stored = json.dumps({"format": FORMAT, "columns": columns}, ensure_ascii=False)
        write_text(self.result_path(result, part), stored)

    def read_result(self, result: Result, part: str = "") -> pd.DataFrame | None:
        """A table that a command stored in results/, or None if there is none.

        Args:
            result: Its name, such as "predictions" or "polarity". `study.folder.results.Result` lists them.
            part: For a result that is stored several times, which of them.

        >>> list(legivec.Study("my-study").read_result("polarity").columns)
        ['text_id', 'polarity']
        """
        import pandas as pd

        path = self.result_path(result, part)
        if not path.is_file():
            return None
        try:
            return pd.DataFrame(json.loads(path.read_bytes())["columns"])
        except (ValueError, KeyError, TypeError) as error:
            raise UserError(f"{path} is damaged. {advice_on_damage(result, part)}") from error

    def drop_result(self, result: Result, part: str = "") -> None:
        self.result_path(result, part).unlink(missing_ok=True)

    def result_path(self, result: Result, part: str = "") -> Path:
        name = choice(Result, "result", result)
        return self.path / "results" / (f"{name}-{part}.json" if part else f"{name}.json")


StudyOrPath = Study | str | PathLike[str]


def original_ids(corpus: pd.DataFrame) -> pd.Series:
    """For each row, the id that stands for its set of copies."""
    return corpus["copy_of"].where(corpus["copy_of"] != "", corpus["text_id"])
