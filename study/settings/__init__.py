"""study.toml: the one place for a study's settings."""

import json
import textwrap
import tomllib
from functools import cache
from pathlib import Path

from pydantic import Field, ValidationError

from study.errors import UserError
from study.io.terminal import say
from study.settings.sections import (
    DesignSettings,
    EncoderSettings,
    EvaluateSettings,
    ReportSettings,
    Section,
    ServeSettings,
    TextSettings,
)
from study.settings.train import RETIRED_SETTINGS, TrainSettings
from study.text.language import Language

FORMAT = 3
# Tables and settings that earlier releases wrote. They are skipped, with advice if they were set.
RETIRED = {"readout": "Name the readout with the model, as in seeded-dbow:mapped."}
RETIRED |= {f"train.{name}": "Training no longer needs it." for name in RETIRED_SETTINGS}
_say_once = cache(say)


class Settings(Section):
    """Settings of this study. A line that starts with # shows the default; remove the # to change it."""

    format: int = Field(FORMAT, description="Version of this folder's layout. Leave it as it is.")
    language: Language = Field(description='Code of the language of the texts, such as "en", "ja" or "es".')
    classes: bool = Field(
        False,
        description="The labels are classes of any kind, not sentiment. Set by `legivec init --classes`.",
    )
    model_written: bool = Field(False, description="Mark the texts as model-written wherever they are shown.")
    database_url: str = Field(
        "", description="A postgresql:// URL in place of study.db. Set it before `legivec design`."
    )
    text: TextSettings = Field(default_factory=TextSettings)
    train: TrainSettings = Field(default_factory=TrainSettings)
    encoder: EncoderSettings = Field(default_factory=EncoderSettings)
    evaluate: EvaluateSettings = Field(default_factory=EvaluateSettings)
    design: DesignSettings = Field(default_factory=DesignSettings)
    serve: ServeSettings = Field(default_factory=ServeSettings)
    report: ReportSettings = Field(default_factory=ReportSettings)


def read_settings(path: Path) -> Settings:
    try:
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError as error:
        raise UserError(f"{path} is not UTF-8. Save it again as UTF-8.") from error
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UserError(f"{path} is not valid TOML: {error}") from error
    if isinstance(values.get("format"), int) and values["format"] > FORMAT:
        raise UserError(
            f"{path} was written by a newer legivec (format {values['format']}). Upgrade legivec."
        )
    for name, advice in RETIRED.items():
        table, _, key = name.rpartition(".")
        holder = values.get(table) if table else values
        if isinstance(holder, dict) and holder.pop(key, None):
            _say_once(f"{path}: {name} is no longer a setting, so it is ignored. {advice}")
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        problems = (
            ".".join(map(str, problem["loc"]))
            + ": "
            + ("no such setting" if problem["type"] == "extra_forbidden" else problem["msg"])
            for problem in error.errors()
        )
        raise UserError(f"{path}: {'; '.join(problems)}.") from error


def render_settings(settings: Section) -> str:
    """Commented TOML. Values that were not chosen explicitly are commented out."""
    lines = _comment(type(settings).__doc__)
    values = settings.model_dump(mode="json")
    for name, field in type(settings).model_fields.items():
        value = getattr(settings, name)
        if isinstance(value, Section):
            lines += ["", "", f"[{name}]", render_settings(value).rstrip()]
            continue
        line = f"{name} = {'' if value is None else _as_toml(values[name])}".rstrip()
        chosen = name in settings.model_fields_set and value is not None
        lines += ["", *_comment(field.description), line if chosen else f"# {line}"]
    return "\n".join(lines) + "\n"


def _as_toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_as_toml(key)} = {_as_toml(entry)}" for key, entry in value.items()) + "}"
    # JSON's strings, numbers, booleans and arrays are valid TOML.
    return json.dumps(value, ensure_ascii=False)


def _comment(text: str | None) -> list[str]:
    return [f"## {line}" for line in textwrap.wrap(" ".join((text or "").split()), 100)]
