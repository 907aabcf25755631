"""The verdicts of one call to `Model.screen`, by column and by curve."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from factorscreen.arrays import Floats, Ints
from factorscreen.deferred import pl
from factorscreen.models.assessment import Assessment
from factorscreen.models.judging import Fields, as_json, words_of
from factorscreen.models.verdicts import Verdict
from factorscreen.series.series_set import SeriesSet
from factorscreen.tabular import Tabular

_DECISIONS = np.array(["non_member", "member", "retake"])


class Screened(Tabular, Sequence[Verdict]):
    """A sequence of `Verdict`s. Its attributes are columns, with NaN for a retake's numbers.

    Messages and explanations are computed lazily.
    """

    def __init__(self, series: SeriesSet, assessment: Assessment) -> None:
        self._assessment, self._judgement = assessment, assessment.judgement
        self._by_curve = assessment.by_curve
        self.series_id, self.subject = list(series.ids), list(series.subjects)
        self.limits = dict(assessment.screener.model.limits)

    @cached_property
    def decision(self) -> NDArray[np.str_]:
        """`member`, `non_member` or `retake`. Only `member` is a pass."""
        return _DECISIONS[np.append(self._judgement.members, 2)[self._assessment.places]]

    @cached_property
    def p_value(self) -> Floats:
        return self._by_curve(self._judgement.p_values)

    @cached_property
    def score(self) -> Floats:
        """The combined statistic, which fails above 0."""
        return self._by_curve(self._judgement.scores)

    @cached_property
    def history(self) -> Ints:
        """The number of each person's earlier visits that were used."""
        return np.append(self._assessment.expected.visits, 0)[self._assessment.places]

    @property
    def signs(self) -> dict[str, Floats]:
        names = self._assessment.screener.model.profile.signs
        return {name: self.statistics[f"sign:{name}"] for name in names}

    @cached_property
    def statistics(self) -> dict[str, Floats]:
        """The values that were compared with each of `limits`."""
        return dict(zip(self.limits, self._by_curve(self._judgement.statistics).T, strict=True))

    @property
    def chi2_u(self) -> Floats:
        return self.statistics["chi2_u"]

    @property
    def chi2_f(self) -> Floats:
        return self.statistics["chi2_f"]

    @cached_property
    def factors(self) -> Floats:
        """Curve × factor."""
        return self._by_curve(self._assessment.corrected.factors)

    @cached_property
    def filled_share(self) -> Floats:
        return self._assessment.filled_shares

    @property
    def reasons(self) -> list[list[str]]:
        return list(map(list, self._words["reasons"]))

    @property
    def message(self) -> list[str]:
        return list(self._words["message"])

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
        return Verdict.model_validate_json(self._rows[row])

    def to_polars(self) -> pl.DataFrame:
        """A row for each curve."""
        texts = {"series_id": self.series_id, "subject": self.subject, "decision": self.decision}
        numbers: Fields = {
            "p_value": self.p_value,
            **self.statistics,
            "filled_share": self.filled_share,
        }
        numbers |= {"score": self.score, "history": self.history}
        words = {"reasons": [", ".join(own) for own in self.reasons], "message": self.message}
        strings = dict.fromkeys(texts, pl.String)
        return pl.DataFrame(texts | numbers | words, schema_overrides=strings, nan_to_null=True)

    def _summary(self) -> list[str]:
        counts = Counter(self.decision.tolist())
        return [", ".join(f"{counts[name]:,} {name}" for name in sorted(_DECISIONS.tolist()))]

    @cached_property
    def _words(self) -> dict[str, list[Any]]:
        return words_of(self._assessment)

    @cached_property
    def _rows(self) -> list[bytes]:
        names = {"series_id": self.series_id, "subject": self.subject}
        return as_json(self._assessment, names | self._words)
