"""A plugin for NetworkX's own tests, which lets them prepare and check with its other functions.

Without it, a test that merely relabels a graph first would be counted as an expected failure. The
functions that hopkit shares never fall back.
"""

from networkx.utils.backends import _dispatchable

from hopkit.nx_backend import COSTS

through_backend = _dispatchable._convert_and_call_for_tests


def call(self, backend_name, args, kwargs, *, fallback_to_nx):
    assert not fallback_to_nx
    if self.name in COSTS:
        return through_backend(self, backend_name, args, kwargs)
    return self.orig_func(*args, **kwargs)


_dispatchable._convert_and_call_for_tests = call
