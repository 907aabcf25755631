"""A worker's part in delivery: claim what is due, send it, and note how it went."""

import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime

import orjson
from sqlalchemy import ColumnElement, RowMapping, and_, select, update

from factorscreen.errors import Unavailable
from factorscreen.server.logs import log, log_error
from factorscreen.server.notices.sending import ANSWER_SECONDS, send
from factorscreen.server.store.database import Database
from factorscreen.server.store.tables import deliveries, finished, webhooks

POLL_SECONDS = 0.5
AT_ONCE = 8
CLAIM_SECONDS = 2 * ANSWER_SECONDS
LONGEST_PAUSE_SECONDS = 3600
# Three days. Counted in attempts, so that the time in which no worker ran is not lost.
MAX_ATTEMPTS = 84


def pause_after(attempts: int) -> float:
    return min(2 ** (attempts - 1), LONGEST_PAUSE_SECONDS)


class Courier:
    def __init__(self, database: Database, stopping: threading.Event) -> None:
        self._database = database
        self._stopping = stopping
        self._busy: dict[str, threading.Thread] = {}

    def dispatch(self) -> None:
        """Give each webhook with notices due a thread, so that no receiver waits for another."""
        self._busy = {id: thread for id, thread in self._busy.items() if thread.is_alive()}
        waiting = select(deliveries.c.id).where(_due_for(webhooks.c.id)).exists()
        for webhook in self._database.all(select(webhooks).where(waiting)):
            if webhook["id"] not in self._busy:
                thread = threading.Thread(target=self._drain, args=(webhook,), daemon=True)
                self._busy[webhook["id"]] = thread
                thread.start()

    def _drain(self, webhook: RowMapping) -> None:
        try:
            with suppress(Unavailable):  # logged already
                while not self._stopping.is_set() and (claimed := self._claim(webhook["id"])):
                    bodies = {row["id"]: row["body"] for row in claimed}
                    errors = send(webhook["url"], webhook["secret"], bodies)
                    self._settle(claimed, errors)
                    if all(errors):  # a dead receiver's backlog must not keep the database busy
                        return
        except Exception as error:
            log_error("delivery_error", error, webhook_id=webhook["id"])

    def _claim(self, webhook_id: str) -> Sequence[RowMapping]:
        """Put some off for longer than an attempt takes. If this worker dies, they fall due."""
        exists = select(webhooks.c.id).filter_by(id=webhook_id).exists()
        first = select(deliveries.c.id).where(_due_for(webhook_id), exists)
        first = first.order_by(deliveries.c.due).limit(AT_ONCE)
        ids = self._database.scalars(first)  # outside the transaction: it may pass over many
        with self._database.write(lock=f"webhook {webhook_id}") as connection:
            claim = update(deliveries).where(deliveries.c.id.in_(ids), _still_due())
            claim = claim.values(due=time.time() + CLAIM_SECONDS)
            return connection.execute(claim.returning(deliveries)).mappings().all()

    def _settle(self, claimed: Sequence[RowMapping], errors: Sequence[str | None]) -> None:
        with self._database.write() as connection:
            for row, error in zip(claimed, errors, strict=True):
                # Unless the claim has run out, and another worker has taken it.
                own = update(deliveries).filter_by(id=row["id"], due=row["due"])
                connection.execute(own.values(_after_attempt(row, error)))
        if failed := list(filter(None, errors)):
            webhook_id = claimed[0]["webhook_id"]
            log(
                "not_delivered",
                "warning",
                webhook_id=webhook_id,
                notices=len(failed),
                reason=failed[0],
            )


def _still_due() -> ColumnElement[bool]:
    return (deliveries.c.status == "pending") & (deliveries.c.due <= time.time())


def _due_for(webhook_id: str | ColumnElement[str]) -> ColumnElement[bool]:
    return and_(deliveries.c.webhook_id == webhook_id, _still_due(), finished(deliveries))


def _after_attempt(delivery: RowMapping, error: str | None) -> dict[str, object]:
    now, attempts = datetime.now(UTC), delivery["attempts"] + 1
    values = {"attempts": attempts, "last_attempt_at": now, "due": now.timestamp()}
    if error is None:
        return values | {"status": "delivered"}
    # Whoever sends a test is waiting for its verdict.
    if attempts >= MAX_ATTEMPTS or orjson.loads(delivery["body"])["type"] == "webhook.test":
        return values | {"status": "failed", "last_error": error}
    return values | {"due": now.timestamp() + pause_after(attempts), "last_error": error}
