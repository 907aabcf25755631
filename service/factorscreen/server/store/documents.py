"""Documents: trees of JSON values, dataclasses and arrays, stored as `.npy` chunks.

A large one is written a megabyte a transaction, so that screenings are never kept waiting. It is
ready and durable only once the transaction that adds its owning row calls `keep`; `sweep` deletes
the rest.
"""

import json
import math
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, Table, delete, insert, select, update

from factorscreen.errors import NotFound, Unavailable
from factorscreen.resources.ids import first_id_at, new_id
from factorscreen.server.store import chunk_codec, rows, space, spare
from factorscreen.server.store.database import Database
from factorscreen.server.store.tables import chunks, documents
from factorscreen.trees import to_json

CHUNK_BYTES = 2**20
ABANDONED_AFTER = timedelta(hours=1)
_TREE = 0  # the array that holds the JSON text

_Chunks = list[dict[str, Any]]


@dataclass(frozen=True)
class StoredArray:
    """An array still in the database, whose rows can be read without the others."""

    database: Database
    document_id: str
    number: int
    shape: tuple[int, ...]
    dtype: np.dtype[Any]

    def read(self, span: slice = slice(None)) -> NDArray[Any]:
        first, last, _ = span.indices(self.shape[0])
        array = np.empty((max(last - first, 0), *self.shape[1:]), self.dtype)
        flat, per_chunk = array.reshape(-1), CHUNK_BYTES // self.dtype.itemsize
        start, filled = first * math.prod(self.shape[1:]), 0
        with self.database.read() as connection:
            while filled < flat.size:
                position, skip = divmod(start + filled, per_chunk)
                chunk = _read_chunk(connection, self.document_id, self.number, position)
                part = chunk[skip : skip + flat.size - filled]
                flat[filled : filled + part.size] = part
                filled += part.size
        return array


def save(
    database: Database,
    tree: object,
    subjects: Sequence[str] = (),
    check: Callable[[Connection], None] = lambda _: None,
    use_reserve: bool = False,
) -> str:
    """`check` opens each transaction, and must refuse once one of `subjects` is being erased."""
    id = new_id()
    arrays: list[NDArray[Any]] = []

    def refer(array: NDArray[Any]) -> object:
        arrays.append(array)
        return {"$array": len(arrays), "shape": array.shape, "dtype": array.dtype.str}

    text = np.frombuffer(to_json(tree, refer), np.uint8)
    size = sum(array.nbytes for array in (text, *arrays))
    space.check_room(database, size, use_reserve)
    with purged_on_failure(database, id), space.room_to_reclaim(database, size):
        for number, some in enumerate(_one_ahead(_transactions(id, [text, *arrays]))):
            if number:
                database.pause()
                space.check_room(database, size, use_reserve)  # others may be writing too
            with database.write(staged=True) as connection:
                check(connection)
                if not number:
                    row = {"id": id, "ready": False, "subjects": subjects}
                    connection.execute(insert(documents).values(row))
                connection.execute(insert(chunks), some)
            size -= sum(len(chunk["npy"]) for chunk in some)
    return id


@contextmanager
def purged_on_failure(database: Database, id: str) -> Iterator[None]:
    """For the writes up to `keep`, so that a failure holds no room until the next `sweep`."""
    try:
        with space.naming_a_full_disk():
            yield
    except Exception:
        with suppress(Unavailable):
            purge(database, id)
        raise


def keep(connection: Connection, id: str) -> str:
    unpurged = update(documents).filter_by(id=id).where(documents.c.subjects.is_not(None))
    if not connection.execute(unpurged.values(ready=True, subjects=None)).rowcount:
        raise _gone()
    return id


def load(database: Database, id: str, lazy: bool = False) -> Any:
    """The tree, with dicts for its dataclasses; if `lazy`, with `StoredArray` for its arrays."""

    def resolve(node: dict[str, Any]) -> object:
        if "$array" not in node or not isinstance(node.get("dtype"), str):  # maybe a user's key
            return node
        shape, dtype = tuple(node["shape"]), np.dtype(node["dtype"])
        stored = StoredArray(database, id, node["$array"], shape, dtype)
        return stored if lazy else stored.read()

    query = select(chunks.c.position, chunks.c.npy).filter_by(document_id=id, part=_TREE)
    parts = database.all(query.order_by(chunks.c.position))
    if not parts or parts[0]["position"]:
        raise _gone()
    text = b"".join(chunk_codec.decode(part["npy"]).tobytes() for part in parts)
    return json.loads(text, object_hook=resolve)


def release(connection: Connection, id: str) -> None:
    """Call in the transaction that removes the owner, and `purge` after it."""
    spare.give_up_if_needed(connection.engine.url)
    connection.execute(update(documents).filter_by(id=id).values(ready=False))


def delete_owner(connection: Connection, table: Table, **equal: object) -> Sequence[str]:
    """Delete rows of `table` and release their documents, whose ids it returns for `purge`."""
    statement = delete(table).filter_by(**equal).returning(table.c.document_id)
    ids: Sequence[str] = connection.scalars(statement).all()
    if not ids:
        raise rows.not_found(table)
    for id in ids:
        release(connection, id)
    return ids


def purge(database: Database, id: str) -> None:
    """The tree's first chunk goes first, by which `load` knows that the rest is going."""
    with database.write() as connection:
        unowned = update(documents).filter_by(id=id, ready=False)
        if not connection.execute(unowned.values(subjects=None)).rowcount:
            return
        spare.give_up_if_needed(database.url)
        connection.execute(delete(chunks).filter_by(document_id=id, part=_TREE, position=0))
        query = select(chunks.c.part, chunks.c.position).filter_by(document_id=id)
        places = connection.execute(query.order_by(*query.selected_columns)).mappings().all()
    for place in reversed(places):  # those at the file's end go without moving any other page
        database.pause()
        database.execute(delete(chunks).filter_by(document_id=id, **place))
    database.execute(delete(documents).filter_by(id=id))
    space.reclaim(database, chunks)


def sweep(database: Database) -> None:
    """Purge what a crash or a cancelled job left without an owner."""
    old = documents.c.id < first_id_at(datetime.now(UTC) - ABANDONED_AFTER)
    for id in database.scalars(select(documents.c.id).where(old, ~documents.c.ready)):
        purge(database, id)


def erase(database: Database, subject: str) -> None:
    """Purge the unfinished documents that hold the subject, and all that were released."""
    for row in database.all(select(documents).filter_by(ready=False)):
        if row["subjects"] is None or subject in row["subjects"]:
            purge(database, row["id"])


def _one_ahead(transactions: Iterator[_Chunks]) -> Iterator[_Chunks]:
    """A thread encodes the next while this one is written."""
    with ThreadPoolExecutor(1) as pool:
        some = next(transactions, None)
        while some:
            coming = pool.submit(next, transactions, None)
            yield some
            some = coming.result()


def _transactions(id: str, arrays: list[NDArray[Any]]) -> Iterator[_Chunks]:
    some: _Chunks = []
    size = 0
    for number, array in enumerate(arrays):
        flat, per_chunk = array.reshape(-1), CHUNK_BYTES // array.itemsize
        for position, start in enumerate(range(0, flat.size, per_chunk)):
            npy = chunk_codec.encode(flat[start : start + per_chunk])
            key = {"document_id": id, "part": number, "position": position}
            some.append({**key, "npy": npy})
            size += len(npy)
            if size >= CHUNK_BYTES:
                yield some
                some, size = [], 0
    if some:
        yield some


def _read_chunk(connection: Connection, id: str, number: int, position: int) -> NDArray[Any]:
    query = select(chunks.c.npy).filter_by(document_id=id, part=number, position=position)
    npy: bytes | None = connection.scalar(query)
    if npy is None:
        raise _gone()
    return chunk_codec.decode(npy)


def _gone() -> NotFound:
    return NotFound("deleted_meanwhile", "The data were deleted or changed while being read.")
