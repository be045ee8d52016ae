"""Word similarity: how well cosines rank pairs of words that people rated."""

import re
from collections.abc import Callable, Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from embeddings.experiments.context import ExperimentContext, ExperimentSkipped, titled
from embeddings.experiments.correlations import pearson
from embeddings.languages import language_rules
from study.errors import UserError, listed
from study.folder.results import Result
from study.methods.model_names import ModelName
from study.tables import find_column, read_table
from study.text.language import Language

_COLUMNS = (
    ("word1", "#word1", "w1", "単語1"),
    ("word2", "w2", "単語2"),
    ("mean(remove_extreme_annotator)", "score", "similarity", "mean", "human (mean)", "simlex999", "類似度"),
)
_VERBS_OR_ADVERBS = re.compile(r"(?<![a-z])(?:verbs?|adv|adverbs?)(?![a-z])|(?<!形容)動詞|副詞")

Pairs = Sequence[tuple[str, str, float]]


def is_head_first(set_name: str) -> bool:
    """A verb or adverb that is split has its meaning in the first part, and endings after it."""
    return bool(_VERBS_OR_ADVERBS.search(set_name.lower()))


def pair_sets(paths: Sequence[Path], language: Language, encoding: str | None = None) -> dict[str, Pairs]:
    """The sets that gensim ships for the language, and the user's files."""
    sets = {}
    # Importing gensim only to find its folder would take seconds.
    if (gensim := find_spec("gensim")) and gensim.origin:
        folder = Path(gensim.origin).parent / "test" / "test_data"
        files = {name: folder / file for name, file in language_rules(language).similarity_sets}
        sets = {name: read_pairs(path, language) for name, path in files.items() if path.is_file()}
    for path in dict.fromkeys(paths):
        name = Path(path.name.removesuffix(".gz")).stem
        if name in sets:
            raise UserError(f"Two similarity sets are named {name}. Rename {path}.")
        sets[name] = read_pairs(path, language, encoding)
    return sets


def read_pairs(path: Path, language: Language, encoding: str | None = None) -> Pairs:
    table = read_table(path, language=language, encoding=encoding, wanted=sum(_COLUMNS, ()))
    columns = [find_column(table, names) for names in _COLUMNS]
    if not all(columns):
        raise UserError(
            f"{path} needs a header with word1, word2 and score (found: {listed(table.columns)}). "
            "Add that line, or rename the columns."
        )
    first, second, given = (table[column].str.strip() for column in columns)
    ratings = pd.to_numeric(given.str.normalize("NFKC").str.replace(",", "."), errors="coerce").astype(float)
    broken = table.index[~np.isfinite(ratings) | first.eq("") | second.eq("")]
    if len(broken):
        raise UserError(
            f"{path}, line {broken[0]}: a row needs two words and a number. Correct or remove it."
        )
    if table.empty:
        raise UserError(f"{path} has a header but no word pairs.")
    return list(zip(first.tolist(), second.tolist(), ratings.tolist(), strict=True))


def similarity(context: ExperimentContext, sets: Mapping[str, Pairs]) -> str:
    """Only trained words count, so that all four models are scored on the same pairs."""
    trained = context.models[ModelName.RANDOM_DBOW]
    if not sets:
        language = context.study.language.english_name
        raise ExperimentSkipped(f"no {language} set is bundled. Pass --similarity FILE.")
    rows = []
    for dataset, pairs in sets.items():
        parts = {word: trained.tokenizer.tokens(word) for pair in pairs for word in pair[:2]}
        for name, model in context.models.items():
            vectors = {
                word: phrase_vector(own, trained.index, model.word_vectors, is_head_first(dataset))
                for word, own in parts.items()
            }
            spearman, covered = word_similarity(pairs, vectors.get)
            rows.append((name, dataset, spearman, len(pairs), covered))
    table = pd.DataFrame(rows, columns=["model", "dataset", "spearman", "pairs", "covered"])
    table = table.astype({"spearman": float})
    # Sets from earlier runs stay, until `train` makes new models.
    earlier = context.study.read_result(Result.SIMILARITY)
    kept = [] if earlier is None else [earlier[~earlier["dataset"].isin(table["dataset"])]]
    context.study.write_result(Result.SIMILARITY, pd.concat([*kept, table]))
    if len(sets) > 1:
        means = table.groupby("model", sort=False, as_index=False)["spearman"].mean(skipna=False)
        table = pd.concat([table, means.assign(dataset="macro average", pairs="", covered="")])
    return titled("Word similarity (Spearman)", table)


def phrase_vector(
    parts: Sequence[str], index: Mapping[str, int], vectors: np.ndarray, head_first: bool = False
) -> np.ndarray | None:
    """The sum of the parts' vectors, weighted 1/position if `head_first`. None unless all are known."""
    if not parts or any(part not in index for part in parts):
        return None
    weights = 1 / np.arange(1, len(parts) + 1) if head_first else np.ones(len(parts))
    return weights @ vectors[[index[part] for part in parts]]


def word_similarity(pairs: Pairs, vector_of: Callable[[str], np.ndarray | None]) -> tuple[float | None, int]:
    """Spearman's rho of cosines and ratings over the pairs with both words known, and their number."""
    cosines, ratings = [], []
    for first, second, rating in pairs:
        a, b = vector_of(first), vector_of(second)
        if a is not None and b is not None:
            cosines.append(a @ b / max(float(np.linalg.norm(a) * np.linalg.norm(b)), 1e-30))
            ratings.append(rating)
    return pearson(rankdata(cosines), rankdata(ratings)), len(ratings)
