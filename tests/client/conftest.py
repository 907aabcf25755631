import numpy as np
import pytest

import factorscreen as fs
from factorscreen.series.pupil.simulator import simulate
from tests.acceptance.support import ADMIN_KEY, unique


@pytest.fixture(scope="session")
def api(server):
    with fs.Client(server.url, ADMIN_KEY) as client:
        yield client


@pytest.fixture(scope="session")
def healthy():
    return fs.Data(simulate(np.random.default_rng(1), 60), "pupil_mm")


@pytest.fixture(scope="session")
def dataset(api, healthy):
    return api.upload(healthy, unique("healthy"))


@pytest.fixture(scope="session")
def fitted(api, dataset):
    return api.fit(unique("a model"), dataset)
