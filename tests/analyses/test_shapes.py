import numpy as np
import pytest

from factorscreen.analyses import shapes
from factorscreen.errors import Refusal
from factorscreen.series.series_set import SeriesSet
from tests.analyses.running import ragged


def test_a_gap_is_named_by_series_variable_and_time():
    values = np.zeros((2, 3, 2))
    values[1, 2, 0] = np.nan
    series = SeriesSet.of(values, np.array([1990, 1991, 1992]), ids=["a", "b"], variables="xy")
    with pytest.raises(Refusal, match="series 'b' has no valid value of 'x' at time 1992"):
        shapes.complete_cube(series)


def test_padding_is_no_gap_but_a_cube_needs_one_length():
    series = ragged(np.ones((3, 2)), np.ones((5, 2)))
    assert shapes.complete_values(series).shape == (2, 5, 2)
    with pytest.raises(Refusal, match="has 3 samples and series number 2 has 5"):
        shapes.complete_cube(series)


def test_times_must_agree_once_counted_from_the_onset():
    times = np.array([[0, 0.1, 0.2], [5, 5.1, 5.2]])
    aligned = SeriesSet.of(np.ones((2, 3)), times, onsets=np.array([0, 5.0]))
    assert shapes.common_times(aligned).tolist() == [0, 0.1, 0.2]
    with pytest.raises(Refusal, match="at 5 in series number 2"):
        shapes.common_times(SeriesSet.of(np.ones((2, 3)), times))
