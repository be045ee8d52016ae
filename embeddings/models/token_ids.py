"""Tokenising once, in parallel, into one array of ids that every model reuses."""

import hashlib
import io
import json
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from itertools import chain, count, islice
from tempfile import TemporaryFile
from typing import BinaryIO

import numpy as np
from joblib import Parallel, delayed

from embeddings.engine import TokenIds
from embeddings.engine.threads import text_batches
from embeddings.languages.tokenizer import Tokenizer
from study.folder import Study
from study.io.array_cache import cache_key, cached_arrays
from study.io.terminal import StepProgress

_BATCH_CHARACTERS = 1_000_000
_LEAST_BATCHES_TO_SHARE = 4  # fewer are done before worker processes have started


@dataclass(frozen=True)
class EncodedTexts:
    types: list[str]  # the token that each id stands for
    lemmas: list[str]  # of each type
    texts: TokenIds
    key: str = ""  # of the cache entry


def encode_texts(texts: Iterable[str], tokenizer: Tokenizer, threads: int = 1) -> EncodedTexts:
    """In memory."""
    ids = io.BytesIO()
    types, lemmas, offsets = _write_ids(texts, tokenizer, ids, threads, lambda done: None)
    return EncodedTexts(types, lemmas, TokenIds(np.frombuffer(ids.getbuffer(), np.int32), offsets))


def encode_study(
    study: Study, texts: list[str], tokenizer: Tokenizer, threads: int, progress: StepProgress
) -> EncodedTexts:
    """`texts` and then the study's unlabelled texts, memory-mapped from the study's cache."""
    with study.unlabelled_path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256")
    for first in range(0, len(texts), 10_000):
        digest.update(json.dumps(texts[first : first + 10_000]).encode())
    sources = [digest.hexdigest(), tokenizer.fingerprint]  # all that the tokens depend on

    def tokenise() -> list[np.ndarray]:
        with study.unlabelled_path.open("rb") as file:
            total = len(texts) + sum(block.count(b"\n") for block in iter(partial(file.read, 1 << 20), b""))
        # Through a file, so that memory does not grow with the corpus.
        with TemporaryFile(dir=study.cache_path) as file:
            everything = chain(texts, study.unlabelled())
            types, lemmas, offsets = _write_ids(
                everything, tokenizer, file, threads, lambda done: progress(0.95 * done / total)
            )
            file.write(bytes(4))  # an empty file cannot be mapped
            file.flush()
            ids = np.memmap(file, np.int32, "r")[:-1]
        progress(1)
        return [ids, offsets, np.frombuffer(json.dumps([types, lemmas]).encode(), np.uint8)]

    ids, offsets, names = cached_arrays(
        study.cache_path / "tokens", sources, ("ids", "offsets", "types"), tokenise
    )
    types, lemmas = json.loads(names.tobytes())
    return EncodedTexts(types, lemmas, TokenIds(ids, offsets), cache_key(sources))


def _write_ids(
    texts: Iterable[str], tokenizer: Tokenizer, file: BinaryIO, threads: int, progress: Callable[[int], None]
) -> tuple[list[str], list[str], np.ndarray]:
    """Returns the types, their lemmas and the offsets. Only a few batches are in memory at a time."""
    batches = text_batches(texts, _BATCH_CHARACTERS)
    first = list(islice(batches, _LEAST_BATCHES_TO_SHARE))
    workers = min(threads, 16) if len(first) == _LEAST_BATCHES_TO_SHARE else 1
    parallel = Parallel(
        workers,
        backend="loky",
        return_as="generator",
        batch_size=1,
        idle_worker_timeout=2,
        # So that a worker finds our packages, and not a user's script of the same name.
        initializer=import_module,
        initargs=("legivec",),
    )
    numbers: dict[str, int] = defaultdict(count().__next__)
    lengths, done = [np.zeros(1, np.int64)], 0
    for types, batch in parallel(delayed(_encode_batch)(tokenizer, texts) for texts in chain(first, batches)):
        file.write(np.array([numbers[token] for token in types], np.int32)[batch.ids].tobytes())
        lengths.append(batch.lengths)
        done += len(batch)
        progress(done)
    types, share = list(numbers), 1 + len(numbers) // workers
    parts = (types[first : first + share] for first in range(0, len(types), share))
    lemmas = parallel(delayed(_lemmas)(tokenizer, part) for part in parts)
    return types, list(chain.from_iterable(lemmas)), np.concatenate(lengths).cumsum()


def _lemmas(tokenizer: Tokenizer, types: list[str]) -> list[str]:
    return list(map(tokenizer.lemma, types))


def _encode_batch(tokenizer: Tokenizer, texts: list[str]) -> tuple[list[str], TokenIds]:
    return TokenIds.numbered(map(tokenizer.tokens, texts))
