import gzip
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import nullcontext
from dataclasses import replace

import numpy as np
import pytest

from embeddings.models import token_ids as encoding
from embeddings.models.files import load_model
from embeddings.models.training_set import TrainingSet, fill_in_preset, prepare_training
from embeddings.training import renew_scores, require_finished_training, train, train_study
from study.errors import UserError
from study.folder import Study
from study.folder.results import Result
from study.folder.scored_labels import scores_are_stale
from study.folder.training_facts import read_training_facts
from study.methods.model_names import ModelName
from study.settings.train import TrainSettings

QUICK = {"epochs": 3, "threads": 1}
DICTIONARY = """\
pizza food eating\ncoffee drink food\ntrain travel machine\nphone machine\nbattery machine power
love emotion\nrain weather\nwalrus animal ocean\ndog animal\nwork job\noboe music\n"""


@pytest.fixture(scope="module")
def small_study(make_study, tmp_path_factory):
    from embeddings.dictionary.of_study import install_dictionary

    file = tmp_path_factory.mktemp("dictionary") / "words.txt"
    file.write_text(DICTIONARY, encoding="utf-8")

    def make(**train):
        study = make_study(train={**QUICK, **train})
        install_dictionary(study.path, file, study.language)
        return study

    return make


@pytest.fixture(scope="module")
def trained(small_study):
    study = small_study()
    train_study(study)
    return study


@pytest.fixture
def retrainable(trained, tmp_path):
    return Study(shutil.copytree(trained.path, tmp_path / "study"))


def fingerprints(study):
    return [load_model(study, name).fingerprint for name in ModelName]


def test_the_command_repeats_bit_for_bit_and_replaces_old_results(trained, retrainable, legivec):
    retrainable.write_result("tradeoff", retrainable.corpus().head(1))
    outcome = legivec("train", retrainable.path, "--threads", 2)
    assert outcome.code == 0 and "Next: legivec design" in outcome.err
    assert fingerprints(retrainable) == fingerprints(trained)
    assert retrainable.read_result("tradeoff") is None
    assert len(list(retrainable.models_path.iterdir())) == len(ModelName) + 1


def test_the_papers_preset_says_what_it_needs_before_it_trains(retrainable, capsys):
    def stop(step, share):
        if step in ModelName.__members__.values():
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(retrainable.path, preset="paper", progress=stop)
    assert "needs about 1,000,000 training tokens" in capsys.readouterr().err
    with pytest.raises(UserError, match="setting preset"):
        train(retrainable, preset="papers")


def test_options_reach_the_models(retrainable, legivec):
    assert (
        legivec("train", retrainable.path, "--preset", "paper", "--engine", "gensim", "--seed", 7).code == 0
    )
    hyper = load_model(retrainable, "random-dm").hyperparameters
    assert (hyper.subsampling, hyper.seed, hyper.epochs) == (1e-5, 7, QUICK["epochs"])
    described = retrainable.read_result("training")
    assert set(described["value"][described["setting"].eq("engine")]) == {"gensim"}


@pytest.mark.parametrize("name", ModelName)
def test_stored_text_vectors_are_the_inferred_ones(trained, name):
    model = load_model(trained, name)
    assert np.array_equal(model.text_vectors, model.embed(trained.corpus()["text"]))
    assert not model.embed(["", "zzqx qqzx", "!!! ?", "https://example.org"]).any()


def test_seeded_and_random_models_differ_in_their_start_alone(trained):
    seeded, random = (load_model(trained, name) for name in ("seeded-dm", "random-dm"))
    assert seeded.hyperparameters == random.hyperparameters and seeded.settings == random.settings
    assert read_training_facts(trained).settings.bias == random.hyperparameters.bias == -3.2


def test_the_last_model_of_a_broken_run_repeats_bit_for_bit_with_two_threads(retrainable, monkeypatch):
    def stop(step, share):
        if step == "seeded-dm":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train_study(retrainable, TrainSettings(**QUICK), stop)
    threads, fit = [], TrainingSet.fit

    def noting_fit(*arguments, **options):
        threads.append(options["threads"])
        return fit(*arguments, **options)

    monkeypatch.setattr(TrainingSet, "fit", noting_fit)
    train_study(retrainable, TrainSettings(**QUICK | {"threads": 2}))
    assert threads == [1]


def test_the_fingerprint_covers_the_fitted_readout(trained):
    stored = load_model(trained, "seeded-dbow")
    same = replace(stored, stored_fingerprint="")
    other = replace(same, centre=same.centre + 1)
    assert stored.fingerprint == same.fingerprint != other.fingerprint


def test_plausible_misuse_is_refused(trained):
    model, training = load_model(trained, "seeded-dbow"), prepare_training(trained)
    for advice, call in {
        "not one text": lambda: model.embed("pizza"),
        "not a string": lambda: model.embed(["pizza", None]),
        "use `embed`": lambda: model.infer(["pizza and coffee"]),
        "no model dbow": lambda: load_model(trained, "dbow"),
        "setting epoch": lambda: training.with_settings({"epoch": 2}),
        "no architecture": lambda: training.hyperparameters("seeded-dm"),
        "per feature word": lambda: training.fit(training.hyperparameters("dm", dimensions=5), seeded=True),
    }.items():
        with pytest.raises(UserError, match=advice):
            call()


def test_no_test_text_or_copy_shapes_a_model(trained, retrainable):
    corpus = retrainable.corpus()
    corpus.loc[corpus["split"].eq("test"), "text"] = "zebra zebra pizza and the dog"
    corpus.loc[len(corpus)] = ["retweet", "RT zebra zebra pizza and the dog", "", "train", "t9"]
    retrainable.write_corpus(corpus)
    train_study(retrainable)
    assert fingerprints(retrainable) == fingerprints(trained)
    assert not load_model(retrainable, "seeded-dm").trained_on[[9, -1]].any()


@pytest.mark.parametrize("name", ["seeded-dbow", "seeded-dm"])
def test_a_core_word_that_the_corpus_lacks_is_read_through_its_lemma(trained, name):
    model = load_model(trained, name)
    assert model.counts[model.index["walrus"]] == 0
    strongest = np.argsort(np.diff(model.embed(["Walruses", "oboe"]), axis=0)[0])[:2]
    assert {model.feature_words[dimension] for dimension in strongest} == {"animal", "ocean"}
    assert "walrus" not in load_model(trained, "random-dbow").index


def test_another_process_gives_the_same_vector(trained):
    text = "The rain and my phone battery"
    script = (
        "import sys; from embeddings.models.files import load_model; from study.folder import Study\n"
        f"print(load_model(Study(sys.argv[1]), 'seeded-dm').embed(['other', {text!r}])[1].tolist())\n"
        "assert not {'gensim', 'sklearn', 'pandas'} & set(sys.modules)"
    )
    environment = {**os.environ, "PYTHONHASHSEED": "4242"}
    printed = subprocess.check_output([sys.executable, "-c", script, trained.path], env=environment)
    assert json.loads(printed) == load_model(trained, "seeded-dm").embed([text])[0].tolist()


def test_an_interruption_keeps_old_models_and_finished_work(trained, retrainable):
    def steps_until(last):
        steps = set()

        def note(step, share):
            if step == last:
                raise KeyboardInterrupt
            steps.add(step)

        with pytest.raises(KeyboardInterrupt) if last else nullcontext():
            train_study(retrainable, TrainSettings(**QUICK, seed=2), note)
        return steps

    steps_until("random-dm")
    assert fingerprints(retrainable) == fingerprints(trained)
    assert retrainable.read_result("predictions") is not None
    steps = steps_until("Sentiment")
    assert "random-dm" in steps and not {"Tokenising", "random-dbow"} & steps
    assert not set(fingerprints(retrainable)) & set(fingerprints(trained))
    assert retrainable.read_result("predictions") is None
    with pytest.raises(UserError, match="stopped before it stored"):
        require_finished_training(retrainable)
    assert not steps_until(None) & set(ModelName)
    require_finished_training(retrainable)
    assert set(retrainable.read_result("predictions")["seed"]) == {2}


@pytest.mark.skipif(os.name == "nt", reason="sends Unix signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_a_signalled_process_leaves_a_checkpoint_to_go_on_from(small_study, name):
    study = small_study(epochs=10_000, threads=2)
    script = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "from embeddings import engine; engine.LEAST_SECONDS = 0.2\n"
        "from legivec.cli import main; main()"
    )
    command = [sys.executable, "-c", script, "train", study.path]
    with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8") as process:
        while process.poll() is None and not any(study.cache_path.glob("training/*/random-dbow.checkpoint")):
            time.sleep(0.02)
        with pytest.raises(UserError, match="is being trained"):
            train_study(study)
        process.send_signal(getattr(signal, name))
        said = process.communicate()[1]
    assert "Traceback" not in said and ("again to go on" in said) == (name == "SIGINT")
    shares = []

    def first_share(step, share):
        if share:
            shares.append(share)
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train_study(study, TrainSettings(epochs=10_000, threads=1), first_share)
    assert shares[0] > 1 / 10_000


def test_models_in_another_language_than_the_study_are_refused(retrainable):
    path = retrainable.path / "study.toml"
    path.write_text(path.read_text("utf-8").replace('language = "en"', 'language = "ja"'), "utf-8")
    with pytest.raises(UserError, match='trained with language = "en"'):
        require_finished_training(Study(retrainable.path))


def test_new_labels_renew_the_scores_without_training(trained, retrainable):
    assert not renew_scores(retrainable)
    retrainable.write_result(Result.SUMMED, retrainable.corpus().head(1))
    corpus = retrainable.corpus()
    swapped = corpus["label"].replace({"positive": "negative", "negative": "positive"})
    retrainable.write_corpus(corpus.assign(label=swapped.where(corpus["split"] != "test", corpus["label"])))
    assert scores_are_stale(retrainable)
    require_finished_training(retrainable)
    before, after = (
        study.read_result(Result.PREDICTIONS).query("classes == 2") for study in (trained, retrainable)
    )
    assert not before["predicted"].eq(after["predicted"]).any()
    assert retrainable.read_result(Result.SUMMED) is None and not scores_are_stale(retrainable)
    assert fingerprints(retrainable) == fingerprints(trained)


def test_divergence_is_a_user_error_that_keeps_the_models(trained, retrainable):
    with pytest.raises(UserError, match="Lower learning_rate"):
        train_study(retrainable, TrainSettings(**QUICK, learning_rate=100))
    assert fingerprints(retrainable) == fingerprints(trained)


def test_tokens_are_the_same_in_parallel_and_survive_a_damaged_cache(retrainable, monkeypatch):
    serial = prepare_training(retrainable)
    expected = serial.encoded.types, serial.encoded.texts.ids.tolist(), serial.encoded.texts.offsets.tolist()
    del serial
    next(retrainable.cache_path.glob("tokens/*/ids.npy")).write_bytes(b"1234")
    monkeypatch.setattr(encoding, "_BATCH_CHARACTERS", 2000)
    again = prepare_training(retrainable, TrainSettings(threads=2)).encoded
    assert (again.types, again.texts.ids.tolist(), again.texts.offsets.tolist()) == expected


def test_a_missing_damaged_or_newer_model_is_explained(small_study, retrainable):
    with pytest.raises(UserError, match="Run `legivec train` first"):
        load_model(small_study(), "seeded-dm")
    next(retrainable.models_path.glob("seeded-dm-*/words.npy")).write_bytes(b"")
    with pytest.raises(UserError, match="damaged"):
        load_model(retrainable, "seeded-dm")
    next(retrainable.models_path.glob("random-dm-*/model.json")).write_bytes(b'{"format": 99}')
    with pytest.raises(UserError, match="newer legivec"):
        load_model(retrainable, "random-dm")


def test_auto_moves_toward_the_paper_as_the_corpus_grows():
    small, large = (fill_in_preset(TrainSettings(window=3), tokens) for tokens in (15_000, 40_000_000))
    assert small["epochs"] > large["epochs"] and small["min_count"] < large["min_count"] == 5
    assert small["subsampling"] > large["subsampling"] == 1e-5
    assert small["window"] == 3


@pytest.mark.parametrize("name", ["vectors.txt", "vectors.bin", "vectors.bin.gz"])
def test_gensim_reads_exported_vectors_exactly(trained, legivec, tmp_path, name):
    from gensim.models import KeyedVectors

    assert legivec("vectors", trained.path, "--out", tmp_path / name).code == 0
    read = KeyedVectors.load_word2vec_format(tmp_path / name, binary=".bin" in name)
    keyed = load_model(trained, "seeded-dbow").keyed_vectors()
    assert read.index_to_key == keyed.index_to_key and np.array_equal(read.vectors, keyed.vectors)
    # Every word's similarity, since the nearest ones can tie.
    with np.errstate(invalid="ignore"):  # gensim divides a vector of zeros by its length
        expected = np.nan_to_num(read.most_similar("walrus", topn=None))
    assert np.allclose(keyed.most_similar("walrus", topn=None), expected, atol=1e-6)
    assert not name.endswith(".gz") or gzip.decompress((tmp_path / name).read_bytes())


def test_the_vectorizer_fits_a_pipeline_and_survives_pickling(trained):
    import pickle

    from sklearn.base import clone
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    from embeddings.vectorizer import FeatureWordVectorizer

    corpus = trained.corpus()
    pipeline = clone(make_pipeline(FeatureWordVectorizer("en", settings={"epochs": 2}), LinearSVC()))
    pipeline.fit(corpus["text"], corpus["label"])
    vector = pipeline[0].transform(["pizza"])[0]
    assert "food" in pipeline[0].get_feature_names_out()[np.argsort(-vector)[:5]]
    assert np.array_equal(pickle.loads(pickle.dumps(pipeline))[0].transform(["pizza"])[0], vector)

    stored = FeatureWordVectorizer.from_study(trained.path, "seeded-dm", "paper")
    assert np.array_equal(clone(stored).fit_transform(corpus["text"]), stored.model_.text_vectors)
    for wrong, advice in (("one text", "not one text"), (corpus, "not one text"), ([None], "not a string")):
        with pytest.raises(UserError, match=advice):
            stored.transform(wrong)
