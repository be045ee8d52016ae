"""Which texts a round may take, and in what order they are offered."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from study.design.context import DesignContext
from study.errors import UserError, plural
from study.folder import original_ids
from study.records import NEGATIVE, POSITIVE
from study.store.designs import replaceable_round, texts_by_round


def shuffled_texts(
    corpus: pd.DataFrame, polarity: pd.DataFrame | None, rng: np.random.Generator
) -> pd.DataFrame:
    """The corpus's rows with their predicted `polarity` ("" if unknown), shuffled, one per set of copies."""
    original = original_ids(corpus)
    predicted = {} if polarity is None else dict(zip(polarity["text_id"], polarity["polarity"], strict=True))
    texts = corpus.assign(original=original, polarity=original.map(predicted).astype(str).fillna(""))
    texts = texts.sort_values("copy_of", kind="stable").drop_duplicates("original")
    return texts.iloc[rng.permutation(len(texts))]


def alternating(texts: pd.DataFrame) -> pd.DataFrame:
    """Positive and negative texts in turn while both last, so that any first N are balanced. Others last."""
    polar = texts["polarity"].isin([POSITIVE, NEGATIVE])
    return texts.iloc[np.lexsort((texts.groupby("polarity").cumcount(), ~polar))]


class EarlierTexts:
    """A round takes texts that no round of its task has used or, on request, those of the latest one."""

    def __init__(self, context: DesignContext) -> None:
        self._request, database = context.request, context.study.database
        rounds = texts_by_round(database, self._request.task)
        if self._request.same_texts and not rounds:
            raise UserError(f"--same-texts needs an earlier round of the task {self._request.task}.")
        self.repeated: set[str] = set()  # for people
        self._repeated_in_all: set[str] = set()
        if self._request.same_texts:
            self.repeated = texts_by_round(database, self._request.task, people_only=True)[max(rounds)]
            self._repeated_in_all = rounds[max(rounds)] if self._request.model_texts else self.repeated
        # Nobody saw the texts of a round that this one replaces.
        rounds.pop(replaceable_round(database) or 0, None)
        self.used: set[str] = set().union(*rounds.values())
        self.ledger = context.study.ledger()
        self.reported = self.ledger.reported_texts
        self._how_to_repeat = self._request.advice("same_texts", "--same-texts repeats the latest round's.")

    def allowed(self, texts: pd.DataFrame, corpus: pd.DataFrame) -> pd.DataFrame:
        """Of `shuffled_texts`, those that may be taken. A copy of a used text counts as used."""
        texts = texts[~among(texts, self.reported, corpus)]
        if self._request.same_texts:
            return texts[among(texts, self._repeated_in_all, corpus)]
        return texts[~among(texts, self.used, corpus)]

    def require_texts(self, found: int, which: str) -> None:
        if self._request.same_texts:
            self._request.require_texts(found, f"of the latest round {which}")
        elif self.used:
            self._request.require_texts(found, f"{which} that no earlier round used", self._how_to_repeat)
        self._request.require_texts(found, which)

    def notes(self, found: int, wanted: int) -> Iterator[str]:
        if self._request.same_texts:
            yield "The texts are those of the latest round, so only people who have not seen them can judge."
        elif self.used:
            yield f"No earlier round used these texts.{self._how_to_repeat}"
        if found < wanted and not self._request.same_texts:
            yield f"The study has only {plural(found, 'text')} to offer, where {wanted:,} are advised."


def among(texts: pd.DataFrame, text_ids: set[str], corpus: pd.DataFrame) -> pd.Series:
    """Which of `shuffled_texts` are one of these texts, or a copy of one."""
    return texts["original"].isin(original_ids(corpus[corpus["text_id"].isin(text_ids)]))
