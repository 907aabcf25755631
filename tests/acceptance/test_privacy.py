import numpy as np
import pytest

from factorscreen.series.pupil.simulator import simulate
from tests.acceptance.stored import everything_stored
from tests.acceptance.support import (
    ADMIN_KEY,
    Server,
    analyse,
    as_json,
    create_dataset,
    fit,
    ok,
    refused,
    screen,
    unique,
)


@pytest.mark.parametrize("decimals", [3, 12], ids=["stored as integers", "as doubles"])
def test_erasure_leaves_no_trace_of_a_subject(server, client, rng, decimals):
    subject, series = unique("erased"), as_json(simulate(rng, 40, repeats=2))
    for place, one in enumerate(series):
        one["label"] = "again" if place % 2 else "first"
        one["values"] = (rng.normal(0, 1e-4, 1) + one["values"]).round(decimals).tolist()
    for one in series[:2]:
        one |= {"subject": subject, "id": f"{subject}-{one['label']}"}
    series[1]["values"][20:90] = [0] * 70  # so that the report names it
    dataset = create_dataset(client, series)
    name = fit(client, dataset, labels=["again"], baseline_label="first")["name"]
    analysis = analyse(client, "pca", dataset_id=dataset, components=2)
    ok(client.put(f"/v1/models/{name}/baselines/{subject}", json={"series": series[:1]}))
    erased, kept = screen(client, name, [series[0], series[2]])
    start = np.array(series[0]["values"][:8])
    # A dataset has as many digits as it needs, and a record has six.
    forms = [(start * 10**digits).round().astype("<i4") for digits in (3, 6)]
    traces = subject.encode(), *(form.tobytes() for form in (forms if decimals == 3 else [start]))
    assert all(trace in everything_stored(server.database_url) for trace in traces)

    assert ok(client.delete(f"/v1/subjects/{subject}")) == {
        "subject": subject,
        "found": True,
        "curves": 2,
        "dataset_ids": [dataset],
        "baseline_curves": 1,
        "screenings": 1,
        "result_ids": [analysis["id"]],
        "models": [{"name": name, "version": 1}],
    }
    assert not any(trace in everything_stored(server.database_url) for trace in traces)
    refused(client.get(f"/v1/screenings/{erased['id']}"), 404)
    ok(client.get(f"/v1/screenings/{kept['id']}"))
    left = ok(client.get(f"/v1/datasets/{dataset}/series"))["items"]
    assert [one["values"] for one in left] == [one["values"] for one in series[2:]]


def test_no_curve_subject_or_key_reaches_the_log_and_no_key_the_database(server, client, model):
    subject = unique("private")
    key = ok(client.post("/v1/keys", json={"name": "gate", "role": "station"}), 201)
    gate = server.client(key["key"])
    screen(gate, model, [{"subject": subject, "values": [5.123456] * 155}])
    bad = {"series": [{"id": subject, "values": [5.123456]}]}
    refused(gate.post(f"/v1/models/{model}/screenings", json=bad))
    ok(gate.get("/v1/screenings", params={"subject": subject}, headers={"X-Request-Id": "mine-1"}))
    refused(client.get(f"/v1/models/{model}/baselines/{subject}"), 404)
    refused(client.get(f"/v1/{subject}"), 404)

    ok(client.delete(f"/v1/keys/{key['id']}"), 204)
    assert refused(gate.get("/v1/screenings"), 401)["code"] == "invalid_key"
    assert '"request_id":"mine-1","method":"GET","route":"/v1/screenings"' in server.log
    assert not any(secret in server.log for secret in (subject, "5.123456", key["key"], ADMIN_KEY))
    assert key["key"].encode() not in everything_stored(server.database_url)
    assert key["key"] not in client.get("/v1/keys").text


def test_the_first_start_makes_an_admin_key_that_only_its_owner_can_read(tmp_path):
    folder = tmp_path / "data"
    with Server(tmp_path, "", admin_key="", data_dir=folder) as server:
        key = (folder / "factorscreen.db.admin-key").read_text().strip()
        ok(server.client(key).get("/v1/keys"))
        refused(server.admin.get("/v1/keys"), 401)
        assert not any(path.stat().st_mode & 0o077 for path in (folder, *folder.iterdir()))
    assert key not in server.log
