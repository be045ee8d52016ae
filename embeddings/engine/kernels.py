"""PV-DBOW, PV-DM, skip-gram and CBOW with negative sampling, for training and for inference.

All of them come down to `_update`: some input rows predict one word against one set of negatives. In
PV-DBOW and skip-gram a window's inputs share that set (Ji et al. 2016), which turns many vector products
into two small matrix products. With `share_negatives`, a whole run of words shares it (`_learn_run`).
Threads update the tables without locks (Hogwild, Recht et al. 2011).
"""

from typing import NamedTuple

import numpy as np

from embeddings.engine import rows
from embeddings.engine.simd import LANES, kernel, routine
from embeddings.engine.tables import Hyperparameters, aligned_zeros

_TEXT, _POOLED, _STEP = range(3)
RUN_WORDS = 16  # that share a set of negatives


class Network(NamedTuple):
    """A model as kernels see it. The caller keeps the tables behind the addresses alive."""

    words: int  # address
    outputs: int  # address
    size: int  # bytes in a row
    noise: np.ndarray  # (sets, blocks, LANES); -1 marks the place of the predicted word, and idle lanes
    window: int
    has_text: bool
    pools: bool
    mean: bool
    frozen: bool
    shares_negatives: bool
    bias: float


class Workspace(NamedTuple):
    """One thread's scratch memory."""

    kept: np.ndarray  # the words of the current text that subsampling left
    weights: np.ndarray  # for each of them, a factor on the learning rate
    phases: np.ndarray
    inputs: np.ndarray  # addresses
    sinks: np.ndarray  # addresses: where each input's step is added
    block: np.ndarray  # addresses of output rows
    ahead: np.ndarray  # addresses of the output rows that the next update needs
    errors: np.ndarray
    pairs: np.ndarray  # how many context words each word of a run has
    vectors: np.ndarray  # rows _TEXT, _POOLED and _STEP
    text_bits: np.ndarray  # row _TEXT as integers
    state: np.ndarray  # of the random numbers, and the number of updates made


def network(
    words: np.ndarray, outputs: np.ndarray, noise: np.ndarray, hyper: Hyperparameters, frozen: bool
) -> Network:
    kind = hyper.architecture
    lanes = np.pad(noise, ((0, 0), (1, -(1 + hyper.negatives) % LANES)), constant_values=-1)
    noise = lanes.reshape(len(noise), -1, LANES)
    return Network(
        words.ctypes.data, outputs.ctypes.data, 4 * words.shape[1], noise, hyper.window,
        kind.has_text_vectors, kind.pools_context, hyper.mean, frozen, hyper.share_negatives and not frozen,
        float(hyper.bias),
    )  # fmt: skip


def workspace(hyper: Hyperparameters, longest_text: int) -> Workspace:
    inputs, vectors = RUN_WORDS + 2 * hyper.window + 1, aligned_zeros(3, hyper.dimensions)
    return Workspace(
        kept=np.empty(longest_text, np.int32),
        weights=np.ones(longest_text, np.float32),
        phases=np.empty(longest_text, np.int32),
        inputs=np.empty(inputs, np.int64),
        sinks=np.empty(inputs, np.int64),
        block=np.empty(LANES, np.int64),
        ahead=np.empty(LANES, np.int64),
        errors=np.empty(inputs * LANES, np.float32),
        pairs=np.empty(RUN_WORDS, np.int64),
        vectors=vectors,
        text_bits=vectors[_TEXT].view(np.uint32),
        state=np.zeros(2, np.int64),
    )


@routine
def _random(state: np.ndarray) -> int:
    """24 random bits, from Knuth's 64-bit linear congruential generator."""
    state[0] = np.int64(np.uint64(state[0]) * np.uint64(6364136223846793005) + np.uint64(1442695040888963407))
    return (state[0] >> 40) & 0xFFFFFF


@routine
def _update(
    net: Network, work: Workspace, count: int, word: int, next_word: int, rate: float, moves_on: bool
) -> None:
    """The first `count` inputs predict `word` against the current set of negatives.

    With `moves_on`, the next update takes the next set.
    """
    noise, block, ahead, errors, size = net.noise, work.block, work.ahead, work.errors, net.size
    sets, blocks, _ = noise.shape
    now, then = work.state[1] & (sets - 1), (work.state[1] + moves_on) & (sets - 1)
    work.state[1] += moves_on
    for part in range(blocks):
        negatives = noise[now, part]
        rows.locate(block, negatives, word, net.outputs, size)
        rows.locate(ahead, noise[then, part], next_word, net.outputs, size)
        rows.score(work.inputs, count, block, negatives, word, part == 0, rate, net.bias, errors, size)
        if net.frozen:
            rows.descend_frozen(work.sinks[0], block, errors, ahead, size)
        else:
            rows.descend(work.inputs, work.sinks, count, block, errors, ahead, size)


@routine
def _learn_text(net: Network, work: Workspace, length: int, rate: float) -> None:
    """One pass over the first `length` kept words."""
    kept, inputs, sinks, size = work.kept, work.inputs, work.sinks, net.size
    scratch = np.int64(work.vectors.ctypes.data)
    text, pooled, step = scratch + _TEXT * size, scratch + _POOLED * size, scratch + _STEP * size
    for at in range(length):
        if net.pools and net.has_text:
            reach = net.window  # PV-DM's context has a fixed width; the others draw one for each word
        else:
            reach = 0 if net.frozen else 1 + (_random(work.state) * net.window >> 24)
        start, stop = at - reach if at > reach else 0, at + reach + 1 if at + reach < length else length
        count = np.int64(net.has_text)
        inputs[0] = sinks[0] = text
        for other in range(start, stop):
            if other != at:
                inputs[count] = sinks[count] = net.words + kept[other] * size
                count += 1
        if count == 0:
            continue
        if net.pools:
            rows.clear(pooled, 2 * size)
            for i in range(count):
                rows.add(pooled, inputs[i], 1 / count if net.mean else 1.0, size)
            first, inputs[0], sinks[0] = inputs[0], pooled, step
        next_word = kept[at + 1 if at + 1 < length else 0]
        moves_on = not net.shares_negatives or at + 1 == length or (at + 1) % RUN_WORDS == 0
        _update(net, work, 1 if net.pools else count, kept[at], next_word, rate * work.weights[at], moves_on)
        if net.pools:
            inputs[0] = first
            # As in gensim, the inputs of a sum share the step, and each input of a mean takes all of it.
            for i in range(1 if net.frozen else count):
                rows.add(inputs[i], step, 1.0 if net.mean else 1 / count, size)


@routine
def _drop_near_repeats(kept: np.ndarray, length: int) -> int:
    """Keep a word only once among any RUN_WORDS in a row, and return the new length.

    A run's steps are all computed before any is taken, so the steps of "ha ha ha ha" would pile up.
    """
    new_length = 0
    for at in range(length):
        is_new = True
        for earlier in range(max(0, new_length - RUN_WORDS), new_length):
            is_new &= kept[earlier] != kept[at]
        kept[new_length] = kept[at]
        new_length += is_new
    return new_length


@routine
def _learn_run(net: Network, work: Workspace, first: int, last: int, length: int, rate: float) -> None:
    """PV-DBOW for the kept words `first` to `last` - 1, as two matrix products.

    The text and each word's context predict the words. Then the text and the words meet one set of
    negatives, each with the weight of all its pairs. On average that is the step of `_learn_text`.
    """
    noise, size = net.noise, net.size
    sets, blocks, _ = noise.shape
    now, then = work.state[1] & (sets - 1), (work.state[1] + 1) & (sets - 1)
    work.state[1] += 1
    work.inputs[0] = np.int64(work.vectors.ctypes.data) + _TEXT * size
    for start in range(first, last, LANES):
        rows.locate(work.ahead, noise[now, 0], work.kept[first], net.outputs, size)
        count = _pair_with_contexts(net, work, first, start, min(start + LANES, last), length, rate)
        _step_pairs(net, work, count, 1.0)
    for at in range(first, last):
        work.inputs[1 + at - first] = net.words + work.kept[at] * size
    for part in range(blocks):
        rows.locate(work.ahead, noise[then, part], work.kept[first], net.outputs, size)
        for lane in range(LANES):
            negative = noise[now, part, lane]
            work.block[lane] = net.outputs + negative * size if negative >= 0 else _idle_row(net, work)
            lane_rate = rate if negative >= 0 else 0.0
            work.errors[lane] = lane_rate * (last - first)
            for i in range(last - first):
                work.errors[(1 + i) * LANES + lane] = lane_rate * work.pairs[i]
        _step_pairs(net, work, 1 + last - first, 0.0)


@routine
def _pair_with_contexts(
    net: Network, work: Workspace, first: int, start: int, stop: int, length: int, rate: float
) -> int:
    """Put the kept words `start` to `stop` - 1 in the block, and the text and their contexts in the inputs.

    Returns the number of inputs. `errors` gets the rate of each pair, and `pairs` each word's number of
    context words, counted from `first`.
    """
    lowest, highest = max(0, start - net.window), min(length, stop + net.window)
    for other in range(lowest, highest):
        work.inputs[1 + other - lowest] = net.words + work.kept[other] * net.size
    count = 1 + highest - lowest
    for place in range(count * LANES):
        work.errors[place] = 0
    for lane in range(LANES):
        work.block[lane] = _idle_row(net, work)
    for at in range(start, stop):
        lane = at - start
        work.block[lane] = net.outputs + work.kept[at] * net.size
        work.errors[lane] = rate
        reach = 1 + (_random(work.state) * net.window >> 24)
        nearest, farthest = max(0, at - reach), min(length, at + reach + 1)
        work.pairs[at - first] = farthest - nearest - 1
        for other in range(nearest, farthest):
            if other != at:
                work.errors[(1 + other - lowest) * LANES + lane] = rate
    return count


@routine
def _idle_row(net: Network, work: Workspace) -> np.int64:
    """The address of a row of zeros, for a lane without a word."""
    return np.int64(work.vectors.ctypes.data) + _POOLED * net.size


@routine
def _step_pairs(net: Network, work: Workspace, count: int, label: float) -> None:
    inputs, block, errors = work.inputs, work.block, work.errors
    rows.score_pairs(inputs, count, block, label, net.bias, errors, net.size)
    rows.descend(inputs, inputs, count, block, errors, work.ahead, net.size)


@kernel
def train_texts(
    net: Network,
    work: Workspace,
    ids: np.ndarray,
    offsets: np.ndarray,
    vocabulary_rows: np.ndarray,
    keep: np.ndarray,
    text_vectors: np.ndarray,
    rate: float,
    rate_per_token: float,
) -> None:
    """One pass over some texts. `text_vectors` holds the upper half of each float (bfloat16)."""
    bits = work.text_bits
    for text in range(offsets.shape[0] - 1):
        length = 0
        for at in range(offsets[text], offsets[text + 1]):
            word = vocabulary_rows[ids[at]]
            if word >= 0 and _random(work.state) < keep[word] * 0x1000000:
                work.kept[length] = word
                length += 1
        if length == 0:
            continue
        for column in range(text_vectors.shape[1]):
            bits[column] = text_vectors[text, column] << 16
        text_rate = rate + rate_per_token * (offsets[text] - offsets[0])
        if net.shares_negatives and net.has_text and not net.pools:
            length = _drop_near_repeats(work.kept, length)
            for first in range(0, length, RUN_WORDS):
                _learn_run(net, work, first, min(first + RUN_WORDS, length), length, text_rate)
        else:
            _learn_text(net, work, length, text_rate)
        for column in range(text_vectors.shape[1]):
            text_vectors[text, column] = (bits[column] + 0x8000) >> 16


@kernel
def infer_texts(
    net: Network,
    work: Workspace,
    ids: np.ndarray,
    offsets: np.ndarray,
    vocabulary_rows: np.ndarray,
    visits: np.ndarray,
    visit_weights: np.ndarray,
    rates: np.ndarray,
    vectors: np.ndarray,
) -> None:
    """Learn each text's vector from zero, with random numbers that are seeded by its known words alone.

    In place of random subsampling, a word is visited in `visits[word]` evenly spaced epochs.
    """
    epochs, state = rates.shape[0], work.state
    for text in range(offsets.shape[0] - 1):
        start, stop = offsets[text], offsets[text + 1]
        state[0] = 0
        for at in range(start, stop):
            word = vocabulary_rows[ids[at]]
            if word >= 0:
                state[0] ^= word
                work.phases[at - start] = _random(state) * epochs >> 24
        state[1] = _random(state)
        rows.clear(work.vectors.ctypes.data, net.size)
        for epoch in range(epochs):
            length = 0
            for at in range(start, stop):
                word = vocabulary_rows[ids[at]]
                if word >= 0:
                    work.phases[at - start] += visits[word]
                    if work.phases[at - start] >= epochs:
                        work.phases[at - start] -= epochs
                        work.kept[length], work.weights[length] = word, visit_weights[word]
                        length += 1
            _learn_text(net, work, length, rates[epoch])
        for column in range(vectors.shape[1]):
            vectors[text, column] = work.vectors[_TEXT, column]
