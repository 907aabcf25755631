"""The stored models: their immutable versions, and which one is active."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any

from sqlalchemy import Connection, delete, insert, select, update

from factorscreen.errors import Conflict
from factorscreen.models.model import Model
from factorscreen.models.model_file import ModelFile
from factorscreen.models.options import FitOptions
from factorscreen.models.report import Report
from factorscreen.models.screener import Screener
from factorscreen.resources.audit import Action
from factorscreen.resources.base import Page, Paging
from factorscreen.resources.erasure import FittedVersion
from factorscreen.resources.ids import new_id
from factorscreen.resources.models import ModelFilter, ModelVersion, StoredModel, VersionHeader
from factorscreen.server.datasets import LoadedDataset
from factorscreen.server.jobs.child import Publish
from factorscreen.server.results import delete_evaluations
from factorscreen.server.store import audit, documents, erasures, rows, slices
from factorscreen.server.store.database import Database, advisory_lock
from factorscreen.server.store.tables import baseline_curves, model_versions, models, screenings
from factorscreen.server.ttl_cache import TtlCache

VERSIONS_IN_MEMORY = 64


@dataclass(frozen=True)
class Version:
    id: str
    name: str
    number: int
    options: dict[str, Any]
    screener: Screener


class Catalog:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.by_id = lru_cache(VERSIONS_IN_MEMORY)(self._load)
        self.active = TtlCache(self.version)

    def version(self, name: str, number: int | None = None) -> Version:
        """The active version, unless `number` is given."""
        with self._database.read() as connection:
            id = _version_id(connection, name, number)
        return self.by_id(id)

    def stage(self, name: str, model: Model, dataset: LoadedDataset) -> Publish:
        """Write a fitted model, which becomes the next version of `name` once it is published."""
        return self._stage(
            name, model, "model.fitted", dataset.check_unchanged, dataset_id=dataset.id
        )

    def _stage(
        self,
        name: str,
        model: Model,
        action: Action,
        check: Callable[[Connection], None] = lambda _: None,
        **origin: object,
    ) -> Publish:
        document_id = documents.save(self._database, model.screener)

        def publish(connection: Connection) -> dict[str, Any]:
            check(connection)
            documents.keep(connection, document_id)
            key = {"name": name, "version": _next_number(connection, name)}
            connection.execute(
                insert(model_versions).values(
                    id=new_id(),
                    document_id=document_id,
                    options=model.options.model_dump(mode="json") | origin,
                    report=model.report.model_dump(mode="json"),
                    subjects=model.subjects,
                    **key,
                )
            )
            audit.note(connection, action, name, version=key["version"], **origin)
            return key

        return publish

    def add(self, name: str, model: Model, dataset: LoadedDataset | None = None) -> int:
        """Store a model as the next version of `name`, and return that version's number."""
        if dataset:
            return self._publish(self.stage(name, model, dataset))
        return self._publish(self._stage(name, model, "model.imported"))

    def recalibrate(self, name: str, number: int, rate: float) -> int:
        """Add a version that differs from that one in its false-alarm rate alone."""
        version = self.version(name, number)
        model = replace(self.model(name, number).at_rate(rate), subjects=self.subjects(version))
        # The copy names the cohort's subjects, one of whom may be being erased.
        check = partial(erasures.check, arrived=erasures.arrival(), subjects=None)
        origin = {"dataset_id": version.options.get("dataset_id"), "from_version": number}
        return self._publish(self._stage(name, model, "model.recalibrated", check, **origin))

    def _publish(self, publish: Publish) -> int:
        with self._database.write() as connection:
            return publish(connection)["version"]

    def model(self, name: str, number: int) -> Model:
        """A version as the library has it."""
        version = self.version(name, number)
        row = self._database.get(model_versions, id=version.id)  # an erasure may have changed it
        options = FitOptions.model_validate(row["options"], extra="ignore")
        report = Report.model_validate(row["report"])
        return Model(version.screener, options, report, name=name, version=number)

    def export(self, name: str, number: int) -> ModelFile:
        file = self.model(name, number).to_file()
        with self._database.write() as connection:
            audit.note(connection, "model.exported", name, version=number)
        return file

    def get(self, name: str) -> StoredModel:
        return StoredModel.from_row(self._database.get(models, name=name))

    def page(self, filter: ModelFilter) -> Page[StoredModel]:
        query, version = select(models), model_versions.c
        if filter.dataset_id:
            fitted = version.options["dataset_id"].as_string() == filter.dataset_id
            query = query.where(models.c.name.in_(select(version.name).where(fitted)))
        return self._database.page(query, filter, StoredModel.from_row)

    def names(self) -> list[str]:
        return list(self._database.scalars(select(models.c.name)))

    def versions(self, name: str, paging: Paging) -> Page[VersionHeader]:
        query = select(*rows.columns(model_versions, "report")).filter_by(name=self.get(name).name)
        return self._database.page(query, paging, VersionHeader.from_row)

    def describe(self, name: str, number: int) -> ModelVersion:
        version = self.version(name, number)
        screener, model = version.screener, version.screener.model
        lower, upper = model.band()
        return ModelVersion.from_row(
            self._database.get(model_versions, id=version.id),
            signal=screener.preparation.signal,
            protocol=screener.protocol,
            variables=screener.variables,
            times=screener.preparation.times,
            means=model.means,
            rms=model.rms,
            lower=lower,
            upper=upper,
            loadings=model.loadings,
            communalities=model.communalities,
            quantiles=model.limits,
            limits=model.limits,
        )

    def subjects(self, version: Version) -> list[str] | None:
        """Those it was fitted on; None for an imported version, which does not name them."""
        query = select(model_versions.c.subjects).filter_by(id=version.id)
        return next(iter(self._database.scalars(query)), None)

    def activate(self, name: str, number: int) -> StoredModel:
        with self._database.write(lock=f"model {name}") as connection:
            _version_id(connection, name, number)
            connection.execute(update(models).filter_by(name=name).values(active_version=number))
            audit.note(connection, "model.activated", name, version=number)
        return self.get(name)

    def delete(self, name: str) -> None:
        slices.sweep(self._database)
        with self._database.write(lock=f"model {name}") as connection:
            rows.get(connection, models, name=name)
            if rows.find(connection, screenings, model=name):
                raise Conflict(
                    "model_has_records",
                    "Screenings were recorded with this model, and cannot be read without it. "
                    "Delete them first, with DELETE /v1/screenings.",
                )
            connection.execute(delete(baseline_curves).filter_by(model=name))
            document_ids = delete_evaluations(connection, name)
            document_ids += documents.delete_owner(connection, model_versions, name=name)
            connection.execute(delete(models).filter_by(name=name))
            audit.note(connection, "model.deleted", name)
        for id in document_ids:
            documents.purge(self._database, id)

    def erase(self, subject: str) -> list[FittedVersion]:
        """Remove the subject's name from every version, and list those fitted on the subject."""
        table, fitted = model_versions, []
        with self._database.write(lock="erasure") as connection:
            for id in connection.scalars(select(table.c.id).order_by(table.c.id)).all():
                row = connection.execute(select(table).filter_by(id=id)).first()
                if row is None:  # deleted just now
                    continue
                # A report also names those who were left out of the fit.
                report = Report.model_validate(row.report)
                statement = update(table).filter_by(id=id)
                if (cleared := report.without_subject(subject)) != report:
                    connection.execute(statement.values(report=cleared.model_dump(mode="json")))
                if subject in (row.subjects or ()):
                    others = [other for other in row.subjects if other != subject]
                    connection.execute(statement.values(subjects=others))
                    fitted.append(FittedVersion(name=row.name, version=row.version))
        return fitted

    def _load(self, id: str) -> Version:
        row = self._database.get(model_versions, id=id)
        screener = Screener.from_tree(documents.load(self._database, row["document_id"]))
        return Version(id, row["name"], row["version"], row["options"], screener)


def check_kept(connection: Connection, version: Version) -> None:
    """Call when storing what must go with the model, which cannot be deleted until the commit."""
    advisory_lock(connection, f"model {version.name}")
    if connection.scalar(select(model_versions.c.id).filter_by(id=version.id)) is None:
        raise Conflict("model_deleted", "The model was deleted before the job ended.")


def _version_id(connection: Connection, name: str, number: int | None) -> str:
    active = rows.get(connection, models, name=name)["active_version"]
    query = select(model_versions.c.id).filter_by(name=name, version=number or active)
    id: str | None = connection.scalar(query)
    if id is None:
        raise rows.not_found(model_versions)
    return id


def _next_number(connection: Connection, name: str) -> int:
    """Reserve the next version number of `name`. Only a first version becomes active."""
    advisory_lock(connection, f"model {name}")
    latest = models.c.latest_version
    increment = update(models).filter_by(name=name).values(latest_version=latest + 1)
    first = insert(models).values(id=new_id(), name=name, active_version=1, latest_version=1)
    number: int | None = connection.scalar(increment.returning(latest))
    return number or connection.execute(first.returning(latest)).scalar_one()
