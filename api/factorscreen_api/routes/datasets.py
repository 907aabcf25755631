from typing import Annotated

from fastapi import Form, Request

from factorscreen.resources.base import Page
from factorscreen.resources.datasets import (
    Appended,
    AppendRequest,
    Dataset,
    DatasetRequest,
    FromRecordsRequest,
    Opening,
)
from factorscreen.series.json_series import Series
from factorscreen.server.origins import Origin
from factorscreen.server.refits.from_records import dataset_from_records
from factorscreen_api.bodies import SMALL_BYTES
from factorscreen_api.forms import ONE_FILE, DatasetForm
from factorscreen_api.routes.screenings import IdempotencyKey
from factorscreen_api.routing import ANALYSTS, CalledBy, Id, Paged, Uses, router_for

router = router_for("datasets", ANALYSTS)
station_router = router_for("datasets", (*ANALYSTS, "station"))


@router.post("/datasets", status_code=201)
def create_dataset(service: Uses, request: DatasetRequest, http: Request) -> Dataset:
    return service.datasets.create(request, len(http.scope["body"]))


@router.post("/datasets/upload", status_code=201, dependencies=ONE_FILE)
def upload_dataset(
    service: Uses, form: Annotated[DatasetForm, Form(media_type="multipart/form-data")]
) -> Dataset:
    """From a table, a device's export or an array file. The answer says what was read."""
    return service.datasets.upload(form.read(), form.name)


@router.post("/datasets/from-records", status_code=201)
def create_from_records(service: Uses, request: FromRecordsRequest) -> Dataset:
    """A cohort for a refit: `confirmed` cases, and as `healthy` all other judged visits.

    Failures that were not confirmed are in it, or a refit would give too many false alarms.
    """
    return dataset_from_records(service, request)


@station_router.post("/datasets/{id}/series")
def append_series(
    service: Uses,
    caller: CalledBy,
    id: Id,
    request: AppendRequest,
    http: Request,
    key: IdempotencyKey = None,
) -> Appended:
    """Add series to a dataset. One that could not be judged is a `retake`, and is not added."""
    body = http.scope["body"]
    if len(body) <= SMALL_BYTES:  # as stored digests have it
        body = request.model_dump_json().encode()
    origin = Origin.of(caller, key, f"dataset/{id}", body)
    return service.collecting.append(id, origin, request)


@router.patch("/datasets/{id}")
def open_or_close_dataset(service: Uses, id: Id, opening: Opening) -> Dataset:
    return service.datasets.set_open(id, opening.open_to_stations)


@router.get("/datasets")
def list_datasets(service: Uses, paging: Paged) -> Page[Dataset]:
    return service.datasets.page(paging)


@router.get("/datasets/{id}")
def get_dataset(service: Uses, id: Id) -> Dataset:
    return service.datasets.get(id)


@router.get("/datasets/{id}/series")
def list_series(service: Uses, id: Id, paging: Paged) -> Page[Series]:
    """The series as they were read, in order. A page of long ones may be shorter than `limit`."""
    return service.datasets.series(id, paging)


@router.delete("/datasets/{id}", status_code=204)
def delete_dataset(service: Uses, id: Id) -> None:
    """The models and results made from it stay."""
    service.datasets.delete(id)
