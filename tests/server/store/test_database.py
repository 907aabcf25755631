from contextlib import closing

import pytest

from factorscreen.server.settings import Settings
from factorscreen.server.store.database import Database
from tests.acceptance.postgres import Cluster
from tests.acceptance.support import POSTGRES


@pytest.mark.skipif(not POSTGRES, reason="for the run on PostgreSQL")
def test_postgres_is_told_to_drop_a_silent_machine_and_its_locks():
    with Cluster() as cluster, closing(Database(Settings(database_url=cluster.url).url)) as db:
        for _ in range(2):  # also once the connection has been back in the pool
            with db.read() as connection:
                assert connection.exec_driver_sql("SHOW tcp_keepalives_idle").scalar() == "4"
