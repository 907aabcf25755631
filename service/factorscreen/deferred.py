"""Polars, imported at its first use: it is slow to load, and a screening of JSON needs none.

A module that names it in annotations needs `from __future__ import annotations`.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any


class _Polars:
    def __getattr__(self, name: str) -> Any:
        return getattr(import_module("polars"), name)


if TYPE_CHECKING:
    import polars as pl
else:
    pl = _Polars()

__all__ = ["pl"]
