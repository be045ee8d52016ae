"""Time and peak memory of every command, Python name and page, on a study and one ten times as large.

    python benchmarks/commands.py CORPUS.csv --lang en [--rows 2500]

The larger study has ten times the texts, items and answers. Each step runs once, in a new process.
"""

import argparse
import gzip
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx
import numpy as np
import pandas as pd
from measuring import measure

JUDGES = 10
PYTHON = {
    "judgments, compare, readability": "j = L.judgments(s); "
    "L.compare(j, 'seeded-dbow', 'control'); L.readability(j)",
    "open_reader, explain": "L.open_reader(s, 'seeded-dbow').explain(s.corpus()['text'])",
    "FeatureWordVectorizer": "L.FeatureWordVectorizer(s.language).fit_transform(s.corpus()['text'])",
    "load_model, keyed_vectors": "L.load_model(s, 'seeded-dbow').keyed_vectors()",
    "report": "L.report(s).to_frame()",
    "export": "L.export(s, 'turkle', s.path / 'turkle')",
    "import_results": "L.import_results(s, [s.path.parent / 'results.csv'], blank='none')",
    "name": "L.name(s, 'random-dm')",
    "init, train": "L.train(L.init(s.path / 'again', s.path.parent / 'corpus.csv', s.language))",
    "rank_texts": "L.rank_texts(s, 'food')",
    "majority_vote, dawid_skene, krippendorff_alpha": "import pandas; "
    "v = pandas.read_csv(s.path / 'votes.csv'); "
    "L.majority_vote(v); L.dawid_skene(v); L.krippendorff_alpha(v['text_id'], v['vote'])",
}


def cell(*arguments, status=0):
    seconds, _, peak = measure(*arguments, status=status)
    return f"{seconds:.1f} s, {peak:,.0f} MB"


def command(*arguments, status=0):
    return cell("-m", "legivec", *arguments, status=status)


def fill_in(tasks, target, rng):
    sheets = []
    for path in tasks.glob("*.csv"):
        sheet = pd.read_csv(path, dtype=str, keep_default_na=False)
        for judge in range(JUDGES):
            ticks = {f"tick_{n}": np.where(rng.random(len(sheet)) < 0.3, "x", "") for n in range(1, 11)}
            sheets.append(sheet.assign(worker=f"{path.stem}-{judge}", **ticks))
    pd.concat(sheets).to_csv(target, index=False)


def pages(study):
    serve = [sys.executable, "-m", "legivec", "serve", str(study), "--port", "0"]
    started = time.perf_counter()
    with subprocess.Popen(serve, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            judges, owner = (server.stdout.readline().split()[-1] for _ in range(2))
            yield "`serve`, until it answers", f"{time.perf_counter() - started:.1f} s"
            links = {"First page": judges, "Dashboard": owner, "Judgments download": owner + "judgments.csv"}
            for name, link in links.items():
                times = [httpx.get(link, timeout=60).raise_for_status().elapsed for _ in range(3)]
                yield name, f"{1000 * statistics.median(t.total_seconds() for t in times):,.0f} ms"
        finally:
            server.terminate()


def steps(folder, corpus, language, texts):
    rng, study, file = np.random.default_rng(0), folder / "study", folder / "corpus.csv"
    corpus.to_csv(file, index=False)
    yield "`init`", command("init", study, "--corpus", file, "--lang", language)
    yield "`texts`", command("texts", study)
    yield "`train`", command("train", study)
    yield "`explain`, one text", command("explain", study, corpus["text"].iloc[0])
    yield "`explain --input`, every text", command("explain", study, "--input", file, "--format", "csv")
    yield "`vectors`", command("vectors", study, "--out", folder / "vectors.bin")
    yield "`evaluate --seeds 1`", command("evaluate", study, "--seeds", 1)
    yield "`rank`, building its index", command("rank", study, "food")
    yield "`rank`", command("rank", study, "music")
    yield "`weights`", command("weights", study, "--condition", "seeded-dbow")
    yield "`concepts`", command("concepts", study, "--by", "sentiment", "--out", folder / "concepts")
    yield "`wording`", command("wording", study)
    yield "`name`", command("name", study, "--condition", "random-dbow")
    for task in ("fit", "intrusion"):
        yield f"`design --task {task}`", command("design", study, "--task", task)
    yield "`design`", command("design", study, "--texts", texts, "--judges", JUDGES)
    yield "`export`", command("export", study, "--platform", "csv", "--out", folder / "tasks")
    yield "`links`", command("links", study, "--count", texts)
    fill_in(folder / "tasks", folder / "results.csv", rng)
    yield "`import`", command("import", study, folder / "results.csv", "--blank", "none")
    for name in ("status", "judgments", "report", "power"):
        yield f"`{name}`", command(name, study)
    yield "`release`", command("release", study, "--out", folder / "release")
    yield from pages(study)
    yield "`erase`", command("erase", study, "judge-1", "--yes")
    votes = pd.DataFrame({"text_id": np.arange(len(corpus)).repeat(5), "worker": [*"abcde"] * len(corpus)})
    votes.assign(vote=rng.choice(["positive", "negative"], len(votes))).to_csv(
        study / "votes.csv", index=False
    )
    yield "`labels`, five votes a text", command("labels", study / "votes.csv", "--method", "dawid-skene")
    for name, code in PYTHON.items():
        yield (
            f"Python: `{name}`",
            cell("-c", f"import sys, legivec as L; s = L.Study(sys.argv[1]); {code}", study),
        )


def refusals(folder):
    with (folder / "large.csv").open("wb") as sparse:
        sparse.truncate(2 << 30)
    (folder / "packed.csv.gz").write_bytes(gzip.compress(b"a\n" * (1 << 24)) * 100)
    (folder / "cell.csv").write_text("id,text\n1," + "a" * 50_000_000, encoding="ascii")
    (folder / "wide.csv").write_text("text," + "a," * 1_000_000 + "\nb", encoding="ascii")
    (folder / "nested.jsonl").write_text("[" * 10_000_000, encoding="ascii")
    for name in ("large.csv", "packed.csv.gz", "cell.csv", "wide.csv", "nested.jsonl"):
        yield name, command("init", folder / "refused", "--corpus", folder / name, "--lang", "en", status=2)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="CSV with the columns text and label")
    parser.add_argument("--lang", required=True)
    parser.add_argument("--rows", type=int, default=2500, help="texts in the smaller study")
    parser.add_argument("--scales", type=int, nargs="+", default=[1, 10], help="multiples of --rows")
    options = parser.parse_args()
    corpus = pd.read_csv(options.corpus, dtype=str, usecols=["text", "label"]).sample(frac=1, random_state=0)
    with tempfile.TemporaryDirectory() as scratch:
        print(f"--help: {command('--help')}\ndemo: {command('demo', Path(scratch, 'demo'), '--no-serve')}")
        print("| Step |", *(f"{scale * options.rows:,} texts |" for scale in options.scales))
        runs = (
            steps(
                Path(tempfile.mkdtemp(dir=scratch)),
                corpus.head(options.rows * scale),
                options.lang,
                30 * scale,
            )
            for scale in options.scales
        )
        for results in zip(*runs, strict=True):
            print(f"| {results[0][0]} |", *(f"{result} |" for _, result in results), flush=True)
        for name, result in refusals(Path(scratch)):
            print(f"refused {name}: {result}", flush=True)


if __name__ == "__main__":
    main()
