"""Stations add to a dataset before there is a model."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from factorscreen.series.pupil.simulator import simulate
from tests.acceptance.support import all_items, as_json, create_dataset, fit, ok, refused, unique


def curves(count, **options):
    return as_json(simulate(np.random.default_rng(count), count, prefix=unique("p"), **options))


def blinked(series):
    return series | {"values": [None if 20 < n < 70 else v for n, v in enumerate(series["values"])]}


@pytest.fixture
def path(client):
    return f"/v1/datasets/{create_dataset(client, [], open_to_stations=True, protocol='PX-1')}"


@pytest.fixture(scope="module")
def station(server):
    return server.client_as("station")


def append(client, path, series, **headers):
    return client.post(f"{path}/series", json={"series": series}, headers=headers)


def test_a_cohort_grows_until_it_can_be_fitted(client, station, path):
    dataset = ok(client.get(path))
    assert (dataset["series_count"], dataset["needs"]["subjects"]) == (0, 19)
    request = {"name": unique("early"), "dataset_id": dataset["id"]}
    assert refused(client.post("/v1/models", json=request))["code"] == "too_few_subjects"

    sent = curves(20, visits=2)
    ok(append(station, path, sent[::2]))
    ok(append(station, path, sent[1:20:2]))
    needs = ok(client.get(path))["needs"]
    assert (needs["subjects"], needs["returning_subjects"]) == (0, 5)
    assert (needs["recommended_subjects"], needs["recommended_repeat_visits"]) == (130, 440)
    ok(append(station, path, sent[21::2]))
    report = fit(client, dataset["id"])["report"]
    assert (report["personal"], report["dataset_series"]) == ("history", 40)


@pytest.mark.parametrize("before", [0, 25])
def test_a_retake_is_told_at_once_and_not_added(client, station, path, before):
    if before:
        ok(append(station, path, curves(before)))
    good, other = curves(2)
    in_pixels = other | {"values": [40 * value for value in other["values"]]}
    answer = ok(append(station, path, [blinked(other), good, in_pixels]))
    assert [one["decision"] for one in answer["results"]] == ["retake", "added", "retake"]
    assert "long_gap" in answer["results"][0]["reasons"]
    assert answer["results"][2]["reasons"] == ["wrong_value_unit"]
    assert (answer["added"], ok(client.get(path))["series_count"]) == (1, before + 1)


def test_a_station_adds_only_while_it_is_open_and_never_reads(client, station, path):
    for other in (path, f"{path}/series"):
        refused(station.get(other), 403)
    body = {"series": curves(1), "protocol": "another"}
    assert refused(station.post(f"{path}/series", json=body))["code"] == "protocol_mismatch"
    assert not ok(client.patch(path, json={"open_to_stations": False}))["open_to_stations"]
    assert refused(append(station, path, curves(1)), 403)["code"] == "dataset_closed"
    assert ok(append(client, path, curves(1)))["added"] == 1
    empty = {"name": "empty", "signal": "generic", "series": []}
    assert "open_to_stations" in refused(client.post("/v1/datasets", json=empty))["detail"]


def test_retries_and_concurrent_stations_add_each_series_once(client, station, path):
    sent, key = curves(12), unique("key")
    sent[0] = blinked(sent[0])

    def send(n):
        return ok(append(station, path, [sent[n % 12]], **{"Idempotency-Key": f"{key}-{n % 12}"}))

    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(send, [n for own in range(12) for n in (own, own + 12)]))
    assert answers[::2] == answers[1::2]
    assert ok(client.get(path))["series_count"] == 11
    reused = append(station, path, sent[:2], **{"Idempotency-Key": f"{key}-0"})
    assert refused(reused)["code"] == "idempotency_key_reused"


def test_appended_series_are_paged_after_the_first_ones_and_erased(client):
    sent = curves(7)
    path = f"/v1/datasets/{create_dataset(client, sent[:3])}"
    ok(append(client, path, [sent[3], blinked(sent[4]), *sent[4:]]))

    def listed():
        return [(one["id"], one["values"]) for one in all_items(client, f"{path}/series", limit=2)]

    assert listed() == [(one["id"], one["values"]) for one in sent]
    for row in (4, 0, 0, 0):
        assert ok(client.delete(f"/v1/subjects/{sent.pop(row)['subject']}"))["curves"] == 1
        assert listed() == [(one["id"], one["values"]) for one in sent]
    assert ok(client.get(path))["subject_count"] == 3
    ok(client.delete(path), 204)


def test_tests_of_one_sitting_are_one_day_whatever_their_names(client, station, path):
    sent = [one | {"visit": one["id"], "recorded_at": None} for one in curves(20, flashes=2)]
    ok(append(station, path, sent))
    assert ok(client.get(path))["needs"]["returning_subjects"] == 15


def test_long_first_recordings_do_not_shut_out_the_usual_ones(station, path):
    ok(append(station, path, curves(20, end=4)))
    answer = ok(append(station, path, [*curves(1), *curves(1, end=1)]))
    assert [one["reasons"] for one in answer["results"]] == [[], ["too_short"]]


@pytest.mark.parametrize("before", [0, 5])
def test_a_first_batch_ends_as_its_curves_would_one_by_one(client, station, path, before):
    sent = [*curves(21), *curves(1, end=1), *curves(9), *curves(2, end=4), *curves(1, rate=10)]
    sent[7], sent[23] = blinked(sent[7]), blinked(sent[23])
    other = f"/v1/datasets/{create_dataset(client, [], open_to_stations=True)}"
    singly = [ok(append(station, other, [one]))["results"][0] for one in sent]
    if before:
        ok(append(station, path, sent[:before]))
    assert ok(append(station, path, sent[before:]))["results"] == singly[before:]
