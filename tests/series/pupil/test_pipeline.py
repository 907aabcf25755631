from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from factorscreen.series.faults import Fault
from factorscreen.series.preparation import plan_preparation
from factorscreen.series.pupil.parameters import PARAMETERS
from factorscreen.series.pupil.simulator import (
    draw_people,
    record,
    sample_times,
    simulate,
    visit,
    with_blinks,
)
from factorscreen.series.readers import Layout, read_file
from factorscreen.series.series_set import SeriesSet

REFLEXES = visit(np.random.default_rng(0), draw_people(np.random.default_rng(1), 100))
WHOLE = record(np.random.default_rng(2), REFLEXES)
VALUES, TIMES = WHOLE.values[..., 0], WHOLE.times[0]
PREPARATION = plan_preparation(WHOLE, "pupil_mm")
PREPARED = PREPARATION.apply(WHOLE)
BLINK = (TIMES > 1.49) & (TIMES < 1.75)


@pytest.fixture
def rng():
    return np.random.default_rng(3)


def without(start, end):
    return np.where((start < TIMES) & (end > TIMES), np.nan, VALUES)


def assert_like_whole(series, tolerance):
    prepared = PREPARATION.apply(series)
    assert not prepared.faults.any()
    assert np.abs(prepared.curves - PREPARED.curves).max() < tolerance
    moved = (prepared.features - PREPARED.features).std(axis=0)
    assert (moved < 0.25 * PREPARED.features.std(axis=0)).all()
    return prepared


def test_every_way_to_mark_a_blink_gives_the_same_curve():
    null = assert_like_whole(SeriesSet.of(np.where(BLINK, np.nan, VALUES), TIMES), 0.03)
    np.testing.assert_allclose(null.bridged, 0.35 / 3.08, atol=0.02)
    for series in (
        *(SeriesSet.of(np.where(BLINK, code, VALUES), TIMES) for code in (0, -1, 0.5)),
        SeriesSet.of(VALUES, TIMES, valid=np.tile(~BLINK, (100, 1))),
        SeriesSet.of(VALUES[:, ~BLINK], TIMES[~BLINK]),
        SeriesSet.of(VALUES, np.where(BLINK, np.nan, TIMES)),
    ):
        np.testing.assert_allclose(PREPARATION.apply(series).curves, null.curves, atol=1e-9)


@pytest.mark.parametrize("rate", [30, 50, 120, 500])
def test_unflagged_blinks_are_bridged_at_any_rate(rng, rate):
    series = record(rng, REFLEXES, sample_times(rng, 100, rate, 0.002))
    assert assert_like_whole(with_blinks(rng, series, code=None), 0.06).bridged.min() > 0.04


@pytest.mark.parametrize(
    "lid",
    [
        np.clip(1 - np.abs(TIMES - 1.6) / 0.125, 0, 1) * 0.2,
        np.exp(-0.5 * ((TIMES - 1.6) / 0.04) ** 2) * 0.5,
        np.clip((0.19 - np.abs(TIMES - 1.6)) / 0.07, 0, 1),
        BLINK * 0.12,
        BLINK * -0.2,
        (np.arange(155) == 90) * -0.3,
    ],
    ids=["triangle", "bell", "zeros with slow ramps", "shallow", "upwards", "spike"],
)
def test_other_shapes_of_artefact_are_removed(lid):
    assert_like_whole(SeriesSet.of(VALUES * (1 - lid), TIMES), 0.06)


def test_a_clock_may_start_and_end_a_sample_inside_the_grid(rng):
    times = sample_times(rng, 100, 30, 0.003, start=-0.167, end=2.85)
    assert_like_whole(record(rng, REFLEXES, times), 0.05)


LONG_TIMES = sample_times(None, 1, start=-1, end=6)[0]
LONG_VALUES = REFLEXES.diameters(LONG_TIMES)
INSIDE = slice(40, 195)
LONG_VALUES[:, INSIDE] = VALUES


@given(
    damage=st.lists(
        st.tuples(
            st.sampled_from(["values", "times"]),
            st.sampled_from([range(40), range(195, 351)]),
            st.integers(0, 155),
            st.integers(1, 156),
            st.sampled_from([np.nan, 0, -1, 0.7, 4.1, 11, 250, -3e9]),
        ),
        max_size=4,
    )
)
def test_no_fault_outside_the_models_times_changes_what_is_judged(damage):
    values, times = LONG_VALUES[:5].copy(), LONG_TIMES.copy()
    for what, side, start, length, number in damage:
        places = list(side[start % len(side) :][:length])
        if what == "values":
            values[:, places] = number
        else:
            times[places[0]] = number
    prepared = PREPARATION.apply(SeriesSet.of(values, times))
    assert not prepared.faults.any()
    np.testing.assert_allclose(prepared.curves, PREPARED.curves[:5], atol=1e-9)
    np.testing.assert_allclose(prepared.features, PREPARED.features[:5], atol=1e-9)


def test_parameters_are_measured_past_the_models_times_as_far_as_the_clock_is_sound():
    times = np.append(LONG_TIMES[:-1], 5.9)
    found = PREPARATION.apply(SeriesSet.of(LONG_VALUES, times)).parameters
    t75 = PARAMETERS.index("t75")
    assert np.isnan(found[:, t75]).sum() < np.isnan(PREPARED.parameters[:, t75]).sum() / 2


def test_a_blink_across_the_end_of_the_models_times_is_bridged_from_beyond_it():
    values = np.where((LONG_TIMES > 2.75) & (LONG_TIMES < 2.95), np.nan, LONG_VALUES)
    assert_like_whole(SeriesSet.of(values, LONG_TIMES), 0.06)


def test_two_recordings_in_one_series_are_not_judged():
    twice = SeriesSet.of(np.tile(VALUES, 2), np.tile(TIMES, 2))
    assert (PREPARATION.apply(twice).faults == Fault.TIMES_BACKWARDS).all()


@pytest.mark.parametrize(
    ("values", "times", "fault"),
    [
        (without(1.5, 1.85), TIMES, Fault.LONG_GAP),
        (VALUES * np.where((TIMES > 1.5) & (TIMES < 2), 0.6, 1), TIMES, Fault.LONG_GAP),
        (without(0.25, 0.37), TIMES, Fault.BLINK_OVER_CONSTRICTION),
        (VALUES * np.where(abs(TIMES - 0.4) < 0.07, 0.5, 1), TIMES, Fault.BLINK_OVER_CONSTRICTION),
        (np.where((TIMES > 1) & (TIMES % 0.5 < 0.15), 0, VALUES), TIMES, Fault.TOO_MUCH_LOST),
        (VALUES * 0, TIMES, Fault.TOO_MUCH_LOST),
        (without(2.7, 3), TIMES, Fault.GAP_AT_EDGE),
        (VALUES[:, :140], TIMES[:140], Fault.TOO_SHORT),
        (VALUES, TIMES + 0.2, Fault.TOO_SHORT),
        (VALUES[:, :1], TIMES[:1], Fault.TOO_SHORT),
        (VALUES, TIMES[::-1], Fault.TIMES_BACKWARDS),
        (VALUES, np.where(BLINK, 1.5, TIMES), Fault.TIMES_BACKWARDS),
        (VALUES, TIMES * 1000, Fault.WRONG_TIME_UNIT),
        (VALUES * 12, TIMES, Fault.WRONG_VALUE_UNIT),
        (VALUES / 10, TIMES, Fault.WRONG_VALUE_UNIT),
        (100 * (VALUES / VALUES[:, :1] - 1), TIMES, Fault.WRONG_VALUE_UNIT),
        (VALUES[:, ::7], TIMES[::7], Fault.RATE_TOO_LOW),
        (VALUES + np.random.default_rng(4).normal(0, 0.5, VALUES.shape), TIMES, Fault.TOO_NOISY),
    ],
)
def test_a_recording_that_cannot_be_judged_says_why(values, times, fault):
    assert (PREPARATION.apply(SeriesSet.of(values, times)).faults == fault).all()


@pytest.mark.parametrize("size", [1.0, 1.2, 5.0, 9.5])
@pytest.mark.parametrize("noise", [0, 0.05])
def test_a_pupil_that_does_not_react_is_judged(rng, size, noise):
    prepared = PREPARATION.apply(SeriesSet.of(rng.normal(size, noise, (50, 155)), TIMES))
    assert not prepared.faults.any()
    np.testing.assert_allclose(prepared.curves, size, atol=0.15)


def test_heavy_tails_rounding_and_brisk_pupils_are_judged(rng):
    brisk = replace(REFLEXES, baseline=np.full(100, 8.5), constriction=np.full(100, 0.08))
    for series in (
        simulate(rng, 1000, noise=0.05, heavy_tails=True),
        simulate(rng, 1000, noise=0.05, rate=30, jitter=0.004, heavy_tails=True),
        replace(WHOLE, values=WHOLE.values.round(1)),
        record(rng, brisk),
    ):
        assert np.mean(PREPARATION.apply(series).faults != 0) <= 0.01


@pytest.mark.parametrize(
    ("signal", "convert"),
    [
        ("pupil_percent", lambda mm: (100 * (mm / VALUES[:, :1] - 1)).round()),
        ("pupil_percent", lambda mm: 100 * mm / VALUES[:, :1]),
        ("pupil_arbitrary", lambda mm: 13 * mm),
        ("pupil_arbitrary", lambda mm: 90 * mm**2),
        ("pupil_arbitrary", lambda mm: (mm - VALUES.mean(axis=1, keepdims=True)) / 0.5),
    ],
    ids=["whole percent change", "percent of baseline", "pixels", "area", "standardised"],
)
def test_other_units_are_cleaned_alike(rng, signal, convert):
    whole = SeriesSet.of(convert(VALUES), TIMES)
    preparation = plan_preparation(whole, signal)
    clean = preparation.apply(whole)
    assert not clean.faults.any() and not clean.bridged.any()
    for code in (0, None):
        blinking = with_blinks(rng, WHOLE, code=code).values[..., 0]
        prepared = preparation.apply(SeriesSet.of(convert(blinking), TIMES))
        assert not prepared.faults.any()
        assert np.abs(prepared.curves - clean.curves).max() < 0.05 * np.ptp(clean.curves.mean(0))
    assert (
        preparation.apply(SeriesSet.of(convert(np.full((100, 155), 1.2)), TIMES)).faults.min() == 0
    )


def test_millimetres_sent_to_a_model_in_percent_are_the_wrong_unit():
    percent = SeriesSet.of(100 * (VALUES / VALUES[:, :1] - 1), TIMES)
    faults = plan_preparation(percent, "pupil_percent").apply(WHOLE).faults
    assert (faults == Fault.WRONG_VALUE_UNIT).all()


@pytest.mark.parametrize(
    ("name", "signal", "most_retakes"),
    [
        ("cannabis.csv", "pupil_percent", 4),
        ("pupil_core_120hz.csv", "pupil_mm", 0),
        ("neuroptics_plr3000.xls", "pupil_mm", 1),
    ],
)
def test_real_recordings_are_judged(shared, name, signal, most_retakes):
    series = read_file((shared / "data/pupil" / name).read_bytes(), name, Layout()).series
    prepared = plan_preparation(series, signal).apply(series)
    assert np.count_nonzero(prepared.faults) <= most_retakes
