"""The library, in a user's own folder, beside a server."""

import json
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

from factorscreen_api.cli.main import app
from tests.acceptance.support import fit, ok, unique, upload
from tests.installing import run

PEOPLE = {"cohort.csv": ["--healthy=60"], "shift.csv": ["--healthy=10", "--weak=5", "--pinpoint=2"]}


def users_folder(parent):
    """It has recordings, and modules of the user's own with common names."""
    folder = parent / "Ann's work"
    folder.mkdir()
    for stray in ("api.py", "service.py", "migrations.py"):
        (folder / stray).write_text("raise SystemExit('a stray module was imported')\n")
    for seed, (name, people) in enumerate(PEOPLE.items()):
        CliRunner().invoke(app, ["simulate", str(folder / name), *people, f"--seed={seed}"])
    return folder


def compare(client, python, folder, env):
    """Fit and screen on both sides, and swap the model files. Gives what each made of the shift."""

    def screened_by(name):
        files = {"file": (folder / "shift.csv").read_bytes()}
        return ok(client.post(f"/v1/models/{name}/screenings/upload", files=files))["results"]

    dataset = upload(client, folder / "cohort.csv", signal="pupil_mm", name=unique("cohort"))
    fitted = fit(client, dataset["id"])["name"]
    exported = client.get(f"/v1/models/{fitted}/versions/1/export").raise_for_status()
    (folder / "exported.json").write_bytes(exported.content)
    shutil.copy(Path(__file__).with_name("analysis.py"), folder)
    library = json.loads(run(python, "analysis.py", cwd=folder, env=env))
    imported, saved = unique("imported"), (folder / "saved.json").read_bytes()
    ok(client.post(f"/v1/models/{imported}/versions", content=saved), 201)
    return library | {"server": screened_by(fitted), "imported": screened_by(imported)}


def check_same_verdicts(own, served):
    assert {verdict["decision"] for verdict in served} == {"member", "non_member"}
    assert [verdict["decision"] for verdict in own] == [verdict["decision"] for verdict in served]
    for field in ("p_value", "chi2_u", "chi2_f"):
        expected = pytest.approx([verdict[field] for verdict in served], rel=1e-9, abs=1e-9)
        assert [verdict[field] for verdict in own] == expected, field


def check_no_server_parts(modules):
    assert "factorscreen.models.model" in modules
    assert not {"fastapi", "sqlalchemy", "dbos"} & set(modules)
