"""Size, coverage and link precision of the bundled dictionary.

python benchmarks/dictionary_quality.py measure en CORPUS.csv
python benchmarks/dictionary_quality.py draw en CORPUS.csv SHEET.tsv KEY.tsv
python benchmarks/dictionary_quality.py score SHEET.tsv KEY.tsv

A corpus has a `text` column. A labeller who has not seen the key fills the sheet's `related` column with 1
(the concept relates to a common sense of the word) or 0.
"""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
from statsmodels.stats.proportion import proportion_confint

from embeddings.dictionary import bundled_dictionary
from embeddings.dictionary.of_study import coverage
from embeddings.languages.tokenizer import Tokenizer
from study.text.language import Language
from tools.dictionary.listed import read_lists

FREQUENT_LINKS = 200
AUTOMATIC_LINKS = 100
DECOYS_PER_LINK = 0.4


def load(language, corpus):
    dictionary = bundled_dictionary(language)
    texts = pd.read_csv(corpus, dtype=str, keep_default_na=False)["text"].tolist()
    return dictionary, Tokenizer(language, core_words=dictionary.words), texts


def link_table(dictionary):
    rows = [(word, concept) for word in dictionary.core_words for concept in dictionary.links(word)]
    links = pd.DataFrame(rows, columns=["word", "concept"])
    return links.assign(listed=links["word"].isin(list(read_lists(dictionary.language))))


def measure(language, corpus):
    dictionary, tokenizer, texts = load(language, corpus)
    links = link_table(dictionary)
    for name, part in [("all", links), ("listed", links[links.listed]), ("automatic", links[~links.listed])]:
        words = part["word"].nunique()
        print(f"{name}: {words:,} core words, {len(part) / words:.1f} links a word")
    shares = links["concept"].value_counts().head(3) / len(dictionary.core_words)
    print("largest concepts:", ", ".join(f"{concept} {share:.1%}" for concept, share in shares.items()))
    share, uncovered = coverage(tokenizer, dictionary, texts)
    print(f"content-word tokens covered: {share:.1%}")
    print("most frequent uncovered:", *uncovered[:30])


def draw(language, corpus, sheet, key, seed):
    dictionary, tokenizer, texts = load(language, corpus)
    frequency = Counter()
    for token, count in Counter(token for text in texts for token in tokenizer.tokens(text)).items():
        frequency[tokenizer.lemma(token)] += count
    links = link_table(dictionary)
    rng = np.random.default_rng(seed)

    def sample(size, weights):
        return links.sample(size, weights=weights, replace=True, random_state=rng)

    def unlinked(word):
        return rng.choice([name for name in dictionary.feature_words if name not in dictionary.links(word)])

    parts = []
    for name, size, weights in [
        ("frequency-weighted", FREQUENT_LINKS, links["word"].map(frequency)),
        ("automatic", AUTOMATIC_LINKS, (~links.listed).astype(float)),
    ]:
        decoys = sample(round(size * DECOYS_PER_LINK), weights)
        parts.append(sample(size, weights).assign(kind=name))
        parts.append(decoys.assign(concept=decoys["word"].map(unlinked), kind="decoy"))
    drawn = pd.concat(parts)
    # A link drawn twice is labelled once and counts twice.
    shown = drawn[["word", "concept"]].drop_duplicates().sample(frac=1, random_state=rng)
    shown.insert(0, "id", range(1, len(shown) + 1))
    shown.assign(related="").to_csv(sheet, sep="\t", index=False)
    drawn.merge(shown).to_csv(key, sep="\t", index=False)


def score(sheet, key):
    labels, drawn = (pd.read_csv(path, sep="\t", dtype=str, keep_default_na=False) for path in (sheet, key))
    judged = drawn.merge(labels, on=["id", "word", "concept"], how="left", validate="many_to_one")
    if len(missing := judged.loc[~judged["related"].isin(["0", "1"]), "id"]):
        raise SystemExit(f"{sheet}: rows changed, missing, or without 0 or 1: ids {', '.join(missing[:10])}")
    for kind, related in (judged["related"] == "1").groupby(judged["kind"]):
        low, high = proportion_confint(related.sum(), len(related), method="wilson")
        print(
            f"{kind}: {related.mean():.1%} of {len(related)} judged related (95% CI {low:.1%} to {high:.1%})"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(required=True)
    for run, arguments in [
        (measure, ["language", "corpus"]),
        (draw, ["language", "corpus", "sheet", "key"]),
        (score, ["sheet", "key"]),
    ]:
        command = commands.add_parser(run.__name__)
        command.set_defaults(run=run)
        for name in arguments:
            command.add_argument(name, type=Language if name == "language" else Path)
    commands.choices["draw"].add_argument("--seed", type=int, default=0)
    options = vars(parser.parse_args())
    options.pop("run")(**options)


if __name__ == "__main__":
    main()
