"""What a study's workers read, in its language. The app, the exports and the model judges share it."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from unicodedata import bidirectional
from weakref import WeakKeyDictionary

from jinja2 import Environment
from markupsafe import Markup

from study.errors import UserError
from study.folder import Study
from study.tasks import TASKS
from study.tasks.task import Task, Wording
from study.text.folding import match_key
from study.text.language import Language
from study.wording.messages import (
    PLACEHOLDER,
    bundled_messages,
    is_model_translated,
    own_messages,
    wording_path,
)
from templates import bare_environment

_HANDLE_OR_LINK = re.compile(r"\bRT\b|@\w+|https?://\S+|\[\w+\]", re.ASCII)
_PHONE = re.compile(r"((?<!\d)(?:\+|\(?[0٠۰]|\((?=\d))\d[\d ().-]{5,20}\d)")


class WorkerTranslator:
    """Gives a message as workers read it: the study's own wording, else the bundled one, else English."""

    def __init__(self, language: Language, own: Mapping[str, str]) -> None:
        self._texts_run_left = language.right_to_left
        bundled = bundled_messages(language)
        self._messages = {**bundled, **own}
        self.language = language if self._messages else Language.EN
        # An owner who has corrected a translation answers for all of it.
        self.model_translated = is_model_translated(language) and own.items() <= bundled.items()

    def __call__(self, message: str, /, **values: object) -> str:
        """Plain text, which a template escapes like any other. A stray % is no placeholder."""
        shown = self._messages.get(message, message)
        return PLACEHOLDER.sub(lambda found: str(values[found[1]]), shown) if values else shown

    def direction_of(self, text: str) -> str:
        """HTML's `dir` for a text, by most of its letters. A browser goes by the first, as in "RT @user"."""
        if not self._texts_run_left:
            return "auto"
        letters = Counter(map(bidirectional, _HANDLE_OR_LINK.sub("", text)))
        return "rtl" if letters["R"] + letters["AL"] >= letters["L"] else "ltr"

    def phones_in_order(self, text: str) -> str:
        """For a page. Among right-to-left words, a phone number's groups of digits would swap places."""
        if not self._texts_run_left:
            return text
        parts = _PHONE.split(text)
        parts[1::2] = [Markup('<bdi dir="ltr">{}</bdi>').format(number) for number in parts[1::2]]
        return Markup().join(parts)

    @cached_property
    def templates(self) -> Environment:
        """`language` and `direction` are the page's. `text_direction` is for a text not yet filled in."""
        jinja = bare_environment()
        jinja.globals.update(
            _=self,
            language=self.language,
            direction="rtl" if self.language.right_to_left else "ltr",
            text_direction="rtl" if self._texts_run_left else "auto",
            direction_of=self.direction_of,
            phones_in_order=self.phones_in_order,
            model_translated=self.model_translated,
        )
        return jinja


# Read once for each opened study, so that a half-edited file cannot break the pages of workers at work.
_translators: WeakKeyDictionary[Study, WorkerTranslator] = WeakKeyDictionary()


def worker_translator(study: Study) -> WorkerTranslator:
    if study not in _translators:
        own = own_messages(study)
        translator = WorkerTranslator(study.language, own) if own else _bundled(study.language)
        _require_distinct_answers(translator, wording_path(study))
        _translators[study] = translator
    return _translators[study]


def wording_for(study: Study, task: Task) -> Wording:
    """The task's wording, with the owner's own instructions in place of its guide."""
    wording = task.wording(worker_translator(study))
    return replace(wording, guide=paragraphs(study.settings.serve.instructions) or wording.guide)


def paragraphs(text: str) -> tuple[str, ...]:
    return tuple(part.strip() for part in re.split(r"\n\s*\n", text) if part.strip())


def _require_distinct_answers(_: WorkerTranslator, path: Path) -> None:
    """Neither a worker nor an import could tell two answers apart that read the same."""
    english = _bundled(Language.EN)
    for task in TASKS.values():
        first: dict[str, str] = {}
        for choice, shown in zip(task.choices(english), task.choices(_), strict=True):
            if (other := first.setdefault(match_key(shown), choice)) != choice:
                raise UserError(f"{path}: “{other}” and “{choice}” would both read “{shown}”. Change one.")


@cache
def _bundled(language: Language) -> WorkerTranslator:
    return WorkerTranslator(language, {})
