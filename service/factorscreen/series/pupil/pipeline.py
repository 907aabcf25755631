"""The steps from a pupil recording to its curve and parameters, in order."""

import numpy as np

from factorscreen.arrays import Bools, Floats, Ints
from factorscreen.series.faults import Fault
from factorscreen.series.interpolation import interpolate
from factorscreen.series.prepared import Prepared, Recordings
from factorscreen.series.pupil.bins import Binning, fill_bins, scale_bins
from factorscreen.series.pupil.blinks import remove_blinks
from factorscreen.series.pupil.gaps import judge_losses
from factorscreen.series.pupil.parameters import (
    FEATURES,
    MEASURES,
    Reflex,
    measure_features,
    measure_parameters,
)
from factorscreen.series.pupil.planning import PupilPlan
from factorscreen.series.pupil.smoothing import at_places, gaussian, low_pass
from factorscreen.series.pupil.traces import read_traces
from factorscreen.series.tuning import Tuning

SAME_TIME = 1e-6  # seconds; about the precision of a Unix timestamp in float64
AT_AN_EDGE = Fault.GAP_AT_EDGE | Fault.TOO_SHORT


class Pipeline:
    def __init__(self, plan: PupilPlan, grid: Floats, smooth: bool, tuning: Tuning) -> None:
        self.plan, self.grid, self.smooth, self.tuning = plan, grid, smooth, tuning
        self.span = start, end = float(grid[0]), float(grid[-1])
        self.needed = start + tuning.edge_slack, end - tuning.edge_slack
        step = float(np.diff(grid).mean())
        self.window = start - step / 2, end + step / 2
        self.longest_step = max(tuning.longest_step, tuning.slower_than_model * step)
        self.binning = binning = Binning.around(start, end, tuning)
        self.model_bins = np.array([binning.first, binning.stop])
        places = binning.place(grid).clip(binning.first, binning.stop - 1)
        self.lower = np.minimum(places, binning.stop - 2).astype(np.uint32)
        self.shares = places - self.lower
        self.filter = gaussian(tuning.low_pass, tuning)
        self.sharp_filter = gaussian(tuning.sharp_low_pass, tuning)
        unit = plan.unit
        self.reflex = Reflex(
            binning.origin,
            binning.width,
            plan.constriction_end,
            unit.millimetre,
            unit.closed,
            tuning.packed,
        )

    def run(self, recordings: Recordings, keep_unsmoothed: bool) -> Prepared:
        """A row for each eye of each series.

        What is judged comes from the samples within the model's times, so that no fault outside
        them matters. A longer recording is read again, whole, for its parameters, and to bridge a
        blink that lies across the start or the end of those times.
        """
        prepared, cropped = self._run(recordings, self.window, keep_unsmoothed)
        if cropped.any():
            whole, _ = self._run(recordings, (-np.inf, np.inf), keep_unsmoothed)
            at_an_edge, sound = cropped & (prepared.faults & AT_AN_EDGE > 0), whole.faults == 0
            prepared.parameters[sound] = whole.parameters[sound]
            for own, other in zip(prepared, whole, strict=True):
                own[at_an_edge] = other[at_an_edge]
        return prepared

    def _run(
        self, recordings: Recordings, window: tuple[float, float], keep_unsmoothed: bool
    ) -> tuple[Prepared, Bools]:
        """Prepare the samples within `window`. Also marks the rows with samples outside it."""
        unit, constriction_end, tuning = self.plan.unit, self.plan.constriction_end, self.tuning
        traces, unreadable, cropped = read_traces(
            recordings, unit, window, self.needed, self.longest_step, tuning
        )
        reflex_end = constriction_end + tuning.late_reflex
        noises, blinks = remove_blinks(
            traces, unit.millimetre, reflex_end, self.needed, self.smooth, tuning
        )
        losses, bridged = judge_losses(traces, self.span, constriction_end, noises, blinks, tuning)
        faults = np.where(unreadable, unreadable, losses)
        traces.counts[faults != 0] = 0

        bins, spans = fill_bins(traces, self.binning, noises, tuning)
        model_spans = (spans[:, 1:] > 0) * self.model_bins
        smooth, curves = self._smoothed(bins, model_spans)
        if self.plan.rebasing and self.smooth:  # the published rule takes curves as they were sent
            scale_bins(bins, spans, self.plan.rebasing.gains(curves, unit, tuning), unit.closed)
            smooth, curves = self._smoothed(bins, model_spans)

        parameters = np.full((len(bins), len(MEASURES)), np.nan)
        whole = smooth if (spans == model_spans).all() else low_pass(bins, spans, self.filter)
        sharp = low_pass(bins, spans, self.sharp_filter)
        measure_parameters(bins, whole, sharp, spans, self.reflex, parameters)
        features = np.zeros((len(bins), len(FEATURES)))
        measure_features(bins, smooth, model_spans, self.reflex, features)
        features = features if self.plan.measures_size else features[:, 1:]

        unsmoothed = curves[:, :0]
        if keep_unsmoothed or not self.smooth:
            unsmoothed = interpolate(
                traces.times, traces.values, traces.counts, self.grid, SAME_TIME
            )
        curves = curves if self.smooth else unsmoothed
        return Prepared(curves, faults, parameters, features, bridged, unsmoothed), cropped

    def _smoothed(self, bins: Floats, spans: Ints) -> tuple[Floats, Floats]:
        """The low-passed bins, and the curves that they give at the model's times."""
        smooth = low_pass(bins, spans, self.filter)
        return smooth, at_places(smooth, spans, self.lower, self.shares)
