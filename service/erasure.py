"""Erase a person from everything that is stored."""

import threading

from service.schema import Result
from service.service import Service

_REWRITING = threading.Lock()  # or each of many erasures would copy a dataset in vain


class FittedVersion(Result):
    name: str
    version: int


class Erasure(Result):
    subject: str
    curves: int
    dataset_ids: list[str]
    """The datasets that held those curves. One with no other curves is deleted."""
    baseline_curves: int
    screenings: int
    result_ids: list[str]
    """Analyses and evaluations of those datasets, which are deleted too."""
    models: list[FittedVersion]
    """Versions fitted on the subject. They no longer name the subject, but their numbers stay:
    fit them again to be rid of the subject's share in the means and loadings."""


def erase_subject(service: Service, subject: str) -> Erasure:
    """If it is interrupted, a second call finishes the work."""
    # Datasets first: a job that has read the old curves then fails, and stores nothing more.
    with _REWRITING:
        curves = service.datasets.erase(subject)
    erasure = Erasure(
        subject=subject,
        curves=sum(curves.values()),
        dataset_ids=list(curves),
        screenings=service.records.erase(subject),
        baseline_curves=service.baselines.erase(subject),
        result_ids=service.results.erase(subject),
        models=[
            FittedVersion(name=v.name, version=v.version) for v in service.catalog.erase(subject)
        ],
    )
    service.database.forget_deleted()
    return erasure
