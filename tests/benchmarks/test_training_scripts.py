import pytest

from embeddings.dictionary.of_study import install_dictionary

TINY = ("--presets", "auto", "--architectures", "dbow", "--tokens", 0)


@pytest.fixture(scope="module")
def study(make_study, tmp_path_factory):
    words = tmp_path_factory.mktemp("dictionary") / "words.txt"
    words.write_text(
        "pizza food\ncoffee drink food\nphone machine\nlove emotion\ntoday time", encoding="utf-8"
    )
    study = make_study(rows=120, train={"epochs": 2, "text_epochs": 2, "threads": 1})
    install_dictionary(study.path, words, study.language)
    return study


@pytest.mark.parametrize(
    ("script", "options", "last_line"),
    [
        ("training_speed.py", (*TINY, "--threads", 1), "×"),
        ("training_quality.py", ("--variants", "learnt=1,engine=gensim"), "gensim"),
        ("scaling.py", ("--texts", 300, "--epochs", 2, "--threads", 1), "| 300 |"),
        ("train_command.py", ("--texts", 40, "--threads", 1, "--no-warm-up"), "×"),
    ],
)
def test_a_script_runs_to_its_last_figure(run_benchmark, study, script, options, last_line):
    assert last_line in run_benchmark(script, study.path, *options).splitlines()[-1]
