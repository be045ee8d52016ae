"""Turning the labels that people write into classes."""

import math
import re
import shlex
from collections.abc import Iterable, Mapping

import pandas as pd

from study.errors import UserError, listed
from study.records import NEGATIVE, NEUTRAL, POSITIVE
from study.text.folding import fold_width, match_key

MIXED, UNRELATED = "mixed", "unrelated"
NO_LABEL = ""
_MISSING = "na n/a #n/a nan null unlabelled unlabeled"
_FEW_CLASSES = 20
_OTHER_WAYS = ", or --classes if they are not sentiment, or --no-labels"

_SPELLINGS = {
    POSITIVE: "positive pos p + good ポジティブ ポジ 肯定 肯定的 好評 正",
    NEGATIVE: "negative neg bad ネガティブ ネガ 否定 否定的 不評 負",
    NEUTRAL: "neutral neu neut objective objective-or-neutral ニュートラル 中立 中立的 どちらでもない",
    MIXED: "mixed both conflict 両方 混合",
    UNRELATED: "unrelated irrelevant 無関係",
    NO_LABEL: f"{_MISSING} none",
}
_CLASSES = {"": NO_LABEL} | {word: name for name, words in _SPELLINGS.items() for word in words.split()}

# A code means something only beside the others: 0 is negative in 1/0 and neutral in -1/0/1.
_CODES = (
    {"1": POSITIVE, "0": NEGATIVE},
    {"1": POSITIVE, "-1": NEGATIVE},
    {"1": POSITIVE, "0": NEUTRAL, "-1": NEGATIVE},
    {"true": POSITIVE, "false": NEGATIVE},
)
_STARS = re.compile(
    r"(?:5つ星のうち|星|[★☆])? ?(\d+(?:[.,]\d)?) ?(?:(?:out of|/) ?(?:5|10))? ?(?:stars?|つ星?|点|★)?"
)


def parse_label_map(option: str) -> dict[str, str]:
    """`0=negative,2=positive,9=` as a mapping; an empty right side leaves those texts unlabelled."""
    mapping = {}
    for pair in filter(str.strip, fold_width(option).split(",")):
        label, equals, name = pair.rpartition("=")
        if not equals:
            raise UserError(f"--label-map: write {pair.strip()!r} as LABEL=CLASS, such as 0=negative.")
        mapping[label.strip()] = name.strip()
    return mapping


def kept_classes(labels: pd.Series, renamed: Mapping[str, str]) -> dict[str, str]:
    """The class of each distinct label of any kind: its commonest spelling, or the name that it is given."""
    counts = labels.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    names = dict.fromkeys(_MISSING.split(), NO_LABEL) | {match_key(old): new for old, new in renamed.items()}
    classes = {label: names.setdefault(match_key(label), label.strip()) for label in counts.index}
    sizes = counts.groupby(classes).sum().drop(NO_LABEL, errors="ignore")
    if len(sizes) < 2:
        raise UserError(f"--classes needs two or more, and it holds {listed(sizes.index) or 'none'}.")
    if len(sizes) > max(_FEW_CLASSES, sizes.sum() / 2):
        raise UserError(
            f"Most of its {len(sizes):,} labels have one text each, so they are not classes. "
            "Pass another --label-column."
        )
    return classes


def are_class_names(labels: Iterable[str]) -> bool:
    """Whether every label spells a sentiment class."""
    return all(_CLASSES.get(_key(label)) for label in labels)


def label_classes(
    labels: Iterable[str],
    mapping: Mapping[str, str] | None = None,
    positive_from: float | None = None,
    other_ways: str | None = None,
) -> dict[str, str]:
    """The class of each distinct label. Codes that could be read two ways are an error."""
    keys, mapping = {label: _key(label) for label in set(labels)}, mapping or {}
    if wrong := listed(name for name in mapping.values() if _key(name) not in _CLASSES):
        raise UserError(f"--label-map: {wrong} is not a class from {listed(filter(None, _SPELLINGS))}.")
    classes = _CLASSES | {_key(label): _CLASSES[_key(name)] for label, name in mapping.items()}
    unknown = set(keys.values()) - set(classes)
    if positive_from is not None:
        grades = {key: grade for key in unknown if (grade := _number(key)) is not None}
        classes |= {key: POSITIVE if grade >= positive_from else NEGATIVE for key, grade in grades.items()}
    elif unknown == {"n"} and NEGATIVE not in map(classes.get, keys.values()):
        # Beside another word for negative, it may as well be neutral.
        classes["n"] = NEGATIVE
    elif not mapping:
        classes |= next((codes for codes in _CODES if set(codes) == unknown), {})
    if unknown := set(keys.values()) - set(classes):
        if other_ways is None:
            graded = positive_from is None and any((_number(key) or 0) >= 4 for key in unknown)
            other_ways = (", or --positive-from 4 for stars" if graded else "") + _OTHER_WAYS
        raise UserError(
            f"Cannot tell what these labels mean: {listed(sorted(unknown))}. Pass a mapping such as "
            f"{shlex.join(['--label-map', _example_map(unknown)])}{other_ways}."
        )
    return {label: classes[key] for label, key in keys.items()}


def _example_map(labels: set[str]) -> str:
    """A mapping of these very labels, which reads grades from low to high."""
    grades = sorted(grade for label in labels if (grade := _number(label)) is not None)
    if len(grades) < len(labels) or not 1 < len(grades) <= 11:
        return f"{min(labels)[:40]}={NEUTRAL}"
    middle = 0 if grades[0] < 0 else (grades[0] + grades[-1]) / 2
    return ",".join(
        f"{grade:g}={NEGATIVE if grade < middle else POSITIVE if grade > middle else NEUTRAL}"
        for grade in grades
    )


def _key(label: str) -> str:
    key = match_key(label).replace("\u2212", "-")
    if re.fullmatch("[★⭐]+☆*|☆+[★⭐]+", key):
        return str(len(key) - key.count("☆"))
    key = key.removeprefix("__label__")
    number = _number(stars[1] if (stars := _STARS.fullmatch(key)) else key)
    return key if number is None else f"{number:g}"


def _number(key: str) -> float | None:
    try:
        number = float(key.replace(",", "."))
    except ValueError:
        return None
    return number + 0.0 if math.isfinite(number) else None
