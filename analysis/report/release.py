"""The data to publish: a report's inputs, without anything that identifies a worker, as files."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import pandas as pd
from pydantic import BaseModel, ConfigDict, ValidationError, field_validator

from analysis.report.inputs import ReportInputs, Screen, without_example
from analysis.report.rows import record, to_json
from analysis.report.study_facts import StudyFacts
from analysis.statistics.judgments import validate_table, worker_numbers
from study.errors import UserError
from study.folder.results import Result
from study.io.files import write_text
from study.io.spreadsheet import unescape_formulas, write_csv
from study.records import Design, Source, Status
from study.settings.report import ReportSettings
from study.store.model_judges import PLATFORM as MODEL_PLATFORM
from study.tables import read_table
from study.tasks import TASKS
from study.tasks.task import Subject

RELEASE_FILE = "release.json"
_JUDGMENTS, _TEXTS, _VOTES, _DATASHEET = "judgments.csv", "texts.csv", "votes.csv", "README.md"
_VOTE_COLUMNS = ["worker", "text_id", "vote", "design_id", "source"]
_RESULTS = (
    *(Result.TRAINING, Result.PREDICTIONS, Result.DEV_PREDICTIONS, Result.CORRELATIONS),
    *(Result.CORRELATION_WORDS, Result.TRADEOFF, Result.SIMILARITY, Result.TUNING, Result.SUMMED),
)
# Whoever withdrew, or never took part as a worker, did not agree to publication.
WITHDRAWN = (Status.RETURNED, Status.ABSENT)


class _ReleaseFile(BaseModel):
    """What the report needs beyond the tables."""

    model_config = ConfigDict(arbitrary_types_allowed=True)

    format: Literal[1]
    name: str
    settings: ReportSettings
    study: StudyFacts
    rounds: list[Design]
    dimensions: list[tuple[str, str, tuple[str, ...]]]  # round, dimension, the words shown
    withheld_texts: list[str]
    workers: dict[str, list[Any]]
    results: dict[Result, dict[str, list[Any]]]

    @field_validator("rounds", mode="before")
    @classmethod
    def _with_tasks(cls, rounds: Any) -> Any:
        try:
            return [design | {"task": TASKS[design["task"]]} for design in rounds]
        except (KeyError, TypeError) as error:
            raise ValueError("a round has no known task") from error


def anonymised(inputs: ReportInputs, ids_only: bool) -> ReportInputs:
    """The inputs as they may be published. Recoding changes no figure."""
    given, withdrew = inputs.judgments, inputs.judgments["status"].isin(WITHDRAWN)
    table = given[~withdrew]
    votes = pd.DataFrame(columns=_VOTE_COLUMNS) if inputs.votes is None else inputs.votes[_VOTE_COLUMNS]
    if table.empty and votes.empty:
        raise UserError("This study has no judgments yet, so there is nothing to release.")
    gone = set(given["worker"][withdrew].unique()) - {*table["worker"].unique(), *votes["worker"].unique()}
    quality = inputs.quality[~inputs.quality["worker"].isin(gone)]
    codes = _worker_codes(quality, table)
    table = table.assign(worker=table["worker"].astype(str).map(codes), item_id=_screen_codes(table))
    table["seconds"] = table["seconds"].round(1)
    # Stored order is the order of answering, which a platform's records would match.
    order = ["source", "design_id", "text_id", "condition", "worker", "rank"]
    judged = {
        (str(round_), text_id)
        for rows in (table, votes)
        for round_, text_id in rows[["design_id", "text_id"]].drop_duplicates().itertuples(index=False)
    }
    screens = {key: screen for key, screen in sorted(inputs.screens.items()) if key in judged}
    # An example that nobody judged had no chance of being reported.
    unquoted = {text_id for _, text_id in inputs.screens.keys() - (set() if ids_only else screens.keys())}
    return replace(
        inputs,
        study=None,
        settings=inputs.settings.model_copy(update={"exclude_workers": []}),
        judgments=validate_table(table.sort_values(order)),
        quality=quality.assign(worker=quality["worker"].map(codes)).sort_values("worker"),
        votes=votes.assign(worker=votes["worker"].map(codes)).sort_values(["text_id", "worker"]),
        designs=[without_example(design, unquoted) for design in inputs.designs],
        screens={key: screen._replace(text="") if ids_only else screen for key, screen in screens.items()},
    )


def write_release(inputs: ReportInputs, datasheet: str, folder: Path) -> None:
    """`inputs` are already anonymised."""
    if folder.is_file() or (
        folder.is_dir() and any(folder.iterdir()) and not (folder / RELEASE_FILE).exists()
    ):
        raise UserError(f"{folder} holds something other than a release. Give --out a new or empty folder.")
    results = {result: table for result in _RESULTS if (table := inputs.result(result)) is not None}
    stored = {
        "format": 1,
        "name": inputs.name,
        "settings": inputs.settings,
        "study": inputs.facts,
        "rounds": [record(design, task=design.task.name) for design in inputs.designs],
        "dimensions": [
            (*key, s.words) for key, s in inputs.screens.items() if key[0] in _of_dimensions(inputs)
        ],
        "withheld_texts": sorted(inputs.reported_texts),
        "workers": _columns(inputs.quality),
        "results": {result: _columns(table) for result, table in results.items()},
    }
    # First, so that an interrupted release is known for one and can be written again.
    write_text(folder / RELEASE_FILE, to_json(stored, indent=None))
    write_csv(inputs.judgments, folder / _JUDGMENTS)
    write_csv(released_texts(inputs), folder / _TEXTS)
    if inputs.votes is None or inputs.votes.empty:
        (folder / _VOTES).unlink(missing_ok=True)
    else:
        write_csv(inputs.votes, folder / _VOTES)
    write_text(folder / _DATASHEET, datasheet)


def released_texts(inputs: ReportInputs) -> pd.DataFrame:
    """text_id, text and rounds. An id has a second row only if it was shown differently in another round."""
    skipped = _of_dimensions(inputs)
    rows = [
        (text_id, s.text, round_) for (round_, text_id), s in inputs.screens.items() if round_ not in skipped
    ]
    shown = pd.DataFrame(rows, columns=["text_id", "text", "rounds"], dtype=str)
    texts = shown.groupby(["text_id", "text"], as_index=False)["rounds"].agg(" ".join)
    return texts if texts["text"].ne("").any() else texts.drop(columns="text")


def release_inputs(folder: Path) -> ReportInputs:
    path = folder / RELEASE_FILE
    try:
        stored = _ReleaseFile.model_validate(json.loads(path.read_bytes()))
        quality = pd.DataFrame(stored.workers).astype({"worker": str, "source": str, "flags": str})
        results = {result: pd.DataFrame(columns) for result, columns in stored.results.items()}
    except (ValidationError, ValueError, KeyError, RecursionError) as error:
        raise UserError(
            f"{path} is damaged, or from a newer legivec. Upgrade legivec, or report "
            f"{folder / _JUDGMENTS} alone."
        ) from error
    screens = {(round_, name): Screen("", words) for round_, name, words in stored.dimensions}
    if (folder / _TEXTS).exists() and "text" in (texts := _read(folder / _TEXTS, ["text_id", "rounds"])):
        for text_id, text, rounds in texts[["text_id", "text", "rounds"]].itertuples(index=False):
            screens |= {(round_, text_id): Screen(text, ()) for round_ in rounds.split()}
    return ReportInputs(
        name=stored.name,
        folder=folder.resolve().with_name(f"{folder.resolve().name}-report"),
        judgments=validate_table(folder / _JUDGMENTS),
        quality=quality,
        settings=stored.settings,
        facts=stored.study,
        designs=stored.rounds,
        votes=_read(folder / _VOTES, _VOTE_COLUMNS) if (folder / _VOTES).exists() else None,
        screens=screens,
        reported_texts=stored.withheld_texts,
        read_result=results.get,
    )


def _worker_codes(quality: pd.DataFrame, table: pd.DataFrame) -> dict[str, str]:
    """Numbered in an order that comes from their answers, and not from their names or their arrival."""
    places = pd.Series(worker_numbers(table), index=table["worker"].to_numpy()).groupby(level=0).first()
    ordered = quality.assign(place=quality["worker"].map(places))
    ordered = ordered.sort_values(["place", *quality.columns.drop("worker")])
    codes = {}
    for source, workers in ordered.groupby("source")["worker"]:
        kind = "worker" if source == Source.HUMAN else source
        for number, worker in enumerate(workers, 1):
            # `legivec judge` and `preview` name their workers after the model, which readers need to know.
            is_named = source == Source.MODEL and worker.startswith(f"{MODEL_PLATFORM}:")
            codes[worker] = worker if is_named else f"{kind}-{number:0{len(str(len(workers)))}}"
    return codes


def _screen_codes(table: pd.DataFrame) -> pd.Series:
    """Item ids went to the platforms, whose files would tie a code to a worker through them."""
    firsts = table.sort_values(["design_id", "text_id", "condition"])["item_id"].unique()
    return table["item_id"].astype(str).map({item_id: f"screen-{n}" for n, item_id in enumerate(firsts, 1)})


def _of_dimensions(inputs: ReportInputs) -> set[str]:
    return {str(design.id) for design in inputs.designs if design.task.subject is Subject.DIMENSIONS}


def _columns(table: pd.DataFrame) -> dict[str, list]:
    return table.astype(object).where(table.notna(), None).to_dict("list")


def _read(path: Path, columns: list[str]) -> pd.DataFrame:
    table = read_table(path)
    if missing := [name for name in columns if name not in table]:
        raise UserError(f"{path} has lost its column {missing[0]}. Fetch the release again.")
    return table.apply(unescape_formulas) if len(table) else table
