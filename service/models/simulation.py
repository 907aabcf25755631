"""New curves drawn from a fitted model."""

from typing import Annotated

import numpy as np
from pydantic import ConfigDict, Field

from service.datasets.series import Series, from_series_set
from service.errors import Refusal
from service.methods.screening import simulate_curves
from service.models.screener import Screener
from service.schema import Options, Result
from service.series.series_set import SeriesSet

MAX_NUMBERS = 5_000_000


class SimulationRequest(Options):
    model_config = ConfigDict(json_schema_extra={"examples": [{"count": 10, "seed": 7}]})

    count: Annotated[int, Field(ge=1, le=100_000)] = 1
    seed: Annotated[int, Field(ge=0, lt=2**53)] = 0
    """The same seed gives the same curves."""


class Simulation(Result):
    seed: int
    variables: list[str]
    series: list[Series]
    """Prepared curves; for a model with baselines, changes from a baseline."""


def simulate(screener: Screener, request: SimulationRequest) -> Simulation:
    count, times, points = request.count, screener.preparation.times, len(screener.model.means)
    if count * points > MAX_NUMBERS:
        raise Refusal(
            "too_much_data",
            f"This model gives at most {MAX_NUMBERS // points:,} curves at once. Lower `count`.",
        )
    curves = simulate_curves(screener.model, count, np.random.default_rng(request.seed))
    series = SeriesSet.of(
        curves.reshape(count, -1, len(times)).transpose(0, 2, 1),
        times,
        ids=[f"simulated-{n + 1}" for n in range(count)],
        labels=["simulated"] * count,
    )
    variables = list(screener.variables)
    return Simulation(seed=request.seed, variables=variables, series=from_series_set(series))
