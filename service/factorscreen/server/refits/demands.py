"""What a version asks of the stations that the active one does not. It needs no records."""

from collections.abc import Iterator

import numpy as np

from factorscreen.models.screener import Screener
from factorscreen.server.models.catalog import Version
from factorscreen.server.service import Service


def new_demands(service: Service, candidate: Version) -> Iterator[str]:
    active = service.catalog.version(candidate.name)
    new, old = candidate.screener, active.screener
    this, that = f"Version {candidate.number}", f"version {active.number}"
    if new.setup != old.setup:
        yield (
            f"{this} takes {_setup(new)}, and {that} takes {_setup(old)}. "
            "Curves that do not match are refused."
        )
    times, before = new.preparation.times, old.preparation.times
    beyond = np.array([before[0] - times[0], times[-1] - before[-1]])
    slack = 1.5 * np.ptp(before) / len(before)  # cohorts of one device may differ by a sample
    if (abs(beyond) > slack).any():
        retakes = " A recording that falls short becomes a retake." * bool((beyond > slack).any())
        yield f"{this} judges the times {_span(new)}, and {that} {_span(old)}.{retakes}"
    if new.baseline_label and not (old.baseline_label and new.setup == old.setup):
        yield (
            f"{this} needs each person's baseline. People enrolled for it: "
            f"{service.baselines.count(candidate):,}. Everyone else gets a retake."
        )


def _setup(screener: Screener) -> str:
    protocol = f"the protocol {screener.protocol!r}" if screener.protocol else "any protocol"
    return f"{screener.preparation.signal} ({', '.join(screener.variables)}) under {protocol}"


def _span(screener: Screener) -> str:
    first, last = screener.preparation.times[[0, -1]]
    return f"from {first:.4g} to {last:.4g}" + (" s" if screener.preparation.pupil else "")
