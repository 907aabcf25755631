"""What the results of all analyses share: warnings, tables and a short printed form."""

from __future__ import annotations

from html import escape
from typing import TYPE_CHECKING, Any, ClassVar

from pydantic import Field

from factorscreen.analyses.tables import ResultTables
from factorscreen.deferred import pl
from factorscreen.schema import Result
from factorscreen.series.series_set import DateUnit
from factorscreen.tabular import as_pandas

if TYPE_CHECKING:
    import pandas as pd


class Findings(Result):
    warnings: list[str] = Field(default_factory=list)
    """What a reader should know before trusting the numbers."""
    date_unit: DateUnit | None = None
    """Where the times are dates: years (July 2024 is 2024.5), or days or seconds since 1970."""

    _printed: ClassVar[tuple[str, ...]] = ("eigenvalues", "explained")
    """The vectors, all along one axis, that are printed as a table."""

    def to_polars(self, field: str | None = None) -> pl.DataFrame:
        """An array in long form, as in the CSV download: a column for each axis, and `value`.

        Without `field`, all arrays of numbers, one under another.
        """
        tables = self._tables()
        if field is not None:
            return pl.concat(tables.long_form(field))
        numbers = [name for name, array in tables.arrays.items() if array.dtype.kind != "U"]
        types = pl.exclude("value").cast(pl.String), pl.col("value").cast(pl.Float64)
        return pl.concat(piece.select(types) for piece in tables.stacked(numbers))

    def to_pandas(self, field: str | None = None) -> pd.DataFrame:
        """The table of `to_polars`, for pandas."""
        return as_pandas(self.to_polars(field))

    def __repr__(self) -> str:
        return "\n".join([*self._summary(), str(self._overview())])

    __str__ = __repr__

    def _repr_html_(self) -> str:
        lines = "".join(f"<p>{escape(line)}</p>" for line in self._summary())
        return lines + self._overview()._repr_html_()

    def _tables(self) -> ResultTables:
        return ResultTables(type(self), self.model_dump())

    def _summary(self) -> list[str]:
        scalars = [
            f"{name}={value:.4g}" if isinstance(value, float) else f"{name}={value!r}"
            for name, value in self
            if isinstance(value, int | float | str)
        ]
        shapes = [
            f"{name} ({' × '.join(map(str, array.shape))})"
            for name, array in self._tables().arrays.items()
        ]
        return [
            f"{type(self).__name__}({', '.join(scalars)})",
            *(f"Warning: {warning}" for warning in self.warnings),
            f"Arrays: {', '.join(shapes)}",
        ]

    def _overview(self) -> pl.DataFrame:
        labels = self.to_polars(self._printed[0]).drop("value")
        return labels.with_columns(**{name: getattr(self, name) for name in self._printed})


def fields_from(source: object, result: type[Result]) -> dict[str, Any]:
    """The attributes of `source`, a method's output, that are also fields of `result`."""
    return {name: getattr(source, name) for name in result.model_fields if hasattr(source, name)}
