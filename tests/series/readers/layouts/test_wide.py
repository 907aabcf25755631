import numpy as np
import pytest
from numpy.testing import assert_array_equal


@pytest.mark.parametrize(
    "heads", ["-0.5,0,0.5", "t-0.5,t0,t0.5", "X.0.5,X0,X0.5", "-500 ms,0 ms,500 ms"]
)
def test_heads_are_times(read, heads):
    reading = read(f"id,subject,label,age,{heads}\na,p1,pre,40,1,2,3\n")
    assert_array_equal(reading.series.times, [[-0.5, 0, 0.5]])
    assert (reading.source.layout, reading.series.labels) == ("wide", ["pre"])
    assert reading.series.values.ravel().tolist() == [1, 2, 3]
    assert any("'age'" in note for note in reading.source.notes)


def test_stated_fields_override_the_header(read):
    text = "id,who,label,kind,0,1,2\na,007,x,pre,1,2,3\n"
    series = read(
        text, subject_column="WHO", label_column="4", value_columns="1,2", rate=50, onset=0.25
    ).series
    assert (series.subjects, series.labels) == (["007"], ["pre"])
    assert (series.values.ravel().tolist(), series.times.tolist()) == ([2, 3], [[0, 0.02]])
    assert series.onsets.tolist() == [0.25]


def test_sample_numbers_are_not_a_pupils_seconds(read):
    text = "id,0,1,2\na,5,4,3\n"
    assert read(text, "pupil_mm").series.times is None
    assert read(text, "generic").series.times.tolist() == [[0, 1, 2]]
    assert read("id,0,20,40\na,5,4,3\n", "pupil_mm", time_unit="ms").series.times[0, 2] == 0.04


@pytest.mark.parametrize(
    "text",
    [
        "0.3,0.1,0.2\n0.5,0.7,0.1\n",
        "1,2,3\n5,7,1\n",
        "a,5.1,4.2,3.3\nb,5.0,4.1,3.2\n",
        "a,1,2,3\nb,2,4,6\n",
        "NA,0.1,0.3\n0.5,0.7,0.1\n",
    ],
)
def test_a_first_row_of_data_is_never_lost(read, refused, text):
    refused(text, "ambiguous_header", "`header=false`")
    series = read(text, header=False).series
    assert (series.values.shape, series.times) == ((2, 3, 1), None)


def test_years_and_dates_as_heads(read):
    series = read("country,1990,1995,1996\nNA,1,2,3\n").series
    assert (series.ids, series.times.tolist()) == (["NA"], [[1990, 1995, 1996]])
    assert read("shop,2020-01,2020-07\na,1,2\n").series.times.tolist() == [[2020, 2020.5]]


def test_short_rows_are_shorter_series(read):
    reading = read("id,0,1,2\na,1,2,3\nb,4,5\nc,6,7,8\n")
    assert reading.series.lengths.tolist() == [3, 2, 3]
    assert "line 3" in reading.source.notes[0]


def test_each_row_may_have_its_onset(read, refused):
    text = "id,onset,eye,0.0,0.5\na,0.25,left,5,4\nb,{},right,5,4\n"
    series = read(text.format(0.5), "pupil_mm").series
    assert (series.onsets.tolist(), series.eyes) == ([0.25, 0.5], ["left", "right"])
    refused(text.format(""), "missing_cell", "Line 3", "`onset`", signal="pupil_mm")


def test_faults_of_a_wide_table(refused):
    refused("id,0,2,1\na,1,2,3\n", "times_not_increasing", "'1'")
    refused("id,0,O.5,1\na,1,2,3\n", "bad_time", "'O.5'")
    refused("id,0,1\na,1,2\nb,1,2\nTotal,2,4\n", "not_a_series", "Line 4")
    refused("id,0,1\na,1,2\n\nSource: depot 4\n", "not_a_series", "Line 4")
    refused("id,0,1\na,1,inf\n", "not_finite", "'a'")
    refused("id,0,1\na,1,2\n", "length_mismatch", "`times`", times="1,2,3")
    refused("id,0,1\na,1,2\n", "unknown_column", "`label_column`", label_column="kind")
    refused("id,0,1\na,1,2\n", "conflicting_fields", "`onset`", flash_times="1")


@pytest.mark.parametrize("corner", ["series_id", "time", ""])
def test_a_turned_table_keeps_its_subjects_and_labels(read, refused, corner):
    text = f"{corner},a,b\nsubject,001,002\nlabel,pre,post\n0.0,5,6\n0.5,4,5\n1.0,3,4\n1.5,,3\n"
    reading = read(text, "pupil_mm")
    series = reading.series
    assert (reading.source.layout, series.ids) == ("columns", ["a", "b"])
    assert (series.subjects, series.labels) == (["001", "002"], ["pre", "post"])
    assert_array_equal(series.values[:, :, 0], [[5, 4, 3, np.nan], [6, 5, 4, 3]])
    assert_array_equal(series.times, [[0, 0.5, 1, 1.5]])
    refused(text.replace("4,5", "4,x"), "not_a_number", "Column 3, row '0.5'")
