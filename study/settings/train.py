"""The [train] table."""

from study.settings.section import Section


class TrainSettings(Section):
    """How the models are trained."""
