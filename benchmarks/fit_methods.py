"""Do seeded dimensions fit their names better than other methods' dimensions, once those are named?

    python benchmarks/fit_methods.py baselines STUDY [--encoder NAME]
    python benchmarks/fit_methods.py sheets STUDY FOLDER [--conditions ...] [--also NAME=FILE]
    python benchmarks/fit_methods.py score FOLDER

`baselines` adds an NMF and a sparse autoencoder with as many dimensions as the study's models; it needs the
extra `encoder`. `sheets` names the dimensions, designs a round of fit and writes its screens to
FOLDER/sheets, with their key in FOLDER/keys. --also adds a matrix under its own names, such as an earlier
release's `legivec weights`. Each labeller sees one sheet and nothing else. `score` prints every study's fits.
"""

import argparse
import math
import re
from pathlib import Path
from string import ascii_letters

import numpy as np
import pandas as pd
from sklearn.decomposition import NMF
from sklearn.feature_extraction.text import TfidfVectorizer

import legivec
from analysis.statistics.fit import dimension_fits, fit_tests
from embeddings.dictionary.of_study import find_dictionary, study_tokenizer
from embeddings.encoder import SentenceEncoder
from embeddings.methods import open_method
from embeddings.methods.supplied import supplied_methods
from legivec.designing import design_context
from study.corpus.cleaning import masked
from study.design.context import RoundRequest
from study.design.designers import design_round
from study.design.dimensions.fit_round import text_ranges
from study.design.dimensions.words import TypicalWords
from study.tasks.fit import FIT, Range
from study.wording import wording_for

CONDITIONS = ["seeded-dbow", "named:seeded-dbow", "named:random-dbow", "named:nmf", "named:sae"]
ACTIVE_LATENTS, STEPS, BATCH = (2, 4, 8, 16, 32), 1500, 256
HOW_TO_ANSWER = """
Each entry below is a numbered text and its lettered labels. Read every entry and judge it yourself.
Write one line per entry to the file {} in this folder: the entry's number, a colon, and the
letters of the labels that apply, as in `7: a c`, or `8: -` if none does. Write nothing else there.
"""


def nmf_weights(texts, is_training, dimensions, tokenizer):
    """Of the tf-idf of content words, as lemmas, from the usual SVD start."""

    def words(text):
        return map(tokenizer.lemma, filter(tokenizer.is_content_word, tokenizer.tokens(text)))

    vectorizer = TfidfVectorizer(analyzer=words, min_df=2, max_features=5000, sublinear_tf=True)
    training = vectorizer.fit_transform(texts[is_training]).astype(np.float32)
    model = NMF(min(dimensions, *training.shape), init="nndsvd", tol=1e-3, random_state=0).fit(training)
    return model.transform(vectorizer.transform(texts).astype(np.float32))


def sae_weights(encodings, is_training, dimensions, active):
    """A top-k autoencoder (Gao et al. 2024), and the share of held-out variance that it explains."""
    import torch

    torch.manual_seed(0)
    vectors = torch.tensor(encodings - encodings[is_training].mean(axis=0))
    vectors /= vectors.norm(dim=1).mean()
    training, held_out = vectors[is_training], vectors[~is_training]
    # Starting from texts leaves no latent dead.
    start = torch.nn.functional.normalize(training[torch.randperm(len(training))[:dimensions]])
    reader, decoder, bias = (part.requires_grad_() for part in (0.3 * start, start, torch.zeros(len(start))))

    def latents(rows):
        values, columns = (rows @ reader.T + bias).relu().topk(active)
        return torch.zeros(len(rows), len(start)).scatter(1, columns, values)

    def error(rows):
        return (latents(rows) @ torch.nn.functional.normalize(decoder) - rows).square().sum(dim=1).mean()

    optimiser = torch.optim.Adam([reader, decoder, bias], lr=4e-3)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, STEPS)
    for rows in torch.randint(len(training), [STEPS, BATCH]):
        optimiser.zero_grad()
        error(training[rows]).backward()
        optimiser.step()
        schedule.step()
    with torch.no_grad():
        return latents(vectors).numpy(), float(1 - error(held_out) / held_out.square().sum(dim=1).mean())


def uses(text, words):
    return any(word.casefold() in text.casefold() for word in words)


def word_fit(typical, weights, is_training, is_dev, dev_texts):
    """Fit on the dev texts for a judge who ticks a name if the text has one of its words. For tuning."""
    find, rng, fits = typical.of_dimensions(weights[is_training], 3), np.random.default_rng(0), []
    for dimension, column in enumerate(weights[is_dev].T):
        top, middle, is_inactive = text_ranges(column, weights.shape[1], rng)
        words = find(dimension).top_words
        ticks = np.array([uses(text, words) for text in dev_texts])
        fits += (
            [(ticks[top].mean() + ticks[middle].mean()) / 2 - ticks[is_inactive].mean()]
            if len(middle)
            else []
        )
    return np.mean(fits)


def add_baselines(options):
    study = options.study
    corpus, tokenizer = study.corpus().query("copy_of == ''"), study_tokenizer(study, find_dictionary(study))
    texts, dimensions = corpus["text"].map(masked), len(open_method(study, "lookup").feature_words)
    is_training, is_dev = (corpus["split"].eq(split).to_numpy(copy=True) for split in ("train", "dev"))

    def keep(name, weights):
        legivec.name(study, name, scores=pd.DataFrame(weights, corpus["text_id"]).rename(columns=str))

    keep("nmf", nmf_weights(texts, is_training, dimensions, tokenizer))
    encodings = SentenceEncoder(study, options.encoder).encode(texts.str.replace("@user", "").tolist())
    typical, tried = TypicalWords(texts[is_training].tolist(), tokenizer), {}
    for active in ACTIVE_LATENTS:
        weights, explained = sae_weights(encodings, is_training, dimensions, active)
        score = word_fit(typical, weights, is_training, is_dev, texts[is_dev].tolist())
        tried[score] = weights
        dead = np.count_nonzero(~weights.any(axis=0))
        print(f"k = {active}: {explained:.0%} explained, {dead} dead, word fit {score:.3f}", flush=True)
    keep("sae", tried[max(tried)])


def write_sheets(options):
    study, sheets = options.study, options.folder / "sheets"
    if (key_file := options.folder / "keys" / f"{study.path.name}.csv").exists():
        raise SystemExit(f"{key_file} exists. Choose another folder.")
    for name in options.conditions:
        if name.startswith("named:"):
            legivec.name(study, name.removeprefix("named:"))
    also = supplied_methods(study, dict(pair.split("=", 1) for pair in options.also))
    request = RoundRequest(FIT, options.dimensions, conditions=options.conditions, supplied=also)
    draft = design_round(design_context(study, request))
    print(*draft.notes, sep="\n")
    items = sorted((item for item in draft.items if item.listed), key=lambda item: item.id)  # ids are random
    key = pd.DataFrame(
        vars(entry) | {"item_id": place, "text_id": item.text_id}
        for place, item in enumerate(items)
        for entry in item.listed
    )
    key["copied"] = [uses(items[row.item_id].text, re.split(", |・", row.word)) for row in key.itertuples()]
    # Dimensions differ more than their texts do, so one top and one middle text of many says the most.
    ranged = key.assign(range=Range.of(key["rank"])).query(f"range < {Range.INACTIVE:d}")
    chosen = ranged.drop_duplicates(["condition", "word", "range"])["item_id"].unique()
    chosen = np.random.default_rng().permutation(chosen)
    guide, keys = "\n".join(wording_for(study, FIT).guide_with_example), []
    for folder in (sheets, key_file.parent):
        folder.mkdir(parents=True, exist_ok=True)
    for number, places in enumerate(np.array_split(chosen, math.ceil(len(chosen) / options.per_sheet)), 1):
        sheet = f"{study.path.name}-{number}"
        lines = [guide, HOW_TO_ANSWER.format(f"{sheet}.answers.txt")]
        for entry, place in enumerate(places, 1):
            labels = "  ".join(map("{}) {}".format, ascii_letters, items[place].words))
            lines.append(f"{entry}. {' '.join(items[place].text.split())}\n  {labels}")
            keys.append(key[key["item_id"] == place].assign(worker=sheet, item_id=f"{sheet}/{entry}"))
        (sheets / f"{sheet}.txt").write_text("\n".join([*lines, ""]), "utf-8")
        print(f"Wrote {sheets / sheet}.txt: {len(places)} texts.")
    pd.concat(keys).to_csv(key_file, index=False)


def read_answers(folder, key):
    sizes, answers = key.groupby("item_id")["position"].max() + 1, {}
    for sheet in key["worker"].unique():
        path = folder / "sheets" / f"{sheet}.answers.txt"
        for line in filter(str.strip, path.read_text("utf-8").splitlines() if path.exists() else []):
            found = re.fullmatch(r"\s*(\d+)\s*:([-,\sa-zA-Z]+)", line)
            if not found or (item := f"{sheet}/{found[1]}") not in sizes or item in answers:
                raise SystemExit(f"{path}: {line!r} is not the one answer to an entry of this sheet.")
            letters, offered = set(re.findall("[a-zA-Z]", found[2])), ascii_letters[: sizes[item]]
            if not letters <= set(offered):
                raise SystemExit(f"{path}: {line!r} has a letter that its entry lacks.")
            answers[item] = "".join("01"[letter in letters] for letter in offered)
    return pd.DataFrame(answers.items(), columns=["item_id", "ticks"])


def score(options):
    for path in sorted((options.folder / "keys").glob("*.csv")):
        key = pd.read_csv(path, dtype={"text_id": str, "word": str}, keep_default_na=False)
        answers = read_answers(options.folder, key)
        print(f"\n{path.stem}: {len(answers)} of {key['item_id'].nunique()} texts are answered.\n")
        if answers.empty:
            continue
        table = FIT.rows(answers, key)
        ticked = dimension_fits(table).groupby("condition")[["top", "middle", "inactive"]].mean()
        copied = table[table["rank"] < Range.INACTIVE].groupby("condition")["copied"].mean()
        print("| Method | Fit (95% interval) | p | Holm p | Names | Top, middle, inactive | Name in text |")
        print("|---" * 7 + "|")
        pairs = [(CONDITIONS[0], other) for other in ticked.index if other != CONDITIONS[0]]
        for test in fit_tests(table, pairs):
            name = f"{test.condition} − {test.against}" if test.against else test.condition
            interval = test.undefined or f"{100 * test.low:.0f} to {100 * test.high:.0f}"
            cells = [name, f"{100 * test.fit:.0f} ({interval})"]
            cells += [f"{test.p or 1:.2g}", f"{test.p_adjusted or 1:.2g}", str(test.dimensions)]
            if not test.against:
                cells += [", ".join(f"{100 * rate:.0f}" for rate in ticked.loc[name]), f"{copied[name]:.0%}"]
            print(f"| {' | '.join(cells)} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    steps = parser.add_subparsers(required=True)
    baselines, sheets, scoring = map(steps.add_parser, ("baselines", "sheets", "score"))
    for step, run in ((baselines, add_baselines), (sheets, write_sheets), (scoring, score)):
        step.set_defaults(run=run)
    for step in (baselines, sheets):
        step.add_argument("study", type=legivec.Study)
    for step in (sheets, scoring):
        step.add_argument("folder", type=Path)
    baselines.add_argument("--encoder", default="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2")
    sheets.add_argument("--dimensions", type=int, default=60)
    sheets.add_argument("--conditions", nargs="+", default=CONDITIONS)
    sheets.add_argument("--also", action="append", default=[], metavar="NAME=FILE")
    sheets.add_argument("--per-sheet", type=int, default=310)
    options = parser.parse_args()
    options.run(options)


if __name__ == "__main__":
    main()
