"""What may be published. A report or a release holds a setting, field or column only if it is listed here.

Whatever the owner can type freely may hold an address, a path or a completion code, and so is not listed.
The exceptions are `names` and `pay` under [report], which exist to be printed.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import PureWindowsPath
from typing import Any

import pandas as pd

from study.folder.results import Result
from study.folder.scored_labels import FROM_THE_LABELS
from study.methods.conditions import Condition
from study.records import Design, SampledTexts

_SIZES = "dimensions training_texts training_tokens trained_words dictionary dictionary_carries_polarity"
SETTINGS = {
    "text": "pretokenised",
    "train": "preset engine threads seed epochs text_epochs min_count subsampling window negatives "
    "learning_rate final_learning_rate dm_mean seed_outputs seed_length decay bias non_negative sharp_seeds "
    "weigh_words count_repeats share_negatives anchor choose_senses term_vectors",
    "evaluate": "experiments seeds tradeoff_models trials tuned_architectures dimensions cbow_epochs "
    "hidden_layers hidden_units network_words",
    "report": "failed_checks min_seconds exclude_failed_checks exclude_too_fast pilot_rounds names pay "
    "resamples seed",
}
_ROUND = (
    "id task layout judges screens_per_worker checks_per_worker repeat_texts definitions pilot contrasts "
    "conditions facts"
)
_ROUND_SETTINGS = (
    "words screens_per_worker checks_per_worker practice_items control_share mask seed language own_wording"
)
_CONDITION = (
    "name model readout fingerprint kind preset serves vocabulary shortest longest texts passed_over "
    "unlisted f_score description"
)
JUDGE_SETTINGS = "temperature seed attempts chance reference_words"
JUDGMENT_COLUMNS = (
    "worker text_id condition rank word related design_id item_id group seconds source status excluded "
    "reason series task picked copied pilot tested_against"
)
VOTE_COLUMNS = "worker text_id vote design_id source"
SITTING_COLUMNS = (
    "worker source design_id answers counted skipped checks checks_failed checks_skipped median_seconds "
    "tick_rate failed_checks too_fast many_skips flags"
)
_PREDICTIONS = "model classes seed text_id label predicted"
RESULT_COLUMNS = {
    Result.PREDICTIONS: _PREDICTIONS,
    Result.DEV_PREDICTIONS: _PREDICTIONS,
    Result.TRAINING: "model setting value",
    Result.CORRELATIONS: "architecture vectors test correlation words after_texts weights",
    Result.CORRELATION_WORDS: "architecture word count weights closed open",
    Result.TRADEOFF: "model epoch f_score correlation",
    Result.SIMILARITY: "model dataset spearman pairs covered",
    Result.TUNING: "architecture trial dev_f_score settings",
    Result.SUMMED: "features dimensions classifier hidden_layers split accuracy",
}
# Any other way of taking part is published as "csv".
PLATFORMS = {
    "web": "an open link to the app",
    "lab": "personal links to the app",
    "prolific": "Prolific",
    "labelstudio": "Label Studio",
    "toloka": "Toloka",
    "yahoo": "Yahoo! Crowdsourcing",
    "crowdworks": "CrowdWorks",
    "lancers": "Lancers",
    "turkle": "Turkle / Mechanical Turk",
    "csv": "exported forms",
}


@dataclass(frozen=True)
class CorpusFacts:
    texts: int
    copies: int
    splits: dict[str, int]
    labels: dict[str, int]
    labels_digest: str


@dataclass(frozen=True)
class JudgeFacts:
    design_id: int
    name: str
    kind: str
    model: str
    prompt: str  # empty if the judge takes none, or if it held the owner's own words
    settings: dict[str, Any]
    observations: dict[str, Any]


@dataclass(frozen=True)
class Procedure:
    """How one round was put to its judges."""

    round: int
    sample: tuple[SampledTexts, ...]
    question: str  # this and the instructions are legivec's, or else empty
    instructions: str
    practice_items: int
    platforms: list[str]
    median_minutes: float | None  # that a worker spent on the round's screens
    skips: int
    reported_texts: int
    model_judges: list[JudgeFacts]


@dataclass(frozen=True)
class StudyFacts:
    language: str
    model_written: bool
    settings: dict[str, dict[str, Any]]  # by table of study.toml, as they are now
    corpus: CorpusFacts
    training: dict[str, Any] | None  # the TrainingFacts of the current models
    scores_are_stale: bool  # labels changed after the models were scored
    procedures: list[Procedure]


def allowed(values: Mapping[str, Any], names: str) -> dict[str, Any]:
    return {name: values[name] for name in names.split() if name in values}


def allowed_columns(table: pd.DataFrame, names: str) -> pd.DataFrame:
    return table[[name for name in names.split() if name in table]]


def public_settings(tables: Mapping[str, Mapping[str, Any]]) -> dict[str, dict[str, Any]]:
    return {table: allowed(tables[table], names) for table, names in SETTINGS.items() if table in tables}


def public_training(facts: Mapping[str, Any] | None) -> dict[str, Any] | None:
    if not facts:
        return None
    return allowed(facts, _SIZES) | {"settings": allowed(facts["settings"], SETTINGS["train"])}


def public_results(tables: Mapping[Result, Any], facts: StudyFacts) -> dict[Result, pd.DataFrame]:
    """Without those that rest on labels that have changed since."""
    results, stale = {}, FROM_THE_LABELS if facts.scores_are_stale else ()
    for result, table in tables.items():
        if table is not None and len(table) and result not in stale:
            if result is Result.TRAINING:
                table = table[table["setting"].isin(f"{SETTINGS['train']} {_SIZES}".split())]
            results[result] = allowed_columns(table, RESULT_COLUMNS[result])
    return results


def public_round(design: Design) -> Design:
    """Its example text is left out: judges may report it as offensive, or never see it."""
    if facts := design.facts:
        facts = replace(facts, example_text="", training=public_training(facts.training))
    conditions = tuple(
        Condition(**allowed(vars(condition), _CONDITION), origin=without_folders(condition.origin))
        for condition in design.conditions
    )
    values: dict[str, Any] = allowed(vars(design), _ROUND) | {"conditions": conditions, "facts": facts}
    return Design(**values, settings=allowed(design.settings, _ROUND_SETTINGS))


def without_folders(name: str) -> str:
    """A path may name its user. `org/model` is the name of a public model, and stays."""
    path = PureWindowsPath(name)  # which takes either kind of slash
    return path.name if len(path.parts) > 2 or path.anchor or name.startswith(("~", ".")) else name
