"""Personal baselines. They are kept as they were sent, so that they serve later versions too."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import Connection, func, select, update

from factorscreen.errors import Refusal
from factorscreen.models.baselines import check_baselines
from factorscreen.models.curves import Curves, curves_for
from factorscreen.models.measuring import Measured
from factorscreen.resources.base import Page
from factorscreen.resources.baselines import BaselineFilter, BaselineHeader
from factorscreen.resources.ids import new_id
from factorscreen.resources.models import Baseline
from factorscreen.series.json_series import from_series_set
from factorscreen.series.series_set import SeriesSet, Texts
from factorscreen.server.models.catalog import Catalog, Version
from factorscreen.server.store import audit, erasures, rows
from factorscreen.server.store.database import Database, advisory_lock, bulk_insert
from factorscreen.server.store.packing import pack, unpack
from factorscreen.server.store.tables import baseline_curves

SUBJECTS_PER_QUERY = 10_000

_CURVES = select(baseline_curves).order_by(baseline_curves.c.position)


@dataclass
class Baselines:
    database: Database
    catalog: Catalog

    def enrol(self, name: str, subject: str, curves: Curves, number: int | None) -> Baseline:
        """Replace the subject's baseline with `curves`, checked against a version of the model."""
        version = self.catalog.version(name, number)
        series = _of_subject(curves_for(version.screener, [curves]), subject)
        check_baselines(version.screener, series)
        id, setup = new_id(), version.screener.setup
        common = {"baseline_id": id, "model": name, "setup": setup, "in_use": True}
        columns = pack(series) | {key: [value] * len(series) for key, value in common.items()}
        with self.database.write() as connection:
            erasures.check(connection, erasures.arrival(), [subject])
            # A baseline for another device stays: the active version may still need it.
            _retire(connection, name, subject, setup=setup)
            bulk_insert(connection, baseline_curves, columns | {"position": range(len(series))})
            audit.note(connection, "baseline.enrolled", name)
        return self.by_id(version, id)

    def get(self, name: str, subject: str, number: int | None) -> Baseline:
        version = self.catalog.version(name, number)
        return _baseline(version, self._in_use(version, [subject]))

    def by_id(self, version: Version, id: str) -> Baseline:
        return _baseline(version, self.database.all(_CURVES.filter_by(baseline_id=id)))

    def find(self, version: Version, id: str) -> Baseline | None:
        """None if it was retired and deleted while the screening that used it was under way."""
        found = self.database.all(_CURVES.filter_by(baseline_id=id))
        return _baseline(version, found) if found else None

    def page(self, name: str, filter: BaselineFilter) -> Page[BaselineHeader]:
        setup, curve = self.catalog.version(name, filter.version).screener.setup, baseline_curves.c
        query = select(curve.baseline_id.label("id"), curve.subject, func.count().label("curves"))
        query = query.where(curve.model == name, curve.setup == setup, curve.in_use)
        query = query.group_by(curve.baseline_id, curve.subject)
        return self.database.page(query, filter, BaselineHeader.from_row)

    def count(self, version: Version) -> int:
        """The people who have a baseline that serves this version."""
        query = select(func.count(baseline_curves.c.subject.distinct()))
        query = query.filter_by(model=version.name, setup=version.screener.setup, in_use=True)
        return int(self.database.scalars(query)[0])

    def withdraw(self, name: str, subject: str) -> None:
        with self.database.write() as connection:
            if not _retire(connection, name, subject):
                raise rows.not_found("baseline")
            audit.note(connection, "baseline.withdrawn", name)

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
            found = self.database.all(_CURVES.filter_by(baseline_id=baseline_id))
        used = {row["subject"]: row["baseline_id"] for row in found}
        return screener.measure(series, _unpack(version, found)), used

    def _in_use(self, version: Version, subjects: Texts) -> Sequence[Any]:
        named, found = list(set(filter(None, subjects))), list[Any]()
        query = _CURVES.filter_by(model=version.name, setup=version.screener.setup, in_use=True)
        for start in range(0, len(named), SUBJECTS_PER_QUERY):
            some = named[start : start + SUBJECTS_PER_QUERY]
            found += self.database.all(query.where(baseline_curves.c.subject.in_(some)))
        return found


def _retire(connection: Connection, model: str, subject: str, **equal: str) -> bool:
    """Take a baseline out of use. Its rows stay, since records point to them."""
    advisory_lock(connection, f"model {model}")
    own = update(baseline_curves).filter_by(model=model, subject=subject, in_use=True, **equal)
    return connection.execute(own.values(in_use=False)).rowcount > 0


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
