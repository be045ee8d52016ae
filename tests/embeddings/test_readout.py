import csv
import io
import os
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from embeddings.dictionary import EXTRA_WORDS
from embeddings.engine import TokenIds
from embeddings.methods import open_method
from embeddings.models.training_set import prepare_training
from embeddings.readouts import blended
from embeddings.readouts.rankings import Rankings, strongest_drivers, write_csv, write_tables
from embeddings.readouts.reader import READOUTS, Reader, open_reader
from embeddings.training import train_study
from legivec import FeatureWordVectorizer, weights
from study.errors import UserError
from study.folder import Study
from study.methods.method import largest_columns

PHONE, LUNCH = "My phone batteries died again", "Pizza and pasta for lunch"


@pytest.fixture(scope="module")
def study(make_study):
    study = make_study(rows=400, train={"epochs": 5, "threads": 1})
    train_study(study)
    return study


@pytest.fixture(scope="module")
def reader(study):
    return open_reader(study)


def words(explanation):
    return [feature.word for feature in explanation.words]


def with_arrays(model, **values):
    """The default readout, with some of its fitted arrays set to one value throughout."""
    filled = {name: np.full_like(getattr(model.blend, name), value) for name, value in values.items()}
    return Reader(replace(model, blend=replace(model.blend, **filled)), "blended")


@pytest.mark.parametrize("name", ["seeded-dbow", "random-dm", "seeded-dm:mapped", "seeded-dbow:blended"])
def test_a_name_means_one_matrix(study, legivec, name):
    texts = study.corpus()["text"]
    expected = open_reader(study, name).weights(texts)
    assert np.array_equal(weights(study, name), expected)
    assert np.array_equal(weights(study, name, texts), expected)
    assert np.array_equal(FeatureWordVectorizer.from_study(study, name).transform(texts), expected)
    by_model, by_condition = (
        legivec("explain", study.path, LUNCH, "--format", "csv", way, name)
        for way in ("--model", "--condition")
    )
    assert by_model.out == by_condition.out and f"Condition {name}." in by_model.err


def test_the_shown_default_goes_by_its_full_name(study, reader):
    assert reader.name == "seeded-dbow:blended" and open_reader(study, "seeded-dbow").readout == "centred"
    with pytest.raises(UserError, match="at most one readout"):
        open_reader(study, "seeded-dbow:mapped", "paper")


def test_a_readout_in_an_old_study_toml_changes_no_name(study, legivec, tmp_path):
    shutil.copytree(study.path, tmp_path / "old")
    with (tmp_path / "old" / "study.toml").open("a", encoding="utf-8") as file:
        file.write('[readout]\nname = "mapped"\n')
    done = legivec("weights", tmp_path / "old")
    assert done.out == legivec("weights", study.path).out and "no longer a setting" in done.err


def test_paper_is_the_largest_raw_dimensions(reader):
    vector = reader.model.embed([PHONE])[0]
    expected = sorted(zip(vector.tolist(), reader.feature_words, strict=True), reverse=True)[:10]
    (found,) = Reader(reader.model, "paper").explain([PHONE])
    assert [(feature.weight, feature.word) for feature in found.words] == expected


@pytest.mark.parametrize("model", ["seeded-dbow", "random-dm"])
def test_centred_is_the_own_dimensions_less_the_training_texts_mean(study, model):
    reader = open_reader(study, model, "centred")
    training_texts = study.corpus().query("split != 'test'")["text"]
    expected = reader.model.embed([PHONE])[0] - reader.model.embed(training_texts).mean(axis=0)
    expected /= np.linalg.norm(expected)
    assert reader.weights([PHONE])[0] == pytest.approx(expected, abs=1e-3)


def test_a_random_model_has_the_fitted_readouts_as_baselines(study):
    assert "food" in words(open_reader(study, "random-dbow", "blended").explain([LUNCH], top=3)[0])
    (oboe,) = open_reader(study, "random-dbow", "blended").explain(["oboes"], top=3, drivers=1)
    assert oboe.words[words(oboe).index("music")].drivers == ("oboes",)  # no training text has it
    assert open_reader(study, "random-dm", "mapped").weights([LUNCH]).any()


def test_the_default_names_the_topic_and_its_drivers(reader):
    phone, lunch = reader.explain([PHONE + " zzqx", LUNCH], top=3, drivers=3)
    assert {"phone", "battery"} <= set(words(phone)) and "food" in words(lunch)
    assert phone.words[words(phone).index("battery")].drivers == ("batteries",)
    assert phone.unknown == ("zzqx",)


@pytest.mark.parametrize("condition", ["seeded-dbow:blended", "seeded-dbow:centred", "lookup"])
def test_a_negated_text_does_not_lead_with_its_opposite(study, condition):
    method = open_method(study, condition)
    for text, opposite in [("I don't love it", "liking"), ("not so happy", "joy"), ("no fun", "fun")]:
        assert method.feature_words.index(opposite) not in largest_columns(method.weights([text]), 3)


def test_lookup_gives_the_same_weights_from_stored_tokens(make_study, monkeypatch, tmp_path):
    study = make_study(rows=60, train={"epochs": 1, "threads": 1})
    corpus = study.corpus().assign(label="")  # so that training scores nothing
    study = Study.create(tmp_path, study.settings, corpus, [f"{LUNCH} {n}" for n in range(50)])
    tokenised = open_method(study, "lookup").corpus_weights(corpus)
    train_study(study)
    monkeypatch.delattr("embeddings.languages.tokenizer.Tokenizer.tokens")
    assert tokenised.any() and np.array_equal(open_method(study, "lookup").corpus_weights(corpus), tokenised)


def test_the_default_reads_a_word_that_only_training_knows(make_study, tmp_path):
    study = make_study(rows=300, train={"threads": 1})
    rng = np.random.default_rng(0)
    topics = [["pizza", "pasta", "burger", "salad", "zorblat"], ["guitar", "song", "album", "piano", "quenk"]]
    texts = [" ".join(rng.permutation(topic)) for topic in topics * 200]
    study = Study.create(tmp_path, study.settings, study.corpus(), texts)
    training = prepare_training(study)
    model = training.fit(training.hyperparameters("dbow", epochs=10), seeded=True)
    model = blended.with_readouts(model, training.readout_samples(model))
    for readout in ("blended", "mapped"):
        food, music = Reader(model, readout).explain(["zorblat", "quenk"], top=3)
        assert {"food", "eating"} & set(words(food)) and {"music", "concert"} & set(words(music))
    assert Reader(model).neighbours("quenk", 1)[0][0] in topics[1][:4]


def test_without_its_trained_terms_the_default_ranks_as_lookup_does(study, reader):
    links_alone = with_arrays(reader.model, learnt_weights=0, text_weight=0, sum_weight=0, damping=1).weights(
        [PHONE, LUNCH]
    )
    looked_up = open_method(study, "lookup").weights([PHONE, LUNCH])
    assert (largest_columns(links_alone, 3) == largest_columns(looked_up, 3)).all()


def test_no_feature_word_is_a_hub(make_study):
    study = make_study(rows=400)
    corpus = study.corpus()
    study.write_corpus(corpus.assign(text=corpus["text"] + " tomorrow"))
    training = prepare_training(study)
    model = training.fit(training.hyperparameters("dbow", epochs=2), seeded=True)
    model = blended.with_readouts(model, [training.texts])

    def worst_share(reader):
        best = largest_columns(reader.weights(study.corpus()["text"]), 10)
        return np.bincount(best.ravel()).max() / len(best)

    assert worst_share(Reader(model, "blended")) < 0.3 < worst_share(with_arrays(model, damping=1))


def test_the_default_follows_the_text_vector_too(reader):
    song = reader.model.embed(["A guitar song on the new album"])
    music = reader.feature_words.index("music")
    assert reader.weights([LUNCH], song)[0, music] > reader.weights([LUNCH])[0, music] + 0.05


def test_the_default_adds_the_mapped_sum_of_the_distinct_words(reader):
    model, fit = reader.model, reader.model.blend
    total = np.zeros(264)
    for row in map(model.row, ["pizza", "oboe"]):
        count = model.counts[row]
        word = model.word_vectors[row] + model.output_vectors[row] - count / (count + 10) * fit.word_drift
        rarity = min(1, np.log((model.counts.sum() + 1000) / (count + 1)) / 11)
        total += rarity**2 * word / np.linalg.norm(word)
    expected = fit.sum_weight * (total / (np.linalg.norm(total) + 0.7) - fit.sum_centre) @ fit.mapping
    text = ["the pizza, the oboe, the pizza"]
    added = reader.weights(text) - with_arrays(model, sum_weight=0).weights(text)
    assert expected.max() > 0.1 and added[0] == pytest.approx(expected * fit.damping, abs=1e-4)


def test_no_test_text_shapes_a_readout(make_study):
    def fitted(test_text):
        study = make_study(rows=200)
        corpus = study.corpus()
        study.write_corpus(corpus.assign(text=corpus["text"].mask(corpus["split"].eq("test"), test_text)))
        training = prepare_training(study)
        model = training.fit(training.hyperparameters("dbow", epochs=1), seeded=True)
        return blended.with_readouts(model, training.readout_samples(model)).fitted_arrays()

    one, other = fitted(PHONE), fitted(LUNCH)
    assert [name for name in one if not np.array_equal(one[name], other[name])] == []


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda reader: reader.weights(LUNCH), "not one text"),
        (lambda reader: reader.explain_each(LUNCH), "not one text"),
        (lambda reader: reader.explain({"id": LUNCH}), "not one text or a table"),
        (lambda reader: reader.explain([LUNCH, float("nan")]), "Text 1 is nan"),
        (lambda reader: reader.weights([["pizza", "lunch"]]), "not a string"),
        (lambda reader: reader.weights([LUNCH], np.ones((2, 264))), "vectors of shape"),
        (lambda reader: reader.explain([LUNCH], top=-1), "top must be"),
        (lambda reader: reader.explain([LUNCH], top=2.5), "top must be"),
        (lambda reader: reader.explain([LUNCH], drivers=-1), "drivers must be"),
        (lambda reader: reader.neighbours("pizza", 0), "top must be"),
        (lambda reader: reader.neighbours(["pizza"]), "one word or phrase"),
        (lambda reader: reader.largest_dimensions("pizza", -1), "top must be"),
    ],
)
def test_misuse_is_refused(reader, call, message):
    with pytest.raises(UserError, match=message):
        call(reader)


def test_a_word_is_looked_up_as_people_write_it(reader):
    assert reader.neighbours("Ice cream!") == reader.neighbours("ice_cream") != []
    assert reader.largest_dimensions("ＰＩＺＺＡ") == reader.largest_dimensions("pizza") != []
    both = dict(reader.largest_dimensions("pizza guitar", top=5))
    assert {"food", "music"} <= set(both)
    assert not {"pizza", "guitar"} & set(dict(reader.neighbours("pizza guitar")))
    assert reader.neighbours("pizza zzqx") == reader.neighbours("") == []


def test_no_texts_give_an_empty_result(reader):
    assert reader.weights([]).shape == (0, 264) and reader.explain([]) == []


@pytest.mark.parametrize("readout", READOUTS)
def test_a_text_gives_the_same_words_in_any_company(study, readout):
    reader = open_reader(study, "seeded-dm", readout)
    others = study.corpus()["text"].tolist()
    first, *_, last = reader.explain([PHONE, *others, PHONE], drivers=2)
    assert first == last == reader.explain([PHONE], drivers=2)[0]


def test_another_process_and_hash_seed_give_the_same_words_without_heavy_libraries(study, legivec):
    arguments = ["explain", str(study.path), "--format", "csv"]
    command = [sys.executable, "-X", "importtime", "-m", "legivec", *arguments, PHONE]
    other = subprocess.run(
        command, env=os.environ | {"PYTHONHASHSEED": "7"}, capture_output=True, encoding="utf-8"
    )
    assert other.stdout == legivec(*arguments, PHONE).out
    loaded = {line.rpartition("|")[2].strip() for line in other.stderr.splitlines()}
    assert "numpy" in loaded and not loaded & {"pandas", "sklearn", "gensim"}


@pytest.mark.parametrize("readout", READOUTS)
def test_no_known_word_gives_no_feature_words(study, readout):
    found = open_reader(study, readout=readout).explain(["zzqx qqzx!", "", "@amy https://t.co/x"], drivers=3)
    assert [explanation.words for explanation in found] == [()] * 3


def test_the_topic_of_a_long_text_may_come_last(reader):
    start = "and so it was " * 3000
    plain, with_topic = reader.explain([start, start + "pizza pasta burger"], top=3)
    assert "food" in words(with_topic) and "food" not in words(plain)


def test_models_outlive_a_change_of_dictionary(study, reader, tmp_path):
    shutil.copytree(study.path, tmp_path / "copy")
    (tmp_path / "copy" / EXTRA_WORDS).write_text("pizza geometry\n", encoding="utf-8")
    changed = Study(tmp_path / "copy")
    assert open_reader(changed).explain([LUNCH]) == reader.explain([LUNCH])
    assert open_method(changed, "seeded-dbow").feature_words == reader.feature_words


def test_explain_reads_a_file_and_writes_csv(study, legivec, tmp_path):
    (tmp_path / "in.csv").write_text(f"id,text\n007,{PHONE}\nnone,zzqx\n=1+1,{LUNCH}\n", encoding="utf-8")
    done = legivec("explain", study.path, "--input", tmp_path / "in.csv", "--format", "csv", "--top", 2)
    header, *rows = csv.reader(io.StringIO(done.out))
    assert header == ["text_id", "rank", "word", "weight"]
    assert [row[:2] for row in rows] == [["007", "1"], ["007", "2"], ["'=1+1", "1"], ["'=1+1", "2"]]
    assert "No feature words for text none" in done.err


def test_explain_shows_drivers_and_a_words_neighbours(study, legivec):
    sentence, word = legivec("explain", study.path, LUNCH + "\x1b[2J", "pizza").out.strip().split("\n\n")
    assert "← pizza" in sentence and "\x1b" not in sentence and "Nearest" not in sentence
    assert "food" in word and "Nearest words" in word


def test_many_batches_on_threads_keep_their_order_and_quoting(study, reader, legivec, tmp_path, monkeypatch):
    monkeypatch.setattr("embeddings.readouts.reader._BATCH_CHARACTERS", 400)
    texts = [*study.corpus()["text"].head(60), "zzqx", ""]
    ids = [f'a,"{number}"\n%s' for number in range(len(texts))]
    with (tmp_path / "in.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("id", "text"), *zip(ids, texts, strict=True)])
    done = legivec("explain", study.path, "--input", tmp_path / "in.csv", "--format", "csv", "--drivers")
    alone = [reader.explain([text], drivers=3)[0] for text in texts]
    assert list(csv.reader(io.StringIO(done.out)))[1:] == [
        [text_id, str(rank), feature.word, f"{feature.weight:.4f}", " ".join(feature.drivers)]
        for text_id, explanation in zip(ids, alone, strict=True)
        for rank, feature in enumerate(explanation.words, 1)
    ]


def test_drivers_are_the_strongest_words_down_to_a_quarter_of_the_first():
    pulls = np.array([[1, 0, -1], [4, 2, -1], [0.9, 2, 0], [2, 0, -2]])
    texts = TokenIds.of([[0, 2, 1, 3], [0]])
    found = strongest_drivers(texts, "abcd", np.array([[0, 1, 2], [1, 2, 0]]), pulls, 3)
    assert found == [("b", "d"), ("c", "b"), (), (), (), ("a",)]


@given(arrays(np.float32, (4, 6), elements=st.integers(-2, 3)), st.integers(1, 8))
def test_largest_columns_are_those_of_a_stable_sort(rows, count):
    assert np.array_equal(largest_columns(rows, count), np.argsort(-rows, axis=1, kind="stable")[:, :count])


def test_explain_takes_any_condition(study, legivec):
    done = legivec("explain", study.path, LUNCH, "zzqx", "--condition", "lookup", "--top", 1)
    assert "1  food" in done.out and "No feature words for text 2" in done.err
    assert legivec("explain", study.path, LUNCH, "--condition", "lookup", "--readout", "paper").code == 2


def test_explain_without_texts_or_models_says_what_to_do(study, make_study, legivec):
    assert "--input" in legivec("explain", study.path).err
    untrained = legivec("explain", make_study(rows=20).path, PHONE)
    assert untrained.code == 2 and "legivec train" in untrained.err


def test_a_weight_that_rounds_to_zero_has_no_sign():
    batch = Rankings.of(np.array([[0, 1, 2]]), np.array([[-0.00001, -0.004, -0.006]]), ["a", "b", "c"])
    table, rows = io.StringIO(), io.StringIO()
    write_tables(["1"], ["text"], [batch], table, None)
    write_csv(["1"], [batch], False, rows)
    assert [line.split()[-1] for line in table.getvalue().splitlines()[1:4]] == ["0.00", "0.00", "-0.01"]
    assert [line.split(",")[-1] for line in rows.getvalue().split()[1:]] == ["0.0000", "-0.0040", "-0.0060"]
