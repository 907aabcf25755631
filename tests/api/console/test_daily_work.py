"""A station's and a supervisor's day, with its slips, outages and awkward results."""

import re
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect

from factorscreen.models.measuring import SET_UP_FAULTS
from factorscreen.series.pupil.simulator import simulate
from tests.acceptance.support import as_json, create_dataset, fit, ok, screen, unique
from tests.api.console.support import as_csv

PHONE = {"width": 390, "height": 844}


@pytest.fixture
def station(console, client, model):
    """At the Screen page, with the model typed in."""
    console.sign_in_as(client, "station")
    console.field("Model").fill(model)
    return console


def records_of(client, subject):
    return ok(client.get("/v1/screenings", params={"subject": subject}))["items"]


def test_a_refused_files_subject_does_not_pass_to_the_next_file(station):
    file = {"name": "empty.csv", "mimeType": "text/csv", "buffer": b"\n"}
    station.field("File").set_input_files(file)
    station.field("Subject").fill("first")
    station.press("Screen")
    station.sees_refusal("")
    expect(station.field("Subject")).to_have_value("first")
    station.field("File").set_input_files(file | {"name": "next.csv"})
    expect(station.field("Subject")).to_be_empty()


def test_a_screening_counts_once_and_leaves_the_form_clear(station, client, rng):
    def lose_the_answer(route):
        route.fetch()
        route.abort()

    subject = unique("driver")
    times, values = (curves := simulate(rng, 2)).times_of(0), curves.values[:, :, 0]
    table = "\n".join(",".join(map(str, row.round(3))) for row in (times, *values))
    file = {"name": "two.csv", "mimeType": "text/csv", "buffer": table.encode()}
    station.field("File").set_input_files(file)
    station.field("Subject").fill(subject)
    station.page.route("**/upload", lose_the_answer, times=1)
    station.press("Screen")
    station.sees_outage()
    assert len(records_of(client, subject)) == 2

    station.main.get_by_role("button", name="Screen").dblclick()
    expect(station.card("Decisions for two.csv")).to_contain_text(subject)
    assert len(records_of(client, subject)) == 2
    expect(station.field("Subject")).to_be_empty()
    expect(station.field("File")).to_have_value("")

    station.field("File").set_input_files(file)
    station.field("Subject").fill(subject)
    station.press("Screen")
    expect(station.field("Subject")).to_be_empty()
    assert len(records_of(client, subject)) == 4


def test_a_wrong_unit_is_the_stations_fault(station, rng):
    curves = simulate(rng, 2)
    station.field("File").set_input_files(as_csv(replace(curves, values=curves.values * 40)))
    station.press("Screen")
    station.sees("the station's set-up is at fault")
    station.main.get_by_role("link", name="Station fault").first.click()
    station.sees("The recording as it was sent")
    expect(station.main.locator(".verdict")).to_contain_text("repeating the test will not help")
    expect(station.main).not_to_contain_text(re.compile("Retake|record (it )?again"))
    standings = station.page.evaluate(
        """async (faults) => {
            const { standing } = await import("./console/lib/decisions.js");
            return faults.map((fault) => standing({ decision: "retake", reasons: [fault] }));
        }""",
        list(SET_UP_FAULTS),
    )
    assert set(standings) == {"station_fault"}


def test_an_erased_person_leaves_the_screen(station, client, rng):
    curves = simulate(rng, 3, prefix=unique("erased"))
    first, second, third = curves.subjects
    station.field("File").set_input_files(as_csv(curves) | {"name": f"{first}.csv"})
    station.press("Screen")
    station.sees(first)
    ok(client.delete(f"/v1/subjects/{first}"))
    station.page.evaluate("dispatchEvent(new Event('focus'))")
    expect(station.main).not_to_contain_text(first)

    station.open("/collect")
    ok(client.delete(f"/v1/subjects/{second}"))
    station.open("/screen")
    station.sees(third)
    expect(station.main).not_to_contain_text(second)

    station.main.get_by_role("row", name=third).get_by_role("link").click()
    station.sees("Screening result")
    ok(client.delete(f"/v1/subjects/{third}"))
    station.page.evaluate("dispatchEvent(new Event('focus'))")
    station.sees_refusal("no such screening")
    expect(station.main).not_to_contain_text(third)


def test_an_error_names_the_forms_field(station, rng):
    station.field("File").set_input_files(as_csv(simulate(rng, 1)))
    more = station.main.get_by_text("Layout, if the file is misread")
    for label, value, words in (
        ("Skip rows", "-1", "Skip rows: Input should be"),
        ("Subject column", "nobody", "“Subject column” names"),
    ):
        more.click()
        station.field(label).fill(value)
        more.click()
        station.press("Screen")
        station.sees_refusal(words)
        expect(station.main.locator(".blamed label")).to_have_text([label])
        station.field(label).clear()
        more.click()


@pytest.mark.parametrize("cut", ["**/v1/screenings**", "**/pages/history.js"])
def test_a_page_recovers_from_an_outage(station, cut):
    station.page.route(cut, lambda route: route.abort())
    station.page.get_by_role("link", name="History").click()
    station.sees_outage()
    expect(station.main.get_by_role("button", name="Try again")).to_be_visible()
    station.page.unroute(cut)
    expect(station.main).to_contain_text("No screening matches")


def test_charts_that_were_cut_off_are_offered_again(admin, client, model, rng):
    [result] = screen(client, model, simulate(rng, 1, prefix=unique("cut")))
    admin.page.route("**/plotly.min.js", lambda route: route.abort(), times=1)
    admin.page.evaluate(f"location.hash = '/screenings/{result['id']}'")
    with admin.page.expect_event("load"):
        admin.press("Try again")
    admin.sees("This curve")
    assert "net::ERR_FAILED" in admin.faults.pop()


def test_a_supervisor_finds_and_settles_a_case_on_a_phone(console, server, client, model, rng):
    gate, subject = unique("G" * 80), unique("W" * 120)
    visits = [
        curve | {"subject": subject, "recorded_at": f"{year}-06-15T12:00:00Z"}
        for curve, year in zip(as_json(simulate(rng, 2, "pinpoint")), (2021, 2020), strict=True)
    ]
    latest, _ = screen(server.client_as("station", gate), model, visits)
    console.page.set_viewport_size(PHONE)
    console.sign_in_as(client, "supervisor")
    console.open("/screenings")
    console.field("Station").select_option(gate)
    console.field("Model").select_option(model)
    console.field("Reason").select_option("Small pupil")
    console.press("Filter")
    rows = console.main.locator("table").first.locator("tbody tr")
    expect(rows).to_contain_text(["Jun 2021", "Jun 2020"])
    expect(rows).to_have_count(2)
    assert console.overflows() == []

    rows.first.get_by_role("link", name="Non-member").click()
    console.sees("Rarer than all 200")
    expect(console.main).not_to_contain_text("p =")
    console.main.get_by_text("Record an outcome").click()
    console.field("Outcome").select_option("Confirmed. The person was not fit.")
    assert console.overflows() == []
    console.press("Save")
    console.sees("Correct the outcome")
    assert ok(client.get(f"/v1/screenings/{latest['id']}"))["outcome"] == "confirmed"
    console.press(subject)
    console.sees("A person's visits")
    assert console.overflows() == []


def test_the_means_of_two_eyes_are_labelled(admin, client, model, rng):
    left, right = as_json(simulate(rng, 1, repeats=2))
    visit = {"subject": unique("eyes"), "visit": "today"}
    _, result = screen(
        client, model, [left | visit | {"eye": "left"}, right | visit | {"eye": "right"}]
    )
    admin.open(f"/screenings/{result['id']}")
    for words in ("1 (left)", "mean curve, of both eyes", "Light reflex of curve 2 (right)"):
        admin.sees(words)

    both = [
        {"times": own["times"], "matrix": (np.c_[own["values"], own["values"]] + noise).tolist()}
        for own in as_json(simulate(rng, 41))
        for noise in [rng.normal(0, 0.01, (len(own["values"]), 2))]
    ]
    name = fit(client, create_dataset(client, both[1:], variables=["left", "right"]))["name"]
    admin.open(f"/screenings/{screen(client, name, both[:1])[0]['id']}")
    admin.sees("Light reflex, as the mean of both eyes")


def test_an_alternative_gets_one_account(admin, server, client, rng):
    curves = as_json(simulate(rng, 60)) + as_json(simulate(rng, 40, "slow"))
    options = {"labels": ["healthy"], "alternatives": ["slow"]}
    name = fit(client, create_dataset(client, curves), **options)["name"]
    gate = server.client_as("station", station := unique("gate"))
    halved = [own | {"values": [v / 2 for v in own["values"]]} for own in curves[60:]]
    odd = next(
        result
        for result in screen(gate, name, halved)
        if "ratio:slow" in result["reasons"]
        and result["alternatives"][0]["decision"] == "non_member"
    )
    admin.open(f"/screenings/{odd['id']}")
    expect(admin.main.get_by_text("though outside that class's limits too")).to_have_count(2)
    expect(admin.main).not_to_contain_text("resembles")

    choices = ok(gate.get("/v1/screenings/choices"))
    assert (choices["models"], choices["stations"]) == ([name], [station])
    assert {"ratio:slow", "sign:weak", "too_noisy"} <= set(choices["reasons"])
