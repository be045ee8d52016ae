"""Models on disk: a folder of .npy and JSON each, and models/current.json to say which folders count.

Replacing that one file swaps all four models at once, so a study never holds a mixed or partial set.
"""

import gzip
import json
import os
import re
import secrets
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from embeddings.dictionary import Dictionary
from embeddings.dictionary.seeds import Seeds
from embeddings.engine import Hyperparameters, WordVectors
from embeddings.engine.tables import padded_width
from embeddings.models.model import BlendFit, Model, mean_vector
from embeddings.models.senses import Senses
from embeddings.models.terms import TermVectors
from study.errors import UserError
from study.folder import Study, StudyOrPath
from study.io.arrays import mapped_array
from study.io.files import replacing, write_outputs, write_text
from study.methods.model_names import ModelName
from study.settings.sections import TextSettings
from study.settings.train import RETIRED_SETTINGS, RecordedSettings

FORMAT = 3
_CURRENT = "current.json"
_HEAD = "model.json"
_FOLDER = re.compile(r"(seeded|random)-(dbow|dm)-[0-9a-f]{8}")
_DAMAGE = (OSError, ValueError, LookupError, TypeError, AttributeError, EOFError)


def load_model(study: StudyOrPath, name: str) -> Model:
    """Open one of a trained study's models. Its arrays are memory-mapped, so it opens at once.

    Args:
        study: A study that `legivec train` has been run on, or its folder.
        name: "seeded-dbow", "seeded-dm", "random-dbow" or "random-dm".

    Returns:
        The model, which turns texts into vectors with one dimension per feature word. It has
        the methods `embed`, `infer` and `keyed_vectors`, and the attributes `feature_words`, `vocabulary`,
        `word_vectors`, `text_vectors` (a row for each text of the corpus) and `settings`.

    Example:
        >>> model = legivec.load_model("my-study", "seeded-dbow")
        >>> model.embed(["My battery died again"]).shape == (1, len(model.feature_words))
        True
    """
    study, name = Study.of(study), ModelName.parse(name)
    if not (folder := current_folders(study.models_path).get(name)):
        raise UserError(f"{study.path} has no trained model. Run `legivec train` first.")
    try:
        head = json.loads((folder / _HEAD).read_bytes())
        if head["format"] <= FORMAT:
            return _validate_model(_stored_model(study, folder, head))
    except _DAMAGE as error:
        raise UserError(f"The model in {folder} is damaged. Run `legivec train` again.") from error
    raise UserError(f"{folder} was written by a newer legivec (format {head['format']}). Upgrade legivec.")


def write_model(model: Model, folder: Path) -> None:
    fitted = model.fitted_arrays()
    arrays = {
        "words": model.trained.words,
        "outputs": model.trained.outputs,
        "counts": model.counts,
        "texts": model.text_vectors,
        "trained_on": model.trained_on,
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
        "settings": model.settings.model_dump(mode="json", exclude={"threads", *RETIRED_SETTINGS}),
        "extras": list(fitted),
        "vocabulary": model.vocabulary,
        "lemmas": model.lemmas,
    }
    write_text(folder / _HEAD, json.dumps(head, ensure_ascii=False))


def is_written(folder: Path) -> bool:
    """The head is written last."""
    return (folder / _HEAD).is_file()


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
        return mapped_array(folder / Path(f"{name}.npy").name)

    def part(kind: Any) -> Any:
        names = [field.name for field in fields(kind)]
        return kind(*map(arrays.__getitem__, names)) if names[0] in arrays else None

    dictionary = Dictionary.load(folder / "dictionary.npz")
    arrays = {name: mapped(name) for name in ("words", "outputs", "counts", "texts", "trained_on")}
    arrays |= {name: mapped(f"extra_{name}") for name in head["extras"]}
    if head["format"] < FORMAT:
        _convert_older(study, head, arrays, dictionary)
    settings, senses = RecordedSettings(**head["settings"]), part(Senses)
    links = senses.applied_to(dictionary) if senses else dictionary
    return Model(
        hyperparameters=Hyperparameters(**head["hyperparameters"]),
        seeded=head["seeded"],
        dictionary=dictionary,
        text_settings=TextSettings(**head["text"]),
        settings=settings,
        vocabulary=head["vocabulary"],
        lemmas=head["lemmas"],
        counts=arrays["counts"],
        trained=WordVectors(arrays["words"], arrays["outputs"]),
        unseen_seeds=Seeds(links, head["vocabulary"][len(arrays["words"]) :], settings),
        senses=senses,
        terms=part(TermVectors),
        word_shares=mapped("weights") if settings.weigh_words else None,
        text_vectors=arrays["texts"],
        trained_on=arrays["trained_on"],
        centre=arrays["centre"],
        blend=part(BlendFit),
        stored_fingerprint=head["fingerprint"],
    )


def _convert_older(
    study: Study, head: dict[str, Any], arrays: dict[str, np.ndarray], links: Dictionary
) -> None:
    """Fill in what formats 1 and 2 did not store, so that such a model reads texts as it did."""
    for name in RETIRED_SETTINGS:
        head["hyperparameters"].pop(name, None)
    if head["format"] > 1:
        return
    from study.folder.training_facts import read_training_facts  # loads pandas

    # Format 1 kept the settings among the results, gave random models no centre, and blended no word sums.
    facts = read_training_facts(study)
    head["settings"] = facts.settings.model_dump() if facts else {}
    arrays.setdefault("centre", mean_vector(arrays["texts"][arrays["trained_on"]]))
    nothing = np.zeros(len(links.feature_words), np.float32)
    scales = np.zeros(len(arrays["counts"]), np.float32)
    arrays |= {"word_drift": nothing, "word_scales": scales, "sum_centre": nothing, "sum_weight": nothing[:1]}


def _validate_model(model: Model) -> Model:
    words, trained = len(model.vocabulary), model.trained
    per_word = [model.counts] if model.word_shares is None else [model.counts, model.word_shares]
    if not (
        trained.words.shape == trained.outputs.shape
        and trained.words.shape[1:] == (padded_width(model.hyperparameters.dimensions),)
        and np.count_nonzero(model.counts) <= len(trained.words) <= words
        and all(array.shape == (words,) for array in per_word)
        and (not model.terms or model.terms.fits(len(trained.words), model.hyperparameters.dimensions))
    ):
        raise ValueError("The tables do not match the vocabulary.")
    if model.counts.min() < 0 or not model.counts.any():
        raise ValueError("The counts are not counts.")
    return model


def write_vectors(
    file: BinaryIO | gzip.GzipFile, words: Sequence[str], vectors: np.ndarray, binary: bool
) -> None:
    file.write(b"%d %d\n" % vectors.shape)
    line = b" ".join([b"%.9g"] * vectors.shape[1])  # nine digits restore a float32 exactly
    for word, vector in zip(words, vectors, strict=True):
        numbers = vector.astype("<f4").tobytes() if binary else line % tuple(vector.tolist())
        file.write(b"%s %s\n" % ("_".join(word.split()).encode(), numbers))


def save_vectors(path: Path, words: Sequence[str], vectors: np.ndarray, binary: bool) -> None:
    if path.is_dir():
        raise UserError(f"{path} is a folder. Give a file name, such as {path / 'vectors.txt'}.")

    def write(draft: Path) -> None:
        with gzip.open(draft, "wb", 1) if path.suffix == ".gz" else draft.open("wb") as file:
            write_vectors(file, words, vectors, binary)

    write_outputs(path.parent, {path.name: write}, writer=f"vectors {path.name}")
