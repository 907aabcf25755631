import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, settings
from threadpoolctl import threadpool_limits

from factorscreen.series.pupil.simulator import simulate
from tests.acceptance.support import Server, create_dataset, fit, new_database, ok
from tests.slow import SLOW

SHARED = Path(__file__).resolve().parents[2] / "shared"

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=50,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_configure():
    # The tests already run side by side, so BLAS threads would only fight for the cores.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    threadpool_limits(1)
    # Without bytecode, each of the many processes would compile the whole source again.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def pytest_itemcollected(item):
    if item.nodeid.removeprefix("tests/").startswith(SLOW):
        item.add_marker("slow")


def skip_or_fail(reason):
    """Skip for want of something outside the repository; under CI, that is a failure."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def shared():
    """The folder of real recordings and reference values, which lies beside the checkout."""
    if not SHARED.is_dir():
        skip_or_fail("the folder ../shared, with real data and reference values, is absent")
    return SHARED


@pytest.fixture(scope="session")
def session_server(tmp_path_factory):
    """Apart from `server`, since pytest sets a fixture up again wherever it is imported."""
    folder = tmp_path_factory.mktemp("server")
    with new_database(folder) as url, Server(folder, url) as running:
        yield running


@pytest.fixture(scope="session")
def server(session_server):
    """One server that the tests of all folders share. Each uses names of its own."""
    return session_server


@pytest.fixture(scope="session")
def client(server):
    """With an admin key."""
    return server.admin


@pytest.fixture
def database_url(tmp_path):
    """An empty database, for a test that starts its own processes."""
    with new_database(tmp_path) as url:
        yield url


@pytest.fixture
def rng():
    return np.random.default_rng(2027)


@pytest.fixture(scope="session")
def cohort_id(client):
    """A dataset of 200 simulated healthy subjects."""
    return create_dataset(client, simulate(np.random.default_rng(1), 200), protocol="simulated")


@pytest.fixture(scope="session")
def model(client, cohort_id):
    """The name of a model of that cohort."""
    return fit(client, cohort_id)["name"]


@pytest.fixture(scope="session")
def model_file(client, model):
    """That model exported, so that a test's own server can screen without a fit."""
    return ok(client.get(f"/v1/models/{model}/versions/1/export"))
