"""The [serve] table."""

from study.settings.section import Section


class ServeSettings(Section):
    """The judge app."""
