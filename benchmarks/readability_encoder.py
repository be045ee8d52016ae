"""Cosines of texts and feature words under a sentence encoder, for readability.py: JSON in, JSON out.

A program of its own, so that PyTorch can stay out of the project's environment.
"""

import json
import sys

from sentence_transformers import SentenceTransformer

if __name__ == "__main__":
    request = json.load(sys.stdin)
    encoder = SentenceTransformer(request["model"])
    texts, words = (encoder.encode(request[part], normalize_embeddings=True) for part in ("texts", "words"))
    json.dump((texts @ words.T).tolist(), sys.stdout)
