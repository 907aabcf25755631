"""Collect ended jobs, and the job engine's own rows. What the jobs made stays."""

from datetime import UTC, datetime, timedelta

from dbos import DBOS

from factorscreen.server.store.database import ROWS_PER_STATEMENT, Database
from factorscreen.server.store.tables import jobs

KEPT = timedelta(days=30)
_ENDED = ["SUCCESS", "ERROR", "CANCELLED", "MAX_RECOVERY_ATTEMPTS_EXCEEDED"]


def sweep(database: Database) -> None:
    """Call only after DBOS is launched."""
    long_ago = datetime.now(UTC) - KEPT
    database.delete_in_batches(jobs.c.id, jobs.c.finished_at < long_ago)
    while workflows := DBOS.list_workflows(
        status=_ENDED,
        completed_before=long_ago.isoformat(),
        limit=ROWS_PER_STATEMENT,
        load_input=False,
        load_output=False,
    ):
        DBOS.delete_workflows([workflow.workflow_id for workflow in workflows])
        database.pause()
