"""The lines that show why a curve got its verdict."""

from factorscreen.arrays import Floats
from factorscreen.models.measuring import Measured
from factorscreen.models.screener import Screener


def plot_lines(screener: Screener, measured: Measured) -> dict[str, Floats]:
    """For one judged curve: itself, the class's mean and band, and its factors' prediction.

    Each is time × variable, in the signal's units, with any personal baseline added back.
    """
    model = screener.model
    lower, upper = model.band()
    predicted = model.means + model.rms * (model.loadings @ screener.score(measured).factors[0])
    lines = {"expected": model.means, "lower": lower, "upper": upper, "predicted": predicted}
    if measured.baselines is not None and measured.baseline_inflation is not None:
        lines = {
            n: measured.baselines[0] + measured.baseline_inflation[0] * v for n, v in lines.items()
        }
    lines["curve"] = measured.prepared.curves[0]
    return {name: line.reshape(len(screener.variables), -1).T for name, line in lines.items()}
