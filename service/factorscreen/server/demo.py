"""The demo: a model fitted to simulated pupillograms, and labelled as such."""

from pathlib import Path

import numpy as np
import orjson

from factorscreen.arrays import ignore_progress
from factorscreen.resources.models import FitRequest
from factorscreen.series.data import Data
from factorscreen.series.pupil.simulator import simulate
from factorscreen.server.service import Service

MODEL = "demo"
PROTOCOL = "Simulated pupillograms, for demonstration only"
SUBJECTS = 544  # the size of the paper's cohort


def install_demo(service: Service, request_file: Path) -> None:
    """Fit the model unless it is there, and write a request that screens one new curve."""
    rng = np.random.default_rng(0)
    curve = simulate(rng, 1).values[0, :, 0].round(3).tolist()
    series = {"id": "simulated-curve", "subject": "simulated-person", "values": curve}
    request_file.write_bytes(orjson.dumps({"series": [series]}))
    if MODEL in service.catalog.names():
        return
    cohort = simulate(rng, SUBJECTS)
    dataset = service.datasets.add(Data(cohort, "pupil_mm", PROTOCOL), "simulated healthy cohort")
    publish = service.fits.run(FitRequest(name=MODEL, dataset_id=dataset.id), ignore_progress)
    with service.database.write() as connection:
        publish(connection)
