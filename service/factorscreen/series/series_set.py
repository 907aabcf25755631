"""Many series in one padded array, the internal representation of all series."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from factorscreen.errors import Refusal
from factorscreen.limits import MAX_MAGNITUDE
from factorscreen.series.padding import pad_flags

Signal = Literal["pupil_mm", "pupil_percent", "pupil_arbitrary", "generic"]
DateUnit = Literal["years", "days", "seconds"]
Texts = Sequence[str | None]

TEXT_FIELDS = ("ids", "subjects", "labels", "eyes", "visits", "recorded_at")
SOLE_VARIABLE = "value"
UNIX_TIME = 1e9  # seconds; a clock that reads more counts from 1970


def default_variables(width: int) -> list[str]:
    return [SOLE_VARIABLE] if width == 1 else [f"v{j + 1}" for j in range(width)]


@dataclass(frozen=True)
class SeriesSet:
    """Series as they were sent: nothing is cleaned or aligned. Build one with `of`."""

    values: NDArray[np.float64]
    """Series × time × variable, C-contiguous. NaN is a missing sample, or lies past the length."""
    times: NDArray[np.float64] | None
    """One row that all series share, or one a series, padded with NaN. None if none were given."""
    lengths: NDArray[np.int64]
    onsets: NDArray[np.float64]
    """The flash's time on each series' own clock."""
    valid: NDArray[np.bool_] | None
    """Series × time: the device's validity flags, where it gave any."""
    variables: Sequence[str]
    ids: Texts
    subjects: Texts
    labels: Texts
    eyes: Texts
    visits: Texts
    """A subject's curves with the same one are one sitting."""
    recorded_at: Texts
    """ISO 8601 (see `timestamps`). What an earlier release stored may be any text."""
    flagged: NDArray[np.bool_] | None = None
    """Which series came with validity flags, where only some did."""
    date_unit: DateUnit | None = None
    """What `times` count, where they are dates: years, or days or seconds since 1970."""

    @classmethod
    def of(
        cls,
        values: NDArray[np.float64],
        times: NDArray[np.float64] | None = None,
        *,
        lengths: NDArray[np.int64] | None = None,
        onsets: NDArray[np.float64] | None = None,
        valid: NDArray[np.bool_] | None = None,
        variables: Sequence[str] | None = None,
        **others: Any,
    ) -> Self:
        """A checked set from `values` of series × time (× variable), and any other fields."""
        values = np.ascontiguousarray(np.atleast_3d(values), dtype=np.float64)
        if values.ndim > 3:
            raise Refusal(
                "wrong_shape",
                f"The values have {values.ndim} axes, not series × time (× variable).",
            )
        count, length, width = values.shape
        if times is not None:
            times = np.ascontiguousarray(np.atleast_2d(times), dtype=np.float64)
            if len(times) == count > 1 and (times == times[0]).all():
                times = times[:1].copy()
        if variables is None:
            variables = default_variables(width)
        blank: Any = [None] * count
        made = cls(
            values=values,
            times=times,
            lengths=np.full(count, length, np.int64) if lengths is None else lengths,
            onsets=np.zeros(count) if onsets is None else onsets,
            valid=valid,
            variables=variables,
            **dict.fromkeys(TEXT_FIELDS, blank)
            | {k: v for k, v in others.items() if v is not None},
        )
        made._check_shapes()
        made._check_magnitudes()
        if made.date_unit and (times is None or made.onsets.any()):
            return replace(made, date_unit=None)  # a time from an onset is no date
        return made

    def __len__(self) -> int:
        return len(self.values)

    @property
    def nbytes(self) -> int:
        """About what it takes to store: the padded arrays, and the texts."""
        arrays = self.values, self.times, self.lengths, self.onsets, self.valid, self.flagged
        texts = chain(self.variables, *(getattr(self, name) for name in TEXT_FIELDS))
        text_bytes = sum(map(len, map(str.encode, filter(None, texts))))
        return text_bytes + sum(array.nbytes for array in arrays if array is not None)

    @property
    def clock(self) -> NDArray[np.float64]:
        """`times`, or the sample numbers from 1 where none were given."""
        if self.times is None:
            return np.arange(1.0, self.values.shape[1] + 1)[None]
        return self.times

    @property
    def trusted_values(self) -> NDArray[np.float64]:
        """`values`, with NaN where the device flagged a sample as not valid."""
        if self.valid is None:
            return self.values
        return np.where(self.valid[..., None], self.values, np.nan)

    def flags_of(self, row: int) -> NDArray[np.bool_] | None:
        if self.valid is None or (self.flagged is not None and not self.flagged[row]):
            return None
        return self.valid[row, : self.lengths[row]]

    def times_of(self, row: int) -> NDArray[np.float64]:
        clock = self.clock
        return clock[row if len(clock) > 1 else 0, : self.lengths[row]]

    def name_of(self, row: int) -> str:
        """How a message names a series: by its id, or else by its place, from 1."""
        return f"series {self.ids[row]!r}" if self.ids[row] else f"series number {row + 1}"

    def take(self, rows: Sequence[int] | NDArray[np.int64]) -> Self:
        """The series at `rows`, without the padding that only the others needed."""
        rows = np.asarray(rows, dtype=np.int64)
        length = int(self.lengths[rows].max(initial=0))
        times = self.times
        if times is not None:
            times = times[rows if len(times) > 1 else slice(None), :length]
        places = rows.tolist()
        return self.of(
            self.values[rows, :length],
            times,
            lengths=self.lengths[rows],
            onsets=self.onsets[rows],
            valid=None if self.valid is None else self.valid[rows, :length],
            flagged=None if self.flagged is None else self.flagged[rows],
            date_unit=self.date_unit,
            variables=self.variables,
            **{name: list(map(getattr(self, name).__getitem__, places)) for name in TEXT_FIELDS},
        )

    def followed_by(self, other: Self) -> Self:
        """Both sets' series, which have the same variables."""
        parts = self, other
        lengths = np.concatenate([part.lengths for part in parts])
        values = np.full((len(lengths), lengths.max(initial=0), len(self.variables)), np.nan)
        times = np.full(values.shape[:2], np.nan)
        for part, rows in zip(parts, (slice(len(self)), slice(len(self), None)), strict=True):
            values[rows, : part.values.shape[1]] = part.values
            times[rows, : part.values.shape[1]] = part.clock
        times[np.arange(times.shape[1]) >= lengths[:, None]] = np.nan
        texts: dict[str, Any] = {
            name: [*getattr(self, name), *getattr(other, name)] for name in TEXT_FIELDS
        }
        flags = [part.flags_of(row) for part in parts for row in range(len(part))]
        return self.of(
            values,
            times,
            lengths=lengths,
            onsets=np.append(self.onsets, other.onsets),
            date_unit=self.date_unit,
            variables=self.variables,
            **pad_flags(flags, lengths.tolist()) | texts,
        )

    def with_variables(self, names: Sequence[str]) -> Self:
        """Only the variables in `names`, in that order."""
        if list(names) == list(self.variables):
            return self
        for name in names:
            if name not in self.variables:
                raise Refusal(
                    "unknown_variable",
                    f"There is no variable {name!r}. Choose from {list(self.variables)}.",
                )
        columns = [self.variables.index(name) for name in names]
        return replace(self, values=self.values.take(columns, axis=2), variables=list(names))

    def _check_shapes(self) -> None:
        """The compiled loops check no bounds, and a short list would misname the series."""
        count, length, width = self.values.shape
        clock = self.clock
        sizes = {
            "times": (clock.shape, (1 if len(clock) == 1 else count, length)),
            "lengths": (self.lengths.shape, (count,)),
            "onsets": (self.onsets.shape, (count,)),
            "variables": ((len(self.variables),), (width,)),
            **{name: ((len(getattr(self, name)),), (count,)) for name in TEXT_FIELDS},
        }
        if self.valid is not None:
            sizes["valid"] = self.valid.shape, (count, length)
        for name, (shape, expected) in sizes.items():
            if shape != expected:
                raise Refusal(
                    "length_mismatch",
                    f"`{name}` has the shape {shape}, but {count} series of {length} samples and "
                    f"{width} variables need {expected}.",
                )
        if count and not 0 <= self.lengths.min() <= self.lengths.max() <= length:
            raise Refusal("length_mismatch", f"`lengths` must lie from 0 to {length}.")

    def _check_magnitudes(self) -> None:
        for what, array in (("value", self.values), ("time", self.times), ("onset", self.onsets)):
            # The sum of squares clears nearly every array in one quick pass.
            if array is None or np.vdot(array, array) <= MAX_MAGNITUDE**2:
                continue
            # fmax and fmin pass over NaN and make no copy.
            high, low = np.fmax.reduce(array, axis=None), np.fmin.reduce(array, axis=None)
            if high > MAX_MAGNITUDE or low < -MAX_MAGNITUDE:
                place = np.argwhere(np.abs(array) > MAX_MAGNITUDE)[0]
                sample = f" at sample {place[1] + 1}" if array.ndim > 1 else ""
                raise Refusal(
                    "not_finite",
                    f"The {what} of {self.name_of(int(place[0]))}{sample} is infinite or beyond "
                    f"±{MAX_MAGNITUDE:g}. Send a finite number, or null for a missing value.",
                )
