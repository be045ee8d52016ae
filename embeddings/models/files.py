"""Models on disk: a folder of .npy and JSON each, and models/current.json to say which folders count.

Replacing that one file swaps all four models at once, so a study never holds a mixed or partial set.
"""

import json
import os
import re
import secrets
import shutil
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from embeddings.dictionary.dictionary import Dictionary
from embeddings.engine import Hyperparameters, WordVectors
from embeddings.engine.tables import padded_width
from embeddings.models.model import Model
from embeddings.models.presets import PAPER
from embeddings.models.readout_fit import ReadoutFit
from embeddings.models.seeding import WordTables
from study.errors import UserError
from study.folder import Study
from study.io.files import replacing, write_text
from study.methods.model_names import ModelName
from study.settings.text import TextSettings
from study.settings.train import TrainSettings

FORMAT = 2
_CURRENT = "current.json"
_HEAD = "model.json"
_FOLDER = re.compile(r"(seeded|random)-(dbow|dm)-[0-9a-f]{8}")
_DAMAGE = (OSError, ValueError, KeyError, TypeError, AttributeError, EOFError)


def load_model(study: Study, name: str) -> Model:
    """Open one of a trained study's models. Its arrays are memory-mapped, so it opens at once.

    Args:
        study: A study that `legivec train` has been run on.
        name: "seeded-dbow", "seeded-dm", "random-dbow" or "random-dm".

    Returns:
        The model, which turns texts into vectors with one dimension per feature word. It has
        the methods `embed`, `infer` and `keyed_vectors`, and the attributes `feature_words`, `vocabulary`,
        `word_vectors`, `text_vectors` (a row for each text of the corpus) and `settings`.

    Example:
        >>> model = legivec.load_model(legivec.Study("my-study"), "seeded-dbow")
        >>> model.embed(["My battery died again"]).shape == (1, len(model.feature_words))
        True
    """
    name = ModelName.parse(name)
    folders = current_folders(study.models_path)
    if name not in folders:
        raise UserError(f"{study.path} has no trained model. Run `legivec train` first.")
    return _read_model(study, folders[name])


def write_model(model: Model, folder: Path) -> None:
    fitted = model.readout_fit.arrays() if model.readout_fit else {}
    arrays = {
        "words": model.tables.trained.words,
        "outputs": model.tables.trained.outputs,
        "counts": model.counts,
        "texts": model.text_vectors,
        "trained_on": model.trained_on,
        **({} if model.weights is None else {"weights": model.weights}),
        **{f"extra_{name}": array for name, array in fitted.items()},
    }
    for name, array in arrays.items():
        with replacing(folder / f"{name}.npy") as draft:
            np.save(draft, array, allow_pickle=False)
    model.dictionary.save(folder / "dictionary.npz")
    head = {
        "format": FORMAT,
        "fingerprint": model.fingerprint,
        "seeded": model.seeded,
        "hyperparameters": asdict(model.hyperparameters),
        "text": model.text_settings.model_dump(mode="json"),
        "settings": model.settings.model_dump(mode="json", exclude={"threads"}),
        "extras": list(fitted),
        "vocabulary": model.vocabulary,
        "lemmas": model.lemmas,
    }
    write_text(folder / _HEAD, json.dumps(head, ensure_ascii=False))


def is_written(folder: Path) -> bool:
    """The head is written last."""
    return (folder / _HEAD).is_file()


def _read_model(study: Study, folder: Path) -> Model:
    try:
        head = json.loads((folder / _HEAD).read_bytes())
        if head["format"] <= FORMAT:
            return _validate_model(_stored_model(study, folder, head))
    except _DAMAGE as error:
        raise UserError(f"The model in {folder} is damaged. Run `legivec train` again.") from error
    raise UserError(f"{folder} was written by a newer legivec (format {head['format']}). Upgrade legivec.")


def current_folders(models_path: Path) -> dict[str, Path]:
    path = models_path / _CURRENT
    if not path.is_file():
        return {}
    try:
        folders = json.loads(path.read_bytes())["models"]
        return {name: models_path / Path(folder).name for name, folder in folders.items()}
    except _DAMAGE as error:
        raise UserError(f"{path} is damaged. Run `legivec train` again.") from error


def publish(models_path: Path, drafts: Mapping[str, Path]) -> None:
    """Make these written models the study's models, and delete the earlier ones."""
    models_path.mkdir(exist_ok=True)
    folders = {name: f"{name}-{secrets.token_hex(4)}" for name in drafts}
    for name, draft in drafts.items():
        shutil.move(draft, models_path / folders[name])
    write_text(models_path / _CURRENT, json.dumps({"format": FORMAT, "models": folders}, indent=2))
    for folder in models_path.iterdir():
        if _FOLDER.fullmatch(folder.name) and folder.name not in folders.values():
            # Windows refuses while another program has the model open; the next training tries again.
            shutil.rmtree(folder, ignore_errors=os.name == "nt")


def _stored_model(study: Study, folder: Path, head: dict[str, Any]) -> Model:
    def mapped(name: str) -> np.ndarray:
        return np.asarray(np.load(folder / Path(f"{name}.npy").name, mmap_mode="r", allow_pickle=False))

    fitted = {name: mapped(f"extra_{name}") for name in head["extras"]}
    settings = TrainSettings(**head["settings"]) if head["format"] > 1 else _format_1_settings(study)
    dictionary = Dictionary.load(folder / "dictionary.npz")
    trained = WordVectors(mapped("words"), mapped("outputs"))
    return Model(
        hyperparameters=Hyperparameters(**head["hyperparameters"]),
        seeded=head["seeded"],
        dictionary=dictionary,
        text_settings=TextSettings(**head["text"]),
        settings=settings,
        vocabulary=head["vocabulary"],
        lemmas=head["lemmas"],
        counts=mapped("counts"),
        tables=WordTables(trained, head["vocabulary"][len(trained.words) :], dictionary, settings),
        weights=mapped("weights") if settings.weigh_words else None,
        text_vectors=mapped("texts"),
        trained_on=mapped("trained_on"),
        readout_fit=ReadoutFit.from_arrays(fitted) if fitted else None,
        stored_fingerprint=head["fingerprint"],
    )


def _format_1_settings(study: Study) -> TrainSettings:
    """Format 1 kept a model's settings only among the study's results."""
    from study.folder.training_facts import read_training_facts  # loads pandas

    facts = read_training_facts(study)
    known = (facts.settings if facts else study.settings.train).model_dump(exclude_none=True)
    # The settings that it lacked had the paper's values, whatever the preset.
    return TrainSettings(**PAPER | known)


def _validate_model(model: Model) -> Model:
    words, trained = len(model.vocabulary), model.tables.trained
    per_word = [model.counts] if model.weights is None else [model.counts, model.weights]
    if not (
        trained.words.shape == trained.outputs.shape
        and trained.words.shape[1:] == (padded_width(model.hyperparameters.dimensions),)
        and np.count_nonzero(model.counts) <= len(trained.words) <= words
        and all(array.shape == (words,) for array in per_word)
    ):
        raise ValueError("The tables do not match the vocabulary.")
    if model.counts.min() < 0 or not model.counts.any():
        raise ValueError("The counts are not counts.")
    return model
