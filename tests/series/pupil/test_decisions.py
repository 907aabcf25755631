"""Rates, blinks and blanking must not change what a class model decides."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.studies import recordings
from factorscreen.series.pupil.simulator import simulate

NOMINAL = 0.05


def mean_figures(study, noise):
    """Over several cohorts, since the false-alarm rate is promised as a mean over cohorts."""
    rng = np.random.default_rng(0)
    return np.mean([list(study(rng, noise, 600).values()) for _ in range(4)], axis=0).T


@pytest.mark.parametrize(("noise", "least_same"), [(0.012, 0.98), (0.05, 0.95)])
def test_other_rates_with_jitter_get_the_same_decisions(noise, least_same):
    judged, rejected, same = mean_figures(recordings.across_rates, noise)
    assert judged.min() >= 0.99
    assert rejected.max() <= NOMINAL + 0.02
    assert same.min() >= least_same


@pytest.mark.parametrize("noise", [0.012, 0.05])
def test_a_blink_in_the_redilation_costs_little(noise):
    judged, rejected, caught = mean_figures(recordings.across_blinks, noise)
    assert judged.min() >= 0.9
    assert rejected.max() <= NOMINAL + 0.02
    assert caught.min() >= caught[0] - 0.05


@pytest.fixture(scope="module")
def model_and_impaired():
    rng = np.random.default_rng(1)
    model = recordings.fitted(simulate(rng, 544))
    return model, recordings.clearly_impaired(rng, model, 1000)


@given(
    stretches=st.lists(st.tuples(st.integers(0, 154), st.integers(1, 16)), max_size=4),
    scattered=st.sets(st.integers(0, 154), max_size=50),
)
def test_no_blanking_lets_an_impaired_curve_pass(model_and_impaired, stretches, scattered):
    model, impaired = model_and_impaired
    lost = np.isin(np.arange(155), list(scattered))
    for start, length in stretches:
        lost[start : start + length] = True
    decisions = recordings.decide(model, recordings.blanked(impaired, lost))
    assert len(decisions) > 200
    assert np.mean(decisions == "member") <= 0.01
