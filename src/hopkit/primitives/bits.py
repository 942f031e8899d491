"""Bits of one integer."""

from typing import Any

from numba import types

from hopkit.engine.compiler import instruction


@instruction
def popcount(_: Any, value: Any) -> Any:
    return types.int64(types.int64), lambda _, builder, __, values: builder.ctpop(values[0])
