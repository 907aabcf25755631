"""Quick seeded runs of the studies behind docs/accuracy.md."""

import numpy as np
import pytest

from benchmarks.studies import cannabis, drift, false_alarms
from benchmarks.studies.common import standard_error
from benchmarks.studies.power import compare_power


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="module")
def recordings(shared):
    return cannabis.load(shared / "data/pupil/cannabis.csv")


@pytest.mark.parametrize("condition", false_alarms.CONDITIONS)
@pytest.mark.parametrize(("subjects", "rate"), [(19, 0.05), (100, 0.05), (200, 0.01)])
def test_false_alarms_stay_at_nominal(rng, condition, subjects, rate):
    rates = false_alarms.false_alarms(rng, subjects, condition, rate, cohorts=15, new=600)
    assert rates.mean() < rate + 3 * standard_error(rates)
    if subjects >= 100 and condition != "ten repeats":
        assert rates.mean() > rate / 2


@pytest.mark.parametrize("baselines", [False, True])
def test_false_alarms_stay_at_nominal_with_an_alternative(rng, baselines):
    runs = [false_alarms.with_alternatives(rng, 19, baselines, 150) for _ in range(25)]
    healthy, slow, pinpoint = np.transpose(runs)
    assert healthy.mean() < 0.05 + 3 * standard_error(healthy)
    assert slow.mean() > 0.6
    assert pinpoint.mean() > 0.98


def test_a_small_cohort_catches_pinpoint_pupils(rng):
    assert false_alarms.pinpoints_caught(rng, 25, 10).mean() >= 0.9


@pytest.mark.parametrize("case", [{}, {"artefacts": 0.03}, {"taught": True}])
def test_more_is_caught_than_by_dd_simca(rng, case):
    power = compare_power(rng, 300, cohorts=1, new=300, **case)
    most_misses = 0.5 if case.get("taught") else 1
    assert 1 - power.ours.mean() < most_misses * (1 - power.peer.mean())


def test_real_sober_curves_are_rejected_at_about_nominal(rng, recordings):
    runs = cannabis.outcomes(rng, recordings, cannabis.MODELS["one class: sober"], 12)
    assert 0.03 <= runs[:, 0].mean() <= 0.065


def test_cannabis_is_told_from_sober(rng, recordings):
    runs = cannabis.outcomes(rng, recordings, cannabis.MODELS["sober against cannabis"], 40)
    assert runs[:, 3].mean() >= 0.73


def test_baselines_catch_a_quarter_of_cannabis_curves(rng, recordings):
    runs = cannabis.outcomes(rng, recordings, cannabis.MODELS["the same, with baselines"], 10)
    _, caught, retakes, auc = runs.mean(axis=0)
    assert caught >= 0.25
    assert retakes <= 0.05
    assert auc >= 0.82


@pytest.mark.parametrize("staff", [None, 30])
def test_a_change_of_gain_is_flagged_and_a_sound_station_is_not(rng, staff):
    for gain in (0.9, 1.1):
        assert drift.delays(rng, gain, staff, stations=3).max() <= 200
    assert drift.false_flags(rng, 500, staff, stations=3, screenings=4000) == 0
