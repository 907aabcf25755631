"""Where a request that writes comes from, and whether it repeats an earlier one."""

import hashlib
from collections.abc import Callable, Sequence
from typing import NamedTuple, Self, TypeVar

from sqlalchemy import Connection, RowMapping, insert, select

from factorscreen.errors import Conflict, Refusal, Unavailable
from factorscreen.resources.keys import Caller
from factorscreen.server.store import erasures, tables
from factorscreen.server.store.database import Database, Query

Answer = TypeVar("Answer")


class Origin(NamedTuple):
    """The caller, the time of arrival, and the digests that identify an idempotent retry."""

    caller: Caller
    arrived: float
    key_digest: str | None = None
    body_digest: str | None = None

    @classmethod
    def of(cls, caller: Caller, key: str | None, model: str, *body: bytes | bytearray) -> Self:
        if key is None:
            return cls(caller, erasures.arrival())
        # The station's name, so that a retry is known after its key has been replaced.
        scope = f"station {caller.station}" if caller.station else f"key {caller.key_id}"
        digests = _digest(scope.encode(), key.encode()), _digest(model.encode(), *body)
        return cls(caller, erasures.arrival(), *digests)

    @staticmethod
    def once(first: Callable[[], Answer | None], act: Callable[[], Answer]) -> Answer:
        """The `first` answer of the request that this one repeats; or else `act`."""
        try:
            return first() or act()
        except Unavailable:
            raise
        except Refusal:  # a retry that overlaps its first request fails on the key's unique index
            if found := first():
                return found
            raise

    def claim(self, connection: Connection, request_id: str, count: int) -> None:
        """Store its key, if it has one, with the `count` of rows that answer it."""
        if self.key_digest:
            digests = {"key_digest": self.key_digest, "body_digest": self.body_digest}
            claim = insert(tables.idempotency_keys).values(request_id=request_id, count=count)
            connection.execute(claim.values(digests))

    def first_rows(
        self, database: Database, rows_of: Callable[[str], Query]
    ) -> Sequence[RowMapping]:
        """What the request that this one repeats stored, by `rows_of` its id; else nothing."""
        query = select(tables.idempotency_keys).filter_by(key_digest=self.key_digest)
        if self.key_digest is None or not (claims := database.all(query)):
            return ()
        if claims[0]["body_digest"] != self.body_digest:
            raise Refusal(
                "idempotency_key_reused",
                "This Idempotency-Key was used with another body or model. Repeat a request byte "
                "for byte, and give each new one a new key.",
            )
        found = database.all(rows_of(claims[0]["request_id"]))
        if len(found) < claims[0]["count"]:
            raise Conflict(
                "answer_erased",
                "The first answer was deleted, by date or with its subject. Do not send it again.",
            )
        return found


def _digest(*parts: bytes | bytearray) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(b"%d:" % len(part))
        digest.update(part)
    return digest.hexdigest()[:32]
