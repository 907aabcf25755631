"""The stored results of analyses and evaluations."""

from typing import Any

from factorscreen.resources.base import Paging, Stored
from factorscreen.schema import Text


class ResultHeader(Stored):
    kind: str
    dataset_id: str | None
    options: dict[str, Any]
    """The request, with its defaults filled in. A list omits any of over 2,000 characters."""


class ResultFilter(Paging):
    dataset_id: Text | None = None
