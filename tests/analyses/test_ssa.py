import numpy as np
import pytest
from numpy.testing import assert_allclose

from factorscreen.analyses.ssa import KIND
from factorscreen.series.series_set import SeriesSet
from tests.analyses.running import late_refusal, refusal, run

T = np.arange(260.0)
SINE = np.sin(2 * np.pi * T / 12)
SIGNAL = 5 + 0.02 * T + SINE + 0.4 * np.cos(2 * np.pi * T / 5.3)
NOISE = np.random.default_rng(0).normal(size=len(T))


def ssa(values, times=None, **options):
    return run(KIND, SeriesSet.of(values[None], times), **options)


def with_gaps(values, *gaps):
    values = values.copy()
    for gap in gaps:
        values[gap] = np.nan
    return values


@pytest.mark.parametrize("method", ["recurrent", "vector"])
def test_a_series_of_finite_rank_is_continued_exactly(method):
    both = np.column_stack([SIGNAL, 3 * SINE - 1])
    found = ssa(both[:200], T[:200] / 4, window=60, forecast=60, forecast_method=method)
    assert found.variables == ["v1", "v2"]
    assert len(found.singular_values) == 6
    assert_allclose(found.forecast, both[200:], atol=1e-8)
    assert_allclose(found.forecast_times, T[200:] / 4)


@pytest.mark.parametrize("order", [1, 2])
def test_after_differencing_results_are_of_the_differences(order):
    found = ssa(SIGNAL[:200], T[:200], window=40, difference=order, forecast=60)
    differences = np.diff(SIGNAL, order)
    assert_allclose(found.times, T[order:200])
    assert_allclose(found.reconstructions.sum(axis=0)[:, 0], differences[:-60], atol=1e-9)
    assert_allclose(found.forecast[:, 0], differences[-60:], atol=1e-8)
    assert_allclose(found.level_forecast[:, 0], SIGNAL[200:], atol=1e-6)


def test_series_are_channels_just_as_variables_are():
    both = np.array([SIGNAL, NOISE])
    of_series = run(KIND, SeriesSet.of(both, ids=["a", "b"]), window=30, components=4)
    assert of_series.variables == ["a", "b"]
    assert_allclose(of_series.reconstructions, ssa(both.T, window=30, components=4).reconstructions)
    windows = np.lib.stride_tricks.sliding_window_view(both.T, 30, axis=0)
    assert_allclose(of_series.principal_components, windows @ of_series.eigenvectors, atol=1e-10)


def test_automatic_groups_are_the_trend_and_each_oscillation():
    found = ssa(SIGNAL + 0.05 * NOISE, components=6)
    assert found.groups == [[1, 6], [2, 3], [4, 5]]
    assert_allclose(found.periods[1:5], [12, 12, 5.3, 5.3], rtol=0.01)
    assert np.isnan(found.periods[0])
    assert_allclose(found.reconstructions[1, :, 0], SINE, atol=0.15)


def test_groups_that_overlap_are_combined_with_each_component_once():
    apart, shared = (ssa(SIGNAL, groups=[[1, 2], last]) for last in ([3], [2, 3]))
    assert (apart.combined, apart.warnings) == (None, [])
    assert_allclose(shared.combined, apart.reconstructions.sum(axis=0))
    assert "Component 2 is in more than one group" in shared.warnings[0]


@pytest.mark.parametrize(("noise", "error"), [(0, 1e-6), (0.1, 0.15)])
def test_gaps_are_filled_from_the_signal(noise, error):
    values = with_gaps(SIGNAL + noise * NOISE, slice(0, 3), slice(100, 130), slice(5, None, 17))
    found, gaps = ssa(values, window=72, components=6, fill_gaps=True), np.isnan(values)
    assert found.filled_count == gaps.sum()
    assert (found.filled[:, 0] == gaps).all()
    assert (found.values[~gaps, 0] == values[~gaps]).all()
    assert_allclose(found.values[gaps, 0], SIGNAL[gaps], atol=error)


@pytest.mark.parametrize("window", [None, 60, 150])
def test_a_forecast_without_groups_leaves_the_noise_out(window):
    found = ssa((SIGNAL + 0.1 * NOISE)[:240], window=window, forecast=20)
    assert_allclose(found.forecast[:, 0], SIGNAL[240:], atol=0.15)
    assert "the first 6 of" in found.warnings[0]


def test_a_constant_has_one_component():
    found = ssa(np.full(50, 0.1), forecast=3)
    assert_allclose(found.explained, [1])
    assert_allclose(found.forecast, 0.1)


def test_the_noise_test_is_seeded():
    first, again = (ssa(SINE + NOISE, window=24, components=3, surrogates=19) for _ in range(2))
    assert first.p_values.tolist() == again.p_values.tolist()
    assert first.p_values[0] == 0.05 < first.p_values[2]


def test_uneven_times_are_refused_unless_allowed():
    times = T + (T > 99)
    assert "after time 99" in refusal(KIND, SeriesSet.of(SINE[None], times)).detail
    assert "evenly spaced" in ssa(SINE, times, assume_even_times=True).warnings[0]


@pytest.mark.parametrize(
    ("values", "options", "code"),
    [
        (SINE, {"window": 260}, "window_too_long"),
        (SINE, {"window": 259, "difference": 1}, "window_too_long"),
        (SINE[:4], {"difference": 5}, "too_short"),
        (SINE, {"window": 10, "components": 11}, "too_many_components"),
        (SINE, {"window": 10, "groups": [[11]]}, "too_many_components"),
        (SINE, {"components": 2, "groups": [[3]]}, "invalid_groups"),
        (SINE, {"groups": [[1, 1]]}, "invalid_groups"),
        (NOISE, {"window": 5, "components": 5, "forecast": 1}, "no_recurrence"),
        (np.ones(20), {"difference": 1}, "no_variation"),
        (np.ones(20), {"surrogates": 19}, "constant_variable"),
        (with_gaps(SINE, 7), {}, "missing_values"),
        (with_gaps(SINE, 7), {"fill_gaps": True}, "signal_not_given"),
        (with_gaps(SINE, slice(200)), {"fill_gaps": True}, "too_many_gaps"),
        (np.ones(200_000), {"components": 2000}, "analysis_too_large"),
    ],
)
def test_refused_at_submission(values, options, code):
    assert refusal(KIND, [values], **options).code == code


@pytest.mark.parametrize(
    ("values", "options", "code"),
    [
        (SINE, {"components": 20}, "too_many_components"),
        (np.eye(20)[-1], {"window": 5, "forecast": 1}, "no_recurrence"),
        (1.5 ** T[:30], {"components": 1, "forecast": 5000}, "forecast_diverges"),
    ],
)
def test_refused_in_the_job(values, options, code):
    assert late_refusal(KIND, [values], **options).code == code
