import numpy as np
import pytest

from factorscreen.analyses.kind import Selection
from factorscreen.analyses.selection import select
from factorscreen.errors import Refusal
from factorscreen.series.series_set import SeriesSet

VALUES = np.arange(24.0).reshape(3, 4, 2)
SERIES = SeriesSet.of(VALUES, np.arange(1990.0, 1994), variables=["x", "y"], ids=["a", "b", "c"])


def test_series_and_variables_come_in_the_order_asked_for():
    part = select(SERIES, Selection(series=["c", "a"], variables=["y"], time_range=[1991, 1992]))
    assert np.array_equal(part.values, VALUES[[2, 0], 1:3, 1:])
    assert (part.ids, part.variables, part.times.tolist()) == (["c", "a"], ["y"], [[1991, 1992]])


def test_a_time_range_cuts_each_series_on_its_own_clock():
    series = SeriesSet.of(VALUES[:2], np.array([[0.0, 1, 2, 3], [2, 3, 4, 5]]))
    part = select(series, Selection(time_range=[1, 3]))
    assert [part.times_of(row).tolist() for row in range(2)] == [[1, 2, 3], [2, 3]]
    assert np.array_equal(part.values[1, :2], VALUES[1, :2])


def test_a_time_range_counts_from_the_onsets_where_they_differ():
    times = np.array([[0, 0.1, 0.2, 0.3], [5, 5.1, 5.2, 5.3]])
    series = SeriesSet.of(VALUES[:2], times, onsets=np.array([0, 5.0]))
    assert np.array_equal(select(series, Selection(time_range=[0.1, 0.2])).values, VALUES[:2, 1:3])


def test_series_without_ids_go_by_their_places():
    part = select(SeriesSet.of(VALUES), Selection(series=["3", "1"]))
    assert part.ids == ["3", "1"]
    assert np.array_equal(part.values, VALUES[[2, 0]])


def test_samples_flagged_invalid_become_gaps():
    series = SeriesSet.of(np.array([[5.0, 0.5, 5.0]]), valid=np.array([[True, False, True]]))
    assert np.isnan(select(series, Selection()).values).ravel().tolist() == [False, True, False]


@pytest.mark.parametrize(
    ("selection", "code"),
    [
        ({"series": ["d"]}, "unknown_series"),
        ({"variables": ["z"]}, "unknown_variable"),
        ({"variables": ["x", "x"]}, "repeated_name"),
        ({"time_range": [1993, 1990]}, "empty_time_range"),
    ],
)
def test_what_is_not_there_is_refused(selection, code):
    with pytest.raises(Refusal) as refusal:
        select(SERIES, Selection(**selection))
    assert refusal.value.code == code


def test_a_devices_lost_curve_is_left_out():
    values = np.array([[1.0, 2], [np.nan, np.nan], [3, 4]])
    series = SeriesSet.of(values, lengths=np.array([2, 1, 2]))
    assert select(series, Selection()).ids == ["1", "3"]
