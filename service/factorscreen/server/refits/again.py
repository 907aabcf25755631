"""The request that fits a version again, and what has become of its dataset."""

from factorscreen.errors import NotFound
from factorscreen.resources.models import FitRequest, Refit
from factorscreen.server.service import Service
from factorscreen.server.store.tables import datasets, model_versions


def refit_of(service: Service, name: str, number: int) -> Refit:
    # Not the cached version, since an erasure renumbers the series in its options and report.
    row = service.database.get(model_versions, id=service.catalog.version(name, number).id)
    options = {key: one for key, one in row["options"].items() if key in FitRequest.model_fields}
    options["name"] = name
    if not (dataset_id := options.get("dataset_id")):
        warning = f"Version {number} comes from an imported file, which names no dataset."
        return Refit(options=options, dataset="unknown", warnings=[warning])
    try:
        count = service.datasets.get(dataset_id).series_count
        written = service.database.get(datasets, id=dataset_id)["document_id"]
    except NotFound:
        warning = f"The dataset of version {number} has been deleted."
        return Refit(options=options, dataset="deleted", warnings=[warning])
    warnings = []
    if count > (seen := row["report"].get("dataset_series") or count):
        warnings.append(
            f"The dataset has grown from {seen:,} to {count:,} series since version {number}."
        )
    while earlier := row["options"].get("from_version"):  # a change of rate is no fit
        row = service.database.get(model_versions, name=name, version=earlier)
    if written > row["id"]:  # ids sort by time, and only an erasure writes a dataset again
        warnings.append(f"A person has been erased from the dataset since version {number}.")
    return Refit(options=options, dataset="changed" if warnings else "unchanged", warnings=warnings)
