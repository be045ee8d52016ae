import pandas as pd
import pytest

from embeddings.training import train_study


@pytest.fixture(scope="module")
def study(make_study):
    study = make_study(rows=60, train={"epochs": 1, "text_epochs": 2, "threads": 1})
    train_study(study)
    return study


@pytest.fixture
def texts_file(study, tmp_path):
    study.corpus()[["text_id", "text"]].to_csv(tmp_path / "texts.csv", index=False)
    return tmp_path / "texts.csv"


def test_dictionary_quality(run_benchmark, texts_file, tmp_path):
    assert "tokens covered" in run_benchmark("dictionary_quality.py", "measure", "en", texts_file)
    sheet, key = tmp_path / "sheet.tsv", tmp_path / "key.tsv"
    run_benchmark("dictionary_quality.py", "draw", "en", texts_file, sheet, key)
    pd.read_csv(sheet, sep="\t", keep_default_na=False).assign(related=1).to_csv(sheet, sep="\t", index=False)
    assert "automatic: 100.0% of 100" in run_benchmark("dictionary_quality.py", "score", sheet, key)


def test_crowd_scores_agree_with_a_count_by_hand(run_benchmark, study, tmp_path):
    """Food holds for five tweets and is ranked 1, 2, 3, 4 and 6; music holds for one, too few for AP."""
    ids = [f"t{number}" for number in range(7)]
    topics = {"topic": ["Food", "Music"], "concepts": ["food eating", "music"], "en": ["dining", "music"]}
    ticks = {
        "text_id": ids * 2,
        "Food": [1] * 5 + [0, 1] + [1] * 5 + [0, 0],
        "Music": [1, 0, 0, 0, 0, 1, 0] + [0] * 5 + [1, 0],
    }
    tables = {
        "topics": topics,
        "topics_en_texts": {"text_id": ids, "text": ["pizza"] * 5 + ["guitar", "rain"]},
        "topics_en_ticks": ticks,
        "mine": {"text_id": ids[::-1], "dining": [0, 5, 4, 6, 7, 8, 9], "music": [0, 6, 0, 0, 0, 0, 10]},
    }
    for name, table in tables.items():
        pd.DataFrame(table).to_csv(tmp_path / f"{name}.csv", index=False)
    with pytest.warns(RuntimeWarning):  # some resamples of so few tweets have no common topic
        printed = run_benchmark(
            "crowd.py", tmp_path, study.path, "--matrix", "en", tmp_path / "mine.csv", "--resamples", 5
        )
    assert "| en lookup | 100.0 " in printed
    _, _, ap, top_1, _ = printed.splitlines()[-1].split("|")
    assert [float(cell.split()[0]) for cell in (ap, top_1)] == pytest.approx(
        [100 * (4 + 5 / 6) / 5, 100 * 5.5 / 6], abs=0.05
    )


def test_the_encoder_stands_beside_its_baselines(run_benchmark, make_study, small_encoder, tmp_path):
    study = make_study(rows=30, encoder={"model": small_encoder})
    posts = {"weather": "Rain and thunder on day", "music": "A guitar song, number"}
    rows = [(f"{name}{n}", f"{post} {n}", name) for name, post in posts.items() for n in range(5)]
    pd.DataFrame(rows, columns=["text_id", "text", "concept"]).to_csv(labelled := tmp_path / "posts.csv")
    printed = run_benchmark("encoder.py", "concepts", study.path, labelled, labelled)
    assert "| Centred cosine | 100.0 |" in printed and "| encoder | 100.0 |" in printed
    assert "| sentence-transformers |" in run_benchmark("encoder.py", "speed", study.path, "--texts", 4)
