"""Do seeded dimensions fit their names better than other methods' dimensions, once those are named?

    python benchmarks/fit_methods.py sheets STUDY SHEETS [--dimensions 30] [--also NAME=FILE]
    python benchmarks/fit_methods.py score STUDY SHEETS

`sheets` adds to a trained study an NMF and a sparse autoencoder with as many dimensions as its models, names
them and the models with `legivec name`, designs a round of fit, and writes its screens to SHEETS/sheet-N.txt.
Each labeller gets one sheet, and writes SHEETS/answers-N.txt as the sheet says. `score` stores the answers as
a model's, and prints each method's fit. --also adds a matrix under its own names, such as an earlier release's
`legivec weights`. The autoencoder needs the extra `encoder`.
"""

import argparse
import math
import re
from functools import partial
from pathlib import Path
from string import ascii_letters

import numpy as np
import pandas as pd
from sklearn.decomposition import NMF
from sklearn.feature_extraction.text import TfidfVectorizer

import legivec
from analysis.statistics.fit import dimension_fits, fit_tests
from embeddings.dictionary.of_study import find_dictionary, study_tokenizer
from embeddings.encoder.sentences import SentenceEncoder
from embeddings.methods import open_method
from study.corpus.cleaning import masked
from study.records import ItemKind, Source
from study.store.answers import add_answers
from study.store.designs import current_design, load_items, mark_exported
from study.wording import wording_for

CONDITIONS = ["seeded-dbow", "named:seeded-dbow", "named:random-dbow", "named:nmf", "named:sae"]
ACTIVE_LATENTS, EPOCHS, BATCH = 8, 100, 256
MOST_TEXTS = 15_000  # of each split
HOW_TO_ANSWER = (
    "Each entry is a numbered text and its lettered labels. Answer with one line per entry: its number, a "
    "colon, and the letters of the labels that apply, as in `7: a c`, or `8: -` if none does."
)


def nmf_weights(study, texts, is_training, dimensions):
    """Of the tf-idf of content words, as lemmas, from the usual SVD start."""
    tokenizer = study_tokenizer(study, find_dictionary(study))

    def words(text):
        return [
            tokenizer.lemma(token) for token in tokenizer.tokens(text) if tokenizer.is_content_word(token)
        ]

    vectorizer = TfidfVectorizer(analyzer=words, min_df=2, max_features=5000, sublinear_tf=True)
    training = vectorizer.fit_transform(texts[is_training]).astype(np.float32)
    model = NMF(min(dimensions, *training.shape), init="nndsvd", tol=1e-3, random_state=0).fit(training)
    return model.transform(vectorizer.transform(texts).astype(np.float32))


def sae_weights(study, texts, is_training, dimensions, encoder):
    """A top-k autoencoder (Gao et al. 2024) of sentence encodings."""
    import torch

    torch.manual_seed(0)
    vectors = torch.tensor(SentenceEncoder.of(study, encoder).encode(texts.str.replace("@user", "").tolist()))
    vectors -= vectors[is_training].mean(dim=0)
    vectors /= vectors.norm(dim=1).mean()
    training = vectors[is_training]
    # Starting from texts leaves no latent dead.
    start = torch.nn.functional.normalize(training[torch.randint(len(training), [dimensions])])
    reader, decoder, bias = (part.requires_grad_() for part in (0.3 * start, start, torch.zeros(dimensions)))

    def latents(rows):
        values, columns = (rows @ reader.T + bias).relu().topk(ACTIVE_LATENTS)
        return torch.zeros(len(rows), dimensions).scatter(1, columns, values)

    def error(rows):
        return (latents(rows) @ torch.nn.functional.normalize(decoder) - rows).square().sum(dim=1).mean()

    optimiser = torch.optim.Adam([reader, decoder, bias], lr=1e-3)
    for _epoch in range(EPOCHS):
        for rows in training[torch.randperm(len(training))].split(BATCH):
            optimiser.zero_grad()
            error(rows).backward()
            optimiser.step()
    with torch.no_grad():
        explained = 1 - error(vectors[~is_training]) / vectors[~is_training].square().sum(dim=1).mean()
        print(f"The autoencoder explains {explained:.0%} of the held-out variance.")
        return latents(vectors).numpy()


def write_sheets(study, options):
    if any(options.sheets.glob("*.txt")):
        raise SystemExit(f"{options.sheets} already has sheets. Choose another folder.")
    corpus = study.corpus().query("copy_of == ''").sample(frac=1, random_state=0)
    corpus = corpus.groupby("split").head(MOST_TEXTS)
    is_training = corpus["split"].eq("train").to_numpy(copy=True)
    dimensions = len(open_method(study, "lookup").feature_words)
    for base in (name.removeprefix("named:") for name in options.conditions if name.startswith("named:")):
        scores = None
        if build := {"nmf": nmf_weights, "sae": partial(sae_weights, encoder=options.encoder)}.get(base):
            weights = build(study, corpus["text"].map(masked), is_training, dimensions)
            scores = pd.DataFrame(weights, corpus["text_id"]).rename(columns=str)
        names = legivec.name(study, base, scores=scores)["name"]
        print(f"{base}: {names.ne('').sum()} of {len(names)} dimensions named.", flush=True)
    also = dict(pair.split("=", 1) for pair in options.also)
    conditions = [*options.conditions, *also]
    legivec.design(study, task="fit", conditions=conditions, scores=also, texts=options.dimensions, judges=1)
    design = current_design(study.database)
    mark_exported(study.database, design.id)
    guide = "\n".join([*wording_for(study, design.task).guide_with_example, HOW_TO_ANSWER])
    items = screens(study)
    options.sheets.mkdir(parents=True, exist_ok=True)
    parts = np.array_split(np.arange(len(items)), math.ceil(len(items) / options.per_sheet))
    for sheet, places in enumerate(parts, 1):
        entries = [
            f"{place + 1}. {' '.join(items[place].text.split())}\n  "
            + "  ".join(map("{}) {}".format, ascii_letters, items[place].words))
            for place in places
        ]
        (options.sheets / f"sheet-{sheet}.txt").write_text("\n".join([guide, "", *entries, ""]), "utf-8")
    print(f"Round {design.id}: {len(items)} screens on {len(parts)} sheets in {options.sheets}.")


def screens(study):
    """The latest round's, in the order of their random ids."""
    items = load_items(study.database, current_design(study.database).id)
    return [item for item in items if item.kind is ItemKind.TASK]


def score(study, options):
    items, answers = screens(study), {}
    for path in sorted(options.sheets.glob("answers-*.txt")):
        sheet = path.with_name(path.name.replace("answers", "sheet")).read_text("utf-8")
        for line in filter(str.strip, path.read_text("utf-8").splitlines()):
            found = re.fullmatch(r"\s*(\d+)\s*:([-,\sa-zA-Z]*)", line)
            if not found or not 0 < int(found[1]) <= len(items):
                raise SystemExit(f"{path}: cannot read {line!r}.")
            item, letters = items[int(found[1]) - 1], set(re.findall("[a-zA-Z]", found[2]))
            offered = ascii_letters[: len(item.words)]
            if f"\n{found[1]}. {' '.join(item.text.split())}\n" not in sheet or not letters <= set(offered):
                raise SystemExit(f"{path}: {line!r} does not match its sheet and the study's latest round.")
            answers[item.id] = path.stem, item.id, "".join("01"[letter in letters] for letter in offered)
    add_answers(study.database, "sheets", Source.MODEL, answers.values())
    table = legivec.judgments(study)
    table = table[table["item_id"].isin(answers)]
    print(f"{len(answers)} of {len(items)} screens are answered.")
    ranges = dimension_fits(table).groupby("condition")[["top", "middle", "inactive"]].mean()
    print("| Method | Fit | 95% interval | p (Holm) | Dimensions | Ticked: top, middle, inactive |")
    print("|---" * 6 + "|")
    for test in fit_tests(table):
        name = f"{test.condition} − {test.against}" if test.against else test.condition
        interval = test.undefined or f"{100 * test.low:.0f} to {100 * test.high:.0f}"
        ticked = "" if test.against else ", ".join(f"{100 * rate:.0f}" for rate in ranges.loc[name])
        cells = (
            name,
            f"{100 * test.fit:.0f}",
            interval,
            f"{test.p_adjusted or 1:.2g}",
            test.dimensions,
            ticked,
        )
        print(f"| {' | '.join(map(str, cells))} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("step", choices=["sheets", "score"])
    parser.add_argument("study", type=legivec.Study)
    parser.add_argument("sheets", type=Path)
    parser.add_argument("--dimensions", type=int, default=30)
    parser.add_argument("--conditions", nargs="+", default=CONDITIONS)
    parser.add_argument("--also", action="append", default=[], metavar="NAME=FILE")
    parser.add_argument("--encoder", default="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2")
    parser.add_argument("--per-sheet", type=int, default=250)
    options = parser.parse_args()
    (write_sheets if options.step == "sheets" else score)(options.study, options)


if __name__ == "__main__":
    main()
