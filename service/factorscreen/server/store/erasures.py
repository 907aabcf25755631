"""Marks of erasures, which keep requests that were in flight from storing the person again.

A mark holds a digest of the subject, and after an hour not even that.
"""

import hashlib
import time
from collections.abc import Iterable
from contextvars import ContextVar
from datetime import UTC, datetime, timedelta

from sqlalchemy import Connection, bindparam, delete, insert, select, text, update

from factorscreen.errors import Conflict
from factorscreen.resources.ids import first_id_at, new_id
from factorscreen.server.store.tables import erasures

DIGEST_KEPT = timedelta(hours=1)
_UNDER_WAY = 1e18  # as an end, later than any request

_arrival = ContextVar[float]("arrival")
# On PostgreSQL, FOR KEY SHARE takes the lock on the table for which `begin` waits.
_OVERLAPPING = (
    select(erasures.c.digest)
    .where(erasures.c.ended >= bindparam("arrived"))
    .with_for_update(read=True, key_share=True)
)


def note_arrival() -> None:
    """Call as a request arrives, before its body is read."""
    _arrival.set(time.time())


def arrival() -> float:
    return _arrival.get(time.time())


def check(
    connection: Connection,
    arrived: float,
    subjects: Iterable[str | None],
    code: str = "subject_erased",
) -> None:
    """Call first in a transaction that stores the data of `subjects`."""
    digests = _overlapping(connection, arrived)
    for subject in filter(None, subjects if digests else ()):
        if _digest(subject) in digests:
            raise Conflict(
                code,
                f"{subject!r} was being erased while this request was under way, so none of it "
                "was stored. Send it again without that person's curves.",
            )
        if None in digests:
            raise _someone_erased()


def check_none(connection: Connection, arrived: float) -> None:
    """As `check`, for data that may be anyone's."""
    if _overlapping(connection, arrived):
        raise _someone_erased()


def begin(connection: Connection, subject: str) -> str:
    """From this commit until `end`, nothing of the subject's is stored. Gives the mark's id."""
    if connection.dialect.name == "postgresql":
        connection.execute(text("LOCK TABLE erasures IN EXCLUSIVE MODE"))
    id, digest = new_id(), _digest(subject)
    connection.execute(delete(erasures).filter_by(digest=digest))
    connection.execute(insert(erasures).values(id=id, digest=digest, ended=_UNDER_WAY))
    return id


def end(connection: Connection, id: str) -> None:
    connection.execute(update(erasures).filter_by(id=id).values(ended=time.time()))


def sweep(connection: Connection) -> None:
    """End the marks that a crash left open, and forget the digests of old ones."""
    long_ago = datetime.now(UTC) - DIGEST_KEPT
    abandoned = erasures.c.ended == _UNDER_WAY, erasures.c.id < first_id_at(long_ago)
    connection.execute(update(erasures).where(*abandoned).values(ended=time.time()))
    old = erasures.c.ended < long_ago.timestamp()
    connection.execute(
        update(erasures).where(old, erasures.c.digest.is_not(None)).values(digest=None)
    )


def _overlapping(connection: Connection, arrived: float) -> set[str | None]:
    return set(connection.scalars(_OVERLAPPING, {"arrived": arrived}))


def _someone_erased() -> Conflict:
    return Conflict(
        "changed_meanwhile",
        "A person was being erased while this request was under way. "
        "Send it again, unless it holds or names their curves.",
    )


def _digest(subject: str) -> str:
    return hashlib.sha256(subject.encode()).hexdigest()
