"""Clients that public generators make from the server's document work unedited."""

import json
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

from factorscreen_api.cli.main import app
from tests.acceptance.support import ADMIN_KEY
from tests.installing import install, outside_environment, require, run

HERE = Path(__file__).parent
EXPECTED = {
    "series": 100,
    "subjects": 100,
    "decisions": ["member", "non_member", "retake"],
    "known_reason": True,
    "later_reason": True,
    "recorded": "non_member",
    "from_file": ["non_member", "non_member"],
    "problem": [404, "model_not_found"],
}


@pytest.fixture
def arguments(server, tmp_path):
    """Those of a scenario, which runs in `tmp_path` beside the server's document."""
    document = server.admin.get("/openapi.json").json()
    # As if the client had been generated before the scenario's retake had this reason.
    document["components"]["schemas"]["KnownReason"]["enum"].remove("too_much_lost")
    (tmp_path / "openapi.json").write_text(json.dumps(document))
    for name, people in {"cohort.csv": "--healthy=100", "shift.csv": "--pinpoint=2"}.items():
        CliRunner().invoke(app, ["simulate", str(tmp_path / name), people, "--seed=1"])
    return server.url, ADMIN_KEY, "cohort.csv", "shift.csv"


def test_the_python_client(arguments, tmp_path):
    shutil.copytree(HERE / "python", tmp_path, dirs_exist_ok=True)
    programs = install(tmp_path, "--requirement", "requirements.txt")
    there = {"cwd": tmp_path, "env": outside_environment(programs)}
    generate = "openapi-python-client generate --path openapi.json --meta none --fail-on-warning"
    run(*generate.split(), **there)

    document = json.loads((tmp_path / "openapi.json").read_text())
    operations = {o["operationId"] for item in document["paths"].values() for o in item.values()}
    assert operations <= {file.stem for file in tmp_path.glob("factorscreen_client/api/*/*.py")}
    assert json.loads(run("python", "scenario.py", *arguments, **there)) == EXPECTED


def test_the_typescript_client(arguments, tmp_path):
    require("node", "npm")
    shutil.copytree(HERE / "typescript", tmp_path, dirs_exist_ok=True)
    there = {"cwd": tmp_path, "env": outside_environment(tmp_path / "node_modules" / ".bin")}
    run("npm", "install", "--no-package-lock", "--ignore-scripts", "--no-audit", **there)
    run("openapi-ts", "--input", "./openapi.json", "--output", "client", **there)
    run("tsc", **there)
    assert json.loads(run("node", "build/scenario.js", *arguments, **there)) == EXPECTED
