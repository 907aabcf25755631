"""Installed outside the checkout, the demo migrates, serves the console, works and screens."""

import json
import re
import subprocess
import sys
import tomllib
from contextlib import contextmanager

import httpx
import pytest

from tests.acceptance.support import eventually, free_port
from tests.conftest import skip_or_fail
from tests.installing import ROOT, install, outside_environment, require, run

pytestmark = pytest.mark.installs


def wheel(folder):
    run(sys.executable, "-m", "build", "--wheel", "--outdir", folder, ROOT, cwd=folder)
    return next(folder.glob("*.whl"))


def git_url(_folder):
    """It installs the last commit, so it also shows a file that was never added."""
    require("git")
    if not (ROOT / ".git").exists():
        skip_or_fail("this copy of the source is not a git checkout")
    return f"git+{ROOT.as_uri()}"


@contextmanager
def demo(cwd, env):
    """Gives a client with no key, and what the server printed."""
    port, log = free_port(), cwd / "serve.log"
    command = ["factorscreen", "serve", "--demo", "--port", str(port)]
    with (
        log.open("wb") as output,
        subprocess.Popen(command, cwd=cwd, env=env, stdout=output, stderr=output) as process,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60) as client,
    ):

        def is_ready():
            assert process.poll() is None, log.read_text()
            return client.get("/readyz").is_success

        try:
            eventually(is_ready, 600)
            yield client, log.read_text()
        finally:
            process.terminate()


def pinned_versions(_folder):
    return ROOT / "constraints.txt"


def oldest_versions(folder):
    """Each dependency at its lower bound."""
    dependencies = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    bounds = [re.match(r"([\w-]+).*>=([\d.]+)", dependency) for dependency in dependencies]
    assert all(bounds), "Give each dependency a lower bound."
    (file := folder / "oldest.txt").write_text("".join(f"{b[1]}=={b[2]}\n" for b in bounds))
    return file


@pytest.mark.parametrize(
    ("source", "versions"), [(wheel, oldest_versions), (git_url, pinned_versions)]
)
def test_the_installed_demo_works(source, versions, tmp_path):
    require("curl")
    programs = install(tmp_path, "--constraint", versions(tmp_path), source(tmp_path))
    home = tmp_path / "Ann's work"
    home.mkdir()
    for stray in ("api.py", "service.py", "migrations.py"):
        (home / stray).write_text("raise SystemExit('a stray module was imported')\n")
    env = outside_environment(programs) | {"FACTORSCREEN_DATA_DIR": str(home / "data")}

    with demo(home, env) as (client, printed):
        curl = re.search(r"^curl .*", printed, re.MULTILINE)[0]
        answer = json.loads(run("sh", "-c", curl, cwd=home, env=env))
        assert [result["decision"] for result in answer["results"]] == ["member"]

        key = (home / re.search(r"^The admin key is in (.*)", printed, re.MULTILINE)[1]).read_text()
        env |= {"FACTORSCREEN_URL": str(client.base_url), "FACTORSCREEN_KEY": key}
        fit = ("factorscreen", "fit", "demo", "simulated healthy cohort", "--json")
        assert json.loads(run(*fit, cwd=home, env=env))["version"] == 2

        authorized = {"Authorization": f"Bearer {key.strip()}"}
        committed = json.loads((ROOT / "openapi.json").read_text())
        assert "factorscreen_workers" in client.get("/metrics", headers=authorized).text
        assert client.get("/openapi.json").json()["paths"].keys() == committed["paths"].keys()
        assert_served_whole(client, "/")
        assert_served_whole(client, "/docs")
        assert b"plotly" in client.get("/console/plotly.min.js").raise_for_status().content


def assert_served_whole(client, path):
    page = client.get(path).raise_for_status()
    parts = re.findall(r'<(?:script|link)[^>]* (?:src|href)="(?!data:)([^"]+)"', page.text)
    assert parts
    for part in map(page.url.join, parts):
        assert part.netloc == page.url.netloc
        assert client.get(part).raise_for_status().content
