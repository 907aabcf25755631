"""From recordings to what a class model sees: prepared curves, or their change from a baseline."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from factorscreen.arrays import Bools, Floats, Ints
from factorscreen.series.faults import ADVICE, Fault
from factorscreen.series.prepared import Prepared
from factorscreen.series.series_set import SeriesSet, Texts
from factorscreen.series.visits import codes_of, visit_codes

NO_BASELINE, STATION_FAULT = "no_baseline", "station_fault"
RETAKE_ADVICE = {str(fault.name).lower(): advice for fault, advice in ADVICE.items()} | {
    NO_BASELINE: "This model compares a person with their own baseline, and there is none. "
    "Name the subject, and enrol a baseline for them first.",
    STATION_FAULT: "This station's readings of known people are too far from their histories to "
    "be corrected. Use another station, and have this one's device and lighting checked.",
}
# The faults that a station repeats with whoever it records.
SET_UP_FAULTS = ("times_backwards", "wrong_value_unit", "wrong_time_unit", "rate_too_low")


@dataclass(frozen=True)
class Measured:
    prepared: Prepared
    curves: Floats
    features: Floats
    judged: Bools
    baselines: Floats | None = None
    """The mean baseline curve of each row's subject, where the model uses one."""
    inflation: Floats | None = None
    """√(1 + 1/k) for a mean of k baseline visits: the divisor of each row's change."""

    @classmethod
    def of(cls, prepared: Prepared) -> Self:
        return cls(prepared, prepared.curves, prepared.features, prepared.faults == 0)

    def against(
        self,
        subjects: Texts,
        enrolled: Prepared,
        owners: Texts,
        visits: Ints,
        is_enrolled: Bools | None = None,
    ) -> Self:
        """Subtract from each row the mean of its subject's `enrolled` (baseline) curves.

        A row that `is_enrolled` itself is left out of its own baseline. The change from a mean of
        k `visits` has 1 + 1/k times the variance of one curve, and is scaled back by that, or
        people enrolled with fewer visits than the cohort would get more false alarms.
        """
        codes = subject_codes([*subjects, *owners])
        own, owner = codes[: len(subjects)], codes[len(subjects) :]
        measures = _sound(self.prepared)
        sums = np.zeros((len(codes), measures.shape[1]))
        np.add.at(sums, owner, _sound(enrolled))
        sums = sums[own]
        counts = np.bincount(owner[enrolled.faults == 0], minlength=len(codes))[own]
        if is_enrolled is not None:
            sums -= measures * is_enrolled[:, None]
            counts -= is_enrolled & self.judged
        divisors = np.maximum(counts, 1)[:, None]
        firsts = np.unique(visits[enrolled.faults == 0], return_index=True)[1]
        sittings = np.bincount(owner[enrolled.faults == 0][firsts], minlength=len(codes))[own, None]
        means, inflation = sums / divisors, np.sqrt(1 + 1 / sittings.clip(1, divisors))
        curves, features = np.hsplit((measures - means) / inflation, [self.curves.shape[1]])
        return replace(
            self,
            curves=curves,
            features=features,
            judged=self.judged & (counts > 0),
            baselines=means[:, : curves.shape[1]],
            inflation=inflation[:, 0],
        )

    def against_label(self, series: SeriesSet, baseline_label: str | None) -> Self:
        """Take the baselines from these same rows: those labelled `baseline_label`, if given."""
        if baseline_label is None:
            return self
        subjects = series.subjects
        is_enrolled = np.array([label == baseline_label for label in series.labels])
        owners = [
            s if enrolled else None for s, enrolled in zip(subjects, is_enrolled, strict=True)
        ]
        return self.against(subjects, self.prepared, owners, visit_codes(series), is_enrolled)

    @property
    def filled_shares(self) -> Floats:
        return self.prepared.bridged.round(4)

    def reasons(self, row: int) -> list[str]:
        """Why a row cannot be judged."""
        faults = Fault(int(self.prepared.faults[row]))
        return [str(fault.name).lower() for fault in faults] or [NO_BASELINE]


def subject_codes(subjects: Texts) -> Ints:
    """A number for each subject. A curve with no subject counts as a subject of its own."""
    return codes_of(place if subject is None else subject for place, subject in enumerate(subjects))


def _sound(prepared: Prepared) -> Floats:
    """Curves and features side by side, with zeros in the rows that have a fault."""
    return np.where(
        prepared.faults[:, None] == 0, np.hstack([prepared.curves, prepared.features]), 0
    )
