"""Row operations in explicit vector instructions, callable from Numba kernels.

Each function here runs once, at compile time, and emits portable LLVM IR: a Python loop over LANES unrolls
into registers, and `with cpu.columns(...)` is a loop at run time. A row is given by its address.
"""

import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

from llvmlite import binding, ir
from numba import config, njit, types
from numba.core import cgutils
from numba.extending import intrinsic

_CHOSEN_FEATURES = vars(config)["CPU_FEATURES"]  # set from NUMBA_CPU_FEATURES or NUMBA_CPU_NAME
_FEATURES = binding.get_host_cpu_features().flatten() if _CHOSEN_FEATURES is None else _CHOSEN_FEATURES
LANES = 16 if "+avx512f" in _FEATURES else 8
"""Floats in a vector, and output rows in a block: a block takes half of the vector registers."""

_INT32, _INT64, _FLOAT = ir.IntType(32), ir.IntType(64), ir.FloatType()
_VECTOR = ir.VectorType(_FLOAT, LANES)
Value: TypeAlias = ir.Value


class Cpu:
    """The instructions that the row operations are written in."""

    def __init__(self, builder: ir.IRBuilder) -> None:
        self.ir = builder

    def constant(self, number: float) -> Value:
        return _VECTOR([number] * LANES)

    def address(self, array: Value, index: Value | int) -> Value:
        return self.ir.ptrtoint(self._element(array, index), _INT64)

    def item(self, array: Value, index: Value | int) -> Value:
        return self.ir.load(self._element(array, index))

    def load(self, row: Value, column: Value | None = None) -> Value:
        return self.ir.load(self._pointer(row, column, _VECTOR), align=4)

    def store(self, vector: Value, row: Value, column: Value | None = None) -> None:
        self.ir.store(vector, self._pointer(row, column, vector.type), align=4)

    def load_integers(self, array: Value) -> Value:
        """The first LANES elements of an int32 array, as int64."""
        pointer = self._pointer(self.address(array, 0), None, ir.VectorType(_INT32, LANES))
        return self.ir.sext(self.ir.load(pointer, align=4), ir.VectorType(_INT64, LANES))

    def prefetch(self, row: Value, column: Value) -> None:
        pointer = self._pointer(row, column, ir.IntType(8))
        read, nearest_cache, data = _INT32(0), _INT32(3), _INT32(1)
        self._call("llvm.prefetch.p0", ir.VoidType(), pointer, read, nearest_cache, data)

    def splat(self, number: Value) -> Value:
        first = self.ir.insert_element(ir.VectorType(number.type, LANES)(ir.Undefined), number, _INT32(0))
        return self._shuffle(first, first, [0] * LANES)

    def fma(self, a: Value, b: Value, c: Value) -> Value:
        """a·b + c."""
        return self._call(f"llvm.fmuladd.v{LANES}f32", _VECTOR, a, b, c)

    def totals(self, vectors: list[Value]) -> Value:
        """One vector whose lane j is the sum of all lanes of vectors[j]."""
        step = 1
        while len(vectors) > 1:
            # Each round merges pairs of vectors, and adds lanes that lie `step` apart.
            own = [lane + LANES * bool(lane & step) for lane in range(LANES)]
            other = [lane ^ step for lane in own]
            pairs = zip(vectors[::2], vectors[1::2], strict=True)
            vectors = [self.ir.fadd(self._shuffle(a, b, own), self._shuffle(a, b, other)) for a, b in pairs]
            step *= 2
        return vectors[0]

    def shrinkage(self, limit: float, squares: Value) -> Value:
        """min(1, limit / √squares)."""
        factor = self.ir.fdiv(self.constant(limit), self._call(f"llvm.sqrt.v{LANES}f32", _VECTOR, squares))
        return self.ir.select(self.ir.fcmp_ordered("<", factor, self.constant(1)), factor, self.constant(1))

    def zero_beyond(self, limit: float, x: Value, values: Value) -> Value:
        """`values` in the lanes where |x| < limit, and zero in the others."""
        inside = self.ir.fcmp_ordered("<", self.ir.fmul(x, x), self.constant(limit**2))
        return self.ir.select(inside, values, self.constant(0))

    def sigmoid(self, x: Value) -> Value:
        """1 / (1 + e^-x), within 1e-5 for |x| < 6, with e^-x as the 32nd power of a cubic."""
        one, y = self.constant(1), self.ir.fmul(x, self.constant(-1 / 32))
        power = self.fma(y, self.fma(y, self.fma(y, self.constant(1 / 6), self.constant(1 / 2)), one), one)
        for _ in range(5):
            power = self.ir.fmul(power, power)
        return self.ir.fdiv(one, self.ir.fadd(one, power))

    def saturating_sigmoid(self, limit: float, x: Value) -> Value:
        """`sigmoid`, but exactly 0 up to -limit and 1 from limit on."""
        is_one = self.ir.fcmp_ordered(">=", x, self.constant(limit))
        return self.ir.select(is_one, self.constant(1), self.zero_beyond(limit, x, self.sigmoid(x)))

    def variable(self, start: Value) -> Value:
        """A vector that changes inside a loop. It ends up in a register."""
        return cgutils.alloca_once_value(self.ir, start)

    @contextmanager
    def loop(self, stop: Value, step: int = 1) -> Iterator[Value]:
        with cgutils.for_range_slice(self.ir, _INT64(0), stop, _INT64(step)) as (index, _):
            yield index

    def columns(self, row_bytes: Value) -> Any:
        """A loop over the byte offsets of a row's vectors."""
        return self.loop(row_bytes, 4 * LANES)

    def _element(self, array: Value, index: Value | int) -> Value:
        return self.ir.gep(array, [_INT64(index) if isinstance(index, int) else index])

    def _pointer(self, row: Value, column: Value | None, kind: ir.Type) -> Value:
        pointer = self.ir.inttoptr(row, ir.IntType(8).as_pointer())
        return self.ir.bitcast(
            pointer if column is None else self.ir.gep(pointer, [column]), kind.as_pointer()
        )

    def _shuffle(self, a: Value, b: Value, lanes: list[int]) -> Value:
        return self.ir.shuffle_vector(a, b, ir.VectorType(_INT32, LANES)(lanes))

    def _call(self, name: str, result: ir.Type, *arguments: Value) -> Value:
        kind = ir.FunctionType(result, [argument.type for argument in arguments])
        return self.ir.call(cgutils.get_or_insert_function(self.ir.module, kind, name), arguments)


def operation(emit: Callable[..., None]) -> Any:
    """Make `emit(cpu, ...)` callable from kernels. Arrays arrive as pointers, integers as int64 and
    floats as float32."""

    def convert(context: Any, builder: ir.IRBuilder, value: Value, kind: types.Type) -> Value:
        if isinstance(kind, types.Array):
            return context.make_array(kind)(context, builder, value).data
        return context.cast(builder, value, kind, types.float32 if kind in types.real_domain else types.int64)

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, packed: list[Value]) -> Value:
        arguments = zip(cgutils.unpack_tuple(builder, packed[0]), signature.args[0], strict=True)
        emit(Cpu(builder), *(convert(context, builder, value, kind) for value, kind in arguments))
        return context.get_dummy_value()

    def declare(typing_context: Any, *kinds: types.Type) -> tuple[Any, Any]:
        return types.void(types.StarArgTuple.from_types(kinds)), generate

    declare.__name__ = emit.__name__
    return intrinsic(declare)


# Kernels allocate nothing, so they can do without reference counts, which threads would contend for.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_INLINED_OPTIONS: dict[str, Any] = {**_OPTIONS, "no_cpython_wrapper": True, "forceinline": True}

# Numba notices changes to a kernel's own file only, so the code that it inlines goes into the cache name.
_REVISION = zlib.crc32(
    b"".join(Path(__file__).with_name(name).read_bytes() for name in ("simd.py", "rows.py"))
)


def kernel(function: Callable[..., Any]) -> Any:
    """A function that Python calls. It is cached beside the source, or else in the user's cache folder."""
    function.__qualname__ += f"_{_REVISION:08x}"
    try:
        return njit(**_OPTIONS, cache=True)(function)
    except RuntimeError:  # neither folder can be written: compile in each process
        return njit(**_OPTIONS)(function)


def routine(function: Callable[..., Any]) -> Any:
    """A function that only kernels call."""
    return njit(**_INLINED_OPTIONS)(function)
