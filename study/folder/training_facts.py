"""How a study's models were trained, for code that does not load a model."""

import json

import pandas as pd
from pydantic import BaseModel, ValidationError

from study.errors import UserError
from study.folder import Study
from study.folder.results import Result, advice_on_damage
from study.methods.model_names import ModelName
from study.settings.train import RETIRED_SETTINGS, RecordedSettings


class TrainingFacts(BaseModel, frozen=True):
    settings: RecordedSettings  # with the values of the preset filled in
    dimensions: int
    training_texts: int
    training_tokens: int
    trained_words: int
    dictionary: str  # its name
    dictionary_carries_polarity: bool


def write_training_facts(study: Study, facts: TrainingFacts) -> None:
    values = facts.settings.model_dump(mode="json", exclude=set(RETIRED_SETTINGS))
    values |= facts.model_dump(mode="json", exclude={"settings"})
    rows = [
        (name, setting, value if isinstance(value, str) else json.dumps(value))
        for name in ModelName
        for setting, value in values.items()
    ]
    study.write_result(Result.TRAINING, pd.DataFrame(rows, columns=["model", "setting", "value"]))


def read_training_facts(study: Study) -> TrainingFacts | None:
    """None before training."""
    table = study.read_result(Result.TRAINING)
    if table is None:
        return None
    seeded = table[table["model"] == ModelName.SEEDED_DBOW]
    values = dict(zip(seeded["setting"], seeded["value"], strict=True))
    settings = {name: value for name, value in values.items() if name in RecordedSettings.model_fields}
    try:
        return TrainingFacts.model_validate({**values, "settings": settings})
    except ValidationError as error:
        path = study.result_path(Result.TRAINING)
        raise UserError(f"{path} is damaged. {advice_on_damage(Result.TRAINING)}") from error
