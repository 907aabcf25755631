"""Workbooks, Parquet and .npy."""

import datetime
import io

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_array_equal


def saved(array):
    stream = io.BytesIO()
    np.save(stream, array)
    return stream.getvalue()


def parquet(frame):
    stream = io.BytesIO()
    frame.write_parquet(stream)
    return stream.getvalue()


def test_a_workbook_keeps_every_digit_and_every_name(read, workbook):
    rows = [
        ["Depot 4"],
        [],
        ["id", "subject", 0, 0.5],
        ["001", 7, 1 / 3, "NA"],
        [],
        ["b", 8, 1e-12, "2.5"],
    ]
    reading = read(workbook(cover=[["Made in spring"]], data=rows))
    series = reading.series
    assert (reading.source.format, series.ids, series.subjects) == (
        "xlsx",
        ["001", "b"],
        ["7", "8"],
    )
    assert_array_equal(series.values[:, :, 0], [[1 / 3, np.nan], [1e-12, 2.5]])
    assert "'cover'" in reading.source.notes[-1]


def test_a_workbooks_sheets_dates_and_rows(read, refused, workbook):
    days = [["date", "v"], [datetime.date(1970, 1, 3), 1], [datetime.date(1970, 1, 4), 2]]
    content = workbook(days=days, broken=[[], [], ["", "time", "v"], ["", 0, 1], ["", 1, "x"]])
    assert read(content).series.times.tolist() == [[2, 3]]
    refused(content, "not_a_number", "Row 5", sheet="Broken")
    refused(content, "unknown_sheet", "'days'", sheet="3")


def test_decimal_commas_in_a_workbook_leave_its_true_numbers_alone(read, workbook):
    content = workbook(data=[["time", "v"], [0, "1,5"], [1, 5.123], [2, "1.234"]])
    assert read(content, decimal=",").series.values.ravel().tolist() == [1.5, 5.123, 1234]


def test_parquet_long_and_wide(read, refused):
    days = [datetime.date(1970, 1, day) for day in (2, 3)]
    long = pl.DataFrame({"id": [7, 7], "date": days, "x": [1.5, None], "y": [3, 4]})
    series = read(parquet(long)).series
    assert (series.ids, series.times.tolist()) == (["7"], [[1, 2]])
    assert_array_equal(series.values, [[[1.5, 3], [np.nan, 4]]])
    wide = pl.DataFrame({"0.0": [1.0], "0.5": [2.0], "__index_level_0__": ["a"]})
    assert read(parquet(wide)).series.ids == ["a"]
    refused(parquet(pl.DataFrame({"v": [[1.0]]})), "no_data", "'v'")
    refused(parquet(long)[:-20], "malformed_file")


@pytest.mark.parametrize("kind", ["<f8", ">f4", "i2"])
@pytest.mark.parametrize("order", "CF")
def test_npy_of_any_type_and_order(read, kind, order):
    array = np.arange(6).reshape(2, 3).astype(kind, order=order)
    series = read(saved(array), rate=2, onset=0.5).series
    assert_array_equal(series.values[:, :, 0], array)
    assert (series.times.tolist(), series.onsets.tolist()) == ([[0, 0.5, 1]], [0.5, 0.5])


@pytest.mark.parametrize(
    ("shape", "layout", "read_as"),
    [
        ((4,), None, (1, 4, 1)),
        ((4, 2), "columns", (2, 4, 1)),
        ((4, 2), "long", (1, 4, 2)),
        ((4, 3, 2), None, (4, 3, 2)),
    ],
)
def test_npy_shapes(read, shape, layout, read_as):
    assert read(saved(np.ones(shape)), layout=layout).series.values.shape == read_as


@pytest.mark.parametrize(
    "array", [np.array([{}]), np.ones(2, complex), np.ones((0, 3)), np.array(1.0)]
)
def test_npy_that_holds_no_series(refused, array):
    refused(saved(array), "bad_array")
