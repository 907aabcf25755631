"""A depot's work through the library, the client and the command line, and at ten times the size.

Moving is timed if FACTORSCREEN_TEST_POSTGRES names a server. The depot itself is on SQLite.
"""

import itertools
import statistics
import subprocess
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import factorscreen as fs
from benchmarks.speed.http.measuring import empty_database
from benchmarks.speed.timing import Row, seconds_of
from factorscreen.series.pupil.simulator import attend, draw_crew, record, simulate
from tests.acceptance.receiver import Receiver
from tests.acceptance.support import (
    ADMIN_KEY,
    COMMAND,
    POSTGRES,
    Server,
    eventually,
    new_database,
    unique,
)

PEOPLE, DAYS, TURNS = 300, 20, 3
WAYS = ("client", "command line", "library")

Call = Callable[[], object]
Feature = tuple[str, *tuple[Call | None, ...]]
"""Its name, and a call for each of the `WAYS` that offers it."""


def rows(rng: np.random.Generator) -> Iterator[Row]:
    usual, large = (dict(_timings(rng, people)) for people in (PEOPLE, 10 * PEOPLE))
    for work, seconds in large.items():
        growth = f"{work}, {10 * PEOPLE:,} people: {seconds / usual[work]:.1f}× as long"
        yield Row(growth, seconds, peer=f"{PEOPLE} people", peer_seconds=usual[work])


def _timings(rng: np.random.Generator, people: int) -> Iterator[tuple[str, float]]:
    with _depot(rng, people) as depot:
        for name, *calls in depot.features():
            for way, call in zip(WAYS, calls, strict=False):
                if call:
                    yield f"{name} ({way})", statistics.median(map(seconds_of, [call] * TURNS))


@contextmanager
def _depot(rng: np.random.Generator, people: int) -> Iterator["Depot"]:
    with (
        empty_database(None) as (folder, url),
        Server(folder, url) as server,
        fs.Client(server.url, ADMIN_KEY) as client,
    ):
        yield Depot(rng, people, folder, server, client)


class Depot:
    """Its `people` have been screened on `DAYS` days, by a model of half as many others."""

    def __init__(
        self, rng: np.random.Generator, people: int, folder: Path, server: Server, client: fs.Client
    ) -> None:
        self.folder, self.server, self.client = folder, server, client
        crew = draw_crew(rng, people)
        self.past, self.today = (
            fs.Data(record(rng, attend(rng, crew, days)), "pupil_mm")
            for days in (range(1, DAYS + 1), [DAYS + 1])
        )
        self.cohort = fs.Data(simulate(rng, people // 2, visits=4), "pupil_mm")
        for name in ("past", "today", "cohort"):
            getattr(self, name).to_polars().write_csv(folder / f"{name}.csv")
        client.upload(self.cohort, "cohort")
        client.fit("depot", "cohort")
        client.download_model("depot", folder / "model.json")
        for day in range(DAYS):
            client.screen("depot", self.past[day::DAYS])

    def command(self, line: str, *changing: Iterator[Any]) -> Call:
        """Each {} takes the next of its values. Exit codes from 3 are findings, not errors."""
        environment = self.server.environment | {"FACTORSCREEN_URL": self.server.url}

        def run() -> None:
            words = [COMMAND, *line.format(*map(next, changing)).split()]
            ended = subprocess.run(words, cwd=self.folder, env=environment, capture_output=True)
            assert ended.returncode == 0 or ended.returncode >= 3, ended.stderr

        return run

    def features(self) -> Iterator[Feature]:
        """What reads comes first, then what adds, and last what deletes."""
        yield "Starting", None, self.command("--help")
        for group in (self._reading, self._refitting, self._adding, self._tending):
            yield from group()

    def _reading(self) -> Iterator[Feature]:
        client, command = self.client, self.command
        for name, items, line in (
            ("All people", partial(client.people, "depot"), "records people depot --limit 0"),
            ("Open cases", partial(client.records, case="open"), "records list --case open"),
            ("A rare reason", partial(client.records, 50, reason="x"), "records list --reason x"),
            ("Audit", partial(client.audit, 50), "audit"),
        ):
            yield name, partial(lambda items: list(items()), items), command(line)
        yield (
            "A person",
            lambda: client.person("depot", "s001"),
            command("records person depot s001"),
        )
        yield "Filter choices", lambda: client.get("/v1/screenings/choices")
        yield "Retakes", client.retakes, command("records retakes")
        yield "Drift", lambda: client.drift("depot"), command("drift depot")
        yield (
            "Performance",
            lambda: client.performance("depot", since="2000-01-01"),
            command("performance depot --since 2000-01-01"),
        )
        yield (
            "Export",
            lambda: client.download_records(self.folder / "records.csv"),
            command("records export records.csv --force"),
        )

    def _refitting(self) -> Iterator[Feature]:
        client, command, model = self.client, self.command, fs.load(self.folder / "model.json")
        yield (
            "Refit",
            lambda: client.refit("depot"),
            command("refit depot"),
            lambda: fs.fit(self.cohort),
        )
        yield (
            "Another rate",
            lambda: client.recalibrate("depot", 0.02),
            command("recalibrate depot 0.02"),
            lambda: model.at_rate(0.02),
        )
        yield "Replay", lambda: client.replay("depot", 2), command("replay depot 2")
        yield (
            "A dataset from records",
            lambda: client.dataset_from_records("records", "depot"),
            command("datasets from-records records depot"),
        )
        id = client.dataset_from_records("records", "depot").id
        yield "A fit on it", lambda: client.fit("next", id), command(f"fit next {id}")
        stored, pca = client.analyse("pca", "cohort").id, fs.pca(self.cohort)
        yield (
            "Scores of new data",
            lambda: client.transform("pca", stored, "cohort"),
            command(f"analyses transform pca {stored} cohort --output scores.csv --force"),
            lambda: pca.transform(self.cohort),
        )

    def _adding(self) -> Iterator[Feature]:
        client, command, model = self.client, self.command, fs.load(self.folder / "model.json")
        yield (
            "A day, with history",
            lambda: client.screen("depot", self.today),
            command("screen depot today.csv"),
            lambda: model.screen(self.today, history=self.past),
        )
        yield (
            "The same by a model file",
            None,
            command("screen model.json today.csv --history past.csv"),
        )
        with Receiver() as receiver:
            id = client.create_webhook(receiver.url, ["screening.non_member"]).id

            def notify() -> None:
                calls, answer = len(receiver.calls), client.screen("depot", self.today)
                failed = sum(one.decision == "non_member" for one in answer.results)
                eventually(lambda: len(receiver.calls) >= calls + failed)

            yield "A day, until its notices arrive", notify, command(f"webhooks test {id}")
            client.delete_webhook(id)
        cases = iter([one.id for one in client.records(2 * TURNS, case="open")])
        yield (
            "An outcome",
            lambda: client.set_outcome(next(cases), "cleared"),
            command("outcome {} cleared", cases),
        )
        id = client.create_dataset("collected", "pupil_mm").id
        yield (
            "Append a day",
            lambda: client.append(id, self.today),
            command(f"append {id} today.csv"),
        )
        one = self.today[0]
        yield "Append one, and read the needs", lambda: (client.append(id, one), client.dataset(id))
        pairs = simulate(np.random.default_rng(0), len(self.today), repeats=2)
        pairs = replace(pairs, labels=["before", "after"] * len(self.today))
        client.upload(fs.Data(pairs, "pupil_mm"), "pairs")
        client.fit("paired", "pairs", labels=["after"], baseline_label="before")
        yield "Enrol everyone", None, command("enrol paired pairs --label before")
        yield (
            "All baselines",
            lambda: list(client.baselines("paired")),
            command("baselines list paired --limit 0"),
        )

    def _tending(self) -> Iterator[Feature]:
        client, command = self.client, self.command
        yield "Backup", None, command("backup {}", (unique("backup") for _ in itertools.count()))
        people = iter(self.today.series.subjects)
        yield "Erasure", lambda: client.erase(next(people)), command("erase {} --yes", people)
        first = datetime.fromisoformat(self.past.series.recorded_at[0] or "").date()
        days = (str(first + timedelta(days)) for days in itertools.count(1))
        yield (
            "Delete a day",
            lambda: client.delete_records(next(days)),
            command("records delete --until {} --yes", days),
        )
        if POSTGRES:
            self.server.stop()
            with ExitStack() as stack:
                urls = (stack.enter_context(new_database(self.folder)) for _ in itertools.count())
                yield "Move", None, command("move-to-postgres {}", urls)
