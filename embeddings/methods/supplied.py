"""The methods that a user brings to a design: matrices in any form, and word lists."""

import re
from collections.abc import Mapping
from os import PathLike
from pathlib import Path

import pandas as pd

from embeddings.methods import KINDS
from embeddings.methods.lists import read_list_methods
from embeddings.methods.matrix import MatrixMethod
from study.design.score_files import read_scores
from study.design.score_frames import frame_scores, transformer_scores
from study.design.score_tables import ScoreTable
from study.errors import UserError
from study.folder import Study
from study.methods.conditions import ConditionName
from study.methods.method import Method
from study.text.folding import match_key

_NAME = re.compile(r"[^,，、@\s](?:[^,，、@\x00-\x1f]{0,58}[^,，、@\s])?")


def supplied_methods(
    study: Study, scores: Mapping[str, object], lists: Path | None = None, encoding: str | None = None
) -> list[Method]:
    """Each of `scores` is a file's path, a DataFrame or a fitted transformer."""
    methods = read_list_methods(study, lists, encoding) if lists else []
    ours = {name for kind in KINDS if kind is not MatrixMethod for name in kind.names(study)}
    for name in scores:
        if not isinstance(name, str) or not _NAME.fullmatch(name):
            raise UserError(f"{name!r} cannot name a method. Use 1 to 60 characters, without a comma or @.")
        parsed = ConditionName.parse(match_key(name))
        if parsed.is_control or parsed.base in ours:
            raise UserError(f"{name} is the name of one of legivec's own conditions. Choose another.")
        if name in (method.condition.name for method in methods):
            raise UserError(f"{name} names both a matrix and a condition of {lists}. Rename one.")
    if scores:
        corpus = study.corpus()
        methods += [
            MatrixMethod.of(name, _score_table(study, corpus, given, encoding), corpus)
            for name, given in scores.items()
        ]
    return methods


def _score_table(study: Study, corpus: pd.DataFrame, given: object, encoding: str | None) -> ScoreTable:
    if isinstance(given, str | PathLike):
        return read_scores(Path(given), study.language, encoding)
    return frame_scores(given) if isinstance(given, pd.DataFrame) else transformer_scores(given, corpus)
