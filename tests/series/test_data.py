"""Arrays, tables and files give the same series."""

import io
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal

import factorscreen as fs
from factorscreen.series.inputs import as_data

NAN = np.nan
TIMES = [0, 0.5, 1, 1.5]
CURVES = np.array([[5.1, 4, 3, 4], [6.2, 5, NAN, 5], [7.3, 6, 5, 6]])
FILES = {
    "wide": "series,subject,label,age,0.0,0.5,1.0\na,7,pre,40,5,4,3\nb,7,post,40,6,,4\n",
    "long": "id,subject,time,size\na,7,0,5\nb,8,0,6\na,7,0.5,4\na,7,1,3\nb,8,0.5,\n",
    "columns": "time,anna,boris\n0,5,6\n0.5,4,5\n1,3,4\n",
    "panel": "country,date,gdp\nPeru,2020-01-01,1\nChad,2020-01-01,2\nPeru,2020-07-01,3\n",
    "flags": "id,time,onset,valid,size\na,0,0.5,1,5\na,1,0.5,0,4\nb,0,0.25,1,6\nb,1,0.25,1,5\n",
}
ARRESTS = {"state": ["Ohio", "Iowa", "Utah"], "murder": [7.3, 2.2, 3.2], "assault": [120, 56, 121]}


def assert_same(one, other, but=()):
    for name in vars(one.series).keys() - but:
        assert_array_equal(getattr(one.series, name), getattr(other.series, name), name)


def refused(code, data, plain="wide", **fields):
    with pytest.raises(fs.Refusal) as caught:
        as_data(data, plain, **fields)
    assert caught.value.code == code, caught.value.detail


def test_a_file_is_a_path_bytes_or_open(tmp_path):
    (path := tmp_path / "a.csv").write_text(text := FILES["wide"])
    for file in (str(path), text.encode(), io.StringIO(text), io.BytesIO(text.encode())):
        assert_same(fs.read(file), as_data(path, "long"))
    refused("invalid_request", path, sheat="a")
    with pytest.raises(fs.Refusal, match="a path, bytes or an open file"):
        fs.read(CURVES)


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("signal", ["pupil_mm", "generic"])
@pytest.mark.parametrize("plain", ["wide", "long"])
def test_a_table_is_read_as_its_file_and_converts_back(name, signal, plain):
    content = FILES[name].encode()
    file = fs.read(content, signal=signal)
    frame = pd.read_csv(io.BytesIO(content))
    indexed = frame.set_index(frame.columns[0])
    for table in (frame, indexed, pl.read_csv(content, try_parse_dates=True)):
        data = as_data(table, plain, signal=signal)
        assert_same(data, file)
        assert data.source.notes == file.source.notes
    for table in (file.to_polars(), file.to_pandas()):
        # Such a table has its dates as numbers.
        assert_same(as_data(table, plain, signal=signal), file, but={"date_unit"})


def test_a_table_has_the_errors_of_its_file():
    refused("duplicate_time", pd.DataFrame({"time": [0, 0], "a": 1, "b": 2}), "long")
    refused("not_a_number", pl.DataFrame({"time": [0, 1], "a": ["1", "x"]}))
    refused("no_data", pd.DataFrame({"a": []}))
    refused("conflicting_fields", pd.DataFrame(CURVES), sheet="a")


@pytest.mark.parametrize("plain", ["wide", "long"])
@pytest.mark.parametrize(
    "form",
    [
        np.asfortranarray,
        pd.DataFrame,
        pl.DataFrame,
        lambda curves: pd.DataFrame(curves).convert_dtypes(),
        lambda curves: np.where(np.isnan(curves), None, curves).tolist(),
        lambda curves: np.ma.array(np.nan_to_num(curves), mask=np.isnan(curves)),
        lambda curves: list(np.ma.array(np.nan_to_num(curves), mask=np.isnan(curves))),
    ],
)
def test_rows_that_fit_the_times_are_curves(form, plain):
    for curves in (CURVES, CURVES[1:2]):
        series = as_data(form(curves), plain, times=np.array(TIMES)).series
        assert_array_equal(series.values[:, :, 0], curves)
        assert series.times.tolist() == [TIMES]


@pytest.mark.parametrize("form", [np.array, pd.DataFrame])
def test_plain_decides_where_nothing_else_does(form):
    wide, long = (as_data(form(CURVES), plain).series for plain in ("wide", "long"))
    assert (wide.values.shape, wide.times, long.values.shape) == ((3, 4, 1), None, (1, 3, 4))
    assert as_data(form(CURVES), "long", rate=2).series.values.shape == (1, 3, 4)
    assert as_data(form(np.ones((2, 30))), "long", rate=2).series.values.shape == (2, 30, 1)
    named = as_data(form(CURVES), "long", ids=["a", "b", "c"], variable_names=list("wxyz")).series
    assert (named.ids, named.variables) == (list("abc"), list("wxyz"))
    assert_array_equal(named.values[:, 0], CURVES)


def test_an_array_is_not_copied():
    assert np.shares_memory(as_data(CURVES, "wide", times=TIMES).series.values, CURVES)


def test_ragged_rows_with_times_of_their_own():
    series = as_data([[5, None, 3], [6, 5]], "long", times=[[0, 1, 3], [0, 2]]).series
    assert (series.lengths.tolist(), series.times_of(1).tolist()) == ([3, 2], [0, 2])
    refused("length_mismatch", [[5, 4, 3], [6, 5]], times=[[0, 1], [0, 2, 3]])


@pytest.mark.parametrize(
    "data", [[], [[1], []], [["a", 1]], np.ones(2, complex), {"a": 1}, None, 5, [1, [2]]]
)
def test_what_is_no_array_is_refused(data):
    refused("bad_array", data)


def test_a_series_is_one_curve():
    curve, table = CURVES[0], pd.read_csv(io.StringIO(FILES["wide"]))
    for one in (pd.Series(curve), pd.Series(curve, range(8, 12), name="year"), pl.Series(curve)):
        series = as_data(one, "wide").series
        assert (series.values.ravel().tolist(), series.times) == (curve.tolist(), None)
    assert as_data(pd.Series(curve, TIMES), "wide").series.times.tolist() == [TIMES]
    assert as_data(pd.Series(curve, range(1990, 1994)), "long").series.times[0, 0] == 1990
    quarters = pd.Series(curve, pd.period_range("2020", periods=4, freq="Q"))
    assert as_data(quarters, "long").series.times[0, 1] == 2020.25
    assert_same(as_data(table.iloc[0], "wide"), as_data(table, "wide")[0])


def test_observations_keep_their_names_and_order():
    table = pd.DataFrame(ARRESTS)
    by_state = table.set_index("state")
    for form in (table, by_state, by_state.rename_axis(None), table.set_axis([4, 5, 6])):
        series = as_data(form, "long").series
        assert (series.ids, series.variables) == (ARRESTS["state"], ["murder", "assault"])
    for form in (table, table.drop(columns="state")):
        data = as_data(form.assign(year=[1973, 1974, 1973], group=list("aba")), "long")
        assert data.series.values[:, 0, 0].tolist() == ARRESTS["murder"]
        assert (data.series.variables[-1], data.series.labels) == ("year", list("aba"))
        assert "'group'" in repr(data)
    assert "'year'" in as_data(table.iloc[:, 1:].assign(year=[1, 2, 3]), "long").source.notes[0]


def test_keywords_say_what_columns_would():
    fields = {"subjects": pd.Series([7, NAN, 8]), "ids": range(3), "onset": [0.5, None, 1]}
    series = as_data(
        CURVES, "wide", valid=CURVES < 7, series_labels=["a", "b", "b"], **fields
    ).series
    assert (series.subjects, series.ids) == (["7", None, "8"], ["0", "1", "2"])
    assert (series.onsets.tolist(), series.labels) == ([0.5, 0, 1], list("abb"))
    assert_array_equal(series.valid, CURVES < 7)
    for name in ("subjects", "ids", "series_labels", "variable_names", "valid", "onset"):
        refused("length_mismatch", CURVES, **{name: [1, 0]})
    refused("invalid_request", CURVES, subjects="abc")
    refused("bad_text", CURVES, ids=["a", "b", "c\0"])
    refused("bad_flag", CURVES, valid=CURVES)
    refused("conflicting_fields", CURVES, subject_column="1")


def test_fields_apply_to_data_or_are_refused():
    data = fs.read(FILES["flags"].encode(), signal="pupil_mm", protocol="A", subjects=[1, None])
    assert as_data(data, "wide", subjects=[1, 2]).series.subjects == ["1", "2"]
    assert as_data(as_data(CURVES, "wide"), "wide", rate=2).series.times.tolist() == [TIMES]
    refused("subject_mismatch", data, subjects=[2, 2])
    refused("signal_mismatch", data, signal="pupil_percent")
    refused("protocol_mismatch", data, protocol="B")
    refused("no_data", data[:0])
    for fields in (
        {"ids": ["b", "a"]},
        {"onset": 0.5},
        {"onset": [0.5, 0.5]},
        {"valid": np.ones((2, 2))},
        {"variable_names": ["other"]},
        {"layout": "long"},
    ):
        refused("conflicting_fields", data, **fields)


def test_a_file_read_without_a_signal_is_read_again_for_a_pupil():
    data = pickle.loads(pickle.dumps(fs.read(b"time (ms),size_mm\n0,5\n500,4\n")))
    assert as_data(data, "wide", "pupil_mm").series.times.tolist() == [[0, 0.5]]
    refused("signal_mismatch", data, signal="pupil_percent")


def test_data_are_cut_and_printed():
    data = as_data(CURVES, "wide", ids=list("abc"), signal="pupil_mm")
    for rows in (slice(1, None), [1, -1], np.array([False, True, True])):
        assert (len(data[rows]), data[rows].series.ids) == (2, ["b", "c"])
    assert "Series: 3. Samples in each: 4. Signal: pupil_mm." in repr(data)
    assert "<table" in data._repr_html_() and "Series: 0." in repr(data[:0])
    assert_same(as_data(data.to_polars(), "long", signal="pupil_mm"), data)


def test_generic_times_must_rise():
    as_data(CURVES, "wide", times=[0, 2, 1, 3], signal="pupil_mm").check_times()
    with pytest.raises(fs.Refusal, match="do not increase at sample 3"):
        as_data(CURVES, "wide", times=[0, 2, 1, 3], signal="generic").check_times()


def test_pandas_is_optional_and_pyarrow_is_not_needed():
    script = """
import sys
sys.modules["pyarrow"] = None
from factorscreen.series.inputs import as_data
as_data([[1, 2]], "wide")
assert "pandas" not in sys.modules
import pandas as pd
days = pd.date_range("2024-01-01", periods=2, tz="Asia/Tokyo")
table = pd.DataFrame({"id": pd.Categorical(["a", "a"]), "v": pd.array([1, None])}, days)
assert as_data(table, "long").series.ids == ["a"]
"""
    subprocess.run([sys.executable, "-c", script], check=True)
