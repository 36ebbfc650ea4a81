"""Vector instructions that Numba would not choose. Its own loops finish a short row one by one."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import wraps
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable
from numba.types import Type

from rosenblatt.rule.numba_internals import has_avx512
from rosenblatt.rule.state import CACHE_LINE

Store = Callable[[ir.Value], object]
Intrinsic = tuple[object, Callable[..., object]]


_WORD = ir.IntType(32)


@contextmanager
def _loop(builder: ir.IRBuilder, start: ir.Value, stop: ir.Value, step: int) -> Iterator[ir.Value]:
    """A loop that is never unrolled, which on a short row costs more than it saves."""
    with cgutils.for_range_slice(builder, start, stop, start.type(step)) as (at, _):
        yield at
        last = builder.block
    hint = builder.module.add_metadata(["llvm.loop.unroll.disable"])
    loop = ir.MDValue(builder.module, [], str(len(builder.module.metadata)))
    loop.operands = (loop, hint)  # LLVM knows a loop's hints by this reference to themselves.
    last.terminator.set_metadata("llvm.loop", loop)


class _Lanes:
    """Writes LLVM code that goes through some equally long arrays, a vector at a time."""

    def __init__(
        self, context: Any, builder: ir.IRBuilder, kinds: Sequence[Type], arrays: list[ir.Value]
    ) -> None:
        self.builder = builder
        views = [
            context.make_array(k)(context, builder, a) for k, a in zip(kinds, arrays, strict=False)
        ]
        self.length, self.starts = views[0].nitems, [view.data for view in views]
        self.count = (512 if has_avx512(context) else 256) // max(
            kind.dtype.bitwidth for kind in kinds
        )
        self.types = [ir.VectorType(context.get_data_type(k.dtype), self.count) for k in kinds]

    def call(
        self, name: str, kind: ir.VectorType, result: ir.Type, *arguments: ir.Value, **flags: object
    ) -> ir.Value:
        suffix = f"v{self.count}{kind.element.intrinsic_name}"
        shape = ir.FunctionType(result, [argument.type for argument in arguments])
        function = cgutils.get_or_insert_function(self.builder.module, shape, name.format(suffix))
        return self.builder.call(function, arguments, **flags)

    def spread(self, value: ir.Value) -> ir.Value:
        one = self.builder.insert_element(
            ir.VectorType(value.type, self.count)(None), value, _WORD(0)
        )
        return self.builder.shuffle_vector(one, one, ir.VectorType(_WORD, self.count)(None))

    def total(self, place: ir.Value) -> ir.Value:
        """The sum, in any order, of the lanes of the vector at this place."""
        vector = self.builder.load(place)
        name, number = "llvm.vector.reduce.fadd.{}", vector.type.element
        return self.call(name, vector.type, number, number(-0.0), vector, fastmath=("reassoc",))

    def each(self, body: Callable[[list[ir.Value], Store], None]) -> None:
        """Call `body` with each array's vector, and a way to store into the first array.

        In the last vector, the lanes past the end are 0.
        """
        builder, step = self.builder, self.length.type(self.count)
        rest = builder.urem(self.length, step)
        whole = builder.sub(self.length, rest)
        with _loop(builder, step.type(0), whole, self.count) as at:
            places = list(self._places(at))
            vectors = [
                builder.load(p, typ=t, align=1) for p, t in zip(places, self.types, strict=True)
            ]
            body(vectors, lambda value: builder.store(value, places[0], align=1))
        with builder.if_then(cgutils.is_not_null(builder, rest)):
            numbers = ir.VectorType(_WORD, self.count)(list(range(self.count)))
            mask = builder.icmp_signed("<", numbers, self.spread(builder.trunc(rest, _WORD)))
            places = list(self._places(whole))
            vectors = [
                self.call("llvm.masked.load.{}.p0", t, t, p, _WORD(1), mask, t(None))
                for p, t in zip(places, self.types, strict=True)
            ]
            name, void = "llvm.masked.store.{}.p0", ir.VoidType()
            body(vectors, lambda x: self.call(name, x.type, void, x, places[0], _WORD(1), mask))

    def _places(self, at: ir.Value) -> Iterator[ir.Value]:
        for start, kind in zip(self.starts, self.types, strict=True):
            yield self.builder.bitcast(self.builder.gep(start, [at]), kind.as_pointer())


def _sums(w: Type, x: Type) -> Intrinsic:
    def generate(
        context: Any, builder: ir.IRBuilder, signature: Any, arguments: list[ir.Value]
    ) -> ir.Value:
        lanes = _Lanes(context, builder, signature.args, arguments)
        kind = lanes.types[0]
        totals = [cgutils.alloca_once_value(builder, kind(None)) for _ in range(2)]

        def body(vectors: list[ir.Value], _: Store) -> None:
            term = builder.fmul(vectors[0], builder.fpext(vectors[1], kind))
            for total, part in zip(
                totals, [term, lanes.call("llvm.fabs.{}", kind, kind, term)], strict=True
            ):
                builder.store(builder.fadd(builder.load(total), part), total)

        lanes.each(body)
        return context.make_tuple(builder, signature.return_type, map(lanes.total, totals))

    return numba.types.UniTuple(w.dtype, 2)(w, x), generate


def _dots(ws: Type, x: Type) -> Intrinsic:
    def generate(
        context: Any, builder: ir.IRBuilder, signature: Any, arguments: list[ir.Value]
    ) -> ir.Value:
        arrays = [*cgutils.unpack_tuple(builder, arguments[0]), arguments[1]]
        lanes = _Lanes(context, builder, [*ws, x], arrays)
        kind = lanes.types[0]
        totals = [cgutils.alloca_once_value(builder, kind(None)) for _ in arrays]

        def body(vectors: list[ir.Value], _: Store) -> None:
            row = builder.fpext(vectors[-1], kind)
            for total, w in zip(totals, [*vectors[:-1], row], strict=True):
                more = lanes.call("llvm.fmuladd.{}", kind, kind, w, row, builder.load(total))
                builder.store(more, total)

        lanes.each(body)
        return context.make_tuple(builder, signature.return_type, map(lanes.total, totals))

    return numba.types.UniTuple(ws.dtype.dtype, len(ws) + 1)(ws, x), generate


def _add_multiple(w: Type, x: Type, step: Type) -> Intrinsic:
    def generate(
        context: Any, builder: ir.IRBuilder, signature: Any, arguments: list[ir.Value]
    ) -> None:
        lanes = _Lanes(context, builder, signature.args[:2], arguments)
        steps = lanes.spread(arguments[2])

        def body(vectors: list[ir.Value], store: Store) -> None:
            store(
                builder.fadd(
                    vectors[0], builder.fmul(steps, builder.fpext(vectors[1], lanes.types[0]))
                )
            )

        lanes.each(body)

    return numba.void(w, x, w.dtype), generate


def _prefetch(array: Type, start: Type, stop: Type) -> Intrinsic:
    def generate(
        context: Any, builder: ir.IRBuilder, signature: Any, arguments: list[ir.Value]
    ) -> None:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _WORD, _WORD, _WORD])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        with _loop(builder, arguments[1], arguments[2], CACHE_LINE) as offset:
            address = builder.gep(builder.bitcast(data, cgutils.voidptr_t), [offset])
            builder.call(function, [address, _WORD(0), _WORD(3), _WORD(1)])

    return numba.void(array, numba.int64, numba.int64), generate


_DEFINITIONS: dict[str, Callable[..., Intrinsic]] = {
    "sums": _sums,
    "dots": _dots,
    "add_multiple": _add_multiple,
    "prefetch": _prefetch,
}
"""Given the types of the arguments, each returns its signature and a writer of its code."""


def register(plain: Callable[..., object]) -> None:
    """Have compiled loops use these instructions for a function of `vectors.py`."""
    define = _DEFINITIONS[plain.__name__]

    @wraps(plain)
    def signature_for(*kinds: Type) -> object:
        return define(*kinds)[0]

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> object:
        value = define(*signature.args)[1](context, builder, signature, arguments)
        return context.get_dummy_value() if value is None else value

    type_callable(plain)(lambda _: signature_for)
    lower_builtin(plain, numba.types.VarArg(numba.types.Any))(generate)
