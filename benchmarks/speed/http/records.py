"""Reading an installation of a hundred thousand records, and one of ten times the size."""

from collections.abc import Iterator
from datetime import UTC, datetime
from functools import partial

import numpy as np

from benchmarks.speed.http import inputs
from benchmarks.speed.http.measuring import served
from benchmarks.speed.timing import Row, compare
from tests.acceptance.support import Server, analyse, ok, unique

BATCH = 10_000
STATIONS = 10
RETAKES_PER_BATCH = 200
UNUSED_MODELS = 20
VARIABLES = 300


@served
def rows(rng: np.random.Generator, server: Server) -> Iterator[Row]:
    path = inputs.screening_path(server.admin, rng)
    stations = [server.client_as("station", f"gate-{n}") for n in range(STATIONS)]
    _add_unused_models(server, path)
    curves = inputs.curves(rng, BATCH)
    curves[:RETAKES_PER_BATCH] = 0
    body, stored, moments = inputs.request(curves), 0, []
    for total in (100_000, 1_000_000):
        while stored < total:
            stations[stored // BATCH % STATIONS].post(path, content=body).raise_for_status()
            stored += BATCH
            moments.append(datetime.now(UTC).isoformat())
            _add_analysis(rng, server)
        filters = [
            {},
            {"subject": "s777"},
            {"subject": "s777", "decision": "member"},
            {"station": "gate-3", "decision": "retake"},
            {"decision": "non_member", "until": moments[0]},
            {"reason": "sign:weak", "clock": "received"},
            {"reason": "no_baseline"},
            {"model": path.split("/")[3], "station": "no such station"},
        ]
        listings = [compare("", partial(_get, server, "/v1/screenings", own)) for own in filters]
        slowest = max(row.seconds for row in listings)
        yield Row(f"A page of 100 among {total:,} records, slowest of eight filters", slowest)
        for work, other in (
            ("Retakes by subject", "/v1/retakes"),
            ("Drift of ten stations", path.replace("screenings", "drift")),
            (f"Metrics of ten stations and {UNUSED_MODELS} unused models", "/metrics"),
            (f"List of {total // BATCH} analyses of {VARIABLES}² correlations", "/v1/analyses"),
        ):
            yield Row(
                f"{work}, {total:,} records", compare("", partial(_get, server, other, {})).seconds
            )


def _add_unused_models(server: Server, screening_path: str) -> None:
    file = ok(server.admin.get(screening_path.replace("screenings", "versions/1/export")))
    for _ in range(UNUSED_MODELS):
        ok(server.admin.post(f"/v1/models/{unique('unused')}/versions", json=file), 201)


def _add_analysis(rng: np.random.Generator, server: Server) -> None:
    observed = rng.normal(size=(VARIABLES, 1000)) + rng.normal(size=1000)
    matrix = np.corrcoef(observed).tolist()
    analyse(server.admin, "factor", correlation=matrix, observations=1000, factors=1)


def _get(server: Server, path: str, params: dict[str, str]) -> None:
    server.admin.get(path, params=params).raise_for_status()
