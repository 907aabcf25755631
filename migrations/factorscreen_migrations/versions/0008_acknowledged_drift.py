"""The moments from which a station's drift is judged afresh."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"

TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    version = sa.ForeignKey("model_versions.id", ondelete="CASCADE")
    op.create_table(
        "acknowledged_stations",
        sa.Column("id", TEXT, primary_key=True),
        sa.Column("version_id", TEXT, version, nullable=False),
        sa.Column("station", TEXT),
    )
