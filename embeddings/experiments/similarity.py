"""Word similarity: how well cosines rank pairs of words that people rated."""

from collections.abc import Sequence

import pandas as pd

from embeddings.experiments.context import ExperimentContext, ExperimentSkipped
from embeddings.experiments.measures import phrase_vector, word_similarity
from embeddings.experiments.word_pairs import PairSet
from study.folder.results import Result
from study.methods.model_names import ModelName


def similarity(context: ExperimentContext, sets: Sequence[PairSet]) -> pd.DataFrame:
    """Only trained words count, so that all four models are scored on the same pairs."""
    trained = context.models[ModelName.RANDOM_DBOW]
    if not sets:
        language = context.study.language.english_name
        raise ExperimentSkipped(f"no {language} set is bundled. Pass --similarity FILE.")
    rows = []
    for given in sets:
        parts = {word: trained.tokenizer.tokens(word) for pair in given.pairs for word in pair[:2]}
        for name, model in context.models.items():
            vectors = {
                word: phrase_vector(own, trained.index, model.word_vectors, given.head_first)
                for word, own in parts.items()
            }
            spearman, covered = word_similarity(given.pairs, vectors.get)
            rows.append((name, given.name, spearman, len(given.pairs), covered))
    table = pd.DataFrame(rows, columns=["model", "dataset", "spearman", "pairs", "covered"]).astype(
        {"spearman": float}
    )
    # Sets from earlier runs stay, until `train` makes new models.
    earlier = context.study.read_result(Result.SIMILARITY)
    kept = [] if earlier is None else [earlier[~earlier["dataset"].isin(table["dataset"])]]
    context.study.write_result(Result.SIMILARITY, pd.concat([*kept, table]))
    return table
