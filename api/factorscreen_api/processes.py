"""The processes of a running service: the API's, and the worker that `serve` keeps beside them."""

import multiprocessing
import os
import shlex
import signal
import socket
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from multiprocessing.process import BaseProcess

import uvicorn

from factorscreen.errors import Refusal
from factorscreen.server import loading
from factorscreen.server.jobs.child import when_parent_dies
from factorscreen.server.jobs.pool import STOP_SIGNALS, start_shielded
from factorscreen.server.keys import Keys
from factorscreen.server.logs import capture_library_logs, log
from factorscreen.server.settings import Settings
from factorscreen.server.store.database import Database, make_private_file

GRACE_SECONDS = 10
RESTART_SECONDS = 1


def serve(host: str, port: int, api_processes: int, with_demo: bool, with_worker: bool) -> None:
    # Child processes read their settings from the environment.
    os.environ["PYTHONSAFEPATH"] = "1"
    if with_demo:
        os.environ["FACTORSCREEN_DATABASE_URL"] = f"sqlite:///{Settings().data_dir / 'demo.db'}"
    settings = Settings()
    _check_address(host, port)
    database = _open(settings)
    # The two slow steps run side by side, and this process is spared Alembic and DBOS.
    migration = _start("fork", partial(_migrate, database), daemon=True)
    if api_processes == 1:
        with loading.for_good():
            import factorscreen_api.app  # noqa: F401
    migration.join()
    if code := migration.exitcode:
        sys.exit(code if code > 0 else f"Error: The migration was ended by signal {-code}.")
    if with_demo or not settings.admin_key:
        Keys(database, settings.admin_key).ensure_admin(settings.admin_key_file)
    address = f"http://{f'[{host}]' if ':' in host else host}:{port}"
    greeting = [f"factorscreen is starting at {address} (API reference: {address}/docs)"]
    if settings.admin_key_file.exists():
        greeting.append(f"The admin key is in {settings.admin_key_file}")
    if with_demo:
        greeting.append(_install_demo(database, settings, address))
    print("\n".join(greeting), flush=True)
    # uvicorn raises the signal again once it has drained; this lets the worker stop first.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    database.close()  # this process is about to fork
    with ExitStack() as stack:
        if with_worker:
            stack.enter_context(_own_worker())
        if api_processes > 1:
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = stack.enter_context(
                tempfile.TemporaryDirectory()
            )
            # While it is open, `restore` can tell that the database is in use.
            stack.callback(database.close)
            if database.is_sqlite:
                database.check_writable()
        uvicorn.run(
            "factorscreen_api.app:create_app",
            factory=True,
            host=host,
            port=port,
            workers=api_processes,
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            http="factorscreen_api.http11:Http11",
            ws="none",
            timeout_graceful_shutdown=GRACE_SECONDS,
            timeout_worker_healthcheck=60,  # a first start compiles the kernels
        )


def run_worker() -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # until `work` takes over
    with loading.for_good():
        from factorscreen.server.jobs.worker import work
        from factorscreen.server.store.migrate import migrate_when_up

    settings = Settings()
    database = _open(settings)
    migrate_when_up(database)
    # Each child imports the command's script again, so what that needs is preloaded too.
    preload = ["factorscreen.server.preload", "factorscreen_api.cli.main"]
    work(settings, database, "factorscreen.server.handlers:job_handlers", preload)


def _check_address(host: str, port: int) -> None:
    """Before anything is changed or started, and in plainer words than uvicorn's."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        reason = str(error.strerror).partition(" (")[0]
        raise Refusal(
            "address_unusable",
            f"Cannot listen on {host} port {port}: {reason}. Choose another --host or --port.",
        ) from None


def _open(settings: Settings) -> Database:
    capture_library_logs()
    return Database(settings.url)


def _migrate(database: Database) -> None:
    with loading.for_good():
        from factorscreen.server.store.migrate import migrate

    migrate(database)  # no waiting: a `serve` that does not listen would only seem to be running
    database.close()


def _install_demo(database: Database, settings: Settings, address: str) -> str:
    from factorscreen.server import demo  # slow to import, and nothing else here computes

    request = settings.data_dir / "demo-request.json"
    make_private_file(request)
    demo.install_demo(settings, database, request)
    key_file = shlex.quote(str(settings.admin_key_file))
    return (
        f"The model {demo.MODEL!r} is fitted to SIMULATED pupillograms. Screen a curve with:\n\n"
        f'curl -H "Authorization: Bearer $(cat {key_file})" -H "Content-Type: application/json" '
        f"-d @{shlex.quote(str(request))} {address}/v1/models/{demo.MODEL}/screenings\n"
    )


@contextmanager
def _own_worker() -> Iterator[None]:
    """Keep one worker running, and start another whenever it dies.

    The first is a fork, which has most imports done and shares their memory. By the time of a
    later one, this process has threads and an open database, which a fork does not survive.
    """
    stopping, replacing = threading.Event(), threading.Lock()
    worker = _start("fork", run_worker)

    def keep_running() -> None:
        nonlocal worker
        while True:
            worker.join()
            if stopping.wait(RESTART_SECONDS):
                return
            log("worker_exited", "warning", exit_code=worker.exitcode)
            with replacing:
                if not stopping.is_set():
                    worker = _start("spawn", run_worker)

    keeper = threading.Thread(target=keep_running, daemon=True)
    keeper.start()
    try:
        yield
    finally:
        with replacing:
            stopping.set()
        worker.terminate()
        keeper.join(GRACE_SECONDS)
        worker.kill()


def _start(method: str, task: Callable[[], None], daemon: bool = False) -> BaseProcess:
    new = multiprocessing.get_context(method).Process  # type: ignore[attr-defined]
    process = new(target=_attached, args=(task,), daemon=daemon)
    start_shielded(process)
    return process


def _attached(task: Callable[[], None]) -> None:
    """A child of `serve` never outlives a killed one, and leaves Ctrl-C to a living one."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
    when_parent_dies(lambda: os.kill(os.getpid(), signal.SIGTERM))
    os.environ.pop("PROMETHEUS_MULTIPROC_DIR", None)  # it is for the API processes
    try:
        task()
    except (Refusal, OSError) as error:
        sys.exit(f"Error: {error}")
