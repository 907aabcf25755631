from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from factorscreen.errors import Refusal
from factorscreen.series.faults import ADVICE, Fault
from factorscreen.series.preparation import plan_preparation, warm_up
from factorscreen.series.pupil import bins, blinks, parameters, traces
from factorscreen.series.pupil.simulator import simulate, with_blinks
from factorscreen.series.series_set import SeriesSet

SIGNALS = ["pupil_mm", "pupil_percent", "pupil_arbitrary", "generic"]
COHORT = simulate(np.random.default_rng(0), 40)
TIMES = COHORT.clock[0]


def in_unit(series, signal):
    values = series.values
    if signal == "pupil_percent":
        values = 100 * (values / values[:, :1] - 1)
    elif signal == "pupil_arbitrary":
        values = 80 * values**2
    return replace(series, values=values)


PLANS = {signal: plan_preparation(in_unit(COHORT, signal), signal) for signal in SIGNALS}


def assert_rows_equal(one, rows, other):
    np.testing.assert_array_equal(one.faults[rows], other.faults)
    for name in ("curves", "parameters", "features", "bridged"):
        np.testing.assert_array_equal(getattr(one, name)[rows], getattr(other, name))


def test_every_fault_has_advice():
    assert set(ADVICE) == set(Fault)


@pytest.mark.parametrize("signal", SIGNALS)
def test_a_shared_clock_is_the_grid_and_unsmoothed_curves_come_through_exactly(signal):
    cohort = in_unit(simulate(np.random.default_rng(1), 200, heavy_tails=True, noise=0.005), signal)
    cohort = replace(cohort, times=cohort.times + 2.01, onsets=np.full(200, 2.01))
    preparation = replace(plan_preparation(cohort, signal), smooth=False)
    prepared = preparation.apply(cohort)
    np.testing.assert_array_equal(preparation.times, cohort.times[0] - 2.01)
    np.testing.assert_array_equal(prepared.curves, cohort.values[..., 0])
    assert not prepared.faults.any() and not prepared.bridged.any()


@pytest.mark.parametrize("signal", SIGNALS)
def test_a_row_does_not_depend_on_its_batch(signal):
    rng = np.random.default_rng(2)
    series = in_unit(simulate(rng, 700, rate=60, jitter=0.002, start=-0.5, end=5), signal)
    series = with_blinks(rng, with_blinks(rng, series, 0.3, code=None), 0.3)
    series = replace(series, lengths=rng.integers(150, 331, 700))
    whole = PLANS[signal].apply(series)
    assert 0 < np.count_nonzero(whole.faults) < 600
    for row in range(0, 700, 9):
        assert_rows_equal(whole, [row], PLANS[signal].apply(series.take([row])))


def test_two_eyes_are_unfolded_and_either_can_spoil_the_test():
    left, right = COHORT.values, COHORT.values * 0.9
    right[0, 20:30] = np.nan
    both = PLANS["pupil_mm"].apply(SeriesSet.of(np.concatenate([left, right], 2), TIMES))
    each = [PLANS["pupil_mm"].apply(SeriesSet.of(eye, TIMES)) for eye in (left, right)]
    np.testing.assert_array_equal(both.curves, np.hstack([eye.curves for eye in each]))
    np.testing.assert_allclose(both.parameters, (each[0].parameters + each[1].parameters) / 2)
    assert both.faults[0] == Fault.BLINK_OVER_CONSTRICTION and not both.faults[1:].any()


NUMBERS = st.one_of(st.floats(-1e100, 1e100), st.floats(-2, 9), st.just(np.nan))


def assert_sound(prepared):
    judged = prepared.faults == 0
    assert np.isfinite(prepared.curves[judged]).all()
    assert np.isfinite(prepared.features[judged]).all()
    assert not np.isinf(prepared.parameters[judged]).any()
    assert ((prepared.bridged >= 0) & (prepared.bridged <= 1)).all()


@settings(max_examples=150)
@given(st.data(), st.sampled_from(SIGNALS), st.integers(0, 3), st.integers(0, 8))
def test_any_numbers_get_faults_or_a_refusal_but_no_error(data, signal, count, length):
    values, times = (
        data.draw(arrays.arrays(float, (count, length), elements=NUMBERS)) for _ in range(2)
    )
    series = SeriesSet.of(values, np.sort(times) if data.draw(st.booleans()) else times)
    assert_sound(PLANS[signal].apply(series))
    try:
        preparation = plan_preparation(series, signal)
    except Refusal:
        return
    assert_sound(preparation.apply(series))


@settings(max_examples=150)
@given(
    st.sampled_from(SIGNALS),
    st.booleans(),
    st.sampled_from([20, 30, 120, 500]),
    st.lists(st.tuples(st.floats(-1, 4), st.floats(0, 0.6), st.floats(0, 2) | NUMBERS), max_size=4),
    st.integers(0, 2**32),
)
def test_damaged_recordings_are_judged_soundly_or_not_at_all(signal, smooth, rate, damage, seed):
    rng = np.random.default_rng(seed)
    start, end = rng.choice([-1, -0.2, -0.15]), rng.choice([2.83, 2.88, 4, 20])
    series = simulate(rng, 8, rate=rate, jitter=0.004, start=start, end=end)
    series = in_unit(series, signal)
    values = series.values.copy()
    for time, seconds, factor in damage:
        since = series.times - time + rng.uniform(0, 0.3, (8, 1))
        hit = (since >= 0) & (since < seconds)
        values[hit] = (values[hit] * factor).clip(-1e100, 1e100)
    preparation = replace(PLANS[signal], smooth=smooth)
    assert_sound(preparation.apply(replace(series, values=values)))


def test_no_kind_of_array_makes_a_request_wait_for_the_compiler():
    warm_up()
    frozen = np.asfortranarray(COHORT.values.astype(np.float32))
    frozen.flags.writeable = False
    odd = replace(
        COHORT,
        values=frozen,
        lengths=COHORT.lengths.astype(np.int32),
        onsets=np.broadcast_to(0, 40),
        valid=np.ones((40, 155), bool),
    )
    assert not PLANS["pupil_mm"].apply(odd).faults.any()
    for compiled in (traces._read, blinks._clean, bins._fill, parameters.measure_parameters):
        assert len(compiled.signatures) == 1


@pytest.mark.parametrize(
    ("values", "times", "signal", "code"),
    [
        (COHORT.values, None, "pupil_mm", "times_required"),
        (COHORT.values, TIMES * 1000, "pupil_mm", "wrong_time_unit"),
        (COHORT.values, TIMES[::-1], "pupil_mm", "unusable_times"),
        (COHORT.values, TIMES + 5031, "pupil_mm", "flash_outside_recording"),
        (COHORT.values, TIMES - 2.7, "pupil_mm", "flash_outside_recording"),
        (COHORT.values * 12, TIMES, "pupil_mm", "wrong_value_unit"),
        (COHORT.values / 1000, TIMES, "pupil_mm", "wrong_value_unit"),
        (COHORT.values, TIMES, "pupil_percent", "wrong_value_unit"),
        (COHORT.values * 0, TIMES, "pupil_mm", "no_usable_curves"),
        (COHORT.values, TIMES + 10 * np.arange(40)[:, None], "generic", "no_common_times"),
        (np.full((2, 2000), 5.0), np.arange(2000) / 10, "pupil_mm", "recording_too_long"),
    ],
)
def test_a_cohort_that_cannot_be_its_signal_is_refused(values, times, signal, code):
    with pytest.raises(Refusal) as refusal:
        plan_preparation(SeriesSet.of(values, times), signal)
    assert refusal.value.code == code


@pytest.mark.parametrize(
    "damage",
    [
        lambda p: replace(p, signal="generic"),
        lambda p: replace(p, tuning=replace(p.tuning, bin_seconds=1e-9)),
        lambda p: replace(p, tuning=replace(p.tuning, recovery_from=-5.0)),
        lambda p: replace(p, pupil=None),
        lambda p: replace(p, times=TIMES[::-1]),
        lambda p: replace(p, times=TIMES[:1]),
        lambda p: replace(p, times=TIMES[None]),
        lambda p: replace(p, times=TIMES * 1e6),
        lambda p: replace(p, times=np.append(TIMES, np.nan)),
        lambda p: replace(p.pupil, constriction_end=-1.0),
        lambda p: replace(p.pupil.unit, millimetre=0.0),
    ],
)
def test_a_damaged_preparation_is_refused(damage):
    with pytest.raises(Refusal) as refusal:
        damage(PLANS["pupil_mm"])
    assert refusal.value.code == "invalid_model"
