"""The [text] table."""

from study.settings.section import Section


class TextSettings(Section):
    """How texts become tokens and which dictionary seeds them."""
