"""Whether enough of a cleaned trace is left to judge it."""

import numpy as np

from factorscreen.arrays import Floats, Ints
from factorscreen.series.faults import Fault
from factorscreen.series.kernels import kernel
from factorscreen.series.pupil.traces import Traces
from factorscreen.series.tuning import Packed, Tuning

# What is measured of each trace, and the fault that it gets for exceeding that limit.
_LOST, _BRIDGE, _BLINK, _HOLE, _HIDDEN, _EDGE, _NOISE = range(7)
_FAULTS = np.array(
    [
        Fault.TOO_MUCH_LOST,
        *[Fault.LONG_GAP] * 2,
        *[Fault.BLINK_OVER_CONSTRICTION] * 2,
        Fault.GAP_AT_EDGE,
        Fault.TOO_NOISY,
    ]
)


def judge_losses(
    traces: Traces,
    span: tuple[float, float],
    constriction_end: float,
    noises: Floats,
    longest_blinks: Floats,
    tuning: Tuning,
) -> tuple[Ints, Floats]:
    """The faults of each trace, and the share of `span` that it lacks."""
    limits = (
        tuning.most_lost,
        tuning.longest_bridge,
        tuning.longest_blink + tuning.jitter,
        tuning.shortest_blink,
        tuning.most_hidden,
        tuning.edge_slack,
        tuning.loudest_noise,
    )
    findings = np.zeros((len(noises), len(limits)))
    findings[:, _BLINK], findings[:, _NOISE] = longest_blinks, noises
    _measure(traces, span, constriction_end, findings, tuning.packed)
    return np.bitwise_or.reduce((findings > limits) * _FAULTS, axis=1), findings[:, _LOST].copy()


@kernel
def _measure(
    traces: Traces,
    span: tuple[float, float],
    constriction_end: float,
    findings: Floats,
    packed: Packed,
) -> None:
    tuning = packed[0]
    times, _, counts, steps = traces
    start, end = span
    for row in range(len(counts)):
        t, count, step, found = times[row], counts[row], steps[row], findings[row]
        if count < 2:
            found[_LOST] = 1.0
            continue
        early, late = max(t[0] - start, 0.0), max(end - t[count - 1], 0.0)
        found[_EDGE] = max(early, late)
        lost = max(early - step, 0.0) + max(late - step, 0.0)
        gap, gaps = max(tuning.gap_steps * step, tuning.gap_seconds), 0
        for i in range(count - 1):
            gaps += t[i + 1] - t[i] > gap
        for i in range(count - 1 if gaps else 0):
            # A sample stands for half a step on either side.
            first, last = max(t[i] + step / 2, start), min(t[i + 1] - step / 2, end)
            if t[i + 1] - t[i] > gap and last > first:
                lost += last - first
                if t[i] < end - tuning.edge_slack and t[i + 1] > start + tuning.edge_slack:
                    found[_BRIDGE] = max(found[_BRIDGE], t[i + 1] - t[i])
                hole = max(min(last, constriction_end) - max(first, 0.0), 0.0)
                found[_HOLE] = max(found[_HOLE], hole)
                found[_HIDDEN] += hole / constriction_end
        found[_LOST] = min(lost / (end - start), 1.0)
