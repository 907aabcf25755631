"""Each person's visits under a model's name, as its active version sees them."""

from typing import Any

import orjson
from sqlalchemy import select

from factorscreen.models.course import COMPARED_DAYS, course, slide
from factorscreen.models.histories import Accepted, latest_days
from factorscreen.models.occasions import Occasion
from factorscreen.models.shares import as_changes, as_shares
from factorscreen.resources.base import Page
from factorscreen.resources.people import PeopleFilter, Person, PersonSummary, PersonVisit
from factorscreen.series.timestamps import from_microseconds
from factorscreen.server.models.catalog import Version
from factorscreen.server.screenings.histories import SOME_DAY
from factorscreen.server.service import Service
from factorscreen.server.store import record_queries, rows
from factorscreen.server.store.tables import finished, screenings
from factorscreen.server.store.visit_queries import StoredVisit

VISITS_SHOWN = 200

_LINES = ("level", "expected", "lower", "upper")


def page(service: Service, name: str, filter: PeopleFilter) -> Page[PersonSummary]:
    version, subject = service.catalog.version(name), screenings.c.subject
    query = select(subject).where(screenings.c.model == name, subject > (filter.cursor or ""))
    query = query.where(finished(screenings)).distinct().order_by(subject)
    found = service.database.scalars(query.limit(filter.limit + 1))
    people = [_summary(service, version, one) for one in found[: filter.limit]]
    return Page(
        items=[person for person in people if person.moved or not filter.moved],
        next=people[-1].subject if len(found) > filter.limit else None,
    )


def get(service: Service, name: str, subject: str) -> Person:
    version = service.catalog.version(name)
    names = {*StoredVisit._fields, "station", "decision", "outcome", "answer"}
    query = select(*(screenings.c[column] for column in names)).where(finished(screenings))
    query = record_queries.newest_first(query.filter_by(subject=subject, model=name))
    if not service.database.all(query.limit(1)):
        raise rows.not_found("person")
    query = query.where(screenings.c.visit_id.is_(None), screenings.c.decision + "" != "retake")
    # The oldest of those shown needs its own history too.
    found = service.database.all(query.limit(VISITS_SHOWN + version.screener.model.remembers))
    visits = [
        {
            **row,
            "recorded_at": from_microseconds(row["recorded"]),
            "score": orjson.loads(row["answer"]).get("score"),
            "accepted": (row["outcome"] or row["decision"]) in ("member", "cleared"),
            **dict.fromkeys(_LINES),
        }
        for row in found
    ]
    stored = [StoredVisit(*(row[name] for name in StoredVisit._fields)) for row in found]
    _add_lines(service, version, stored, visits)
    return Person(
        **dict(_summary(service, version, subject)),
        model=name,
        version=version.number,
        visits=[PersonVisit.model_validate(visit) for visit in visits[:VISITS_SHOWN][::-1]],
    )


def _add_lines(
    service: Service, version: Version, stored: list[StoredVisit], visits: list[dict[str, Any]]
) -> None:
    screener, model = version.screener, version.screener.model
    if screener.baseline_label or not model.profile.traits:
        return
    known = service.histories.coordinates(version, stored)
    measured = [
        (visit, Accepted(Occasion.of(one.recorded_at, one.visit, one.recorded), known[one.id]))
        for one, visit in zip(stored, visits, strict=True)
        if one.id in known
    ]
    if not measured:
        return
    accepted = [own for visit, own in measured if visit["accepted"] and model.remembers]
    days = (latest_days(accepted, own.occasion, model.remembers) for _, own in measured)
    histories = [[day.coordinates for day in own] for own in days]
    lines = course(model, [own.coordinates for _, own in measured], histories)
    for name, line in zip(_LINES, lines, strict=True):
        for (visit, _), shares in zip(measured, as_shares(screener, line), strict=True):
            visit[name] = shares


def _summary(service: Service, version: Version, subject: str) -> PersonSummary:
    histories, model = service.histories, version.screener.model
    (latest,) = histories.days(version, [(subject, SOME_DAY)], model.remembers)
    # Half each, of a history that is too short for both to be full.
    recent = latest[: min(COMPARED_DAYS, len(latest) // 2)]
    (earliest,) = histories.days(version, [(subject, SOME_DAY)], len(recent), "ASC")
    known = histories.coordinates(version, (visit for _, visit in latest + earliest))
    before, after = (
        [known[visit.id] for _, visit in days if visit.id in known] for days in (earliest, recent)
    )
    moved = slide(model, before, after)
    return PersonSummary(
        subject=subject,
        history=sum(visit.id in known for _, visit in latest),
        moved=as_changes(version.screener, moved[None])[0],
    )
