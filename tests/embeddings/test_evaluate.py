import json
import shutil
import tomllib

import pytest
from scipy import sparse

from embeddings.dictionary.of_study import install_dictionary
from embeddings.experiments import tuning
from embeddings.experiments.context import ExperimentContext
from embeddings.experiments.running import evaluate
from embeddings.models.training_set import TrainingSet
from embeddings.training import train_study
from study.corpus.scores import polarity_f
from study.folder import Study
from study.folder.results import Result
from study.settings.train import TrainSettings

QUICK = {"epochs": 3, "text_epochs": 5, "threads": 1}
LINKS = {
    "food": "lunch dinner pizza coffee ramen breakfast rice restaurant",
    "joy": "love great happy best perfect good nice",
    "anger": "worst hate broken late never again",
    "time": "today morning night week day hours minutes finally",
    "travel": "train bus flight hotel station trip",
    "machine": "phone app battery laptop update screen",
}


@pytest.fixture(scope="module")
def small_study(make_study, tmp_path_factory):
    """With a dictionary of six feature words, which makes every run quick."""
    names, path = list(LINKS), tmp_path_factory.mktemp("dictionary") / "words.txt"
    lines = (
        f"{word} {name} {' '.join(other for other in names[: len(word) % 3] if other != name)}"
        for name, words in LINKS.items()
        for word in words.split()
    )
    path.write_text("\n".join(lines), encoding="utf-8")

    def make(change=lambda corpus: corpus, train=True, **settings):
        study = make_study(train=QUICK, **settings)
        study.write_corpus(change(study.corpus()))
        install_dictionary(study.path, path, study.language, None)
        if train:
            train_study(study)
        return study

    return make


@pytest.fixture(scope="module")
def original(small_study):
    return small_study()


@pytest.fixture
def study(original, tmp_path):
    return Study(shutil.copytree(original.path, tmp_path / "study"))


@pytest.fixture(scope="module")
def default_run(original, tmp_path_factory):
    """A study after the default experiments, and what each of them printed."""
    study = Study(shutil.copytree(original.path, tmp_path_factory.mktemp("evaluated") / "study"))
    return study, dict(evaluate(ExperimentContext(study, study.settings.evaluate)))


@pytest.fixture
def evaluated(default_run, tmp_path):
    return Study(shutil.copytree(default_run[0].path, tmp_path / "study"))


def test_the_default_run_stores_every_part_a_result(default_run):
    study, printed = default_run
    assert "nan" not in "\n".join(printed.values()).lower()

    predictions = study.read_result("predictions")
    assert not predictions.duplicated(["model", "classes", "seed", "text_id"]).any()
    assert set(predictions["text_id"]) == set(study.corpus().query("split == 'test'")["text_id"])
    seeds = predictions.groupby("model")["seed"].unique().map(list).to_dict()
    models = [f"{start}-{kind}" for start in ("seeded", "random") for kind in ("dbow", "dm", "both")]
    assert seeds == {"tfidf": [1]} | {model: [1, 2, 3] for model in models}

    found = study.read_result("correlations").set_index(["architecture", "vectors", "test"])["correlation"]
    assert found["dm", "input", "closed"] > found["dm", "input", "open"] + 0.3
    assert found["dm", "input", "closed"] > abs(found["dm", "input", "control-seeds"]) + 0.3
    curve = study.read_result("tradeoff").query("model == 'seeded-dbow'")
    assert curve["epoch"].tolist() == [0, 1, 2, 3]
    assert curve["correlation"].iloc[[0, -1]].tolist() == pytest.approx([1, found["dbow", "input", "closed"]])
    assert study.read_result("similarity").groupby("dataset")["covered"].nunique().tolist() == [1, 1]


def test_the_report_has_the_papers_tables_until_the_labels_change(evaluated, legivec):
    study = evaluated

    def report():
        assert legivec("report", study.path).code == 0
        return json.loads((study.report_path / "report.json").read_bytes())

    found = report()
    dev = study.read_result(Result.DEV_PREDICTIONS).query("model == 'tfidf' and classes == 2")
    assert set(dev["text_id"]) <= set(study.corpus().query("split == 'dev'")["text_id"])
    score = {"model": "tfidf", "classes": 2, "f_score": polarity_f(dev["label"], dev["predicted"])}
    assert score in found["dev_f_scores"]
    closed = found["correlations"][0]
    assert 0 < closed["after_texts"] < closed["correlation"]
    behind = [row for row in found["correlation_words"] if row["architecture"] == closed["architecture"]]
    assert (len(behind), sum(row["weights"] for row in behind)) == (closed["words"], closed["weights"])
    assert set(found["similarity_means"]) == {row["model"] for row in found["similarity"]}
    assert "Settings per architecture" in (study.report_path / "report.html").read_text("utf-8")

    corpus = study.corpus()
    corpus.loc[0, "label"] = ""
    study.write_corpus(corpus)
    found = report()
    assert found["f_scores"] == found["tradeoff"] == [] != found["correlations"]
    assert "Labels have changed since" in (study.report_path / "report.html").read_text("utf-8")


def test_a_further_seed_predicts_as_training_with_it_would(study, legivec):
    # Settings that study.toml does not hold, as after `train --preset paper`.
    train_study(study, TrainSettings(**QUICK, window=2))
    legivec("evaluate", study.path, "--only", "sentiment", "--seeds", 2)
    added = study.read_result("predictions").query(
        "seed == 2 and classes == 2 and not model.str.endswith('both')"
    )
    train_study(study, TrainSettings(**QUICK, window=2, seed=2))
    trained = study.read_result("predictions").query("model != 'tfidf'")
    assert sorted(added.to_numpy().tolist()) == sorted(trained.to_numpy().tolist())


def test_stored_seeds_are_not_trained_again(default_run, evaluated, legivec, monkeypatch):
    monkeypatch.delattr(TrainingSet, "fit")
    outcome = legivec("evaluate", evaluated.path, "--only", "sentiment")
    assert (outcome.code, outcome.out) == (0, default_run[1]["sentiment"] + "\n\n")
    assert "legivec report" in outcome.err


def test_changed_training_labels_renew_the_predictions(study, legivec):
    before, corpus = study.read_result("predictions"), study.corpus()
    swapped = corpus["label"].replace({"positive": "negative", "negative": "positive"})
    study.write_corpus(corpus.assign(label=swapped.where(corpus["split"] != "test", corpus["label"])))
    legivec("evaluate", study.path, "--only", "sentiment", "--seeds", 1)
    both = before.merge(study.read_result("predictions"), on=["model", "classes", "seed", "text_id"])
    assert len(both) == len(before) and not both["predicted_x"].eq(both["predicted_y"]).any()


def test_tuning_resumes_exactly_and_ignores_the_test_split(small_study, legivec, monkeypatch):
    monkeypatch.setattr(tuning, "_RANDOM_TRIALS", 2)
    settings = {"train": False, "evaluate": {"tuned_architectures": ["dbow"]}}
    whole = small_study(**settings)
    broken = small_study(lambda c: c.assign(label=c["label"].where(c["split"] != "test", "")), **settings)
    outcome = legivec("evaluate", whole.path, "--only", "tuning", "--trials", 4)
    for trials in (2, 4):
        legivec("evaluate", broken.path, "--only", "tuning", "--trials", trials)
    table = whole.read_result("tuning")
    assert table.equals(broken.read_result("tuning"))
    assert table["settings"].nunique() == 4
    assert json.loads(table["settings"][0])["epochs"] == QUICK["epochs"]
    best = tomllib.loads(outcome.out)
    assert best == json.loads(table["settings"][table["dev_f_score"].idxmax()])
    assert TrainSettings(**best).epochs == best["epochs"]


def test_summed_vectors_learn_at_every_depth_with_no_dense_copy(small_study, legivec, monkeypatch):
    def with_cue(corpus):
        cues = corpus["label"].map({"positive": " yay" * 8, "negative": " ugh" * 8, "neutral": ""})
        return corpus.assign(text=corpus["text"] + cues)

    settings = {"hidden_layers": [0, 1, 6], "hidden_units": 64, "cbow_epochs": 30}
    study = small_study(with_cue, train=False, evaluate=settings)
    to_array = sparse.csr_array.toarray

    def labels_only(matrix, *arguments, **options):
        assert matrix.shape[1] <= 2
        return to_array(matrix, *arguments, **options)

    for kind in (sparse.csr_array, sparse.csr_matrix):
        monkeypatch.setattr(kind, "toarray", labels_only)
    assert legivec("evaluate", study.path, "--only", "summed", "--dimensions", "16,32").code == 0
    table = study.read_result("summed").query("split == 'test'")
    sizes = table.groupby(["features", "classifier"]).size().to_dict()
    assert list(sizes.values()) == [1, 3, 2, 3]
    assert table["accuracy"].min() > 0.8


@pytest.mark.parametrize(
    "change",
    [
        lambda corpus: corpus.assign(label=""),
        lambda corpus: corpus.assign(label="positive"),
        lambda corpus: corpus.head(6),
    ],
    ids=["no labels", "one class", "tiny"],
)
def test_what_the_corpus_cannot_support_is_left_out(small_study, legivec, change):
    study = small_study(change)
    outcome = legivec("evaluate", study.path, "--trials", 2, "--dimensions", 8)
    assert outcome.code == 0
    assert all(f"Left out {name}" in outcome.err for name in ("sentiment", "tuning", "summed"))
    assert "nan" not in outcome.out.lower()
    assert study.read_result("predictions") is None


def test_models_that_saw_a_test_text_are_refused(study, legivec):
    corpus = study.corpus()
    corpus.loc[0, "split"] = "test"
    study.write_corpus(corpus)
    outcome = legivec("evaluate", study.path)
    assert outcome.code == 2
    assert "legivec train" in outcome.err


@pytest.mark.parametrize("option", [("--only", "everything"), ("--seeds", "0"), ("--dimensions", "big")])
def test_a_wrong_option_is_named(study, legivec, option):
    outcome = legivec("evaluate", study.path, *option)
    assert outcome.code == 2
    assert " ".join(option) in outcome.err
