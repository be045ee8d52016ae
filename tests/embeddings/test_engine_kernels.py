"""The kernels against the same updates written out in NumPy."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import embeddings
from embeddings.engine import Hyperparameters, TokenIds, WordVectors, kernels
from embeddings.engine.native import Inference, read_only
from embeddings.engine.simd import LANES
from embeddings.engine.tables import keep_probabilities, noise_table, padded
from study.methods.model_names import Architecture

WORDS, RATE = 60, 0.1


def plain_update(inputs, outputs, word, negatives, pooled):
    """Returns the step of each input."""
    steps = np.zeros_like(inputs)
    targets = [(word, 1), *((negative, 0) for negative in negatives)]
    for first in range(0, len(targets), LANES):
        # The word is never its own negative, which can leave the last block empty.
        block = [target for target in targets[first : first + LANES] if target != (word, 0)]
        rows, labels = np.array(block, int).reshape(-1, 2).T
        now = inputs if pooled else inputs + steps
        dots = now @ outputs[rows].T
        errors = RATE * (labels - 1 / (1 + np.exp(-dots))) * (np.abs(dots) < 6)
        for i, row_errors in enumerate(errors):
            steps[i] += row_errors @ outputs[rows]
            outputs[rows] += np.outer(row_errors, now[i])
    return steps


def plain_pass(text, table, outputs, noise, hyper):
    """With a window of one. The last row of `table` is the text's vector."""
    kind = hyper.architecture
    for at, word in enumerate(text):
        rows = [-1] * kind.has_text_vectors + [text[i] for i in (at - 1, at + 1) if 0 <= i < len(text)]
        if kind.pools_context:
            pooled = table[rows].sum(axis=0, keepdims=True) / (len(rows) if hyper.mean else 1)
            table[rows] += plain_update(pooled, outputs, word, noise[at], True) / (
                1 if hyper.mean else len(rows)
            )
        else:
            table[rows] += plain_update(table[rows], outputs, word, noise[at], False)


@given(
    st.sampled_from(Architecture),
    st.booleans(),
    st.sampled_from([1, 7, 16, 33, 264]),
    st.sampled_from([1, 5, 15, 25, 40]),
    st.integers(0, 1000),
)
@example(Architecture.DBOW, False, 7, 40, 2)
def test_a_pass_equals_the_formula(architecture, mean, dimensions, negatives, seed):
    random = np.random.default_rng(seed)
    hyper = Hyperparameters(architecture, dimensions, window=1, negatives=negatives, mean=mean)
    table, outputs = random.normal(0, dimensions**-0.25, (2, WORDS + 1, dimensions))
    table[-1] = 0
    text = random.permutation(WORDS)[:6].tolist()
    noise = np.array([random.permutation(WORDS)[:negatives] for _ in range(8)], np.int32)
    native_words, native_outputs = padded(table.astype(np.float32)), padded(outputs.astype(np.float32))
    text_vector = np.zeros((1, dimensions * architecture.has_text_vectors), np.uint16)

    kernels.train_texts(
        kernels.network(native_words, native_outputs, noise, hyper, frozen=False),
        kernels.workspace(hyper, len(text)),
        read_only(text, np.int32),
        read_only([0, len(text)], np.int64),
        read_only(np.arange(WORDS), np.int32),
        np.ones(WORDS, np.float32),
        text_vector,
        RATE,
        0.0,
    )
    plain_pass(text, table, outputs, noise, hyper)

    assert native_words[:-1, :dimensions] == pytest.approx(table[:-1], abs=5e-4)
    assert native_outputs[:, :dimensions] == pytest.approx(outputs, abs=5e-4)
    assert not native_words[:, dimensions:].any() and not native_outputs[:, dimensions:].any()
    if architecture.has_text_vectors:
        restored = (text_vector[0].astype(np.uint32) << 16).view(np.float32)
        assert restored == pytest.approx(table[-1], rel=0.01, abs=5e-4)


def next_random(state):
    state = (state * 6364136223846793005 + 1442695040888963407) % 2**64
    return state, state >> 40


def plain_step(table, inputs, outputs, targets, rates, label, bias):
    """All errors are computed first. Then the inputs step in turn."""
    dots = table[inputs] @ outputs[targets].T + bias
    predicted = np.where(np.abs(dots) < 6, 1 / (1 + np.exp(-dots)), dots > 0)
    steps = rates * (label - predicted)
    for row, errors in zip(inputs, steps / max(1, np.linalg.norm(steps) / 0.5), strict=True):
        before = table[row].copy()
        table[row] = before + errors @ outputs[targets]
        outputs[targets] += np.outer(errors, before)


@given(st.sampled_from([7, 33, 264]), st.sampled_from([1, 7]), st.integers(0, 1000))
def test_a_pass_with_shared_negatives_equals_the_formula(dimensions, negatives, seed):
    random = np.random.default_rng(seed)
    hyper = Hyperparameters("dbow", dimensions, window=1, negatives=negatives, bias=-3, share_negatives=True)
    table, outputs = np.maximum(0, random.normal(0, 4 * dimensions**-0.5, (2, WORDS + 1, dimensions)))
    table[-1] = 0
    text = random.permutation(WORDS)[:6].tolist()
    noise = np.array([random.permutation(WORDS)[:negatives]], np.int32)
    native_words, native_outputs = padded(table.astype(np.float32)), padded(outputs.astype(np.float32))

    kernels.train_texts(
        kernels.network(native_words, native_outputs, noise, hyper, frozen=False),
        kernels.workspace(hyper, 7),
        read_only([*text, text[0]], np.int32),  # the repeated word is dropped
        read_only([0, 7], np.int64),
        read_only(np.arange(WORDS), np.int32),
        np.ones(WORDS, np.float32),
        np.zeros((1, dimensions), np.uint16),
        RATE,
        0.0,
    )
    pairs = np.vstack([np.ones(6), np.eye(6, k=1) + np.eye(6, k=-1)])  # the text, then each word
    plain_step(table, [-1, *text], outputs, text, RATE * pairs, 1, -3)
    plain_step(table, [-1, *text], outputs, noise[0], RATE * pairs.sum(axis=1, keepdims=True), 0, -3)

    assert native_words[:-1, :dimensions] == pytest.approx(table[:-1], abs=5e-4)
    assert native_outputs[:, :dimensions] == pytest.approx(outputs, abs=5e-4)


def plain_inference(text, words, outputs, counts, hyper):
    """Gradient descent on the text's vector alone, from zero, with every word visited in every epoch."""
    state, noise, vector = 0, noise_table(counts, hyper.negatives), np.zeros(hyper.dimensions)
    for word in text:
        state, _ = next_random(state ^ word)
    _, turn = next_random(state)
    for epoch in range(hyper.text_epochs):
        for at, word in enumerate(text):
            inputs = [vector]
            if hyper.architecture is Architecture.DM:
                near = range(max(0, at - hyper.window), min(len(text), at + hyper.window + 1))
                inputs += [words[text[other]] for other in near if other != at]
            hidden = np.mean(inputs, axis=0) if hyper.mean else np.sum(inputs, axis=0)
            rows = [word, *(negative for negative in noise[turn % len(noise)] if negative != word)]
            errors = (np.arange(len(rows)) == 0) - 1 / (1 + np.exp(-outputs[rows] @ hidden - hyper.bias))
            step = hyper.rate_at(epoch / hyper.text_epochs) * errors @ outputs[rows]
            vector = vector + step / (1 if hyper.mean else len(inputs))
            turn += 1
    return vector


@given(st.sampled_from(["dbow", "dm"]), st.booleans(), st.sampled_from([7, 40]), st.integers(0, 1000))
def test_inference_equals_the_formula(architecture, mean, dimensions, seed):
    random = np.random.default_rng(seed)
    hyper = Hyperparameters(
        architecture, dimensions, window=2, negatives=5, subsampling=0, mean=mean, bias=-(seed % 3)
    )
    words, outputs = random.normal(0, 0.7 * dimensions**-0.5, (2, WORDS, dimensions)).astype(np.float32)
    counts, text = random.integers(1, 100, WORDS), random.integers(WORDS, size=7).tolist()
    inferred = Inference(WordVectors(words, outputs), counts, hyper).infer(TokenIds.of([text]))[0]
    assert np.abs(inferred).max() > 0.01
    assert inferred == pytest.approx(plain_inference(text, words, outputs, counts, hyper), abs=1e-4)


def test_negatives_follow_the_counts_and_skip_absent_words():
    counts = np.array([5000, 800, 0, 90, 7, 0])
    table = noise_table(counts, 15)
    shares = np.bincount(table.ravel(), minlength=6) / table.size
    assert shares == pytest.approx(counts**0.75 / np.sum(counts**0.75), abs=1e-4)
    assert not shares[[2, 5]].any()


def test_subsampling_is_gensims():
    from embeddings.engine import random_start
    from embeddings.engine.reference import gensim_model

    counts = np.array([90_000, 8_000, 300, 5, 1])
    hyper = Hyperparameters(Architecture.CBOW, 4, subsampling=1e-3)
    thresholds = gensim_model(counts, hyper, random_start(5, 4, 1), 1, 1).wv.expandos["sample_int"]
    assert keep_probabilities(counts, 1e-3) == pytest.approx(thresholds / 2**32, rel=1e-4)


@given(st.lists(st.lists(st.integers(0, 9), max_size=6), max_size=12), st.integers(1, 9))
def test_chunks_and_copies_keep_every_text(texts, size):
    ids = TokenIds.of(texts)
    spans = [ids.span(*chunk) for chunk in ids.chunks(size)]
    assert [span[i].tolist() for span in spans for i in range(len(span))] == texts
    distinct, cut = ids.distinct(), ids.cut(size)
    assert [distinct[i].tolist() for i in range(len(texts))] == [list(dict.fromkeys(text)) for text in texts]
    pieces = [text[first : first + size] for text in texts for first in range(0, len(text) or 1, size)]
    assert [cut[i].tolist() for i in range(len(cut))] == pieces
    backwards = ids.take(np.arange(len(texts))[::-1])
    assert [backwards[i].tolist() for i in range(len(texts))] == texts[::-1]


READ_ONLY_RUN = """
import numpy as np
from embeddings.engine import Hyperparameters, TokenIds, kernels, simd, train
texts = TokenIds.of([[0, 1, 2], [3, 4, 5]] * 200)
learned = train(texts, np.bincount(texts.ids), Hyperparameters("dbow", 20, subsampling=0, negatives=9))
scores = learned.outputs @ learned.words[0]
print(simd.LANES, scores[1] > scores[4] + 1, sum(kernels.train_texts.stats.cache_hits.values()))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="moves the user's cache folder the Linux way")
def test_a_read_only_install_on_a_plain_processor_compiles_once(tmp_path):
    engine = tmp_path / "embeddings" / "engine"
    shutil.copytree(Path(embeddings.__file__).parent / "engine", engine, ignore=lambda *_: ["__pycache__"])
    (engine.parent / "__init__.py").touch()
    (engine / "__pycache__").touch()  # a file in its place stops even root from writing there
    environment = {**os.environ, "NUMBA_CPU_NAME": "generic", "XDG_CACHE_HOME": str(tmp_path / "cache")}
    environment.pop("NUMBA_CACHE_DIR", None)
    command = [sys.executable, "-c", READ_ONLY_RUN]
    runs = [subprocess.check_output(command, cwd=tmp_path, env=environment, text=True) for _ in range(2)]
    assert [run.split() for run in runs] == [["8", "True", "0"], ["8", "True", "1"]]
