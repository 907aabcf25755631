"""A write-through cache of the histories and stations' records that a process has lately read.

Before each batch it takes in the records that other processes have added. It is dropped whole if
it cannot find them all, and after an outcome or a deletion.
"""

from bisect import bisect_left
from collections import deque
from collections.abc import Iterable, Sequence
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
    Histories,
    StationRecord,
)
from factorscreen.server.store import changes, visit_queries
from factorscreen.server.store.slices import Columns
from factorscreen.server.store.visit_queries import NEW_RECORD, NewRecord

MOST_PEOPLE = 3000  # about 6 KB each
SEARCHES = (48, 256, changes.MOST_NEW)
"""Among how many of the latest records the new ones are sought, in turn."""


@dataclass
class _Station:
    records: list[StationRecord]
    """Its latest, oldest first."""
    has_more: bool


@dataclass
class Recent:
    """For one thread at a time."""

    histories: Histories
    _total: int = -changes.REWRITE
    _counted: deque[str] = field(default_factory=lambda: deque(maxlen=changes.MOST_NEW))
    """The ids of the latest records that `_total` is known to hold."""
    _people: dict[tuple[str, str | None], tuple[Version, list[Accepted]]] = field(
        default_factory=dict
    )
    """By model and subject: a version, and the person's latest days as it sees them."""
    _stations: dict[str | None, _Station] = field(default_factory=dict)

    def catch_up(self) -> None:
        database = self.histories.database
        if database.ask(changes.TOTAL)[0][0] == self._total:
            return
        counted = set(self._counted)
        for count in SEARCHES:
            total, latest = visit_queries.latest(database, count)
            missing, new = total - self._total, list[NewRecord]()
            for record in latest:
                if missing > 0 and record[0] not in counted:
                    missing -= changes.mark(record[0])
                    new.append(record)
            if missing <= 0 or total - self._total >= changes.REWRITE:
                break
        self._total = total
        if missing:
            self._people, self._stations = {}, {}
            self._counted.extend(record[0] for record in reversed(latest))
        else:
            self._take_in(reversed(new))

    def add(self, records: Columns, step: int) -> None:
        """Call once these are committed, with what `changes.note` returned."""
        self._total += step
        self._take_in(zip(*(records[name] for name in NEW_RECORD), strict=True))

    def recall(self, version: Version, questions: Sequence[Question]) -> list[list[Accepted]]:
        """As `Histories.recall`."""
        if len(questions) > MOST_PEOPLE:
            return self.histories.recall(version, questions)
        known = {
            subject: entry[1]
            for subject, _ in questions
            if (entry := self._people.pop((version.name, subject), None))
            and entry[0].id == version.id
        }
        unknown = {subject: SOME_DAY for subject, _ in questions if subject not in known}
        known |= zip(unknown, self.histories.recall(version, list(unknown.items())), strict=True)
        self._people |= {(version.name, one): (version, days) for one, days in known.items()}
        for unused in list(islice(self._people, max(len(self._people) - MOST_PEOPLE, 0))):
            del self._people[unused]
        # A visit that is dated back, or that continues an earlier one, has another history.
        odd = [one for one in questions if not _all_precede(known[one[0]], one[1])]
        own = dict(zip(odd, self.histories.recall(version, odd), strict=True))
        return [own.get(one, known[one[0]]) for one in questions]

    def offset(self, version: Version, station: str | None, now: int) -> Floats:
        return self.histories.offset(version, station, now, self._at_station)

    def _take_in(self, records: Iterable[NewRecord]) -> None:
        for id, recorded, model, version_id, subject, station, *rest in records:
            decision, recorded_at, visit, visit_id, judging = rest
            self._counted.append(id)
            if at := self._stations.get(station):
                departure = judging and judging_notes.departure_in(judging)
                _add_record(at, StationRecord(recorded, id, model, version_id, subject, departure))
            entry = self._people.get((model, subject))
            if entry and decision == "member" and not visit_id:  # a visit is its first record
                (version, days), occasion = entry, Occasion.of(recorded_at, visit, recorded)
                is_latest = not days or days[0].occasion.moment < occasion.moment
                if judging and is_latest and version.id == version_id:
                    others = [one for one in days if one.occasion.day != occasion.day]
                    new = Accepted(occasion, judging_notes.coordinates_in(judging))
                    days[:] = [new, *others[: version.screener.model.remembers - 1]]
                else:
                    del self._people[model, subject]

    def _at_station(self, station: str, until: int, count: int) -> list[StationRecord]:
        at = self._stations.get(station)
        if at is None or (at.has_more and len(at.records) < count):
            found = self.histories.at_station(station, NEVER, count)
            at = self._stations[station] = _Station(found[::-1], len(found) == count)
        end = bisect_left(at.records, (until + 1,))
        if at.has_more and end < count:
            return self.histories.at_station(station, until, count)
        return at.records[max(end - count, 0) : end][::-1]


def _all_precede(days: list[Accepted], now: Occasion) -> bool:
    """No more than the latest two days can lie within one visit's length."""
    return all(day.occasion.precedes(now) for day in days[:2])


def _add_record(at: _Station, record: StationRecord) -> None:
    place = bisect_left(at.records, record[:2])
    # Another process's record may have been read already, between its commit and `catch_up`.
    is_known = place < len(at.records) and at.records[place].id == record.id
    if not is_known and (place or not at.has_more):
        at.records.insert(place, record)
    if len(at.records) > 3 * STATION_RECORDS[-1]:
        at.records, at.has_more = at.records[STATION_RECORDS[-1] :], True
