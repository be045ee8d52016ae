"""Sentence encodings, cached because they take most of a build's time."""

from pathlib import Path

import numpy as np

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def encode(texts: list[str], model: str, cache: Path) -> np.ndarray:
    """One row of length 1 for each text."""
    path = cache / f"{model.split('/')[-1]}.npz"
    known: dict[str, np.ndarray] = {}
    if path.exists():
        with np.load(path) as stored:
            known = dict(zip(stored["texts"].tobytes().decode().split("\n"), stored["rows"], strict=True))
    if missing := sorted(set(texts) - known.keys()):
        known.update(zip(missing, _run_encoder(missing, model), strict=True))
        cache.mkdir(parents=True, exist_ok=True)
        np.savez(path, texts=np.frombuffer("\n".join(known).encode(), np.uint8), rows=list(known.values()))
    return np.array([known[text] for text in texts], dtype=np.float32)


def _run_encoder(texts: list[str], model: str) -> np.ndarray:
    import torch
    from sentence_transformers import SentenceTransformer

    encoder = SentenceTransformer(model, device="cpu").to(torch.bfloat16)
    encoder.max_seq_length = 24  # a definition's first words carry its topic
    return encoder.encode(texts, batch_size=128, normalize_embeddings=True).astype(np.float16)
