"""The tables. A row's id tells when it was made (see `service.ids`)."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import (
    JSON,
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
    text,
)

metadata = MetaData()

# Most records are members, so leaving them out of an index saves a page in most commits.
NOT_A_MEMBER = text("decision <> 'member'")


class Moment(TypeDecorator[datetime]):
    """A time in UTC, which SQLite stores without its zone."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=value.tzinfo or UTC).astimezone(UTC)


def _id() -> Column[str]:
    return Column("id", Text, primary_key=True)


def _document() -> Column[str]:
    return Column("document_id", Text, ForeignKey("documents.id"), nullable=False)


def _subjects() -> Column[object]:
    """Whose curves went in, for erasure and overlap. Last, since it can be long."""
    return Column("subjects", JSON(none_as_null=True))


def _only(rows: TextClause) -> dict[str, Any]:
    return {"sqlite_where": rows, "postgresql_where": rows}


def _recording() -> list[Column[Any]]:
    """One series as it was sent (see `service.series.packing`)."""
    return [
        Column("series_id", Text),
        Column("subject", Text),
        Column("label", Text),
        Column("eye", Text),
        Column("recorded_at", Text),
        Column("onset", Double, nullable=False),
        Column("samples", LargeBinary, nullable=False),
        Column("times", LargeBinary),
        Column("valid", LargeBinary),
    ]


keys = Table(
    "keys",
    metadata,
    _id(),
    Column("name", Text, nullable=False),
    Column("role", Text, nullable=False),
    Column("station", Text),
    Column("digest", Text, nullable=False, unique=True),
    Column("revoked_at", Moment),
)

documents = Table("documents", metadata, _id(), Column("ready", Boolean, nullable=False))

chunks = Table(
    "chunks",
    metadata,
    Column("document_id", Text, ForeignKey("documents.id"), primary_key=True),
    Column("part", Integer, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("npy", LargeBinary, nullable=False),
)

datasets = Table(
    "datasets", metadata, _id(), _document(), Column("summary", JSON, nullable=False), _subjects()
)

results = Table(
    "results",
    metadata,
    _id(),
    _document(),
    Column("kind", Text, nullable=False),
    Column("dataset_id", Text),
    Column("options", JSON, nullable=False),
    _subjects(),
)

models = Table(
    "models",
    metadata,
    _id(),
    Column("name", Text, nullable=False, unique=True),
    Column("active_version", Integer, nullable=False),
    Column("latest_version", Integer, nullable=False),
)

model_versions = Table(
    "model_versions",
    metadata,
    _id(),
    _document(),
    Column("name", Text, ForeignKey("models.name"), nullable=False),
    Column("version", Integer, nullable=False),
    Column("options", JSON, nullable=False),
    Column("report", JSON, nullable=False),
    _subjects(),
    UniqueConstraint("name", "version"),
)

baseline_curves = Table(
    "baseline_curves",
    metadata,
    Column("baseline_id", Text, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("model", Text, ForeignKey("models.name"), nullable=False),
    Column("setup", Text, nullable=False),
    Column("in_use", Boolean, nullable=False),
    *_recording(),
    Index("baseline_curves_by_subject", "subject", "model"),
)

screenings = Table(
    "screenings",
    metadata,
    _id(),
    Column("model", Text, nullable=False),
    Column("version_id", Text, ForeignKey("model_versions.id"), nullable=False),
    Column("key_id", Text, nullable=False),
    Column("station", Text),
    Column("decision", Text, nullable=False),
    Column("answer", LargeBinary, nullable=False),
    *_recording(),
    Index("screenings_by_model", "model", "id"),
    Index("screenings_by_station", "station", "id"),
    Index("screenings_by_decision", "decision", "id", **_only(NOT_A_MEMBER)),
    Index("screenings_by_subject", "subject", "id", **_only(text("subject IS NOT NULL"))),
)

idempotency_keys = Table(
    "idempotency_keys",
    metadata,
    Column("key_digest", Text, primary_key=True),
    Column("body_digest", Text, nullable=False),
    Column("request_id", Text, nullable=False),
    Column("count", Integer, nullable=False),
    sqlite_with_rowid=False,
)

jobs = Table(
    "jobs",
    metadata,
    _id(),
    Column("kind", Text, nullable=False),
    Column("status", Text, nullable=False, index=True),
    Column("progress", Double, nullable=False),
    Column("attempts", Integer, nullable=False),
    Column("attempt_id", Text),
    Column("result_url", Text),
    Column("error", JSON(none_as_null=True)),
    Column("finished_at", Moment),
    Column("options", JSON(none_as_null=True)),
)

workers = Table("workers", metadata, _id(), Column("seen_at", Moment, nullable=False))
