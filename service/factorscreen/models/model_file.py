"""A model as one JSON file, which gives the same decisions wherever it is opened."""

from typing import Any, Literal

import numpy as np
import orjson
from numpy.typing import NDArray
from pydantic import ConfigDict, ValidationError

from factorscreen.errors import Refusal, require
from factorscreen.methods.class_model import Expectation, explain
from factorscreen.models.histories import expectation_of
from factorscreen.models.options import FitOptions
from factorscreen.models.report import Report
from factorscreen.models.screener import Screener
from factorscreen.schema import Result
from factorscreen.series.pupil.parameters import PARAMETERS
from factorscreen.series.series_set import SeriesSet
from factorscreen.trees import to_json

_DTYPES = ("float64", "int64", "bool")


class ModelFile(Result):
    """An exported model. It names no subject, and holds no baseline."""

    model_config = ConfigDict(allow_inf_nan=False)

    format: Literal["factorscreen-model"]
    format_version: Literal[1, 2, 3]
    name: str
    version: int
    options: FitOptions
    report: Report
    screener: dict[str, Any]
    """The numbers. An array is `{"dtype", "shape", "values"}`, with `values` as lists of rows."""


def spelt_out(screener: Screener) -> dict[str, Any]:
    return orjson.loads(to_json(screener, _spell_out))


def _spell_out(array: NDArray[Any]) -> object:
    return {"dtype": array.dtype.name, "shape": array.shape, "values": array.tolist()}


def _with_arrays(node: Any) -> Any:
    if isinstance(node, list):
        return [_with_arrays(item) for item in node]
    if not isinstance(node, dict):
        return node
    if node.get("dtype") not in _DTYPES:
        return {name: _with_arrays(value) for name, value in node.items()}
    array = np.array(node["values"], node["dtype"]).reshape(node["shape"])
    if not array.ndim or not np.isfinite(array).all():
        raise ValueError("an array is not a list of finite numbers")
    return array


def checked_screener(file: ModelFile) -> Screener:
    require(file.format_version == file.screener.get("format_version", 1), "its formats differ")
    try:
        screener = Screener.from_tree(_with_arrays(file.screener))
        _try_out(screener)
        to_json(screener, len)  # raises on an integer past 64 bits
    except ValidationError as error:
        first = error.errors()[0]
        cause = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
    except (ValueError, TypeError, LookupError, ArithmeticError, AttributeError) as error:
        cause = str(error)
    else:
        return screener
    raise Refusal("invalid_model", f"The model file is damaged ({cause}). Export it again.")


def _try_out(screener: Screener) -> None:
    """Screen the mean curve as a smoke test, which raises if the model's parts are inconsistent."""
    model, times = screener.model, screener.preparation.times
    if screener.cohort_times is not None and screener.cohort_times.ndim != 1:
        raise ValueError("its cohort's times are not a list of numbers")
    mean = model.means.reshape(len(screener.variables), len(times)).T
    prepared = screener.preparation.apply(SeriesSet.of(mean[None], times))
    ranked = screener.percentiles(prepared.parameters).shape[1]
    if ranked != (len(PARAMETERS) if screener.preparation.pupil else 0):
        raise ValueError("it lacks the quantiles of a parameter")
    with np.errstate(divide="raise", invalid="raise", over="raise"):
        curves, features = model.band()[1][None], np.zeros_like(prepared.features)
        measures = model.measure(curves, features)
        expected = Expectation.of_strangers(*measures.coordinates.shape)
        if model.remembers:
            expected = expectation_of(
                model, [[measures.coordinates[0].tobytes()] * model.remembers]
            )
        statistics = model.judge(measures, expected).statistics
        explain(model, curves, model.ranges(measures, expected), np.zeros(1, bool), len(times))
        for other in model.alternatives:
            if other.membership:
                other.membership.members(curves, features)
    if statistics.shape != (1, len(model.limits)):
        raise ValueError("its statistics do not match its limits")
    if not np.isfinite(statistics).all():
        raise ValueError("its statistics overflow")
