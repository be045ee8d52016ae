"""Measure whether people can read an embedding.

import legivec

study = legivec.Study("my-study")
contrast = legivec.compare(legivec.judgments(study), "seeded-dbow", "control", top=5)
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from legivec.packages import claim_package_names

__version__ = "0.3.0"

claim_package_names()

if TYPE_CHECKING:
    from analysis.exclusions import judgments
    from analysis.report.writeup import report
    from analysis.statistics.agreement import krippendorff_alpha
    from analysis.statistics.contrasts import compare
    from analysis.statistics.rates import readability
    from annotate.model_judges.judging import judge
    from embeddings.axes import rank_texts
    from embeddings.models.files import load_model
    from embeddings.models.training_set import prepare_training
    from embeddings.readouts.reader import open_reader
    from embeddings.training import train
    from embeddings.vectorizer import FeatureWordVectorizer
    from exports.exporting import export
    from exports.importing import import_results
    from legivec.creating import init
    from legivec.designing import design, weights
    from legivec.naming import name
    from study.corpus.votes import dawid_skene, majority_vote
    from study.errors import UserError
    from study.folder import Study

__all__ = [
    "FeatureWordVectorizer",
    "Study",
    "UserError",
    "compare",
    "dawid_skene",
    "design",
    "export",
    "import_results",
    "init",
    "judge",
    "judgments",
    "krippendorff_alpha",
    "load_model",
    "majority_vote",
    "name",
    "open_reader",
    "prepare_training",
    "rank_texts",
    "readability",
    "report",
    "train",
    "weights",
]

# Each name is imported on first use, so that the command starts without the heavy libraries.
_HOMES = {
    "FeatureWordVectorizer": "embeddings.vectorizer",
    "Study": "study.folder",
    "UserError": "study.errors",
    "compare": "analysis.statistics.contrasts",
    "dawid_skene": "study.corpus.votes",
    "design": "legivec.designing",
    "export": "exports.exporting",
    "import_results": "exports.importing",
    "init": "legivec.creating",
    "judge": "annotate.model_judges.judging",
    "judgments": "analysis.exclusions",
    "krippendorff_alpha": "analysis.statistics.agreement",
    "load_model": "embeddings.models.files",
    "majority_vote": "study.corpus.votes",
    "name": "legivec.naming",
    "open_reader": "embeddings.readouts.reader",
    "prepare_training": "embeddings.models.training_set",
    "rank_texts": "embeddings.axes",
    "readability": "analysis.statistics.rates",
    "report": "analysis.report.writeup",
    "train": "embeddings.training",
    "weights": "legivec.designing",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'legivec' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
