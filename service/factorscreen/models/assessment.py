"""The one path from recordings to decisions: measure, pool by visit, recall, correct, judge."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from factorscreen.arrays import Bools, Floats, Ints
from factorscreen.methods.class_model import (
    EFFECTS,
    Expectation,
    Judgement,
    Measures,
    Ranges,
    Visits,
)
from factorscreen.models.histories import Recall, expect, recall_nothing
from factorscreen.models.measuring import STATION_FAULT, Measured
from factorscreen.models.occasions import Occasion
from factorscreen.models.screener import Screener
from factorscreen.series.series_set import SeriesSet
from factorscreen.series.visits import codes_of, visit_codes

UNMEASURED = -1


@dataclass(frozen=True)
class Pooled:
    """The visits that have a curve which can be judged, in the order of their first such curves."""

    measured: Measured
    places: Ints
    """For each curve, its visit's place among them, or `UNMEASURED`."""
    rows: Ints
    """Each visit's first curve that can be judged."""
    measures: Measures

    def firsts(self) -> Iterator[tuple[int, int]]:
        """Each visit's place and its first curve, judged or not, which gives it its time."""
        places, rows = np.unique(self.places, return_index=True)
        return zip(places[places >= 0].tolist(), rows[places >= 0].tolist(), strict=True)


def pool_visits(
    screener: Screener, series: SeriesSet, measured: Measured, visits: Ints | None = None
) -> Pooled:
    """`visits` are codes from 0, as `visit_codes` gives them."""
    visits = visit_codes(series) if visits is None else visits
    rows, groups = np.flatnonzero(measured.judged), None
    part = slice(None) if len(rows) == len(series) else rows
    places = np.full(len(series), UNMEASURED)
    if visits.max(initial=-1) + 1 == len(series):
        places[visits[rows]] = np.arange(len(rows))
    else:
        places[visits[rows]] = own = codes_of(visits[rows].tolist())
        eyes = zip(own.tolist(), (series.eyes[row] for row in rows.tolist()), strict=True)
        groups, rows = Visits(own, codes_of(eyes)), rows[np.unique(own, return_index=True)[1]]
    measures = screener.model.measure(measured.curves[part], measured.features[part], groups)
    return Pooled(measured, places[visits], rows, measures)


@dataclass(frozen=True)
class Assessment:
    """Its arrays have a row for each visit of `pooled`."""

    screener: Screener
    pooled: Pooled
    offsets: Floats
    """The station's, for each of `EFFECTS`."""
    expected: Expectation

    @cached_property
    def corrected(self) -> Measures:
        return _corrected(self.screener, self.pooled.measures, self.offsets)

    @cached_property
    def judgement(self) -> Judgement:
        return self.screener.model.judge(self.corrected, self.expected)

    @cached_property
    def places(self) -> Ints:
        """As `pooled.places`, with `UNMEASURED` for every retake."""
        at_fault = np.append(self.screener.at_fault(self.offsets), False)
        return np.where(at_fault[self.pooled.places], UNMEASURED, self.pooled.places)

    @cached_property
    def departures(self) -> Floats:
        """From what was expected, for each of `EFFECTS`, after the station's correction."""
        traits, inflation = self.screener.model.profile.traits, self.pooled.measured.inflation
        if not traits:
            return np.zeros_like(self.offsets)
        departures = traits.departures(self.corrected.coordinates, self.expected)
        return departures if inflation is None else departures * inflation[self.pooled.rows, None]

    @property
    def filled_shares(self) -> Floats:
        """For each curve; NaN for one that was not judged."""
        measured = self.pooled.measured
        judged = measured.judged & (self.places != UNMEASURED)
        return np.where(judged, measured.filled_shares, np.nan)

    def ranges(self, places: Ints) -> Ranges:
        """What was expected of those visits, as their stations would read it."""
        visits, means, scales = self.expected.take(places)
        expected = Expectation(
            visits, self.screener.corrected(means, -self.offsets[places]), scales
        )
        return self.screener.model.ranges(self.pooled.measures.take(places), expected)

    def retake_reasons(self, row: int) -> list[str]:
        if self.pooled.places[row] == UNMEASURED:
            return self.pooled.measured.reasons(row)
        return [STATION_FAULT]

    def by_curve(self, values: Floats) -> Floats:
        """Each visit's `values` for each of its curves; NaN for a retake."""
        return np.concatenate([values, np.full((1, *values.shape[1:]), np.nan)])[self.places]


def assess(
    screener: Screener,
    series: SeriesSet,
    pooled: Pooled,
    recall: Recall = recall_nothing,
    *,
    received: Sequence[int] | None = None,
    offsets: Floats | None = None,
    accepted: Bools | None = None,
) -> Assessment:
    """The keywords have a row for each curve.

    `received` stands in for a missing `recorded_at`, `offsets` are those of the curves' stations,
    and `accepted` says which curves join their person's history, in place of their decisions.
    """
    model, rows, measures = screener.model, pooled.rows, pooled.measures
    offsets = np.zeros((len(rows), len(EFFECTS))) if offsets is None else offsets[rows]
    expected = Expectation.of_strangers(*measures.coordinates.shape)
    if model.remembers and any(series.subjects):
        now = time.time_ns() // 1000
        questions = {
            place: (subject, Occasion.of(series.recorded_at[row], series.visits[row], moment))
            for place, row in pooled.firsts()
            if (subject := series.subjects[row])
            for moment in [received[row] if received else now]
        }
        joining = None if accepted is None else accepted[rows]
        expected = expect(
            model,
            _corrected(screener, measures, offsets),
            questions,
            recall,
            joining,
            ~screener.at_fault(offsets),
        )
    return Assessment(screener, pooled, offsets, expected)


def _corrected(screener: Screener, measures: Measures, offsets: Floats) -> Measures:
    return measures._replace(coordinates=screener.corrected(measures.coordinates, offsets))
