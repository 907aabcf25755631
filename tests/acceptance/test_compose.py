"""`docker-compose.yml`, read by Compose itself. Its commands run here as plain processes."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from factorscreen.series.pupil.simulator import simulate
from tests.acceptance.postgres import Cluster, program
from tests.acceptance.support import (
    ADMIN_KEY,
    POSTGRES,
    Process,
    Server,
    create_dataset,
    eventually,
    fit,
    ok,
    screen,
)
from tests.conftest import skip_or_fail

FILE = Path(__file__).parents[2] / "docker-compose.yml"
SECRETS = {"POSTGRES_PASSWORD": "p@ss/word:#%", "FACTORSCREEN_ADMIN_KEY": ADMIN_KEY}


def config(secrets):
    for compose in (["docker", "compose"], ["docker-compose"]):
        if shutil.which(compose[0]) and succeeds([*compose, "version"]):
            arguments = ["--file", FILE, "--env-file", os.devnull, "config", "--format", "json"]
            environment = {k: v for k, v in os.environ.items() if k not in SECRETS} | secrets
            return subprocess.run(
                [*compose, *arguments], env=environment, capture_output=True, text=True
            )
    return skip_or_fail("Docker Compose is not installed")


def succeeds(command, **environment):
    return not subprocess.run(command, env=os.environ | environment, capture_output=True).returncode


@pytest.fixture(scope="module")
def services():
    done = config(SECRETS)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["services"]


def test_only_the_api_is_published_and_only_to_this_machine(services):
    published = {name: [p["host_ip"] for p in s.get("ports", ())] for name, s in services.items()}
    assert published == {"api": ["127.0.0.1"], "database": [], "worker": []}


@pytest.mark.parametrize("secret", SECRETS)
def test_no_secret_has_a_default(secret):
    done = config(SECRETS | {secret: ""})
    assert done.returncode != 0
    assert f"Set {secret}" in done.stderr


@pytest.mark.skipif(not POSTGRES, reason="for the run on PostgreSQL")
def test_the_commands_and_health_checks_work_as_plain_processes(services, tmp_path):
    user, password = (
        services["database"]["environment"][f"POSTGRES_{n}"] for n in ("USER", "PASSWORD")
    )
    api, workers = Server(tmp_path, ""), [Process(tmp_path, "", "worker") for _ in range(2)]
    port = api.url.rpartition(":")[2]

    def local(text):
        """With this machine's addresses in place of the containers'."""
        places = {"0.0.0.0": "127.0.0.1", "8000": port, "@database/": f"@127.0.0.1:{cluster.port}/"}
        for theirs, ours in places.items():
            text = text.replace(theirs, ours)
        return text.replace("$$", "$")

    def act_as(name, process):
        process.arguments = [local(word) for word in services[name]["command"]]
        process.environment |= {k: local(v) for k, v in services[name]["environment"].items()}
        if "FACTORSCREEN_HEARTBEAT_FILE" in process.environment:
            process.environment["FACTORSCREEN_HEARTBEAT_FILE"] = f"{process.log_file}.heartbeat"
        return process

    def healthy(name, environment):
        kind, first, *rest = map(local, services[name]["healthcheck"]["test"])
        if kind == "CMD-SHELL":
            return succeeds(["sh", "-c", first], **environment)
        return succeeds(
            [sys.executable if first == "python" else program(first), *rest], **environment
        )

    with Cluster(user, password) as cluster:
        assert healthy("database", {"PGPORT": str(cluster.port)})
        with act_as("worker", workers[0]), act_as("worker", workers[1]), act_as("api", api):
            assert healthy("api", api.environment)
            eventually(lambda: all(healthy("worker", w.environment) for w in workers), 180)
            assert ok(api.admin.get("/readyz"))["workers"] == 2
            cohort = simulate(np.random.default_rng(0), 30)
            name = fit(api.admin, create_dataset(api.admin, cohort))["name"]
            assert len(screen(api.admin, name, cohort)) == 30
        assert not healthy("api", api.environment)
        os.utime(workers[0].environment["FACTORSCREEN_HEARTBEAT_FILE"], (0, 0))
        assert not healthy("worker", workers[0].environment)
