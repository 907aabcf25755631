"""A station is never called sound without evidence, and a flag stays while the station is off."""

import numpy as np
import pytest

from factorscreen.series.pupil.simulator import draw_people, record, visit
from tests.acceptance.support import fit, ok, refused, screen, unique


class Gate:
    def __init__(self, server, model, rng, people):
        self.admin, self.model, self.rng, self.name = server.admin, model, rng, unique("gate")
        self.client, self.crew = server.client_as("station", self.name), draw_people(rng, people)
        self.people, self.path = people, f"/v1/models/{model}/drift"

    def send(self, count, gain=1):
        who = np.arange(count) % self.people
        curves = record(self.rng, visit(self.rng, self.crew.take(who))).values[..., 0] * gain
        pairs = zip(who, curves.round(3).tolist(), strict=True)
        screen(
            self.client,
            self.model,
            [{"subject": f"{self.name}{n}", "values": own} for n, own in pairs],
        )
        return self.status()

    def status(self):
        (found,) = ok(self.admin.get(self.path, params={"station": self.name}))["stations"]
        assert found["drifted"] == (found["status"] == "drifted")
        return found["status"]

    def acknowledge(self):
        return self.admin.post(f"{self.path}/acknowledgements", json={"station": self.name})


@pytest.fixture
def gate(server, model, rng):
    return lambda people: Gate(server, model, rng, people)


def test_five_people_or_a_few_screenings_are_too_few(gate):
    small = gate(5)
    assert (small.send(100), small.send(100, gain=1.15)) == ("too_few", "too_few")
    large = gate(30)
    assert (large.send(20), large.send(20)) == ("too_few", "sound")
    large.people = 5
    assert large.send(130) == "too_few"
    assert ok(large.admin.get(large.path, params={"station": "misspelt"}))["stations"] == []


def test_retakes_are_no_evidence(gate):
    own = gate(30)
    assert [own.send(3, gain=100), own.send(60), own.send(15, gain=100)] == [
        "mostly_retakes",
        "sound",
        "mostly_retakes",
    ]


def test_a_new_version_starts_with_too_few(server, client, cohort_id, rng):
    name = fit(client, cohort_id)["name"]
    own = Gate(server, name, rng, 30)
    assert own.send(60) == "sound"
    fit(client, cohort_id, name)
    ok(client.put(f"/v1/models/{name}/active", json={"version": 2}))
    (row,) = ok(client.get(own.path))["stations"]
    assert (row["station"], row["status"]) == (own.name, "too_few")


def test_a_flag_stays_until_the_station_is_back(gate):
    own = gate(12)
    assert own.send(120) == "sound"
    assert (own.send(1200, gain=1.1), own.send(1000, gain=1.1)) == ("drifted", "drifted")
    assert own.send(1050) == "sound"


def test_an_acknowledged_station_is_judged_afresh(gate, client):
    own = gate(12)
    assert refused(own.acknowledge(), 404)["code"] == "station_not_found"
    assert (own.send(120), own.send(120, gain=1.1)) == ("sound", "drifted")
    assert ok(own.acknowledge())["status"] == own.status() == "too_few"
    assert (own.send(120), own.send(120, gain=1.1)) == ("sound", "drifted")
    entry = ok(client.get("/v1/audit", params={"action": "drift.acknowledged"}))["items"][0]
    assert entry["details"] == {"station": own.name}
