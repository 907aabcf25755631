"""The verdicts of one call to `Model.screen`, by column and by curve."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, overload

import numpy as np
import orjson
import polars as pl
from numpy.typing import NDArray

from factorscreen.arrays import Floats
from factorscreen.models.judging import Fields, judge
from factorscreen.models.measuring import Measured
from factorscreen.models.screener import Screener
from factorscreen.models.verdicts import Verdict
from factorscreen.series.series_set import SeriesSet
from factorscreen.tabular import Tabular

_DECISIONS = np.array(["non_member", "member", "retake"])


class Screened(Tabular, Sequence[Verdict]):
    """A sequence of `Verdict`s. Its attributes are columns, with NaN for a retake's numbers.

    Messages and explanations are computed lazily.
    """

    def __init__(self, screener: Screener, series: SeriesSet, measured: Measured) -> None:
        self._screener, self._measured = screener, measured
        self._scores = screener.score(measured)
        self.series_id, self.subject = list(series.ids), list(series.subjects)
        self.limits = dict(screener.model.limits)

    @cached_property
    def decision(self) -> NDArray[np.str_]:
        """`member`, `non_member` or `retake`. Only `member` is a pass."""
        codes = np.full(len(self), 2)
        codes[self._measured.judged] = self._scores.members
        return _DECISIONS[codes]

    @cached_property
    def p_value(self) -> Floats:
        return self._by_curve(self._scores.p_values)

    @cached_property
    def statistics(self) -> dict[str, Floats]:
        """The values that were compared with each of `limits`."""
        return dict(zip(self.limits, self._by_curve(self._scores.statistics).T, strict=True))

    @property
    def chi2_u(self) -> Floats:
        return self.statistics["chi2_u"]

    @property
    def chi2_f(self) -> Floats:
        return self.statistics["chi2_f"]

    @cached_property
    def factors(self) -> Floats:
        """Curve × factor."""
        return self._by_curve(self._scores.factors)

    @cached_property
    def filled_share(self) -> Floats:
        return np.where(self._measured.judged, self._measured.filled_shares, np.nan)

    @property
    def reasons(self) -> list[list[str]]:
        return [list(row["reasons"]) for row in self._rows]

    @property
    def message(self) -> list[str]:
        return [row["message"] for row in self._rows]

    def __len__(self) -> int:
        return len(self.subject)

    def __iter__(self) -> Iterator[Verdict]:
        return (self[row] for row in range(len(self)))

    @overload
    def __getitem__(self, row: int) -> Verdict: ...
    @overload
    def __getitem__(self, row: slice | NDArray[Any] | list[Any]) -> list[Verdict]: ...
    def __getitem__(self, row: Any) -> Verdict | list[Verdict]:
        """One curve's verdict; or those of a slice, a mask or a list of positions."""
        if not isinstance(row, int | np.integer):
            return [self[place] for place in np.arange(len(self))[row].tolist()]
        names = {"series_id": self.series_id[row], "subject": self.subject[row]}
        return Verdict.model_validate_json(orjson.dumps(names | self._rows[row]))

    def to_polars(self) -> pl.DataFrame:
        """A row for each curve."""
        texts = {"series_id": self.series_id, "subject": self.subject, "decision": self.decision}
        numbers = {"p_value": self.p_value, **self.statistics, "filled_share": self.filled_share}
        words = {"reasons": [", ".join(own) for own in self.reasons], "message": self.message}
        strings = dict.fromkeys(texts, pl.String)
        return pl.DataFrame(texts | numbers | words, schema_overrides=strings, nan_to_null=True)

    def _summary(self) -> list[str]:
        counts = Counter(self.decision.tolist())
        return [", ".join(f"{counts[name]:,} {name}" for name in sorted(_DECISIONS.tolist()))]

    @cached_property
    def _rows(self) -> list[Fields]:
        return list(judge(self._screener, self._measured))

    def _by_curve(self, scored: Floats) -> Floats:
        values = np.full((len(self), *scored.shape[1:]), np.nan)
        values[self._measured.judged] = scored
        return values
