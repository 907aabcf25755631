import csv

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal


@pytest.fixture
def real(shared, read):
    def real(name, **fields):
        return read((shared / "data" / name).read_bytes(), **fields)

    return real


@pytest.mark.parametrize(
    ("name", "fields", "shape"),
    [
        ("pupil/cannabis.csv", {"signal": "pupil_percent"}, (246, 132, 1)),
        ("pupil/pupil_core_120hz.csv", {"signal": "pupil_mm"}, (63, 1080, 1)),
        ("series/auslan_4words.csv", {}, (280, 137, 8)),
        ("series/auslan_paper_24x68.csv", {}, (24, 68, 8)),
        ("series/lakehuron.csv", {}, (1, 98, 1)),
        ("series/co2.csv", {}, (1, 468, 1)),
        ("series/japan_gdp_nominal.csv", {}, (1, 70, 8)),
        ("series/usarrests.csv", {}, (50, 1, 4)),
        ("series/harman74_cor.csv", {}, (24, 1, 24)),
        ("series/trendtm_30x100.csv", {"header": False}, (30, 100, 1)),
    ],
)
def test_every_number_of_a_table_arrives(shared, real, name, fields, shape):
    series = real(name, **fields).series
    assert series.values.shape == shape
    rows = list(csv.reader((shared / "data" / name).read_text().splitlines()))
    width = shape[2] if len(rows[0]) < shape[1] or shape[2] > 1 else shape[1]
    cells = [
        float(cell or "nan") for row in rows[fields.get("header", True) :] for cell in row[-width:]
    ]
    assert_array_equal(series.values[np.arange(shape[1]) < series.lengths[:, None]].ravel(), cells)


@pytest.mark.parametrize("fields", [{}, {"value_columns": "co2_ppm"}, {"time_column": "year"}])
def test_co2_is_monthly(real, fields):
    assert_allclose(real("series/co2.csv", **fields).series.times, [1959 + np.arange(468) / 12])


def test_a_table_without_a_header_must_say_so(shared, refused):
    refused((shared / "data/series/trendtm_30x100.csv").read_bytes(), "ambiguous_header")


def test_neuroptics_before_and_after_a_spreadsheet(real):
    export, resaved = (
        real("pupil/neuroptics_plr3000.xls"),
        real("pupil/neuroptics_plr3000_resaved.csv"),
    )
    assert export.series.values.shape == (61, 299, 1)
    assert (set(export.series.subjects), export.device) == ({"000", "001"}, resaved.device)
    first = export.series.take([0, 1, 2])
    for field in ("values", "times", "valid", "onsets", "ids"):
        assert_array_equal(getattr(resaved.series, field), getattr(first, field))


def test_pupil_labs_with_its_older_heads(real):
    reading = real("pupil/pupil_labs_positions.csv", flash_times="5032")
    assert (reading.signal, reading.series.eyes) == ("pupil_arbitrary", ["left"])
    assert reading.series.lengths.tolist() == [1200]
    assert round(1 - reading.series.valid.mean(), 2) == 0.22
