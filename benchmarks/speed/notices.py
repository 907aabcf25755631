"""What a webhook adds to a screening, without HTTP. No worker runs, so nothing is sent.

On PostgreSQL if FACTORSCREEN_TEST_POSTGRES is set.
"""

import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import get_args

import numpy as np

import factorscreen as fs
from benchmarks.speed.timing import Row
from factorscreen.resources.keys import Caller
from factorscreen.resources.screenings import ScreeningRequest
from factorscreen.resources.webhooks import Event, WebhookRequest
from factorscreen.series.pupil.simulator import simulate
from factorscreen.server.models.catalog import Version
from factorscreen.server.origins import Origin
from factorscreen.server.service import Service
from factorscreen.server.settings import Settings
from factorscreen.server.store import outbox
from tests.acceptance.support import as_json, migrated_database

CASES = ("weak", 5000, 2), ("healthy", 1, 300), ("weak", 1, 300)
CALLER = Caller("key", "station", "gate")
WEBHOOK = WebhookRequest(url="https://rota.example/", events=list(get_args(Event)))


def rows(rng: np.random.Generator) -> Iterator[Row]:
    cohort = simulate(rng, 200)
    model = fs.fit(
        cohort.values[..., 0],
        signal="pupil_mm",
        times=np.ravel(cohort.times)[: cohort.values.shape[1]],
    )
    with tempfile.TemporaryDirectory() as folder, migrated_database(Path(folder)) as database:
        service = Service(Settings(), database)
        version = service.catalog.version("depot", service.catalog.add("depot", model))
        with database.checkpointing():
            for response, count, turns in CASES:
                request = ScreeningRequest(series=as_json(simulate(rng, count, response)))
                pairs = []
                for _ in range(turns):
                    without = _seconds(service, version, request)
                    webhook = service.webhooks.create(WEBHOOK)
                    pairs.append((_seconds(service, version, request), without))
                    service.webhooks.delete(webhook.id)
                ours, plain = map(statistics.median, zip(*pairs, strict=True))
                work = f"Screen {count:,} {response}, with a webhook for every event"
                yield Row(work, ours, peer="no webhook", peer_seconds=plain)
        with database.write() as connection:
            start = time.perf_counter()
            for _ in range(1000):
                outbox.subscribers(connection)
            yield Row("Find that there is no webhook", (time.perf_counter() - start) / 1000)


def _seconds(service: Service, version: Version, request: ScreeningRequest) -> float:
    start = time.perf_counter()
    service.screenings.screen(version, Origin.of(CALLER, None, version.name), request)
    return time.perf_counter() - start
