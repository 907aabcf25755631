from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from numpy.testing import assert_allclose

from factorscreen.analyses.lagged_pca import KIND
from factorscreen.errors import Refusal
from factorscreen.series.series_set import SeriesSet
from tests.analyses.running import late_refusal, ragged, refusal, run

CUBE = np.random.default_rng(0).normal(size=(6, 30, 4))


def test_columns_swap_series_and_variables():
    swapped = run(KIND, CUBE, direction="columns", variation="class", classes=[*"aabb"])
    direct = run(KIND, SeriesSet.of(CUBE.transpose(2, 1, 0), labels=[*"aabb"]), variation="class")
    assert_allclose(swapped.scores, direct.scores)
    assert (swapped.series, swapped.variables) == (["v1", "v2", "v3", "v4"], [*"123456"])


def test_ragged_series_are_resampled_along_their_own_times():
    rng = np.random.default_rng(1)
    parts = [rng.normal(size=(length, 2)) for length in (3, 9, 20)]
    times = np.cumsum(rng.uniform(1, 3, (3, 20)), axis=1)
    series = ragged(*parts, times=times)
    assert "`resample`" in refusal(KIND, series).detail
    expected = [
        [np.interp(np.linspace(t[0], t[len(x) - 1], 11), t[: len(x)], x) for x in part.T]
        for t, part in zip(times, parts, strict=True)
    ]
    direct = run(KIND, np.transpose(expected, (0, 2, 1)))
    assert_allclose(run(KIND, series, resample=11).scores, direct.scores, atol=1e-10)


def test_differencing_answers_the_warning_of_no_decay():
    walks = np.random.default_rng(2).normal(size=(5, 400, 2)).cumsum(axis=1)
    assert "'v1', 'v2' does not decay" in run(KIND, walks).warnings[0]
    changes = run(KIND, walks, difference=1)
    assert (changes.persistent_variables, changes.times[0]) == ([], 2)


def test_a_turning_pair_is_reported_as_complex():
    phase = 2 * np.pi * np.arange(240) / 12
    circle = np.column_stack([np.sin(phase), np.cos(phase)])[None]
    found = run(KIND, circle)
    assert_allclose(found.eigenvalues, np.cos(np.pi / 6), atol=0.01)
    assert_allclose(found.eigenvalues_imaginary, [0.5, -0.5], atol=0.01)
    assert any("1 and 2 have complex" in warning for warning in found.warnings)
    opposed = run(KIND, circle, lag=6)
    assert opposed.eigenvalues.tolist() == opposed.explained.tolist() == [0, 0]
    assert any("No eigenvalue is positive" in warning for warning in opposed.warnings)


def test_more_variables_than_observations_give_as_many_components_as_the_rank():
    wide = np.random.default_rng(3).normal(size=(2, 5, 30))
    found = run(KIND, wide)
    assert found.scores.shape == (2, 5, 9)
    assert np.abs(found.correlations.pearson).max() <= 1 + 1e-9
    assert refusal(KIND, wide, components=10).code == "too_many_components"
    assert late_refusal(KIND, CUBE[:, :, [0, 1, 1]], components=3).code == "too_many_components"


def test_what_is_constant_only_under_the_chosen_variation_is_refused():
    levels, ramps = CUBE.copy(), CUBE.copy()
    levels[:, :, 1] = 0.1 * np.arange(6)[:, None]
    ramps[:, :, 2] = 0.1 * np.arange(30)
    assert "'v2'" in late_refusal(KIND, levels, variation="within").detail
    assert "'v3'" in late_refusal(KIND, ramps, variation="between").detail
    assert "'v3'" in late_refusal(KIND, ramps, difference=1).detail


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"lag": 30}, "lag_too_long"),
        ({"lag": 29, "difference": 1}, "lag_too_long"),
        ({"max_lag": 30}, "lag_too_long"),
        ({"time_weights": [0] * 29 + [1]}, "lag_too_long"),
        ({"time_weights": [1, 2]}, "wrong_length"),
        ({"series_weights": [0] * 6}, "zero_weights"),
        ({"classes": ["a"]}, "wrong_length"),
        ({"variation": "class"}, "missing_class"),
        ({"components": 5}, "too_many_components"),
        ({"components": 2, "cluster_components": 3}, "too_many_components"),
        ({"clusters": 7}, "too_many_clusters"),
        ({"resample": 10_000_000}, "analysis_too_large"),
        ({"resample": 3, "difference": 2}, "too_short"),
    ],
)
def test_refusals_at_submission(options, code):
    assert refusal(KIND, CUBE, **options).code == code


@pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
@settings(max_examples=300)
@given(
    arrays(
        float,
        array_shapes(min_dims=3, max_dims=3, max_side=5),
        elements=st.sampled_from([0, 1, -1, 0.1, 1e12, 1e100]),
        fill=st.nothing(),
    ),
    st.fixed_dictionaries(
        {},
        optional={
            "lag": st.integers(0, 3),
            "variation": st.sampled_from(["within", "between"]),
            "lag_adjusted": st.just(True),
            "direction": st.just("columns"),
            "scores": st.just("raw"),
            "cluster_by": st.just("moments"),
            "clusters": st.integers(1, 3),
        },
    ),
)
def test_any_small_input_is_answered_in_finite_numbers_or_refused(cube, options):
    with suppress(Refusal):
        found = run(KIND, cube, **options)
        assert np.isfinite(found.scores).all()
        assert np.isfinite(found.matrix).all()


def test_a_variable_that_is_constant_within_each_series_is_refused_at_submission():
    cube = np.random.default_rng(0).normal(size=(3, 10, 2))
    cube[:, :, 1] = [[1], [2], [3]]
    assert refusal(KIND, cube, variation="within").code == "constant_variable"
    assert len(run(KIND, cube).eigenvalues) == 2
