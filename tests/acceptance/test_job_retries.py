"""A request for a job that is sent again under its key makes no second job."""

from concurrent.futures import ThreadPoolExecutor

import pytest

import factorscreen as fs
from factorscreen.series.pupil.simulator import simulate
from tests.acceptance.support import ADMIN_KEY, create_dataset, finished, ok, refused, unique


@pytest.mark.parametrize("path", ["/v1/models", "/v1/evaluations", "/v1/analyses/pca"])
def test_overlapping_requests_under_one_key_make_one_job(client, cohort_id, model, path):
    named = {"/v1/models": {"name": unique("once")}, "/v1/evaluations": {"model": model}}
    body = {"dataset_id": cohort_id, **named.get(path, {})}
    headers = {"Idempotency-Key": unique("key")}

    def send(body):
        return client.post(path, json=body, headers=headers)

    with ThreadPoolExecutor(4) as pool:
        jobs = [ok(answer, 202) for answer in pool.map(send, [body] * 4)]
    assert len({job["id"] for job in jobs}) == 1
    ended = finished(client, jobs[0])
    assert (ended["status"], ended["options"]) == ("succeeded", ended["options"] | body)
    assert ok(send(body), 202) == ended
    assert refused(send(body | {"dataset_id": "other"}))["code"] == "idempotency_key_reused"


def test_the_client_finds_its_job_again_even_without_the_dataset(server, client, rng):
    dataset_id = create_dataset(client, simulate(rng, 30))
    options = {"dataset_id": dataset_id, "name": unique("once"), "idempotency_key": unique("key")}
    with fs.Client(server.url, ADMIN_KEY) as own:
        job = own.wait(own.submit("fit", factors=2, holdout=0, **options))
        client.delete(f"/v1/datasets/{dataset_id}")
        assert own.submit("fit", factors=2, holdout=0, **options) == job
    assert job.options == {"dataset_id": dataset_id, "name": options["name"], "factors": 2}
