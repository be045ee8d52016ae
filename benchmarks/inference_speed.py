"""Batch inference against a loop over gensim's infer_vector, with the same weights, texts and epochs.

python benchmarks/inference_speed.py STUDY... [--texts 500] [--quality]

--quality also gives the F-score of both kinds of vectors, which takes gensim much longer.
"""

import time

import numpy as np
from training_setup import f_score, print_row, sentiment_rows, study_parser, training_sets

from embeddings.engine import WordVectors
from embeddings.engine.reference import gensim_model


def timed(function, *arguments):
    started = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - started


def gensim_loop(model):
    hyper, trained = model.hyperparameters, np.count_nonzero(model.counts)
    weights = WordVectors(model.word_vectors[:trained], model.output_vectors[:trained])
    reference = gensim_model(model.counts[:trained], hyper, weights, 1, 1)
    return lambda texts: np.array([reference.infer_vector(text, epochs=hyper.text_epochs) for text in texts])


def compare(model, texts, rows, arguments):
    labels, fitted, tested = rows
    loop = gensim_loop(model)

    def for_gensim(some):
        return [list(map(str, texts[row].tolist())) for row in some]

    def for_native(some):
        return [[model.vocabulary[word] for word in texts[row]] for row in some]

    sample = fitted[: arguments.texts]
    slow = timed(loop, for_gensim(sample))
    model.infer(for_native(sample[:1]))
    fast = [
        np.median([timed(model.infer, for_native(sample), n) for _ in range(3)])
        for n in (1, arguments.threads)
    ]
    cells = [f"{len(sample) / slow:,.0f}", *(f"{len(sample) / s:,.0f} ({slow / s:.1f}×)" for s in fast)]
    for infer, tokens in ((loop, for_gensim), (model.infer, for_native)) if arguments.quality else ():
        score = f_score(infer(tokens(fitted)), labels[fitted], infer(tokens(tested)), labels[tested])
        cells.append(f"{score:.1f}")
    return cells


def main():
    parser = study_parser(__doc__, tokens=0)
    parser.set_defaults(architectures=["dbow", "dm"])
    parser.add_argument("--texts", type=int, default=500)
    parser.add_argument("--epochs", type=int, default=1, help="of training")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--quality", action="store_true")
    arguments = parser.parse_args()
    columns = ["gensim texts/s", "native, 1 thread", f"native, {arguments.threads} threads"]
    print_row("study", "preset", "architecture", *columns, *["gensim F", "native F"] * arguments.quality)
    for study, preset, whole, training in training_sets(arguments):
        rows = sentiment_rows(study, 3000)
        for architecture in arguments.architectures:
            hyper = training.hyperparameters(architecture, epochs=arguments.epochs)
            model = training.fit(hyper, seeded=False, threads=arguments.threads)
            print_row(
                study.path.name,
                preset,
                architecture,
                *compare(model, whole.corpus_ids(model), rows, arguments),
            )


if __name__ == "__main__":
    main()
