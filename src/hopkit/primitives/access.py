"""Reaching into arrays at the lowest cost. Bounds are checked when NUMBA_BOUNDSCHECK is set."""

from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.np.arrayobj import populate_array

from hopkit.engine.compiler import instruction

CACHED_NODES = 200_000  # past so many, a number for each outgrows the cache, and prefetching pays
SHORT_ROW = 6  # slots; graphs with no longer rows, such as roads, mostly jump little


def address(context: Any, builder: Any, kind: Any, array: Any, start: Any, count: Any) -> Any:
    """The LLVM pointer to `count` elements of a C-ordered array, from flat position `start`."""
    parts = context.make_array(kind)(context, builder, array)
    if numba.config.BOUNDSCHECK:
        limit = builder.add(parts.nitems, parts.nitems.type(1))
        for position in (start, builder.add(start, count)):
            cgutils.do_boundscheck(context, builder, position, limit)
    return builder.gep(parts.data, [start], inbounds=True)


@instruction
def row(_: Any, indptr: Any, values: Any, node: Any) -> Any:
    """``values[indptr[node] : indptr[node + 1]]``, without a slice's care for negative bounds."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        one = arguments[2].type(1)
        bounds = address(context, builder, indptr, arguments[0], arguments[2], one.type(2))
        start = builder.load(bounds)
        count = builder.sub(builder.load(builder.gep(bounds, [one])), start)
        return _view(context, builder, values, arguments[1], start, count)

    return values(indptr, values, types.intp), emit


@instruction
def row_from(_: Any, indptr: Any, values: Any, starts: Any, node: Any) -> Any:
    """``values[starts[node] : indptr[node + 1]]``: the last part of a row."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        at, one = arguments[3], arguments[3].type(1)
        start = builder.load(address(context, builder, starts, arguments[2], at, one))
        end = builder.load(
            address(context, builder, indptr, arguments[0], builder.add(at, one), one)
        )
        return _view(context, builder, values, arguments[1], start, builder.sub(end, start))

    return values(indptr, values, starts, types.intp), emit


@instruction
def span(_: Any, values: Any, start: Any, count: Any) -> Any:
    """``values[start : start + count]``, without a slice's care for negative bounds."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _view(context, builder, values, *arguments)

    return values(values, types.intp, types.intp), emit


def _view(context: Any, builder: Any, kind: Any, array: Any, start: Any, count: Any) -> Any:
    view = context.make_array(kind)(context, builder)
    size = count.type(context.get_abi_sizeof(context.get_data_type(kind.dtype)))
    data = address(context, builder, kind, array, start, count)
    populate_array(view, data=data, shape=[count], strides=[size], itemsize=size, meminfo=None)
    return view._getvalue()


@instruction
def prefetch(_: Any, array: Any, position: Any) -> Any:
    """Start loading the cache line at a flat position. It may lie outside the array."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        pointer = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        int32 = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, int32, int32, int32])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [pointer, int32(0), int32(3), int32(1)])  # read, keep close, data

    return types.void(array, types.intp), emit


@instruction
def choose(_: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    """A conditional expression on integers that never becomes a branch, for coin-like tests."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def hidden(value: Any) -> Any:
            # Empty assembly: LLVM cannot see through it to move the work into a branch.
            kind = ir.FunctionType(value.type, [value.type])
            return builder.asm(kind, "", "=r,0", [value], side_effect=False)

        condition, if_true, if_false = arguments
        chosen = builder.select(condition, hidden(if_true), hidden(if_false))
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    return types.int64(types.boolean, types.int64, types.int64), emit
