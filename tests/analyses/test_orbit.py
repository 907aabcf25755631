from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal

from factorscreen.analyses.orbit import KIND, orbit
from factorscreen.errors import Refusal
from factorscreen.series.data import Data
from factorscreen.series.series_set import SeriesSet
from tests.analyses.running import late_refusal, refusal, run

WALKS = np.random.default_rng(0).normal(size=(1, 40, 3)).cumsum(axis=1)


def test_three_points_are_enough_and_belong_to_the_middle_time():
    series = SeriesSet.of(np.array([[[1, 0], [2, 0], [3, -1.0]]]), np.array([1990, 1991, 1992]))
    found = run(KIND, series)
    assert found.times.tolist() == [1991]
    assert found.relations[0].model_dump() == {"x": "v1", "y": "v2", "codes": ["-X"]}
    assert found.kick_starters == ["v1"]


def test_data_that_stand_still_are_undecided():
    found = run(KIND, np.ones((1, 3, 2)))
    assert found.ranking_points.tolist() == [[0.5, 0.5]]
    assert (found.kick_starters, found.development) == ([None], None)


def test_series_on_the_same_times_serve_as_variables():
    found = run(KIND, SeriesSet.of(WALKS[0].T, ids=[*"abc"]), total="c")
    assert found.variables == ["a", "b"]
    assert_array_equal(found.ranking_points, run(KIND, WALKS[:, :, :2]).ranking_points)


def test_differences_take_the_later_time():
    found = run(KIND, WALKS, difference=2)
    assert_allclose(found.values, np.diff(WALKS[0], 2, axis=0))
    assert (found.sample_times[0], found.times[0], found.times[-1]) == (3, 4, 39)


def test_differences_of_large_multiples_get_no_false_leader():
    x = WALKS[0, :, 0] + 1e9
    found = run(KIND, np.column_stack([x, 3 * x])[None], difference=1, over="both")
    assert found.variables == ["v1", "v2", "PC1"]
    assert not found.relation_codes.any()


def test_components_are_ranked_like_variables():
    both, alone = run(KIND, WALKS, over="both"), run(KIND, WALKS, over="components")
    assert both.variables == ["v1", "v2", "v3", "PC1", "PC2", "PC3"]
    assert (both.ranking_points.sum(axis=1) == 15).all()
    scores = both.development.scores
    assert_array_equal(alone.ranking_points, run(KIND, scores[None]).ranking_points)


@pytest.mark.parametrize(
    ("series", "part"),
    [
        (SeriesSet.of(WALKS, variables=[*"abc"]), {"variables": ["b", "a"]}),
        (SeriesSet.of(WALKS[0].T, ids=[*"abc"]), {"series": ["b", "a"], "variables": ["value"]}),
    ],
)
def test_the_total_is_selected_with_the_variables_or_the_series(series, part):
    found = orbit(Data(series), total="c", **part)
    assert (found.variables, found.multipliers.total) == (["b", "a"], "c")


def test_a_large_result_is_compact_and_says_so():
    found = run(KIND, np.random.default_rng(1).normal(size=(1, 1_000, 50)))
    assert (found.relations, found.relation_codes.nbytes) == (None, 1_225 * 998)
    assert found.pairs[[0, -1]].tolist() == [[1, 2], [49, 50]]
    assert len(found.development.reconstructions) == 20
    assert len(found.warnings) == 2


def test_refusals():
    assert refusal(KIND, WALKS, smoothing=39).code == "window_too_long"
    assert refusal(KIND, WALKS, smoothing=4).code == "even_window"
    assert refusal(KIND, WALKS[:, :3], difference=1).code == "too_short"
    assert refusal(KIND, WALKS[:, :, :2], total="v1").code == "too_few_variables"
    assert refusal(KIND, WALKS, total="gdp").code == "unknown_variable"
    assert refusal(KIND, WALKS, components=4).code == "too_many_components"
    assert refusal(KIND, WALKS, components=1, over="components").code == "too_few_components"
    assert refusal(KIND, np.ones((2_001, 3))).code == "analysis_too_large"
    assert late_refusal(KIND, WALKS[:, :, [0, 0]], over="components").code == "too_few_components"


@pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
@settings(max_examples=200)
@given(
    arrays(float, (1, 5, 3), elements=st.sampled_from([0, 1, -1, 0.1, 1e12, 1e100, 1e-300])),
    st.sampled_from(["variables", "components", "both"]),
    st.sampled_from([None, "v1"]),
    st.integers(0, 2),
)
def test_each_pair_always_shares_one_point(values, over, total, difference):
    with suppress(Refusal):
        found = run(KIND, values, over=over, total=total, difference=difference)
        count = len(found.variables)
        assert_allclose(found.smoothed_points.sum(axis=1), count * (count - 1) / 2)
