"""What a study knows about how its judgments came about. Nothing here names a worker, a host or a secret."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import PureWindowsPath
from typing import Any

import pandas as pd

from study.folder import Study
from study.folder.scored_labels import labels_digest, scores_are_stale
from study.folder.training_facts import TrainingFacts, read_training_facts
from study.records import Design, Item, ItemKind, SampledTexts, Source, Status
from study.store.ledger import Ledger
from study.store.model_judges import JudgeRecord, judge_records
from study.tasks.task import INSTRUCTED
from study.wording import wording_for

# The other tables can hold addresses, passwords and workers' names.
_PUBLIC_SETTINGS = {"text", "train", "readout", "evaluate", "design"}


@dataclass(frozen=True)
class CorpusFacts:
    texts: int
    copies: int
    splits: dict[str, int]
    labels: dict[str, int]
    labels_digest: str


@dataclass(frozen=True)
class Procedure:
    """How one round was put to people."""

    round: int
    sample: tuple[SampledTexts, ...]
    question: str
    instructions: str  # empty where the owner wrote their own, which may hold an address or a code
    instructed_checks: bool
    practice_items: int
    platforms: list[str]
    median_minutes: float | None  # that a worker spent on the round's screens
    skips: int
    reported_texts: int
    model_judges: list[JudgeRecord]


@dataclass(frozen=True)
class StudyFacts:
    language: str
    model_written: bool
    settings: dict[str, dict[str, Any]]  # by table of study.toml
    corpus: CorpusFacts
    training: TrainingFacts | None  # of the current models
    scores_are_stale: bool  # labels changed after the models were scored
    procedures: list[Procedure]


def study_facts(
    study: Study, ledger: Ledger, designs: Sequence[Design], items: Mapping[int, Sequence[Item]]
) -> StudyFacts:
    corpus = study.corpus()
    people = ledger.answers[ledger.answers["source"] == Source.HUMAN]
    return StudyFacts(
        language=study.language,
        model_written=study.settings.model_written,
        settings=_public_settings(study),
        corpus=CorpusFacts(
            texts=len(corpus),
            copies=int(corpus["copy_of"].ne("").sum()),
            splits=corpus["split"].value_counts().to_dict(),
            labels=corpus["label"].value_counts().drop("", errors="ignore").to_dict(),
            labels_digest=labels_digest(corpus),
        ),
        training=read_training_facts(study),
        scores_are_stale=scores_are_stale(study, corpus),
        procedures=[
            _procedure(study, design, items[design.id], corpus, people[people["design_id"] == design.id])
            for design in designs
        ],
    )


def _public_settings(study: Study) -> dict[str, dict[str, Any]]:
    """With files by their names alone, as a path may name its user."""
    settings = study.settings.model_dump(mode="json", include=_PUBLIC_SETTINGS)
    text, evaluate = settings["text"], settings["evaluate"]
    # A Windows path takes either kind of slash.
    text["mecab_dictionary"] = PureWindowsPath(text["mecab_dictionary"]).name
    evaluate["similarity_files"] = [PureWindowsPath(path).name for path in evaluate["similarity_files"]]
    return settings


def _procedure(
    study: Study, design: Design, items: Sequence[Item], corpus: pd.DataFrame, answers: pd.DataFrame
) -> Procedure:
    wording, counted = wording_for(study, design.task), answers[answers["excluded"] == 0]
    seconds = counted.groupby("worker")["seconds"].sum(min_count=1).dropna()
    statuses = answers.loc[answers["kind"] == ItemKind.TASK, ["status", "text_id"]]
    return Procedure(
        round=design.id,
        sample=design.facts.sample if design.facts else _sample(items, corpus),
        question=wording.question,
        instructions="" if study.settings.serve.instructions else " ".join(wording.guide),
        instructed_checks=any(INSTRUCTED in item.expected for item in items if item.kind is ItemKind.CHECK),
        practice_items=sum(item.kind is ItemKind.PRACTICE for item in items),
        # A worker is named platform:name.
        platforms=sorted({worker.partition(":")[0] for worker in counted["worker"].unique()}),
        median_minutes=float(seconds.median() / 60) if len(seconds) else None,
        skips=int(statuses["status"].isin([Status.SKIPPED, Status.REPORTED]).sum()),
        reported_texts=statuses.loc[statuses["status"] == Status.REPORTED, "text_id"].nunique(),
        model_judges=[judge for judge in judge_records(study.database) if judge.design_id == design.id],
    )


def _sample(items: Sequence[Item], corpus: pd.DataFrame) -> tuple[SampledTexts, ...]:
    """For a round that was frozen without this count."""
    polarity = {item.text_id: item.polarity for item in items if item.kind is ItemKind.TASK}
    rows = corpus.loc[corpus["text_id"].isin(polarity), ["text_id", "split", "label"]].to_numpy().tolist()
    counts = Counter((split, label, polarity[text_id]) for text_id, split, label in rows)
    return tuple(SampledTexts(*group, count) for group, count in sorted(counts.items()))
