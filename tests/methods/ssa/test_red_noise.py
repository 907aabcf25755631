import numpy as np
import pytest
from scipy.signal import lfilter

from factorscreen.methods.ssa.decomposition import decompose
from factorscreen.methods.ssa.red_noise import compare_with_red_noise


def red_noise(rng, channels, length):
    shocks = rng.normal(size=(1, length + 50)) + 0.3 * rng.normal(size=(channels, length + 50))
    return lfilter([1], [1, -0.7], shocks)[:, 50:]


def p_values(series, window, surrogates, rng):
    return compare_with_red_noise(series, decompose(series, window, 4), surrogates, rng).p_values


@pytest.mark.parametrize("channels", [1, 2])
def test_red_noise_seldom_passes_for_an_oscillation(channels):
    rng = np.random.default_rng(0)
    alarms = [p_values(red_noise(rng, channels, 100), 16, 19, rng).min() <= 0.05 for _ in range(80)]
    assert sum(alarms) <= 9  # 4 are expected


def test_an_oscillation_stands_out_and_the_noise_beside_it_does_not():
    rng = np.random.default_rng(1)
    series = red_noise(rng, 1, 400) + 1.5 * np.sin(2 * np.pi * np.arange(400) / 8)
    found = p_values(series, 40, 99, rng)
    assert (found[:2] == 0.01).all()
    assert (found[2:] > 0.05).all()
