"""R's Rssa and TrendTM values, from the CSV files as they are, through the HTTP API."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.acceptance.support import analyse, create_dataset, finished, ok, refused, upload


def load(client, shared, data, reference, **fields):
    dataset = upload(client, shared / "data/series" / data, signal="generic", **fields)
    return dataset["id"], json.loads((shared / "reference" / reference).read_text())["values"]


def assert_close(actual, expected):
    assert_allclose(np.squeeze(actual), expected, rtol=1e-8)


def test_lake_huron(client, shared):
    dataset, r = load(client, shared, "lakehuron.csv", "ssa_lakehuron_diff_L10.json")
    found = analyse(client, "ssa", dataset_id=dataset, window=10, difference=1, groups=[[1, 2]])
    assert found["times"][0] == 1876
    assert_close(found["values"], r["x"])
    assert_close(found["singular_values"], r["sigma"])
    assert_close(np.abs(found["eigenvectors"])[:, :2], np.abs(r["U_1_2"]))
    assert_close(found["reconstructions"], r["reconstruction_1_2"])
    assert_close(found["w_correlation"], r["wcor"])


@pytest.mark.parametrize(("method", "name"), [("recurrent", "rforecast"), ("vector", "vforecast")])
def test_co2(client, shared, method, name):
    dataset, r = load(client, shared, "co2.csv", "ssa_co2_L120.json")
    options = {"window": 120, "components": 10, "groups": [[1, 4], [2, 3], [5, 6]], "forecast": 24}
    found = analyse(client, "ssa", dataset_id=dataset, forecast_method=method, **options)
    assert_close(found["singular_values"], r["sigma"])
    assert_close(found["reconstructions"], [r["group_1_4"], r["group_2_3"], r["group_5_6"]])
    assert_close(found["w_correlation"], r["wcor"])
    assert_close(found["forecast"], r[name])
    assert_close(found["forecast_times"], 1998 + np.arange(24) / 12)


def test_trendtm(client, shared):
    dataset, r = load(client, shared, "trendtm_30x100.csv", "trendtm.json", header="false")
    for structure, tau in [("none", None), ("periodic", 25), ("smooth", 13)]:
        options = {"structure": structure, "tau": tau, "rank": 3}
        found = analyse(client, "factorization", dataset_id=dataset, **options)
        assert_close(found["residual_sum_of_squares"], r[f"contrast_{structure}"])
        assert_close(found["fitted"][:2], r[f"fit_{structure}_rows_1_2"])
    for options in ({"structure": "none"}, {}):
        found = analyse(client, "factorization", dataset_id=dataset, **options)
        assert found["rank"] == r["selected_k_unstructured"]


def test_refusals_reach_the_caller(client):
    dataset = create_dataset(client, [{"values": np.sin(np.arange(200) / 3).tolist()}], "generic")
    too_long = client.post("/v1/analyses/ssa", json={"dataset_id": dataset, "window": 500})
    assert refused(too_long)["code"] == "window_too_long"
    job = ok(client.post("/v1/analyses/ssa", json={"dataset_id": dataset, "components": 20}), 202)
    assert finished(client, job)["error"]["code"] == "too_many_components"
