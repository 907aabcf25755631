"""The demo: a model of simulated pupillograms and a crew's records, labelled as such."""

from pathlib import Path

import numpy as np
import orjson

from factorscreen.models.model import fit
from factorscreen.resources.keys import Caller, KeyRequest
from factorscreen.resources.screenings import OutcomeRequest, ScreeningRequest
from factorscreen.series.data import Data
from factorscreen.series.json_series import from_series_set
from factorscreen.series.pupil.simulator import Reflexes, attend, draw_crew, record, simulate
from factorscreen.server.origins import Origin
from factorscreen.server.screenings.outcomes import set_outcome
from factorscreen.server.service import Service
from factorscreen.server.settings import Settings
from factorscreen.server.store.database import Database

MODEL = "demo"
PROTOCOL = "Simulated pupillograms, for demonstration only"
SUBJECTS, VISITS = 150, 4
CREW, DAYS = 12, 12

_GATE = KeyRequest(name="simulated-gate", role="station")
_CLEARED = OutcomeRequest(outcome="cleared", note="A simulated false alarm.")


def install_demo(settings: Settings, database: Database, request_file: Path) -> None:
    """Fill the database unless that is done, and write a request for one of the crew."""
    service, rng = Service(settings, database), np.random.default_rng(0)
    crew = draw_crew(rng, CREW, "simulated-")
    curve = record(rng, attend(rng, crew.take(np.array([0])), [DAYS + 2]))
    values = curve.values[0, :, 0].round(3).tolist()
    series = {"id": "simulated-curve", "subject": curve.subjects[0], "values": values}
    request_file.write_bytes(orjson.dumps({"series": [series]}))
    if MODEL in service.catalog.names():
        return
    cohort = Data(simulate(rng, SUBJECTS, visits=VISITS), "pupil_mm", PROTOCOL)
    id = service.datasets.add(cohort, "simulated healthy cohort").id
    service.catalog.add(MODEL, fit(cohort), service.datasets.load(id))
    key = service.keys.create(_GATE)
    gate = Caller(key.id, key.role, key.station)
    for day in range(1, DAYS + 1):
        for failed in _screen(service, gate, attend(rng, crew, [day]), rng):
            set_outcome(service, gate, failed, _CLEARED)
    # One open case: the last of the crew comes with a weak reflex.
    weak = crew.take(np.array([CREW - 1])).changed("weak", depth=0.72)
    _screen(service, gate, attend(rng, weak, [DAYS + 1]), rng)


def _screen(service: Service, gate: Caller, tests: Reflexes, rng: np.random.Generator) -> list[str]:
    """Record one morning, and give the ids of those who failed."""
    curves = from_series_set(record(rng, tests))
    request = ScreeningRequest.model_validate({"series": [one.model_dump() for one in curves]})
    origin = Origin.of(gate, None, MODEL)
    answer = service.screenings.screen(service.catalog.version(MODEL), origin, request)
    results = orjson.loads(answer)["results"]
    return [result["id"] for result in results if result["decision"] == "non_member"]
