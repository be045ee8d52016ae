"""The study's sentence encoder: how well it finds a user's concepts, and how fast it runs.

python benchmarks/encoder.py concepts STUDY TEXTS LABELS [--conditions encoder seeded-dbow ...]
python benchmarks/encoder.py speed STUDY [--texts 500]

TEXTS has the columns text_id and text, and LABELS text_id and concept; neither is in the study's corpus. The
figure is the mean average precision (AP) over the concepts that have five texts or more.

`speed` encodes the same texts with legivec and with sentence-transformers as it comes, each after a warm-up.
OMP_NUM_THREADS sets the threads of both.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score

from embeddings.encoder import SentenceEncoder, centred_rows
from embeddings.encoder.seeded import without_addresses
from embeddings.methods import open_method
from study.folder import Study

LEAST_TEXTS, WARM_UP = 5, 8


def concepts(study, options):
    texts, labels = (
        pd.read_csv(path, dtype=str, na_filter=False) for path in (options.texts, options.labels)
    )
    methods = {name: open_method(study, name) for name in options.conditions}
    names = list(next(iter(methods.values())).feature_words)
    holds = pd.crosstab(labels["text_id"], labels["concept"])
    holds = holds.reindex(index=texts["text_id"], columns=names, fill_value=0).to_numpy() > 0
    common, encode = holds.sum(axis=0) >= LEAST_TEXTS, SentenceEncoder(study).encode
    encodings = encode([without_addresses(text) for text in texts["text"]])
    weights = {"Centred cosine": centred_rows(encodings) @ centred_rows(encode(names)).T}
    weights |= {name: method.weights(texts["text"].tolist()) for name, method in methods.items()}
    print("| Method | AP |\n|---|---|")
    for name, scores in weights.items():
        print(f"| {name} | {100 * average_precision_score(holds[:, common], scores[:, common]):.1f} |")


def speed(study, options):
    from sentence_transformers import SentenceTransformer

    texts = study.corpus()["text"].drop_duplicates().sample(options.texts + WARM_UP, random_state=0).tolist()
    print("| Encoder | Texts a second | Texts a second of CPU |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as empty:
        study.cache_path = Path(empty)
        theirs = SentenceTransformer(study.settings.encoder.model).encode
        vectors = []
        for name, encode in {
            "sentence-transformers": theirs,
            "legivec": SentenceEncoder(study).encode,
        }.items():
            encode(texts[:WARM_UP])
            clock, cpu = time.perf_counter(), time.process_time()
            vectors.append(encode(texts[WARM_UP:]))
            clock, cpu = time.perf_counter() - clock, time.process_time() - cpu
            print(f"| {name} | {options.texts / clock:.1f} | {options.texts / cpu:.1f} |")
    cosines = np.sum(vectors[0] * vectors[1], axis=1) / np.linalg.norm(vectors[0], axis=1)
    print(f"\nCosine between their vectors: mean {cosines.mean():.3f}, least {cosines.min():.3f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(required=True)
    for function in (concepts, speed):
        command = commands.add_parser(function.__name__)
        command.set_defaults(run=function)
        command.add_argument("study", type=Study)
    for name in ("texts", "labels"):
        commands.choices["concepts"].add_argument(name, type=Path)
    commands.choices["concepts"].add_argument("--conditions", nargs="+", default=["encoder", "lookup"])
    commands.choices["speed"].add_argument("--texts", type=int, default=500)
    options = parser.parse_args()
    options.run(options.study, options)


if __name__ == "__main__":
    main()
