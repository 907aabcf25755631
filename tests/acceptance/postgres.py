"""A PostgreSQL server of a test's own, which it may stop, freeze and make read-only."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

import psutil
from sqlalchemy import make_url

from tests.acceptance.support import free_port
from tests.conftest import skip_or_fail


def program(name):
    """Debian keeps the server's programs off the PATH."""
    found = shutil.which(name) or max(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"), default="")
    if not found:
        skip_or_fail(f"PostgreSQL's {name} is not installed")
    return found


def run_client(name, url, *arguments):
    """`psql`, `pg_dump` or `pg_restore`, which take a URL without SQLAlchemy's driver name."""
    plain = make_url(url).set(drivername="postgresql").render_as_string(hide_password=False)
    subprocess.run([program(name), f"--dbname={plain}", *arguments], check=True)


class Cluster:
    def __init__(self, role="test", password="test"):
        self._role, self._password, self.port = role, password, free_port()
        self.url = f"postgresql://{role}:{quote(password, safe='')}@127.0.0.1:{self.port}/{role}"

    def __enter__(self):
        self._user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
        self._folder = tempfile.mkdtemp()
        Path(self._folder, "password").write_text(self._password)
        if self._user:
            shutil.chown(self._folder, self._user)
        access = [f"--username={self._role}", "--pwfile=password", "--auth-host=scram-sha-256"]
        self._run("initdb", *access, "--auth-local=trust", "--encoding=UTF8", "--no-sync")
        self.start()
        address = ["-h", self._folder, "-p", str(self.port), "-U", self._role]
        subprocess.run([program("createdb"), *address, self._role], check=True)
        return self

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -k {self._folder}"
        self._run("pg_ctl", "start", "--log=log", f"--options={options}")

    def stop(self, mode):
        self._run("pg_ctl", "stop", f"--mode={mode}")

    @contextmanager
    def frozen(self):
        """SIGSTOP for all its processes. The kernel still accepts connections and data."""
        pid = Path(self._folder, "data", "postmaster.pid").read_text().split()[0]
        postmaster = psutil.Process(int(pid))
        postmaster.suspend()
        children = postmaster.children()
        try:
            for child in children:
                with suppress(psutil.NoSuchProcess):
                    child.suspend()
            yield
        finally:
            for process in (*children, postmaster):
                with suppress(psutil.NoSuchProcess):
                    process.resume()

    @contextmanager
    def standby(self):
        """It comes back as a hot standby, and is promoted at the end."""
        self.stop("fast")
        Path(self._folder, "data", "standby.signal").touch()
        self.start()
        yield
        self._run("pg_ctl", "promote")

    def set_read_only(self, on):
        """Unlike a standby's, this reaches the sessions that are open."""
        change = f"ALTER SYSTEM SET default_transaction_read_only = {on}"
        run_client("psql", self.url, "-c", change, "-c", "SELECT pg_reload_conf()")

    def _run(self, name, *arguments):
        command = [program(name), *arguments, f"--pgdata={self._folder}/data"]
        subprocess.run(command, user=self._user, cwd=self._folder, check=True, timeout=120)

    def __exit__(self, *_):
        if Path(self._folder, "data", "postmaster.pid").exists():
            self.stop("immediate")
        shutil.rmtree(self._folder)
