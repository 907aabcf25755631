"""What the commit of some screenings adds for the webhooks."""

from sqlalchemy import Connection, Table

from factorscreen.resources.ids import new_id, request_of
from factorscreen.server.models.catalog import Version
from factorscreen.server.notices import retakes
from factorscreen.server.notices.retakes import Visit
from factorscreen.server.store import outbox
from factorscreen.server.store.database import advisory_lock
from factorscreen.server.store.slices import Columns, Inserts
from factorscreen.server.store.tables import deliveries, unchecked_stations


def announcements(
    connection: Connection, version: Version, records: Columns, in_commit: bool
) -> Inserts:
    """The rows to insert with the `records`. `in_commit`, if by this same transaction."""
    if not (subscribers := outbox.subscribers(connection)):
        return {}
    rows = zip(records["visit_id"], *(records[name] for name in Visit._fields), strict=True)
    visits = [Visit(*fields) for visit_id, *fields in rows if visit_id is None]

    def about(visit: Visit) -> dict[str, object]:
        model = {"model": version.name, "version": version.number}
        return {"record_id": visit.id, **model, "station": visit.station}

    notices, inserts = list[tuple[str, str]](), dict[Table, Columns]()
    if ids := subscribers.get("screening.non_member"):
        data = [about(visit) for visit in visits if visit.decision == "non_member"]
        notices += outbox.notices(ids, "screening.non_member", data)
    if (ids := subscribers.get("screening.retakes")) and "retake" in records["decision"]:
        if in_commit:  # or two commits could each take their retake for the second
            advisory_lock(connection, "retakes")
        runs = retakes.completed(connection, version.name, {visit.id: visit for visit in visits})
        data = [about(run[-1]) | {"record_ids": [visit.id for visit in run]} for run in runs]
        notices += outbox.notices(ids, "screening.retakes", data)
    if notices:
        inserts[deliveries] = outbox.queued(request_of(records["id"][0]), notices)
    if "station.drifted" in subscribers:
        # New rows, not an update of one, so that no commit waits for another.
        stations = list(set(records["station"]))
        marks = {"id": [new_id() for _ in stations], "version_id": [version.id] * len(stations)}
        inserts[unchecked_stations] = {**marks, "station": stations}
    return inserts
