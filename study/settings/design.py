"""The [design] table."""

from pydantic import Field

from study.settings.section import Section


class DesignSettings(Section):
    """What `legivec design` freezes. Changes apply to the next design."""

    words: int = Field(default=10, ge=1, le=50, description="Words in each list made from a model.")
    screens_per_worker: int = Field(
        default=60, ge=1, description="Most items for one worker, checks aside, unless --people needs more."
    )
    checks_per_worker: int = Field(
        default=2, ge=0, le=20, description="Attention checks that each worker meets."
    )
    practice_items: int = Field(
        default=2, ge=0, le=10, description="Practice items, with feedback, before the task."
    )
    control_share: float = Field(
        default=0.25,
        gt=0,
        le=1,
        description="Least share of the texts on which each control is judged. More sharpens the lifts.",
    )
    mask: bool = Field(default=True, description="Hide handles, URLs and e-mail addresses from judges.")
    seed: int = Field(default=1, ge=0, description="Seed for sampling texts and control words.")
