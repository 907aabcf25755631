"""The library's six functions give a real server's numbers and errors."""

import io

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from polars.testing import assert_frame_equal

import factorscreen as fs
from factorscreen.analyses.kinds import KINDS
from tests.acceptance.support import analyse, create_dataset, refused

RNG = np.random.default_rng(5)
ROWS = np.sin(np.arange(60)[:, None] / [2, 5]) @ RNG.normal(size=(2, 6))
ROWS += RNG.normal(0, 0.3, ROWS.shape)
CUBE = RNG.normal(size=(6, 30, 3)).cumsum(axis=1)
MATRIX = [{"matrix": ROWS.tolist()}]

# The library's data, the same as a dataset's series, good options, and options that are refused.
CASES = {
    "pca": (ROWS, MATRIX, {"standardize": True, "variables": ["v3", "v1"]}, {"components": 7}),
    "factor": (ROWS, MATRIX, {"rotation": "promax"}, {"observations": 9}),
    "lagged-pca": (CUBE, [{"matrix": m} for m in CUBE.tolist()], {"difference": 1}, {"lag": 30}),
    "ssa": (ROWS, MATRIX, {"components": 4, "forecast": 3, "surrogates": 19}, {"window": 60}),
    "orbit": (ROWS, MATRIX, {"total": "v6", "time_range": [5, 50]}, {"smoothing": 4}),
    "factorization": (ROWS.T, [{"values": v} for v in ROWS.T.tolist()], {"rank": 2}, {"tau": 40}),
}


@pytest.fixture(scope="module", params=KINDS)
def case(request, client):
    kind = request.param
    data, series, good, bad = CASES[kind]
    body = {"dataset_id": create_dataset(client, series, "generic")}
    return client, kind, getattr(fs, kind.replace("-", "_")), data, body, good, bad


def assert_same(ours, theirs):
    if isinstance(ours, dict):
        assert ours.keys() == theirs.keys()
        ours, theirs = list(ours.values()), [theirs[name] for name in ours]
    if isinstance(ours, list):
        for pair in zip(ours, theirs, strict=True):
            assert_same(*pair)
    elif isinstance(ours, np.ndarray | float):
        assert_allclose(ours, theirs, rtol=1e-9, atol=1e-9)
    else:
        assert ours == theirs


@pytest.mark.parametrize("defaults", [True, False])
def test_the_numbers_and_tables_are_the_same(case, defaults):
    http, kind, function, data, body, options, _ = case
    options = {} if defaults else options
    ours, answer = function(data, **options), analyse(http, kind, **body, **options)
    theirs = KINDS[kind].findings.model_validate(answer)
    assert_same(ours.model_dump(), theirs.model_dump())
    if hasattr(theirs, "transform"):
        assert_allclose(theirs.transform(data), ours.scores, atol=1e-9)

    field = ours.to_polars()["field"][-1]
    download = http.get(f"/v1/analyses/{kind}/{answer['id']}/csv", params={"field": field})
    table = ours.to_polars(field)
    assert_frame_equal(table, pl.read_csv(io.BytesIO(download.content), schema=table.schema))


def test_the_refusals_are_the_same(case):
    http, kind, function, data, body, _, bad = case
    for options in (bad, {"series": ["nobody"]}, {"time_range": [1]}, {"misspelt": 1}):
        problem = refused(http.post(f"/v1/analyses/{kind}", json=body | options))
        with pytest.raises(fs.Refusal) as caught:
            function(data, **options)
        assert caught.value.code == problem["code"]
        assert problem["detail"].removeprefix("body.") == caught.value.detail


def test_a_correlation_matrix_needs_no_data(client):
    options = {"correlation": np.corrcoef(ROWS.T).tolist(), "observations": 60}
    theirs = KINDS["factor"].findings.model_validate(analyse(client, "factor", **options))
    assert_same(fs.factor(**options).model_dump(), theirs.model_dump())
