"""Stations' offsets, through the server's own pipeline on a temporary SQLite file."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import orjson

import factorscreen as fs
from benchmarks.studies.common import joined, percent, print_table, rejected
from benchmarks.studies.crews import CREWS, Crew
from benchmarks.studies.history import KNOWN, USUAL
from factorscreen.arrays import Bools
from factorscreen.resources.drift import StationDrift
from factorscreen.resources.keys import Caller
from factorscreen.resources.screenings import OutcomeRequest, ScreeningRequest
from factorscreen.series.json_series import from_series_set
from factorscreen.series.series_set import SeriesSet
from factorscreen.server.origins import Origin
from factorscreen.server.screenings.drift import drift_at
from factorscreen.server.screenings.outcomes import set_outcome
from factorscreen.server.service import Service
from factorscreen.server.settings import Settings
from factorscreen.server.store.database import Database
from factorscreen.server.store.migrate import migrate

MODEL, GAIN = "study", 1.12
CREW, LEARNING, STRANGERS = 100, 60, 120
AT_ONCE = 10
"""Curves in a request. An offset is learned between requests."""
COHORTS = 30


@dataclass(frozen=True)
class Station:
    service: Service
    name: str

    def screen(self, series: SeriesSet, at_once: int = AT_ONCE, clear: bool = True) -> Bools:
        """Which curves did not pass. With `clear`, each `non_member` is cleared at once."""
        curves = [one.model_dump() for one in from_series_set(series)]
        caller, version = Caller("study", "station", self.name), self.service.catalog.version(MODEL)
        decisions = []
        for start in range(0, len(curves), at_once):
            request = ScreeningRequest.model_validate({"series": curves[start : start + at_once]})
            answer = self.service.screenings.screen(
                version, Origin.of(caller, None, MODEL), request
            )
            for result in orjson.loads(answer)["results"]:
                decisions.append(result["decision"])
                if clear and result["decision"] == "non_member":
                    set_outcome(
                        self.service, caller, result["id"], OutcomeRequest(outcome="cleared")
                    )
        return np.array(decisions) != "member"

    def drift(self) -> StationDrift:
        return drift_at(self.service.histories, self.service.catalog.version(MODEL), self.name)

    def has_offset(self) -> bool:
        return self.service.histories.offset(self.service.catalog.version(MODEL), self.name).any()


@contextmanager
def serving(cohort: fs.Data, model: fs.Model) -> Iterator[Service]:
    with TemporaryDirectory() as folder:
        settings = Settings(data_dir=Path(folder), database_url=None)
        with closing(Database(settings.url)) as database:
            migrate(database)
            service = Service(settings, database)
            dataset = service.datasets.load(service.datasets.add(cohort, MODEL).id)
            service.catalog.add(MODEL, model, dataset)
            yield service


def life(rng: np.random.Generator, kind: type[Crew]) -> dict[str, float]:
    """A gate is sound for `KNOWN` days, reads `GAIN` too large for three, and is then mended."""
    cohort = fs.Data(USUAL.cohort(rng, kind), "pupil_mm")
    model, crew = fs.fit(cohort), kind(rng, CREW, "r")
    first, rest = np.split(np.arange(CREW), [LEARNING])
    with serving(cohort, model) as service:
        gate, offsets = Station(service, "gate"), []
        for day in range(1, KNOWN + 1):
            sound = gate.screen(crew.attend([day]), CREW)
            offsets.append(gate.has_offset())
        drifted_before = gate.drift().drifted
        changed = crew.attend([KNOWN + 1], gain=GAIN)
        learning, drifted = gate.screen(changed.take(first)), gate.drift().drifted
        learned = gate.screen(changed.take(rest))
        later = [gate.screen(crew.attend([KNOWN + day], gain=GAIN), CREW) for day in (2, 3)]
        mended = gate.screen(crew.attend([KNOWN + 4]))
        figures = {
            "Sound: false alarms": sound.mean(),
            "Sound: days that end with an offset": np.mean(offsets[1:]),
            "Sound: drift raised": drifted_before,
            f"Gain 12% up: false alarms of the first {LEARNING} people": learning.mean(),
            "Gain 12% up: drift raised by then": drifted,
            "Gain 12% up: false alarms of the rest of that day": learned.mean(),
            "Gain 12% up: false alarms of the next two days": np.mean(later),
            "Mended: false alarms of the first 20 people": mended[:20].mean(),
            "Mended: false alarms of the rest of that day": mended[20:].mean(),
        }
        impaired = kind(rng, STRANGERS, "s").attend([KNOWN + 5], size=0.82, response=0.8)
        known = crew.attend([KNOWN + 5]).take(np.arange(STRANGERS // 4))
        return figures | _roadside(rng, Station(service, "roadside"), model, impaired, known)


def _roadside(
    rng: np.random.Generator, road: Station, model: fs.Model, impaired: SeriesSet, known: SeriesSet
) -> dict[str, float]:
    order = rng.permutation(len(impaired) + len(known))
    failed = road.screen(joined([impaired, known]).take(order), clear=False)
    return {
        "Roadside: impaired strangers caught": failed[order < len(impaired)].mean(),
        "Roadside: the same curves, with no station": rejected(model, impaired),
    }


def lives(rng: np.random.Generator, kind: type[Crew], cohorts: int) -> dict[str, list[float]]:
    runs = [life(rng, kind) for _ in range(cohorts)]
    return {name: [run[name] for run in runs] for name in runs[0]}


def main() -> None:
    rng = np.random.default_rng(7)
    columns = [lives(rng, kind, COHORTS) for kind in CREWS.values()]
    rows = ([name, *(percent(column[name]) for column in columns)] for name in columns[0])
    print_table(f"{COHORTS} stations, %", ["Station", *CREWS], rows)
