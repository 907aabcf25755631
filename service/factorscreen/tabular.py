"""What every result of the library shares: it converts to a table, and prints as one."""

from html import escape
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl


class Tabular:
    def to_polars(self) -> "pl.DataFrame":
        raise NotImplementedError

    def to_pandas(self) -> "pd.DataFrame":
        """The table of `to_polars`, for pandas."""
        return as_pandas(self.to_polars())

    def _summary(self) -> list[str]:
        """The lines above the table."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return "\n".join([*self._summary(), str(self.to_polars())])

    __str__ = __repr__

    def _repr_html_(self) -> str:
        lines = "".join(f"<p>{escape(line)}</p>" for line in self._summary())
        return lines + self.to_polars()._repr_html_()


def as_pandas(table: "pl.DataFrame") -> "pd.DataFrame":
    """By way of NumPy, since Polars' own conversion needs pyarrow."""
    import pandas as pd

    return pd.DataFrame({column.name: column.to_numpy() for column in table})
