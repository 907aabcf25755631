"""What every stored resource has: an id, and lists that come in pages."""

from collections.abc import Mapping
from datetime import datetime
from typing import Annotated, Any, Generic, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from factorscreen.resources.ids import time_of
from factorscreen.schema import NO_SOURCE, Result, Text

Item = TypeVar("Item")


class Stored(Result):
    id: str
    created_at: datetime

    @classmethod
    def from_row(cls, row: Mapping[Any, Any], **fields: object) -> Self:
        return cls.model_validate({**row, "created_at": time_of(row["id"]), **fields})


class Paging(BaseModel):
    """The query of a list. A misspelt filter is refused, since ignoring it would widen the list."""

    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    cursor: Text | None = None
    """The `next` of the page before."""
    limit: Annotated[int, Field(ge=1, le=1000)] = 100


class Page(Result, Generic[Item]):
    model_config = NO_SOURCE  # of each Page[...]

    items: list[Item]
    next: str | None = Field(description="Pass it as `cursor` for the next page; null on the last.")
