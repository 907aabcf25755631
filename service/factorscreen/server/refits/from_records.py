"""A cohort from a model's records. Whether a visit passed plays no part in choosing it."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
from sqlalchemy import select

from factorscreen.errors import Refusal
from factorscreen.limits import check_ragged_size
from factorscreen.models.occasions import Occasion
from factorscreen.resources.datasets import Dataset, FromRecordsRequest
from factorscreen.resources.scopes import Scope
from factorscreen.series.data import Data
from factorscreen.series.series_set import SeriesSet
from factorscreen.series.summary import Source
from factorscreen.series.timestamps import from_microseconds, moment_of
from factorscreen.server.models.catalog import Version
from factorscreen.server.refits.stored_curves import read_records, series_of
from factorscreen.server.screenings.judging_notes import offsets_of
from factorscreen.server.service import Service
from factorscreen.server.store import record_queries
from factorscreen.server.store.packing import count_in
from factorscreen.server.store.tables import screenings

MAX_CURVES = 100_000
ROWS_AT_ONCE = 10_000

_CHOSEN_BY = ("id", "visit_id", "version_id", "subject", "recorded", "recorded_at", "outcome")


def dataset_from_records(service: Service, request: FromRecordsRequest) -> Dataset:
    version = service.catalog.version(request.model)
    rows = read_records(service.database, _choose(service, version, request))
    if not rows:
        raise Refusal(
            "no_records",
            f"{request.model!r} has no judged records in that span with the signal, protocol and "
            "variables of its active version. Widen `since` and `until`.",
        )
    screener = version.screener
    check_ragged_size([count_in(row["samples"]) for row in rows], 1)
    series = replace(
        _without_offsets(version, series_of(service.catalog, rows), rows),
        ids=[row["id"] for row in rows],
        labels=["confirmed" if row["outcome"] == "confirmed" else "healthy" for row in rows],
        recorded_at=[
            row["recorded_at"]
            if moment_of(row["recorded_at"])
            else from_microseconds(row["recorded"]).isoformat()
            for row in rows
        ],
    )
    protocol = None if screener.protocol == screener.device else screener.protocol
    source = Source(format="records", layout="visits", notes=_notes(version, rows))
    data = Data(series, screener.preparation.signal, protocol, screener.device, source)
    return service.datasets.add(data, request.name, from_model=version.name)


def _choose(service: Service, version: Version, request: FromRecordsRequest) -> list[str]:
    """The records of each person's first visit on each of their latest days.

    The first, since only those who fail are tested again. But a day with a confirmed visit gives
    that one, since the person may have been unfit at the others too.
    """
    visits: dict[Hashable, tuple[str, bool]] = {}
    days: Counter[Hashable] = Counter()
    for row in _judged(service, request):
        if row["visit_id"] or not service.histories.alike(version, row["version_id"]):
            continue
        # Eyes that were sent with no `visit` are one sitting all the same.
        whose = row["subject"] or (row["id"],), None if row["visit"] else row["eye"]
        day = whose, Occasion.of(row["recorded_at"], None, row["recorded"]).day
        confirmed = row["outcome"] == "confirmed"
        if day in visits:
            if visits[day][1] and not confirmed:
                continue
            days[whose, visits[day][1]] -= 1
        elif len(visits) == MAX_CURVES:
            break
        elif days[whose, confirmed] >= request.visits_per_subject:
            continue
        days[whose, confirmed] += 1
        visits[day] = row["id"], confirmed
    chosen = {id for id, _ in visits.values()}
    ids = (
        row["id"] for row in _judged(service, request) if (row["visit_id"] or row["id"]) in chosen
    )
    return list(islice(ids, MAX_CURVES))


def _notes(version: Version, rows: Sequence[Any]) -> list[str]:
    notes, visits = [], [row for row in rows if not row["visit_id"]]
    if open := sum(row["decision"] == "non_member" and not row["outcome"] for row in visits):
        notes.append(
            f"{open:,} of the {len(visits):,} visits are open cases, and count as healthy. Any "
            "who were unfit will loosen the limits: settle them, and make the dataset again."
        )
    if version.screener.baseline_label:
        notes.append("It holds no baselines, so it suits a fit with history, not `baseline_label`.")
    return notes


def _judged(service: Service, request: FromRecordsRequest) -> Iterator[Any]:
    """Newest first, without retakes and void visits."""
    scope, last = Scope(model=request.model, since=request.since, until=request.until), None
    columns = select(*(screenings.c[name] for name in (*_CHOSEN_BY, "decision", "visit", "eye")))
    while page := service.database.all(
        record_queries.newest_first(columns.where(*record_queries.matching(scope, last))).limit(
            ROWS_AT_ONCE
        )
    ):
        yield from (row for row in page if row["decision"] != "retake" and row["outcome"] != "void")
        last = dict(page[-1])


def _without_offsets(version: Version, series: SeriesSet, rows: Sequence[Any]) -> SeriesSet:
    """Or the stations' gains would pass for variation between a person's days."""
    pupil, sizes = version.screener.preparation.pupil, offsets_of(rows)[:, 0]
    if pupil is None or not sizes.any():
        return series
    closed, gains = pupil.unit.closed, np.exp(sizes)[:, None, None]
    # Blink codes, and the curves that had no offset, stay exactly as they are.
    corrects = (gains != 1) & (series.values > pupil.unit.least)
    values = np.where(corrects, closed + (series.values - closed) / gains, series.values)
    return replace(series, values=values)
