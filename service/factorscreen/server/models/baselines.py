"""Personal baselines. They are kept as they were sent, so that they serve later versions too."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, delete

from factorscreen.errors import Refusal
from factorscreen.models.baselines import check_baselines
from factorscreen.models.curves import Curves, curves_for
from factorscreen.models.measuring import Measured
from factorscreen.resources.ids import new_id
from factorscreen.resources.models import Baseline
from factorscreen.series.batch import from_series_set
from factorscreen.series.packing import pack, unpack
from factorscreen.series.series_set import SeriesSet, Texts
from factorscreen.server.models.catalog import Catalog, Version
from factorscreen.server.store import erasures, models, rows
from factorscreen.server.store.database import Database, insert_rows
from factorscreen.server.store.tables import baseline_curves


class Baselines:
    def __init__(self, database: Database, catalog: Catalog) -> None:
        self._database = database
        self._catalog = catalog

    def enrol(self, name: str, subject: str, curves: Curves, number: int | None) -> Baseline:
        """Replace the subject's baseline with `curves`, checked against a version of the model."""
        version = self._catalog.version(name, number)
        series = _of_subject(curves_for(version.screener, [curves]), subject)
        check_baselines(version.screener, series)
        id, setup = new_id(), version.screener.setup
        columns = pack(series)
        packed = [
            (id, n, name, setup, True, *row) for n, row in enumerate(zip(*columns, strict=True))
        ]
        with self._database.write() as connection:
            erasures.check(connection, erasures.arrival(), [subject])
            # One for another device stays: the active version may still need it.
            models.retire_baseline(connection, name, subject, setup=setup)
            insert_rows(connection, baseline_curves, packed)
        return self.by_id(version, id)

    def get(self, name: str, subject: str, number: int | None) -> Baseline:
        version = self._catalog.version(name, number)
        return _baseline(version, self._in_use(version, [subject]))

    def by_id(self, version: Version, id: str) -> Baseline:
        with self._database.read() as connection:
            return _baseline(version, models.baseline(connection, id))

    def withdraw(self, name: str, subject: str) -> None:
        with self._database.write() as connection:
            if not models.retire_baseline(connection, name, subject):
                raise rows.not_found("baseline")

    def erase(self, connection: Connection, subject: str) -> int:
        return connection.execute(delete(baseline_curves).filter_by(subject=subject)).rowcount

    def measure(
        self, version: Version, series: SeriesSet, baseline_id: str | None = None
    ) -> tuple[Measured, dict[str | None, str]]:
        """What the version sees of `series`, and the id of the baseline used, by subject.

        Baselines are read afresh each time, so an enrolment holds in every process at once.
        """
        screener = version.screener
        if screener.baseline_label is None:
            return screener.measure(series), {}
        if baseline_id is None:
            found = self._in_use(version, series.subjects)
        else:
            with self._database.read() as connection:
                found = models.baseline(connection, baseline_id)
        used = {row["subject"]: row["baseline_id"] for row in found}
        return screener.measure(series, _unpack(version, found)), used

    def _in_use(self, version: Version, subjects: Texts) -> Sequence[Any]:
        named = set(filter(None, subjects))
        with self._database.read() as connection:
            return models.baselines_in_use(
                connection, version.name, named, setup=version.screener.setup
            )


def _unpack(version: Version, found: Sequence[Any]) -> SeriesSet:
    return unpack(found, version.screener.variables, version.screener.preparation.times)


def _baseline(version: Version, found: Sequence[Any]) -> Baseline:
    if not found:
        raise rows.not_found("baseline")
    series = from_series_set(_unpack(version, found))
    return Baseline.from_row({**found[0], "id": found[0]["baseline_id"]}, series=series)


def _of_subject(series: SeriesSet, subject: str) -> SeriesSet:
    for row, own in enumerate(series.subjects):
        if own not in (None, subject):
            raise Refusal(
                "subject_mismatch",
                f"The subject of {series.name_of(row)} is {own!r}, not {subject!r}. "
                "Enrol each person with their own curves.",
            )
    return replace(series, subjects=[subject] * len(series))
