"""From terms to orbit counts, by a table that the program derives.

Every term is a fixed combination of orbit counts, on any graph. Computing the terms on the
graphlets themselves, where enumeration gives the counts, shows which combination.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from hopkit.arrays import Array, frozen
from hopkit.engine.compiler import loop
from hopkit.engine.runner import run
from hopkit.errors import HopkitError
from hopkit.primitives.access import span

_COMMON_DIVISOR = 48 * 24  # of the symmetries of a pattern, and of counting some terms twice
_BLOCK = 256


class Conversion(NamedTuple):
    """counts = factors @ terms / divisors, exactly."""

    factors: Array
    divisors: Array
    # A division that leaves no remainder is a shift and a wrapping product, which are quicker.
    shifts: Array
    inverses: Array


def derive(terms: Array, counts: Array) -> Conversion:
    """The conversion, from square matrices with a column for an example of each orbit."""
    factors = np.rint(np.linalg.solve(terms.T, counts.T).T * _COMMON_DIVISOR).astype(np.int64)
    if not np.array_equal(factors @ terms, counts * _COMMON_DIVISOR):
        raise AssertionError("the terms do not determine the orbits")
    shared = np.gcd(np.gcd.reduce(factors, axis=1), _COMMON_DIVISOR)
    divisors = (_COMMON_DIVISOR // shared).tolist()
    shifts = [(divisor & -divisor).bit_length() - 1 for divisor in divisors]
    inverses = [pow(x >> shift, -1, 2**64) for x, shift in zip(divisors, shifts, strict=True)]
    exactly = frozen(shifts, np.int64), frozen(inverses, np.uint64).view(np.int64)
    return Conversion(frozen(factors // shared[:, None]), frozen(divisors), *exactly)


def convert(
    conversion: Conversion,
    terms: Callable[[type], list[Array]],
    may_wrap: bool,
    order: Array,
    n_items: int,
) -> Array:
    """Counts by orbit and item, where the terms' i-th item is ``order[i]``. Others get zeros."""
    exact = terms(np.int64)
    counts, order = np.zeros((len(exact), n_items), np.int64), frozen(order, np.uint32)

    def fill(start: int, stop: int) -> None:
        part = np.stack([term[start:stop] for term in exact])
        _combine(conversion, part, order[start:stop], counts, np.empty(_BLOCK, np.int64))

    run(fill, len(order), cost=len(exact) * (3 + len(exact) / 10), cheapest=1e6)
    if may_wrap:
        _mend_wrapped(conversion, np.stack(exact), np.stack(terms(np.float64)), order, counts)
    return counts


def _mend_wrapped(
    conversion: Conversion, exact: Array, rough: Array, order: Array, counts: Array
) -> None:
    """The integers have the right low 64 bits, and the floats tell how often they wrapped."""
    for orbit, (factors, divisor) in enumerate(zip(*conversion[:2], strict=True)):
        sizes = np.einsum("i,ij->j", factors, rough)
        for item in np.flatnonzero(sizes > 2**62):
            low = int(factors @ exact[:, item])
            count = (low + (round((sizes[item] - low) / 2**64) << 64)) // int(divisor)
            if count >= 2**63:
                raise HopkitError(
                    f"a count of orbit {orbit} is {count:.3g}, which does not fit in 64 bits; use "
                    "a smaller size, or leave out the largest hubs"
                )
            counts[orbit, order[item]] = count


@loop
def _combine(
    conversion: Conversion, terms: Array, order: Array, counts: Array, sums: Array
) -> None:
    for first in range(0, len(order), _BLOCK):
        items = span(order, first, min(_BLOCK, len(order) - first))
        for orbit in range(len(counts)):
            for at in range(len(items)):
                sums[at] = 0
            for term, factor in enumerate(conversion.factors[orbit]):
                if factor:
                    values = span(terms[term], first, len(items))
                    for at in range(len(items)):
                        sums[at] += factor * values[at]
            shift = conversion.shifts[orbit]
            inverse = conversion.inverses[orbit]
            out = counts[orbit]
            for at, item in enumerate(items):
                out[item] = (sums[at] >> shift) * inverse
