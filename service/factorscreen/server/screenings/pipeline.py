"""The steps of a screening: prepare, score, record, answer."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from operator import itemgetter
from typing import Any

import numpy as np
import orjson
import prometheus_client
from sqlalchemy import Connection

from factorscreen.arrays import Ints
from factorscreen.errors import Refusal
from factorscreen.methods.class_model.stations import correction
from factorscreen.models.assessment import Assessment, assess, pool_visits
from factorscreen.models.curves import curves_for, series_for
from factorscreen.models.judging import as_json, words_of
from factorscreen.models.measuring import Measured
from factorscreen.models.screener import Screener
from factorscreen.resources.ids import microseconds_in, new_id, record_ids, request_of
from factorscreen.resources.screenings import ScreeningRequest
from factorscreen.series.inputs import Upload, read_upload
from factorscreen.series.series_set import SeriesSet, Texts
from factorscreen.series.summary import describe
from factorscreen.series.timestamps import moment_of, to_microseconds
from factorscreen.series.visits import visit_codes
from factorscreen.server.models.baselines import Baselines
from factorscreen.server.models.catalog import Catalog, Version
from factorscreen.server.notices.screenings import announcements
from factorscreen.server.origins import Origin
from factorscreen.server.screenings.judging_notes import notes_of
from factorscreen.server.screenings.recent import Recent
from factorscreen.server.store import changes, erasures, open_cases, record_queries, slices, tables
from factorscreen.server.store.database import Database
from factorscreen.server.store.packing import pack
from factorscreen.server.store.slices import Columns, Inserts
from factorscreen.server.store.space import check_room

MAX_CURVES = 100_000
MAX_PREPARED_CELLS = 50_000_000
VISIT_CURVES = 16  # more make a batch, which may not use the disk's reserve

DECISIONS = prometheus_client.Counter(
    "factorscreen_screenings", "Curves screened.", ["model", "station", "decision"]
)


Tally = Counter[tuple[str, str | None, str]]
"""Curves by model, station and decision."""


def count_decisions(tally: Tally) -> None:
    for (model, station, decision), count in tally.items():
        DECISIONS.labels(model, station or "", decision).inc(count)


@dataclass
class Screenings:
    database: Database
    catalog: Catalog
    baselines: Baselines
    recent: Recent
    count: Callable[[Tally], None]

    def screen(self, version: Version, origin: Origin, request: ScreeningRequest) -> bytes:
        return self._idempotent(origin, lambda: self.screen_together(version, [origin], [request]))

    def screen_together(
        self, version: Version, origins: Sequence[Origin], requests: Sequence[ScreeningRequest]
    ) -> list[bytes]:
        """Answer requests that name the same variables from one matrix and one commit, or none."""
        _check_count(version.screener, max(counts := [len(one.series) for one in requests]))
        series = curves_for(version.screener, requests)
        return self._answer(version, series, origins, counts)

    def screen_file(self, version: Version, origin: Origin, upload: Upload) -> bytes:
        """The answer, with what was read from the file."""
        read = read_upload(upload, version.screener.preparation.signal)

        def answer() -> list[bytes]:
            _check_count(version.screener, len(read))
            series = series_for(version.screener, read)
            return self._answer(version, series, [origin], [len(series)])

        contents = orjson.dumps(describe(read.series, read.source))
        return b'{"read":%b,%b' % (contents, self._idempotent(origin, answer)[1:])

    def _idempotent(self, origin: Origin, answer: Callable[[], list[bytes]]) -> bytes:
        return origin.once(lambda: self._first_answer(origin), lambda: answer()[0])

    def _answer(
        self, version: Version, series: SeriesSet, origins: Sequence[Origin], counts: Sequence[int]
    ) -> list[bytes]:
        measured, baseline_ids = self.baselines.measure(version, series)
        ids, requests, received, callers, claims = [], [], [], [], []
        for origin, count in zip(origins, counts, strict=True):
            request_id = new_id()
            ids += record_ids(request_id, count)
            requests += [request_id] * count
            received += [microseconds_in(request_id)] * count
            callers += [origin.caller] * count
            if key := origin.key_digest:
                digests = {"key_digest": key, "body_digest": origin.body_digest}
                claims.append({**digests, "request_id": request_id, "count": count})
        stations = [caller.station for caller in callers]
        visits = visit_codes(series, requests)
        recorded = [
            to_microseconds(moment) if moment else default
            for default, moment in zip(received, map(moment_of, series.recorded_at), strict=True)
        ]
        assessment = self._assess(version, series, measured, visits, recorded, stations)
        records = {
            **_judged_columns(series, assessment, visits, ids, baseline_ids),
            "model": [version.name] * len(ids),
            "version_id": [version.id] * len(ids),
            "key_id": [caller.key_id for caller in callers],
            "station": stations,
            "recorded": recorded,
        }
        arrived = min(origin.arrived for origin in origins)
        answers = self._record(version, records, counts, claims, arrived)
        self.count(Counter(zip(records["model"], stations, records["decision"], strict=True)))
        return answers

    def _assess(
        self,
        version: Version,
        series: SeriesSet,
        measured: Measured,
        visits: Ints,
        recorded: Sequence[int],
        stations: Texts,
    ) -> Assessment:
        screener, pooled = version.screener, pool_visits(version.screener, series, measured, visits)
        if not screener.model.remembers:
            return assess(screener, series, pooled)
        self.recent.catch_up()
        latest = dict(sorted(zip(stations, recorded, strict=True), key=itemgetter(1)))
        offsets = {
            station: correction(self.recent.offset(version, station, now))
            for station, now in latest.items()
        }
        return assess(
            screener,
            series,
            pooled,
            partial(self.recent.recall, version),
            received=recorded,
            offsets=np.array([offsets[station] for station in stations]),
        )

    def _record(
        self,
        version: Version,
        records: dict[str, Sequence[Any]],
        counts: Sequence[int],
        claims: list[dict[str, Any]],
        arrived: float,
    ) -> list[bytes]:
        """Store the records, idempotency keys and notices of all requests, or none.

        Returns the answers. They are made first, so that none fails once it has been recorded.
        """
        claims.sort(key=itemgetter("key_digest"))  # one order, or two commits could deadlock

        def check(connection: Connection, some: Columns = records) -> None:
            if any(subjects := some.get("subject", ())):
                # The code that tells a station not to send the curves again.
                erasures.check(connection, arrived, subjects, "answer_erased")

        def finish(connection: Connection) -> None:
            check(connection)
            changes.note(connection)

        def plan(connection: Connection, in_commit: bool) -> tuple[Inserts, list[bytes]]:
            records["answer"] = results = list(records["answer"])
            for row, case in open_cases.before_each(connection, version.name, records, counts):
                named = b'"open_case":"%b"' % case.encode()
                results[row] = results[row].replace(b'"open_case":null', named, 1)
            inserts = dict(announcements(connection, version, records, in_commit))
            if claims:
                inserts[tables.idempotency_keys] = {
                    name: [claim[name] for claim in claims] for name in claims[0]
                }
            return inserts | {tables.screenings: records}, _bodies(version, results, counts)

        size = slices.size_of(records)
        if max(counts) > VISIT_CURVES:
            check_room(self.database, size)
        if len(counts) > 1 or size < slices.SLICE_BYTES:
            with self.database.write() as connection:
                check(connection)
                inserts, answers = plan(connection, in_commit=True)
                slices.insert_all(connection, inserts)
                step = changes.note(connection, records["id"])
            self.recent.add(records, step)
        else:
            with self.database.read() as connection:
                inserts, answers = plan(connection, in_commit=False)
            slices.write(self.database, request_of(records["id"][0]), inserts, check, finish)
        return answers

    def _first_answer(self, origin: Origin) -> bytes | None:
        if not (records := origin.first_rows(self.database, record_queries.of_request)):
            return None
        version = self.catalog.by_id(records[0]["version_id"])
        return _bodies(version, [record["answer"] for record in records], [len(records)])[0]


def _judged_columns(
    series: SeriesSet,
    assessment: Assessment,
    visits: Ints,
    ids: Sequence[str],
    baseline_ids: dict[str | None, str],
) -> dict[str, Sequence[Any]]:
    """Each record's input, its result as JSON, and what a history will read of it."""
    firsts = np.unique(visits, return_index=True)[1][visits].tolist()
    visit_ids = [None if first == row else ids[first] for row, first in enumerate(firsts)]
    results = {
        **{"id": ids, "series_id": series.ids, "subject": series.subjects},
        **words_of(assessment),
        "visit_id": visit_ids,
        "baseline_id": list(map(baseline_ids.get, series.subjects)),
        "open_case": [None] * len(ids),  # for `_record` to fill in
    }
    columns = pack(series, assessment.screener.preparation.times) | {
        "id": ids,
        "visit_id": visit_ids,
        "decision": results["decision"],
        "answer": as_json(assessment, results),
        "judging": [None] * len(ids),
    }
    if assessment.screener.model.remembers:
        notes, places = [*notes_of(assessment), None], assessment.pooled.places.tolist()
        heads = zip(places, visit_ids, strict=True)
        columns["judging"] = [None if visit_id else notes[place] for place, visit_id in heads]
    return columns


def _bodies(version: Version, results: list[bytes], counts: Sequence[int]) -> list[bytes]:
    """The JSON of an `Answer` for each request, spliced from the results as they are stored."""
    limits, remaining = version.screener.model.limits, iter(results)
    head = orjson.dumps({"model": version.name, "version": version.number, "limits": limits})[:-1]
    bodies = []
    for count in counts:  # in one join, since the results may be many megabytes
        own = list(islice(remaining, count))
        own[0] = b'%b,"results":[%b' % (head, own[0])
        own[-1] += b"]}"
        bodies.append(b",".join(own))
    return bodies


def _check_count(screener: Screener, count: int) -> None:
    points = len(screener.preparation.times) * len(screener.variables)
    most = min(MAX_CURVES, MAX_PREPARED_CELLS // points)
    if count > most:
        raise Refusal(
            "too_much_data",
            f"This model screens at most {most:,} curves a request. Send them in parts.",
        )
