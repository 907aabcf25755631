"""Stored models, their versions and their baselines."""

from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field, StringConstraints

from factorscreen.models.options import FitOptions
from factorscreen.models.report import Report
from factorscreen.resources.base import Paging, Stored
from factorscreen.schema import Matrix, Options, Result, Text, Vector, axes
from factorscreen.series.json_series import Series
from factorscreen.series.series_set import Signal

MAX_VERSION = 2**31 - 1

VersionNumber = Annotated[int, Field(ge=1, le=MAX_VERSION)]


class StoredModel(Stored):
    name: str
    active_version: int
    """The version that answers screenings."""
    latest_version: int


class ModelFilter(Paging):
    dataset_id: Text | None = None
    """Only those with a version that was fitted on this dataset."""


class Activation(Options):
    model_config = ConfigDict(json_schema_extra={"examples": [{"version": 2}]})

    version: VersionNumber


class VersionHeader(Stored):
    name: str
    version: int
    options: dict[str, Any]
    """The fit's request, with its defaults filled in."""


class Quantiles(Result):
    """The sides of the acceptance rectangle."""

    chi2_u: float
    chi2_f: float


class ModelVersion(VersionHeader):
    """A point is a time of a variable: all times of the first, then all of the next."""

    signal: Signal
    protocol: str | None
    variables: list[str]
    times: Vector
    means: Vector
    rms: Vector
    lower: Vector
    """With `upper`, the band in which the class's curves lie at each point."""
    upper: Vector
    loadings: Matrix = axes("point", "factor")
    communalities: Vector
    quantiles: Quantiles
    limits: dict[str, float]
    """Every limit that takes part in the decision."""
    report: Report


class Refit(Result):
    """How to fit a version again."""

    options: dict[str, Any]
    """The body for `POST /v1/models`."""
    dataset: Literal["unchanged", "changed", "deleted", "unknown"]
    """What has become of the dataset since the fit. An imported version names none."""
    warnings: list[str]
    """The same in words."""


class Baseline(Stored):
    model: str
    subject: str
    series: list[Series]


# A name is a segment of a URL, so it has no slash and is not made of dots.
ModelName = Annotated[str, StringConstraints(max_length=100, pattern=r"^\w[\w .+-]*$")]


class FitRequest(FitOptions):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {
                    "name": "depot",
                    "dataset_id": "00657f1c2a9b3c41d2e5f60718a",
                    "labels": ["healthy"],
                }
            ]
        }
    )

    name: ModelName
    """Letters, digits, spaces and `_.+-`. Fitting a name again adds a version."""
    dataset_id: Text
