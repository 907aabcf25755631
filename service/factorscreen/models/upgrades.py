"""Bring a stored model of an earlier format up to the present one, as it is read."""

from importlib.resources import files
from typing import Any

import numpy as np
import orjson

from factorscreen.arrays import Floats
from factorscreen.series.pupil.rebasing import conventional_level
from factorscreen.series.pupil.units import Unit

Tree = dict[str, Any]

FORMAT_1_MEASURES = (
    *("baseline", "minimum", "amplitude", "latency"),
    *("constriction_chord", "max_constriction_velocity", "dilation_chord", "t75"),
)
# The constants that format 1 did not store. Every such model depends on them: never edit them.
FORMAT_1_CONSTANTS = orjson.loads((files(__package__) / "format_1.json").read_bytes())


def upgraded(screener: Tree) -> Tree:
    return screener if "format_version" in screener else _from_format_1(screener)


def _from_format_1(screener: Tree) -> Tree:
    preparation = screener["preparation"]
    quantiles = dict(zip(FORMAT_1_MEASURES, screener["parameter_quantiles"], strict=False))
    if pupil := preparation["pupil"]:
        pupil = pupil | {
            "rebasing": _recovered_rebasing(screener, quantiles),
            "measures_size": preparation["signal"] != "pupil_percent",
        }
    return screener | {
        "preparation": preparation | {"pupil": pupil, "tuning": FORMAT_1_CONSTANTS["tuning"]},
        "model": _with_scoring(screener["model"]),
        "ranked_by": list(quantiles),
        "cohort_times": screener.get("cohort_times"),
        "device": None,
    }


def _with_scoring(node: Any) -> Any:
    """Add format 1's scoring constants to the reference's and each alternative's factor model."""
    if isinstance(node, list):
        return [_with_scoring(item) for item in node]
    if not isinstance(node, dict):
        return node
    scoring = {"scoring": FORMAT_1_CONSTANTS["scoring"]} if "loadings" in node else {}
    return {name: _with_scoring(value) for name, value in node.items()} | scoring


def _recovered_rebasing(screener: Tree, quantiles: dict[str, Floats]) -> Tree | None:
    """Estimate the baseline that a format 1 cohort was normalised to, to rebase new curves alike.

    It is the weighted mean before the reflex in which the cohort varies least (generalised least
    squares). Curves like the cohort's are then left nearly as they are, and so are the limits.
    """
    preparation, fitted = screener["preparation"], screener["model"]["profile"]["curves"]
    times, unit = preparation["times"], Unit(**preparation["pupil"]["unit"])
    tolerance = FORMAT_1_CONSTANTS["level_tolerance"] * float(np.median(quantiles["amplitude"]))
    level = conventional_level(preparation["signal"], unit, quantiles["baseline"], tolerance)
    if level is None:
        return None
    early = np.flatnonzero(times <= max(FORMAT_1_CONSTANTS["earliest_reflex"], times[0]))
    rms, axes = fitted["rms"][early], fitted["axes"][early]
    correlation = (axes * fitted["eigenvalues"]) @ axes.T + fitted["ridge"] * np.eye(len(early))
    weights = np.zeros(len(times))
    if rms.all():
        weights[early] = np.linalg.lstsq(correlation, 1 / rms)[0] / rms
    else:
        weights[early] = rms == 0
    weights /= weights.sum()
    if screener["baseline_label"] is None:  # else the means are those of changes
        level = float(fitted["means"][: len(times)] @ weights)
    return {"weights": weights, "level": level}
