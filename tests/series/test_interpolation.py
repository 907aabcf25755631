import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from factorscreen.series.faults import Fault
from factorscreen.series.preparation import plan_preparation
from factorscreen.series.series_set import SeriesSet

NUMBERED = plan_preparation(SeriesSet.of(np.ones((3, 100))), "generic")


@given(st.integers(0, 2**32), st.integers(2, 300))
def test_a_generic_series_is_only_interpolated(seed, length):
    rng = np.random.default_rng(seed)
    times = np.concatenate([[0], np.sort(rng.uniform(0, 101, length)), [101]])
    values = rng.choice([0, -1, 0.5, 1e6, 3], len(times))
    prepared = NUMBERED.apply(SeriesSet.of(values[None], times))
    expected = np.interp(NUMBERED.times, times, values)
    np.testing.assert_allclose(prepared.curves[0], expected, atol=1e-6)
    assert prepared.faults[0] == 0
    assert prepared.parameters.shape == prepared.features.shape == (1, 0)


def test_a_short_run_of_nulls_is_bridged():
    values = np.arange(100.0)
    values[40:44] = np.nan
    prepared = NUMBERED.apply(SeriesSet.of(values[None]))
    np.testing.assert_allclose(prepared.curves[0], np.arange(100))
    assert prepared.faults[0] == 0
    assert prepared.bridged[0] == pytest.approx(0.04, abs=0.001)


@pytest.mark.parametrize(
    ("nulls", "fault"),
    [
        (slice(40, 50), Fault.LONG_GAP),
        (slice(1, 99, 3), Fault.TOO_MUCH_LOST),
        (slice(None), Fault.TOO_MUCH_LOST),
        (slice(0, 1), Fault.GAP_AT_EDGE),
        (slice(99, 100), Fault.GAP_AT_EDGE),
    ],
)
def test_other_nulls_are_a_fault(nulls, fault):
    values = np.ones((1, 100))
    values[0, nulls] = np.nan
    assert NUMBERED.apply(SeriesSet.of(values)).faults[0] == fault


def test_nothing_is_extrapolated_or_reordered():
    assert NUMBERED.apply(SeriesSet.of(np.ones((1, 99)))).faults[0] == Fault.TOO_SHORT
    backwards = SeriesSet.of(np.ones((1, 100)), NUMBERED.times[::-1])
    assert NUMBERED.apply(backwards).faults[0] == Fault.TIMES_BACKWARDS


def test_samples_flagged_as_not_valid_are_gaps():
    values, valid = np.arange(100.0)[None].repeat(2, axis=0), np.ones((2, 100), bool)
    values[0, 50], valid[0, 50], valid[1] = 1e6, False, False
    prepared = NUMBERED.apply(SeriesSet.of(values, valid=valid))
    np.testing.assert_allclose(prepared.curves[0], np.arange(100))
    assert prepared.faults.tolist() == [0, Fault.TOO_MUCH_LOST]


def test_dropped_rows_count_as_bridged_and_jitter_does_not():
    kept = np.delete(NUMBERED.times, range(20, 50))
    assert NUMBERED.apply(SeriesSet.of(kept[None], kept)).bridged[0] == pytest.approx(0.3)
    jittered = np.arange(102) + np.random.default_rng(0).uniform(-0.4, 0.4, 102)
    assert NUMBERED.apply(SeriesSet.of(jittered[None], jittered)).bridged[0] == 0


def test_a_step_backwards_outside_the_models_times_does_not_matter():
    times = np.append(np.arange(1.0, 121), 119)
    prepared = NUMBERED.apply(SeriesSet.of(times[None], times))
    assert prepared.faults[0] == 0
    np.testing.assert_array_equal(prepared.curves[0], NUMBERED.times)


@pytest.mark.parametrize(("place", "mistyped"), [(94, 940), (5, -60)])
def test_a_mistyped_time_within_them_does(place, mistyped):
    times = NUMBERED.times.copy()
    times[place] = mistyped
    assert NUMBERED.apply(SeriesSet.of(np.ones((1, 100)), times)).faults[0] == Fault.TIMES_BACKWARDS
