"""The constants of the preparation. A model stores its own, so edits affect only new fits."""

from collections.abc import Sequence
from dataclasses import asdict, astuple, dataclass
from functools import cached_property

import numpy as np


@dataclass(frozen=True)
class Tuning:
    """Times are in seconds, sizes in mm and speeds in mm/s; other units are scaled to them."""

    # What may be missing
    most_lost: float = 0.25  # share of the model's span
    longest_generic_gap: float = 0.05  # share of the span; two samples may always be missing
    longest_blink: float = 0.25  # from the first lost sample to the last, before padding
    most_hidden: float = 0.4  # share of the constriction, lost in pieces too short for a blink
    edge_slack: float = 0.075  # a clock may start or end this far inside the model's times
    loudest_noise: float = 0.3

    # The clock
    not_seconds: float = 0.4  # a longer step is in milliseconds, or counts samples
    longest_step: float = 0.055  # 18 Hz, unless the model itself is slower
    slower_than_model: float = 1.25  # the longest step then, as a multiple of the model's
    jitter: float = 0.015
    gap_steps: float = 1.75  # an interval is a gap if it is longer than this many steps,
    gap_seconds: float = 0.02  # and than this
    main_run: float = 0.9  # share of the samples that a clock must give before it steps back

    # Spikes: lone samples that stand out by a margin plus a multiple of the noise
    spike_margin: float = 0.03
    spike_noises: float = 5.0
    brisk_constriction: float = 8.0  # a spike's neighbours differ by no more than this allows

    # Blinks. One that is not flagged shows as a jump, faster than any pupil, and a jump back.
    shortest_blink: float = 0.075  # a shorter loss is the tracker's, and needs no padding
    padding: float = 0.05
    longest_padding: float = 0.15
    lid_speed: float = 2.5  # padding goes on while the size changes faster than this
    lid_seconds: float = 0.03  # that speed is measured over this time,
    lid_noises: float = 2.0  # and must exceed the noise by this multiple
    jump_seconds: float = 0.05
    fastest_dilation: float = 3.0
    fastest_drift: float = 4.0  # of a fall outside the reflex
    fastest_constriction: float = 20.0
    late_reflex: float = 0.5  # a reflex may last this much longer than the cohort's
    jump_margin: float = 0.05
    jump_noises: float = 5.0
    jumps_apart: float = 0.4  # the jump back is looked for within this time
    least_jump_back: float = 0.4  # share of the first jump
    lone_jump: float = 0.6  # a higher one with none back is a closed lid or a tracker's error

    # Binning, bridging and smoothing
    bin_seconds: float = 0.02
    lead_seconds: float = 0.2  # parameters are measured from this long before the flash,
    latest_seconds: float = 15.0  # until this long after it
    short_gap: float = 0.09  # a straight line bridges up to this, and a cubic beyond
    flank: float = 0.2  # the time on each side of a gap that gives the cubic's level and slope
    usual_bend: float = 0.3  # by how much a flank's true slope differs from the chord's
    low_pass: float = 0.06  # the standard deviation of a Gaussian filter
    sharp_low_pass: float = 0.035  # for velocity and acceleration, which the other would flatten
    filter_reach: float = 0.2  # both are truncated here

    # Parameters and features
    baseline_seconds: float = 0.2
    shortest_baseline: float = 0.1
    smallest_baseline: float = 0.1  # for rebasing, which divides by it
    least_response: float = 0.1  # a smaller fall is hippus, and has no latency or speed
    late_minimum: float = 1.5  # the minimum is sought until this long after the cohort's
    onset_share: float = 0.9  # of the peak acceleration, at which the latency is read
    dilation_seconds: float = 1.0
    shortest_dilation: float = 0.5
    quick_phase_end: float = 0.25  # share of the peak velocity of the dilation
    recovery_from: float = 0.5  # the recovered share is read between these times
    recovery_to: float = 1.5  # after the cohort's constriction

    @property
    def longest_bridge(self) -> float:
        """Between the samples that are left of a padded blink."""
        return self.longest_blink + 2 * self.longest_padding

    @cached_property
    def packed(self) -> "Packed":
        """An array of one record with these fields: the cheapest argument for a compiled loop."""
        return np.array([astuple(self)], [(name, float) for name in asdict(self)])  # type: ignore[return-value]

    @property
    def is_sound(self) -> bool:
        """The compiled loops check no bounds, and a model may come from an edited file."""
        bounded = all(0 < value <= 100 for value in astuple(self))
        return bounded and 0.005 <= self.bin_seconds <= self.filter_reach <= 0.3


Packed = Sequence[Tuning]
