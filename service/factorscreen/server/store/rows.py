"""Queries that every table with an `id` shares."""

from typing import Any

from sqlalchemy import Column, ColumnElement, Connection, RowMapping, Table, select

from factorscreen.errors import NotFound

# Columns that can be megabytes long, and are read only by those who ask for them.
_BULKY = ("subjects",)


def columns(table: Table, *without: str) -> list[Column[Any]]:
    return [column for column in table.columns if column.name not in (*_BULKY, *without)]


def find(connection: Connection, table: Table, **equal: object) -> RowMapping | None:
    query = select(*columns(table)).filter_by(**equal).limit(1)
    return connection.execute(query).mappings().first()


def get(connection: Connection, table: Table, **equal: object) -> RowMapping:
    row = find(connection, table, **equal)
    if row is None:
        raise not_found(table)
    return row


def not_found(missing: Table | str) -> NotFound:
    """For a table such as `model_versions`, the code is `model_version_not_found`."""
    noun = missing if isinstance(missing, str) else missing.name.removesuffix("s")
    return NotFound(
        f"{noun}_not_found", f"There is no such {noun.replace('_', ' ')}. Check its name or id."
    )


def matching(table: Table, **filters: object) -> list[ColumnElement[bool]]:
    """A condition for each filter that is given."""
    return [table.c[name] == value for name, value in filters.items() if value is not None]
