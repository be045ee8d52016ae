"""Whether a file's texts are in the study's language."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from study.corpus.cleaning import HANDLE, URL
from study.errors import UserError
from study.text.language import Language

_SAMPLE = 300
_LEAST_VARIETY = 120  # distinct runs of three bytes: about two sentences
_LEAST_SHARE = 0.15
_NO_LANGUAGE = "zxx"
_NOT_LETTERS = re.compile(r"[\W\d_]+")
# If a third of the texts match, the detector is skipped, which saves half a second of loading.
_HALLMARKS = {"en": re.compile(r"(?i)\b(?:the|and|you|that|with|this)\b"), "ja": re.compile("[ぁ-ん]{2}")}
# Too close for short texts to tell apart.
_ALIKE = ("no nb nn", "hr bs sr", "id ms", "zh yue wuu", "ar ary arz", "tl fil", "en pcm", "he hbo", "el grc")


def require_language(texts: Sequence[str], language: Language, path: Path) -> None:
    """Refuse the texts if, in a sample, most are in one other language and few in this one."""
    sample = (HANDLE.sub("", URL.sub("", text[:500])) for text in texts[:: 1 + len(texts) // _SAMPLE])
    words = {_NOT_LETTERS.sub(" ", text).strip() for text in sample} - {""}
    if (hallmark := _HALLMARKS.get(language)) and 3 * len(list(filter(hallmark.search, words))) > len(words):
        return
    data = " ".join(sorted(words)).lower().encode()
    if len({data[start : start + 3] for start in range(len(data))}) < _LEAST_VARIETY:
        return
    import py3langid

    expected = _family(language.base)
    if expected not in {_family(code) for code, _ in py3langid.rank("a")}:
        return
    votes = Counter(_family(py3langid.classify(text)[0]) for text in words)
    [(likeliest, count)] = votes.most_common(1)
    if votes[expected] >= _LEAST_SHARE * len(words) or 2 * count <= len(words) or likeliest == _NO_LANGUAGE:
        return
    raise UserError(
        f"The texts in {path} look like {Language(likeliest).english_name}, not {language.english_name} "
        f"({count} of {len(words)} that were tried). Pass --lang {likeliest}, or --no-language-check if "
        f"--lang {language} is right."
    )


def _family(code: str) -> str:
    return next((group.split()[0] for group in _ALIKE if code in group.split()), code)
