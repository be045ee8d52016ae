"""The arithmetic of negative sampling, on a block of LANES output rows at a time.

With input rows x_i, output rows o_j, labels y_j (1 for the word, 0 for a negative) and rates a_j:

    g_ij = a_j · (y_j − σ(x_i · o_j + bias))      x_i += Σ_j g_ij · o_j      o_j += Σ_i g_ij · x_i

As in gensim, g_ij is 0 once the argument of σ reaches ±6. simd.py turns these functions into machine code.
"""

from functools import reduce

from embeddings.engine.simd import LANES, Cpu, Value, operation

_LARGEST_DOT = 6
_LARGEST_STEP = 0.5


@operation
def locate(cpu: Cpu, block: Value, negatives: Value, word: Value, table: Value, size: Value) -> None:
    """block[j] = the address of row negatives[j], or of row `word` where that is -1."""
    offsets = cpu.ir.mul(_block_rows(cpu, negatives, word), cpu.splat(size))
    cpu.store(cpu.ir.add(cpu.splat(table), offsets), cpu.address(block, 0))


@operation
def score(
    cpu: Cpu,
    inputs: Value,
    count: Value,
    block: Value,
    negatives: Value,
    word: Value,
    has_word: Value,
    rate: Value,
    bias: Value,
    errors: Value,
    size: Value,
) -> None:
    """errors[i, j] = g_ij. With `has_word`, lane 0 predicts the word; other lanes that hold it are idle."""
    labels = cpu.ir.insert_element(cpu.constant(0), cpu.ir.sitofp(has_word, rate.type), word.type(0))
    is_negative = cpu.ir.icmp_signed("!=", _block_rows(cpu, negatives, word), cpu.splat(word))
    rates = cpu.ir.fmul(cpu.splat(rate), cpu.ir.select(is_negative, cpu.constant(1), labels))
    outputs = [cpu.item(block, j) for j in range(LANES)]
    with cpu.loop(count) as i:
        dots = _dots(cpu, cpu.item(inputs, i), outputs, bias, size)
        error = cpu.ir.fmul(rates, cpu.ir.fsub(labels, cpu.sigmoid(dots)))
        error = cpu.zero_beyond(_LARGEST_DOT, dots, error)
        cpu.store(error, cpu.address(errors, cpu.ir.mul(i, i.type(LANES))))


@operation
def score_pairs(
    cpu: Cpu, inputs: Value, count: Value, block: Value, label: Value, bias: Value, errors: Value, size: Value
) -> None:
    """Like `score`, with one label for all lanes and a rate for each pair, which `errors` holds on entry.

    A rate may stand for many pairs, and inputs and outputs that step at once can overshoot each other
    without end, so the matrix g is scaled down to a norm of at most 0.5. Beyond ±6, σ is taken as 0 or 1.
    """
    outputs = [cpu.item(block, j) for j in range(LANES)]
    squares = cpu.variable(cpu.constant(0))
    with cpu.loop(count) as i:
        place = cpu.address(errors, cpu.ir.mul(i, i.type(LANES)))
        dots = _dots(cpu, cpu.item(inputs, i), outputs, bias, size)
        error = cpu.ir.fmul(
            cpu.load(place), cpu.ir.fsub(cpu.splat(label), cpu.saturating_sigmoid(_LARGEST_DOT, dots))
        )
        cpu.store(error, place)
        cpu.ir.store(cpu.fma(error, error, cpu.ir.load(squares)), squares)
    factor = cpu.shrinkage(_LARGEST_STEP, cpu.totals([cpu.ir.load(squares)] * LANES))
    with cpu.loop(count) as i:
        place = cpu.address(errors, cpu.ir.mul(i, i.type(LANES)))
        cpu.store(cpu.ir.fmul(cpu.load(place), factor), place)


@operation
def descend(
    cpu: Cpu,
    inputs: Value,
    sinks: Value,
    count: Value,
    block: Value,
    errors: Value,
    ahead: Value,
    size: Value,
) -> None:
    """Update the outputs, add each input's step to its sink, and prefetch the rows `ahead`.

    One column of the block stays in registers while every input passes by, so an output row is read and
    written once however many inputs share it.
    """
    outputs = [cpu.item(block, j) for j in range(LANES)]
    with cpu.columns(size) as column:
        held = [cpu.variable(cpu.load(output, column)) for output in outputs]
        for j in range(LANES):
            cpu.prefetch(cpu.item(ahead, j), column)
        with cpu.loop(count) as i:
            x, sink = cpu.load(cpu.item(inputs, i), column), cpu.item(sinks, i)
            first = cpu.ir.gep(errors, [cpu.ir.mul(i, i.type(LANES))])
            weights = [cpu.splat(cpu.item(first, j)) for j in range(LANES)]
            before = [cpu.ir.load(output) for output in held]
            cpu.store(_weighted_sum(cpu, sink, column, weights, before), sink, column)
            for output, weight, value in zip(held, weights, before, strict=True):
                cpu.ir.store(cpu.fma(weight, x, value), output)
        # Backwards, so that a row which also fills an idle lane ends with its real update.
        for output, value in reversed(list(zip(outputs, held, strict=True))):
            cpu.store(cpu.ir.load(value), output, column)


@operation
def descend_frozen(cpu: Cpu, sink: Value, block: Value, errors: Value, ahead: Value, size: Value) -> None:
    """`descend` for one input, leaving the outputs as they are."""
    outputs = [cpu.item(block, j) for j in range(LANES)]
    weights = [cpu.splat(cpu.item(errors, j)) for j in range(LANES)]
    with cpu.columns(size) as column:
        for j in range(LANES):
            cpu.prefetch(cpu.item(ahead, j), column)
        vectors = [cpu.load(output, column) for output in outputs]
        cpu.store(_weighted_sum(cpu, sink, column, weights, vectors), sink, column)


@operation
def add(cpu: Cpu, row: Value, other: Value, factor: Value, size: Value) -> None:
    """row += factor · other."""
    factors = cpu.splat(factor)
    with cpu.columns(size) as column:
        cpu.store(cpu.fma(factors, cpu.load(other, column), cpu.load(row, column)), row, column)


@operation
def clear(cpu: Cpu, row: Value, size: Value) -> None:
    with cpu.columns(size) as column:
        cpu.store(cpu.constant(0), row, column)


def _dots(cpu: Cpu, row: Value, outputs: list[Value], bias: Value, size: Value) -> Value:
    """row · o_j + bias in lane j. All the products run side by side, each in its own register."""
    sums = [cpu.variable(cpu.constant(0)) for _ in outputs]
    with cpu.columns(size) as column:
        x = cpu.load(row, column)
        for total, output in zip(sums, outputs, strict=True):
            cpu.ir.store(cpu.fma(x, cpu.load(output, column), cpu.ir.load(total)), total)
    return cpu.ir.fadd(cpu.totals([cpu.ir.load(total) for total in sums]), cpu.splat(bias))


def _block_rows(cpu: Cpu, negatives: Value, word: Value) -> Value:
    rows = cpu.load_integers(negatives)
    return cpu.ir.select(cpu.ir.icmp_signed("<", rows, cpu.splat(word.type(0))), cpu.splat(word), rows)


def _weighted_sum(cpu: Cpu, row: Value, column: Value, weights: list[Value], vectors: list[Value]) -> Value:
    # Two sums, since one chain of multiply-adds would wait on itself.
    sums = [cpu.load(row, column), cpu.constant(0)]
    for j, (weight, vector) in enumerate(zip(weights, vectors, strict=True)):
        sums[j % 2] = cpu.fma(weight, vector, sums[j % 2])
    return reduce(cpu.ir.fadd, sums)
