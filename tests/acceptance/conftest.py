import numpy as np
import pytest

from factorscreen.series.pupil.simulator import simulate
from tests.acceptance.support import Server, create_dataset, fit, new_database, ok


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One server that the tests share. Each uses names of its own."""
    folder = tmp_path_factory.mktemp("server")
    with new_database(folder) as url, Server(folder, url) as running:
        yield running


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
