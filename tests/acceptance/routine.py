"""A depot's routine, which goes on while a test kills its server.

People come back day after day, their failures get outcomes, their curves join a dataset, and a
webhook is told. Each request is repeated until it has an answer, so the answers are all that the
database may hold afterwards.
"""

import json
from collections import defaultdict
from itertools import count, cycle
from operator import itemgetter
from uuid import uuid4

import numpy as np

import factorscreen as fs
from factorscreen.series.pupil import simulator
from tests.acceptance.support import all_items, as_json, create_dataset, eventually, ok
from tests.acceptance.traffic import Stations, all_records, install

MODEL = "daily"
DAYS = range(1, 13)  # fewer than a history holds, so that each day counts in the next
FAILED, RETAKES = "screening.non_member", "screening.retakes"


class Routine(Stations):
    count = 3

    def __init__(self, server, receiver):
        self.server, self.receiver = server, receiver
        cohort = simulator.simulate(np.random.default_rng(0), 60, visits=3)
        model = fs.fit(fs.Data(cohort, "pupil_mm")).to_file().model_dump(mode="json")
        install(server, model, MODEL)
        self.dataset = f"/v1/datasets/{create_dataset(server.admin, [], open_to_stations=True)}"
        self.webhook = receiver.subscribe(server.admin, FAILED, RETAKES)
        self.posts, self.visits, self.outcomes, self.appended, self.runs = [], [], {}, [], []

    def wait_for(self, visits):
        goal = len(self.visits) + visits
        eventually(lambda: len(self.visits) >= goal or any(s.done() for s in self._stations))

    def check_nothing_lost(self):
        admin = self.server.admin
        for path, request, answer in self.posts[:: len(self.posts) // 30 + 1]:
            assert ok(admin.post(path, **request)) == answer
        records = all_records(admin, MODEL)
        self._check_records(records)
        self._check_histories(records)
        self._check_dataset()
        self._check_notices()

    def _check_records(self, records):
        answered = itemgetter("id", "subject", "decision", "history")
        results = [result for visit in self.visits for result in visit]
        assert sorted(map(answered, records)) == sorted(map(answered, results))
        assert {r["id"]: r["outcome"] for r in records if r["outcome"]} == self.outcomes
        assert set(self.outcomes.values()) == {"cleared", "confirmed", "void"}
        assert not all_items(self.server.admin, "/v1/screenings", model=MODEL, case="open")

    def _check_histories(self, records):
        accepted = defaultdict(set)
        for record in sorted(records, key=itemgetter("id")):
            if record["decision"] != "retake":
                days = accepted[record["subject"]]
                assert record["history"] == len(days - {record["visit"]}), record
                if (record["outcome"] or record["decision"]) in ("member", "cleared"):
                    days.add(record["visit"])
        assert max(map(len, accepted.values())) > 1

    def _check_dataset(self):
        stored = all_items(self.server.admin, f"{self.dataset}/series", limit=1000)
        curve = itemgetter("id", "subject", "values")
        assert sorted(map(curve, stored)) == sorted(map(curve, self.appended))
        dataset = ok(self.server.admin.get(self.dataset))
        assert dataset["series_count"] == len(stored) > 0
        assert dataset["subject_count"] == len({one["subject"] for one in stored})

    def _check_notices(self):
        """A notice may arrive twice, but only under one id."""
        admin, path = self.server.admin, f"{self.webhook}/deliveries"
        eventually(lambda: not ok(admin.get(path, params={"status": "pending"}))["items"], 120)
        failed = [first["id"] for first, *_ in self.visits if first["decision"] == "non_member"]
        # Not `Receiver.notices`, whose verifier refuses what is five minutes old. A kill may cut a
        # call short, so the last of each id counts.
        bodies = {call.headers["webhook-id"]: call.body for call in self.receiver.calls}
        told = defaultdict(list)
        for notice in map(json.loads, bodies.values()):
            told[notice["type"]].append(notice["data"])
        assert sorted(data["record_id"] for data in told[FAILED]) == sorted(failed)
        assert sorted(data["record_ids"] for data in told[RETAKES]) == sorted(self.runs)

    def _station(self, number):
        rng = np.random.default_rng(number)
        with self.server.client() as client:
            for serial in count():
                person = simulator.draw_crew(rng, 1, f"{number}-{serial}-")
                for day, outcome in zip(DAYS, cycle(["cleared", "confirmed", "void"])):
                    if self._stop.is_set():
                        return
                    today = person if day % 2 else person.changed("test", depth=0.4)
                    flashes = as_json(simulator.record(rng, simulator.attend(rng, today, [day], 2)))
                    if day == 1:
                        self._blink_thrice(client, flashes[0])
                    self._attend(client, flashes, outcome)

    def _blink_thrice(self, client, flash):
        blank = flash | {"values": [None] * len(flash["values"])}
        self.runs.append([self._screen(client, [blank])[0]["id"] for _ in range(3)])

    def _attend(self, client, flashes, outcome):
        results = self._screen(client, flashes)
        if results[0]["decision"] == "non_member":
            path = f"/v1/screenings/{results[0]['id']}/outcome"
            _answer(lambda: client.put(path, json={"outcome": outcome}))
            self.outcomes.update({result["id"]: outcome for result in results})
        verdicts = self._post(client, f"{self.dataset}/series", flashes)
        pairs = zip(flashes, verdicts, strict=True)
        self.appended.extend([flash for flash, one in pairs if one["decision"] == "added"])

    def _screen(self, client, flashes):
        self.visits.append(results := self._post(client, f"/v1/models/{MODEL}/screenings", flashes))
        return results

    def _post(self, client, path, series):
        request = {"json": {"series": series}, "headers": {"Idempotency-Key": uuid4().hex}}
        answer = _answer(lambda: client.post(path, **request))
        self.posts.append((path, request, answer))
        return answer["results"]


def _answer(send):
    return ok(eventually(lambda: (answer := send()).status_code != 503 and answer, 180))
