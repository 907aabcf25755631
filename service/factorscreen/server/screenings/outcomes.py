"""What a review found. It is kept beside the answer, which never changes."""

from datetime import UTC, datetime

from sqlalchemy import select, update

from factorscreen.errors import Conflict
from factorscreen.resources.ids import request_of
from factorscreen.resources.keys import Caller
from factorscreen.resources.screenings import OutcomeRequest, RecordSummary
from factorscreen.server.screenings.records import summary
from factorscreen.server.service import Service
from factorscreen.server.store import audit, changes, record_queries, rows
from factorscreen.server.store.tables import screenings
from factorscreen.server.store.visit_queries import VISIT_ID


def set_outcome(
    service: Service, caller: Caller, id: str, request: OutcomeRequest
) -> RecordSummary:
    """For the record's whole visit, in place of any earlier outcome and note."""
    request_id = request_of(id)
    own_visit = select(VISIT_ID).where(screenings.c.id == id).correlate(None).scalar_subquery()
    # A visit lies within one request, so the primary key finds it.
    visit = update(screenings).where(*record_queries.in_request(request_id), own_visit == VISIT_ID)
    change = visit.values(
        outcome=request.outcome,
        outcome_note=request.note,
        outcome_at=datetime.now(UTC),
        outcome_key_id=caller.key_id,
    )
    # The lock, since two corrections could take the visit's rows in different orders.
    with service.database.write(lock=f"request {request_id}") as connection:
        decisions = set(connection.scalars(change.returning(screenings.c.decision)))
        if decisions == {"retake"}:
            raise Conflict(
                "not_judged",
                "A retake was not judged, so it has no outcome. "
                "Record the outcome on the screening that followed it.",
            )
        audit.note(connection, "outcome.recorded", id, outcome=request.outcome)
        row = rows.get(connection, screenings, id=id)
        changes.note(connection)
    return summary(service, row)
