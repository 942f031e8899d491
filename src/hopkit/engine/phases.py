"""Running phases that are too short to return to Python between them.

Tasks are numbered, and each phase is a run of consecutive numbers. Threads take numbers in order
from a shared board, and start a task only when all earlier phases are finished. A thread waits
only for tasks that are already running, so any number of threads, one included, gets through.
"""

import sys
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from hopkit.arrays import Array, aligned_zeros
from hopkit.engine.compiler import inline, instruction
from hopkit.engine.threads import together

# Places on the board, a cache line apart.
_TAKEN, _FINISHED, _STOPPED = 0, 8, 16


def run_phases(task: Callable[..., None], *arguments: Any, scratch: Sequence[Any]) -> None:
    """Call ``task(board, *arguments, space)`` on one thread for each space in `scratch`."""
    board = aligned_zeros(24, np.int64)
    spaces = list(scratch)
    board[_STOPPED] = 1
    task(board, *arguments, spaces[0])  # compile on this thread, where Ctrl-C is heard
    board[:] = 0
    together(
        lambda _: task(board, *arguments, spaces.pop()),
        len(spaces),
        lambda: board.put(_STOPPED, 1),
    )


@inline
def take_task(board: Array) -> int:
    number: int = _fetch_add(board, _TAKEN, 1)
    return number


@inline
def wait_for(board: Array, n_earlier: int) -> bool:
    """Wait until that many tasks are finished. False means that the job was stopped."""
    while not _fetch(board, _STOPPED):
        if _fetch(board, _FINISHED) >= n_earlier:
            return True
        _yield_core()
    return False


@inline
def finish_task(board: Array) -> None:
    _fetch_add(board, _FINISHED, 1)


def _place(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    board = context.make_array(signature.args[0])(context, builder, values[0])
    return builder.gep(board.data, [values[1]])


@instruction
def _fetch_add(_: Any, board: Any, place: Any, amount: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pointer = _place(context, builder, signature, values)
        return builder.atomic_rmw("add", pointer, values[2], "acq_rel")

    return types.int64(board, types.int64, types.int64), emit


@instruction
def _fetch(_: Any, board: Any, place: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load_atomic(_place(context, builder, signature, values), "acquire", 8)

    return types.int64(board, types.int64), emit


@instruction
def _yield_core(_: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        name = "SwitchToThread" if sys.platform == "win32" else "sched_yield"
        kind = ir.FunctionType(ir.IntType(32), [])
        builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [])

    return types.void(), emit
