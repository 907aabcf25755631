import io
import json

import numpy as np
import polars as pl
import pytest

from factorscreen.analyses.kinds import KINDS
from tests.acceptance.support import analyse, create_dataset, ok, refused


@pytest.fixture(scope="module")
def dataset_id(client):
    rng = np.random.default_rng(5)
    waves = np.sin(np.arange(60)[:, None] / [2, 5]) @ rng.normal(size=(2, 6))
    matrix = (waves + rng.normal(0, 0.3, waves.shape)).tolist()
    return create_dataset(client, [{"matrix": matrix}], "generic", variables=list("abcdef"))


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_runs_with_its_defaults_and_is_listed_downloaded_and_deleted(
    client, dataset_id, kind
):
    result = analyse(client, kind, dataset_id=dataset_id)
    path = f"/v1/analyses/{kind}/{result['id']}"
    listed = ok(client.get("/v1/analyses", params={"kind": kind, "dataset_id": dataset_id}))[
        "items"
    ]
    assert [item["id"] for item in listed] == [result["id"]]

    archive = dict(np.load(io.BytesIO(client.get(f"{path}/npz").content)))
    assert json.loads(str(archive.pop("json")))["options"] == result["options"]
    whole = pl.read_csv(client.get(f"{path}/csv").content, infer_schema=False)
    assert whole.height == sum(array.size for array in archive.values()) > 0
    for name, array in archive.items():
        shown = result
        for step in name.split("."):
            shown = shown[step]
        table = pl.read_csv(
            client.get(f"{path}/csv", params={"field": name}).content, infer_schema_length=None
        )
        assert table.width == array.ndim + 1
        if array.dtype.kind == "U":
            assert table["value"].to_list() == array.tolist() == [text or "" for text in shown]
            continue
        for values in (np.array(shown, float), table["value"].cast(float).to_numpy()):
            assert np.array_equal(values.ravel(), array.ravel(), equal_nan=True), name
    assert (
        refused(client.get(f"{path}/csv", params={"field": "nothing"}))["code"] == "unknown_field"
    )

    ok(client.delete(path), 204)
    refused(client.get(path), 404)


def test_a_table_names_its_rows(client, dataset_id):
    result = analyse(client, "pca", dataset_id=dataset_id, variables=["c", "a"])
    table = client.get(f"/v1/analyses/pca/{result['id']}/csv", params={"field": "loadings"})
    rows = [line.rpartition(",")[0] for line in table.text.splitlines()]
    assert rows == ["variable,component", "c,1", "c,2", "a,1", "a,2"]


def test_a_list_omits_long_options_and_the_result_keeps_them(client, rng):
    matrix = np.corrcoef(rng.normal(size=(30, 200)) + rng.normal(size=200)).tolist()
    result = analyse(client, "factor", correlation=matrix, observations=200, factors=1)
    items = ok(client.get("/v1/analyses", params={"kind": "factor"}))["items"]
    (listed,) = (item for item in items if item["id"] == result["id"])
    assert result["options"].pop("correlation") == matrix
    assert listed["options"] == result["options"]
