"""Files that are easily misread, through the server."""

import pytest

from tests.acceptance.support import fit, ok, refused, unique, upload


@pytest.fixture(scope="module")
def faults(shared):
    return shared / "faults"


@pytest.fixture(scope="module")
def send(client, faults):
    """Screen a file with a model of millimetres."""
    model = fit(client, upload(client, faults / "mm_cohort.csv", signal="pupil_mm")["id"])["name"]

    def send(name, **fields):
        files = {"file": (faults / name).read_bytes()}
        return client.post(f"/v1/models/{model}/screenings/upload", files=files, data=fields)

    return send


def test_trials_are_not_people(client, faults, send):
    dataset = upload(client, faults / "id_and_trial.csv", signal="pupil_mm")
    assert (dataset["series_count"], dataset["subject_count"]) == (24, 8)
    assert refused(send("id_and_trial.csv", subject=unique("ann")))["code"] == "subject_mismatch"


def test_covariates_are_not_samples(client, faults):
    dataset = upload(client, faults / "age_and_bmi.csv", signal="pupil_percent", rate=30)
    assert dataset["max_samples"] == 76
    assert "'age_in_years', 'bmi'" in " ".join(dataset["source"]["notes"])


@pytest.mark.parametrize(
    "fields", [{}, {"onset": 0.5}, {"onset": 1_700_000_000.5}, {"onset": 0.5, "time_unit": "ns"}]
)
def test_nanoseconds_are_judged(send, fields):
    answer = ok(send("nanoseconds.csv", **fields))
    assert answer["read"]["sample_rate"] == 30
    assert [result["decision"] for result in answer["results"]] == ["member"]


def test_pixels_are_not_judged_as_millimetres(send):
    problem = refused(send("head_says_pixels.csv"))
    assert problem["code"] == "signal_mismatch" and "diameter_px" in problem["detail"]


@pytest.mark.parametrize(
    "columns", [["ptid", "visit", "pupil_measured"], "ptid,visit,pupil_measured"]
)
def test_three_columns_name_the_series(client, faults, columns):
    fields = {"signal": "pupil_mm", "series_column": columns, "valid_column": "bin"}
    dataset = upload(client, faults / "series_in_three_columns.csv", **fields)
    assert (dataset["series_count"], dataset["subject_count"]) == (8, 2)
    assert (dataset["variables"], dataset["missing_samples"]) == (["pd"], 8)


@pytest.mark.parametrize(
    ("name", "decisions"),
    [
        ("one_eye_lost.csv", {"flash1_right": "member", "flash1_left": "retake"}),
        ("eye_model_lost.csv", {"flash1_right": "retake"}),
    ],
)
def test_a_lost_eye_is_a_retake(send, name, decisions):
    results = ok(send(name, flash_times=100))["results"]
    assert {result["series_id"]: result["decision"] for result in results} == decisions
