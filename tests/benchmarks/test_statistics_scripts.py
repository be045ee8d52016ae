import re

import numpy as np
import pandas as pd

from benchmarks.simulation import Simulator, latin_square


def test_calibration(run_benchmark):
    printed = run_benchmark("calibration.py", "--studies", 1)
    for row in (
        "5 x 100, lopsided",
        "10 x 60, pooled",
        "the paper's | 30 x 30",
        "favours a",
        "ticks nothing",
        "Decoy: wrong names | 0.0",
        "relatedness: each word at 100% | 100.0",
    ):
        assert f"| {row} |" in printed


def test_reference_figures(run_benchmark, tmp_path):
    simulator = Simulator({"dvae": 0.7, "mallet": 0.6, "etm": 0.5}, words=1)
    judgments = simulator.run(latin_square(12, 9, 3), np.random.default_rng(0)).judgments
    for corpus in ("wikitext", "nytimes"):
        judgments.to_csv(tmp_path / f"hoyle_{corpus}.csv", index=False)
    votes = pd.DataFrame({"worker": [*"abc"] * 2, "text_id": [*"xxxyyy"], "vote": [*"111000"]})
    votes.to_csv(tmp_path / "zheng_sentiment_answer.csv", index=False)
    votes.to_csv(tmp_path / "krippendorff_4x12.csv", index=False)
    (tmp_path / "zheng_sentiment_truth.csv").write_text("text_id,truth\nx,1\ny,0\n", encoding="utf-8")
    assert "dawid_skene: 100.00%" in run_benchmark("reference_figures.py", "published", tmp_path)


def test_coders_ticks_answer_a_round_and_only_a_method_has_lift(run_benchmark, make_study, tmp_path):
    topics = ["food", "music", "family", "travel", "money", "health", "weather", "school"]
    rows = [(f"t{n}", f"All about {topics[n % 8]}, said {chr(97 + n // 8) * 4}") for n in range(64)]
    texts = pd.DataFrame(rows, columns=["text_id", "text"])
    texts.to_csv(tmp_path / "topics_en_texts.csv")
    pd.DataFrame({"topic": topics, "concepts": "food", "en": topics}).to_csv(tmp_path / "topics.csv")
    ticks = pd.DataFrame(np.eye(8, dtype=int)[np.arange(64) % 8], columns=topics).assign(
        text_id=texts["text_id"]
    )
    ticks.assign(worker="model").to_csv(tmp_path / "topics_en_model_ticks.csv", index=False)
    people = pd.concat(ticks.assign(worker=worker) for worker in "abcde")
    people.to_csv(tmp_path / "topics_en_ticks.csv", index=False)
    given = tmp_path, "--study", make_study().path, "--conditions", "lookup", "--studies", 1, "--texts", 40
    printed = run_benchmark("reference_figures.py", "decoys", *given)
    readable = {row.split()[0]: float(row.split()[4]) for row in printed.splitlines()[2:]}
    assert (readable["own-lookup"], readable["common-words-on-opaque"]) == (100, 0)
    assert re.search(r"same-list \| [\d.]+ \| 0.0 ", run_benchmark("reference_figures.py", "lift", *given))
    assert "own-lookup | " in run_benchmark("reference_figures.py", "fit", *given)
    assert "beats_chance=False" in run_benchmark("reference_figures.py", "model", *given)


def test_report_speed(run_benchmark):
    printed = run_benchmark("report_speed.py", "--size", 3, 3, 3, "--runs", 1)
    assert all(f"| 90 | {command} |" in printed for command in ("report", "release"))
