"""Runs of retakes: a subject's visits that were retakes one after another, with short gaps."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from sqlalchemy import Connection, select

from factorscreen.server.store.database import ROWS_PER_STATEMENT
from factorscreen.server.store.tables import finished, screenings

RUN = 3
GAP_MICROSECONDS = 30 * 60 * 10**6


class Visit(NamedTuple):
    """Its first record. Visits sort by subject, then in time."""

    subject: str
    recorded: int
    id: str
    decision: str
    station: str | None


def completed(connection: Connection, model: str, new: Mapping[str, Visit]) -> list[list[Visit]]:
    """The runs that reach `RUN` through the `new` visits, which are about to be stored."""
    retakes = [visit for visit in new.values() if visit.subject and visit.decision == "retake"]
    if not retakes:
        return []
    subjects = {visit.subject for visit in retakes}
    own = (visit for visit in new.values() if visit.subject in subjects)
    visits = sorted([*own, *_around(connection, model, retakes)])
    return [
        run for _, own in groupby(visits, attrgetter("subject")) for run in new_runs(list(own), new)
    ]


def new_runs(visits: list[Visit], new: Collection[str]) -> list[list[Visit]]:
    """Of one subject's visits. It holds in whatever order they arrived."""
    known = {visit.id for run in _runs(v for v in visits if v.id not in new) for visit in run}
    return [run[:RUN] for run in _runs(visits) if known.isdisjoint(visit.id for visit in run)]


def _runs(visits: Iterable[Visit]) -> list[list[Visit]]:
    runs: list[list[Visit]] = [[]]
    for visit in visits:
        if visit.decision != "retake":
            runs.append([])
        elif runs[-1] and visit.recorded - runs[-1][-1].recorded > GAP_MICROSECONDS:
            runs.append([visit])
        else:
            runs[-1].append(visit)
    return [run for run in runs if len(run) >= RUN]


def _around(connection: Connection, model: str, retakes: list[Visit]) -> Iterator[Visit]:
    """These subjects' visits, far enough each way to show a run that was there already."""
    times, reach = [visit.recorded for visit in retakes], RUN * GAP_MICROSECONDS
    query = select(*(screenings.c[name] for name in Visit._fields))
    query = query.filter_by(model=model, visit_id=None).where(finished(screenings))
    query = query.where(screenings.c.recorded.between(min(times) - reach, max(times) + reach))
    subjects = list({visit.subject for visit in retakes})
    for start in range(0, len(subjects), ROWS_PER_STATEMENT):
        some = screenings.c.subject.in_(subjects[start : start + ROWS_PER_STATEMENT])
        yield from map(Visit._make, connection.execute(query.where(some)))
