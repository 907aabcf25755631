"""The steps from a pupil recording to its curve and parameters, in order."""

import numpy as np

from factorscreen.arrays import Bools, Floats, Ints
from factorscreen.series.faults import Fault
from factorscreen.series.interpolation import interpolate
from factorscreen.series.prepared import Prepared
from factorscreen.series.pupil.blinks import remove_blinks
from factorscreen.series.pupil.cells import Lattice, fill_cells, scale_cells
from factorscreen.series.pupil.gaps import EDGE_SLACK, judge_losses
from factorscreen.series.pupil.parameters import measure_features, measure_parameters
from factorscreen.series.pupil.planning import PupilPlan
from factorscreen.series.pupil.rebasing import Rebasing
from factorscreen.series.pupil.smoothing import at_places, gaussian, low_pass
from factorscreen.series.pupil.traces import read_traces

LOW_PASS = gaussian(0.06)
SHARP_LOW_PASS = gaussian(0.035)  # for velocity and acceleration, which the other would flatten
LONGEST_STEP = 0.055  # 20 Hz, unless the model itself is slower
LATE_REFLEX = 0.5  # seconds after the cohort's constriction in which one may still be under way
SAME_TIME = 1e-6  # seconds; a clock that counts from 1970 is no more exact
AT_AN_EDGE = Fault.GAP_AT_EDGE | Fault.TOO_SHORT


class Pipeline:
    def __init__(self, plan: PupilPlan, grid: Floats, smooth: bool) -> None:
        self.unit, self.constriction_end = plan.unit, float(plan.constriction_end)
        self.grid, self.smooth = grid, bool(smooth)
        self.span = float(grid[0]), float(grid[-1])
        self.needed = self.span[0] + EDGE_SLACK, self.span[1] - EDGE_SLACK
        step = float(np.diff(grid).mean())
        self.window = self.span[0] - step / 2, self.span[1] + step / 2
        self.longest_step = max(LONGEST_STEP, 1.25 * step)
        self.lattice = lattice = Lattice.around(*self.span)
        self.model_cells = np.array([lattice.first, lattice.stop])
        places = lattice.place(grid).clip(lattice.first, lattice.stop - 1)
        self.lower = np.minimum(places, lattice.stop - 2).astype(np.uint32)
        self.shares = places - self.lower
        self.first_feature = 0 if plan.measures_size else 1
        # The published rule takes curves as they were sent.
        self.rebasing = plan.rebasing if smooth else None

    def run(self, values: Floats, clock: Floats, lengths: Ints, onsets: Floats) -> Prepared:
        """A row for each eye of each series.

        What is judged comes from the samples within the model's times, so that no fault outside
        them matters. A longer recording is read again, whole, for its parameters, and to bridge a
        blink that lies across the start or the end of those times.
        """
        prepared, cropped = self._run(values, clock, lengths, onsets, self.window)
        if cropped.any():
            whole, _ = self._run(values, clock, lengths, onsets, (-np.inf, np.inf))
            at_an_edge, sound = cropped & (prepared.faults & AT_AN_EDGE > 0), whole.faults == 0
            prepared.parameters[sound] = whole.parameters[sound]
            for own, other in zip(prepared, whole, strict=True):
                own[at_an_edge] = other[at_an_edge]
        return prepared

    def _run(
        self,
        values: Floats,
        clock: Floats,
        lengths: Ints,
        onsets: Floats,
        window: tuple[float, float],
    ) -> tuple[Prepared, Bools]:
        """From the samples within `window`. Also gives the rows that have others."""
        unit, lattice, constriction_end = self.unit, self.lattice, self.constriction_end
        millimetre = float(unit.millimetre)
        traces, unreadable, cropped = read_traces(
            values, clock, lengths, onsets, unit, window, self.needed, self.longest_step
        )
        noises, blinks = remove_blinks(
            traces, millimetre, constriction_end + LATE_REFLEX, self.needed, despike=self.smooth
        )
        losses, bridged = judge_losses(traces, self.span, constriction_end, noises, blinks)
        faults = np.where(unreadable, unreadable, losses)
        traces.counts[faults != 0] = 0

        cells, spans = fill_cells(traces, lattice, noises)
        model_spans = (spans[:, 1:] > 0) * self.model_cells
        if self.rebasing:
            self._rebase(cells, spans, model_spans, self.rebasing)
        whole, sharp = low_pass(cells, spans, LOW_PASS), low_pass(cells, spans, SHARP_LOW_PASS)
        parameters = measure_parameters(cells, whole, sharp, spans, lattice, unit, constriction_end)

        smooth = low_pass(cells, model_spans, LOW_PASS)
        features = measure_features(cells, smooth, model_spans, lattice, unit, constriction_end)
        if self.smooth:
            curves = at_places(smooth, model_spans, self.lower, self.shares)
        else:
            curves = interpolate(*traces[:3], self.grid, SAME_TIME)
        features = features[:, self.first_feature :]
        return Prepared(curves, faults, parameters, features, bridged), cropped

    def _rebase(self, cells: Floats, spans: Ints, model_spans: Ints, rebasing: Rebasing) -> None:
        smooth = low_pass(cells, model_spans, LOW_PASS)
        gains = rebasing.gains(at_places(smooth, model_spans, self.lower, self.shares), self.unit)
        scale_cells(cells, spans, gains, float(self.unit.closed))
