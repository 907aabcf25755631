"""An analyst's daily work with models, and the steps at which a page could mislead them."""

import numpy as np
import pytest
from playwright.sync_api import expect

from factorscreen.series.pupil.simulator import simulate
from tests.acceptance.support import all_items, as_json, create_dataset, fit, ok, unique
from tests.api.console.support import as_csv


@pytest.fixture
def analyst(console, client):
    console.sign_in_as(client, "analyst")
    return console


def options_of(client, name, version):
    return ok(client.get(f"/v1/models/{name}/versions/{version}"))["options"]


def with_baselines(rng, count=25):
    curves = as_json(simulate(rng, count, repeats=2))
    return [one | {"label": "healthy" if n % 2 else "rested"} for n, one in enumerate(curves)]


def test_from_an_upload_to_a_compared_and_active_second_version(analyst, client, rng):
    name, cohort = unique("daily"), unique("crew")
    analyst.open("/datasets")
    classes = simulate(rng, 40), simulate(rng, 20, "weak"), simulate(rng, 20, "slow")
    analyst.field("File").set_input_files(as_csv(*classes))
    analyst.field("Signal").select_option("Pupil diameter (mm)")
    analyst.field("Name").fill(cohort)
    analyst.press("Upload")
    analyst.press("Fit a model")
    analyst.sees("Reference class")
    analyst.field("Name").fill(name)
    analyst.tick("Reference class", "healthy")
    analyst.press("Fit")
    analyst.press(cohort)
    analyst.sees("Models fitted on it")
    analyst.card("Models fitted on it").get_by_role("link").click()
    analyst.press("Refit")
    analyst.tick("Alternatives", "weak")
    analyst.press("Fit")
    analyst.sees("ROC of the alternatives")

    analyst.open(f"/models/{name}/versions")
    rows = analyst.main.get_by_role("row")
    expect(rows.nth(1)).to_contain_text(f"{cohort}alternatives: weakActivate")
    analyst.press("Evaluate")
    analyst.sees("Decisions by label")
    expect(analyst.card("Rates")).to_contain_text("Should be caughtslow, weak")
    both = [own["options"] for own in all_items(client, "/v1/evaluations", model=name)]
    assert [(own["labels"], own["cases"]) for own in both] == [(["healthy"], ["slow", "weak"])] * 2
    analyst.press("Activate")
    analyst.confirm("Activate")
    expect(analyst.card("Rates").get_by_role("row").last).to_contain_text("✓ Active")

    analyst.open("/jobs")
    expect(rows.filter(has_text=f"Fit of {name}").first).to_contain_text("alternatives: weak")
    expect(rows.filter(has_text=f"Evaluation of {name}").first).to_contain_text(cohort)

    analyst.open(f"/models/{name}/versions")
    analyst.press("Delete")
    analyst.confirm("Delete")
    analyst.sees("Import a model")
    fit(client, both[0]["dataset_id"], name, labels=["healthy"])
    analyst.open(f"/models/{name}/versions")
    expect(analyst.card("Earlier evaluations")).to_contain_text("There is none yet")


def test_a_fit_whose_answer_was_lost_makes_one_job(analyst, client, cohort_id):
    def cut(route):
        route.fetch()
        route.abort()

    name = unique("cut")
    analyst.open(f"/fit?dataset={cohort_id}")
    analyst.field("Name").fill(name)
    analyst.page.route("**/v1/models", cut, times=1)
    analyst.press("Fit")
    expect(analyst.main.get_by_role("alert")).to_contain_text("does not answer")
    assert "ERR_FAILED" in analyst.faults.pop()
    analyst.press("Fit")
    analyst.sees("False alarms to expect")
    assert [job["options"].get("name") for job in all_items(client, "/v1/jobs")].count(name) == 1


def test_a_refit_keeps_the_options_and_tells_of_the_dataset(analyst, client, cohort_id, rng):
    dataset_id = create_dataset(client, simulate(rng, 40))
    options = {"signs": [], "factors": 2, "exclude": [3], "time_range": [0, 2], "holdout": 0.2}
    first = fit(client, dataset_id, **options)
    name = first["name"]
    create_dataset(client, simulate(rng, 3))
    more = {"series": as_json(simulate(rng, 2, prefix="late"))}
    ok(client.post(f"/v1/datasets/{dataset_id}/series", json=more))
    analyst.open(f"/models/{name}/versions")
    analyst.press("Fit a new version")
    analyst.sees("grown from 40 to 42 series")
    analyst.press("Fit")
    analyst.sees("Version 2")
    assert options_of(client, name, 2) == first["options"]

    client.delete(f"/v1/datasets/{dataset_id}")
    analyst.open(f"/fit?name={name}&version=2&dataset={cohort_id}")
    analyst.sees("The dataset of version 2 has been deleted")
    analyst.sees("are left out: exclude: 3")


def test_a_suspect_is_looked_at_and_left_out(analyst, client, rng):
    curves = as_json(simulate(rng, 120))
    odd = curves[70]
    odd["id"] = "odd one"
    odd["values"] = (odd["values"] + 0.4 * np.sin(6 * np.array(odd["times"]))).tolist()
    name = fit(client, create_dataset(client, curves))["name"]
    analyst.open(f"/models/{name}")
    analyst.press("odd one")
    chart = analyst.page.get_by_role("dialog").locator(".js-plotly-plot")
    assert chart.evaluate("(chart) => chart.data.at(-1).y") == odd["values"]
    analyst.confirm("Tick to leave out")
    expect(analyst.field("Leave out no. 71")).to_be_checked()
    analyst.press("Fit again without those ticked")
    analyst.sees("Version 2")
    assert options_of(client, name, 2)["exclude"] == [71]


def test_an_activation_warns_of_span_and_baselines_without_any_record(analyst, client, rng):
    dataset_id = create_dataset(client, with_baselines(rng))
    name = fit(client, dataset_id, labels=["healthy"], time_range=[0, 1.5])["name"]
    fit(client, dataset_id, name, labels=["healthy"], baseline_label="rested")
    create_dataset(client, simulate(rng, 3, "weak"))
    dialog = analyst.page.get_by_role("dialog")
    analyst.open(f"/models/{name}/versions/2")
    analyst.press("Activate")
    expect(dialog).to_contain_text("version 1 from 0 to 1.5 s. A recording that falls short")
    expect(dialog.get_by_text("People enrolled for it: 0.")).to_be_in_viewport()

    analyst.open(f"/models/{name}/baselines")
    expect(analyst.field("Curves labelled")).to_have_value("rested")
    analyst.press("Enrol")
    analyst.confirm("Enrol")
    analyst.sees("Enrolled 25 of 25")
    analyst.field("Dataset").select_option(index=0)
    expect(analyst.field("Curves labelled")).to_have_value("")
    analyst.open(f"/models/{name}/versions/2")
    analyst.press("Activate")
    expect(dialog).to_contain_text("People enrolled for it: 25.")
