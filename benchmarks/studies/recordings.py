"""`python -m benchmarks.studies.recordings [FOLDER]`: the accuracy of the preparation.

FOLDER holds the NeurOptics export `neuroptics_plr3000.xls`; without it, that table is left out.
"""

import csv
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

import factorscreen as fs
from factorscreen.series.preparation import plan_preparation
from factorscreen.series.pupil import simulator
from factorscreen.series.pupil.parameters import PARAMETERS
from factorscreen.series.pupil.simulator import (
    Reflexes,
    record,
    sample_times,
    simulate,
    with_blinks,
)
from factorscreen.series.series_set import SeriesSet

RATES = (30, 50, 120)
JITTER = 0.002
COHORTS, COHORT_SIZE, CURVES = 10, 544, 2_000
DEVICE_COLUMNS = {
    "baseline": "PLR Diameter Init",
    "minimum": "PLR Diameter End",
    "latency": "PLR Latency",
    "mean_constriction_velocity": "PLR Constriction Velocity",
    "max_constriction_velocity": "PLR Max Constriction Velocity",
    "dilation_velocity": "PLR Dilation Velocity",
    "t75": "PLR T75",
}


def fitted(cohort: SeriesSet) -> fs.Model:
    return fs.fit(fs.Data(cohort, "pupil_mm"))


def decide(model: fs.Model, series: SeriesSet) -> np.ndarray:
    return model.screen(fs.Data(series)).decision


def new_reflexes(rng: np.random.Generator, count: int, *responses: simulator.Response) -> Reflexes:
    """`count` new people, shared evenly between `responses`."""
    each = count // len(responses)
    groups = [vars(simulator.visit(rng, simulator.draw_people(rng, each), r)) for r in responses]
    return Reflexes(**{name: np.concatenate([g[name] for g in groups]) for name in groups[0]})


def rejected(decisions: np.ndarray) -> float:
    return float(np.mean(decisions[decisions != "retake"] == "non_member"))


def across_rates(rng: np.random.Generator, noise: float, count: int) -> dict[str, list[float]]:
    """By rate: judged, healthy rejected, and the same decision as at a steady 50 Hz."""
    model = fitted(simulate(rng, COHORT_SIZE, noise=noise))
    reflexes = new_reflexes(rng, 2 * count, "healthy", "healthy", "slow", "weak")
    steady = decide(model, record(rng, reflexes, noise=noise))
    figures = {}
    for rate in RATES:
        times = sample_times(rng, len(reflexes), rate, JITTER)
        decisions = decide(model, record(rng, reflexes, times, noise=noise))
        figures[f"{rate} Hz, {noise} mm"] = [
            np.mean(decisions != "retake"),
            rejected(decisions[reflexes.label == "healthy"]),
            np.mean(decisions == steady),
        ]
    return figures


def across_blinks(rng: np.random.Generator, noise: float, count: int) -> dict[str, list[float]]:
    """For each kind of blink: judged, healthy rejected, and impaired caught."""
    model = fitted(simulate(rng, COHORT_SIZE, noise=noise))
    reflexes = new_reflexes(rng, 2 * count, "healthy", "healthy", "slow", "weak")
    whole, healthy = record(rng, reflexes, noise=noise), reflexes.label == "healthy"
    figures = {}
    for kind, series in (
        ("None", whole),
        ("Flagged", with_blinks(rng, whole, between=(1.0, 2.4))),
        ("Unflagged", with_blinks(rng, whole, between=(1.0, 2.4), code=None)),
    ):
        decisions = decide(model, series)
        figures[f"{kind}, {noise} mm"] = [
            np.mean(decisions != "retake"),
            rejected(decisions[healthy]),
            np.mean(decisions[~healthy] == "non_member"),
        ]
    return figures


def clearly_impaired(rng: np.random.Generator, model: fs.Model, count: int) -> SeriesSet:
    """Those of `count` mildly impaired curves whose p-value is 0.01 or less."""
    series = record(rng, new_reflexes(rng, count, "slow", "weak"))
    return series.take(np.flatnonzero(model.screen(fs.Data(series)).p_value <= 0.01))


def blanked(series: SeriesSet, lost: np.ndarray) -> SeriesSet:
    return replace(series, values=np.where(lost[..., None], np.nan, series.values))


def under_blanking(rng: np.random.Generator, count: int, patterns: int) -> dict[str, list[float]]:
    """The share of clearly impaired curves that pass: over all patterns, and under the worst."""
    model = fitted(simulate(rng, COHORT_SIZE))
    series = clearly_impaired(rng, model, count)
    times = series.clock[0]

    def stretches(number: int) -> np.ndarray:
        starts = rng.uniform(times[0] - 0.1, times[-1], (number, 1))
        return ((times >= starts) & (times < starts + rng.uniform(0.02, 0.3, (number, 1)))).any(0)

    figures = {}
    for kind, draw in (
        ("One stretch", lambda: stretches(1)),
        ("Two to four stretches", lambda: stretches(rng.integers(2, 5))),
        ("Scattered samples", lambda: rng.random(len(times)) < rng.uniform(0, 0.35)),
    ):
        passed = [
            np.mean(decide(model, blanked(series, draw())) == "member") for _ in range(patterns)
        ]
        figures[kind] = [np.mean(passed), np.max(passed)]
    return figures


def mean_speed(rise: np.ndarray, height: float) -> float:
    """Between 10% and 90% of `height`, for samples at 1000 Hz."""
    low, high = (np.argmax(rise >= share * height) for share in (0.1, 0.9))
    return 800 * height / (high - low) if high > low else np.nan


def true_parameters(reflexes: Reflexes, end: float) -> np.ndarray:
    """`PARAMETERS` by their definitions, from the noiseless curves at 1000 Hz."""
    times = np.arange(-200, end * 1000) / 1000
    rows = []
    for curve, latency in zip(reflexes.diameters(times), reflexes.latency, strict=True):
        baseline, lowest = curve[:200].mean(), 200 + curve[200:2400].argmin()
        amplitude, after = baseline - curve[lowest], curve[lowest:] - curve[lowest]
        regained = np.flatnonzero(after >= 0.75 * amplitude)
        speeds = np.diff(after)
        fastest = speeds[:1000].argmax()
        quick = fastest + np.append(speeds[fastest:] <= speeds[fastest] / 4, True).argmax()
        rows.append(
            [
                baseline,
                curve[lowest],
                amplitude,
                latency,
                mean_speed(curve[lowest:200:-1] - curve[lowest], amplitude),
                -np.diff(curve[200:lowest]).min() * 1000,
                mean_speed(after, after[quick]),
                regained[0] / 1000 if regained.size else np.nan,
            ]
        )
    return np.array(rows)


def parameter_errors(
    rng: np.random.Generator, rate: float, noise: float, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """True and measured parameters of 6 s curves, from weak to brisk and from early to late."""
    reflexes = new_reflexes(rng, count, "healthy", "slow", "weak")
    reflexes = replace(reflexes, latency=rng.uniform(0.15, 0.5, len(reflexes)))
    series = record(
        rng, reflexes, sample_times(rng, len(reflexes), rate, JITTER, end=6), noise=noise
    )
    preparation = plan_preparation(simulate(rng, 50), "pupil_mm")
    return true_parameters(reflexes, 6), preparation.apply(series).parameters[:, : len(PARAMETERS)]


def device_errors(path: Path) -> dict[str, float]:
    """Median distance from the NeurOptics device's own parameters; a share for the velocity."""
    series = fs.read(path).series
    ours = plan_preparation(series, "pupil_mm").apply(series).parameters
    tests = list(csv.DictReader(path.read_text().splitlines(), delimiter="\t"))
    errors = {}
    for name, column in DEVICE_COLUMNS.items():
        theirs = np.abs([float(test[column].replace("NA", "nan")) for test in tests])
        error = np.abs(ours[:, PARAMETERS.index(name)] - theirs)
        errors[name] = float(np.nanmedian(error / theirs if "velocity" in name else error))
    return errors


def print_table(heads: list[str], runs: list[dict[str, list[float]]], style: str = ".1%") -> None:
    """The mean of each figure over the runs that have it."""
    print(f"\n| {' | '.join(heads)} |\n{'| --- ' * len(heads)}|")
    for name in dict.fromkeys(name for run in runs for name in run):
        means = np.mean([run[name] for run in runs if name in run], axis=0)
        print(f"| {name} | {' | '.join(format(mean, style) for mean in means)} |", flush=True)


def main() -> None:
    rng = np.random.default_rng(0)
    noises = [0.012] * COHORTS + [0.05] * COHORTS
    print_table(
        ["Rate and noise", "Judged", "Healthy rejected", "Same decision"],
        [across_rates(rng, noise, CURVES) for noise in noises],
    )
    print_table(
        ["Blink and noise", "Judged", "Healthy rejected", "Impaired caught"],
        [across_blinks(rng, noise, CURVES) for noise in noises],
    )
    print_table(
        ["Blanked", "Passed, all patterns", "Passed, a model's worst pattern"],
        [under_blanking(rng, CURVES, 100) for _ in range(COHORTS)],
        ".2%",
    )
    devices = [(50, 0.012), (30, 0.05)]
    errors = [np.subtract(*parameter_errors(rng, *device, 900)) for device in devices]
    medians = np.nanmedian(np.abs(errors), axis=1).T
    print_table(
        ["Median error", *(f"{rate} Hz, {noise} mm" for rate, noise in devices)],
        [dict(zip(PARAMETERS, medians, strict=True))],
        ".3f",
    )
    if len(sys.argv) > 1:
        device = device_errors(Path(sys.argv[1]) / "neuroptics_plr3000.xls")
        print_table(["NeurOptics", "Median error"], [{k: [v] for k, v in device.items()}], ".3f")


if __name__ == "__main__":
    main()
