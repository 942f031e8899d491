"""The one error that a user's mistake raises, and the checks that many functions share."""

import importlib
import math
import operator
from collections.abc import Collection
from difflib import get_close_matches
from numbers import Integral, Real
from typing import Any

_PACKAGES = {"distributed": "'dask[distributed]'", "torch_geometric": "torch torch-geometric"}


class HopkitError(ValueError):
    """Bad input or an impossible request. The message is one line and names the cause."""


def check_count(name: str, value: object, least: int = 1) -> int:
    """Return `value` as an int, if it is a whole number of at least `least`."""
    if not isinstance(value, Integral) or operator.index(value) < least:
        raise HopkitError(f"{name} must be a whole number of at least {least}, not {value!r}")
    if operator.index(value) > 2**53:
        raise HopkitError(f"{name} is too large: {value!r}")
    return operator.index(value)


def check_positive(name: str, value: object) -> float:
    """Return `value` as a float, if it is finite and above zero."""
    if not isinstance(value, Real) or not 0 < float(value) < math.inf:
        raise HopkitError(f"{name} must be a finite number above 0, not {value!r}")
    return float(value)


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if not (isinstance(value, str) and value in choices):
        raise unknown_choice(name, value, choices)


def unknown_choice(name: str, value: object, choices: Collection[str]) -> HopkitError:
    close = get_close_matches(str(value), choices, n=1, cutoff=0.75)
    hint = f" (did you mean {close[0]!r}?)" if close else ""
    return HopkitError(f"unknown {name} {value!r}{hint}; choose from {', '.join(choices)}")


def import_extra(module: str) -> Any:
    """A library that only some features need."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        package = module.partition(".")[0]
        raise HopkitError(
            f"this needs {package}: pip install {_PACKAGES.get(package, package)}"
        ) from error
