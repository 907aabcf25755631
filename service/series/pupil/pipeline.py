"""The steps from a pupil recording to its curve and parameters, in order."""

import numpy as np

from service.series.interpolation import interpolate
from service.series.kernels import Bools, Floats, Ints
from service.series.pupil.blinks import remove_blinks
from service.series.pupil.cells import Lattice, fill_cells
from service.series.pupil.gaps import EDGE_SLACK, judge_losses
from service.series.pupil.parameters import measure_features, measure_parameters
from service.series.pupil.planning import PupilPlan
from service.series.pupil.smoothing import at_places, gaussian, low_pass
from service.series.pupil.traces import read_traces, without_invalid
from service.series.series_set import Signal

LOW_PASS = gaussian(0.06)
SHARP_LOW_PASS = gaussian(0.035)  # for velocity and acceleration, which the other would flatten
LONGEST_STEP = 0.055  # 20 Hz, unless the model itself is slower
LATE_REFLEX = 0.5  # seconds after the cohort's constriction in which one may still be under way
SAME_TIME = 1e-6  # seconds; a clock that counts from 1970 is no more exact


class Pipeline:
    def __init__(self, plan: PupilPlan, grid: Floats, smooth: bool, signal: Signal) -> None:
        self.unit, self.constriction_end = plan.unit, float(plan.constriction_end)
        self.grid, self.smooth = grid, bool(smooth)
        self.span = float(grid[0]), float(grid[-1])
        self.needed = self.span[0] + EDGE_SLACK, self.span[1] - EDGE_SLACK
        self.longest_step = max(LONGEST_STEP, 1.25 * float(np.diff(grid).mean()))
        self.lattice = lattice = Lattice.around(*self.span)
        self.model_cells = np.array([lattice.first, lattice.stop])
        places = lattice.place(grid).clip(lattice.first, lattice.stop - 1)
        self.lower = np.minimum(places, lattice.stop - 2).astype(np.uint32)
        self.shares = places - self.lower
        # The baseline of a percentage is the same for everybody, but for noise.
        self.first_feature = 1 if signal == "pupil_percent" else 0

    def run(
        self, values: Floats, clock: Floats, lengths: Ints, onsets: Floats, valid: Bools | None
    ) -> tuple[Floats, Ints, Floats, Floats, Floats]:
        """The curve, faults, parameters, features and bridged share of each eye of each series."""
        unit, lattice, constriction_end = self.unit, self.lattice, self.constriction_end
        millimetre = float(unit.millimetre)
        values = without_invalid(values, valid)
        traces, unreadable = read_traces(
            values, clock, lengths, onsets, unit, self.needed, self.longest_step
        )
        noises, blinks = remove_blinks(
            traces, millimetre, constriction_end + LATE_REFLEX, self.needed, despike=self.smooth
        )
        losses, bridged = judge_losses(traces, self.span, constriction_end, noises, blinks)
        faults = np.where(unreadable, unreadable, losses)
        traces.counts[faults != 0] = 0

        cells, spans = fill_cells(traces, lattice, noises)
        whole, sharp = low_pass(cells, spans, LOW_PASS), low_pass(cells, spans, SHARP_LOW_PASS)
        parameters = measure_parameters(cells, whole, sharp, spans, lattice, unit, constriction_end)

        # What is judged sees only the model's times, however much more a station recorded.
        spans = (spans[:, 1:] > 0) * self.model_cells
        smooth = low_pass(cells, spans, LOW_PASS)
        features = measure_features(cells, smooth, spans, lattice, unit, constriction_end)
        if self.smooth:
            curves = at_places(smooth, spans, self.lower, self.shares)
        else:
            curves = interpolate(*traces[:3], self.grid, SAME_TIME)
        return curves, faults, parameters, features[:, self.first_feature :], bridged
