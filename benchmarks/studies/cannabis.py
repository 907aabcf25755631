"""Real pupillograms before and after smoking cannabis, with held-out subjects."""

import os
from collections.abc import Iterator
from dataclasses import astuple, dataclass
from pathlib import Path

import numpy as np

import factorscreen as fs
from benchmarks.studies.common import fit, percent, print_table
from factorscreen.arrays import Bools, Floats, Ints
from factorscreen.methods.class_model import roc_curve
from factorscreen.series.preparation import plan_preparation
from factorscreen.series.series_set import SeriesSet

FILE = Path(__file__).resolve().parents[3] / "shared/data/pupil/cannabis.csv"
SOBER, CONTROL, CANNABIS = ["pre", "post_control"], "post_control", "post_cannabis"
FOLDS = 5
MODELS: dict[str, dict] = {
    "one class: sober": {"labels": SOBER},
    "sober against cannabis": {"labels": SOBER, "alternatives": [CANNABIS]},
    "control against cannabis": {"labels": [CONTROL], "alternatives": [CANNABIS]},
    "the same, with baselines": {
        "labels": [CONTROL],
        "alternatives": [CANNABIS],
        "baseline_label": "pre",
    },
}


@dataclass(frozen=True)
class Outcome:
    """Of one division of the subjects, in which each was held out once."""

    false_alarms: float
    caught: float
    retakes: float
    auc: float
    """Cannabis against control: by the likelihood ratio, or without one by the p-value."""


def load(path: Path) -> SeriesSet:
    return fs.read(path, signal="pupil_percent").series


def hold_out(
    rng: np.random.Generator, series: SeriesSet, options: dict, controls: int | None = None
) -> Outcome:
    """Five fits, each on four fifths of the subjects; of the controls, on `controls` if given."""
    labels = np.array(series.labels)
    people = np.unique(np.array(series.subjects), return_inverse=True)[1]
    is_control = np.bincount(people, labels == CONTROL) > 0
    # Dealt in turn, controls first, so that every fold has as many of them.
    folds = (np.argsort(np.argsort(rng.random(len(is_control)) - is_control)) % FOLDS)[people]
    baseline = options.get("baseline_label")
    flagged, scores = np.full(len(series), np.nan), np.full(len(series), np.nan)
    for fold in range(FOLDS):
        training, rows = folds != fold, np.flatnonzero(folds == fold)
        if controls:
            training &= ~np.isin(people, _spare_controls(rng, series, people, training, controls))
        screener = fit(series.take(np.flatnonzero(training)), "pupil_percent", **options)
        test = series.take(rows)
        measured = screener.measure_labelled(test)
        result, judged = screener.score(measured), rows[measured.judged]
        flagged[judged] = ~result.members
        others = result.alternatives
        scores[judged] = others[0].log_likelihood_ratios if others else -result.p_values
    known = ~np.isnan(scores)
    tested = labels == CANNABIS
    if baseline:
        tested &= np.isin(people, people[labels == baseline])
    control, cannabis = known & (labels == CONTROL), known & tested
    roc = roc_curve(scores[control], people[control], scores[cannabis], people[cannabis])
    return Outcome(
        false_alarms=np.nanmean(flagged[np.isin(labels, options["labels"])]),
        caught=flagged[cannabis].sum() / tested.sum(),
        retakes=1 - cannabis.sum() / tested.sum(),
        auc=roc.auc.estimate,
    )


def _spare_controls(
    rng: np.random.Generator, series: SeriesSet, people: Ints, training: Bools, keep: int
) -> Ints:
    """The training controls but `keep`, who all have two sober curves that can be judged."""
    sound = plan_preparation(series, "pupil_percent").apply(series).faults == 0
    labels = np.array(series.labels)
    usable = np.intersect1d(*(people[training & sound & (labels == label)] for label in SOBER))
    return np.setdiff1d(people[training & (labels == CONTROL)], rng.permutation(usable)[:keep])


def outcomes(
    rng: np.random.Generator,
    series: SeriesSet,
    options: dict,
    runs: int,
    controls: int | None = None,
) -> Floats:
    """Run × field of `Outcome`."""
    return np.array([astuple(hold_out(rng, series, options, controls)) for _ in range(runs)])


def _rows(rng: np.random.Generator, series: SeriesSet) -> Iterator[list[str]]:
    for name, options in MODELS.items():
        for controls in (None, 19) if options["labels"] == [CONTROL] else (None,):
            *shares, auc = outcomes(rng, series, options, 20, controls).T
            title = f"{name}, {controls} controls" if controls else name
            yield [title, *map(percent, shares), f"{auc.mean():.3f}"]


def main() -> None:
    if not FILE.exists():
        print(f"Skipped: there is no {os.path.relpath(FILE)}.\n")
        return
    heads = ["Model", "Sober rejected, %", "Cannabis caught, %", "Retakes, %", "AUC"]
    print_table("20 divisions into five folds", heads, _rows(np.random.default_rng(3), load(FILE)))
