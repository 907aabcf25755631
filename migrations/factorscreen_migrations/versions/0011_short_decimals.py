"""From here, short decimals are stored as integers, which an earlier release would misread.

Nothing that is stored changes. PostgreSQL no longer compresses a record that fits in a page.
"""

from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    if op.get_bind().dialect.name == "postgresql":
        op.execute("ALTER TABLE screenings SET (toast_tuple_target = 8160)")
