import csv
import io

import numpy as np
import pytest

from factorscreen.analyses.downloads import to_csv
from factorscreen.analyses.kinds import KINDS
from factorscreen.series.series_set import SeriesSet
from tests.analyses.running import run

CUBE = np.random.default_rng(0).normal(size=(2, 12, 2))
YEARS = np.arange(1990.0, 2002)
ONE = SeriesSet.of(CUBE[:1], YEARS, variables=["x", "=y"])
TWO = SeriesSet.of(CUBE, YEARS, ids=["a", "b"])
COHORT = SeriesSet.of(CUBE[:, :, 0], YEARS - 1990.5, ids=["a", "b"])


def column(name, series, field, head, **options):
    kind = KINDS[name]
    text = b"".join(to_csv(kind.findings, run(kind, series, **options).model_dump(), field))
    return [row[head] for row in csv.DictReader(io.StringIO(text.decode()))]


@pytest.mark.parametrize(
    ("name", "series", "field", "head", "first"),
    [
        ("pca", COHORT, "scores", "observation", "a"),
        ("pca", COHORT, "loadings", "variable", "-0.5"),
        ("pca", SeriesSet.of(CUBE[:, :1], ids=["a", "b"]), "scores", "observation", "a"),
        ("pca", ONE, "scores", "observation", "1990.0"),
        ("pca", TWO, "scores", "observation", "a/1990.0"),
        ("orbit", ONE, "values", "sample_time", "1990.0"),
        ("orbit", ONE, "development.loadings", "input", "x"),
    ],
)
def test_an_axis_has_its_labels(name, series, field, head, first):
    assert column(name, series, field, head)[0] == first


def test_a_forecast_has_its_times():
    assert column("ssa", ONE, "forecast", "forecast_time", forecast=1) == ["2002.0"] * 2


def test_kick_starters_are_a_table_of_names_that_cannot_run_as_formulas():
    assert set(column("orbit", ONE, "kick_starters", "value", smoothing=1)) == {"x", "'=y"}
