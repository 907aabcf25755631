"""Write a large request in short transactions, so that no screening waits, yet whole or not at all.

The ids of its rows begin with its own, which stays in `unfinished_writes` until the last commit.
Readers leave such rows out with `finished`.
"""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any

import numpy as np
from sqlalchemy import Connection, Table, delete, insert, select, update

from factorscreen.arrays import Ints
from factorscreen.errors import Refusal, Unavailable
from factorscreen.server.store.database import Database, bulk_insert, run
from factorscreen.server.store.record_queries import in_request
from factorscreen.server.store.space import check_room, naming_a_full_disk
from factorscreen.server.store.tables import (
    appended_series,
    deliveries,
    screenings,
    unfinished_writes,
)

SLICE_BYTES = 2**20
ROW_BYTES = 500  # for its short columns and its indexes
ABANDONED_SECONDS = 15  # longer than a writer waits for its turn

Columns = Mapping[str, Sequence[Any]]
Inserts = Mapping[Table, Columns]

_TOUCH = "UPDATE unfinished_writes SET touched = ? WHERE id = ? AND touched > 0 RETURNING id"
_SLICED = (screenings, appended_series, deliveries)


def size_of(columns: Columns) -> int:
    """Roughly, in bytes."""
    return int(_sizes(columns).sum())


@naming_a_full_disk()
def write(
    database: Database,
    request_id: str,
    inserts: Inserts,
    check: Callable[[Connection, Columns], None],
    finish: Callable[[Connection], None],
    lock: str | None = None,
) -> None:
    """`check` opens the transaction of each slice, and `finish` the last, which holds `lock`."""
    with database.write(staged=True) as connection:
        connection.execute(insert(unfinished_writes).values(id=request_id, touched=time.time()))

    def touch(connection: Connection) -> None:
        if not run(connection, _TOUCH, time.time(), request_id):
            raise Unavailable("request_interrupted", "The request stalled. Send it again.")

    try:
        for table in filter(inserts.__contains__, _SLICED):
            for columns in _slices(inserts[table]):
                check_room(database, SLICE_BYTES)
                with database.write(staged=True) as connection:
                    check(connection, columns)
                    touch(connection)
                    bulk_insert(connection, table, columns)
                database.pause()
        with database.write(lock) as connection:
            finish(connection)
            touch(connection)
            insert_all(connection, {t: own for t, own in inserts.items() if t not in _SLICED})
            connection.execute(delete(unfinished_writes).filter_by(id=request_id))
    except Exception:
        with suppress(Refusal):  # or else `sweep` will
            _discard(database, request_id)
        raise


def insert_all(connection: Connection, inserts: Inserts) -> None:
    for table, columns in inserts.items():
        bulk_insert(connection, table, columns)


def sweep(database: Database) -> None:
    """Delete what a crash left half written."""
    stale = unfinished_writes.c.touched < time.time() - ABANDONED_SECONDS
    for request_id in database.scalars(select(unfinished_writes.c.id).where(stale)):
        _discard(database, request_id)


def _discard(database: Database, request_id: str) -> None:
    with database.write() as connection:
        # From here its writer cannot finish. If it has, perhaps unknown to itself, its rows stay.
        abandoned = update(unfinished_writes).filter_by(id=request_id).values(touched=0)
        if not connection.execute(abandoned).rowcount:
            return
    for table in _SLICED:
        database.delete_in_batches(table.c.id, *in_request(request_id, table))
    database.execute(delete(unfinished_writes).filter_by(id=request_id))


def _slices(columns: Columns) -> Iterator[Columns]:
    numbers = _sizes(columns).cumsum() // SLICE_BYTES
    edges = [0, *(np.flatnonzero(np.diff(numbers)) + 1).tolist(), len(numbers)]
    for start, end in pairwise(edges):
        yield {name: column[start:end] for name, column in columns.items()}


def _sizes(columns: Columns) -> Ints:
    names = columns.keys() & {"samples", "times", "answer", "judging", "body"}
    sizes = np.full(len(columns["id"]), ROW_BYTES)
    for blobs in filter(any, (columns[name] for name in names)):
        sizes += list(map(len, blobs)) if all(blobs) else [len(one or "") for one in blobs]
    return sizes
