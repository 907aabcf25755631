"""API keys. Only their digests are stored."""

import hashlib
import secrets
from datetime import UTC, datetime
from pathlib import Path

from pydantic import SecretStr
from sqlalchemy import Connection, insert, select, update

from factorscreen.errors import Conflict, Unauthenticated
from factorscreen.resources.base import Page, Paging
from factorscreen.resources.ids import new_id
from factorscreen.resources.keys import Caller, Key, KeyRequest, NewKey
from factorscreen.server.store import audit, rows
from factorscreen.server.store.database import Database, make_private_file
from factorscreen.server.store.tables import keys
from factorscreen.server.ttl_cache import TtlCache


class Keys:
    def __init__(self, database: Database, admin_key: SecretStr | None) -> None:
        self._database = database
        self._admin_digest = _digest(admin_key.get_secret_value().strip()) if admin_key else None
        self.callers = TtlCache(self._look_up)

    async def authenticate(self, key: str) -> Caller:
        digest = _digest(key)
        if digest == self._admin_digest:
            return Caller("environment", "admin", None)
        return await self.callers.get(digest)

    def create(self, request: KeyRequest) -> NewKey:
        with self._database.write() as connection:
            return _add(connection, request)

    def ensure_admin(self, file: Path) -> None:
        """Where no admin key is left, make one and write it to `file`.

        Also if the key in `file` is not in this database, as after a restore.
        """
        with self._database.write(lock="admin key") as connection:
            kept = file.read_text().strip() if file.exists() else None
            foreign = kept is not None and not rows.find(connection, keys, digest=_digest(kept))
            if foreign or not rows.find(connection, keys, role="admin", revoked_at=None):
                made = _add(connection, KeyRequest(name="first admin", role="admin"))
                file.unlink(missing_ok=True)
                make_private_file(file)
                file.write_text(f"{made.key}\n")

    def page(self, paging: Paging) -> Page[Key]:
        return self._database.page(select(keys), paging, Key.from_row)

    def revoke(self, id: str) -> None:
        with self._database.write(lock="admin key") as connection:
            rows.get(connection, keys, id=id)
            admins = connection.scalars(select(keys.c.id).filter_by(role="admin", revoked_at=None))
            if admins.all() == [id] and not self._admin_digest:
                raise Conflict(
                    "last_admin_key",
                    "This is the last admin key, without which no one could make another. "
                    "Make a new admin key first.",
                )
            statement = update(keys).filter_by(id=id, revoked_at=None)
            if connection.execute(statement.values(revoked_at=datetime.now(UTC))).rowcount:
                audit.note(connection, "key.revoked", id)

    def _look_up(self, digest: str) -> Caller:
        with self._database.read() as connection:
            row = rows.find(connection, keys, digest=digest, revoked_at=None)
        if row is None:
            raise Unauthenticated(
                "invalid_key", "The key is unknown or revoked. Ask an admin for a new one."
            )
        return Caller(row["id"], row["role"], row["station"])


def _add(connection: Connection, request: KeyRequest) -> NewKey:
    secret = f"fs_{secrets.token_hex(24)}"
    row = request.model_dump() | {"id": new_id(), "digest": _digest(secret), "revoked_at": None}
    if request.role == "station":
        row["station"] = request.station or request.name
    connection.execute(insert(keys).values(row))
    audit.note(connection, "key.created", row["id"], role=row["role"], station=row["station"])
    return NewKey.from_row(row, key=secret)


def _digest(key: str) -> str:
    # A slow hash protects guessable passwords; these keys have 192 random bits.
    return hashlib.sha256(key.encode()).hexdigest()
