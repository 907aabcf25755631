"""Store, read and delete datasets."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from sqlalchemy import Connection, Table, delete, insert, select, update

from factorscreen.errors import Conflict, NotFound, Refusal, Unavailable
from factorscreen.limits import MAX_SERIES, MAX_TEXT, check_expansion
from factorscreen.models.needs import needs_of
from factorscreen.resources.base import Page, Paging
from factorscreen.resources.datasets import Dataset, DatasetRequest
from factorscreen.resources.ids import new_id
from factorscreen.series.data import Data
from factorscreen.series.inputs import Upload, read_upload
from factorscreen.series.json_series import Series, from_series_set, to_series_set
from factorscreen.series.series_set import TEXT_FIELDS, SeriesSet
from factorscreen.series.summary import Source, describe, subjects_in
from factorscreen.server.store import audit, documents, erasures, jobs, rows, space, spare
from factorscreen.server.store.database import Database, Query
from factorscreen.server.store.packing import unpack
from factorscreen.server.store.renumbering import renumber
from factorscreen.server.store.tables import appended_series, datasets, finished

CELLS_PER_PAGE = 2_000_000

_CHANGED = {
    "code": "dataset_changed",
    "detail": "The dataset was deleted, or a subject erased from it, before the job ended.",
}


@dataclass(frozen=True)
class LoadedDataset:
    id: str
    document_id: str
    data: Data
    from_model: str | None

    def check_unchanged(self, connection: Connection) -> None:
        """Call when storing what was computed from it, or an erased subject could return."""
        query = select(datasets.c.document_id).filter_by(id=self.id).with_for_update(read=True)
        if connection.scalar(query) != self.document_id:
            raise Conflict(**_CHANGED)


class Datasets:
    def __init__(self, database: Database) -> None:
        self.database = database

    def create(self, request: DatasetRequest, sent: int | None = None) -> Dataset:
        data = Data(_series_in(request), request.signal, request.protocol, request.device)
        check_expansion(data.series.nbytes, sent)
        times = request.times if request.open_to_stations else None
        return self.add(data, request.name, request.open_to_stations, times=times)

    def upload(self, upload: Upload, name: str | None) -> Dataset:
        name = name or "".join(filter(str.isprintable, upload.filename))[:MAX_TEXT] or "upload"
        return self.add(read_upload(upload), name)

    def add(self, data: Data, name: str, open: bool = False, **facts: Any) -> Dataset:
        series, signal = data.series, data.known_signal()
        data.check_times()
        id = new_id()
        summary = describe(series, data.source) | {"name": name, "signal": signal}
        summary |= {"protocol": data.protocol or data.device, "device": data.device, **facts}
        subjects = subjects_in(series)
        check = partial(erasures.check, arrived=erasures.arrival(), subjects=subjects)
        document_id = documents.save(self.database, series, subjects, check)
        with (
            documents.purged_on_failure(self.database, document_id),
            self.database.write() as connection,
        ):
            check(connection)
            documents.keep(connection, document_id)
            connection.execute(
                insert(datasets).values(
                    id=id,
                    document_id=document_id,
                    summary=summary,
                    subjects=subjects,
                    open_to_stations=open,
                )
            )
            if open:
                audit.note(connection, "dataset.opened", id)
            if model := facts.get("from_model"):
                audit.note(connection, "dataset.from_records", id, model=model, series=len(series))
            row = rows.get(connection, datasets, id=id)
        return self._dataset(row)

    def set_open(self, id: str, open: bool) -> Dataset:
        with self.database.write(lock=f"dataset {id}") as connection:
            if rows.get(connection, datasets, id=id)["open_to_stations"] != open:
                connection.execute(update(datasets).filter_by(id=id).values(open_to_stations=open))
                audit.note(connection, "dataset.opened" if open else "dataset.closed", id)
        return self.get(id)

    def get(self, id: str) -> Dataset:
        return self._dataset(self.database.get(datasets, id=id))

    def page(self, paging: Paging) -> Page[Dataset]:
        return self.database.page(select(*rows.columns(datasets)), paging, self._dataset)

    def load(self, id: str, appended: bool = True) -> LoadedDataset:
        row = self.database.get(datasets, id=id)
        series = _series_set(documents.load(self.database, row["document_id"]))
        if appended and row["appended"]:
            query = _appended(id)
            more = self.database.all(query)
            series = series.followed_by(unpack(more, series.variables, np.empty(0)))
        about = Dataset.from_row(row, **row["summary"])
        given = None if about.protocol == about.device else about.protocol
        return LoadedDataset(
            id,
            row["document_id"],
            Data(series, about.signal, given, about.device),
            about.from_model,
        )

    def series(self, id: str, paging: Paging) -> Page[Series]:
        """Reads only the chunks that hold the page."""
        cursor = paging.cursor or "0"
        if not (cursor.isascii() and cursor.isdigit()):
            raise Refusal("invalid_cursor", "`cursor` must be the `next` of the page before.")
        row = self.database.get(datasets, id=id)
        stored = documents.load(self.database, row["document_id"], lazy=True)
        count, length, width = stored["values"].shape
        cells = max(length, row["longest_appended"], 1) * width
        start, limit = min(int(cursor), MAX_SERIES), min(paging.limit, CELLS_PER_PAGE // cells or 1)
        part = slice(min(start, count), start + limit)
        for name, field in stored.items():
            if isinstance(field, documents.StoredArray):
                stored[name] = field.read(part) if field.shape[0] == count else field.read()
            elif name in TEXT_FIELDS:
                stored[name] = field[part]
        items = from_series_set(_series_set(stored))
        query = _appended(id)
        query = query.offset(max(start - count, 0))
        room = limit - len(items)
        more = self.database.all(query.limit(room + 1))
        items += from_series_set(unpack(more[:room], stored["variables"], np.empty(0)))
        return Page(items=items, next=str(part.stop) if part.stop < count or more[room:] else None)

    def delete(self, id: str) -> None:
        """If it is interrupted, a second call finishes the work."""
        spare.give_up_if_needed(self.database.url)
        self._delete_appended(id)
        with self.database.write(lock=f"dataset {id}") as connection:
            jobs.fail_dependents(connection, id, _CHANGED)
            (document_id,) = documents.delete_owner(connection, datasets, id=id)
            audit.note(connection, "dataset.deleted", id)
        documents.purge(self.database, document_id)

    def _delete_appended(self, id: str) -> None:
        """In one transaction they would hold up screenings, and need their size in the log."""
        query = select(appended_series.c.id).filter_by(dataset_id=id)
        if ids := self.database.scalars(query.order_by(appended_series.c.position.desc())):
            with self.database.write(lock=f"dataset {id}") as connection:
                jobs.fail_dependents(connection, id, _CHANGED)
            space.delete_in_steps(self.database, appended_series.c.id, ids)

    def erase(self, subject: str) -> dict[str, int]:
        """Rewrite the datasets without the subject; gives the curves erased, by dataset id."""
        appended = select(appended_series.c.dataset_id).filter_by(subject=subject)
        ids = sorted({*holding(self.database, datasets, subject), *self.database.scalars(appended)})
        return {id: curves for id in ids if (curves := self._erase_from(id, subject))}

    def _erase_from(self, id: str, subject: str) -> int:
        """Optimistic: it retries if another process rewrites the dataset first."""
        document = select(datasets.c.document_id).filter_by(id=id)
        while before := self.database.scalars(document):
            try:
                return self._rewrite_without(self.load(id, appended=False), subject)
            except (Conflict, NotFound):
                if self.database.scalars(document) == before:
                    raise
        return 0

    def _rewrite_without(self, dataset: LoadedDataset, subject: str) -> int:
        others = [row for row, own in enumerate(dataset.data.series.subjects) if own != subject]
        pairs = zip(dataset.data.series.ids, dataset.data.series.subjects, strict=True)
        names = {subject, *(id for id, own in pairs if id and own == subject)}
        # Also where only appended series go: the new document is what tells a job of the change.
        replacement = self._stage_part(dataset, others)
        own = appended_series.c.dataset_id == dataset.id, appended_series.c.subject == subject
        with self.database.write(lock=f"dataset {dataset.id}") as connection:
            jobs.fail_dependents(connection, dataset.id, _CHANGED)
            dataset.check_unchanged(connection)
            later = _appended(dataset.id).with_only_columns(appended_series.c.subject)
            everyone = [
                *dataset.data.series.subjects,
                *connection.scalars(later),
            ]
            removed = [number for number, one in enumerate(everyone, 1) if one == subject]
            renumber(connection, dataset.id, removed)
            deletion = delete(appended_series).where(*own).returning(appended_series.c.series_id)
            jobs.redact_errors(connection, names | set(filter(None, connection.scalars(deletion))))
            documents.release(connection, dataset.document_id)
            row = rows.get(connection, datasets, id=dataset.id)
            if (
                others
                or row["open_to_stations"]
                or rows.find(connection, appended_series, dataset_id=dataset.id)
            ):
                documents.keep(connection, replacement["document_id"])
                connection.execute(update(datasets).filter_by(id=dataset.id).values(replacement))
            else:
                documents.delete_owner(connection, datasets, id=dataset.id)
        documents.purge(self.database, dataset.document_id)
        documents.purge(self.database, replacement["document_id"])  # only if it has no owner
        return len(removed)

    def _dataset(self, row: Any) -> Dataset:
        summary = row["summary"]
        if row["appended"] or row["open_to_stations"]:
            grown = summary.get("grown", {})
            summary = summary | (grown if grown.get("of") == row["appended"] else self._grow(row))
        return Dataset.from_row(row, **summary)

    def _grow(self, row: Any) -> dict[str, Any]:
        """Summarise it with what was appended, and keep that until it changes again."""
        series = self.load(row["id"]).data.series
        grown = describe(series, None) | {"needs": needs_of(series).model_dump()}
        del grown["source"]
        state = {name: row[name] for name in ("id", "document_id", "appended")}
        summary = row["summary"] | {"grown": grown | {"of": row["appended"]}}
        with suppress(Unavailable):
            self.database.execute(update(datasets).filter_by(**state).values(summary=summary))
        return grown

    def _stage_part(self, dataset: LoadedDataset, kept: list[int]) -> dict[str, Any]:
        """The dataset's new columns. A concurrent erasure may purge the document."""
        series = dataset.data.series.take(kept)
        summary = self.database.get(datasets, id=dataset.id)["summary"]
        # The reader's notes may quote the subject.
        source = summary["source"] and Source(**summary["source"] | {"notes": []})
        subjects = subjects_in(series)
        check = dataset.check_unchanged
        return {
            "document_id": documents.save(self.database, series, subjects, check, use_reserve=True),
            "summary": summary | describe(series, source) | {"grown": {}},
            "subjects": subjects,
        }


def holding(database: Database, table: Table, subject: str) -> list[str]:
    """The ids of the rows that `subject`'s curves went into. Lists are long, so one at a time."""
    ids, query = database.scalars(select(table.c.id).order_by(table.c.id)), select(table.c.subjects)
    return [
        id
        for id in ids
        if any(subject in (own or ()) for own in database.scalars(query.filter_by(id=id)))
    ]


def _appended(id: str) -> Query:
    query = select(appended_series).filter_by(dataset_id=id, retake=None)
    return query.where(finished(appended_series)).order_by(appended_series.c.position)


def _series_set(stored: dict[str, Any]) -> SeriesSet:
    """Release 0.1.0 stored no visits."""
    stored.setdefault("visits", [None] * len(stored["ids"]))
    return SeriesSet(**stored)


def _series_in(request: DatasetRequest) -> SeriesSet:
    if request.series:
        return to_series_set([request])
    if not request.open_to_stations:
        raise Refusal(
            "invalid_request",
            "`series` is empty. Send some, or set `open_to_stations` to collect them.",
        )
    variables = request.variables and list(dict.fromkeys(request.variables))
    return SeriesSet.of(np.empty((0, 0, len(variables or [0]))), variables=variables)
