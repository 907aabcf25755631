"""Marks of erasures, the subjects of unfinished documents, and text that sorts by its bytes."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

TABLES = (
    "baseline_curves",
    "chunks",
    "datasets",
    "documents",
    "erasures",
    "idempotency_keys",
    "jobs",
    "keys",
    "model_versions",
    "models",
    "results",
    "screenings",
    "workers",
)


def upgrade() -> None:
    op.create_table(
        "erasures",
        sa.Column("id", sa.Text(), primary_key=True),
        sa.Column("digest", sa.Text()),
        sa.Column("ended", sa.Double(), nullable=False),
    )
    op.create_index("ix_erasures_ended", "erasures", ["ended"])
    op.add_column("documents", sa.Column("subjects", sa.JSON(none_as_null=True)))
    if op.get_bind().dialect.name == "postgresql":
        for table in TABLES:
            _sort_by_bytes(table)


def _sort_by_bytes(table: str) -> None:
    """In one statement, so that each index is rebuilt once. The rows are not rewritten."""
    changes = [
        f'ALTER COLUMN "{column["name"]}" TYPE text COLLATE "C"'
        for column in sa.inspect(op.get_bind()).get_columns(table)
        if isinstance(column["type"], sa.Text)
    ]
    op.execute(f"ALTER TABLE {table} {', '.join(changes)}")
