from embeddings.training import train_study


def test_explorer(run_benchmark, make_study):
    study = make_study(rows=60, train={"epochs": 1, "text_epochs": 1, "threads": 1})
    train_study(study)
    assert "downloading every text" in run_benchmark("explorer.py", study.path, "--repeats", 1)


def test_corpus_formats(run_benchmark, tmp_path):
    (tmp_path / "texts.txt").write_text("Fish & chips\n", encoding="utf-8")
    assert "x.zip" in run_benchmark(
        "corpus_formats.py", tmp_path / "texts.txt", "--posts", 3, "--formats", "x.zip"
    )


def test_concepts(run_benchmark, make_study):
    assert "of 2 runs" in run_benchmark("concepts.py", "shuffle", make_study(rows=60).path, "--runs", 2)
