"""Screening, fitting and factor analysis, beside ddsimca, scikit-learn and statsmodels."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from ddsimca import ddsimca
from sklearn.decomposition import FactorAnalysis
from statsmodels.multivariate.factor import Factor

import factorscreen as fs
from benchmarks.speed.timing import Row, compare
from factorscreen.series.pupil.simulator import simulate

FACTORS, VISITS = 3, 4
SIGNALS = ("pupil_mm", "generic")
TIMES = simulate(np.random.default_rng(0), 1).clock[0]


def rows(rng: np.random.Generator) -> Iterator[Row]:
    yield from _screening(rng)
    for count in (544, 5_440, 54_400):
        yield from _fitting(rng, count)
    for people in (544, 1_360, 13_600):
        yield from _with_history(rng, people)


def _curves(rng: np.random.Generator, count: int) -> np.ndarray:
    return simulate(rng, count).values[..., 0]


def _fit(curves: np.ndarray, signal: str, **fields: Any) -> fs.Model:
    return fs.fit(curves, signal=signal, times=TIMES, factors=FACTORS, **fields)


def _labelled(curves: np.ndarray) -> pd.DataFrame:
    table = pd.DataFrame(curves)
    table.insert(0, "class", "healthy")
    return table


def _screening(rng: np.random.Generator) -> Iterator[Row]:
    """As pupils the curves are also cleaned and measured, which no peer does."""
    cohort, new = _curves(rng, 544), _curves(rng, 100_000)
    theirs = ddsimca(_labelled(cohort), FACTORS)
    for signal in SIGNALS:
        ours = _fit(cohort, signal)
        for count in (1, 10_000, 100_000):
            yield compare(
                f"Screen {count:,} × 155 as {signal}",
                lambda ours=ours, count=count: ours.screen(new[:count]).decision,
                "ddsimca",
                partial(theirs.predict, pd.DataFrame(new[:count])),
                None if count == 100_000 else 2,
            )


def _fitting(rng: np.random.Generator, count: int) -> Iterator[Row]:
    curves, size = _curves(rng, count), f"{count:,} × 155"
    target = None if count == 5_440 else 2
    for signal in SIGNALS:
        work, fit = (
            f"Fit with calibration and report, {size} as {signal}",
            partial(_fit, curves, signal),
        )
        yield compare(
            work, fit, "scikit-learn", partial(FactorAnalysis(FACTORS).fit, curves), target
        )
        simca = partial(ddsimca, _labelled(curves), FACTORS)
        yield compare(work, fit, "ddsimca", simca, 2 if count > 5_440 else None)
    yield compare(
        f"Factor analysis by principal axes, {size}",
        partial(fs.factor, curves, factors=FACTORS),
        "statsmodels",
        lambda: Factor(curves, FACTORS, method="pa").fit(),
        target,
    )


def _with_history(rng: np.random.Generator, people: int) -> Iterator[Row]:
    """The peers are given the curves alone: they know no people, visits or dates."""
    crew, size = simulate(rng, people, visits=VISITS), f"{people:,} people × {VISITS} visits"
    curves, target = crew.values[..., 0], None if people == 1_360 else 2
    fields = {"subjects": crew.subjects, "visits": crew.visits, "recorded_at": crew.recorded_at}
    work, fit = f"Fit with history, {size}", partial(_fit, curves, "pupil_mm", **fields)
    yield compare(work, fit, "scikit-learn", partial(FactorAnalysis(FACTORS).fit, curves), target)
    simca = partial(ddsimca, _labelled(curves), FACTORS)
    yield compare(work, fit, "ddsimca", simca, target if people > 544 else None)
    yield compare(
        f"Screen {size}, each with their history", partial(_decide, fit(), curves, fields)
    )


def _decide(model: fs.Model, curves: np.ndarray, fields: dict[str, Any]) -> np.ndarray:
    return model.screen(curves, **fields).decision
