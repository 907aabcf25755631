"""A real server for tests, and the calls that most of them make."""

import http.client
import json
import os
import secrets
import signal
import socket
import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import httpx
import psutil
from sqlalchemy import create_engine, make_url, text

from factorscreen.series.json_series import from_series_set
from factorscreen.server.store.database import Database
from factorscreen.server.store.migrate import migrate

ADMIN_KEY = "admin-key-of-the-tests"
COMMAND = Path(sys.executable).with_name("factorscreen")
POSTGRES = os.environ.get("FACTORSCREEN_TEST_POSTGRES")
"""The URL of a PostgreSQL server on which tests may create databases; without it, SQLite."""
_GREETING = ("factorscreen is starting", "The admin key is in")


@contextmanager
def new_database(folder, postgres=POSTGRES):
    """The URL of an empty database."""
    if not postgres:
        yield f"sqlite:///{folder / 'test.db'}"
        return
    url = make_url(postgres).set(drivername="postgresql+psycopg")
    name = f"factorscreen_test_{secrets.token_hex(6)}"
    engine = create_engine(url, isolation_level="AUTOCOMMIT", pool_pre_ping=True)
    with engine.connect() as connection:
        connection.execute(text(f"CREATE DATABASE {name}"))
    try:
        yield url.set(database=name).render_as_string(hide_password=False)
    finally:
        with engine.connect() as connection:
            connection.execute(text(f"DROP DATABASE {name} WITH (FORCE)"))
        engine.dispose()


@contextmanager
def migrated_database(folder, postgres=POSTGRES):
    with new_database(folder, postgres) as url, closing(Database(make_url(url))) as database:
        migrate(database)
        yield database


def is_gone(pid):
    """A zombie keeps its sockets open until its last thread has ended."""
    try:
        process = psutil.Process(pid)
        return process.status() == psutil.STATUS_ZOMBIE and process.num_threads() == 1
    except psutil.NoSuchProcess:
        return True


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def eventually(check, seconds=60):
    """The first true value of `check`. A connection that fails counts as false."""
    deadline = time.monotonic() + seconds
    while True:
        with suppress(httpx.TransportError):
            if value := check():
                return value
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        time.sleep(0.05)


class Process:
    """A `factorscreen` command in a process group of its own. `settings` set FACTORSCREEN_*."""

    command = (COMMAND,)

    def __init__(self, folder, database_url, *arguments, **settings):
        self.database_url = database_url
        self.arguments = [str(argument) for argument in arguments]
        self.log_file = folder / f"{arguments[0]}-{secrets.token_hex(3)}.log"
        defaults = {"data_dir": folder, "database_url": database_url, "admin_key": ADMIN_KEY}
        self.environment = os.environ | {
            f"FACTORSCREEN_{name.upper()}": str(value)
            for name, value in (defaults | settings).items()
        }
        self.process = None

    def start(self):
        with self.log_file.open("ab") as log:
            self.process = subprocess.Popen(
                [*self.command, *self.arguments],
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        return self

    def stop(self):
        self.process.terminate()
        try:
            self.process.wait(40)
        finally:
            self.kill()

    def kill(self):
        """`kill -9` of the whole group."""
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    @property
    def log(self):
        return self.log_file.read_text()

    def events(self, *names):
        """The log's lines, or those of these events. All but `serve`'s greeting must be JSON."""
        lines = self.log.split("\n")[:-1]
        found = [json.loads(line) for line in lines if not line.startswith(_GREETING)]
        return [line for line in found if not names or line["event"] in names]

    def members(self):
        """The live processes of the group, orphans included."""
        found = []
        for process in psutil.process_iter():
            with suppress(ProcessLookupError):
                if os.getpgid(process.pid) == self.process.pid and not is_gone(process.pid):
                    found.append(process)
        return found

    def run(self):
        """Wait for the command to end, and give its exit code."""
        with self:
            return self.process.wait(180)

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()


class Server(Process):
    def __init__(self, folder, database_url, *arguments, **settings):
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        super().__init__(folder, database_url, "serve", "--port", port, *arguments, **settings)
        self.admin = self.client()

    def start(self, wait=True):
        super().start()
        return self.wait() if wait else self

    def wait(self):
        def is_up():
            assert self.process.poll() is None, self.log
            return self.admin.get("/healthz").is_success

        try:
            eventually(is_up, 180)
        except BaseException:  # such as Ctrl-C, which does not reach the server's own group
            self.kill()
            raise
        return self

    def client(self, key=ADMIN_KEY):
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        return httpx.Client(base_url=self.url, headers=headers, timeout=180, trust_env=False)

    def open_request(self, method, path, length=None, key=ADMIN_KEY, headers=None):
        return OpenRequest(self.url, method, path, length, key, headers or {})

    def client_as(self, role, station=None):
        request = {"name": f"a {role}", "role": role, "station": station}
        return self.client(ok(self.admin.post("/v1/keys", json=request), 201)["key"])


class OpenRequest:
    """A request whose head has been sent, and none of its body."""

    def __init__(self, url, method, path, length, key, headers):
        self._connection = http.client.HTTPConnection(url.removeprefix("http://"), timeout=60)
        self._connection.putrequest(method, path)
        stated = {"Content-Length": length, "Expect": "100-continue"} if length else {}
        for name, value in {"Authorization": f"Bearer {key}", **stated, **headers}.items():
            self._connection.putheader(name, value)
        self._connection.endheaders()

    def wait_for_go_ahead(self):
        """Until the server has begun to read the body."""
        assert self._connection.sock.recv(100).startswith(b"HTTP/1.1 100")

    def answer(self, body=b""):
        with closing(self._connection):
            self._connection.send(body)
            reply = self._connection.getresponse()
            return httpx.Response(reply.status, headers=reply.getheaders(), content=reply.read())


def ok(response, status=200):
    assert response.status_code == status, response.text[:2000]
    return response.json() if response.content else None


def refused(response, status=422):
    """The problem of a response that must be one."""
    assert response.status_code == status, response.text[:2000]
    assert response.headers["content-type"] == "application/problem+json"
    return response.json()


def all_items(client, path, **params):
    """The items of every page of a list."""
    items = []
    while True:
        page = ok(client.get(path, params=params))
        items += page["items"]
        if not page["next"]:
            return items
        params["cursor"] = page["next"]


def unique(stem):
    return f"{stem}-{secrets.token_hex(4)}"


def as_json(series_set):
    """A `SeriesSet` as the `series` of a request."""
    return [
        json.loads(one.model_dump_json(exclude_none=True)) for one in from_series_set(series_set)
    ]


def create_dataset(client, series, signal="pupil_mm", **fields):
    """From a `SeriesSet` or a list of series; gives the id."""
    series = series if isinstance(series, list) else as_json(series)
    body = {"name": "test data", "signal": signal, "series": series, **fields}
    return ok(client.post("/v1/datasets", json=body), 201)["id"]


def upload(client, path, **fields):
    """Upload a file as it is; gives the dataset."""
    files = {"file": (path.name, path.read_bytes())}
    return ok(client.post("/v1/datasets/upload", files=files, data=fields), 201)


def finished(client, job):
    return ok(client.get(f"/v1/jobs/{job['id']}", params={"wait": 170}))


def run_job(client, path, **body):
    """Submit a job, wait for it, and give its result."""
    job = finished(client, ok(client.post(path, json=body), 202))
    assert job["status"] == "succeeded", job
    return ok(client.get(job["result_url"]))


def fit(client, dataset_id, name=None, **options):
    return run_job(
        client, "/v1/models", name=name or unique("model"), dataset_id=dataset_id, **options
    )


def analyse(client, kind, **options):
    return run_job(client, f"/v1/analyses/{kind}", **options)


def screen(client, model, series, **fields):
    """From a `SeriesSet` or a list of series; gives the results."""
    series = series if isinstance(series, list) else as_json(series)
    body = {"series": series, **fields}
    return ok(client.post(f"/v1/models/{model}/screenings", json=body))["results"]
