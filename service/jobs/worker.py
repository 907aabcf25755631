"""A worker: takes jobs from the DBOS queue, shows that it lives, and stands in for the dead."""

import os
import signal
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

from dbos import DBOS, DBOSPortableJSONSerializer
from sqlalchemy.exc import SQLAlchemyError

from service.errors import Unavailable
from service.ids import new_id
from service.jobs.child import MakeHandlers
from service.jobs.queue import APPLICATION, APPLICATION_VERSION, QUEUE, WORKFLOW
from service.jobs.supervisor import Supervisor
from service.logs import log, log_error
from service.settings import Settings
from service.store import documents, jobs
from service.store.database import Database

POLL_SECONDS = 0.04
HEARTBEAT_SECONDS = 2
HAND_BACK_SECONDS = 5
# The supervisor counts crashes. This counts orderly restarts too, so it is only a backstop.
MAX_RECOVERIES = 20


def work(
    settings: Settings, database: Database, make_handlers: MakeHandlers, preload: Sequence[str] = ()
) -> NoReturn:
    """Run until SIGTERM or SIGINT. Children start with the modules in `preload` imported."""
    id = new_id()
    supervisor = Supervisor(settings, database, make_handlers, preload)
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: supervisor.stopping.set())
    _beat(database, id)  # before taking a job, or no one would notice this worker's death
    _launch(settings, database, id, supervisor)
    log("worker_started", worker=id)
    while not supervisor.stopping.is_set():
        try:
            _beat(database, id)
            _recover_dead_workers(database)
            _fail_dropped_jobs(database)
            documents.sweep(database)
        except (Unavailable, SQLAlchemyError) as error:
            log_error("heartbeat_failed", error, worker=id)
        supervisor.stopping.wait(HEARTBEAT_SECONDS)
    _stop(database, id, supervisor)


def _launch(settings: Settings, database: Database, id: str, supervisor: Supervisor) -> None:
    DBOS(
        config={
            "name": APPLICATION,
            "application_version": APPLICATION_VERSION,
            "executor_id": id,
            "system_database_url": database.url.render_as_string(hide_password=False),
            "serializer": DBOSPortableJSONSerializer(),
            "run_migrations": False,
            "log_level": "WARNING",
        }
    )

    @DBOS.step()
    def see_through(job_id: str) -> None:
        supervisor.see_through(job_id)

    @DBOS.workflow(name=WORKFLOW, max_recovery_attempts=MAX_RECOVERIES)
    def job(job_id: str) -> None:
        see_through(job_id)

    DBOS.launch()
    DBOS.register_queue(
        QUEUE, worker_concurrency=settings.jobs_per_worker, polling_interval_sec=POLL_SECONDS
    )


def _beat(database: Database, id: str) -> None:
    with database.write() as connection:
        jobs.beat(connection, id)


def _recover_dead_workers(database: Database) -> None:
    with database.read() as connection:
        dead = [id for id, alive in jobs.workers_alive(connection).items() if not alive]
    if dead:
        recovered = DBOS.recover_workflows(dead)
        log("workers_replaced", workers=dead, jobs=len(recovered))
        # DBOS logs a failed recovery and goes on, so look before giving up the ids.
        if not DBOS.list_workflows(executor_id=dead, status="PENDING", limit=1):
            with database.write() as connection:
                jobs.forget_workers(connection, dead)


def _fail_dropped_jobs(database: Database) -> None:
    """End the jobs that DBOS has given up, which would otherwise look queued for ever."""
    with database.read() as connection:
        ids = list(jobs.unfinished(connection))
    given_up = ["ERROR", "MAX_RECOVERY_ATTEMPTS_EXCEEDED"]
    for workflow in DBOS.list_workflows(workflow_ids=ids, status=given_up) if ids else ():
        error = {"code": "worker_lost", "detail": "No worker could run the job. Submit it again."}
        with database.write() as connection:
            jobs.end(connection, workflow.workflow_id, "failed", error=error)


def _stop(database: Database, id: str, supervisor: Supervisor) -> NoReturn:
    deadline = time.monotonic() + HAND_BACK_SECONDS
    while supervisor.busy and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)
    DBOS.destroy()
    with suppress(Unavailable), database.write() as connection:
        jobs.retire(connection, id)
    log("worker_stopped", worker=id)
    os._exit(0)  # the threads of the jobs handed back never return
