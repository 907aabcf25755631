"""Drift: how soon a change of gain is flagged, and how often a sound station is."""

from collections.abc import Iterator

import numpy as np

import factorscreen as fs
from benchmarks.studies.common import fit, print_table, screen
from factorscreen.arrays import Floats, Ints
from factorscreen.methods.class_model import detect_drift
from factorscreen.series.pupil.simulator import draw_people, record, simulate, visit
from factorscreen.series.series_set import SeriesSet

STRIDE = 25
NEAR = 0.65
"""Around a reading that comes this close to the limit, every screening is read."""
BEFORE, WITHIN = 500, 200


def station(
    rng: np.random.Generator, model: fs.Model, gains: Floats, staff: int | None
) -> tuple[Floats, Ints]:
    """The factors and subjects of a screening for each of `gains`: of `staff`, or of strangers."""
    subjects = rng.integers(staff, size=len(gains)) if staff else np.arange(len(gains))
    series = record(rng, visit(rng, draw_people(rng, staff or len(gains)).take(subjects)))
    screened = screen(model, SeriesSet.of(series.values * gains[:, None, None], series.times))
    judged = screened.decision != "retake"
    return screened.factors[judged], subjects[judged]


def first_flag(model: fs.Model, factors: Floats, subjects: Ints, start: int = 0) -> int | None:
    """After how many screenings from `start` the station is first flagged."""

    def closeness(end: int) -> float:
        drift = detect_drift(model.screener.model, factors[:end], subjects[:end])
        return drift.statistic / drift.limit

    read = start
    for end in range(start + STRIDE, len(factors) + 1, STRIDE):
        if closeness(end) > NEAR:
            last = min(end + STRIDE, len(factors))
            for near in range(max(end - STRIDE, read) + 1, last + 1):
                if closeness(near) > 1:
                    return near - start
            read = last
    return None


def false_flags(
    rng: np.random.Generator, subjects: int, staff: int | None, stations: int, screenings: int
) -> int:
    """How many sound stations, each with a model of its own, are ever flagged."""
    models = (fit(simulate(rng, subjects)) for _ in range(stations))
    return sum(
        first_flag(each, *station(rng, each, np.ones(screenings), staff)) is not None
        for each in models
    )


def delays(rng: np.random.Generator, gain: float, staff: int | None, stations: int) -> Floats:
    """Screenings from a change of gain to its flag; infinite if more than `WITHIN`."""
    gains = np.repeat([1.0, gain], [BEFORE, WITHIN])
    models = (fit(simulate(rng, 500)) for _ in range(stations))
    found = [first_flag(each, *station(rng, each, gains, staff), BEFORE) for each in models]
    return np.array([delay or np.inf for delay in found])


def still_flagged(
    rng: np.random.Generator, staff: int | None, stations: int, cohort: int = 500, later: int = 1200
) -> int:
    """How many stations are flagged when read once, `later` screenings after a gain of 10%."""
    gains = np.repeat([1.0, 1.1], [BEFORE, later])
    models = (fit(simulate(rng, cohort)) for _ in range(stations))
    return sum(
        detect_drift(each.screener.model, *station(rng, each, gains, staff)).drifted
        for each in models
    )


def _rows(rng: np.random.Generator) -> Iterator[list[str]]:
    for staff in (None, 30):
        shifts = [delays(rng, gain, staff, 50) for gain in (0.9, 1.1)]
        yield [
            f"{staff} who recur" if staff else "all different",
            *(f"{np.isfinite(d).sum()} of 50, median {np.median(d):.0f}" for d in shifts),
            f"{still_flagged(rng, staff, 50)} of 50",
            f"{false_flags(rng, 500, staff, 100, 10_000)} of 100",
            f"{false_flags(rng, 25, staff, 25, 10_000)} of 25",
        ]


def _small_crews(rng: np.random.Generator) -> Iterator[list[str]]:
    for staff in (5, 6, 8, 10, 12):
        yield [str(staff), *(f"{still_flagged(rng, staff, 50, 200, n)} of 50" for n in (100, 1200))]


def main() -> None:
    heads = [
        "People",
        "Gain −10%",
        "Gain +10%",
        "Still, 1,200 later",
        "Sound",
        "Sound, model of 25 subjects",
    ]
    title = f"Stations flagged: within {WITHIN} screenings of a change, or ever in 10,000 if sound"
    print_table(title, heads, _rows(np.random.default_rng(4)))
    title = "Small crews, a model of 200 subjects: flagged when read once after a gain of 10%"
    print_table(
        title,
        ["People", "100 screenings later", "1,200 later"],
        _small_crews(np.random.default_rng(5)),
    )
