"""A file as people save it gives the same series as the clean one, or a refusal that says why."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

WIDE = "series,subject,0.0,0.5,1.0\n001,Zoë,5.25,4.5,\n002,Иван,6.125,-5.5,1e-3\n"
LONG = (
    "series,subject,time,value\n001,Zoë,0.0,5.25\n001,Zoë,0.5,4.5\n001,Zoë,1.0,\n"
    "002,Иван,0.0,6.125\n002,Иван,0.5,-5.5\n002,Иван,1.0,1e-3\n"
)
SAVED = {
    "semicolons": lambda text: text.replace(",", ";"),
    "decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "tabs": lambda text: text.replace(",", "\t"),
    "byte order mark": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "no last line end": str.rstrip,
    "title": lambda text: "Depot 4, night shift\n\n" + text,
    "details": lambda text: "Exported,2024-01-05\nSubject,all\nRate,2\n" + text,
    "empty rows": lambda text: text.replace("\n", "\n\n,,,\n  \n"),
    "capitals": lambda text: text.replace("series,subject", "Series ID,SUBJECT "),
    "NA": lambda text: text.replace(",\n", ",NA\n"),
    "spaces": lambda text: text.replace(",", " , "),
    "quotes": lambda text: '"' + text.replace(",", '","').replace("\n", '"\n"')[:-1],
    "last delimiter": lambda text: text.replace("\n", ",\n"),
    "minus sign": lambda text: text.replace("-5", "−5"),
    "separate accents": lambda text: text.replace("ë", "e\u0308"),
}


@pytest.mark.parametrize("clean", [WIDE, LONG], ids=["wide", "long"])
@pytest.mark.parametrize("way", SAVED)
def test_a_saved_file_gives_the_same_series(read, clean, way):
    series = read(SAVED[way](clean)).series
    assert_array_equal(series.values[:, :, 0], [[5.25, 4.5, np.nan], [6.125, -5.5, 0.001]])
    assert_array_equal(series.times, [[0, 0.5, 1]])
    assert (series.ids, series.subjects) == (["001", "002"], ["Zoë", "Иван"])


@given(
    st.lists(st.lists(st.floats(-1e99, 1e99), min_size=3, max_size=3), min_size=1, max_size=5),
    st.sampled_from([(",", "."), (";", ","), ("\t", "."), ("\t", ",")]),
)
def test_numbers_come_back_to_the_last_bit(read, rows, marks):
    delimiter, decimal = marks
    lines = [["id", 0.0, 0.5, 1.0], *([f"s{n}", *row] for n, row in enumerate(rows))]
    text = "\n".join(delimiter.join(str(c).replace(".", decimal) for c in row) for row in lines)
    assert_array_equal(read(text, decimal=decimal).series.values[:, :, 0], rows)


def test_what_stands_above_the_table_is_noted(read):
    reading = read("Lake levels\nStation,7\n\nyear,level\n1990,1.5\n1991,2.5\n")
    assert reading.series.variables == ["level"]
    assert "Lake levels" in reading.source.notes[0]
    assert read("1,2,3\ntime,a\n1,5\n", skip_rows=1).series.values.tolist() == [[[5]]]


def test_other_encodings_must_be_named(read, refused):
    text = "id,0,1\nИван,1,2\n"
    refused(text.encode("cp1251"), "bad_encoding", "Line 2", "`encoding`")
    refused(text.encode("utf-16"), "bad_encoding", "`encoding`")
    for encoding in ("windows-1251", "utf-16"):
        assert read(text.encode(encoding), encoding=encoding).series.ids == ["Иван"]


@pytest.mark.parametrize(
    ("text", "mark"), [('year,n\n1990,"1,234"\n', ","), ("year;n\n1990;1.234\n", ".")]
)
def test_a_number_that_reads_two_ways_needs_its_mark(read, refused, text, mark):
    refused(text, "ambiguous_number", "Line 2", f"1{mark}234", "`decimal`")
    assert read(text, decimal=mark).series.values.item() == 1.234
    assert read(text, decimal=".,".replace(mark, "")).series.values.item() == 1234


def test_grouped_thousands_are_read_only_where_the_file_shows_them(read, refused):
    assert read(
        "year;n\n1990;1.234,5\n1991;2.000\n1992;3 000,5\n"
    ).series.values.ravel().tolist() == [1234.5, 2000, 3000.5]
    refused("time\tv\n0\t5.1\n1\t5.2\n2\t5,123\n", "not_a_number", "Line 4", "`decimal`")


def test_a_fault_far_down_is_found_on_its_line(read, refused):
    rows = "time,v\n" + "".join(f"{n},1.5\n" for n in range(3000))
    refused(rows + "3000,oops\n", "not_a_number", "Line 3002", "'oops'")
    refused(rows + "3000,1,5\n", "extra_cells", "Line 3002")
    refused(rows + "3000", "missing_cell", "Line 3002")
    refused(rows + '3000,"1\n3001,2\n', "malformed_file", "Line 3002")
    assert np.isnan(read(rows + "3000,NA\n").series.values[0, -1, 0])


def test_unquoted_decimal_commas_are_not_taken_for_columns(refused):
    refused("year,level\n1990,580,38\n1991,581,86\n", "extra_cells", "Line 2")


def test_unusual_but_sound_files(read):
    assert read("1.5   2.5\n3.5 4.5\n", header=False).series.values.shape == (2, 2, 1)
    assert read("x^2\n1\n2\n").series.variables == ["x^2"]  # begins like a zlib stream
    assert read('id,0,1\n5" dial,1,2\nb,3,4\n').series.ids == ['5" dial', "b"]
    assert read("v\n1,5\n2,5\n", decimal=",").series.values.ravel().tolist() == [1.5, 2.5]


@pytest.mark.parametrize("name", ["a\0", "a\x1b[0m", '"a\nb"', "x" * 201])
def test_unfit_names_are_refused(refused, name):
    refused(f"id,0,1\nok,1,2\n{name},3,4\n", "bad_text", "Line", "'id'")
    refused(f"time,{name}\n0,1\n", "bad_text", "header")
