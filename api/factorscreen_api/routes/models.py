from functools import partial
from typing import Annotated

from fastapi import Path, Query

from factorscreen.models import simulation
from factorscreen.models.curves import Curves
from factorscreen.models.model import Model
from factorscreen.models.model_file import ModelFile
from factorscreen.models.options import RateChange
from factorscreen.resources.base import Page
from factorscreen.resources.drift import Acknowledgement, DriftReport, StationDrift
from factorscreen.resources.jobs import Job
from factorscreen.resources.models import (
    Activation,
    Baseline,
    FitRequest,
    ModelFilter,
    ModelName,
    ModelVersion,
    Refit,
    StoredModel,
    VersionHeader,
    VersionNumber,
)
from factorscreen.resources.people import PeopleFilter, Person, PersonSummary
from factorscreen.resources.replays import Replay, ReplayFilter
from factorscreen.schema import Text
from factorscreen.server.handlers import submit_fit
from factorscreen.server.refits.again import refit_of
from factorscreen.server.refits.replay import replay
from factorscreen.server.screenings import people
from factorscreen.server.screenings.drift import acknowledge, drift_report
from factorscreen_api.routes.jobs import Submitted
from factorscreen_api.routing import ADMINS, ANALYSTS, Id, Paged, Uses, router_for

router = router_for("models", ANALYSTS, readers=("supervisor",))
admin_router = router_for("models", ADMINS)

Number = Annotated[VersionNumber, Path()]
ChosenVersion = Annotated[VersionNumber | None, Query(description="The active one by default.")]


@router.post("/models", status_code=202)
def fit_model(service: Uses, request: FitRequest, submitted: Submitted) -> Job:
    """Fit a new version. The first is active at once; a later one waits for its activation."""
    return submitted.once(partial(submit_fit, service, request))


@router.get("/models")
def list_models(service: Uses, filter: Annotated[ModelFilter, Query()]) -> Page[StoredModel]:
    return service.catalog.page(filter)


@router.get("/models/{name}")
def get_model(service: Uses, name: Id) -> StoredModel:
    return service.catalog.get(name)


@router.delete("/models/{name}", status_code=204)
def delete_model(service: Uses, name: Id) -> None:
    """Its baselines and evaluations go with it. Refused while any screening is recorded with it."""
    service.catalog.delete(name)


@router.put("/models/{name}/active")
def activate_version(service: Uses, name: Id, activation: Activation) -> StoredModel:
    """Choose the version that answers screenings. An earlier one is a rollback."""
    return service.catalog.activate(name, activation.version)


@router.get("/models/{name}/versions")
def list_versions(service: Uses, name: Id, paging: Paged) -> Page[VersionHeader]:
    return service.catalog.versions(name, paging)


@router.post("/models/{name}/versions", status_code=201)
def import_version(
    service: Uses, name: Annotated[ModelName, Path()], file: ModelFile
) -> ModelVersion:
    """Add an exported file as the next version of this name."""
    return service.catalog.describe(name, service.catalog.add(name, Model.from_file(file)))


@router.get("/models/{name}/versions/{version}")
def get_version(service: Uses, name: Id, version: Number) -> ModelVersion:
    return service.catalog.describe(name, version)


@router.get("/models/{name}/versions/{version}/export")
def export_version(service: Uses, name: Id, version: Number) -> ModelFile:
    return service.catalog.export(name, version)


@router.get("/models/{name}/versions/{version}/refit")
def get_refit(service: Uses, name: Id, version: Number) -> Refit:
    """The request that fits this version again, and whether its dataset is as it was."""
    return refit_of(service, name, version)


@router.post("/models/{name}/versions/{version}/recalibrations", status_code=201)
def recalibrate(service: Uses, name: Id, version: Number, change: RateChange) -> ModelVersion:
    """Add a version with another false-alarm rate, with no refit. It waits for its activation."""
    number = service.catalog.recalibrate(name, version, change.false_alarm_rate)
    return service.catalog.describe(name, number)


@router.get("/models/{name}/versions/{version}/replay")
def replay_records(
    service: Uses, name: Id, version: Number, filter: Annotated[ReplayFilter, Query()]
) -> Replay:
    """Which of the latest decisions this version would change. Nothing is recorded."""
    return replay(service, name, version, filter)


@router.post("/models/{name}/versions/{version}/simulations")
def simulate(
    service: Uses, name: Id, version: Number, request: simulation.SimulationRequest
) -> simulation.Simulation:
    """Draw new curves from the model."""
    return simulation.simulate(service.catalog.version(name, version).screener, request)


@router.get("/models/{name}/drift")
def get_drift(
    service: Uses, name: Id, version: ChosenVersion = None, station: Text | None = None
) -> DriftReport:
    """Whether each station's recent factor scores have moved. It may be read at any time."""
    return drift_report(service, name, version, station)


@admin_router.post("/models/{name}/drift/acknowledgements")
def acknowledge_drift(service: Uses, name: Id, request: Acknowledgement) -> StationDrift:
    """Judge a station afresh from now, as after a repair. Its readings then count as normal."""
    return acknowledge(service, name, request.station)


@router.get("/models/{name}/people")
def list_people(
    service: Uses, name: Id, filter: Annotated[PeopleFilter, Query()]
) -> Page[PersonSummary]:
    """Those who have records under this name, by subject."""
    return people.page(service, name, filter)


@router.get("/models/{name}/people/{subject:path}")
def get_person(service: Uses, name: Id, subject: Id) -> Person:
    """A person's visits over time, each beside the range that their history gave."""
    return people.get(service, name, subject)


@router.put("/models/{name}/baselines/{subject:path}")
def enrol(
    service: Uses, name: Id, subject: Id, curves: Curves, version: ChosenVersion = None
) -> Baseline:
    """Set a person's baseline, in place of any earlier one."""
    return service.baselines.enrol(name, subject, curves, version)


@router.get("/models/{name}/baselines/{subject:path}")
def get_baseline(service: Uses, name: Id, subject: Id, version: ChosenVersion = None) -> Baseline:
    return service.baselines.get(name, subject, version)


@router.delete("/models/{name}/baselines/{subject:path}", status_code=204)
def withdraw_baseline(service: Uses, name: Id, subject: Id) -> None:
    """The records made with it keep it."""
    service.baselines.withdraw(name, subject)
