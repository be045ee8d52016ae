"""The [readout] table."""

from typing import Literal

from pydantic import Field

from study.settings.section import Section


class ReadoutSettings(Section):
    """How vectors become feature words. Changes need no new training."""

    name: Literal["blended", "mapped", "paper"] = Field(
        default="blended",
        description='Readout of a seeded model named without one: "blended" (text and word vectors, with '
        'each word pulled toward its dictionary entry), "mapped" (the text vector alone) or "paper" (its '
        "largest raw dimensions).",
    )
