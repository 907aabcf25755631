"""The report of what an erasure removed."""

from factorscreen.schema import Result


class FittedVersion(Result):
    name: str
    version: int


class Erasure(Result):
    subject: str
    found: bool
    """False if nothing was stored under that name, as when it is misspelt."""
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
