"""Bringing a study of an older format up to date, once, when it is opened.

Each step looks at what is stored and not at the format's number, so an interrupted upgrade can run again.
The database is upgraded by study.store.upgrade.
"""

import re
import shutil
from pathlib import Path

from study.corpus.cleaning import as_displayed
from study.corpus.storage import CORPUS_COLUMNS, read_json_lines, save_corpus
from study.folder import SETTINGS_FILE, Study
from study.folder.results import Result
from study.folder.scored_labels import record_scored_labels
from study.io.files import WRITTEN, replacing
from study.settings import FORMAT

_FORMAT_LINE = re.compile(r"^[ \t]*format[ \t]*=[ \t]*\d+", re.MULTILINE)


def upgrade(study: Study) -> None:
    _decode_corpus(study)
    _complete_vote_record(study)
    _record_scored_labels(study)
    _set_aside_outputs(study)
    _mark_current_format(study.path / SETTINGS_FILE)


def _decode_corpus(study: Study) -> None:
    """Format 1 stored texts as the user's file had them, and had no first line naming the format."""
    if study.corpus_path.exists() and not isinstance(next(read_json_lines(study.corpus_path), {}), dict):
        import pandas as pd

        corpus = pd.DataFrame(read_json_lines(study.corpus_path), columns=CORPUS_COLUMNS, dtype=str)
        save_corpus(study.corpus_path, corpus.assign(text=corpus["text"].map(as_displayed)))


def _complete_vote_record(study: Study) -> None:
    """Format 1 did not record where votes came from. Their labels stay until `labels` runs again."""
    record = study.read_result(Result.LABELS_BEFORE_VOTES)
    if record is not None and "method" not in record:
        study.write_result(
            Result.LABELS_BEFORE_VOTES, record.assign(method=None, replace=False, counted_at=0.0)
        )


def _record_scored_labels(study: Study) -> None:
    """Format 1 recorded only the test texts' labels, beside their predictions."""
    if study.result_path(Result.SCORED_LABELS).exists():
        return
    if (predictions := study.read_result(Result.PREDICTIONS)) is not None:
        corpus = study.corpus()
        scored = predictions.drop_duplicates("text_id").set_index("text_id")["label"]
        labels = corpus["text_id"].map(scored).fillna(corpus["label"])
        record_scored_labels(study, corpus.assign(label=labels))


def _set_aside_outputs(study: Study) -> None:
    """Before format 3 nothing recorded what was written, so the user may have edited any of it."""
    for path in (study.report_path, study.path / "concepts", study.path / "power.svg"):
        aside = path.with_stem(f"{path.stem}-before-0.3")
        is_recorded = ((path if path.is_dir() else study.path) / WRITTEN).exists()
        if path.exists() and not is_recorded and not aside.exists():
            path.rename(aside)


def _mark_current_format(path: Path) -> None:
    """An older release then refuses what it would misread. The rest of the file stays as it was typed."""
    typed = path.read_bytes().decode("utf-8-sig")
    marked, found = _FORMAT_LINE.subn(f"format = {FORMAT}", typed, count=1)
    with replacing(path) as draft:
        draft.write_bytes((marked if found else f"format = {FORMAT}\n{typed}").encode())
        shutil.copymode(path, draft)  # the file may hold a database's password
