"""Queries that every table with an `id` shares."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Column, ColumnElement, Connection, RowMapping, Select, Table, delete, select

from factorscreen.errors import NotFound

# Columns that can be megabytes long, and are read only by those who ask for them.
_BULKY = ("subjects",)


def columns(table: Table, *without: str) -> list[Column[Any]]:
    return [column for column in table.columns if column.name not in (*_BULKY, *without)]


def find(connection: Connection, table: Table, **equal: object) -> RowMapping | None:
    query = select(*columns(table)).filter_by(**equal).limit(1)
    return connection.execute(query).mappings().first()


def get(connection: Connection, table: Table, what: str, **equal: object) -> RowMapping:
    row = find(connection, table, **equal)
    if row is None:
        raise not_found(what)
    return row


def remove(connection: Connection, table: Table, what: str, id: str) -> str:
    """Delete the owner of a document, and give the document's id."""
    statement = delete(table).filter_by(id=id).returning(table.c.document_id)
    document_id: str | None = connection.scalar(statement)
    if document_id is None:
        raise not_found(what)
    return document_id


def not_found(what: str) -> NotFound:
    return NotFound(
        f"{what.replace(' ', '_')}_not_found", f"There is no such {what}. Check its name or id."
    )


def matching(table: Table, **filters: object) -> list[ColumnElement[bool]]:
    """A condition for each filter that is given."""
    return [table.c[name] == value for name, value in filters.items() if value is not None]


def page(
    connection: Connection, query: Select[*tuple[Any, ...]], cursor: str | None, limit: int
) -> tuple[Sequence[RowMapping], str | None]:
    """Rows of `query`, newest first, and the cursor of the next page."""
    id = query.selected_columns["id"]
    if cursor is not None:
        query = query.where(id < cursor)
    rows = connection.execute(query.order_by(id.desc()).limit(limit + 1)).mappings().all()
    return rows[:limit], rows[limit - 1]["id"] if len(rows) > limit else None


def subjects_of(connection: Connection, table: Table, id: str) -> list[str] | None:
    return connection.scalar(select(table.c.subjects).where(table.c.id == id))


def holding(connection: Connection, table: Table, subject: str) -> list[str]:
    """The ids of the rows that `subject`'s curves went into."""
    ids: Sequence[str] = connection.scalars(select(table.c.id).order_by(table.c.id)).all()
    return [id for id in ids if subject in (subjects_of(connection, table, id) or ())]
