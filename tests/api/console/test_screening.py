"""From a file to a decision, as an analyst and as a station."""

import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from factorscreen.series.pupil.simulator import simulate
from tests.acceptance.support import as_json, ok, screen, unique
from tests.api.console.support import as_csv


def test_from_upload_to_fit_to_a_screening_on_one_sheet(admin, client, rng):
    name = unique("depot model")
    admin.open("/datasets")
    admin.field("File").set_input_files(as_csv(simulate(rng, 60), simulate(rng, 25, "slow")))
    admin.field("Signal").select_option("Pupil diameter (mm)")
    admin.field("Protocol").fill("Simulated flash")
    admin.press("Upload")
    admin.sees("healthy (60), slow (25)")
    assert sum(len(t["x"]) == 155 for t in admin.traces("The curves as they were read")) == 85

    admin.press("Fit a model")
    admin.sees("Reference class")
    admin.field("Name").fill(name)
    admin.press("Fit")
    admin.sees_refusal("“Reference class”")
    admin.tick("Reference class", "healthy")
    admin.tick("Alternatives", "slow")
    admin.press("Fit")
    admin.sees("False alarms to expect")
    admin.sees("Simulated flash")
    version = ok(client.get(f"/v1/models/{name}/versions/1"))
    assert admin.traces("Mean and band")[2]["y"] == version["means"]
    assert len(admin.traces("Loadings")) == version["report"]["factors"]
    rectangle, inside, outside = admin.traces("Limits for gross curves")
    assert {"chi2_f": max(rectangle["x"]), "chi2_u": max(rectangle["y"])} == version["quantiles"]
    assert len(inside["x"]) + len(outside["x"]) == version["report"]["curves"]
    assert admin.traces("ROC")[0]["name"].startswith("slow, AUC")
    buttons = admin.card("Scree").locator(".modebar-btn")
    titles = buttons.evaluate_all("(all) => all.map((one) => one.ariaLabel).join()")
    assert re.fullmatch(r"Download [^,]*,Reset [^,]*", titles)

    admin.press("Screen a file")
    admin.sees("Every curve in it")
    admin.field("File").set_input_files(as_csv(simulate(rng, 3), simulate(rng, 1, "pinpoint")))
    admin.press("Screen")
    admin.main.get_by_role("row", name="pinpoint001").get_by_role("link", name="Non-member").click()
    for words in (
        "No pass",
        "smaller than is usual",
        "Departs most",
        "Simulated flash",
        "not a diagnosis",
    ):
        admin.sees(words)
    expect(admin.main.get_by_role("row", name="Size before the flash")).to_contain_text("low")
    pdf = admin.page.pdf(prefer_css_page_size=True)
    [size] = re.findall(rb"/MediaBox \[0 0 ([\d.]+) ([\d.]+)\]", pdf)
    assert [float(side) for side in size] == pytest.approx([595, 842], abs=2)

    admin.page.go_back()
    admin.sees("Decisions for curves.csv")


def test_a_station_screens_and_sees_only_its_own(console, client, model, rng):
    request = {"name": unique("gate"), "role": "station"}
    key = ok(client.post("/v1/keys", json=request), 201)["key"]
    screen(client, model, simulate(rng, 1, prefix="elsewhere"))
    console.page.goto(console.url)
    console.field("API key").fill("wrong")
    console.press("Sign in")
    console.sees_refusal("unknown or revoked")
    console.sign_in(key)
    menu = console.page.get_by_role("navigation").inner_text().split()
    assert menu == ["Screen", "History", "Collect"]

    curve = simulate(rng, 1, prefix="blinker")
    blinded = curve.values.copy()
    blinded[:, 15:70] = 0
    console.field("Model").fill(model)
    console.field("File").set_input_files(as_csv(replace(curve, values=blinded)))
    console.press("Screen")
    console.sees("This is not a pass")

    console.open("/screenings")
    expect(console.card("Retakes by subject")).to_contain_text("blinker001")
    expect(console.main).not_to_contain_text("elsewhere")
    console.field("Decision").select_option("Member")
    console.press("Filter")
    console.sees("No screening matches")
    console.page.evaluate("location.hash = '/models'")
    console.sees_refusal("not station")

    assert key not in console.page.url
    console.page.get_by_role("button", name="Sign out").click()
    expect(console.field("API key")).to_be_visible()
    assert console.page.evaluate("sessionStorage.length + localStorage.length") == 0


def test_an_admin_makes_and_revokes_a_key_and_erases_a_subject(admin, server, model, rng):
    name, subject = unique("key"), unique("depot/7 #?")
    [result] = screen(server.admin, model, [as_json(simulate(rng, 1))[0] | {"subject": subject}])
    admin.open("/admin")
    admin.field("Name").fill(name)
    admin.field("Role").select_option("Analyst")
    admin.press("Make the key")
    analyst = server.client(admin.main.locator(".secret").inner_text())
    ok(analyst.get("/v1/models"))
    admin.main.get_by_role("row", name=name).get_by_role("button", name="Revoke").click()
    admin.confirm("Revoke")
    expect(admin.main.get_by_role("row", name=name)).to_contain_text("Revoked")
    assert analyst.get("/v1/models").status_code == 401

    admin.field("Subject").fill(subject)
    admin.press("Erase…")
    admin.confirm("Cancel")
    ok(server.admin.get(f"/v1/screenings/{result['id']}"))
    admin.press("Erase…")
    admin.confirm("Erase for good")
    admin.sees(f"Erased of {subject}")
    assert server.admin.get(f"/v1/screenings/{result['id']}").status_code == 404
