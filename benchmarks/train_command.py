"""The whole `legivec train` command on both engines, at equal threads, with the F-scores that each reaches.

python benchmarks/train_command.py STUDY [--unlabelled 20000] [--threads 2] [--preset auto] [--avx2]

Each engine gets a new copy of the study, so both tokenise. Both infer and score with the same code. Kernels
are compiled beforehand. --avx2 keeps Numba and OpenBLAS, which gensim calls, from using AVX-512.
"""

import argparse
import os
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from measuring import measure
from training_setup import print_row

from study.corpus.scores import polarity_f_by_seed
from study.folder import Study
from study.folder.results import Result

_AVX2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+fma", "OPENBLAS_CORETYPE": "Haswell"}
_MODELS = ("seeded-dbow", "seeded-dm", "random-dbow", "random-dm")


def train(source, corpus, unlabelled, *options):
    """Seconds on the clock and of CPU, and each model's two-class F."""
    with TemporaryDirectory() as folder:
        study = Study.create(Path(folder), source.settings, corpus, islice(source.unlabelled(), unlabelled))
        seconds, cpu, _ = measure("-m", "legivec", "train", folder, *options)
        predictions = study.read_result(Result.PREDICTIONS)
    scores = {} if predictions is None else polarity_f_by_seed(predictions)[2].droplevel("seed")
    return seconds, cpu, [100 * scores.get(name, float("nan")) for name in _MODELS]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("study", type=Study)
    parser.add_argument("--texts", type=int, help="of the corpus; default: all")
    parser.add_argument("--unlabelled", type=int, help="default: all")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--preset", default="auto")
    parser.add_argument("--avx2", action="store_true")
    parser.add_argument("--no-warm-up", action="store_true", help="the kernels are already compiled")
    arguments = parser.parse_args()
    os.environ.update(_AVX2 if arguments.avx2 else {})
    corpus = arguments.study.corpus()
    corpus = corpus[corpus["copy_of"].eq("")]
    corpus = corpus.sample(min(len(corpus), arguments.texts or len(corpus)), random_state=0).sort_index()
    options = "--threads", arguments.threads, "--preset", arguments.preset, "--engine"
    if not arguments.no_warm_up:
        train(arguments.study, corpus.head(50), 0, *options, "native")
    print_row("engine", "seconds", "CPU seconds", *(f"F {name}" for name in _MODELS))
    times = []
    for engine in ("native", "gensim"):
        seconds, cpu, scores = train(arguments.study, corpus, arguments.unlabelled, *options, engine)
        print_row(engine, *(f"{figure:.1f}" for figure in (seconds, cpu, *scores)))
        times.append((seconds, cpu))
    print_row("speed-up", *(f"{slow / fast:.1f}×" for fast, slow in zip(*times, strict=True)))


if __name__ == "__main__":
    main()
