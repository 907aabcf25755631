import os
import signal
import subprocess

from tests.acceptance.support import COMMAND, Server, eventually, new_database, ok, upload


def test_a_refit_is_compared_activated_and_moved(cli, cohort, curves, tmp_path):
    fit = ("fit", "gate", "cohort", "--label=healthy")
    assert "This version answers" in cli(*fit).stdout
    printed = cli(*fit, "--alternative=weak", "--false-alarm-rate=0.1").stdout
    assert "Version 1 answers" in printed
    assert "ratio:weak" in printed

    evaluation = cli.json("evaluate", "gate", "cohort", "--version=2")
    assert (evaluation["version"], evaluation["overlapping_subjects"]) == (2, 90)
    assert "were in the cohort" in cli("evaluate", "gate", "cohort").stdout

    cli("activate", "gate", 2)
    assert cli("models", "versions", "gate").stdout.splitlines()[1].split()[:2] == ["2", "yes"]
    file = tmp_path / "gate.json"
    cli("export", "gate", file)
    cli("import", "gate 2.0", file)
    screened = curves("member", "non_member")
    own, copy = (cli.json("screen", name, screened, exits=3) for name in ("gate", "gate 2.0"))
    assert [r["statistics"] for r in own["results"]] == [r["statistics"] for r in copy["results"]]
    assert "gate 2.0" in cli("models", "list").stdout
    assert "model_has_records" in cli.error("models", "delete", "gate", "--yes")


def test_any_option_is_set_with_the_type_that_the_server_declares(cli, cohort):
    settings = ("labels=healthy,baseline,weak", "rule=published", "confidence-u=0.99", "factors=2")
    options = cli.json("fit", "paper", "cohort", *(f"-s{text}" for text in settings))["options"]
    assert options["labels"] == ["healthy", "baseline", "weak"]
    assert (options["rule"], options["confidence_u"], options["factors"]) == ("published", 0.99, 2)
    assert "calibrated | published (default: calibrated)" in cli("options", "fit").stdout
    assert "decimal" in cli.json("options", "upload")

    fit = ("fit", "paper", "cohort")
    assert "'2024'" in cli.error(*fit, "-s", "labels=2024")
    assert "no option 'factor'" in cli.error(*fit, "-s", "factor=2")
    assert "confidence_u" in cli.error(*fit, "-s", "confidence_u=NaN")
    cli(*fit, "-s", "factors", exits=2)
    cli(*fit, "-s", "factors=2", "--factors=3", exits=2)
    cli("models", "delete", "paper", input="y\n")
    assert "model_not_found" in cli.error("models", "show", "paper")


def test_baselines_are_enrolled_from_a_dataset(cli, cohort, curves):
    cli("fit", "personal", "cohort", "--label=healthy", "--baseline-label=baseline")
    assert "--label" in cli.error("enrol", "personal", "cohort")
    assert len(cli.json("enrol", "personal", "cohort", "--label=baseline")["enrolled"]) == 90
    results = cli.json("screen", "personal", cohort, exits=3)["results"]
    assert all(result["baseline_id"] for result in results)

    def dataset(decision, *subject):
        return cli.json("upload", curves(decision, subject=""), "--signal=pupil_mm", *subject)["id"]

    ann = "--subject=ann/2.0"
    assert "--subject" in cli.error("enrol", "personal", dataset("member"))
    failed = cli.json("enrol", "personal", dataset("retake", ann), exits=1)
    assert "unusable_baseline" in failed["refused"]["ann/2.0"]
    cli("screen", "personal", curves("member", subject=""), ann, exits=4)
    cli("enrol", "personal", dataset("member", ann), ann)
    cli("screen", "personal", curves("member", subject=""), ann)


def test_a_job_can_be_left_and_followed_later(cli, cohort):
    job = cli.json("fit", "later", "cohort", "--label=healthy", "--no-wait")
    assert cli.json("jobs", "wait", job["id"])["result_url"] == "/v1/models/later/versions/1"
    assert job["id"] in cli("jobs", "list", "--status=succeeded").stdout
    assert "job_ended" in cli.error("jobs", "cancel", job["id"])


def test_ctrl_c_under_the_progress_bar_cancels_the_job(cli, cohort, tmp_path):
    with new_database(tmp_path) as url, Server(tmp_path, url, "--no-worker") as idle:
        dataset = upload(idle.admin, cohort, signal="pupil_mm")
        command = [COMMAND, "fit", "m", dataset["id"], "--label=healthy", "--url", idle.url]
        terminal, its_end = os.openpty()
        with subprocess.Popen(
            command, env=idle.environment | {"TERM": "xterm"}, stderr=its_end
        ) as fit:
            os.close(its_end)
            shown = bytearray()
            try:
                eventually(lambda: shown.extend(os.read(terminal, 65536)) or b"no_worker" in shown)
            finally:
                fit.send_signal(signal.SIGINT)
        os.close(terminal)
        assert b"queued" in shown
        assert b"0%" in shown
        assert fit.returncode == 130
        (job,) = ok(idle.admin.get("/v1/jobs"))["items"]
        assert "was cancelled" in cli.error("jobs", "wait", job["id"], "--url", idle.url)
