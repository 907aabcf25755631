import numpy as np
import pytest

from service.analyses import shapes
from service.errors import Refusal
from service.series.series_set import SeriesSet
from tests.service.analyses.running import ragged


def test_a_gap_is_named_by_series_variable_and_time():
    values = np.zeros((2, 3, 2))
    values[1, 2, 0] = np.nan
    series = SeriesSet.of(values, np.array([1990, 1991, 1992]), ids=["a", "b"], variables="xy")
    with pytest.raises(Refusal, match="series 'b' has no valid value of 'x' at time 1992"):
        shapes.complete_cube(series)


def test_a_sample_flagged_invalid_is_a_gap():
    series = SeriesSet.of(np.ones((1, 3)), valid=np.array([[True, False, True]]))
    with pytest.raises(Refusal, match="at time 2"):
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


def test_months_are_even_enough_and_a_lost_row_is_not():
    assert not shapes.step_warnings(np.cumsum([31.0, 28, 31, 30, 31]))
    assert "after time 3 " in shapes.step_warnings(np.array([1.0, 2, 3, 5, 6]))[0]
    with pytest.raises(Refusal, match="sample 3 is at 2"):
        shapes.step_warnings(np.array([1.0, 2, 2]))
