"""People who return: their histories, visits and outcomes, and their stations' offsets."""

from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect

from factorscreen.series.pupil.simulator import attend, draw_crew, record, simulate
from tests.acceptance.support import as_json, create_dataset, eventually, fit, ok, screen, unique
from tests.api.console.support import MARKUP, as_csv, assert_plain, waves

AWKWARD = f"depot/7 #?%2F {MARKUP}"


@pytest.fixture(scope="module")
def returning_id(client):
    return create_dataset(client, simulate(np.random.default_rng(3), 100, visits=4))


@pytest.fixture(scope="module")
def exported(client, returning_id):
    return ok(client.get(f"/v1/models/{fit(client, returning_id)['name']}/versions/1/export"))


@pytest.fixture
def depot(client, exported):
    """The name of a model that remembers, and has screened nobody."""
    name = unique("depot")
    ok(client.post(f"/v1/models/{name}/versions", json=exported), 201)
    return name


@pytest.fixture
def person(rng):
    return replace(draw_crew(rng, 1), subject=np.array([AWKWARD]))


def accept(client, model, rng, crew, days):
    """Screen those days, and clear whoever fails."""
    for day in days:
        for result in screen(client, model, record(rng, attend(rng, crew, [day]))):
            if result["decision"] == "non_member":
                url = f"/v1/screenings/{result['id']}/outcome"
                ok(client.put(url, json={"outcome": "cleared"}))


def weak_visit(client, model, rng, person, day, flashes=1):
    reflexes = attend(rng, person.changed("weak", depth=0.6), [day], flashes)
    return screen(client, model, record(rng, reflexes))


def test_a_failed_visit_is_explained_by_the_persons_own_range(admin, client, depot, person, rng):
    accept(client, depot, rng, person, range(1, 7))
    first, *_ = weak_visit(client, depot, rng, person, 7, flashes=3)
    admin.open(f"/screenings/{first['id']}")
    expect(admin.main.locator("h2").first).to_have_text(first["message"])
    for words in (
        "Judged against this person's last 6 visits",
        f"reflex {-first['change']['response']:.0%} weaker",
        "The visit's mean curve",
        "Range of this person",
        "given this visit's pupil size",
        "Departs most",
    ):
        admin.sees(words)
    expect(admin.card("Signs and limits").get_by_role("row").nth(1)).to_contain_text("Weak reflex")
    expect(admin.main.get_by_role("row", name="Weak reflex")).to_contain_text("Over")
    assert admin.page.pdf(prefer_css_page_size=True).count(b"/MediaBox") == 1
    admin.press("3")
    admin.sees("Light reflex of curve 3")

    admin.press(AWKWARD)
    admin.sees("Their last 6 visits")
    assert_plain(admin)
    assert "depot" not in admin.page.url + admin.page.title()
    for title in ("Pupil size", "Timing", "Response"):
        lower, _, _, passed, failed = admin.traces(title)
        assert len(lower["y"]) == len(passed["y"]) + len(failed["y"]) == 7
    assert failed["y"][-1] < lower["y"][-1]
    admin.card("Response").locator(".point").last.click(force=True)
    admin.sees("Light reflex of curve 1")

    [later] = weak_visit(client, depot, rng, person, 8)
    admin.open(f"/screenings/{later['id']}")
    admin.press("an open case")
    admin.sees("day7")


def test_a_supervisor_closes_a_case_and_corrects_it(console, client, depot, person, rng):
    # More curves than a page of the list holds.
    results = weak_visit(client, depot, rng, person, 1, flashes=30)
    console.sign_in_as(client, "supervisor")
    menu = console.page.get_by_role("navigation").inner_text().split()
    assert menu == ["Cases", "History", "Models"]
    console.open("/screenings")
    console.choose("Model", depot)
    console.field("Outcome").select_option("Open case")
    console.press("Filter")
    console.sees("day1, 25 curves")
    console.press("Show more")
    console.sees("day1, 30 curves")
    row = console.main.get_by_role("row", name="Non-member")
    expect(row).to_contain_text("Jan 2026")
    row.get_by_role("link", name="Non-member").click()
    console.sees("Judged as a first visit, against the class")

    console.main.get_by_text("Record an outcome").click()
    console.field("Outcome").select_option("Cleared. The person was fit.")
    console.field("Note").fill(f"Seen.\n{MARKUP}")
    console.press("Save")
    console.main.get_by_text("Correct the outcome").click()
    assert_plain(console)
    console.field("Outcome").select_option("Confirmed. The person was not fit.")
    console.press("Save")
    console.sees("The person was not fit. Recorded")
    last = ok(client.get(f"/v1/screenings/{results[-1]['id']}"))
    assert (last["outcome"], last["outcome_note"]) == ("confirmed", f"Seen.\n{MARKUP}")

    console.open("/screenings")
    console.sees("No screening matches")
    console.field("Outcome").select_option("Confirmed")
    console.press("Filter")
    expect(row).to_contain_text("Confirmed")


def test_each_role_is_offered_only_what_it_may_use(console, client, depot, exported, person, rng):
    ok(client.post(f"/v1/models/{depot}/versions", json=exported), 201)
    [result] = weak_visit(client, depot, rng, person, 1)
    console.sign_in_as(client, "supervisor")
    for part in ("", "/versions", "/versions/2", "/people", "/drift", "/baselines"):
        console.open(f"/models/{depot}{part}")
        offered = console.main.locator("button:not(.link, .modebar-btn), .button").all_inner_texts()
        assert set(offered) <= {"Export", "Only those who have moved"}
    console.open("/models")
    expect(console.main.locator("form, .button")).to_have_count(0)

    console.sign_in_as(client, "analyst")
    console.open(f"/screenings/{result['id']}")
    console.sees("Open case")
    expect(console.main.locator("form")).to_have_count(0)


def test_a_station_sends_a_visit_and_gets_one_decision(console, client, depot, rng):
    console.sign_in_as(client, "station")
    console.field("Model").fill(depot)
    console.field("File").set_input_files(as_csv(simulate(rng, 2, "pinpoint", repeats=3)))
    console.field("Visit").fill("Monday")
    console.press("Screen")
    console.sees("Monday, 3 curves")
    expect(console.main.get_by_role("link", name="Non-member")).to_have_count(2)
    console.main.get_by_role("link", name="Non-member").first.click()
    console.sees("The visit's mean curve")
    assert console.main.get_by_role("link").all_inner_texts() == ["2", "3"]


def test_those_who_have_moved_are_found_past_empty_pages(admin, client, depot, person, rng):
    screen(client, depot, simulate(rng, 60, prefix="a"))
    accept(client, depot, rng, person, range(1, 7))
    accept(client, depot, rng, person.changed("weak", depth=0.6), range(7, 13))
    admin.open(f"/models/{depot}")
    admin.press("People")
    admin.press("a001")
    admin.sees("Pupil size")
    admin.page.go_back()
    admin.press("Only those who have moved")
    admin.sees("% weaker")
    expect(admin.main.get_by_role("row")).to_have_count(2)
    assert_plain(admin)
    admin.press(AWKWARD)
    admin.sees("This person has moved")


def test_a_generic_model_shows_a_persons_scores(admin, client, rng):
    name = fit(client, create_dataset(client, waves(rng, 40), "generic"))["name"]
    results = screen(client, name, [one | {"subject": "pump"} for one in waves(rng, 3)])
    admin.open(f"/screenings/{results[0]['id']}")
    admin.press("pump")
    admin.sees("A visit fails above")
    drawn = [score for trace in admin.traces("Score") for score in trace["y"]]
    assert sorted(drawn) == sorted(result["score"] for result in results)


def test_a_record_from_before_histories_is_shown(admin, client, model, rng):
    [result] = screen(client, model, simulate(rng, 1, "pinpoint"))
    url = f"/v1/screenings/{result['id']}"
    old = ok(client.get(url)) | {"score": None, "signs": {}, "change": None, "filled_share": None}
    admin.page.route(f"**{url}", lambda route: route.fulfill(json=old))
    admin.open(url.removeprefix("/v1"))
    admin.sees("Judged against the class.")
    for absent in ("null", "undefined", "NaN", "Change from"):
        expect(admin.main).not_to_contain_text(absent)


def test_a_fit_takes_signs_and_history_or_leaves_them_out(admin, client, returning_id, model):
    def fitted(name):
        admin.field("Name").fill(name)
        admin.press("Fit")
        admin.sees("How a person is judged")
        options = ok(client.get(f"/v1/models/{name}/versions/1"))["options"]
        return options["signs"], options["personal"]

    admin.open(f"/fit?dataset={returning_id}")
    assert fitted(unique("default")) == (None, None)
    for words in ("On: against their own", "100 of 100", "Weak reflex, Slow reflex, Small pupil"):
        admin.sees(words)

    admin.open(f"/fit?dataset={returning_id}")
    for sign in ("Slow", "Small", "Wide"):
        admin.field(sign).uncheck()
    admin.field("Personal").select_option("Off")
    assert fitted(unique("plain")) == (["weak"], "off")
    admin.sees("Off: against the class")

    admin.open(f"/models/{model}")
    advice = ok(client.get(f"/v1/models/{model}/versions/1"))["report"]["history_advice"]
    admin.sees(advice.replace("`", ""))


def test_a_stations_offset_and_its_fault_are_shown(admin, server, client, depot, rng):
    def morning(station, day, gain):
        curves = as_json(record(rng, attend(rng, crew, [day]), gain=gain))
        return screen(server.client_as("station", station), depot, curves)

    def latest_when(station, gain, holds):
        """A server keeps a station's offset for a while."""
        morning(station, 4, gain)
        return eventually(lambda: holds(last := morning(station, 5, gain)[-1]) and last)

    crew = draw_crew(rng, 60)
    accept(client, depot, rng, crew, range(1, 4))
    dim, broken = unique("dim"), unique("broken")
    corrected = latest_when(dim, 1.12, lambda result: result["station_offset"])
    retake = latest_when(broken, 1.5, lambda result: result["decision"] == "retake")
    admin.open(f"/screenings/{corrected['id']}")
    admin.sees(f"Pupil {corrected['station_offset']['size']:.0%} wider")
    admin.open(f"/screenings/{retake['id']}")
    admin.sees("Use another station")
    admin.open(f"/models/{depot}/drift")
    expect(admin.main.get_by_role("row", name=dim)).to_contain_text("% wider")
    expect(admin.main.get_by_role("row", name=broken)).to_contain_text("At fault")
    admin.open("/screenings")
    admin.choose("Station", broken)
    admin.press("Filter")
    admin.sees("The station is at fault")
