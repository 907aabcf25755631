"""Whatever is written, by this process or another, the cache says what the records say."""

from datetime import UTC, datetime, timedelta
from unittest.mock import Mock

import numpy as np
import orjson
import pytest

import factorscreen as fs
from factorscreen.models.occasions import Occasion
from factorscreen.resources.keys import Caller
from factorscreen.resources.scopes import OldRecords
from factorscreen.resources.screenings import OutcomeRequest, ScreeningRequest
from factorscreen.series.data import Data
from factorscreen.series.pupil.simulator import draw_people, record, simulate, visit
from factorscreen.server import retention
from factorscreen.server.erasure import erase_subject
from factorscreen.server.origins import Origin
from factorscreen.server.screenings.histories import NEVER
from factorscreen.server.screenings.outcomes import set_outcome
from factorscreen.server.service import Service
from factorscreen.server.settings import Settings
from factorscreen.server.store import slices, visit_queries
from tests.acceptance.support import migrated_database

GATE, PEOPLE, START = Caller("key", "station", "gate"), 30, datetime(2026, 1, 1, tzinfo=UTC)
EVERYONE = [(f"p{n}", Occasion.of("2026-02-01T08:00:00Z", None, 0)) for n in range(PEOPLE)]


def screen(service, version, rng, crew, moment):
    """Twelve of the crew. Gives the ids of the records that were judged."""
    who = rng.integers(PEOPLE, size=12)
    who[1] = who[0]  # often one visit
    curves = 1.08 * record(rng, visit(rng, crew.take(who))).values[..., 0]
    series = [
        {
            "subject": f"p{person}",
            "values": curve.tolist(),
            "visit": rng.choice(["morning", None]),
            "recorded_at": (moment + timedelta(minutes=n)).isoformat(),
        }
        for n, (person, curve) in enumerate(zip(who, curves, strict=True))
    ]
    request, origin = ScreeningRequest(series=series), Origin.of(GATE, None, "")
    answer = service.screenings.screen(version, origin, request)
    return [one["id"] for one in orjson.loads(answer)["results"] if one["score"]]


@pytest.mark.parametrize("seed", [1, 2])
def test_the_cache_agrees_with_the_records(tmp_path, monkeypatch, seed):
    for module in ("histories", "recent"):  # so that a station's records are soon trimmed
        monkeypatch.setattr(f"factorscreen.server.screenings.{module}.STATION_RECORDS", (30, 60))
    rng = np.random.default_rng(seed)
    model, crew = fs.fit(Data(simulate(rng, 80, visits=3), "pupil_mm")), draw_people(rng, PEOPLE)
    with migrated_database(tmp_path) as database:
        ours, other = (Service(Settings(), database) for _ in range(2))
        versions = [ours.catalog.version(name, ours.catalog.add(name, model)) for name in "aab"]
        recent = ours.screenings.recent

        for step in range(90):
            now, chance = START + timedelta(hours=5 * step), rng.random()
            moment = now - timedelta(days=int(rng.integers(5))) * (chance > 0.9)
            version = versions[rng.choice(3, p=[0.8, 0.1, 0.1])]
            ids = screen(other if rng.random() < 0.4 else ours, version, rng, crew, moment)
            if chance < 0.07:
                outcome = OutcomeRequest(outcome=str(rng.choice(["void", "cleared"])))
                set_outcome(other, GATE, ids[0], outcome)
            elif step == 50:
                erase_subject(other, "p3")
            elif step == 70:
                retention.delete_records(database, OldRecords(until=START + timedelta(days=4)))

            asked = Occasion.of(
                (now + timedelta(hours=rng.uniform(-9, 9))).isoformat(), "morning", 0
            )
            questions = [(f"p{person}", asked) for person in range(PEOPLE)]
            recent.catch_up()
            cached, stored = (
                own.recall(versions[0], questions) for own in (recent, ours.histories)
            )
            for kept, read in zip(cached, stored, strict=True):
                assert [day.occasion for day in kept] == [day.occasion for day in read]
                tables = ([np.frombuffer(day.coordinates) for day in own] for own in (kept, read))
                assert np.allclose(*tables)
            assert np.array_equal(
                *(own.offset(versions[0], "gate", asked.moment) for own in (recent, ours.histories))
            )
            assert recent._at_station("gate", asked.moment, 60) == ours.histories.at_station(
                "gate", asked.moment, 60
            )
        assert max(map(len, stored)) > 10


@pytest.fixture
def depot(tmp_path):
    """Our cache, which knows the whole crew, and a way to screen a day in another process."""
    rng = np.random.default_rng(3)
    model, crew = fs.fit(Data(simulate(rng, 80, visits=3), "pupil_mm")), draw_people(rng, PEOPLE)
    with migrated_database(tmp_path) as database:
        ours, other = (Service(Settings(), database) for _ in range(2))
        version, recent = (
            ours.catalog.version("a", ours.catalog.add("a", model)),
            ours.screenings.recent,
        )
        recent.catch_up()
        assert not any(recent.recall(version, EVERYONE))
        yield recent, version, lambda day: screen(other, version, rng, crew, START + timedelta(day))


@pytest.mark.parametrize("found", [True, False])
def test_the_cache_stays_only_if_it_finds_all_new_records(depot, monkeypatch, found):
    recent, version, screen_day = depot
    for day in range(6):  # more records than the first search takes
        screen_day(day)
    stored = recent.histories.recall(version, EVERYONE)
    if found:
        monkeypatch.delattr(visit_queries, "accepted")
    else:
        monkeypatch.setattr("factorscreen.server.screenings.recent.SEARCHES", (48,))
    recent.catch_up()
    assert recent.recall(version, EVERYONE) == stored
    assert max(map(len, stored)) > 1


def test_a_record_that_was_read_before_it_was_counted_is_held_once(depot):
    recent, _, screen_day = depot
    screen_day(0)
    read = recent._at_station("gate", NEVER, 100)
    recent.catch_up()
    assert recent._at_station("gate", NEVER, 100) == read
    assert len(read) == 12


def test_an_unfinished_write_is_passed_over(depot, monkeypatch):
    recent, version, screen_day = depot
    screen_day(0)
    stored = recent.histories.recall(version, EVERYONE)
    monkeypatch.setattr(slices, "SLICE_BYTES", 5000)
    monkeypatch.setattr(slices, "insert_all", Mock(side_effect=KeyboardInterrupt))  # a crash
    with pytest.raises(KeyboardInterrupt):
        screen_day(1)
    monkeypatch.delattr(visit_queries, "accepted")
    recent.catch_up()
    assert recent.recall(version, EVERYONE) == stored
