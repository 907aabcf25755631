"""Histories and stations' offsets. They are read from the records, so they have no state of their
own: a new version knows everybody at once, and an outcome or an erasure holds from its commit."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from factorscreen.arrays import Floats
from factorscreen.methods.class_model import EFFECTS
from factorscreen.models.assessment import pool_visits
from factorscreen.models.histories import Accepted, Question
from factorscreen.models.measuring import Measured
from factorscreen.models.occasions import Occasion
from factorscreen.series.timestamps import day_around
from factorscreen.series.visits import codes_of
from factorscreen.server.models.catalog import Catalog, Version
from factorscreen.server.screenings import judging_notes
from factorscreen.server.store import visit_queries
from factorscreen.server.store.database import Database
from factorscreen.server.store.packing import unpack
from factorscreen.server.store.visit_queries import Order, StoredVisit

NEVER = 2**62
STATION_RECORDS = (100, 1500)
"""How far back a station's known people are sought: first a little, then at most."""
SPARE_VISITS = 4  # so that a few days with two visits need no second query
PEOPLE_AT_ONCE, VISITS_AT_ONCE = 1000, 5000

SOME_DAY = Occasion(NEVER, 0, None)

Day = tuple[Occasion, StoredVisit]


class StationRecord(NamedTuple):
    recorded: int
    id: str
    model: str
    version_id: str
    subject: str | None
    departure: bytes | None
    """None unless it counts. Strangers never do: at a roadside most of them may be impaired."""


@dataclass
class Histories:
    database: Database
    catalog: Catalog

    def recall(self, version: Version, questions: Sequence[Question]) -> list[list[Accepted]]:
        histories = []
        for start in range(0, len(questions), PEOPLE_AT_ONCE):
            some = questions[start : start + PEOPLE_AT_ONCE]
            found = self.days(version, some, version.screener.model.remembers)
            known = self.coordinates(version, (visit for own in found for _, visit in own))
            histories += [
                [Accepted(at, known.get(visit.id, b"")) for at, visit in own] for own in found
            ]
        return histories

    def days(
        self, version: Version, questions: Sequence[Question], most: int, order: Order = "DESC"
    ) -> list[list[Day]]:
        """One accepted visit of each of the latest days before each occasion, or the earliest."""
        found: list[dict[int, Day]] = [{} for _ in questions]
        spans = {place: (who, -NEVER, now.moment) for place, (who, now) in enumerate(questions)}
        rising, size = order == "ASC", most + SPARE_VISITS
        while spans:
            asked, spans = spans, {}
            pages = visit_queries.accepted(
                self.database, version.name, [*asked.values()], order, size
            )
            for (place, (who, since, until)), page in zip(asked.items(), pages, strict=True):
                days, now = found[place], questions[place][1]
                for visit in page:
                    at = Occasion.of(visit.recorded_at, visit.visit, visit.recorded)
                    if at.precedes(now) and self.alike(version, visit.version_id):
                        days.setdefault(at.day, (at, visit))
                if len(page) == size and len(days) < most:
                    # Pass over the rest of a day that is known, however often they were tested.
                    edges = day_around(visit.recorded_at, visit.recorded)
                    edge = edges[rising] if at.day in days else visit.recorded
                    spans[place] = (who, edge, until) if rising else (who, since, edge)
        return [list(days.values())[:most] for days in found]

    def coordinates(self, version: Version, visits: Iterable[StoredVisit]) -> dict[str, bytes]:
        """By id. Another version's visits are measured again, and left out if that fails."""
        known, others = {}, defaultdict[str, dict[str, StoredVisit]](dict)
        for visit in visits:
            if visit.judging and visit.version_id == version.id:
                known[visit.id] = judging_notes.coordinates_in(visit.judging)
            elif self.alike(version, visit.version_id):
                others[visit.version_id][visit.id] = visit
        for version_id, own in others.items():
            remaining = iter(own.values())
            while part := list(islice(remaining, VISITS_AT_ONCE)):
                known |= self._measure_again(version, self.catalog.by_id(version_id), part)
        return known

    def offset(
        self,
        version: Version,
        station: str | None,
        now: int = NEVER,
        at_station: Callable[[str, int, int], list[StationRecord]] | None = None,
    ) -> Floats:
        """For each of `EFFECTS`. Keys that name no station may stand for many devices."""
        rule = version.screener.model.station_rule
        if rule is None or station is None:
            return np.zeros(len(EFFECTS))
        for count in STATION_RECORDS[now == NEVER :]:
            records, people = (at_station or self.at_station)(station, now, count), {}
            own = [one for one in records if one.departure and one.model == version.name]
            alike = {id for id in {one.version_id for one in own} if self.alike(version, id)}
            # As they were received, since a station's clock may have been wrong.
            for one in sorted(own, key=attrgetter("id"), reverse=True):
                if one.subject not in people and one.version_id in alike and one.departure:
                    people[one.subject] = one.departure
            if len(people) >= rule.people or len(records) < count:
                break
        return rule.offset(judging_notes.as_departures(people.values()))

    def at_station(self, station: str, until: int, count: int) -> list[StationRecord]:
        """Newest first."""
        found = visit_queries.at_station(self.database, station, until, count)
        return [
            StationRecord._make((*fields, judging and judging_notes.departure_in(judging)))
            for *fields, judging in found
        ]

    def alike(self, version: Version, other_id: str) -> bool:
        """Whether the other version took curves of the same signal, protocol and variables."""
        if other_id == version.id:
            return True
        return self.catalog.by_id(other_id).screener.setup == version.screener.setup

    def _measure_again(
        self, version: Version, then: Version, visits: Sequence[StoredVisit]
    ) -> dict[str, bytes]:
        by_subject, screener = defaultdict(list), version.screener
        for visit in visits:
            by_subject[visit.subject].append(visit)
        with self.database.read() as connection:
            queries = (visit_queries.records_of(then.name, *own) for own in by_subject.items())
            rows = [row for query in queries for row in connection.execute(query).mappings()]
        if not rows:  # erased just now
            return {}
        ids = [row["visit_id"] or row["id"] for row in rows]
        series = unpack(rows, screener.variables, then.screener.preparation.times)
        measured = Measured.of(screener.preparation.apply(series))
        pooled = pool_visits(screener, series, measured, codes_of(ids))
        offsets = judging_notes.offsets_of(rows)[pooled.rows]
        corrected = screener.corrected(pooled.measures.coordinates, offsets)
        return {ids[row]: own.tobytes() for row, own in zip(pooled.rows, corrected, strict=True)}
