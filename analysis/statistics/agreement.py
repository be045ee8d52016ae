"""How far workers agree beyond chance."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from analysis.statistics.columns import combined
from analysis.statistics.contrasts import Undefined
from study.errors import UserError


@dataclass(frozen=True)
class Agreement:
    alpha: float | None
    observed: float | None  # the share of pairs of answers to one unit that agree
    units: int  # those with two answers or more
    undefined: Undefined | None = None


def krippendorff_alpha(units: ArrayLike, values: ArrayLike) -> Agreement:
    """Krippendorff's nominal alpha: 1 - observed disagreement / expected disagreement.

    Args:
        units: For each answer, the thing that was judged.
        values: The answers, in the same order. Missing ones are left out.

    Returns:
        Alpha and the observed agreement. Where alpha is not defined it is None, and `undefined` says why.

    >>> round(legivec.krippendorff_alpha([1, 1, 2, 2, 3, 3], ["y", "y", "n", "n", "y", "n"]).alpha, 3)
    0.444
    """
    if np.ndim(units) != 1 or np.shape(units) != np.shape(values):
        raise UserError("Give two lists of one length: the unit of each answer, and its value.")
    answers = pd.DataFrame({"unit": pd.Series(units).array, "value": pd.Series(values).array})
    counts = answers.groupby(["unit", "value"]).size()
    counts = counts[counts.groupby("unit").transform("sum") > 1]
    if counts.empty:
        return Agreement(None, None, 0, Undefined.NO_OVERLAP)
    sizes, totals = counts.groupby("unit").sum(), counts.groupby("value").sum()
    observed = float(((counts * (counts - 1)).groupby("unit").sum() / (sizes - 1)).sum() / totals.sum())
    if len(totals) == 1:
        return Agreement(None, observed, len(sizes), Undefined.SAME_ANSWER)
    expected = float((totals * (totals - 1)).sum() / (totals.sum() * (totals.sum() - 1)))
    return Agreement(1 - (1 - observed) / (1 - expected), observed, len(sizes))


def word_agreement(table: pd.DataFrame) -> Agreement:
    """Alpha over a checked table. A unit is a word with a text, and a worker counts once for it.

    In the pooled layout one tick stands in several rows, which must not agree with themselves. A worker
    who met the word again on another screen counts with their answer in the first round and condition.
    """
    unit = combined(
        table, ["text_id", "word"] if (table["word"] != "").all() else ["text_id", "condition", "rank"]
    )
    answers = table[["worker", "design_id", "condition", "rank", "related"]].assign(unit=unit)
    if answers.duplicated(["unit", "worker"]).any():
        answers = answers.sort_values(["design_id", "condition", "rank", "related"])
        answers = answers.drop_duplicates(["unit", "worker"])
    return krippendorff_alpha(answers["unit"], answers["related"])
