"""The base of every table in study.toml."""

from pydantic import BaseModel, ConfigDict


class Section(BaseModel):
    """A field's description becomes its comment in study.toml. A misspelt key is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)
