"""Start-up time: a process does not import what it never uses."""

import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("module", "unused"),
    [
        ("factorscreen_api.processes", {"fastapi", "numba", "polars", "scipy"}),  # a worker
        ("factorscreen.server.handlers", {"alembic", "dbos", "fastapi"}),  # its children
    ],
)
def test_a_process_leaves_out_the_packages_that_it_does_not_use(module, unused):
    script = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert unused.isdisjoint(loaded)
