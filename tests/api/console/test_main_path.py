"""From a cohort's file to a settled case, in each browser. CI runs it on both databases."""

import pytest

from factorscreen.series.pupil.simulator import simulate
from tests.acceptance.support import ok, unique
from tests.api.console.support import as_csv


@pytest.fixture(params=["console", "firefox"], ids=["chromium", "firefox"])
def user(request):
    return request.getfixturevalue(request.param)


def test_from_a_cohorts_file_to_a_settled_case(user, client, rng, tmp_path):
    name, cohort, morning = unique("depot"), tmp_path / "cohort.csv", tmp_path / "morning.csv"
    cohort.write_bytes(as_csv(simulate(rng, 60))["buffer"])
    morning.write_bytes(as_csv(simulate(rng, 2), simulate(rng, 1, "pinpoint"))["buffer"])
    user.sign_in()

    user.visit("Datasets")
    user.sees("Start a collection")
    user.attach(cohort)
    user.choose("Signal", "Pupil diameter (mm)")
    user.press("Upload")
    user.sees("The curves as they were read")

    user.press("Fit a model")
    user.sees("False alarm rate")
    user.enter("Name", name)
    user.press("Fit")
    user.sees("False alarms to expect")

    user.press("Screen a file")
    user.sees("Every curve in it")
    user.attach(morning)
    user.press("Screen")
    user.sees("Decisions for morning.csv")

    user.visit("History")
    user.sees("Download CSV")
    user.choose("Model", name)
    user.choose("Reason", "Small pupil")
    user.press("Filter")
    user.sees_no("healthy00")
    case = ok(client.get("/v1/screenings", params={"model": name}))["items"][0]
    user.follow(f"/screenings/{case['id']}")
    user.sees("Departs most")

    user.unfold("Record an outcome")
    user.choose("Outcome", "Confirmed. The person was not fit.")
    user.enter("Note", "Seen by the medic.")
    user.press("Save")
    user.sees("Correct the outcome")
    saved = ok(client.get(f"/v1/screenings/{case['id']}"))
    assert (saved["subject"], saved["outcome"]) == ("pinpoint001", "confirmed")
    assert saved["outcome_note"] == "Seen by the medic."
