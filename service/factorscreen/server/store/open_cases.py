"""Each person's open case: their latest `non_member` under a model's name that has no outcome."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, pairwise
from typing import Any

import orjson
from sqlalchemy import Connection

from factorscreen.server.store.database import driver_of
from factorscreen.server.store.tables import OPEN_CASE, finished, screenings

_LATEST = (
    f"subject = asked.value AND {OPEN_CASE} AND visit_id IS NULL AND {finished(screenings)} "
    "ORDER BY recorded DESC, id DESC LIMIT 1"
)
# For the driver, since every screening runs it: one seek a subject, however many cases are open.
_OF_SUBJECTS = {
    "sqlite": "SELECT found.subject, found.recorded, found.id FROM json_each(:subjects) AS asked "
    "CROSS JOIN screenings AS found ON found.rowid = "
    f"(SELECT rowid FROM screenings INDEXED BY screenings_open WHERE model = :model AND {_LATEST})",
    "postgresql": "SELECT found.* FROM unnest(%(subjects)b::text[]) AS asked (value), "
    "LATERAL (SELECT subject, recorded, id FROM screenings "
    f"WHERE model = %(model)s AND {_LATEST}) AS found",
}


def before_each(
    connection: Connection, model: str, records: Mapping[str, Sequence[Any]], counts: Sequence[int]
) -> Iterator[tuple[int, str]]:
    """Each row of `records`, not yet stored, that came while a case was open, and the case's id.

    `counts` are the sizes of their requests. Each request sees those before it, and not itself.
    """
    subjects, decisions = records["subject"], records["decision"]
    latest = _stored(connection, model, subjects)
    for start, end in pairwise([0, *accumulate(counts)]):
        rows = range(start, end)
        yield from [(row, latest[subjects[row]][1]) for row in rows if subjects[row] in latest]
        for row in rows:
            if decisions[row] == "non_member" and subjects[row] and not records["visit_id"][row]:
                case = records["recorded"][row], records["id"][row]
                latest[subjects[row]] = max(case, latest.get(subjects[row], case))


def _stored(
    connection: Connection, model: str, subjects: Iterable[str | None]
) -> dict[str, tuple[int, str]]:
    """By subject, the case's `recorded` and id."""
    if not (named := list(set(filter(None, subjects)))):
        return {}
    dialect = connection.dialect.name
    asked = orjson.dumps(named).decode() if dialect == "sqlite" else named
    with driver_of(connection) as driver:
        found = driver.execute(_OF_SUBJECTS[dialect], {"subjects": asked, "model": model})
        return {subject: (recorded, id) for subject, recorded, id in found.fetchall()}
