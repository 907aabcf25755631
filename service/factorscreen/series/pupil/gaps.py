"""Whether enough of a cleaned trace is left to judge it."""

import numpy as np

from factorscreen.arrays import Floats, Ints
from factorscreen.series.faults import Fault
from factorscreen.series.interpolation import MOST_LOST
from factorscreen.series.kernels import kernel
from factorscreen.series.pupil.blinks import LONGEST_PADDING, SHORTEST_BLINK
from factorscreen.series.pupil.traces import GAP_SECONDS, GAP_STEPS, Traces

LONGEST_BLINK = 0.25  # from the first lost sample to the last, before padding
LONGEST_BRIDGE = LONGEST_BLINK + 2 * LONGEST_PADDING  # between the samples that are left
EDGE_SLACK = 0.075  # a station's clock may start or end this far inside the model's times
JITTER = 0.015
MOST_HIDDEN = 0.4  # of the constriction, lost in pieces that are each too short for a blink
LOUDEST_NOISE = 0.3  # mm

# What is measured of each trace: its limit, and the fault that lies beyond.
_LOST, _BRIDGE, _BLINK, _HOLE, _HIDDEN, _EDGE, _NOISE = range(7)
_RULES = {
    _LOST: (MOST_LOST, Fault.TOO_MUCH_LOST),
    _BRIDGE: (LONGEST_BRIDGE, Fault.LONG_GAP),
    _BLINK: (LONGEST_BLINK + JITTER, Fault.LONG_GAP),
    _HOLE: (SHORTEST_BLINK, Fault.BLINK_OVER_CONSTRICTION),
    _HIDDEN: (MOST_HIDDEN, Fault.BLINK_OVER_CONSTRICTION),
    _EDGE: (EDGE_SLACK, Fault.GAP_AT_EDGE),
    _NOISE: (LOUDEST_NOISE, Fault.TOO_NOISY),
}
_LIMITS = np.array([limit for limit, _ in _RULES.values()])
_FAULTS = np.array([fault for _, fault in _RULES.values()])


def judge_losses(
    traces: Traces,
    span: tuple[float, float],
    constriction_end: float,
    noises: Floats,
    longest_blinks: Floats,
) -> tuple[Ints, Floats]:
    """The faults of each trace, and the share of `span` that it lacks."""
    findings = np.zeros((len(noises), len(_LIMITS)))
    findings[:, _BLINK], findings[:, _NOISE] = longest_blinks, noises
    faults = np.zeros(len(noises), np.int64)
    times, _, counts, steps = traces
    shortest_gaps = np.maximum(GAP_STEPS * steps, GAP_SECONDS)
    _measure(times, counts, steps, shortest_gaps, span, constriction_end, findings)
    _compare(findings, _LIMITS, _FAULTS, faults)
    return faults, findings[:, _LOST].copy()


@kernel
def _measure(
    times: Floats,
    counts: Ints,
    steps: Floats,
    shortest_gaps: Floats,
    span: tuple[float, float],
    constriction_end: float,
    findings: Floats,
) -> None:
    start, end = span
    for row in range(len(counts)):
        t, count, step, found = times[row], counts[row], steps[row], findings[row]
        if count < 2:
            found[_LOST] = 1.0
            continue
        early, late = max(t[0] - start, 0.0), max(end - t[count - 1], 0.0)
        found[_EDGE] = max(early, late)
        lost = max(early - step, 0.0) + max(late - step, 0.0)
        gap, gaps = shortest_gaps[row], 0
        for i in range(count - 1):
            gaps += t[i + 1] - t[i] > gap
        for i in range(count - 1 if gaps else 0):
            # A sample stands for half a step on either side.
            first, last = max(t[i] + step / 2, start), min(t[i + 1] - step / 2, end)
            if t[i + 1] - t[i] > gap and last > first:
                lost += last - first
                if t[i] < end - EDGE_SLACK and t[i + 1] > start + EDGE_SLACK:
                    found[_BRIDGE] = max(found[_BRIDGE], t[i + 1] - t[i])
                hole = max(min(last, constriction_end) - max(first, 0.0), 0.0)
                found[_HOLE] = max(found[_HOLE], hole)
                found[_HIDDEN] += hole / constriction_end
        found[_LOST] = min(lost / (end - start), 1.0)


@kernel
def _compare(findings: Floats, limits: Floats, bits: Ints, faults: Ints) -> None:
    for row in range(len(faults)):
        for i in range(len(limits)):
            if findings[row, i] > limits[i]:
                faults[row] |= bits[i]
