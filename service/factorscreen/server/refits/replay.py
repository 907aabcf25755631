"""Judge a model's latest records by another version, to see what activating it would change."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from sqlalchemy import select

from factorscreen.errors import Refusal
from factorscreen.models.assessment import assess, pool_visits
from factorscreen.models.judging import Fields, words_of
from factorscreen.resources.replays import Change, Replay, ReplayFilter
from factorscreen.resources.scopes import Scope
from factorscreen.series.timestamps import from_microseconds
from factorscreen.series.visits import codes_of
from factorscreen.server.models.catalog import Version
from factorscreen.server.refits.demands import new_demands
from factorscreen.server.refits.stored_curves import read_records, series_of
from factorscreen.server.screenings.judging_notes import offsets_of
from factorscreen.server.service import Service
from factorscreen.server.store import record_queries
from factorscreen.server.store.tables import screenings

MOST_CHANGES = 500


def replay(service: Service, name: str, number: int, filter: ReplayFilter) -> Replay:
    """Nothing is recorded. Histories are the records as they stand, up to each visit."""
    candidate = service.catalog.version(name, number)
    scope = Scope(model=name, since=filter.since, until=filter.until)
    query = record_queries.newest_first(
        select(screenings.c.id).where(*record_queries.matching(scope))
    )
    ids = service.database.scalars(query.limit(filter.records))
    records = read_records(service.database, ids)
    visits = {row["id"]: row for row in records if row["visit_id"] is None}
    by_version: dict[str, list[Any]] = {}
    for row in records:
        if (row["visit_id"] or row["id"]) in visits:  # the limit may have cut a visit in two
            by_version.setdefault(row["version_id"], []).append(row)
    outcomes = [
        _change(row, verdict)
        for own in by_version.values()
        for row, verdict in zip(own, _verdicts(service, candidate, own), strict=True)
        if row["id"] in visits
    ]
    changes = [one for one in outcomes if one.was != one.would_be]
    changes.sort(key=lambda one: one.recorded_at, reverse=True)
    unjudged = [one for one in changes if one.would_be in ("retake", "refused")]
    return Replay(
        model=name,
        version=number,
        visits=len(outcomes),
        changed=len(changes),
        was=Counter(one.was for one in outcomes),
        would_be=Counter(one.would_be for one in outcomes),
        new_retakes=len(unjudged),
        retake_reasons=Counter(reason for one in unjudged for reason in one.reasons),
        confirmed_missed=sum(c.outcome == "confirmed" and c.would_be == "member" for c in changes),
        changes=changes[:MOST_CHANGES],
        warnings=list(new_demands(service, candidate)),
    )


def _verdicts(service: Service, candidate: Version, records: Sequence[Any]) -> list[Fields]:
    """For records of one version."""
    screener, then = candidate.screener, service.catalog.by_id(records[0]["version_id"]).screener
    try:
        screener.check_setup(then.preparation.signal, then.protocol)
        series = screener.own_variables(series_of(service.catalog, records))
    except Refusal as refusal:
        refused = {"decision": "refused", "reasons": [refusal.code], "message": refusal.detail}
        return [refused] * len(records)
    measured, _ = service.baselines.measure(candidate, series)
    visits = codes_of(row["visit_id"] or row["id"] for row in records)
    assessment = assess(
        screener,
        series,
        pool_visits(screener, series, measured, visits),
        partial(service.histories.recall, candidate),
        received=[row["recorded"] for row in records],
        offsets=offsets_of(records) if screener.model.station_rule else None,
        accepted=np.zeros(len(series), bool),  # those that were accepted are in the records
    )
    words = words_of(assessment)
    return [dict(zip(words, row, strict=True)) for row in zip(*words.values(), strict=True)]


def _change(row: Any, verdict: Fields) -> Change:
    return Change(
        **{name: row[name] for name in ("id", "subject", "station", "outcome")},
        recorded_at=from_microseconds(row["recorded"]),
        was=row["decision"],
        would_be=verdict["decision"],
        reasons=list(verdict["reasons"]),
        message=verdict["message"],
    )
