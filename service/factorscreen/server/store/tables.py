"""The tables. A row's id tells when it was made (see `resources.ids`)."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Dialect,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TextClause,
    TypeDecorator,
    UniqueConstraint,
    false,
    text,
)

from factorscreen.resources.ids import ID_DIGITS

metadata = MetaData()

# Sorted by its bytes, as on SQLite. A locale may put "aa" after "z", or "10" after "9".
TEXT = Text().with_variant(Text(collation="C"), "postgresql")

# Most records are members, so leaving them out of an index saves a page in most commits.
NOT_A_MEMBER = text("decision <> 'member'")
OPEN_CASE = text("subject IS NOT NULL AND decision = 'non_member' AND outcome IS NULL")


class Moment(TypeDecorator[datetime]):
    """A time in UTC, which SQLite stores without its zone."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=value.tzinfo or UTC).astimezone(UTC)


def _id() -> Column[str]:
    return Column("id", TEXT, primary_key=True)


def _document() -> Column[str]:
    return Column("document_id", TEXT, ForeignKey("documents.id"), nullable=False)


def _subjects() -> Column[object]:
    """Whose curves went in, for erasure and overlap. Last, since it can be long."""
    return Column("subjects", JSON(none_as_null=True))


def _only(rows: TextClause) -> dict[str, Any]:
    return {"sqlite_where": rows, "postgresql_where": rows}


def _having(column: str) -> dict[str, Any]:
    return _only(text(f"{column} IS NOT NULL"))


def _recording() -> list[Column[Any]]:
    """One series as it was sent (see `packing`)."""
    return [
        Column("series_id", TEXT),
        Column("subject", TEXT),
        Column("label", TEXT),
        Column("eye", TEXT),
        Column("visit", TEXT),
        Column("recorded_at", TEXT),
        Column("onset", Double, nullable=False),
        Column("samples", LargeBinary, nullable=False),
        Column("times", LargeBinary),
        Column("valid", LargeBinary),
    ]


keys = Table(
    "keys",
    metadata,
    _id(),
    Column("name", TEXT, nullable=False),
    Column("role", TEXT, nullable=False),
    Column("station", TEXT),
    Column("digest", TEXT, nullable=False, unique=True),
    Column("revoked_at", Moment),
)

# `subjects` is set only while a document is being written.
documents = Table(
    "documents", metadata, _id(), Column("ready", Boolean, nullable=False), _subjects()
)

chunks = Table(
    "chunks",
    metadata,
    Column("document_id", TEXT, ForeignKey("documents.id"), primary_key=True),
    Column("part", Integer, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("npy", LargeBinary, nullable=False),
)

# The summary and the subjects are those of the document, without what was appended.
datasets = Table(
    "datasets",
    metadata,
    _id(),
    _document(),
    Column("summary", JSON, nullable=False),
    _subjects(),
    Column("open_to_stations", Boolean, nullable=False, server_default=false()),
    Column("appended", Integer, nullable=False, server_default="0"),  # the next position
    Column("longest_appended", Integer, nullable=False, server_default="0"),
)

appended_series = Table(
    "appended_series",
    metadata,
    _id(),
    Column("dataset_id", TEXT, ForeignKey("datasets.id", ondelete="CASCADE"), nullable=False),
    Column("position", Integer, nullable=False),
    Column("retake", LargeBinary),  # its reasons, as JSON; it is kept only to answer a retry
    *_recording(),
    UniqueConstraint("dataset_id", "position"),
    Index("appended_series_by_subject", "subject"),
)

results = Table(
    "results",
    metadata,
    _id(),
    _document(),
    Column("kind", TEXT, nullable=False),
    Column("dataset_id", TEXT),
    Column("options", JSON, nullable=False),  # those short enough for a list
    _subjects(),
    Column("whole_options", JSON(none_as_null=True)),  # null where `options` has them all
)

models = Table(
    "models",
    metadata,
    _id(),
    Column("name", TEXT, nullable=False, unique=True),
    Column("active_version", Integer, nullable=False),
    Column("latest_version", Integer, nullable=False),
)

model_versions = Table(
    "model_versions",
    metadata,
    _id(),
    _document(),
    Column("name", TEXT, ForeignKey("models.name"), nullable=False),
    Column("version", Integer, nullable=False),
    Column("options", JSON, nullable=False),
    Column("report", JSON, nullable=False),
    _subjects(),
    UniqueConstraint("name", "version"),
)

baseline_curves = Table(
    "baseline_curves",
    metadata,
    Column("baseline_id", TEXT, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("model", TEXT, ForeignKey("models.name"), nullable=False),
    Column("setup", TEXT, nullable=False),
    Column("in_use", Boolean, nullable=False),
    *_recording(),
    Index("baseline_curves_by_subject", "subject", "model"),
)

_IN_TIME = ("recorded", "id")

screenings = Table(
    "screenings",
    metadata,
    _id(),
    Column("model", TEXT, nullable=False),
    Column("version_id", TEXT, ForeignKey("model_versions.id"), nullable=False),
    Column("key_id", TEXT, nullable=False),
    Column("station", TEXT),
    Column("decision", TEXT, nullable=False),
    Column("answer", LargeBinary, nullable=False),
    *_recording(),
    # Microseconds of Unix time: `recorded_at` if that is a timestamp, else the time in the id.
    Column("recorded", BigInteger, nullable=False),
    Column("visit_id", TEXT),  # the id of the visit's first record; null in that record itself
    Column("outcome", TEXT),
    Column("outcome_note", TEXT),
    Column("outcome_at", Moment),
    Column("outcome_key_id", TEXT),
    Column("judging", LargeBinary),  # what the decision rested on besides the curve
    # A column after `id` is there so that a filter on it need not read the rows.
    Index("screenings_by_time", *_IN_TIME, "model"),
    Index("screenings_by_station", "station", *_IN_TIME),
    Index("screenings_by_version", "version_id", "station", *_IN_TIME),
    Index("screenings_by_subject", "subject", "model", *_IN_TIME, **_having("subject")),
    Index("screenings_by_decision", "decision", *_IN_TIME, "outcome", **_only(NOT_A_MEMBER)),
    Index("screenings_by_outcome", "outcome", *_IN_TIME, **_having("outcome")),
    Index("screenings_open", "subject", "model", *_IN_TIME, **_only(OPEN_CASE)),
)

idempotency_keys = Table(
    "idempotency_keys",
    metadata,
    Column("key_digest", TEXT, primary_key=True),
    Column("body_digest", TEXT, nullable=False),
    Column("request_id", TEXT, nullable=False),
    Column("count", Integer, nullable=False),
    sqlite_with_rowid=False,
)

record_changes = Table(
    "record_changes",
    metadata,
    Column("slot", Integer, primary_key=True, autoincrement=False),
    Column("total", BigInteger, nullable=False),
)

# See `slices`. `touched` is the Unix time of the latest slice, or 0 once the write is abandoned.
unfinished_writes = Table(
    "unfinished_writes", metadata, _id(), Column("touched", Double, nullable=False)
)


def finished(table: Table) -> Any:
    """Every reader of records, appended series or deliveries needs this condition."""
    request = f"substr({table.name}.id, 1, {ID_DIGITS})"
    return text(f"{request} NOT IN (SELECT id FROM unfinished_writes)")


jobs = Table(
    "jobs",
    metadata,
    _id(),
    Column("kind", TEXT, nullable=False),
    Column("status", TEXT, nullable=False, index=True),
    Column("progress", Double, nullable=False),
    Column("attempts", Integer, nullable=False),
    Column("attempt_id", TEXT),
    Column("result", JSON(none_as_null=True)),  # see `jobs.child.Publish`
    Column("error", JSON(none_as_null=True)),
    Column("finished_at", Moment),
    Column("options", JSON(none_as_null=True)),
    Column("key_id", TEXT),
    Column("brief_options", JSON(none_as_null=True)),  # unlike `options`, they outlast the job
)

audit = Table(
    "audit",
    metadata,
    _id(),
    Column("key_id", TEXT),
    Column("action", TEXT, nullable=False),
    Column("target", TEXT),
    Column("details", JSON, nullable=False),
    Index("audit_by_action", "action", "id"),
)

erasures = Table(
    "erasures",
    metadata,
    _id(),
    Column("digest", TEXT),
    Column("ended", Double, nullable=False, index=True),  # in Unix time
)

workers = Table("workers", metadata, _id(), Column("seen_at", Moment, nullable=False))

webhooks = Table(
    "webhooks",
    metadata,
    _id(),
    Column("url", TEXT, nullable=False),
    Column("events", TEXT, nullable=False),  # separated by spaces
    Column("secret", TEXT, nullable=False),  # not a digest, since it signs
)

deliveries = Table(
    "deliveries",
    metadata,
    _id(),
    # No foreign key, or deleting a webhook could fail a screening that is notifying it.
    Column("webhook_id", TEXT, nullable=False),
    Column("body", TEXT, nullable=False),
    Column("status", TEXT, nullable=False),
    Column("due", Double, nullable=False),  # Unix time of the next attempt, or else of the last
    Column("attempts", Integer, nullable=False, server_default="0"),
    Column("last_attempt_at", Moment),
    Column("last_error", TEXT),
    Index("deliveries_by_status", "webhook_id", "status", "due"),
)


def _stations(name: str) -> Table:
    version = ForeignKey("model_versions.id", ondelete="CASCADE")
    columns = Column("version_id", TEXT, version, nullable=False), Column("station", TEXT)
    return Table(name, metadata, _id(), *columns)


# Kept only while a webhook asks for drift: those with new records, and those already announced.
unchecked_stations = _stations("unchecked_stations")
drifted_stations = _stations("drifted_stations")
# Drift is judged on the records that were received after the latest of these.
acknowledged_stations = _stations("acknowledged_stations")
