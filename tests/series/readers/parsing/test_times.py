import pytest
from numpy.testing import assert_allclose

DAY = 19_735  # 2024-01-13


def table(*times):
    return "date;v\n" + "".join(f"{time};1\n" for time in times)


@pytest.mark.parametrize(
    ("times", "numbers"),
    [
        (["2024-01-13", "2024-01-14"], [DAY, DAY + 1]),
        (["13/01/2024", "14/01/2024"], [DAY, DAY + 1]),
        (["1/13/2024", "1/14/2024"], [DAY, DAY + 1]),
        (["11.01.2024", "12.01.2024"], [DAY - 2, DAY - 1]),
        (["13 January 2024", "Jan 14, 2024"], [DAY, DAY + 1]),
        (["20240113", "20240114"], [DAY, DAY + 1]),
        (["2024-01", "2024-07"], [2024, 2024.5]),
        (["2024-01-31", "2024-04-30"], [2024, 2024.25]),
        (["2024Q1", "Q3 2024"], [2024, 2024.5]),
        (["1970-01-01T00:00:01.5", "1970-01-01T02:00:00+01:00"], [1.5, 3600]),
        (["0:00:01.5", "0:01:00"], [1.5, 60]),
    ],
)
def test_dates_become_numbers_and_the_notes_say_how(read, times, numbers):
    reading = read(table(*times))
    assert_allclose(reading.series.times, [numbers], rtol=1e-14)
    assert any("turned into" in note for note in reading.source.notes)


@pytest.mark.parametrize(
    ("content", "fields", "unit"),
    [
        (table("2024-01-13", "2024-01-14"), {}, "days"),
        (table("2024Q1", "2024Q2"), {}, "years"),
        (table("2024-01-13 06:00", "2024-01-13 07:00"), {}, "seconds"),
        ("year,month,v\n2024,1,5\n2024,2,6\n", {}, "years"),
        ("id,2024-03,2024-02,2024-01\na,1,2,4\nb,3,1,2\n", {}, "years"),
        ("date,a,b\n2024-01,1,2\n2024-02,3,1\n", {"layout": "columns"}, "years"),
        (table("0:00:01.5", "0:01:00"), {}, None),
        (table("2024-01-13", "2024-01-14"), {"rate": 2}, None),
        (table("2024-01-13", "2024-01-14"), {"onset": DAY}, None),
        ("time;v\n2024-01-13 06:00:01;5\n2024-01-13 06:00:02;4\n", {"signal": "pupil_mm"}, None),
    ],
)
def test_series_know_whether_their_times_are_dates(read, content, fields, unit):
    assert read(content, **fields).series.date_unit == unit


def test_day_or_month_first(read, refused):
    text = table("01/02/2024", "01/03/2024")
    refused(text, "ambiguous_date", "Line 2", "01/02/2024", "`date_order`")
    assert read(text, date_order="mdy").series.times.tolist() == [[DAY - 11, DAY - 10]]
    assert_allclose(read(text, date_order="dmy").series.times, [[2024 + 1 / 12, 2024 + 2 / 12]])


@pytest.mark.parametrize("time", ["2024-02-30", "13/01/24", "Total", ""])
def test_what_is_no_date_is_refused(refused, time):
    refused(table("2024-01-13", time), "bad_time", "Line 3")


def test_times_in_several_columns(read, refused):
    assert read("Year,Month,v\n1959,Jan,1\n1959,July,2\n").series.times.tolist() == [[1959, 1959.5]]
    assert read("year,month,day,v\n2024,1,13,1\n2024,1,14,2\n").series.times[0, 0] == DAY
    text = "date,time,v\n1970-01-01,23:00,1\n1970-01-02,01:00,2\n"
    assert read(text).series.times.tolist() == [[23 * 3600, 25 * 3600]]
    refused("year,month,v\n1959,13,1\n", "bad_time", "Line 2", "'month'")


def test_a_date_is_the_time_sooner_than_a_column_called_t(read):
    assert read("date,T\n2024-01-13,5\n2024-01-14,3\n").series.variables == ["T"]


def test_a_pupils_timestamps_count_from_the_first(read):
    text = "timestamp,v\n2024-01-13 10:00:00.100,5\n2024-01-13 10:00:00.133,5\n"
    assert read(text, "pupil_mm").series.times.tolist() == [[0, 0.033]]
