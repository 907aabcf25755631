"""The records of screenings, and the reports made from them."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from factorscreen.client.base import Base, File
from factorscreen.client.bodies import json_body
from factorscreen.client.connection import route
from factorscreen.client.files import whole_file

if TYPE_CHECKING:
    from factorscreen.resources.drift import DriftReport, StationDrift
    from factorscreen.resources.people import Person, PersonSummary
    from factorscreen.resources.performance import Performance
    from factorscreen.resources.scopes import Deletion
    from factorscreen.resources.screenings import (
        Outcome,
        Record,
        RecordSummary,
        RetakeCounts,
    )


class Records(Base):
    def records(self, limit: int | None = None, **filters: Any) -> Iterator[RecordSummary]:
        path = route("screenings")
        return self._list("resources.screenings.RecordSummary", path, limit, **filters)

    def record(self, id: str) -> Record:
        return self._as("resources.screenings.Record", self.get(route("screenings", id)))

    def set_outcome(self, id: str, outcome: Outcome, note: str | None = None) -> RecordSummary:
        """For the record's whole visit, in place of any earlier outcome and note."""
        body = json_body({"outcome": outcome, "note": note})
        answer = self._call("PUT", route("screenings", id, "outcome"), **body)
        return self._as("resources.screenings.RecordSummary", answer)

    def download_records(self, file: File, **filters: Any) -> None:
        """Stream the records to a CSV file, which appears whole or not at all."""
        with whole_file(Path(file)) as draft:
            self._call("GET", route("screenings", "csv"), filters, save_as=draft)

    def delete_records(self, until: datetime | str, **filters: Any) -> Deletion:
        """Delete the visits before `until` for good, under every model unless `model` is given."""
        answer = self._call("DELETE", route("screenings"), {"until": until, **filters})
        return self._as("resources.scopes.Deletion", answer)

    def performance(self, name: str, **filters: Any) -> Performance:
        """A model's realised rates beside the promised one."""
        answer = self.get(route("models", name, "performance"), **filters)
        return self._as("resources.performance.Performance", answer)

    def retakes(self, **filters: Any) -> RetakeCounts:
        return self._as("resources.screenings.RetakeCounts", self.get(route("retakes"), **filters))

    def drift(self, name: str, **filters: Any) -> DriftReport:
        answer = self.get(route("models", name, "drift"), **filters)
        return self._as("resources.drift.DriftReport", answer)

    def acknowledge_drift(self, name: str, station: str | None) -> StationDrift:
        """Judge the station afresh from now."""
        path = route("models", name, "drift", "acknowledgements")
        answer = self._call("POST", path, **json_body({"station": station}))
        return self._as("resources.drift.StationDrift", answer)

    def people(
        self, name: str, limit: int | None = None, **filters: Any
    ) -> Iterator[PersonSummary]:
        """Those whom the model has screened; with `moved=True`, those who have slowly changed."""
        path = route("models", name, "people")
        return self._list("resources.people.PersonSummary", path, limit, **filters)

    def person(self, name: str, subject: str) -> Person:
        answer = self.get(route("models", name, "people", subject))
        return self._as("resources.people.Person", answer)
