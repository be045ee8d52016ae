"""Strings into unit vectors, by any sentence-transformers model. Each string is encoded once per study."""

from __future__ import annotations

import hashlib
import sqlite3
from collections.abc import Sequence
from contextlib import ExitStack, closing
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from study.errors import UserError
from study.folder import Study
from study.io.array_cache import cache_key, file_stamp
from study.io.terminal import no_progress, progress_bars

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer

_BATCH = 128


class SentenceEncoder:
    """The model is loaded only when a string is not in the cache. An interruption loses one batch."""

    def __init__(self, model: str, cache_folder: Path) -> None:
        self._model = model
        folder = Path(model)
        # A folder's path may name its user, and this name is published with the results.
        self.name = folder.resolve().name if folder.is_dir() else model
        files = sorted(folder.rglob("*.safetensors")) if folder.is_dir() else []
        self.fingerprint = cache_key([self.name, [file_stamp(file) for file in files]])
        self._cache_file = cache_folder / "encodings" / f"{self.fingerprint}.db"

    @classmethod
    def of(cls, study: Study, model: str | None = None) -> SentenceEncoder:
        return cls(model or study.settings.encoder.model, study.cache_path)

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
        found = {}
        for string in strings:
            if row := stored.execute(
                "SELECT vector FROM vectors WHERE digest = ?", [_digest(string)]
            ).fetchone():
                found[string] = row[0]
        # By length, so that a batch needs little padding.
        missing = sorted(strings - found.keys(), key=lambda string: (len(string), string))
        if not missing:
            return found
        model, work = load_encoder(self._model), np.cumsum([len(string) + 8 for string in missing])
        with ExitStack() as stack:
            progress = stack.enter_context(progress_bars()) if len(missing) > _BATCH else no_progress
            for first in range(0, len(missing), _BATCH):
                batch = missing[first : first + _BATCH]
                vectors = [vector.tobytes() for vector in _encode_whole(model, batch).astype(np.float16)]
                found.update(zip(batch, vectors, strict=True))
                with stored:
                    rows = zip(map(_digest, batch), vectors, strict=True)
                    stored.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)
                progress(f"Encoding {len(missing):,} {what}", work[first + len(batch) - 1] / work[-1])
        return found


def require_encoder_extra() -> None:
    if find_spec("sentence_transformers") is None:
        raise UserError('This needs the extra `encoder`. In legivec\'s folder, run: pip install ".[encoder]"')


@cache
def load_encoder(name: str) -> SentenceTransformer:
    """From a folder or the model hub. Only data is read: no code that comes with a model, and no pickle."""
    require_encoder_extra()
    from safetensors import SafetensorError
    from sentence_transformers import SentenceTransformer
    from transformers.utils.logging import disable_progress_bar

    disable_progress_bar()
    try:
        return SentenceTransformer(name, trust_remote_code=False, model_kwargs={"use_safetensors": True})
    except (OSError, ValueError, SafetensorError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise UserError(
            f"Cannot load the encoder {name}: {cause}\nGive a model's name on the hub, or a folder that "
            "holds one. It needs safetensors weights, and no code of its own."
        ) from error


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    """Rows of length 1; a row of zeros stays so."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-6)


def centred_rows(vectors: np.ndarray) -> np.ndarray:
    """Unit rows less their mean. All of an encoder's vectors share a direction that says nothing."""
    return unit_rows(vectors - vectors.mean(axis=0))


def _encode_whole(model: SentenceTransformer, strings: Sequence[str]) -> np.ndarray:
    """A model drops what is past its limit, so a long text is the sum of its pieces."""
    pieces = [_pieces(model, string) for string in strings]
    flat = [piece for parts in pieces for piece in parts]
    vectors = model.encode(flat, batch_size=64, normalize_embeddings=True, show_progress_bar=False)
    starts = np.cumsum([0, *map(len, pieces[:-1])])
    return unit_rows(np.add.reduceat(vectors * np.array([[len(piece) + 1] for piece in flat]), starts))


def _pieces(model: SentenceTransformer, string: str) -> list[str]:
    limit = model.max_seq_length or np.inf
    if len(string) < limit / 4 or len(model.tokenizer(string, verbose=False)["input_ids"]) <= limit:
        return [string]
    middle = len(string) // 2
    cut = space if (space := string.find(" ", middle, middle + middle // 2)) > 0 else middle
    return _pieces(model, string[:cut]) + _pieces(model, string[cut:])


def _digest(string: str) -> bytes:
    return hashlib.blake2b(string.encode(errors="replace"), digest_size=16).digest()
