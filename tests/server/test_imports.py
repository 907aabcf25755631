"""Start-up time: a process does not import what it never uses."""

import subprocess
import sys

import pytest

from factorscreen.server.loading import DEFERRED


@pytest.mark.parametrize(
    ("module", "unused"),
    [
        ("factorscreen_api.cli.main", {"fastapi", "numpy", "polars", "sqlalchemy"}),
        ("factorscreen_api.app", {"alembic", "dbos", *DEFERRED}),
        ("factorscreen.server.jobs.worker", {"fastapi", "numba", "polars", "scipy"}),
        ("factorscreen.server.handlers", {"alembic", "dbos", "fastapi"}),  # its children
    ],
)
def test_a_process_leaves_out_the_packages_that_it_does_not_use(module, unused):
    script = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert unused.isdisjoint(loaded)
