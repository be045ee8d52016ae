"""F-score, word similarity and seed correlation of seeded models from both engines, as means over seeds.

python benchmarks/training_quality.py STUDY... [--similarity FILE...]

Word-only models are scored on the sum of a text's word vectors. Needs no quiet machine.
"""

from functools import partial
from pathlib import Path

import numpy as np
from training_setup import f_score, print_row, sentiment_rows, study_parser, training_sets

from embeddings.experiments.measures import (
    frequent_core_words,
    phrase_vector,
    seed_correlation,
    word_similarity,
)
from embeddings.experiments.word_pairs import pair_sets
from study.text.language import Language


def text_vectors(model, texts):
    if model.hyperparameters.architecture.has_text_vectors:
        return model.infer(texts)
    return np.array([model.word_vectors[texts[i]].sum(axis=0) for i in range(len(texts))])


def similarity(model, sets):
    """Over trained words only: the others keep their seeds, which would flatter both engines alike."""
    index = {word: row for word, row in model.index.items() if model.counts[row]}

    def vector(word, head_first):
        return phrase_vector(model.tokenizer.tokens(word), index, model.word_vectors, head_first)

    found = [word_similarity(s.pairs, partial(vector, head_first=s.head_first))[0] for s in sets]
    return np.mean([rho for rho in found if rho is not None] or [np.nan])


def measure(whole, training, hyper, threads, rows, sets):
    model = training.fit(hyper, seeded=True, threads=threads)
    labels, fitted, tested = rows
    texts = whole.corpus_ids(model)
    score = f_score(
        *(part for r in (fitted, tested) for part in (text_vectors(model, texts.take(r)), labels[r]))
    )
    core = frequent_core_words(training.vocabulary.counts, training.seeds)
    return score, similarity(model, sets), seed_correlation(training.seeds[core], model.word_vectors[core])


def main():
    parser = study_parser(__doc__, tokens=300_000)
    parser.add_argument("--similarity", nargs="*", type=Path, default=[], help="Japanese word pairs")
    parser.add_argument("--engines", nargs="+", default=["native", "gensim"])
    parser.add_argument("--epochs", type=int, default=5)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--threads", type=int, default=1)
    arguments = parser.parse_args()
    print_row("study", "preset", "architecture", "engine", "F-score", "similarity", "seed correlation")
    for study, preset, whole, training in training_sets(arguments):
        sets = pair_sets(arguments.similarity if study.language is Language.JA else [], study.language)
        rows = sentiment_rows(study)
        for architecture in arguments.architectures:
            for engine in arguments.engines:
                chosen = training.with_settings({"engine": engine, "epochs": arguments.epochs})
                hypers = [chosen.hyperparameters(architecture, seed=1 + n) for n in range(arguments.seeds)]
                found = np.array(
                    [measure(whole, chosen, h, arguments.threads, rows, sets) for h in hypers], float
                )
                cells = zip(found.mean(axis=0), found.std(axis=0), (1, 3, 3), strict=True)
                figures = (f"{mean:.{digits}f} ± {spread:.{digits}f}" for mean, spread, digits in cells)
                print_row(study.path.name, preset, architecture, engine, *figures)


if __name__ == "__main__":
    main()
