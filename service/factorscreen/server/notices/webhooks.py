"""Webhooks as an admin sees them: create, test, inspect and delete."""

import base64
import secrets
import time
from dataclasses import dataclass
from datetime import UTC, datetime

import httpx
import orjson
from sqlalchemy import RowMapping, delete, func, insert, select, update

from factorscreen.errors import Conflict
from factorscreen.resources.base import Page, Paging
from factorscreen.resources.ids import new_id
from factorscreen.resources.webhooks import (
    Delivery,
    DeliveryFilter,
    NewWebhook,
    Webhook,
    WebhookRequest,
)
from factorscreen.server.notices.addresses import check_url, without_secrets
from factorscreen.server.store import audit, outbox, rows
from factorscreen.server.store.database import Database
from factorscreen.server.store.tables import deliveries, drifted_stations, finished, webhooks

MAX_WEBHOOKS = 50  # each adds a row to the commit of every notice


@dataclass
class Webhooks:
    database: Database

    def create(self, request: WebhookRequest) -> NewWebhook:
        check_url(request.url)
        id, events = new_id(), list(dict.fromkeys(request.events))
        secret = f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}"
        with self.database.write(lock="webhooks") as connection:
            if connection.execute(select(func.count(webhooks.c.id))).scalar_one() >= MAX_WEBHOOKS:
                raise Conflict(
                    "too_many_webhooks",
                    f"There are {MAX_WEBHOOKS} webhooks, which is the limit. Delete one first.",
                )
            if "station.drifted" not in outbox.subscribers(connection):
                connection.execute(delete(drifted_stations))  # no one saw whether they cleared
            row = {"id": id, "url": request.url, "events": " ".join(events), "secret": secret}
            connection.execute(insert(webhooks).values(row))
            # Only the host: some receivers keep a token in the path.
            host = httpx.URL(request.url).netloc.decode()
            audit.note(connection, "webhook.created", id, host=host, events=events)
        return NewWebhook.from_row(row, url=without_secrets(request.url), events=events)

    def get(self, id: str) -> Webhook:
        return _webhook(self.database.get(webhooks, id=id))

    def page(self, paging: Paging) -> Page[Webhook]:
        return self.database.page(select(webhooks), paging, _webhook)

    def delete(self, id: str) -> None:
        """Its deliveries, which may be many, are left to `collection`."""
        with self.database.write() as connection:
            if not connection.execute(delete(webhooks).filter_by(id=id)).rowcount:
                raise rows.not_found(webhooks)
            audit.note(connection, "webhook.deleted", id)

    def test(self, id: str) -> Delivery:
        with self.database.write() as connection:
            rows.get(connection, webhooks, id=id)
            (delivery_id,) = outbox.post(connection, [id], "webhook.test", [{"webhook_id": id}])
            return _delivery(rows.get(connection, deliveries, id=delivery_id))

    def deliveries(self, id: str, filter: DeliveryFilter) -> Page[Delivery]:
        own = rows.matching(deliveries, webhook_id=self.get(id).id, status=filter.status)
        return self.database.page(
            select(deliveries).where(*own, finished(deliveries)), filter, _delivery
        )

    def delivery(self, id: str, delivery_id: str) -> Delivery:
        query = select(deliveries).filter_by(id=delivery_id, webhook_id=self.get(id).id)
        if not (found := self.database.all(query)):
            raise rows.not_found("delivery")
        return _delivery(found[0])

    def retry(self, id: str, delivery_id: str) -> Delivery:
        if (status := self.delivery(id, delivery_id).status) != "failed":
            raise Conflict(
                "delivery_not_failed", f"The delivery is {status}. Only a failed one is sent again."
            )
        failed = update(deliveries).filter_by(id=delivery_id, status="failed")
        self.database.execute(failed.values(status="pending", attempts=0, due=time.time()))
        return self.delivery(id, delivery_id)


def _webhook(row: RowMapping) -> Webhook:
    return Webhook.from_row(
        {"id": row["id"]}, url=without_secrets(row["url"]), events=row["events"].split()
    )


def _delivery(row: RowMapping) -> Delivery:
    due = datetime.fromtimestamp(row["due"], UTC) if row["status"] == "pending" else None
    return Delivery.from_row(row, notice=orjson.loads(row["body"]), next_attempt_at=due)
