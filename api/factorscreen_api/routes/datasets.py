from typing import Annotated

from fastapi import Form

from factorscreen.resources.base import Page
from factorscreen.resources.datasets import Dataset, DatasetRequest
from factorscreen.series.json_series import Series
from factorscreen_api.forms import ONE_FILE, DatasetForm
from factorscreen_api.routing import ANALYSTS, Id, Paged, Uses, router_for

router = router_for("datasets", ANALYSTS)


@router.post("/datasets", status_code=201)
def create_dataset(service: Uses, request: DatasetRequest) -> Dataset:
    return service.datasets.create(request)


@router.post("/datasets/upload", status_code=201, dependencies=ONE_FILE)
def upload_dataset(
    service: Uses, form: Annotated[DatasetForm, Form(media_type="multipart/form-data")]
) -> Dataset:
    """From a table, a device's export or an array file. The answer says what was read."""
    return service.datasets.upload(form.read(), form.name)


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
