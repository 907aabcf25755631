"""The demo: a model fitted to simulated pupillograms, and labelled as such."""

from pathlib import Path

import numpy as np
import orjson

from factorscreen.models.model import fit
from factorscreen.series.data import Data
from factorscreen.series.pupil.simulator import simulate
from factorscreen.server.service import Service
from factorscreen.server.settings import Settings
from factorscreen.server.store.database import Database

MODEL = "demo"
PROTOCOL = "Simulated pupillograms, for demonstration only"
SUBJECTS = 544  # the size of the paper's cohort


def install_demo(settings: Settings, database: Database, request_file: Path) -> None:
    """Fit the model unless it is there, and write a request that screens one new curve."""
    service, rng = Service(settings, database), np.random.default_rng(0)
    curve = simulate(rng, 1).values[0, :, 0].round(3).tolist()
    series = {"id": "simulated-curve", "subject": "simulated-person", "values": curve}
    request_file.write_bytes(orjson.dumps({"series": [series]}))
    if MODEL in service.catalog.names():
        return
    cohort = Data(simulate(rng, SUBJECTS), "pupil_mm", PROTOCOL)
    id = service.datasets.add(cohort, "simulated healthy cohort").id
    service.catalog.add(MODEL, fit(cohort), service.datasets.load(id))
