"""Scoring, fitting and principal axes, beside ddsimca, scikit-learn and statsmodels."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from ddsimca import ddsimca
from sklearn.decomposition import FactorAnalysis
from statsmodels.multivariate.factor import Factor

from benchmarks.speed.timing import Row, compare
from factorscreen.methods.class_model import Cohort, FitSettings, fit_class_model
from factorscreen.methods.class_model.moments import Moments
from factorscreen.methods.extraction import extract
from factorscreen.series.preparation import plan_preparation
from factorscreen.series.pupil.simulator import simulate

FACTORS = 3
SETTINGS = FitSettings(factors=FACTORS)


def rows(rng: np.random.Generator) -> Iterator[Row]:
    yield from _scoring(rng)
    for count in (544, 5_440, 54_400):
        yield from _fitting(rng, count)


def _cohort(rng: np.random.Generator, count: int) -> tuple[Cohort, np.ndarray]:
    """Prepared curves with their features for us, and the same as recorded for the peers."""
    series = simulate(rng, count)
    prepared = plan_preparation(series, "pupil_mm").apply(series)
    return Cohort(prepared.curves, np.arange(count), prepared.features), series.values[..., 0]


def _labelled(curves: np.ndarray) -> pd.DataFrame:
    table = pd.DataFrame(curves)
    table.insert(0, "class", "healthy")
    return table


def _scoring(rng: np.random.Generator) -> Iterator[Row]:
    cohort, raw = _cohort(rng, 544)
    ours, theirs = fit_class_model(cohort, SETTINGS).model, ddsimca(_labelled(raw), FACTORS)
    new, raw = _cohort(rng, 100_000)
    for count, target in ((1, None), (10_000, 2), (100_000, None)):
        curves, features, table = (
            new.curves[:count],
            new.features[:count],
            pd.DataFrame(raw[:count]),
        )
        yield compare(
            f"Score {count:,} × 155",
            lambda curves=curves, features=features: ours.score(curves, features),
            "ddsimca",
            lambda table=table: theirs.predict(table),
            target,
        )


def _fitting(rng: np.random.Generator, count: int) -> Iterator[Row]:
    cohort, raw = _cohort(rng, count)
    table, size = _labelled(raw), f"{count:,} × 155"
    target = None if count == 5_440 else 2

    def fit() -> object:
        return fit_class_model(cohort, SETTINGS)

    def principal_axes() -> object:
        return extract(
            Moments.of(raw, np.arange(count)).standardised()[1], FACTORS, "principal_axis"
        )

    work = f"Fit with calibration, {size}"
    yield compare(work, fit, "scikit-learn", lambda: FactorAnalysis(FACTORS).fit(raw), target)
    yield compare(
        work, fit, "ddsimca", lambda: ddsimca(table, FACTORS), 2 if count > 5_440 else None
    )
    yield compare(
        f"Principal axes from curves, {size}",
        principal_axes,
        "statsmodels",
        lambda: Factor(raw, FACTORS, method="pa").fit(),
        target,
    )
