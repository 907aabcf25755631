"""The requests whose rows are being written in slices."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "unfinished_writes",
        sa.Column("id", TEXT, primary_key=True),
        sa.Column("touched", sa.Double(), nullable=False),
    )
