"""A screening, straight down: prepare, score, record, answer."""

import hashlib
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple, Self

import orjson
import prometheus_client

from factorscreen.errors import Conflict, Refusal, Unavailable
from factorscreen.models.curves import curves_for, series_for
from factorscreen.models.judging import judge
from factorscreen.resources.ids import new_id
from factorscreen.resources.keys import Caller
from factorscreen.resources.screenings import ScreeningRequest
from factorscreen.series.data import Upload, read_upload
from factorscreen.series.packing import pack
from factorscreen.series.series_set import SeriesSet
from factorscreen.series.summary import describe
from factorscreen.server.models.baselines import Baselines
from factorscreen.server.models.catalog import Catalog, Version
from factorscreen.server.store import erasures, rows, screenings, tables
from factorscreen.server.store.database import Database, insert_rows

MAX_CURVES = 100_000
MAX_PREPARED_CELLS = 50_000_000

DECISIONS = prometheus_client.Counter(
    "factorscreen_screenings", "Curves screened.", ["model", "station", "decision"]
)


class Ticket(NamedTuple):
    """Who asks, when, and, with an `Idempotency-Key`, the digests by which a repeat is known."""

    caller: Caller
    arrived: float
    key_digest: str | None = None
    body_digest: str | None = None

    @classmethod
    def of(cls, caller: Caller, key: str | None, model: str, *body: bytes) -> Self:
        if key is None:
            return cls(caller, erasures.arrival())
        # The station's name, so that a retry is known after its key has been replaced.
        scope = f"station {caller.station}" if caller.station else f"key {caller.key_id}"
        digests = _digest(scope.encode(), key.encode()), _digest(model.encode(), *body)
        return cls(caller, erasures.arrival(), *digests)


class Screenings:
    def __init__(self, database: Database, catalog: Catalog, baselines: Baselines) -> None:
        self._database = database
        self._catalog = catalog
        self._baselines = baselines

    def screen(self, version: Version, ticket: Ticket, request: ScreeningRequest) -> bytes:
        return self._once(ticket, lambda: self.screen_together(version, [ticket], [request]))

    def screen_together(
        self, version: Version, tickets: Sequence[Ticket], requests: Sequence[ScreeningRequest]
    ) -> list[bytes]:
        """Answer requests that name the same variables from one matrix and one commit, or none."""
        series = curves_for(version.screener, requests)
        return self._answer(version, series, tickets, [len(r.series) for r in requests])

    def screen_file(self, version: Version, ticket: Ticket, upload: Upload) -> bytes:
        """The answer, with what was read from the file."""
        read = read_upload(upload, version.screener.preparation.signal)

        def answer() -> list[bytes]:
            series = series_for(version.screener, read)
            return self._answer(version, series, [ticket], [len(series)])

        contents = orjson.dumps(describe(read.series, read.source))
        return b'{"read":%b,%b' % (contents, self._once(ticket, answer)[1:])

    def _once(self, ticket: Ticket, answer: Callable[[], list[bytes]]) -> bytes:
        """Repeats are rare, so the first answer is looked for only when this one fails."""
        try:
            return answer()[0]
        except Unavailable:
            raise
        except Refusal:
            if first := self._first_answer(ticket):
                return first
            raise

    def _answer(
        self, version: Version, series: SeriesSet, tickets: Sequence[Ticket], counts: Sequence[int]
    ) -> list[bytes]:
        _check_count(version, len(series))
        measured, baseline_ids = self._baselines.measure(version, series)
        verdicts = judge(version.screener, measured)
        recordings = zip(*pack(series, version.screener.preparation.times), strict=True)
        opening, records, claims, answers = _opening(version), [], [], []
        for ticket, count in zip(tickets, counts, strict=True):
            request_id, caller, results = new_id(), ticket.caller, []
            source = (version.name, version.id, caller.key_id, caller.station)
            for place, verdict, recording in zip(range(count), verdicts, recordings, strict=False):
                id, series_id, subject = f"{request_id}{place:05x}", recording[0], recording[1]
                names = {"id": id, "series_id": series_id, "subject": subject}
                result = orjson.dumps(
                    {**names, **verdict, "baseline_id": baseline_ids.get(subject)}
                )
                results.append(result)
                records.append((id, *source, verdict["decision"], result, *recording))
            if ticket.key_digest:
                claims.append((ticket.key_digest, ticket.body_digest, request_id, count))
            answers.append(_envelope(opening, results))
        with self._database.write() as connection:
            if any(series.subjects):
                arrived = min(ticket.arrived for ticket in tickets)
                # The code that tells a station not to send the curves again.
                erasures.check(connection, arrived, series.subjects, "answer_erased")
            if claims:
                insert_rows(connection, tables.idempotency_keys, sorted(claims))
            insert_rows(connection, tables.screenings, records)
        for (station, decision), count in Counter(record[4:6] for record in records).items():
            DECISIONS.labels(version.name, station or "", decision).inc(count)
        return answers

    def _first_answer(self, ticket: Ticket) -> bytes | None:
        if ticket.key_digest is None:
            return None
        with self._database.read() as connection:
            claim = rows.find(connection, tables.idempotency_keys, key_digest=ticket.key_digest)
            if claim is None:
                return None
            records = screenings.of_request(connection, claim["request_id"])
        if claim["body_digest"] != ticket.body_digest:
            raise Refusal(
                "idempotency_key_reused",
                "This Idempotency-Key was used with another body or model. Repeat a request byte "
                "for byte, and give each new one a new key.",
            )
        if len(records) < claim["count"]:
            raise Conflict(
                "answer_erased",
                "The first answer was erased with its subject. Do not send these curves again.",
            )
        version = self._catalog.by_id(records[0]["version_id"])
        return _envelope(_opening(version), [record["answer"] for record in records])


def _opening(version: Version) -> bytes:
    head = {
        "model": version.name,
        "version": version.number,
        "limits": version.screener.model.limits,
    }
    return orjson.dumps(head)[:-1]


def _envelope(opening: bytes, results: Sequence[bytes]) -> bytes:
    return b'%b,"results":[%b]}' % (opening, b",".join(results))


def _check_count(version: Version, count: int) -> None:
    screener = version.screener
    points = len(screener.preparation.times) * len(screener.variables)
    most = min(MAX_CURVES, MAX_PREPARED_CELLS // points)
    if count > most:
        raise Refusal(
            "too_much_data",
            f"This model screens at most {most:,} curves a request. Send them in parts.",
        )


def _digest(*parts: bytes) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(b"%d:" % len(part))
        digest.update(part)
    return digest.hexdigest()[:32]
