"""A write-through cache of the histories and stations' records that a process has lately read.

It is checked before each batch, and dropped whole once another process has changed any record.
"""

from bisect import bisect_left, insort
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice

from factorscreen.arrays import Floats
from factorscreen.models.histories import Accepted, Question
from factorscreen.models.occasions import Occasion
from factorscreen.server.models.catalog import Version
from factorscreen.server.screenings import judging_notes
from factorscreen.server.screenings.histories import (
    NEVER,
    SOME_DAY,
    STATION_RECORDS,
    Day,
    Histories,
    StationRecord,
    measured_only,
)
from factorscreen.server.store import changes
from factorscreen.server.store.slices import Columns

MOST_PEOPLE = 3000  # about 10 KB each
_COLUMNS = ("id", "recorded", "subject", "station", "decision", "recorded_at", "visit")


@dataclass
class _Station:
    records: list[StationRecord]
    """Its latest, oldest first."""
    has_more: bool


@dataclass
class Recent:
    """For one thread at a time."""

    histories: Histories
    _total: int = -1
    _people: dict[tuple[str, str], tuple[str, list[Day]]] = field(default_factory=dict)
    """By model and subject: a version's id, and the person's latest days as it sees them."""
    _stations: dict[str, _Station] = field(default_factory=dict)

    def check(self) -> None:
        with self.histories.database.read() as connection:
            total = changes.total(connection)
        if total != self._total:
            self._total, self._people, self._stations = total, {}, {}

    def recall(self, version: Version, questions: Sequence[Question]) -> list[list[Accepted]]:
        """As `Histories.recall`."""
        if len(questions) > MOST_PEOPLE:
            return self.histories.recall(version, questions)
        known = {
            subject: entry[1]
            for subject, _ in questions
            if (entry := self._people.pop((version.name, subject), None)) and entry[0] == version.id
        }
        unknown = {subject: SOME_DAY for subject, _ in questions if subject not in known}
        known |= zip(unknown, self.histories.read(version, list(unknown.items())), strict=True)
        self._people |= {(version.name, one): (version.id, days) for one, days in known.items()}
        for unused in list(islice(self._people, max(len(self._people) - MOST_PEOPLE, 0))):
            del self._people[unused]
        # A visit that is dated back, or that continues an earlier one, has another history.
        odd = [one for one in questions if not _all_precede(known[one[0]], one[1])]
        own = dict(zip(odd, self.histories.read(version, odd), strict=True))
        return [measured_only(own.get(one, known[one[0]])) for one in questions]

    def offset(self, version: Version, station: str | None, now: int) -> Floats:
        return self.histories.offset(version, station, now, self._at_station)

    def add(self, version: Version, records: Columns, step: int) -> None:
        """Call once these are committed, with what `changes.note` returned."""
        self._total += step
        if not (self._people or self._stations):
            return
        notes = records.get("judging") or [None] * len(records["id"])
        rows = zip(*(records[name] for name in _COLUMNS), records["visit_id"], notes, strict=True)
        for id, recorded, subject, station, decision, recorded_at, visit, follows, judging in rows:
            if at := self._stations.get(station):
                departure = judging and judging_notes.departure_in(judging)
                record = StationRecord(recorded, id, version.name, version.id, subject, departure)
                _add_record(at, record)
            entry = self._people.get((version.name, subject))
            if entry and decision == "member" and not follows:  # a visit is its first record
                occasion, days = Occasion.of(recorded_at, visit, recorded), entry[1]
                is_latest = not days or days[0][0].moment < occasion.moment
                if judging and is_latest and entry[0] == version.id:
                    others = [day for day in days if day[0].day != occasion.day]
                    new = Accepted(occasion, judging_notes.coordinates_in(judging))
                    days[:] = [new, *others[: version.screener.model.remembers - 1]]
                else:
                    del self._people[version.name, subject]

    def _at_station(self, station: str, until: int, count: int) -> list[StationRecord]:
        at = self._stations.get(station)
        if at is None or (at.has_more and len(at.records) < count):
            found = self.histories.at_station(station, NEVER, count)
            at = self._stations[station] = _Station(found[::-1], len(found) == count)
        end = bisect_left(at.records, (until + 1,))
        if at.has_more and end < count:
            return self.histories.at_station(station, until, count)
        return at.records[max(end - count, 0) : end][::-1]


def _all_precede(days: list[Day], now: Occasion) -> bool:
    """No more than the latest two days can lie within one visit's length."""
    return all(day[0].precedes(now) for day in days[:2])


def _add_record(at: _Station, record: StationRecord) -> None:
    if not at.has_more or record > at.records[0]:
        insort(at.records, record)
    if len(at.records) > 3 * STATION_RECORDS[-1]:
        at.records, at.has_more = at.records[STATION_RECORDS[-1] :], True
