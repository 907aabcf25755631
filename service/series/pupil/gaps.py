"""Whether enough of a cleaned trace is left to judge it."""

import numpy as np

from service.series.faults import Fault
from service.series.kernels import Floats, Ints, kernel
from service.series.pupil.blinks import LONGEST_PADDING, SHORTEST_BLINK
from service.series.pupil.traces import DROPPED_ROW, Traces

LONGEST_BLINK = 0.25  # from the first lost sample to the last, before padding
LONGEST_BRIDGE = LONGEST_BLINK + 2 * LONGEST_PADDING
EDGE_SLACK = 0.075  # a station's clock may start or end this far inside the model's times
JITTER = 0.015
LOUDEST_NOISE = 0.3  # mm

_LOST, _BRIDGE, _HOLE, _LOST_EARLY, _EDGE, _BLINK, _NOISE = range(7)
_LIMITS, _FAULTS = map(
    np.array,
    zip(
        (0.25, Fault.TOO_MUCH_LOST),
        (LONGEST_BRIDGE, Fault.LONG_GAP),
        (SHORTEST_BLINK, Fault.BLINK_OVER_CONSTRICTION),
        (0.4, Fault.BLINK_OVER_CONSTRICTION),
        (EDGE_SLACK, Fault.GAP_AT_EDGE),
        (LONGEST_BLINK + JITTER, Fault.LONG_GAP),
        (LOUDEST_NOISE, Fault.TOO_NOISY),
        strict=True,
    ),
)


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
    _measure(times, counts, steps, span, constriction_end, DROPPED_ROW, findings)
    _compare(findings, _LIMITS, _FAULTS, faults)
    return faults, findings[:, _LOST].copy()


@kernel
def _measure(
    times: Floats,
    counts: Ints,
    steps: Floats,
    span: tuple[float, float],
    constriction_end: float,
    dropped_row: float,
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
        gaps = 0
        for i in range(count - 1):
            gaps += t[i + 1] - t[i] > dropped_row * step
        for i in range(count - 1 if gaps else 0):
            # A sample stands for half a step on either side.
            first, last = max(t[i] + step / 2, start), min(t[i + 1] - step / 2, end)
            if t[i + 1] - t[i] > dropped_row * step and last > first:
                lost += last - first
                found[_BRIDGE] = max(found[_BRIDGE], t[i + 1] - t[i] - step)
                hole = max(min(last, constriction_end) - max(first, 0.0), 0.0)
                found[_HOLE] = max(found[_HOLE], hole)
                found[_LOST_EARLY] += hole / constriction_end
        found[_LOST] = min(lost / (end - start), 1.0)


@kernel
def _compare(findings: Floats, limits: Floats, bits: Ints, faults: Ints) -> None:
    for row in range(len(faults)):
        for i in range(len(limits)):
            if findings[row, i] > limits[i]:
                faults[row] |= bits[i]
