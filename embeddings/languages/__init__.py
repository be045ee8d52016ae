"""Tokens, lemmas and function words. To add a language, subclass `LanguageRules` and list it here."""

from collections.abc import Collection

from embeddings.languages.english import English
from embeddings.languages.japanese import Japanese
from embeddings.languages.other import OtherLanguage
from embeddings.languages.rules import LanguageRules
from study.settings.sections import TextSettings
from study.text.language import Language

LANGUAGES: dict[str, type[LanguageRules]] = {"en": English, "ja": Japanese}


def language_rules(
    language: Language, settings: TextSettings | None = None, core_words: Collection[str] = ()
) -> LanguageRules:
    return LANGUAGES.get(language.base, OtherLanguage)(language, settings or TextSettings(), core_words)
