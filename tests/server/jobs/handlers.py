"""Jobs that behave as they are told. `main` is a worker for them."""

import os
import signal
import time
from pathlib import Path

from sqlalchemy import insert

from factorscreen.errors import Refusal, Unavailable
from factorscreen.resources.ids import new_id
from factorscreen.server.jobs.worker import work
from factorscreen.server.logs import capture_library_logs
from factorscreen.server.settings import Settings
from factorscreen.server.store.database import Database
from factorscreen.server.store.tables import documents


def handlers(settings, database):
    def note_start(options):
        with Path(options["folder"], "starts").open("a") as starts:
            print(os.getpid(), file=starts)

    def publish(connection):
        """A row for each publication, so that tests can count them."""
        connection.execute(insert(documents).values(id=new_id(), ready=True))
        return {"id": "done"}

    def hold(options, progress):
        note_start(options)
        while not Path(options["folder"], "release").exists():
            progress(0.5)
            time.sleep(0.02)
        return publish

    def hog(options, progress):
        memory = b"x" * (settings.job_memory_mb * 2**20)
        return hold(options, progress) if memory else None

    def crash(options, progress):
        note_start(options)
        os.kill(os.getpid(), signal.SIGKILL)

    def kill_worker(options, progress):
        os.kill(int(os.environ["WORKER_PID"]), signal.SIGKILL)
        return hold(options, progress)

    def overflow(options, progress):
        note_start(options)
        raise Unavailable("database_unavailable", "The disk is full.")

    def refuse(options, progress):
        raise Refusal("bad_input", "The cause and the remedy.")

    def fault(options, progress):
        raise ValueError("a private value")

    kinds = hold, hog, crash, kill_worker, overflow, refuse, fault
    return {kind.__name__: kind for kind in kinds}


def main():
    os.environ["WORKER_PID"] = str(os.getpid())
    capture_library_logs()
    settings = Settings()
    work(settings, Database(settings.url), f"{__name__}:handlers", preload=[__name__])
