"""The [evaluate] table."""

from study.settings.section import Section


class EvaluateSettings(Section):
    """The experiments."""
