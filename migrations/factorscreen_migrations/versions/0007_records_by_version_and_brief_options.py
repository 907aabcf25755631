"""Records indexed by version and station, and a result's long options kept out of the lists."""

import json

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

# The rule of `server.results`, copied so that a later change there cannot alter this migration.
LONGEST_LISTED = 2000

results = sa.table(
    "results", sa.column("id"), sa.column("options", sa.JSON), sa.column("whole_options", sa.JSON)
)


def upgrade() -> None:
    columns = ["version_id", "station", "recorded", "id"]
    op.create_index("screenings_by_version", "screenings", columns)
    op.add_column("results", sa.Column("whole_options", sa.JSON()))
    connection = op.get_bind()
    for id in connection.scalars(sa.select(results.c.id)).all():  # each may hold megabytes
        own = results.c.id == id
        whole = connection.execute(sa.select(results.c.options).where(own)).scalar_one()
        brief = {name: one for name, one in whole.items() if len(json.dumps(one)) <= LONGEST_LISTED}
        if brief != whole:
            moved = {"options": brief, "whole_options": results.c.options}
            connection.execute(results.update().where(own).values(moved))
