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
    from analysis.exclusions import judgments as judgments
    from analysis.report.writeup import report as report
    from analysis.statistics.agreement import krippendorff_alpha as krippendorff_alpha
    from analysis.statistics.contrasts import compare as compare
    from analysis.statistics.rates import readability as readability
    from annotate.model_judges.judging import judge as judge
    from embeddings.axes import rank_texts as rank_texts
    from embeddings.models.files import load_model as load_model
    from embeddings.models.training_set import prepare_training as prepare_training
    from embeddings.readouts.reader import open_reader as open_reader
    from embeddings.training import train as train
    from embeddings.vectorizer import FeatureWordVectorizer as FeatureWordVectorizer
    from exports.exporting import export as export
    from exports.importing import import_results as import_results
    from legivec.creating import init as init
    from legivec.designing import design as design
    from legivec.designing import weights as weights
    from legivec.naming import name as name
    from study.corpus.votes import dawid_skene as dawid_skene
    from study.corpus.votes import majority_vote as majority_vote
    from study.errors import UserError as UserError
    from study.folder import Study as Study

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
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'legivec' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
