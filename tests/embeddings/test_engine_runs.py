"""Whole runs of both engines, and inference."""

import copy
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from embeddings.dictionary.seeds import unit_rows
from embeddings.engine import (
    DivergenceError,
    Hyperparameters,
    TokenIds,
    random_start,
    train,
)
from embeddings.engine.native import Inference
from embeddings.engine.runs import dask_cluster, run_all
from study.errors import UserError
from study.methods.model_names import Architecture

TOPICS, WORDS_PER_TOPIC = 5, 30
_random = np.random.default_rng(0)
TEXTS = TokenIds.of(
    (_random.integers(WORDS_PER_TOPIC, size=8) + WORDS_PER_TOPIC * (i % TOPICS)).tolist() for i in range(600)
)
COUNTS = np.bincount(TEXTS.ids)
HYPER = Hyperparameters(Architecture.DBOW, 24, epochs=6, subsampling=0, negatives=5, learning_rate=0.05)
ENGINES = ["native", "gensim"]


def neighbours_share_topics(vectors, topics):
    centred = unit_rows(vectors - vectors.mean(axis=0))
    nearest = (centred @ centred.T - 2 * np.eye(len(vectors))).argmax(axis=1)
    return np.mean(topics[nearest] == topics) > 0.95


def same(first, second):
    return np.array_equal(first.words, second.words) and np.array_equal(first.outputs, second.outputs)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("architecture", Architecture)
def test_topics_are_learnt_on_two_threads(engine, architecture):
    hyper = replace(HYPER, architecture=architecture)
    learned = train(TEXTS, COUNTS, hyper, engine=engine, threads=2)
    topics = np.arange(len(COUNTS)) // WORDS_PER_TOPIC
    assert neighbours_share_topics(learned.words, topics)
    if architecture.has_text_vectors:
        one_word_texts = TokenIds.of([word] for word in range(len(COUNTS)))
        assert neighbours_share_topics(Inference(learned, COUNTS, hyper).infer(one_word_texts), topics)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("architecture", ["dbow", "dm"])
def test_a_resumed_run_equals_an_unbroken_one(engine, architecture, tmp_path, monkeypatch):
    monkeypatch.setattr("embeddings.engine.LEAST_SECONDS", 0)
    monkeypatch.setattr("embeddings.engine.WORK_PER_SAVE", 0)
    hyper = replace(HYPER, architecture=architecture, subsampling=0.002, epochs=4)
    run = partial(train, TEXTS, COUNTS, hyper, engine=engine, checkpoint=tmp_path / "saved")

    def interrupt(done, vectors):
        if done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(on_epoch=interrupt)
    epochs = []
    resumed = run(on_epoch=lambda done, vectors: epochs.append(done))
    assert epochs == [3, 4]
    # gensim rounds its learning rate differently after a restart.
    assert np.abs(resumed.words - run(checkpoint=None).words).max() <= (1e-4 if engine == "gensim" else 0)
    assert not same(resumed, train(TEXTS, COUNTS, replace(hyper, seed=2), engine=engine))


def test_a_cut_checkpoint_is_named(tmp_path):
    np.savez(tmp_path / "whole.npz", np.ones(100), done=2)
    (tmp_path / "saved").write_bytes((tmp_path / "whole.npz").read_bytes()[:500])
    with pytest.raises(UserError, match="saved is damaged"):
        train(TEXTS, COUNTS, HYPER, checkpoint=tmp_path / "saved")


def test_gensim_really_sums_in_pv_dm():
    summed = replace(HYPER, architecture=Architecture.DM, epochs=1)
    run = partial(train, TEXTS, COUNTS, engine="gensim")
    assert not same(run(summed), run(replace(summed, mean=True)))


@pytest.mark.parametrize("architecture", Architecture)
def test_divergence_stops_with_advice(architecture):
    with pytest.raises(DivergenceError, match=r"diverged in epoch 1.*learning_rate"):
        train(TEXTS, COUNTS, replace(HYPER, architecture=architecture, learning_rate=50))


def test_ids_outside_the_vocabulary_never_reach_a_kernel():
    for wrong in (-1, len(COUNTS)):
        with pytest.raises(ValueError, match="outside the vocabulary"):
            train(TokenIds.of([[0, wrong]]), COUNTS, HYPER)


@pytest.mark.parametrize("architecture", ["dbow", "dm"])
def test_a_vector_depends_on_nothing_but_the_text(architecture):
    hyper = replace(HYPER, architecture=architecture, subsampling=0.001)
    inference = Inference(train(TEXTS, COUNTS, hyper), COUNTS, hyper)
    vectors = inference.infer(TEXTS)
    order = np.random.default_rng(1).permutation(len(TEXTS))
    assert np.array_equal(inference.infer(TEXTS.take(order), threads=3), vectors[order])
    duplicate = copy.deepcopy(inference)
    del inference
    assert np.array_equal(duplicate.infer(TEXTS.span(7, 8)), vectors[7:8])
    assert not duplicate.infer(TokenIds.of([[]])).any()


def test_one_very_frequent_word_still_gives_a_vector():
    learned = train(TEXTS, COUNTS, HYPER)
    assert Inference(learned, COUNTS, replace(HYPER, subsampling=1e-9)).infer(TokenIds.of([[0]])).any()


def test_the_end_of_a_long_text_counts():
    inference = Inference(train(TEXTS, COUNTS, HYPER), COUNTS, HYPER)
    opening, topic = list(range(30)) * 350, list(range(30, 60)) * 50
    whole, only_opening, only_topic = unit_rows(
        inference.infer(TokenIds.of([opening + topic, opening, topic]))
    )
    assert whole @ only_topic > only_opening @ only_topic + 0.1


def seeded_runs():
    def run(seed, report):
        return train(TEXTS, COUNTS, replace(HYPER, seed=seed), progress=report)

    return {f"seed {seed}": partial(run, seed) for seed in (1, 2)}


def test_a_failed_run_stops_its_companion():
    import threading

    started, stopped = threading.Event(), threading.Event()

    def endless(report):
        started.set()
        try:
            while True:
                report(0.5)
        finally:
            stopped.set()

    def failing(report):
        started.wait(30)
        raise DivergenceError("diverged")

    with pytest.raises(DivergenceError):
        run_all({"failing": failing, "endless": endless}, 2)
    assert stopped.wait(30)


def test_a_dask_cluster_gives_the_same_models_and_shows_progress():
    distributed = pytest.importorskip("distributed")
    shares = []
    options = {"processes": False, "protocol": "tcp", "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=2, **options) as cluster, dask_cluster(cluster.scheduler_address):
        remote = run_all(seeded_runs(), 1, lambda name, share: shares.append(share))
        assert sum(worker.state.executed_count for worker in cluster.workers.values()) == 2
    local = run_all(seeded_runs(), 2)
    assert all(same(remote[name], local[name]) for name in local)
    assert any(0 < share < 1 for share in shares)


@pytest.mark.parametrize("engine", ["native", "gensim"])
def test_the_end_of_a_very_long_text_is_learnt(engine):
    texts = TokenIds.of([[0, 1] * 6000 + [2, 3] * 20])
    hyper = Hyperparameters("dbow", 8, epochs=1, subsampling=0, negatives=1)
    start = random_start(4, 8, 1)
    learned = train(texts, np.bincount(texts.ids), hyper, start, engine=engine)
    assert not np.array_equal(learned.words[2], start.words[2])


@pytest.mark.parametrize("engine", ["native", "gensim"])
def test_weights_stay_bounded_on_repeated_words(engine):
    texts = TokenIds.of([[0] * 60, [1, 2] * 30, list(range(40))] * 100)
    hyper = Hyperparameters(
        "dbow", 8, 3, 20, subsampling=0, learning_rate=0.05, bias=-3, share_negatives=True
    )
    learned = train(texts, np.bincount(texts.ids), hyper, engine=engine)
    assert 0.5 < np.abs(learned.outputs).max() < 20
