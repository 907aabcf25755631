"""The stored models: their immutable versions, and which one is active."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any
from urllib.parse import quote

from sqlalchemy import Connection, select, update

from factorscreen.errors import Conflict
from factorscreen.models.model import Model
from factorscreen.models.report import Report
from factorscreen.models.screener import Screener
from factorscreen.resources.base import Page, Paging
from factorscreen.resources.models import (
    Activation,
    ModelVersion,
    StoredModel,
    VersionHeader,
)
from factorscreen.server.jobs.child import Publish
from factorscreen.server.recent import Recent
from factorscreen.server.store import documents, models, rows, tables
from factorscreen.server.store.database import Database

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
        self.active = Recent(self.version)

    def version(self, name: str, number: int | None = None) -> Version:
        """The active version, unless `number` is given."""
        with self._database.read() as connection:
            id = models.version_id(connection, name, number)
        return self.by_id(id)

    def stage(self, name: str, model: Model, dataset_id: str | None = None) -> Publish:
        """Write a model, which becomes the next version of `name` once it is published."""
        document_id = documents.save(self._database, model.screener)
        origin = {"dataset_id": dataset_id} if dataset_id else {}

        def publish(connection: Connection) -> str:
            number = models.add_version(
                connection,
                name,
                document_id=documents.keep(connection, document_id),
                options=model.options.model_dump(mode="json") | origin,
                report=model.report.model_dump(mode="json"),
                subjects=model.subjects,
            )
            return f"/v1/models/{quote(name)}/versions/{number}"

        return publish

    def get(self, name: str) -> StoredModel:
        with self._database.read() as connection:
            return StoredModel.from_row(rows.get(connection, tables.models, "model", name=name))

    def page(self, paging: Paging) -> Page[StoredModel]:
        with self._database.read() as connection:
            found, next = rows.page(connection, select(tables.models), paging.cursor, paging.limit)
        return Page(items=[StoredModel.from_row(row) for row in found], next=next)

    def names(self) -> list[str]:
        with self._database.read() as connection:
            return list(connection.scalars(select(tables.models.c.name)))

    def versions(self, name: str, paging: Paging) -> Page[VersionHeader]:
        query = select(*rows.columns(tables.model_versions, "report")).filter_by(name=name)
        with self._database.read() as connection:
            rows.get(connection, tables.models, "model", name=name)
            found, next = rows.page(connection, query, paging.cursor, paging.limit)
        return Page(items=[VersionHeader.from_row(row) for row in found], next=next)

    def describe(self, name: str, number: int) -> ModelVersion:
        version = self.version(name, number)
        screener, model = version.screener, version.screener.model
        lower, upper = model.band()
        return ModelVersion.from_row(
            self._row(version.id),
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

    def report(self, version: Version) -> Report:
        return Report.model_validate(self._row(version.id)["report"])

    def subjects(self, version: Version) -> list[str] | None:
        """Those it was fitted on; None for an imported version, which does not name them."""
        with self._database.read() as connection:
            return rows.subjects_of(connection, tables.model_versions, version.id)

    def activate(self, name: str, activation: Activation) -> StoredModel:
        with self._database.write(lock=f"model {name}") as connection:
            models.version_id(connection, name, activation.version)
            statement = update(tables.models).filter_by(name=name)
            connection.execute(statement.values(active_version=activation.version))
        self.active.clear()
        return self.get(name)

    def delete(self, name: str) -> None:
        with self._database.write(lock=f"model {name}") as connection:
            rows.get(connection, tables.models, "model", name=name)
            if rows.find(connection, tables.screenings, model=name):
                raise Conflict(
                    "model_has_records",
                    "Screenings were recorded with this model, and cannot be read without it. "
                    "It can be deleted only once their subjects have been erased.",
                )
            document_ids = models.remove(connection, name)
            for id in document_ids:
                documents.release(connection, id)
        self.active.clear()
        for id in document_ids:
            documents.purge(self._database, id)

    def erase(self, subject: str) -> list[VersionHeader]:
        """Strike the subject's name from the versions fitted on them, whose numbers stay."""
        table, struck = tables.model_versions, []
        with self._database.write(lock="erasure") as connection:
            for id in connection.scalars(select(table.c.id).order_by(table.c.id)).all():
                row = rows.find(connection, table, id=id)
                if row is None:  # deleted just now
                    continue
                # A report also names those who were left out of the fit.
                report = Report.model_validate(row["report"])
                cleared = report.without_subject(subject)
                fitted = rows.subjects_of(connection, table, id) or []
                statement = update(table).filter_by(id=id)
                if cleared != report:
                    connection.execute(statement.values(report=cleared.model_dump(mode="json")))
                if subject in fitted:
                    others = [other for other in fitted if other != subject]
                    connection.execute(statement.values(subjects=others))
                    struck.append(VersionHeader.from_row(row))
        return struck

    def _row(self, id: str) -> Any:
        with self._database.read() as connection:
            return rows.get(connection, tables.model_versions, "model version", id=id)

    def _load(self, id: str) -> Version:
        row = self._row(id)
        screener = Screener.from_tree(documents.load(self._database, row["document_id"]))
        return Version(id, row["name"], row["version"], row["options"], screener)
