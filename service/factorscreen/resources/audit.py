"""The audit trail."""

from typing import Any, Literal

from factorscreen.resources.base import Paging, Stored
from factorscreen.resources.keys import Role
from factorscreen.resources.scopes import Moment
from factorscreen.schema import Text

Action = Literal[
    "model.fitted",
    "model.imported",
    "model.recalibrated",
    "model.activated",
    "model.exported",
    "model.deleted",
    "baseline.enrolled",
    "baseline.withdrawn",
    "drift.acknowledged",
    "outcome.recorded",
    "records.exported",
    "records.deleted",
    "dataset.from_records",
    "dataset.opened",
    "dataset.closed",
    "dataset.deleted",
    "result.deleted",
    "subject.erased",
    "key.created",
    "key.revoked",
    "webhook.created",
    "webhook.deleted",
]


class AuditFilter(Paging):
    action: Action | None = None
    key_id: Text | None = None
    target: Text | None = None
    since: Moment | None = None
    until: Moment | None = None


class AuditEntry(Stored):
    """It names no subject, and holds no note or curve."""

    action: str
    key_id: str | None
    """`environment` for the key of the settings; null where the service acted by itself."""
    key_name: str | None
    role: Role | None
    target: str | None
    """The model's name, or the id of the record, dataset, result, key or webhook."""
    details: dict[str, Any]
