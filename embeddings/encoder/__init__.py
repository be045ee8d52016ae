"""Strings into unit vectors, by any sentence-transformers model. Each string is encoded once per study."""

import hashlib
import json
import re
import sqlite3
from collections.abc import Sequence
from contextlib import closing, nullcontext
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from embeddings.dictionary.seeds import unit_rows
from embeddings.encoder.runtime import ExactModel, Int8Model, ModelSource, cannot_load, has_gpu, load_model
from study.errors import UserError
from study.folder import Study
from study.io.array_cache import cache_key
from study.io.files import write_text
from study.io.terminal import no_progress, progress_bars

REVISIONS = "encoder-revisions.json"
_INT8_VERSION = 1  # raise it when the conversion changes
_MODEL_FILES = {".safetensors", ".json", ".txt", ".model"}
_BATCH = 128


class SentenceEncoder:
    """The model is loaded only when a string is not in the cache. An interruption loses one batch."""

    def __init__(self, study: Study, model: str | None = None) -> None:
        require_encoder_extra()
        from platformdirs import user_cache_path

        model = model or study.settings.encoder.model
        # The E5 models were trained with this prompt, and do not declare it.
        prompt = "query: " if re.search(r"\be5-", Path(model).name, re.IGNORECASE) else ""
        if (folder := Path(model)).is_dir():
            # A folder's path may name its user, and this name is published with the results.
            self.name, self.revision = folder.resolve().name, _folder_digest(folder)
            self._source = ModelSource(model, None, prompt)
        else:
            self.name, self.revision = _pinned_revision(study, model)
            self._source = ModelSource(self.name, self.revision, prompt)
        self.origin = f"{self.name}@{self.revision[:12]}"
        self.model_key = cache_key([self.revision, prompt])
        self.user_cache = user_cache_path("legivec") / "encoders" / self.model_key
        converted = self.user_cache / f"int8-{_INT8_VERSION}"
        exact = study.settings.encoder.exact
        # A converted model shows that no GPU was found, and to look again takes seconds.
        self.on_gpu = (exact or not converted.is_dir()) and has_gpu()
        self._int8_folder = None if self.on_gpu or exact else converted
        self.fingerprint = cache_key([self.model_key, self._int8_folder and converted.name])
        self._cache_file = study.cache_path / "encodings" / f"{self.fingerprint}.db"

    def encode(self, strings: Sequence[str], what: str = "texts") -> np.ndarray:
        """Float32, a row for each of one or more strings. `what` names them on the progress bar."""
        self._cache_file.parent.mkdir(parents=True, exist_ok=True)
        try:
            with closing(sqlite3.connect(self._cache_file, timeout=60)) as stored:
                found = self._vectors(set(strings), stored, what)
        except sqlite3.DatabaseError as error:
            raise UserError(f"Cannot use {self._cache_file}: {error}. It is safe to delete.") from error
        rows = np.frombuffer(b"".join(found[string] for string in strings), np.float16)
        return rows.reshape(len(strings), -1).astype(np.float32)

    def _vectors(self, strings: set[str], stored: sqlite3.Connection, what: str) -> dict[str, bytes]:
        stored.execute("CREATE TABLE IF NOT EXISTS vectors (digest BLOB PRIMARY KEY, vector BLOB)")
        found, query = {}, "SELECT vector FROM vectors WHERE digest = ?"
        for string in strings:
            if row := stored.execute(query, [text_digest(string)]).fetchone():
                found[string] = row[0]
        # By length, so that a batch needs little padding.
        missing = sorted(strings - found.keys(), key=lambda string: (len(string), string))
        if not missing:
            return found
        model = load_model(self._source, self._int8_folder)
        work = np.cumsum([len(string) + 8 for string in missing])
        with progress_bars() if len(missing) > _BATCH else nullcontext(no_progress) as progress:
            for first in range(0, len(missing), _BATCH):
                batch = missing[first : first + _BATCH]
                vectors = [vector.tobytes() for vector in _encode_whole(model, batch).astype(np.float16)]
                found.update(zip(batch, vectors, strict=True))
                with stored:
                    rows = zip(map(text_digest, batch), vectors, strict=True)
                    stored.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)
                progress(f"Encoding {len(missing):,} {what}", work[first + len(batch) - 1] / work[-1])
        return found


def require_encoder_extra() -> None:
    if not all(map(find_spec, ["sentence_transformers", "onnx", "onnxruntime", "platformdirs"])):
        raise UserError('This needs the extra `encoder`. In legivec\'s folder, run: pip install ".[encoder]"')


def centred_rows(vectors: np.ndarray) -> np.ndarray:
    """Unit rows less their mean. All of an encoder's vectors share a direction that says nothing."""
    return unit_rows(vectors - vectors.mean(axis=0))


def text_digest(string: str) -> bytes:
    return hashlib.blake2b(string.encode(errors="replace"), digest_size=16).digest()


def _pinned_revision(study: Study, model: str) -> tuple[str, str]:
    """The name on the hub, and the commit that NAME or NAME@REVISION stood for when the study first asked."""
    name, _, revision = model.partition("@")
    name, path = name if "/" in name else f"sentence-transformers/{name}", study.path / REVISIONS
    try:
        pinned = {key: str(commit) for key, commit in json.loads(path.read_bytes()).items()}
    except FileNotFoundError:
        pinned = {}
    except (ValueError, AttributeError) as error:
        raise UserError(f"{path} is damaged. Restore it, or delete it to use the newest revision.") from error
    if model not in pinned:
        from huggingface_hub import snapshot_download
        from huggingface_hub.utils import disable_progress_bars

        try:
            with disable_progress_bars():
                snapshot = snapshot_download(name, revision=revision or None, allow_patterns="modules.json")
        except (OSError, ValueError) as error:
            raise cannot_load(model, error) from error
        pinned[model] = Path(snapshot).name
        write_text(path, json.dumps(pinned, indent=2))
    return name, pinned[model]


def _folder_digest(folder: Path) -> str:
    """Of the weights, the tokenizer and the configuration, wherever the folder lies."""
    digests = {}
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder).as_posix()
        if path.suffix in _MODEL_FILES and path.is_file() and not name.startswith("."):
            with path.open("rb") as file:
                digests[name] = hashlib.file_digest(file, "sha256").hexdigest()
    return cache_key(digests)


def _encode_whole(model: ExactModel | Int8Model, strings: Sequence[str]) -> np.ndarray:
    """A model drops what is past its limit, so a long text is the sum of its pieces."""
    model.tokenizer.no_truncation()
    pieces = [_pieces(model, string.encode(errors="replace").decode()) for string in strings]
    flat = [piece for parts in pieces for piece in parts]
    vectors = unit_rows(model.vectors(flat)) * np.array([[len(piece) + 1] for piece in flat])
    return unit_rows(np.add.reduceat(vectors, np.cumsum([0, *map(len, pieces[:-1])])))


def _pieces(model: ExactModel | Int8Model, string: str) -> list[str]:
    if len(string) < 2 or len(model.tokenizer.encode(model.prompt + string)) <= model.limit:
        return [string]
    middle = len(string) // 2
    cut = space if (space := string.find(" ", middle, middle + middle // 2)) > 0 else middle
    return _pieces(model, string[:cut]) + _pieces(model, string[cut:])
