"""Word vectors in word2vec's formats: a line with the two sizes, then each word, a space and its vector."""

import gzip
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

import numpy as np

from study.errors import UserError
from study.io.files import write_outputs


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
