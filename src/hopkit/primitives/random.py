"""Random streams keyed by (seed, item), so that no draw depends on which thread makes it.

The generator is SplitMix64: a counter that moves by a fixed odd step, passed through a mixer.
States and draws are int64, because Numba turns a mix of int64 and uint64 into float64.
"""

from numbers import Integral

import numpy as np

from hopkit.engine.compiler import inline
from hopkit.errors import HopkitError

STEP = 0x9E3779B97F4A7C15 - (1 << 64)
LOW_HALF = 0xFFFFFFFF


def seed_from(random_state: int | None, purpose: str) -> int:
    """A seed for one use of the caller's `random_state`. None takes fresh entropy."""
    if random_state is not None and (not isinstance(random_state, Integral) or random_state < 0):
        raise HopkitError(f"random_state must be a whole number from 0 up, not {random_state!r}")
    sequence = np.random.SeedSequence(random_state, spawn_key=tuple(purpose.encode()))
    return int(sequence.generate_state(1, np.uint64)[0]) >> 2


@inline
def mix(state: int) -> int:
    """64 random bits for a state. Add STEP to the state before the next draw."""
    bits = np.uint64(state)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64(bits ^ (bits >> np.uint64(31)))  # type: ignore[return-value]


@inline
def stream(seed: int, item: int) -> int:
    """The first state of an item's stream."""
    return mix(seed + item * STEP)


@inline
def below(bits: int, limit: int) -> int:
    """A number in range(limit) from the high half of a draw, for a limit under 2**31."""
    return (((bits >> 32) & LOW_HALF) * limit) >> 32


@inline
def unit(bits: int) -> float:
    """A number in [0, 1) from 53 bits of a draw."""
    return ((bits >> 11) & ((1 << 53) - 1)) * 2.0**-53
