"""Queries on models, their versions and their baselines."""

from collections.abc import Collection, Sequence
from itertools import islice
from typing import Any

from sqlalchemy import Connection, RowMapping, delete, insert, select, update

from factorscreen.resources.ids import new_id
from factorscreen.server.store import rows
from factorscreen.server.store.database import take_turn
from factorscreen.server.store.tables import baseline_curves, model_versions, models

SUBJECTS_PER_QUERY = 10_000


def add_version(connection: Connection, name: str, **values: object) -> int:
    """Add the next version of `name`. Only a first version becomes active."""
    take_turn(connection, f"model {name}")
    model = rows.find(connection, models, name=name)
    version = model["latest_version"] + 1 if model else 1
    if model:
        connection.execute(update(models).filter_by(name=name).values(latest_version=version))
    else:
        connection.execute(
            insert(models).values(id=new_id(), name=name, active_version=1, latest_version=1)
        )
    connection.execute(
        insert(model_versions).values(id=new_id(), name=name, version=version, **values)
    )
    return version


def version_id(connection: Connection, name: str, version: int | None) -> str:
    """The id of a version; of the active one, where `version` is None."""
    model = rows.get(connection, models, "model", name=name)
    number = model["active_version"] if version is None else version
    query = select(model_versions.c.id).filter_by(name=name, version=number)
    id: str | None = connection.scalar(query)
    if id is None:
        raise rows.not_found("model version")
    return id


def remove(connection: Connection, name: str) -> Sequence[str]:
    """Delete a model with its versions and baselines, and give the versions' documents."""
    connection.execute(delete(baseline_curves).filter_by(model=name))
    statement = delete(model_versions).filter_by(name=name).returning(model_versions.c.document_id)
    documents: Sequence[str] = connection.scalars(statement).all()
    connection.execute(delete(models).filter_by(name=name))
    return documents


def baselines_in_use(
    connection: Connection, model: str, subjects: Collection[str], **equal: Any
) -> list[RowMapping]:
    query = select(baseline_curves).filter_by(model=model, in_use=True, **equal)
    query = query.order_by(baseline_curves.c.position)
    found: list[RowMapping] = []
    remaining = iter(subjects)
    while some := list(islice(remaining, SUBJECTS_PER_QUERY)):
        found += connection.execute(query.where(baseline_curves.c.subject.in_(some))).mappings()
    return found


def baseline(connection: Connection, id: str) -> Sequence[RowMapping]:
    query = select(baseline_curves).filter_by(baseline_id=id).order_by(baseline_curves.c.position)
    return connection.execute(query).mappings().all()


def retire_baseline(connection: Connection, model: str, subject: str, **equal: str) -> bool:
    """Its rows stay, since records point to them."""
    take_turn(connection, f"model {model}")
    statement = update(baseline_curves).filter_by(
        model=model, subject=subject, in_use=True, **equal
    )
    return connection.execute(statement.values(in_use=False)).rowcount > 0
