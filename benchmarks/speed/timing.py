"""How every speed figure is taken: ours and the peer in turns, in one process."""

import statistics
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass

SECONDS_PER_ROW = 3.0
LEAST_TURNS, MOST_TURNS = 3, 25


@dataclass(frozen=True)
class Row:
    work: str
    seconds: float
    peak_bytes: int | None = None
    peer: str | None = None
    peer_seconds: float | None = None
    target: float | None = None
    """The least speed-up over the peer that counts as met."""

    @property
    def speedup(self) -> float | None:
        return self.peer_seconds / self.seconds if self.peer_seconds else None


def compare(
    work: str,
    ours: Callable[[], object],
    peer: str | None = None,
    theirs: Callable[[], object] | None = None,
    target: float | None = None,
) -> Row:
    """Median times after a warm-up, and the peak memory of one more call of ours."""
    calls = [ours, theirs] if theirs else [ours]
    warm_up = sum(map(seconds_of, calls))
    turns = min(max(int(SECONDS_PER_ROW / warm_up), LEAST_TURNS), MOST_TURNS)
    timings = [[seconds_of(call) for call in calls] for _ in range(turns)]
    medians = [statistics.median(column) for column in zip(*timings, strict=True)]
    return Row(work, medians[0], _peak_bytes(ours), peer, medians[1] if theirs else None, target)


def seconds_of(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def _peak_bytes(call: Callable[[], object]) -> int:
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
