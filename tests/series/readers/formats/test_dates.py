"""Indexes and dates as pandas and spreadsheets store them."""

import datetime

import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

DAY, SERIAL = 19_735, 45_304  # 2024-01-13


def test_a_range_index_is_a_column(read):
    frame = pd.DataFrame({"0.0": [5, 6], "0.5": [4, 5]})
    assert read(frame.to_parquet()).series.ids == [None, None]
    frame.index = pd.RangeIndex(7, 11, 2)
    assert read(frame.to_parquet()).series.ids == ["7", "9"]
    frame.index = pd.RangeIndex(2, name="subject")
    assert read(frame.to_parquet()).series.subjects == ["0", "1"]


def test_the_index_that_slicing_leaves_is_none(read):
    frame = pd.DataFrame({"who": list("abcd"), "0.0": 5, "0.5": 4}).iloc[2:]
    assert read(frame.to_parquet()).series.ids == ["c", "d"]


def test_times_of_day_keep_their_fractions(read):
    times = [datetime.time(10, 0, 0, micros) for micros in (0, 33_333, 66_667)]
    content = pd.DataFrame({"time": times, "pupil": 5.0}).to_parquet()
    assert_allclose(read(content, "pupil_mm").series.times, [[0, 0.033333, 0.066667]])


@pytest.mark.filterwarnings("ignore:Period.*deprecated")
@pytest.mark.parametrize(
    "frequency", ["Y", "Y-MAR", "Q", "Q-JAN", "M", "2M", "W", "W-WED", "B", "D", "h", "min", "ms"]
)
def test_a_period_is_its_start(read, frequency):
    periods = pd.period_range("2024-01-12", periods=3, freq=frequency)
    as_periods, as_dates = (
        read(pd.DataFrame({"v": [1, 3, 2]}, index).to_parquet()).series
        for index in (periods, periods.start_time)
    )
    assert as_periods.variables == ["v"]
    assert_array_equal(as_periods.times, as_dates.times)


def test_serials_under_a_head_of_dates_are_dates(read, workbook):
    rows = [["Date", "v"], [SERIAL, 1], [SERIAL + 1, 2]]
    for content in (workbook(data=rows), "\n".join(f"{day},{v}" for day, v in rows)):
        assert read(content).series.times.tolist() == [[DAY, DAY + 1]]
    assert read(f"time,v\n{SERIAL},1\n").series.times.tolist() == [[SERIAL]]


@pytest.mark.parametrize("hour", [0.25, datetime.time(6)])
def test_hours_beside_serials(read, workbook, hour):
    content = workbook(data=[["date", "time", "v"], [SERIAL, hour, 1], [SERIAL + 1, hour, 2]])
    assert_allclose(read(content).series.times / 86_400, [[DAY + 0.25, DAY + 1.25]])


@pytest.mark.parametrize("start", [SERIAL + 0.4, 0.4])
def test_a_pupils_clock_in_days(read, start):
    text = "timestamp,pupil\n" + "".join(f"{start + n * 0.04 / 86_400},5\n" for n in range(3))
    assert_allclose(read(text, "pupil_mm").series.times, [[0, 0.04, 0.08]])


def test_the_day_of_a_recording_is_not_its_clock(read):
    text = f"date,t,pupil\n{SERIAL},0,5\n{SERIAL},0.5,4\n"
    assert read(text, "pupil_mm").series.times.tolist() == [[0, 0.5]]
