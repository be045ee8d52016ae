"""How readable each method is, labelled blind.

    python benchmarks/readability.py sheet STUDY SHEET KEY [--texts 120] [--conditions NAME...]
    python benchmarks/readability.py score ANSWERS KEY
    python benchmarks/readability.py hubs STUDY FILE

`sheet` draws test texts and writes a line for each: number, text, and the top five words of every condition
and of a random control, pooled and shuffled. Keep KEY from the labeller, who writes ANSWERS: `number: word,
word, ...`, the related words of each line. `score` compares the first condition with the others. `hubs`
counts top tens over a file.
"""

import argparse
import re
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from embeddings.methods import open_method
from embeddings.readouts import READOUTS
from embeddings.readouts.reader import Reader, open_reader
from study.corpus.cleaning import masked
from study.corpus.reading import read_texts
from study.folder import Study
from study.methods.method import has_list, top_columns

TOP = 5
CONDITIONS = ["seeded-dbow:blended", "seeded-dbow:mapped", "seeded-dbow", "lookup", "random-dbow"]
RESAMPLES = 10_000


def write_sheet(options):
    study, rng = Study(options.study), np.random.default_rng(options.seed)
    corpus = study.corpus()
    tests = corpus[corpus["split"].eq("test") & corpus["copy_of"].eq("")]
    drawn = tests.iloc[rng.permutation(len(tests))[: 2 * options.texts]]
    methods = {name: open_method(study, name) for name in options.conditions}
    weights = {name: method.corpus_weights(drawn) for name, method in methods.items()}
    # Every condition is scored on the same texts, so one that any of them cannot list is passed over.
    usable = np.flatnonzero(np.all([has_list(matrix) for matrix in weights.values()], axis=0))[
        : options.texts
    ]
    lists = {
        name: [
            [method.feature_words[i] for i in row if i >= 0]
            for row in top_columns(weights[name][usable], TOP)
        ]
        for name, method in methods.items()
    }
    vocabulary = methods[options.conditions[0]].feature_words
    lists["control"] = [rng.choice(vocabulary, TOP, replace=False) for _ in usable]
    rows = [
        (name, line, rank, word)
        for name in lists
        for line, words in enumerate(lists[name], 1)
        for rank, word in enumerate(words, 1)
    ]
    key = pd.DataFrame(rows, columns=["condition", "line", "rank", "word"])
    key.to_csv(options.key, index=False, encoding="utf-8")
    pooled = key.groupby("line")["word"].agg(lambda words: ", ".join(rng.permutation(sorted(set(words)))))
    lines = [
        f"{line}\t{' '.join(masked(text).split())}\t{pooled[line]}\n"
        for line, text in enumerate(drawn["text"].iloc[usable], 1)
    ]
    options.sheet.write_text("".join(lines), encoding="utf-8")
    print(f"{len(usable)} texts; {usable[-1] + 1 - len(usable)} passed over for want of a known word.")


def read_answers(path, key):
    offered = key.groupby("line")["word"].agg(lambda words: {word.lower() for word in words})
    answers = {}
    for row in filter(str.strip, path.read_text(encoding="utf-8-sig").splitlines()):
        if not (parts := re.fullmatch(r"\s*(\d+)[\s:.：]*(.*)", row)) or int(parts[1]) not in offered:
            sys.exit(f"Not the number of a line and its words: {row}")
        line = int(parts[1])
        answers[line] = {word.strip().lower() for word in re.split("[,、，]", parts[2])} - {"", "-"}
        if strange := answers[line] - offered[line]:
            sys.exit(f"Line {line} does not offer: {', '.join(sorted(strange))}")
    if missing := sorted(set(offered.index) - set(answers)):
        sys.exit(f"No answer for lines {missing}. Where no word relates, give the number alone.")
    return answers


def score(options):
    """Intervals are 95% percentile bootstraps over texts, with the same draws for every condition."""
    key = pd.read_csv(options.key, dtype={"word": str}, keep_default_na=False)
    answers = read_answers(options.answers, key)
    key["related"] = [
        word.lower() in answers[line] for line, word in zip(key["line"], key["word"], strict=True)
    ]
    draws = np.random.default_rng(0).integers(len(answers), size=(RESAMPLES, len(answers)))

    def rates(condition, top):
        """The rate, then its resamples."""
        rows = key[key["condition"].eq(condition) & key["rank"].le(top)]
        by_text = (
            rows.groupby("line")["related"].mean().reindex(sorted(answers), fill_value=0).to_numpy(float)
        )
        return 100 * np.append(by_text.mean(), by_text[draws].mean(axis=1))

    def shown(values, form):
        low, high = np.percentile(values[1:], [2.5, 97.5])
        return f"{values[0]:{form}} [{low:{form}}, {high:{form}}]"

    first, *_ = conditions = key["condition"].unique()
    print(f"{len(answers)} texts\n")
    print(f"| Condition | Top-1 | Top-5 | {first} minus this, Top-5 |\n|---|---|---|---|")
    for condition in conditions:
        top_1, top_5 = rates(condition, 1), rates(condition, TOP)
        lead = "" if condition == first else shown(rates(first, TOP) - top_5, "+.1f")
        print(f"| {condition} | {shown(top_1, '.1f')} | {shown(top_5, '.1f')} | {lead} |")


def hubs(options):
    study = Study(options.study)
    texts = read_texts(options.file, study.language)["text"]
    texts = texts.sample(min(len(texts), options.texts), random_state=0)
    for name in ("seeded-dbow", "seeded-dm"):
        model = open_reader(study, name).model
        vectors = model.embed(texts)
        for readout in READOUTS:
            best = top_columns(Reader(model, readout).weights(texts, vectors)[vectors.any(axis=1)], 10)
            shares = np.bincount(best[best >= 0]) / len(best)
            worst = (f"{model.feature_words[i]} {shares[i]:.1%}" for i in np.argsort(-shares)[:3])
            print(f"{name}:{readout}, {len(best):,} texts: {', '.join(worst)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    steps = parser.add_subparsers(required=True)
    for name, step, paths in (
        ("sheet", write_sheet, "study sheet key"),
        ("score", score, "answers key"),
        ("hubs", hubs, "study file"),
    ):
        command = steps.add_parser(name)
        command.set_defaults(step=step)
        for path in paths.split():
            command.add_argument(path, type=Path)
    steps.choices["sheet"].add_argument("--texts", type=int, default=120)
    steps.choices["sheet"].add_argument("--conditions", nargs="+", default=CONDITIONS)
    steps.choices["sheet"].add_argument("--seed", type=int, default=1)
    steps.choices["hubs"].add_argument("--texts", type=int, default=100_000)
    options = parser.parse_args()
    options.step(options)


if __name__ == "__main__":
    main()
