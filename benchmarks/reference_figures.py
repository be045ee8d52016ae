"""Published human judgments, run through legivec's statistics.

    python benchmarks/reference_figures.py FOLDER

FOLDER holds hoyle_{wikitext,nytimes}.csv (Hoyle et al. 2021, as judgment tables),
zheng_sentiment_{answer,truth}.csv (Zheng et al. 2017) and krippendorff_4x12.csv (unit, coder, value).
"""

import argparse
from pathlib import Path

import pandas as pd

from analysis.statistics.agreement import krippendorff_alpha
from analysis.statistics.contrasts import compare
from exports.votes import read_votes
from study.corpus.votes import dawid_skene, majority_vote


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    for corpus in ("wikitext", "nytimes"):
        for a, b in (("dvae", "mallet"), ("mallet", "etm")):
            test = compare(folder / f"hoyle_{corpus}.csv", a, b, top=1)
            print(f"{corpus} {a} - {b}: difference {test.difference:.4f}, SE {test.se:.4f}, p {test.p:.2f}")
    votes = read_votes(folder / "zheng_sentiment_answer.csv")
    truth = pd.read_csv(folder / "zheng_sentiment_truth.csv", dtype=str, index_col=0).iloc[:, 0]
    for method in (majority_vote, dawid_skene):
        labels = method(votes).set_index("text_id").loc[truth.index]
        right, ties = (labels["label"] == truth).sum(), labels["tied"].sum()
        print(
            f"{method.__name__}: {100 * (right + ties / 2) / len(truth):.2f}% with ties as coin tosses "
            f"({right} right and {ties} tied of {len(truth)})"
        )
    coded = read_votes(folder / "krippendorff_4x12.csv")
    print(f"Krippendorff's alpha: {krippendorff_alpha(coded['text_id'], coded['vote']).alpha:.3f}")


if __name__ == "__main__":
    main()
