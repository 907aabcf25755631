"""What every part of the client shares: the connection, and answers as their classes.

Those classes load SciPy and Numba, so `_as` imports each when an answer first needs it.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from os import PathLike
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Self

from pydantic import TypeAdapter

from factorscreen.client.bodies import Body
from factorscreen.client.connection import Connection, advice, route
from factorscreen.errors import NotFound, Refusal

if TYPE_CHECKING:
    from factorscreen.resources.datasets import Dataset


File = str | PathLike[str]


class Base:
    def __init__(self, url: str, key: str | None = None, *, retry_for: float = 10) -> None:
        self._connection = Connection(url, key, retry_for)
        self._call = self._connection.call

    def __repr__(self) -> str:
        return f"Client({self._connection.url!r})"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    def get(self, path: str, **query: Any) -> Any:
        """The JSON at any path, such as `/readyz`."""
        return self._call("GET", path, query)

    def _as(self, class_name: str, answer: Any) -> Any:
        """An answer as its class, without the fields that a newer server has added."""
        return _adapter(class_name).validate_python(answer, extra="ignore")

    def _list(self, class_name: str, path: str, limit: int | None, **query: Any) -> Iterator[Any]:
        return (self._as(class_name, one) for one in self._connection.items(path, limit, **query))

    def _version(self, name: str, version: int | None) -> str:
        number = self.get(route("models", name))["active_version"] if version is None else version
        return route("models", name, "versions", number)

    def _dataset_id(self, dataset: Dataset | str) -> str:
        return self._find_dataset(dataset)["id"] if isinstance(dataset, str) else dataset.id

    def _find_dataset(self, id_or_name: str) -> Any:
        if id_or_name.isalnum():
            with suppress(NotFound):
                return self.get(route("datasets", id_or_name))
        found = [d for d in self._connection.items(route("datasets")) if d["name"] == id_or_name]
        if not found:
            detail = f"No dataset has the id or name {id_or_name!r}. Upload it first."
            raise NotFound("dataset_not_found", detail)
        if len(found) > 1:
            ids = ", ".join(one["id"] for one in found)
            detail = f"{len(found)} datasets have that name. Give its id (newest first): {ids}"
            raise Refusal("ambiguous_name", detail)
        return found[0]

    def _post_series(self, path: str, body: Body) -> Any:
        return self._call("POST", f"{path}/upload" if "files" in body else path, **body)

    def _post_once(self, path: str, body: Body, key: str) -> Any:
        """Post under an `Idempotency-Key`, which makes it safe to retry."""
        headers = {**body.get("headers", {}), "Idempotency-Key": key}
        with advice(f"It may have been recorded: repeat it with idempotency_key={key!r}."):
            return self._post_series(path, body | {"headers": headers})


@cache
def _adapter(name: str) -> TypeAdapter[Any]:
    """For a class's path below `factorscreen`, or the kind of an analysis."""
    if "." in name:
        return TypeAdapter(resolve_name(f"factorscreen.{name}"))
    from factorscreen.resources.analyses import STORED

    return TypeAdapter(STORED[name])
