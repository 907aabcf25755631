import csv
import io
import json

import pytest

from tests.acceptance.support import (
    Server,
    analyse,
    create_dataset,
    new_database,
    ok,
    refused,
)
from tests.acceptance.traffic import MODEL, install

MEGABYTE = 2**20
WITH_BODIES = ["/v1/datasets", "/v1/datasets/upload", f"/v1/models/{MODEL}/screenings"]


@pytest.fixture(scope="module")
def small(tmp_path_factory, model_file):
    """A server with low limits, whose jobs stay queued."""
    folder, limits = tmp_path_factory.mktemp("limits"), {"max_body_mb": 1, "max_queued_jobs": 2}
    with new_database(folder) as url, Server(folder, url, "--no-worker", **limits) as server:
        install(server, model_file)
        yield server


@pytest.mark.parametrize("path", WITH_BODIES)
def test_size_and_key_are_refused_before_any_of_the_body_is_sent(small, path):
    too_large = small.open_request("POST", path, MEGABYTE + 1).answer()
    assert refused(too_large, 413)["code"] == "body_too_large"
    refused(small.open_request("POST", path, 1000, key="wrong").answer(), 401)


def test_a_role_is_refused_before_any_of_the_body_is_sent(small):
    key = ok(small.admin.post("/v1/keys", json={"name": "gate", "role": "station"}), 201)["key"]
    for path in WITH_BODIES[:2]:
        refused(small.open_request("POST", path, 1000, key=key).answer(), 403)


@pytest.mark.parametrize("path", WITH_BODIES)
def test_a_body_of_no_stated_length_is_refused_before_it_ends(small, path):
    start = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a.csv"\r\n\r\n'
    chunk = start + b"1" * MEGABYTE
    headers = {"Transfer-Encoding": "chunked", "Content-Type": "multipart/form-data; boundary=b"}
    answer = small.open_request("POST", path, headers=headers).answer(
        b"%x\r\n%b\r\n" % (len(chunk), chunk)
    )
    assert refused(answer, 413)["code"] == "body_too_large"


def test_a_body_at_the_limit_is_taken_with_or_without_its_length(small):
    dataset = {"name": "padded", "signal": "generic", "series": [{"values": [1, 2]}]}
    body = json.dumps(dataset).encode().ljust(MEGABYTE)
    for content in (body, iter([body])):
        ok(small.admin.post("/v1/datasets", content=content), 201)


def test_a_full_queue_answers_429_until_a_job_is_cancelled(small, rng):
    series = [{"matrix": rng.normal(size=(20, 3)).tolist()}]
    request = {"dataset_id": create_dataset(small.admin, series, "generic")}
    first, _ = (ok(small.admin.post("/v1/analyses/pca", json=request), 202) for _ in range(2))
    full = small.admin.post("/v1/analyses/pca", json=request)
    assert (refused(full, 429)["code"], full.headers["Retry-After"]) == ("queue_full", "5")
    assert ok(small.admin.post(f"/v1/jobs/{first['id']}/cancel"))["status"] == "cancelled"
    ok(small.admin.post("/v1/analyses/pca", json=request), 202)


def test_too_many_series_or_variables_are_refused(client):
    def send(series):
        body = b'{"name": "many", "signal": "generic", "series": [%b]}' % series
        return client.post("/v1/datasets", content=body)

    refused(send(b",".join([b'{"values":[1]}'] * 1_000_001)), 413)
    wide = json.dumps({"matrix": [[1] * 2001] * 2}).encode()
    assert "2,000" in refused(send(wide))["detail"]


def test_a_series_of_a_million_points_fits(client, rng):
    id = create_dataset(client, [{"values": rng.integers(0, 9, 10**6).tolist()}], "generic")
    assert len(ok(client.get(f"/v1/datasets/{id}/series"))["items"][0]["values"]) == 10**6
    ok(client.delete(f"/v1/datasets/{id}"), 204)


@pytest.mark.parametrize("field", [None, "loadings"])
def test_names_stay_text_in_a_csv_export(client, rng, field):
    names = ["=1+1", "+1", "-A1", "@SUM(A1)", " =A1", '=A1,"b"', "＝A1"]
    series = [{"id": name, "matrix": rng.normal(size=(9, 8)).tolist()} for name in names]
    dataset = create_dataset(client, series, "generic", variables=[*names, "plain, =too"])
    id = analyse(client, "pca", dataset_id=dataset)["id"]
    answer = client.get(f"/v1/analyses/pca/{id}/csv", params={"field": field} if field else {})
    cells = {cell for row in csv.reader(io.StringIO(answer.text)) for cell in row}
    assert cells >= {*(f"'{name}" for name in names), "plain, =too"}
    assert not cells & set(names)
    assert answer.headers["Content-Disposition"] == 'attachment; filename="pca.csv"'


def test_json_that_padding_would_make_enormous_is_refused(client):
    series = [{"values": [1, 2] * 200_000}] + [{"values": [1, 2]}] * 99
    body = json.dumps({"name": "ragged", "signal": "generic", "series": series}, separators=",:")
    assert refused(client.post("/v1/datasets", content=body))["code"] == "too_much_data"
