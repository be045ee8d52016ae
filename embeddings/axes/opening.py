"""Opening a method's space: from memory, else from the cache, else by weighing every text."""

import os
import threading
from contextlib import suppress

from embeddings.axes.space import Space
from embeddings.axes.weights import indexed_weights
from embeddings.methods import method_names, open_method
from embeddings.methods.matrix import MatrixMethod
from study.errors import UserError
from study.folder import Study
from study.folder.results import Result
from study.io.terminal import Progress, no_progress
from study.methods.conditions import ConditionName
from study.methods.model_names import ModelName

SEEDED_MODELS = tuple(name.value for name in ModelName if name.seeded)
DEFAULT_MODEL = SEEDED_MODELS[0]
_KEPT_OPEN = 6

_open: dict[tuple, Space] = {}
_opening = threading.Lock()


def open_space(
    study: Study, model: str = DEFAULT_MODEL, readout: str | None = None, progress: Progress = no_progress
) -> Space:
    """Always that of the study as it is now: retraining, new scores or new labels are noticed."""
    name = full_name(study, model, readout)
    key = study.path.resolve(), name, _state(study)
    with _opening:
        if key not in _open:
            method = open_method(study, name)
            _open[key] = Space(study, method, indexed_weights(study, method, progress))
            if len(_open) > _KEPT_OPEN:
                del _open[next(iter(_open))]
        return _open[key]


def full_name(study: Study, model: str, readout: str | None = None) -> str:
    """A model gets the study's readout, where a design would take its own dimensions."""
    name = ConditionName.parse(model)
    if name.base not in tuple(ModelName):
        if readout:
            raise UserError(f"Only a trained model has a readout, and {model} is not one.")
        return model
    if not (name.variant or readout or name.base in SEEDED_MODELS):
        raise UserError(f"A random model's dimensions are not concepts. Choose {' or '.join(SEEDED_MODELS)}.")
    return f"{name.base}:{name.variant or readout or study.settings.readout.name}"


def offered_methods(study: Study) -> list[str]:
    """The seeded models once they are trained, and then every method that needs no training."""
    trained = SEEDED_MODELS if (study.models_path / "current.json").is_file() else ()
    return [*trained, *(name for name in method_names(study) if name not in tuple(ModelName))]


def default_method(study: Study) -> str:
    """The default model once it is trained; until then the user's own matrix, or the first that opens."""
    names = offered_methods(study)
    for name in () if DEFAULT_MODEL in names else (*MatrixMethod.names(study), *names):
        with suppress(UserError):
            open_method(study, name)
            return name
    return DEFAULT_MODEL  # whose error says what to do


def _state(study: Study) -> tuple:
    """Changes when anything that a method may rest on does, and takes no time to find."""
    # Files are replaced whole, so a folder's time changes with any of them.
    watch_votes = study.result_path(Result.LABELS_BEFORE_VOTES).is_file()
    entries = (entry for entry in os.scandir(study.path) if entry.name != study.cache_path.name)
    watched = (entry for entry in entries if watch_votes or ".db" not in entry.name)
    return tuple(sorted((entry.name, entry.stat(follow_symlinks=False).st_mtime_ns) for entry in watched))
