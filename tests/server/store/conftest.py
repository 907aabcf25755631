import pytest

from tests.acceptance.support import migrated_database


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    with migrated_database(tmp_path_factory.mktemp("store")) as database:
        yield database
