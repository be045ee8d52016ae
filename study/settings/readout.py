"""The [readout] table."""

from study.settings.section import Section


class ReadoutSettings(Section):
    """How vectors become feature words."""
