"""Erasures' tombstones, unfinished documents' subjects, jobs' result keys, and byte-order text."""

from urllib.parse import unquote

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
    _replace_result_urls()
    if op.get_bind().dialect.name == "postgresql":
        for table in TABLES:
            _sort_by_bytes(table)


def _replace_result_urls() -> None:
    """A fit's URL ended in NAME/versions/NUMBER, and any other job's in its result's id."""
    result = sa.Column("result", sa.JSON(none_as_null=True))
    jobs = sa.table("jobs", sa.column("id"), sa.column("result", result.type))
    op.add_column("jobs", result)
    query = sa.text("SELECT id, kind, result_url FROM jobs WHERE result_url IS NOT NULL")
    for job in op.get_bind().execute(query).all():
        *_, name, _, last = job.result_url.split("/")
        key = {"name": unquote(name), "version": int(last)} if job.kind == "fit" else {"id": last}
        op.get_bind().execute(jobs.update().filter_by(id=job.id).values(result=key))
    op.drop_column("jobs", "result_url")


def _sort_by_bytes(table: str) -> None:
    """In one statement, so that each index is rebuilt once. The rows are not rewritten."""
    changes = [
        f'ALTER COLUMN "{column["name"]}" TYPE text COLLATE "C"'
        for column in sa.inspect(op.get_bind()).get_columns(table)
        if isinstance(column["type"], sa.Text)
    ]
    op.execute(f"ALTER TABLE {table} {', '.join(changes)}")
