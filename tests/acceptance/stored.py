"""The bytes of a database, in which to look for what should have been erased."""

from pathlib import Path

from sqlalchemy import create_engine, make_url, select

from factorscreen.server.store.tables import metadata


def everything_stored(database_url):
    """On SQLite the files themselves, with their free pages and log."""
    url = make_url(database_url)
    if url.get_backend_name() == "sqlite":
        path = Path(url.database)
        return b"".join(file.read_bytes() for file in path.parent.glob(f"{path.name}*"))
    engine = create_engine(url)
    with engine.connect() as connection:
        cells = [
            c for t in metadata.sorted_tables for row in connection.execute(select(t)) for c in row
        ]
    engine.dispose()
    return b"".join(cell if isinstance(cell, bytes) else str(cell).encode() for cell in cells)
