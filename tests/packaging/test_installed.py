"""Installed outside the checkout, the library works, and so do the demo and its console."""

import json
import os
import re
import subprocess
import sys
import tempfile
import tomllib
from contextlib import contextmanager, suppress
from importlib.metadata import distributions
from pathlib import Path

import httpx
import pytest

from tests.acceptance.support import eventually, free_port
from tests.conftest import skip_or_fail
from tests.installing import ROOT, install, outside_environment, require, run
from tests.packaging.agreement import (
    check_no_server_parts,
    check_same_verdicts,
    compare,
    users_folder,
)

NOT_ROOT = {"user": 65534, "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}
WITH_NOWHERE_TO_WRITE = """
import os
import factorscreen as fs

assert os.geteuid() != 0
for folder in (*fs.__path__, os.path.expanduser("~"), "."):
    assert not os.access(folder, os.W_OK), folder
model = fs.fit(fs.read("cohort.csv", signal="pupil_mm"))
print(*model.screen(fs.read("shift.csv", signal="pupil_mm")).decision)
"""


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


def public_python():
    """One that a user who is not root can run. Root's own may lie in root's home."""
    recent = "import sys; sys.exit(sys.version_info < (3, 11))"
    for python in (Path(sys.executable).resolve(), "/usr/bin/python3"):
        with suppress(OSError, subprocess.CalledProcessError):
            subprocess.run([python, "-c", recent], check=True, **NOT_ROOT)
            return python
    return skip_or_fail("only root can run a recent Python")


@pytest.fixture(
    scope="module",
    params=[(wheel, oldest_versions), (git_url, pinned_versions)],
    ids=lambda pair: pair[0].__name__,
)
def installation(request):
    """A folder with a virtual environment. Unlike pytest's own folders, any user can read it."""
    source, versions = request.param
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name)).chmod(0o755)
        install(folder, "--constraint", versions(folder), source(folder), python=public_python())
        yield folder


def test_only_our_own_packages_are_installed_and_the_library_is_typed(installation):
    site_packages = map(str, installation.glob("venv/lib/*/site-packages"))
    (ours,) = distributions(name="factorscreen", path=list(site_packages))
    top_level = {file.parts[0] for file in ours.files} - {".."}  # which leads to the command
    packages = {"factorscreen", "factorscreen_api", "factorscreen_migrations"}
    assert top_level == {*packages, f"factorscreen-{ours.version}.dist-info"}
    assert ours.locate_file("factorscreen/py.typed").exists()


def test_the_library_works_for_a_user_who_can_write_nowhere(installation):
    home = users_folder(installation)
    command = (installation / "venv/bin/python", "-c", WITH_NOWHERE_TO_WRITE)
    run("chmod", "-R", "a+rX,a-w", ".", cwd=installation)
    try:
        decisions = run(*command, cwd=home, env={"HOME": str(home)}, **NOT_ROOT).split()
    finally:
        run("chmod", "-R", "u+w", ".", cwd=installation)
    assert set(decisions) == {"member", "non_member"}


def test_the_installed_demo_works_and_agrees_with_the_library(installation, tmp_path):
    require("curl")
    programs, home = installation / "venv/bin", users_folder(tmp_path)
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

        client.headers.update(authorized)
        found = compare(client, programs / "python", home, env)
    for side in ("fitted", "loaded", "imported"):
        check_same_verdicts(found[side], found["server"])
    check_no_server_parts(found["modules"])


def assert_served_whole(client, path):
    page = client.get(path).raise_for_status()
    parts = re.findall(r'<(?:script|link)[^>]* (?:src|href)="(?!data:)([^"]+)"', page.text)
    assert parts
    for part in map(page.url.join, parts):
        assert part.netloc == page.url.netloc
        assert client.get(part).raise_for_status().content
