"""PostgreSQL's settings and connection pools."""

import select
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import psycopg
from psycopg import pq
from psycopg.conninfo import make_conninfo
from psycopg.errors import ReadOnlySqlTransaction
from sqlalchemy import URL, Engine, event, exc
from sqlalchemy.engine import ExceptionContext
from sqlalchemy.pool import ConnectionPoolEntry

from factorscreen.server.store.watchdog import PAUSE_SECONDS, Watchdog, WatchedConnection

_KEEPALIVES = {"keepalives_idle": "4", "keepalives_interval": "2", "keepalives_count": "3"}
_DEFAULTS = _KEEPALIVES | {
    "connect_timeout": "3",
    # Only a backstop to the watchdog, since it also ends a COPY that a busy server is slow to read.
    "tcp_user_timeout": "60000",
    # A pooled connection to a standby would stay with it after the address has moved on.
    "target_session_attrs": "read-write",
}
_SETTINGS = {f"tcp_{name}": value for name, value in _KEEPALIVES.items()} | {
    # By default a dead client would hold its locks for two hours.
    "tcp_user_timeout": "10000",
    # A plan that was cached while a table was small would go on scanning it as it grows.
    "plan_cache_mode": "force_custom_plan",
}
_FULL = ("too many", "connection slots")


class Postgres:
    """One server. `make_engine` is `create_engine`, with the options that SQLite shares."""

    def __init__(self, url: URL, make_engine: Callable[..., Engine]) -> None:
        self._make_engine = partial(make_engine, url.set(query=_DEFAULTS | dict(url.query)))
        self.engine = self._make_engine()
        _, parameters = self.engine.dialect.create_connect_args(self.engine.url)
        self._conninfo = make_conninfo("", **{**parameters, "context": None})
        self._watchdog = Watchdog(self._conninfo)
        self._watch(self.engine, self._watchdog.connect, _SETTINGS)

    def patient_engine(self) -> Engine:
        """A pool that waits out an outage, and hands over a connection as soon as there is one."""

        def connect(parameters: dict[str, Any]) -> WatchedConnection:
            while True:
                with suppress(psycopg.OperationalError):
                    return self._watchdog.connect(parameters)
                time.sleep(PAUSE_SECONDS)

        engine = self._make_engine(pool_timeout=None)
        # As DBOS does in its own pools, so that a frozen worker does not keep the queue locked.
        self._watch(engine, connect, _SETTINGS | {"idle_in_transaction_session_timeout": "60000"})
        return engine

    def turns_us_away(self) -> bool:
        """Whether waiting is no use: the server is up, but the password or the URL is wrong."""
        if not self._is_up():
            return False
        try:
            psycopg.connect(self._conninfo, target_session_attrs="any").close()
        except psycopg.Error as error:
            return not any(words in str(error) for words in _FULL) and self._is_up()
        return False

    def close(self) -> None:
        self._watchdog.close()

    def _is_up(self) -> bool:
        """As `pg_isready` asks: a failed connection has no SQLSTATE, and its text is localised."""
        answer = pq.PGconn.ping(self._conninfo.encode())
        return answer in (pq.Ping.OK, pq.Ping.NO_ATTEMPT)

    def _watch(
        self,
        engine: Engine,
        connect: Callable[[dict[str, Any]], WatchedConnection],
        settings: dict[str, str],
    ) -> None:
        watchdog = self._watchdog
        setup = "".join(f"; SET {name} = {value}" for name, value in settings.items())

        @event.listens_for(engine, "do_connect")
        def open_watched(
            _dialect: object, entry: ConnectionPoolEntry, _: object, parameters: dict[str, Any]
        ) -> WatchedConnection:
            driver = connect(parameters)
            driver.patience = partial(watchdog.patience, driver.info.backend_pid)
            direct = (driver.info.backend_pid,)
            if driver.execute(f"SELECT pg_backend_pid(){setup}").fetchone() != direct:
                driver.patience = partial(watchdog.patience, None)  # a pooler hides the session
            driver.commit()
            entry.info["losses"] = watchdog.losses
            return driver

        @event.listens_for(engine, "checkout")
        def replace_if_dead(driver: WatchedConnection, entry: ConnectionPoolEntry, _: Any) -> None:
            if watchdog.outage or entry.info["losses"] != watchdog.losses or _hung_up(driver):
                raise exc.DisconnectionError

        @event.listens_for(engine, "handle_error")
        def leave_if_read_only(context: ExceptionContext) -> None:
            if isinstance(context.original_exception, ReadOnlySqlTransaction):
                context.is_disconnect = True


def _hung_up(driver: WatchedConnection) -> bool:
    """A server says nothing to an idle session but goodbye. Unlike a ping, this sends nothing."""
    poll = select.poll()
    poll.register(driver.fileno(), select.POLLIN)
    return bool(poll.poll(0))
