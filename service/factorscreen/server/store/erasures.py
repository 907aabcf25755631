"""Tombstones of erasures, which keep requests in flight from storing the person again.

A tombstone holds a digest of the subject, and after an hour not even that.
"""

import hashlib
import time
from collections.abc import Iterable
from contextvars import ContextVar
from datetime import UTC, datetime, timedelta

from sqlalchemy import Connection, delete, insert, text, update

from factorscreen.errors import Conflict
from factorscreen.resources.ids import first_id_at, new_id
from factorscreen.server.store.database import run
from factorscreen.server.store.tables import erasures

DIGEST_KEPT = timedelta(hours=1)
_UNDER_WAY = 1e18  # the end time of an unfinished erasure: later than any request

_arrival = ContextVar[float]("arrival")
# For the driver, since every screening runs it. FOR KEY SHARE takes the lock that `begin` awaits.
_OVERLAPPING = {
    "sqlite": "SELECT digest FROM erasures WHERE ended >= ?",
    "postgresql": "SELECT digest FROM erasures WHERE ended >= ? FOR KEY SHARE",
}


def note_arrival(moment: float) -> None:
    """Call as a request arrives, before its body is read."""
    _arrival.set(moment)


def arrival() -> float:
    return _arrival.get(time.time())


def check(
    connection: Connection,
    arrived: float,
    subjects: Iterable[str | None] | None,
    code: str = "subject_erased",
) -> None:
    """Call first in a transaction that stores the data of `subjects`; None means anyone's."""
    found = run(connection, _OVERLAPPING[connection.dialect.name], arrived)
    digests = {digest for (digest,) in found}
    if not digests:
        return
    named = list(filter(None, subjects or ()))
    for subject in named:
        if _digest(subject) in digests:
            raise Conflict(
                code,
                f"{subject!r} was being erased while this request was under way, so none of it "
                "was stored. Send it again without that person's curves.",
            )
    if subjects is None or (named and None in digests):
        raise Conflict(
            "changed_meanwhile",
            "A person was being erased while this request was under way. "
            "Send it again, unless it holds or names their curves.",
        )


def begin(connection: Connection, subject: str) -> str:
    """Refuse the subject's data from this commit until `end`. Returns the tombstone's id."""
    if connection.dialect.name == "postgresql":
        connection.execute(text("LOCK TABLE erasures IN EXCLUSIVE MODE"))
    id, digest = new_id(), _digest(subject)
    connection.execute(delete(erasures).filter_by(digest=digest))
    connection.execute(insert(erasures).values(id=id, digest=digest, ended=_UNDER_WAY))
    return id


def end(connection: Connection, id: str) -> None:
    connection.execute(update(erasures).filter_by(id=id).values(ended=time.time()))


def sweep(connection: Connection) -> None:
    """End the tombstones that a crash left open, and forget the digests of old ones."""
    long_ago = datetime.now(UTC) - DIGEST_KEPT
    abandoned = erasures.c.ended == _UNDER_WAY, erasures.c.id < first_id_at(long_ago)
    connection.execute(update(erasures).where(*abandoned).values(ended=time.time()))
    old = erasures.c.ended < long_ago.timestamp()
    connection.execute(
        update(erasures).where(old, erasures.c.digest.is_not(None)).values(digest=None)
    )


def _digest(subject: str) -> str:
    return hashlib.sha256(subject.encode()).hexdigest()
