"""A file that states its device and stimulus is judged only by a model of the same."""

from functools import partial

import numpy as np
import pytest

import factorscreen as fs
from factorscreen.series.pupil.simulator import simulate
from tests.acceptance.support import ADMIN_KEY, create_dataset, fit, ok, refused, upload

HEADS = "Record ID,Patient ID,PLR Onset,PLR Pulse Duration,PLR Pulse Led in uW,PLR Bkg Led in uW"


def export(seed, count, microwatts):
    series = simulate(np.random.default_rng(seed), count)
    times = (series.times[0] + 1).round(3).tolist()
    rows = [
        [n, f"p{n}", 1, 0.8, microwatts, 0, 155, *times, *curve.round(3).tolist(), *[1] * 155]
        for n, curve in enumerate(series.values[..., 0])
    ]
    lines = [f"{HEADS},Data Length", *(",".join(map(str, row)) for row in rows)]
    return {"file": ("tests.csv", "\n".join(lines).encode())}


def store(client, files, **fields):
    return ok(client.post("/v1/datasets/upload", files=files, data=fields), 201)


def send(client, model, microwatts, **fields):
    path = f"/v1/models/{model}/screenings/upload"
    return client.post(path, files=export(1, 2, microwatts), data=fields)


@pytest.mark.parametrize("protocol", [None, "north gate"])
def test_a_cohort_keeps_its_device_and_stimulus(client, protocol):
    dataset = store(client, export(0, 30, 180), **{"protocol": protocol} if protocol else {})
    assert dataset["device"] == "NeurOptics PLR-3000, 180 uW for 0.8 s on 0 uW"
    model = fit(client, dataset["id"])["name"]
    ok(send(client, model, 180))
    problem = refused(send(client, model, 50))
    assert problem["code"] == "protocol_mismatch"
    assert "50 uW" in problem["detail"] and "180 uW" in problem["detail"]

    for microwatts, status in ((180, 202), (50, 422)):
        request = {"model": model, "dataset_id": store(client, export(1, 2, microwatts))["id"]}
        assert client.post("/v1/evaluations", json=request).status_code == status


def test_a_model_of_another_device_needs_the_sender_to_vouch(client, model, rng):
    assert "`protocol=simulated`" in refused(send(client, model, 180))["detail"]
    assert refused(send(client, model, 180, protocol="other"))["code"] == "protocol_mismatch"
    ok(send(client, model, 180, protocol="simulated"))

    unnamed = fit(client, create_dataset(client, simulate(rng, 30)))["name"]
    assert "unnamed device" in refused(send(client, unnamed, 180))["detail"]
    ok(send(client, unnamed, 180, protocol="the same as the cohort's"))


def test_a_real_export_suits_its_own_cohort_and_keeps_its_own_subject(client, shared):
    path = shared / "data/pupil/neuroptics_plr3000.xls"
    cohort = upload(client, path, protocol="our handheld")["id"]
    route = f"/v1/models/{fit(client, cohort, promise='same_subjects')['name']}/screenings/upload"
    files = {"file": path.with_name("neuroptics_plr3000_resaved.csv").read_bytes()}
    assert [one["subject"] for one in ok(client.post(route, files=files))["results"]] == ["1"] * 3
    problem = refused(client.post(route, files=files, data={"subject": "someone else"}))
    assert problem["code"] == "subject_mismatch"


def test_the_library_and_the_client_check_the_device_too(server, client, rng):
    data = fs.read(export(1, 2, 180)["file"][1])
    name = fit(client, create_dataset(client, simulate(rng, 30)))["name"]
    with fs.Client(server.url, ADMIN_KEY) as remote:
        assert remote.upload(data).device == data.device
        for screen in (partial(remote.screen, name), remote.export_model(name).screen):
            with pytest.raises(fs.Refusal, match="unnamed device"):
                screen(data)
            assert screen(data, protocol="same")
