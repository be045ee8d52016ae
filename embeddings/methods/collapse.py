"""Whether freshly trained models give most texts the same words."""

from embeddings.methods import open_method
from study.design.diagnostics import describe_collapse, find_collapse
from study.folder import Study
from study.methods.model_names import ModelName

_SAMPLED_TEXTS = 2_000


def collapse_warnings(study: Study) -> list[str]:
    """About the seeded models' lists, as a design would make them."""
    corpus = study.corpus()
    originals = corpus[corpus["copy_of"] == ""]
    sample = originals.iloc[:: 1 + len(originals) // _SAMPLED_TEXTS]
    methods = [open_method(study, name) for name in ModelName if name.seeded]
    return [
        describe_collapse(method.condition, collapse)
        for method in methods
        if (collapse := find_collapse(method.corpus_weights(sample), method.feature_words))
    ]
