"""The database of the first release, not yet migrated."""

import gzip
from contextlib import closing, contextmanager
from pathlib import Path

from sqlalchemy import create_engine, make_url

from factorscreen.server.store.backup import restore
from factorscreen.server.store.database import Database
from tests.acceptance.postgres import run_client
from tests.acceptance.support import POSTGRES, new_database

FIXTURES = Path(__file__).parents[2] / "fixtures" / "0.1.0"


@contextmanager
def released_database(folder, locale=None):
    """`locale` is ICU's name of the collation that a PostgreSQL database gets."""
    backup, packed = folder / "backup", f"{'postgres' if POSTGRES else 'sqlite'}.backup.gz"
    backup.write_bytes(gzip.decompress((FIXTURES / packed).read_bytes()))
    with new_database(folder) as url:
        if POSTGRES:
            if locale:
                _create_again(make_url(url), locale)
            run_client("psql", url, "--quiet", "--set=ON_ERROR_STOP=1", f"--file={backup}")
        else:
            restore(make_url(url), backup)
        with closing(Database(make_url(url))) as database:
            yield database


def _create_again(url, locale):
    server = url.set(database=make_url(POSTGRES).database)
    engine = create_engine(server, isolation_level="AUTOCOMMIT")
    with engine.connect() as connection:
        connection.exec_driver_sql(f"DROP DATABASE {url.database}")
        connection.exec_driver_sql(
            f"CREATE DATABASE {url.database} TEMPLATE template0 ENCODING 'UTF8' "
            f"LOCALE_PROVIDER icu ICU_LOCALE '{locale}'"
        )
    engine.dispose()
