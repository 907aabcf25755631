"""The stored results of analyses and evaluations."""

import json
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, insert, select

from factorscreen.errors import NotFound
from factorscreen.resources.base import Page
from factorscreen.resources.evaluations import EvaluationFilter
from factorscreen.resources.ids import new_id
from factorscreen.resources.results import ResultFilter, ResultHeader
from factorscreen.schema import Options, Result
from factorscreen.series.summary import subjects_in
from factorscreen.server.datasets import LoadedDataset, holding
from factorscreen.server.jobs.child import Publish
from factorscreen.server.store import audit, documents, rows
from factorscreen.server.store.database import Database
from factorscreen.server.store.tables import models, results

EVALUATION = "evaluation"
LONGEST_LISTED = 2000
"""Characters of JSON. A list leaves out an option that is longer, such as a large matrix."""


@dataclass
class Results:
    database: Database

    def stage(
        self, kind: str, options: Options, dataset: LoadedDataset | None, result: Result
    ) -> Publish:
        """Write `result`, which becomes visible once its job publishes it."""
        subjects = subjects_in(dataset.data.series) if dataset else None
        check = dataset.check_unchanged if dataset else lambda _: None
        document_id = documents.save(self.database, result.model_dump(), subjects or (), check)
        whole = options.model_dump(mode="json")
        brief = {name: one for name, one in whole.items() if len(json.dumps(one)) <= LONGEST_LISTED}

        def publish(connection: Connection) -> dict[str, str]:
            check(connection)
            id = new_id()
            connection.execute(
                insert(results).values(
                    id=id,
                    document_id=documents.keep(connection, document_id),
                    kind=kind,
                    dataset_id=dataset and dataset.id,
                    options=brief,
                    whole_options=None if brief == whole else whole,
                    subjects=subjects,
                )
            )
            return {"id": id}

        return publish

    def read(self, kind: str, id: str) -> dict[str, Any]:
        """The header's fields and the result's, with its arrays as arrays."""
        row = self.database.get(results, id=id, kind=kind)
        options = row["whole_options"] or row["options"]
        header = ResultHeader.from_row(row, options=options).model_dump(mode="json")
        return header | documents.load(self.database, row["document_id"])

    def page(
        self, kinds: Collection[str], filter: ResultFilter, *conditions: ColumnElement[bool]
    ) -> Page[ResultHeader]:
        query = select(*rows.columns(results, "whole_options")).where(
            results.c.kind.in_(kinds), *rows.matching(results, dataset_id=filter.dataset_id)
        )
        return self.database.page(query.where(*conditions), filter, ResultHeader.from_row)

    def evaluations(self, filter: EvaluationFilter) -> Page[ResultHeader]:
        if filter.model is None:
            return self.page([EVALUATION], filter)
        # Earlier releases kept a deleted model's evaluations, which are older than its namesake.
        made = select(models.c.id).filter_by(name=filter.model).scalar_subquery()
        return self.page([EVALUATION], filter, _evaluates(filter.model), results.c.id > made)

    def delete(self, id: str, **equal: str) -> None:
        with self.database.write() as connection:
            (document_id,) = documents.delete_owner(connection, results, id=id, **equal)
            audit.note(connection, "result.deleted", id)
        documents.purge(self.database, document_id)

    def erase(self, subject: str) -> list[str]:
        """Delete the results computed from the subject's curves, which their arrays can restore."""
        ids = holding(self.database, results, subject)
        for id in ids:
            with suppress(NotFound):  # deleted just now
                self.delete(id)
        return ids


def delete_evaluations(connection: Connection, model: str) -> list[str]:
    """Gives the ids of their documents, to purge after the commit."""
    ids = connection.scalars(select(results.c.id).where(_evaluates(model))).all()
    return [one for id in ids for one in documents.delete_owner(connection, results, id=id)]


def _evaluates(model: str) -> ColumnElement[bool]:
    return (results.c.kind == EVALUATION) & (results.c.options["model"].as_string() == model)
