"""New curves drawn from a fitted model."""

from typing import Annotated, Any

import numpy as np
from pydantic import ConfigDict, Field

from factorscreen.arrays import Floats
from factorscreen.errors import Refusal
from factorscreen.methods.class_model import simulate_curves
from factorscreen.models.screener import Screener
from factorscreen.schema import Options, Result
from factorscreen.series.json_series import Series, from_series_set
from factorscreen.series.series_set import SeriesSet

MAX_NUMBERS = 5_000_000
UNSMOOTHING_STEPS = 3


class SimulationRequest(Options):
    model_config = ConfigDict(json_schema_extra={"examples": [{"count": 10, "seed": 7}]})

    count: Annotated[int, Field(ge=1, le=100_000)] = 1
    seed: Annotated[int, Field(ge=0, lt=2**53)] = 0
    """The same seed gives the same curves."""


class Simulation(Result):
    seed: int
    variables: list[str]
    series: list[Series]
    """Curves as a station would send them; for a model with baselines, changes from a baseline."""


def simulate(screener: Screener, request: SimulationRequest) -> Simulation:
    count, points = request.count, len(screener.model.means)
    if count * points > MAX_NUMBERS:
        raise Refusal(
            "too_much_data",
            f"This model gives at most {MAX_NUMBERS // points:,} curves at once. Lower `count`.",
        )
    curves = simulate_curves(screener.model, count, np.random.default_rng(request.seed))
    if screener.baseline_label is None:
        curves = _before_smoothing(screener, curves)
    ids = [f"simulated-{n + 1}" for n in range(count)]
    series = _series(screener, curves, ids=ids, labels=["simulated"] * count)
    variables = list(screener.variables)
    return Simulation(seed=request.seed, variables=variables, series=from_series_set(series))


def _before_smoothing(screener: Screener, curves: Floats) -> Floats:
    """The model describes smoothed curves, and a screening would smooth these a second time.

    Van Cittert's iteration finds recordings that the preparation turns into `curves`.
    """
    recordings = curves.copy()
    for _ in range(UNSMOOTHING_STEPS):
        measured = screener.measure(_series(screener, recordings))
        recordings[measured.judged] += (curves - measured.curves)[measured.judged]
    return recordings


def _series(screener: Screener, curves: Floats, **texts: Any) -> SeriesSet:
    times = screener.preparation.times
    return SeriesSet.of(curves.reshape(len(curves), -1, len(times)).mT, times, **texts)
