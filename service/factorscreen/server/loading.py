"""What a process loads, and when."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

DEFERRED = (
    "polars",
    *("scipy.cluster.hierarchy", "scipy.ndimage", "scipy.optimize"),
    *("scipy.sparse.csgraph", "scipy.spatial.distance"),
)
"""The library imports these at their first use, and a small screening uses none."""


@contextmanager
def for_good() -> Iterator[None]:
    """What is loaded in the block stays, so the garbage collector need never walk it.

    That would slow the start, stall answers later, and copy the pages that forks share.
    """
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def import_deferred() -> None:
    """For a fork server, or each of its children would import them for itself."""
    for name in DEFERRED:
        import_module(name)
