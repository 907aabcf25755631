"""Small files that would fill the memory, and damaged ones, are refused."""

import contextlib
import io
import zipfile

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factorscreen import limits
from factorscreen.errors import Refusal
from factorscreen.series.readers import table
from factorscreen.series.readers.formats import parquet

CELLS = ["", "1", "0.5", "1,5", "-2", "NA", "inf", "a", '"', "2024-01-13", "1/2/2024", "1:00", "\0"]
HEADS = ["id", "time", "year", "month", "date", "subject", "label", "onset", "valid", "eye", "v"]
FIELDS = st.fixed_dictionaries(
    {},
    optional={
        "signal": st.just("pupil_mm"),
        "layout": st.sampled_from(["wide", "long", "columns"]),
        "header": st.booleans(),
        "time_column": st.sampled_from(["1", "time"]),
        "value_columns": st.sampled_from(["2", "2,3"]),
        "decimal": st.just(","),
    },
)


def edited(content, part, old, new):
    changed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(changed, "w") as target:
        for name in source.namelist():
            data = source.read(name)
            assert part not in name or old in data
            target.writestr(name, data.replace(old, new) if part in name else data, 8)
    return changed.getvalue()


@pytest.fixture(scope="module")
def book(workbook):
    return workbook(data=[["time", "v"], [0, 1], [1, 2]])


def test_csv_past_the_limits(refused):
    refused("1," * 200_000, "too_much_data", "columns")
    refused("a," * 50_000 + "\n" + "1\n" * 3_000, "too_much_data", "cells")
    ragged = "".join(f"a,{n}\n" for n in range(11_000)) + "".join(f"{n},1\n" for n in range(11_000))
    refused("id,v\n" + ragged, "too_much_data", "longest length")


@pytest.mark.parametrize("line_end", ["\n", "\r"])
def test_short_rows_under_a_long_header(refused, line_end):
    rows = [",".join(["series", *map(str, range(5_000))]), *(f"a{n},5" for n in range(6_000))]
    refused(line_end.join(rows), "too_much_data", "end far earlier")


@pytest.mark.parametrize("place", [b"XFD1048576", b"Z1000000"])
def test_a_sheet_with_one_far_cell(refused, book, place):
    refused(edited(book, "sheet1.xml", b'r="B3"', b'r="%s"' % place), "too_much_data")


def test_a_workbook_that_announces_more_texts_than_it_has(read, book):
    content = edited(book, "sharedStrings", b'uniqueCount="2"', b'uniqueCount="99999999999999"')
    assert read(content).series.variables == ["v"]


def test_files_that_unpack_past_the_limit(refused, workbook, book, monkeypatch):
    monkeypatch.setattr(table, "MAX_UNPACKED_BYTES", 100_000)
    refused(
        edited(book, "sheet1.xml", b"<sheetData>", b"<sheetData>" + b" " * 200_000),
        "too_much_data",
        "unpacks",
    )
    refused(workbook(data=[["x" * 10_000] * 20]), "too_much_data", "unpacks")
    stream = io.BytesIO()
    pl.DataFrame({"id": ["x" * 200_000]}).write_parquet(stream, statistics=False)
    refused(stream.getvalue(), "too_much_data", "unpacks")


def test_parquet_with_too_many_cells(refused, monkeypatch):
    monkeypatch.setattr(table, "MAX_CELLS", 1_000)
    stream = io.BytesIO()
    pl.DataFrame({"v": np.zeros(1_001)}).write_parquet(stream)
    refused(stream.getvalue(), "too_much_data", "1,001 rows")


def as_parquet(columns):
    stream = io.BytesIO()
    pl.DataFrame(columns).write_parquet(stream, statistics=False)
    return stream.getvalue()


def constant(value, rows, kind):
    return pl.repeat(value, rows, dtype=kind, eager=True)


@pytest.mark.parametrize("kind", [pl.Float64, pl.Int8])
def test_parquet_of_constant_columns(refused, kind):
    """The first unpacks past the limit, and the second would pass it as 8-byte values."""
    content = as_parquet(dict.fromkeys("abcdefghij", constant(1, 4_000_000, kind)))
    refused(content, "too_much_data", "constant columns", layout="long")


def test_padding_times_flags_and_texts_count_as_stored(read, refused, monkeypatch):
    lengths = [1_000] + [1] * 49
    rows = [f"{n:0>200},{t},1,1" for n, length in enumerate(lengths) for t in range(length)]
    content = "\n".join(["id,time,value,valid", *rows])
    size = 50 * (1_000 * (8 + 8 + 1) + 8 + 8 + 200) + len("value")
    monkeypatch.setattr(limits, "MAX_EXPANSION", 1)
    monkeypatch.setattr(limits, "FREE_BYTES", size)
    assert read(content, valid_column="valid").series.nbytes == size
    monkeypatch.setattr(limits, "FREE_BYTES", size - 1)
    refused(content, "too_much_data", "padded", valid_column="valid")


def test_measured_values_do_not_meet_the_limit_on_expansion(read, monkeypatch):
    monkeypatch.setattr(limits, "FREE_BYTES", 0)
    rounded = np.random.default_rng(0).normal(5, 0.1, 100_000).round(1)
    series, times = np.divmod(np.arange(len(rounded)), 100)
    assert len(read(as_parquet({"id": series, "time": times, "v": rounded})).series) == 1_000


def test_npy_with_a_false_header(refused):
    stream = io.BytesIO()
    header = {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**6)}
    np.lib.format.write_array_header_1_0(stream, header)
    refused(stream.getvalue() + bytes(80), "malformed_file", "shape")


@given(st.sampled_from([b"", b"PK\x03\x04", b"PAR1\x15", b"\x93NUMPY\x01\x00", b"x^"]), st.binary())
def test_any_bytes_are_read_or_refused(read, start, rest):
    with contextlib.suppress(Refusal):
        assert len(read(start + rest).series) > 0


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from(HEADS + CELLS), min_size=1, max_size=5),
    st.lists(st.lists(st.sampled_from(CELLS), max_size=5), max_size=5),
    st.sampled_from(",;\t"),
    FIELDS,
)
def test_any_table_is_read_or_refused(read, heads, rows, delimiter, fields):
    with contextlib.suppress(Refusal):
        series = read("\n".join(map(delimiter.join, [heads, *rows])), **fields).series
        assert len(series.ids) == len(series.lengths) == len(series) > 0
        assert all(np.isfinite(series.times_of(row)).all() for row in range(len(series)))


def test_a_damaged_parquet_page_does_not_end_the_process(refused):
    stream = io.BytesIO()
    pl.DataFrame({"id": ["a", "b"] * 6}).write_parquet(stream)
    # The first page's header, with a negative count of entries in its dictionary.
    count = b"\x4c\x15\x04"
    assert count in stream.getvalue()
    refused(stream.getvalue().replace(count, b"\x4c\x15\x03", 1), "malformed_file")


@pytest.mark.parametrize("rows_a_group", [10, 600])
def test_parquet_is_unpacked_no_further_than_the_limit(refused, monkeypatch, rows_a_group):
    """In one group, the rows pass the decoder's memory limit before they can be counted."""
    for module in (table, parquet):
        monkeypatch.setattr(module, "MAX_UNPACKED_BYTES", 2**27)
    stream, text = io.BytesIO(), pa.array(["x" * 1_000_000])
    rows = pa.table({"id": pa.chunked_array([text] * 600)})
    options = {"use_dictionary": False, "write_statistics": False, "compression": "zstd"}
    pq.write_table(rows, stream, rows_a_group, **options)
    refused(stream.getvalue(), "too_much_data", "unpacks")
