import pytest

from embeddings.dictionary.of_study import install_dictionary


@pytest.fixture(scope="module")
def study(make_study, tmp_path_factory):
    words = tmp_path_factory.mktemp("dictionary") / "words.txt"
    words.write_text(
        "pizza food\ncoffee drink food\nphone machine\nlove emotion\ntoday time", encoding="utf-8"
    )
    study = make_study(rows=120, train={"epochs": 2, "text_epochs": 2, "threads": 1})
    install_dictionary(study.path, words, study.language)
    return study


def test_training_quality(run_benchmark, study):
    printed = run_benchmark("training_quality.py", study.path, "--variants", "learnt=0.55,engine=gensim")
    assert "| tf-idf |" in printed and "engine=gensim" in printed.splitlines()[-1]


def test_training_speed(run_benchmark, study, tmp_path):
    (tmp_path / "texts.txt").write_text("pizza today\n", encoding="utf-8")
    options = "--threads", 1, "--no-warm-up", "--only", "native", "plain"
    printed = run_benchmark("training_speed.py", study.path, tmp_path / "texts.txt", *options)
    assert all(
        f"| {run} |" in printed for run in ("native: train", "native: explain, --input", "plain: train")
    )
