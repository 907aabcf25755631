"""Erase a person from everything that is stored."""

from sqlalchemy import delete, func, select, true

from factorscreen.errors import Refusal, Unavailable
from factorscreen.resources.erasure import Erasure
from factorscreen.server.service import Service
from factorscreen.server.store import (
    audit,
    changes,
    documents,
    erasures,
    jobs,
    space,
    spare,
    tables,
)


def erase_subject(service: Service, subject: str) -> Erasure:
    """It is complete if it returns. If it is interrupted, a second call finishes the work."""
    try:
        erasure = _delete_rows(service, subject)
        service.database.forget_deleted()
    except Refusal:
        raise Unavailable(
            "erasure_incomplete",
            "The erasure is not complete: the database is unreachable, busy or full, or a reader "
            "such as a backup still holds the old data. Erase the subject again to finish it.",
        ) from None
    return erasure


def _delete_rows(service: Service, subject: str) -> Erasure:
    database = service.database
    spare.give_up_if_needed(database.url)
    with database.write() as connection:
        tombstone = erasures.begin(connection, subject)
        screenings, baseline_curves = (
            connection.execute(
                select(func.count()).where(table.c.subject == subject, seen)
            ).scalar_one()
            for table, seen in (
                (tables.screenings, tables.finished(tables.screenings)),
                (tables.baseline_curves, true()),
            )
        )
        counts = {"screenings": screenings, "baseline_curves": baseline_curves}
        audit.note(connection, "subject.erased", None, **counts)
    # The newest first, and the baselines last, so that no record is left pointing to nothing.
    records = database.scalars(select(tables.screenings.c.id).filter_by(subject=subject))
    space.delete_in_steps(
        database, tables.screenings.c.id, sorted(records, reverse=True), changes.note
    )
    database.execute(delete(tables.baseline_curves).filter_by(subject=subject))
    # Datasets next: a job that has read the old curves then fails, and stores nothing more.
    curves = service.datasets.erase(subject)
    result_ids, versions = service.results.erase(subject), service.catalog.erase(subject)
    documents.erase(database, subject)
    with database.write() as connection:
        jobs.redact_errors(connection, [subject])
        erasures.end(connection, tombstone)
    return Erasure(
        subject=subject,
        found=any((curves, screenings, baseline_curves, result_ids, versions)),
        curves=sum(curves.values()),
        dataset_ids=list(curves),
        screenings=screenings,
        baseline_curves=baseline_curves,
        result_ids=result_ids,
        models=versions,
    )
