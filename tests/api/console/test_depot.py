"""A depot's loop: collecting, following up, refitting and accounting."""

import csv
import json

import numpy as np
import pytest
from playwright.sync_api import expect

from factorscreen.series.pupil.simulator import attend, draw_crew, record, simulate
from tests.acceptance.receiver import Receiver
from tests.acceptance.support import as_json, create_dataset, fit, ok, screen, unique
from tests.api.console.support import MARKUP, assert_plain

PHONE = {"width": 375, "height": 740}


@pytest.fixture
def depot(client, cohort_id):
    return fit(client, cohort_id)["name"]


def settle(client, results, outcome):
    for result in results:
        ok(client.put(f"/v1/screenings/{result['id']}/outcome", json={"outcome": outcome}))


def options_of(client, name, version):
    return ok(client.get(f"/v1/models/{name}/versions/{version}"))["options"]


def test_stations_fill_an_empty_dataset(console, client, rng):
    console.sign_in_as(client, "analyst")
    console.open("/datasets")
    console.main.get_by_text("Start a collection").click()
    console.field("Name of the collection").fill(MARKUP)
    console.field("What the stations measure").select_option("Pupil diameter (mm)")
    console.press("Open it to stations")
    console.sees("It has no series yet")
    console.sees("A first fit needs more people")
    dataset_id = console.card("Collection").locator("code").inner_text()

    curves = as_json(simulate(rng, 3))
    curves[2] |= {"subject": MARKUP, "values": [None] * len(curves[2]["values"])}
    body = json.dumps({"series": curves}).encode()
    console.sign_in_as(client, "station")
    console.open("/collect")
    console.field("Dataset's id").fill(dataset_id)
    console.field("File").set_input_files(
        {"name": "a.json", "mimeType": "application/json", "buffer": body}
    )
    console.press("Add")
    console.sees("1 retake: record again")
    expect(console.main.get_by_role("row").nth(1)).to_contain_text(MARKUP)
    assert_plain(console)

    console.sign_in_as(client, "analyst")
    console.open(f"/datasets/{dataset_id}")
    console.press("Close to stations")
    console.sees("Open to stations")
    dataset = ok(client.get(f"/v1/datasets/{dataset_id}"))
    assert (dataset["series_count"], dataset["open_to_stations"]) == (2, False)


def test_a_supervisor_settles_cases_on_a_phone(console, client, depot, rng):
    def fail(subject, flashes):
        # Dated last, so that no other test's open cases come before these.
        visit = {"subject": subject, "visit": "today", "recorded_at": "2199-12-31"}
        curves = as_json(simulate(rng, 1, "pinpoint", repeats=flashes))
        return screen(client, depot, [curve | visit for curve in curves])

    first, second = unique("first"), unique("second") + MARKUP
    long_visit = fail(first, 30)  # runs on to the list's second page
    fail(second, 1)
    console.page.set_viewport_size(PHONE)
    console.sign_in_as(client, "supervisor")
    assert_plain(console)
    assert console.page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    case = console.card(first)
    case.get_by_label("Note").fill("Seen by the medic.")
    console.card(second).get_by_label("Outcome").select_option("Void. The test does not count.")
    console.card(second).get_by_role("button", name="Save").click()
    expect(console.card(second)).to_contain_text("Saved.")
    with console.page.expect_response("**/v1/screenings?*"):
        console.press("Show more")
    case.get_by_label("Outcome").select_option("Cleared. The person was fit.")
    case.get_by_role("button", name="Save").click()
    expect(case).to_contain_text("Saved.")
    saved = ok(client.get(f"/v1/screenings/{long_visit[0]['id']}"))
    assert (saved["outcome"], saved["outcome_note"]) == ("cleared", "Seen by the medic.")

    console.main.locator(f"a[href='#/models/{depot}/people?moved']").click()
    console.sees("Nobody has moved")
    console.open("/cases")
    expect(case).to_have_count(0)


def test_a_model_is_refitted_from_its_records(console, client, depot, rng):
    screen(client, depot, simulate(rng, 120, prefix="new"))
    settle(client, screen(client, depot, simulate(rng, 3, "pinpoint")), "confirmed")
    console.sign_in_as(client, "analyst")
    console.open(f"/models/{depot}/versions")
    console.press("Make the dataset")
    console.sees("Reference class")
    console.field("Holdout").fill("0.2")
    console.press("Fit")
    console.sees("On people kept out of the fit")
    assert options_of(client, depot, 2)["labels"] == ["healthy"]

    console.field("False alarm rate").fill("0.3")
    console.press("Add the version")
    console.sees("Version 3")
    console.press("Activate")
    dialog = console.page.get_by_role("dialog")
    expect(dialog).to_contain_text("Tried on the latest 123 visits")
    expect(dialog.get_by_role("row").nth(1)).to_contain_text("Non-member")
    console.confirm("Cancel")
    assert ok(client.get(f"/v1/models/{depot}"))["active_version"] == 1
    console.press("Activate")
    console.confirm("Activate")
    console.sees("✓ Active")


def test_a_replay_warns_of_retakes_and_missed_cases(admin, client, depot, rng):
    settle(client, screen(client, depot, simulate(rng, 1, "pinpoint")), "confirmed")
    [short] = as_json(simulate(rng, 1))
    screen(client, depot, [short])
    fit(
        client, create_dataset(client, simulate(rng, 150, "pinpoint")), depot, false_alarm_rate=0.01
    )
    slow = [
        one | {"times": [1.3 * time for time in one["times"]]} for one in as_json(simulate(rng, 40))
    ]
    fit(client, create_dataset(client, slow), depot)
    dialog = admin.page.get_by_role("dialog")
    for version, words in ((2, "would pass✕ 1"), (3, "Too short (2)")):
        admin.open(f"/models/{depot}/versions/{version}")
        admin.press("Activate")
        expect(dialog).to_contain_text(words)


def test_suspects_are_left_out_and_the_other_options_kept(admin, client, rng):
    curves = as_json(simulate(rng, 120)) + as_json(simulate(rng, 25, "weak"))
    for curve, depth in zip(curves, (0.4, -0.4), strict=False):
        curve["values"] = [
            v + depth * np.sin(6 * t) for t, v in zip(curve["times"], curve["values"], strict=True)
        ]
    for place, curve in enumerate(curves):
        curve["id"] = None if place % 2 else f"curve {place}"
    options = {"labels": ["healthy"], "alternatives": ["weak"], "factors": 2, "exclude": [50]}
    first = fit(client, create_dataset(client, curves), **options)
    name, suspects = first["name"], [one["number"] for one in first["report"]["suspects"]]
    assert {1, 2} <= set(suspects)
    admin.open(f"/models/{name}")
    admin.field("Leave out no. 2").check()
    admin.press("Fit again without those ticked")
    admin.sees("Version 2")
    assert options_of(client, name, 2) == first["options"] | {"exclude": [2, 50]}
    admin.open(f"/models/{name}")
    admin.press("Fit again without the suspects")
    admin.sees("Version 3")
    assert options_of(client, name, 3)["exclude"] == sorted([*suspects, 50])

    admin.field("False alarm rate").fill("0.1")
    admin.press("Add the version")
    admin.sees("Detection is not measured")


def test_a_supervisor_reads_performance_and_exports(console, server, client, depot, rng):
    console.sign_in_as(client, "supervisor")
    console.open(f"/models/{depot}/performance")
    console.sees("Too few people to tell")
    station = server.client_as("station", MARKUP)
    crew = draw_crew(rng, 40)
    results = screen(station, depot, record(rng, attend(rng, crew, [1, 8, 15])))
    results += screen(station, depot, simulate(rng, 60, "pinpoint"))
    settle(client, [one for one in results if one["decision"] == "non_member"], "cleared")
    console.field("From").fill("2025-12-01")
    console.press("Filter")
    console.sees("The promise is not kept")
    assert_plain(console)
    url = f"/v1/models/{depot}/performance?since=2025-12-01"
    rates = [week["false_alarm"]["estimate"] for week in ok(client.get(url))["weeks"]]
    assert console.traces("False alarms by week")[-1]["y"] == rates

    console.open("/screenings")
    console.choose("Model", depot)
    console.field("Reason").select_option("Small pupil")
    shown = console.main.get_by_role("button", name="Download CSV").element_handle()
    console.press("Filter")
    shown.wait_for_element_state("hidden")
    with console.download("Download CSV").open(encoding="utf-8-sig") as file:
        exported = {row["id"] for row in csv.DictReader(file)}
    assert exported == {one["id"] for one in results if "sign:small" in one["reasons"]} != set()


def test_an_admin_deletes_old_records_and_finds_it_in_the_trail(admin, client, depot, rng):
    days = ("2020-03-01", "2020-03-02", "2020-03-09")
    curves = zip(as_json(simulate(rng, 3)), days, strict=True)
    screen(client, depot, [one | {"recorded_at": f"{day}T12:00:00Z"} for one, day in curves])
    admin.open("/admin")
    admin.field("Recorded before").fill("2020-03-05")
    admin.field("Model").fill(depot)
    admin.press("Delete…")
    admin.confirm("Cancel")
    admin.press("Delete…")
    admin.confirm("Delete for good")
    admin.sees("Deleted 2 records")
    admin.press("Audit trail")
    admin.field("Action").select_option("Records deleted")
    admin.field("Target").fill(depot)
    admin.press("Filter")
    expect(admin.main.get_by_role("row")).to_have_count(2)
    admin.sees("records: 2")


def test_an_admin_tests_a_webhook_and_sends_a_failure_again(admin):
    with Receiver(status=500) as receiver:
        admin.open("/webhooks")
        admin.field("URL").fill(receiver.url)
        admin.tick("Events", "Repeated retakes")
        admin.press("Add the webhook")
        receiver.secret = admin.main.locator(".secret").inner_text()
        admin.press(receiver.url)
        admin.press("Send a test")
        admin.sees("✕ Failed")
        expect(admin.main).not_to_contain_text(receiver.secret)
        receiver.status = 204
        admin.press("Send again")
        admin.sees("✓ Delivered")
        assert len(receiver.notices("webhook.test")) == 1
        admin.field("Status").select_option("Failed")
        admin.press("Filter")
        admin.sees("There is none.")
        admin.press("Delete")
        admin.confirm("Delete")
        admin.sees("Add a webhook")
        expect(admin.main).not_to_contain_text(receiver.url)
