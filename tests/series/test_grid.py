from dataclasses import replace

import numpy as np
import pytest

from factorscreen.series.grid import MOST_POINTS
from factorscreen.series.preparation import plan_preparation
from factorscreen.series.pupil.simulator import simulate
from factorscreen.series.series_set import SeriesSet


@pytest.mark.parametrize("signal", ["pupil_mm", "generic"])
def test_a_few_short_curves_do_not_shrink_the_grid(signal):
    cohort = simulate(np.random.default_rng(0), 25)
    cohort.lengths[:3] = 40, 60, 0
    np.testing.assert_array_equal(plan_preparation(cohort, signal).times, cohort.times[0])


@pytest.mark.parametrize("signal", ["pupil_mm", "generic"])
def test_a_ragged_jittered_cohort_gets_a_regular_grid_that_nearly_all_cover(signal):
    rng = np.random.default_rng(1)
    cohort = simulate(rng, 300, rate=30, jitter=0.004, end=3.3)
    cohort = replace(cohort, lengths=rng.integers(95, 106, 300), onsets=rng.uniform(0, 0.03, 300))
    preparation = plan_preparation(cohort, signal)
    np.testing.assert_allclose(np.diff(preparation.times), 1 / 30, rtol=0.01)
    assert preparation.times[0] < -0.15 and preparation.times[-1] > 2.85
    assert np.mean(preparation.apply(cohort).faults == 0) >= 0.98


def test_nulls_that_pad_a_ragged_table_end_the_grid():
    cohort = simulate(np.random.default_rng(2), 40)
    cohort.values[::2, 140:] = np.nan
    np.testing.assert_array_equal(plan_preparation(cohort, "pupil_mm").times, cohort.times[0, :140])


def test_an_uneven_shared_clock_is_kept():
    times = np.array([1.0, 2, 4, 8, 16, 32])
    cohort = SeriesSet.of(np.ones((10, 6)), times, lengths=np.array([6] * 5 + [5] * 5))
    np.testing.assert_array_equal(plan_preparation(cohort, "generic").times, times[:5])


def test_a_needlessly_dense_clock_is_thinned():
    pupils = plan_preparation(simulate(np.random.default_rng(3), 5, rate=1000), "pupil_mm")
    np.testing.assert_allclose(pupils.times, np.linspace(-0.2, 2.88, 155), atol=1e-12)
    generic = plan_preparation(SeriesSet.of(np.ones((2, 9_000))), "generic")
    assert MOST_POINTS / 2 < len(generic.times) <= MOST_POINTS
