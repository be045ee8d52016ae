"""Everything that a report rests on, and how a study, a release or a bare judgment table gives it."""

import json
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from pydantic import TypeAdapter

from analysis.exclusions import analysed_designs, judgments_in
from analysis.report import public
from analysis.report.public import CorpusFacts, JudgeFacts, Procedure, StudyFacts
from analysis.statistics.judgments import validate_table
from study.errors import UserError
from study.folder import SETTINGS_FILE, Study
from study.folder.results import Result
from study.folder.scored_labels import labels_digest, scores_are_stale
from study.folder.training_facts import read_training_facts
from study.io.spreadsheet import unescape_formulas
from study.records import Design, Item, ItemKind, SampledTexts, Source, Status
from study.settings.sections import ReportSettings
from study.store.designs import load_items
from study.store.ledger import Ledger
from study.store.model_judges import judge_records
from study.store.quality import table_quality
from study.tables import read_table
from study.tasks import TASKS
from study.tasks.relatedness import RELATEDNESS
from study.wording import WorkerTranslator, wording_for

RELEASE_FILE, RELEASE_FORMAT = "release.json", 2
JUDGMENTS_FILE, TEXTS_FILE, VOTES_FILE = "judgments.csv", "texts.csv", "votes.csv"
_SKIPS = (Status.SKIPPED, Status.REPORTED)


class Shown(NamedTuple):
    """What judges saw of a `text_id`: a text, or else the words of a dimension."""

    text: str = ""
    words: tuple[str, ...] = ()


@dataclass(frozen=True)
class ReportInputs:
    """Apart from `study` and the workers' names, it holds only what `public` allows."""

    name: str
    folder: Path  # where its report goes by default
    judgments: pd.DataFrame  # validated, with exclusions marked
    sittings: pd.DataFrame  # the figures and flags of each
    settings: ReportSettings = field(default_factory=ReportSettings)
    study: Study | None = None
    facts: StudyFacts | None = None
    designs: list[Design] = field(default_factory=list)  # those that judge methods
    votes: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=public.VOTE_COLUMNS.split()))
    shown: Mapping[tuple[str, str], Shown] = field(default_factory=dict)  # by round and text id
    reported_texts: Collection[str] = ()  # the ids of those reported as offensive, which `shown` lacks
    unmasked_rounds: Collection[str] = ()  # of a study, its rounds of votes included
    results: Mapping[Result, pd.DataFrame] = field(default_factory=dict)

    def counted_rows(self, source: str, round_ids: Collection[str]) -> pd.DataFrame:
        rows = self.judgments[self.judgments["design_id"].isin(round_ids)]
        return rows[(rows["source"] == source) & (rows["excluded"] == 0)]


def load_inputs(source: Path | Study, encoding: str | None = None, task: str | None = None) -> ReportInputs:
    path = source.path if isinstance(source, Study) else source
    if not path.exists():
        raise UserError(f"{path} does not exist. Give a study, a release, or a file with a judgment table.")
    if not path.is_dir() and path.name not in (SETTINGS_FILE, RELEASE_FILE):
        return _table_inputs(path, encoding, task)
    if task:
        raise UserError("--task is for a judgment table. A study knows each round's task: use --round.")
    folder = path if path.is_dir() else path.parent
    if (folder / RELEASE_FILE).is_file() and not (folder / SETTINGS_FILE).exists():
        return _release_inputs(folder)
    return study_inputs(source if isinstance(source, Study) else Study(folder))


def _table_inputs(path: Path, encoding: str | None, task: str | None) -> ReportInputs:
    table = validate_table(path, encoding, task or RELATEDNESS.name)
    if task and len(table) and (table["task"] != task).all():
        raise UserError(f"{path} says in its column task that it is not {task}. Leave out --task.")
    if table.empty:
        raise UserError(f"{path} has a header but no judgments.")
    name = Path(path.name.removesuffix(".gz")).stem
    sittings = _sittings(table_quality(table, ReportSettings()))
    return ReportInputs(name, Path(f"{name}-report"), table, sittings)


def _sittings(quality: pd.DataFrame) -> pd.DataFrame:
    names = dict.fromkeys(("worker", "source", "design_id", "flags"), str)
    return public.allowed_columns(quality, public.SITTING_COLUMNS).astype(names)


def study_inputs(study: Study) -> ReportInputs:
    ledger = study.ledger()
    every_design = analysed_designs(ledger)
    items = {design.id: load_items(study.database, design.id) for design in every_design}
    shown = {
        (str(design.id), item.text_id): Shown(item.text) if design.task.shows_texts else Shown("", item.words)
        for design in every_design
        for item in items[design.id]
        if item.kind is ItemKind.TASK
    }
    # Judges may have seen a reported text under another id too.
    marked = ledger.reported_texts
    offensive = {seen.text for (_, text_id), seen in shown.items() if text_id in marked} - {""}
    reported = {key[1] for key, seen in shown.items() if key[1] in marked or seen.text in offensive}
    designs = [design for design in every_design if design.task.judges_methods]
    facts = _study_facts(study, ledger, designs, items)
    return ReportInputs(
        name=study.path.resolve().name,
        folder=study.report_path,
        judgments=public.allowed_columns(judgments_in(ledger), public.JUDGMENT_COLUMNS),
        sittings=_sittings(ledger.quality),
        settings=ReportSettings(**public.allowed(dict(ledger.rules), public.SETTINGS["report"])),
        study=study,
        facts=facts,
        designs=list(map(public.public_round, designs)),
        votes=public.allowed_columns(ledger.counting_votes, public.VOTE_COLUMNS),
        shown={key: seen for key, seen in shown.items() if key[1] not in reported},
        reported_texts=reported,
        unmasked_rounds=[str(design.id) for design in every_design if not design.settings.get("mask")],
        results=public.public_results({one: study.read_result(one) for one in public.RESULT_COLUMNS}, facts),
    )


def _study_facts(
    study: Study, ledger: Ledger, designs: Sequence[Design], items: Mapping[int, Sequence[Item]]
) -> StudyFacts:
    corpus, training = study.corpus(), read_training_facts(study)
    return StudyFacts(
        language=study.language,
        model_written=study.settings.model_written,
        settings=public.public_settings(study.settings.model_dump(mode="json")),
        corpus=CorpusFacts(
            texts=len(corpus),
            copies=int(corpus["copy_of"].ne("").sum()),
            splits=corpus["split"].value_counts().to_dict(),
            labels=corpus["label"].value_counts().drop("", errors="ignore").to_dict(),
            labels_digest=labels_digest(corpus),
        ),
        training=public.public_training(training.model_dump(mode="json") if training else None),
        scores_are_stale=scores_are_stale(study, corpus),
        procedures=[_procedure(study, ledger, design, items[design.id], corpus) for design in designs],
    )


def _procedure(
    study: Study, ledger: Ledger, design: Design, items: Sequence[Item], corpus: pd.DataFrame
) -> Procedure:
    answers = ledger.answers
    answers = answers[(answers["source"] == Source.HUMAN) & (answers["design_id"] == design.id)]
    counted = answers[answers["excluded"] == 0]
    seconds = counted.groupby("worker")["seconds"].sum(min_count=1).dropna()
    # A worker is named platform:name.
    platforms = {worker.partition(":")[0] for worker in counted["worker"].unique()}
    bundled = design.task.wording(WorkerTranslator(study.language, {}))
    # The owner can reword the task after its design, so neither then nor now may show any change.
    is_reworded = design.settings.get("own_wording") or wording_for(study, design.task) != bundled
    polarity = {item.text_id: item.polarity for item in items if item.kind is ItemKind.TASK}
    judges = []
    for judge in (one for one in judge_records(study.database) if one.design_id == design.id):
        is_bundled = "\n\n".join(bundled.guide_with_example) in judge.prompt and not is_reworded
        prompt = judge.prompt if is_bundled else ""
        settings = public.allowed(judge.settings, public.JUDGE_SETTINGS)
        observed = public.allowed(judge.observations, "unsupported model_versions")
        judges.append(JudgeFacts(design.id, judge.name, judge.kind, judge.model, prompt, settings, observed))
    return Procedure(
        round=design.id,
        sample=design.facts.sample if design.facts else _sample(polarity, corpus),
        question="" if is_reworded else bundled.question,
        instructions="" if is_reworded else " ".join(bundled.guide),
        practice_items=sum(item.kind is ItemKind.PRACTICE for item in items),
        platforms=sorted({name if name in public.PLATFORMS else "csv" for name in platforms}),
        median_minutes=float(seconds.median() / 60) if len(seconds) else None,
        skips=int(answers["status"][answers["kind"] == ItemKind.TASK].isin(_SKIPS).sum()),
        reported_texts=len(polarity.keys() & ledger.reported_texts),
        model_judges=judges,
    )


def _sample(polarity: Mapping[str, str], corpus: pd.DataFrame) -> tuple[SampledTexts, ...]:
    """For a round that was frozen without this count."""
    rows = corpus.loc[corpus["text_id"].isin(polarity), ["text_id", "split", "label"]].to_numpy().tolist()
    counts = Counter((split, label, polarity[text_id]) for text_id, split, label in rows)
    return tuple(SampledTexts(*group, count) for group, count in sorted(counts.items()))


def _release_inputs(folder: Path) -> ReportInputs:
    judgments = validate_table(folder / JUDGMENTS_FILE)
    try:
        inputs = _from_release_file(json.loads((folder / RELEASE_FILE).read_bytes()), folder, judgments)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise UserError(
            f"{folder / RELEASE_FILE} is damaged, or from a newer legivec. Upgrade legivec, or report "
            f"{folder / JUDGMENTS_FILE} alone."
        ) from error
    shown = dict(inputs.shown)
    if (folder / TEXTS_FILE).exists() and "text" in (texts := _read(folder / TEXTS_FILE, "text_id rounds")):
        for text_id, text, rounds in texts[["text_id", "text", "rounds"]].itertuples(index=False):
            shown |= {(round_, text_id): Shown(text) for round_ in rounds.split()}
    has_votes = (folder / VOTES_FILE).exists()
    votes = _read(folder / VOTES_FILE, public.VOTE_COLUMNS) if has_votes else inputs.votes
    return replace(inputs, shown=shown, votes=votes)


def _from_release_file(stored: dict[str, Any], folder: Path, judgments: pd.DataFrame) -> ReportInputs:
    if stored["format"] not in (1, RELEASE_FORMAT):
        raise ValueError(stored["format"])
    sittings = pd.DataFrame(stored["workers"])
    if stored["format"] == 1:
        # It has one row for all of a worker's rounds, which then stands in each of them.
        screens = judgments.drop_duplicates(["worker", "item_id"]).astype({"worker": str, "design_id": str})
        counted = screens["excluded"].eq(0).groupby([screens["worker"], screens["design_id"]]).sum()
        sittings = sittings.merge(counted.reset_index(name="counted"), on="worker")
    rounds = [design | {"task": TASKS[design["task"]]} for design in stored["rounds"]]
    facts, designs = TypeAdapter(
        tuple[StudyFacts, list[Design]], config={"arbitrary_types_allowed": True}
    ).validate_python((stored["study"], rounds))
    # Format 1 published more, such as prompts with the owner's instructions in them.
    for procedure in facts.procedures if stored["format"] == 1 else ():
        if not procedure.instructions:
            procedure.model_judges[:] = [replace(judge, prompt="") for judge in procedure.model_judges]
    settings, training = public.public_settings(facts.settings), public.public_training(facts.training)
    results = {Result(name): pd.DataFrame(columns) for name, columns in stored["results"].items()}
    return ReportInputs(
        name=str(stored["name"]),
        folder=folder.resolve().with_name(f"{folder.resolve().name}-report"),
        judgments=judgments,
        sittings=_sittings(sittings),
        settings=ReportSettings(**public.allowed(stored["settings"], public.SETTINGS["report"])),
        facts=replace(facts, settings=settings, training=training),
        designs=list(map(public.public_round, designs)),
        shown={(round_, name): Shown("", tuple(words)) for round_, name, words in stored["dimensions"]},
        reported_texts=list(stored["withheld_texts"]),
        results=public.public_results(results, facts),
    )


def _read(path: Path, columns: str) -> pd.DataFrame:
    table = read_table(path)
    if missing := [name for name in columns.split() if name not in table]:
        raise UserError(f"{path} has lost its column {missing[0]}. Fetch the release again.")
    return table.apply(unescape_formulas) if len(table) else table
