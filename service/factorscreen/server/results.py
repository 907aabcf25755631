"""The stored results of analyses and evaluations."""

from collections.abc import Collection
from contextlib import suppress
from typing import Any

from sqlalchemy import Connection, insert, select

from factorscreen.errors import NotFound
from factorscreen.resources.base import Page
from factorscreen.resources.ids import new_id
from factorscreen.resources.results import ResultFilter, ResultHeader
from factorscreen.schema import Options, Result
from factorscreen.series.summary import subjects_in
from factorscreen.server.datasets import LoadedDataset
from factorscreen.server.jobs.child import Publish
from factorscreen.server.store import documents, rows
from factorscreen.server.store.database import Database
from factorscreen.server.store.tables import results


class Results:
    def __init__(self, database: Database) -> None:
        self._database = database

    def stage(
        self, kind: str, url: str, options: Options, dataset: LoadedDataset | None, result: Result
    ) -> Publish:
        """Write `result`, which appears under `url` once its job publishes it."""
        subjects = subjects_in(dataset.data.series) if dataset else None

        def check(connection: Connection) -> None:
            if dataset:
                dataset.check_unchanged(connection)

        document_id = documents.save(self._database, result.model_dump(), subjects or (), check)

        def publish(connection: Connection) -> str:
            check(connection)
            id = new_id()
            connection.execute(
                insert(results).values(
                    id=id,
                    document_id=documents.keep(connection, document_id),
                    kind=kind,
                    dataset_id=dataset and dataset.id,
                    options=options.model_dump(mode="json"),
                    subjects=subjects,
                )
            )
            return f"{url}/{id}"

        return publish

    def read(self, kind: str, id: str) -> dict[str, Any]:
        """The header's fields and the result's, with its arrays as arrays."""
        with self._database.read() as connection:
            row = rows.get(connection, results, "result", id=id, kind=kind)
        header = ResultHeader.from_row(row).model_dump(mode="json")
        return header | documents.load(self._database, row["document_id"])

    def page(self, kinds: Collection[str], filter: ResultFilter) -> Page[ResultHeader]:
        query = select(*rows.columns(results)).where(
            results.c.kind.in_(kinds), *rows.matching(results, dataset_id=filter.dataset_id)
        )
        with self._database.read() as connection:
            found, next = rows.page(connection, query, filter.cursor, filter.limit)
        return Page(items=[ResultHeader.from_row(row) for row in found], next=next)

    def delete(self, id: str, **equal: str) -> None:
        with self._database.write() as connection:
            rows.get(connection, results, "result", id=id, **equal)
            document_id = rows.remove(connection, results, "result", id)
            documents.release(connection, document_id)
        documents.purge(self._database, document_id)

    def erase(self, subject: str) -> list[str]:
        """Delete the results computed from the subject's curves, which their arrays can restore."""
        with self._database.read() as connection:
            ids = rows.holding(connection, results, subject)
        for id in ids:
            with suppress(NotFound):  # deleted just now
                self.delete(id)
        return ids
