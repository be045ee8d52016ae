"""Jinja templates, styles, scripts and translations, one folder per audience."""

from collections.abc import Callable
from functools import cache
from gettext import GNUTranslations, NullTranslations
from io import BytesIO
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape

ROOT = Path(__file__).parent


@cache
def translations(domain: str, language: str) -> NullTranslations:
    """The catalogue `locales/<language>/<domain>.po`. English is the source language and has none."""
    if language == "en":
        return NullTranslations()
    from babel.messages.mofile import write_mo
    from babel.messages.pofile import read_po

    compiled = BytesIO()
    with (ROOT / "locales" / language / f"{domain}.po").open("rb") as catalogue:
        write_mo(compiled, read_po(catalogue))
    compiled.seek(0)
    return GNUTranslations(compiled)


def translator(domain: str, language: str) -> Callable[[str], str]:
    return translations(domain, language).gettext


@cache
def environment(domain: str, language: str) -> Environment:
    """Templates named from this folder (`report/page.html`), escaped if they are HTML, XML or SVG."""
    jinja = Environment(
        loader=FileSystemLoader(ROOT),
        autoescape=select_autoescape(["html", "xml", "svg"]),
        undefined=StrictUndefined,
        extensions=["jinja2.ext.i18n"],
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    jinja.policies["ext.i18n.trimmed"] = True
    jinja.install_gettext_translations(translations(domain, language), newstyle=True)  # type: ignore[attr-defined]
    jinja.globals["language"] = language
    return jinja
