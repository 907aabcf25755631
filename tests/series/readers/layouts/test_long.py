import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

PUPIL = {"signal": "pupil_mm"}


def curve(times, name="a"):
    return "".join(f"{name},{time},5\n" for time in times)


@given(st.lists(st.integers(1, 6), min_size=1, max_size=4), st.randoms(use_true_random=False))
def test_rows_may_stand_in_any_order(read, lengths, random):
    rows = [f"s{s},{t},{10 * s + t},{-t}" for s, n in enumerate(lengths) for t in range(n)]
    random.shuffle(rows)
    series = read("\n".join(["series,time,x,y", *rows])).series
    assert len(series) == len(lengths)
    for row, name in enumerate(series.ids):
        times = np.arange(lengths[int(name[1:])])
        assert_array_equal(series.times_of(row), times)
        assert_array_equal(series.values[row, : len(times)].T, [10 * int(name[1:]) + times, -times])


def test_columns_are_variables_of_generic_data_and_curves_of_pupils(read):
    text = "time,anna,boris\n0,5,6\n0.5,4,5\n"
    assert read(text, "generic").series.variables == ["anna", "boris"]
    assert read(text, "pupil_mm", layout="long").series.values.shape == (1, 2, 2)
    for reading in (read(text, "pupil_mm"), read(text, "generic", layout="columns")):
        assert (reading.source.layout, reading.series.ids) == ("columns", ["anna", "boris"])
        assert reading.series.values[:, :, 0].tolist() == [[5, 4], [6, 5]]


def test_a_pupil_table_with_everything(read):
    series = read(
        "id,eye,recorded_at,Time (ms),onset,Diameter (mm),confidence,valid\n"
        "a,left,2024-01-05 10:00,0,250,5.5,0.9,true\na,left,,500,,0,0.1,FALSE\n"
        "a,right,2024-01-05 10:00,0,100,5.25,0.9,1\n",
        "pupil_mm",
    ).series
    assert (series.ids, series.eyes) == (["a/left", "a/right"], ["left", "right"])
    assert (series.variables, series.recorded_at[0]) == (["Diameter (mm)"], "2024-01-05 10:00")
    assert (series.times_of(0).tolist(), series.onsets.tolist()) == ([0, 0.5], [0.25, 0.1])
    assert series.valid.tolist() == [[True, False], [True, False]]


def test_series_are_told_apart_without_a_series_column(read):
    text = "subject,trial,time,v\n01,1,0,5\n01,2,0,6\n02,1,0,7\n"
    assert read(text).series.ids == ["01/1", "01/2", "02/1"]
    text = "country,year,gdp\nPeru,1990,1\nChad,1990,2\nPeru,1991,3\nChad,1991,4\n"
    assert read(text).series.values[:, :, 0].tolist() == [[1, 3], [2, 4]]
    series = read("town,a,b\nLyon,1,2\nPerm,3,4\n").series
    assert (series.ids, series.values.shape) == (["Lyon", "Perm"], (2, 1, 2))


def test_a_pupils_clock_that_slips_is_not_repaired(read):
    times = [*range(10), 7, *range(11, 20)]
    reading = read("id,time,v\n" + curve(times), **PUPIL)
    assert reading.series.times_of(0).tolist() == times
    assert "line 12" in reading.source.notes[0]
    shuffled = np.random.default_rng(0).permutation(20)
    assert_array_equal(read("id,time,v\n" + curve(shuffled), **PUPIL).series.times, [range(20)])


def test_a_time_that_occurs_twice_is_refused(refused):
    head = "id,time,v\n"
    refused(head + curve([1, 2, 1]), "duplicate_time", "Line 4", "line 2", "`series_column`")
    refused(head + curve([*range(20), 19]), "duplicate_time", "Line 22", **PUPIL)
    refused(head + 2 * curve(range(20)), "duplicate_time", "Line 22", **PUPIL)


def test_faults_of_a_long_table(refused):
    refused("id,label,time,v\na,x,0,1\na,y,1,2\n", "inconsistent_series", "Line 3", "'y'")
    refused("id,time,v\na,0,1\n,1,2\n", "missing_cell", "Line 3")
    refused("id,time,v\na,0,1\na,,2\n", "missing_cell", "Line 3", "'time'")
    refused("time,v,valid\n0,5,maybe\n", "bad_flag", "'maybe'", **PUPIL)
    refused("time,v,v\n0,1,2\n", "duplicate_column", "'v'")
    refused("time,a,b\n0,$1.50,2\n", "not_a_number", "'$1.50'")
    refused("v\n1\n\n2\n", "missing_cell", "line 2")
    refused("time,v\n", "no_data")


def test_a_table_without_a_header_is_named_by_place(read, refused):
    text = "".join(f"{t / 10},{t * t % 7}\n" for t in range(9))
    refused(text, "ambiguous_layout", "`time_column`", header=False)
    series = read(text, header=False, time_column="1").series
    assert (series.values.shape, series.times[0, 1]) == ((1, 9, 1), 0.1)


def test_numbered_heads_beside_a_clock_are_no_times(read):
    assert read("time,t1,t2,t3\n0,5,5,4\n1,4,4,3\n").series.variables == ["t1", "t2", "t3"]
    series = read(",0,1,2\n0.0,5,6,7\n0.5,4,5,7\n1.0,3,4,6\n", **PUPIL).series
    assert (series.ids, series.times.tolist()) == (["0", "1", "2"], [[0, 0.5, 1]])


def test_frames_order_a_pupils_rows_and_are_not_its_seconds(read):
    series = read("frame,diameter\n2,4\n1,5\n", **PUPIL).series
    assert (series.values.ravel().tolist(), series.times) == ([5, 4], None)


def test_a_pupil_table_with_unknown_heads_asks_for_its_layout(refused):
    refused("k,z,q\na,0,5\na,1,4\nb,0,5\n", "ambiguous_layout", "`time_column`", **PUPIL)
